"""`storyline senses`, and the example posts that `storyline split` takes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from storyline.entities.types import Entity, whole_id
from storyline.errors import StorylineError
from storyline.posts.records import Correction, Example, Rejection
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.cli.options import PLACE, AsJson, Limit, with_settings

if TYPE_CHECKING:
    from storyline.messages.common import EntityInfo
    from storyline.snapshot.snapshot import Snapshot


@with_settings(*PLACE)
def senses(
    settings: Settings,
    text: Annotated[str, typer.Argument(help="Part of a name.")] = "",
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """Show the names that are split into senses, and those that perhaps should be."""
    import msgspec

    from storyline.messages.wording import printable
    from storyline.queries.review import split_command
    from storyline.snapshot.entity_index import EntityIndex
    from storyline_services.cli.output import print_json, show

    if limit < 1:
        raise StorylineError("--limit is at least 1.")
    if not (snapshot := _newest(settings)):
        raise StorylineError(f"{settings.data} has no snapshot yet. `storyline run` makes one.")
    entity_index, posts = EntityIndex(snapshot.listing), snapshot.post_index.by_entity.lengths.tolist()
    split: dict[str, list[tuple[Entity, int]]] = {}
    doubtful = []
    for number in entity_index.containing(text, len(entity_index)):
        if (entity := entity_index[number]).is_sense:
            split.setdefault(whole_id(entity.id), []).append((entity, posts[number]))
        elif entity.hints:
            doubtful.append(entity)
    made, doubtful = [sense for name in list(split.values())[:limit] for sense in name], doubtful[:limit]
    if as_json:
        print_json(
            {
                "senses": [{"id": each.id, "name": each.name, "posts": count} for each, count in made],
                "suggestions": [
                    {
                        "id": each.id,
                        "name": each.name,
                        "senses": list(map(msgspec.structs.asdict, each.hints)),
                    }
                    for each in doubtful
                ],
            }
        )
        return
    lines = [f"{count:>9,}  {printable(entity.name)}  {printable(entity.id)}" for entity, count in made] or [
        "No name is split."
    ]
    for entity in doubtful:
        meanings = ") or (".join(", ".join(hint.words) for hint in entity.hints)
        lines += [
            "",
            printable(f"{entity.name} may be several: ({meanings})."),
            f"  {printable(split_command(entity))}",
        ]
    show(lines)


def parse_examples(flags: Sequence[str]) -> tuple[Example, ...]:
    """Parses `--example` flags like `bulls=17,23`. Posts with no sense named are all of one sense."""
    from storyline.posts.formats.native import encode_record
    from storyline.posts.parse import parse_record

    if not all(flag.isprintable() for flag in flags):
        raise StorylineError("An example can't hold characters that don't print.")
    examples = set()
    for flag in flags:
        sense, posts = flag.split("=", 1) if "=" in flag else ("", flag)
        examples |= {Example(sense.strip(), post.strip().removeprefix("post:")) for post in posts.split(",")}
    (record,) = parse_record(encode_record(Correction("split", ("name",), 0, tuple(sorted(examples)))))
    if isinstance(record, Rejection):
        raise StorylineError(
            "An example is [SENSE=]ID,... where SENSE is up to 40 letters, digits and spaces, and starts "
            f"with a letter. These are refused: {record.reason}."
        )
    return tuple(sorted(examples))


def check_examples(settings: Settings, entity: "EntityInfo", examples: Sequence[Example]) -> None:
    """Raises unless each example is a stored post with the entity. Without a snapshot, all pass."""
    from storyline.counts.marks import hash_key
    from storyline.snapshot.entity_index import EntityIndex

    if not (snapshot := _newest(settings)):
        return
    entity_index, table = EntityIndex(snapshot.listing), snapshot.table
    for example in examples:
        posts = (table.keys == hash_key(example.post)).nonzero()[0]
        if not len(posts):
            raise StorylineError(f"No post has the id {example.post!r}. `storyline posts` shows ids.")
        if all(
            whole_id(entity_index[each].id) != entity.id for each in table.members.take(posts).ids.tolist()
        ):
            raise StorylineError(f"Post {example.post!r} doesn't name {entity.name}.")


def _newest(settings: Settings) -> "Snapshot | None":
    from storyline.store.snapshots import load_snapshot

    folder = DataDir(settings.data)
    if not (built := folder.newest()):
        return None
    if built.recipe.get("senses") is False:
        raise StorylineError("This snapshot was built with senses off. Run with `--senses`.")
    return load_snapshot(folder, built)
