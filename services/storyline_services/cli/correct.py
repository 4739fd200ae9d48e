"""`storyline merge`, `split`, `separate`, `hide` and `show`. Each checks its names, and sends a record."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from storyline.entities.types import whole_id
from storyline.errors import StorylineError
from storyline.messages.wording import JOIN
from storyline.posts.names import fold_name
from storyline.posts.records import Action, Example
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.cli.corrections import has_own_snapshots, send_correction
from storyline_services.cli.options import PIPELINE, PLACE, with_settings
from storyline_services.cli.senses import check_examples, parse_examples, senses

if TYPE_CHECKING:
    from storyline.messages.common import EntityInfo

OneName = Annotated[str, typer.Argument(metavar="NAME", help="A name, @handle or id.")]
Unchecked = Annotated[
    bool, typer.Option("--unchecked", help="Take names as written, even if they are no entity yet.")
]

_SUGGESTIONS = 5


@with_settings(*PLACE, *PIPELINE)
def merge(
    settings: Settings,
    names: Annotated[list[str], typer.Argument(metavar="NAME NAME...", help="The first stays the name.")],
    unchecked: Unchecked = False,
) -> None:
    """Make several entities one, in past and future posts. Merging senses of a name makes it whole again."""
    found = [] if unchecked else _look_up(settings, names)
    ids = sorted({entity.id for entity in found})
    if len(ids) > 1 and len(set(map(whole_id, ids))) == 1 and whole_id(ids[0]) not in ids:
        _publish(settings, "merge", ids, f"{_whole(found[0]).name} is one entity again, in all its senses.")
        return
    merged = list(dict.fromkeys(names if unchecked else map(_main_name, found)))
    if len(merged) < 2:
        raise StorylineError(
            f"Those are one entity already: {merged[0]}." if names[1:] else "A merge needs two names or more."
        )
    _publish(settings, "merge", merged, f"Merged {' and '.join(merged)}.")


@with_settings(*PLACE, *PIPELINE)
def split(
    settings: Settings,
    alias: Annotated[str, typer.Argument(metavar="NAME", help="A spelling or @handle of some entity.")],
    example: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[SENSE=]ID,...",
            help="Posts that mean one bearer of the name. Repeatable. A lone sense is parted from the rest.",
        ),
    ] = None,
    unchecked: Unchecked = False,
) -> None:
    """Part an alias or account from its entity. With --example, tell namesakes apart."""
    if example:
        _split_senses(settings, alias, parse_examples(example), unchecked)
        return
    if unchecked:
        _publish(settings, "split", [alias], f"{alias} will stand alone.")
        return
    entity = _whole(*_look_up(settings, [alias]))
    alias = _alias(alias, entity)
    if _is_own_name(alias, entity):
        others = ", ".join(each for each in entity.aliases if not _is_own_name(each, entity))
        advice = f" Split one of its aliases: {others}." if others else ""
        advice += "" if entity.kind == "account" else " To tell namesakes apart, give --example."
        raise StorylineError(f"{alias} is the entity's own name.{advice}")
    _publish(settings, "split", [alias, _main_name(entity)], f"Split {alias} from {entity.name}.")


@with_settings(*PLACE, *PIPELINE)
def separate(
    settings: Settings,
    names: Annotated[list[str], typer.Argument(metavar="NAME NAME...", help="Names, aliases or @handles.")],
    unchecked: Unchecked = False,
) -> None:
    """Say that some names are different entities, whether or not they have been merged."""
    if not unchecked:
        found = [_whole(each) for each in _look_up(settings, names)]
        ids = [each.id for each in found]
        names = [
            _alias(name, each) if ids.count(each.id) > 1 else _main_name(each)
            for name, each in zip(names, found, strict=True)
        ]
    if len(set(map(fold_name, names))) < 2:
        raise StorylineError("Give two different names or more.")
    _publish(settings, "separate", names, f"{' and '.join(names)} are kept apart.")


@with_settings(*PLACE, *PIPELINE)
def hide(settings: Settings, name: OneName, unchecked: Unchecked = False) -> None:
    """Leave an entity out of every story, with all its aliases. Its posts stay."""
    name = name if unchecked else _main_name(*_look_up(settings, [name]))
    _publish(settings, "hide", [name], f"Hid {name}.")


@with_settings(*PLACE, *PIPELINE)
def show(settings: Settings, name: OneName, unchecked: Unchecked = False) -> None:
    """Bring back a hidden entity."""
    from rapidfuzz import process

    folder = DataDir(settings.data)
    if not unchecked and has_own_snapshots(settings) and fold_name(name) not in (hidden := _hidden(folder)):
        close = [
            hidden[match[0]] for match in process.extract(fold_name(name), list(hidden), limit=_SUGGESTIONS)
        ]
        raise StorylineError(
            f"{name!r} is not hidden. These are: {', '.join(close)}." if close else "Nothing is hidden."
        )
    _publish(settings, "show", [name], f"{name} is no longer hidden.")


def _split_senses(settings: Settings, name: str, examples: Sequence[Example], unchecked: bool) -> None:
    if not unchecked:
        entity = _whole(*_look_up(settings, [name]))
        name = _main_name(entity)
    if name.startswith("@"):
        raise StorylineError(f"{name} is an account, and an account is one person.")
    if not unchecked:
        check_examples(settings, entity, examples)
    _publish(settings, "split", [name], f"Split {name}. `storyline senses` shows the result.", examples)


def _look_up(settings: Settings, names: list[str]) -> list["EntityInfo"]:
    """Returns the entity that each name means, or exits with suggestions.

    A split name stands for its whole.
    """
    from storyline.messages.stories import Request
    from storyline_services.cli.output import present, warn
    from storyline_services.client.corrections import check_names
    from storyline_services.client.discovery import story_client

    check_names(names)
    entities: list[EntityInfo] = []
    with story_client(settings, warn) as tell:
        for name in names:
            reply = tell(Request(name, max_hops=1))
            known = [each for each in reply.suggestions if each.kind != "phrase"]
            wholes = {whole_id(each.id): _whole(each) for each in known}
            if reply.status == "ambiguous_entity" and len(wholes) == 1:
                entities += wholes.values()
                continue
            present(replace(reply, suggestions=known), [], as_json=False)
            if JOIN in reply.ends[0].id:
                raise StorylineError(f"Give {name} as separate names.")
            if reply.ends[0].guessed:
                raise StorylineError(f"No entity is called {name!r}. Did you mean {reply.ends[0].name}?")
            if (kind := reply.ends[0].kind) in ("phrase", "issue"):
                what = "a phrase" if kind == "phrase" else "an issue"
                raise StorylineError(f"{name} is {what}, and only entities can be corrected.")
            entities.append(reply.ends[0])
    return entities


def _whole(entity: "EntityInfo") -> "EntityInfo":
    """The name that a sense belongs to, or any other entity as it is."""
    if (unsplit := whole_id(entity.id)) == entity.id:
        return entity
    return replace(entity, id=unsplit, name=entity.aliases[0], aliases=entity.aliases[1:])


def _main_name(entity: "EntityInfo") -> str:
    """Returns the name by which a correction calls the entity. An alias might pass to someone else."""
    if (whole := _whole(entity)) != entity:
        raise StorylineError(f"{entity.name} is one sense of {whole.name}. Correct the whole name instead.")
    return entity.id.partition("~")[0] if entity.kind == "account" else entity.name


def _alias(text: str, entity: "EntityInfo") -> str:
    """Returns the text by which an entity was found, with the sigil of a handle that lacks it."""
    is_name = fold_name(text) in map(fold_name, (entity.name, *entity.aliases))
    return f"@{entity.handle}" if text.casefold() == entity.handle and not is_name else text


def _is_own_name(text: str, entity: "EntityInfo") -> bool:
    """Whether `text` finds the entity by something that can't be parted from it."""
    if entity.kind == "account":
        return fold_name(text) == _main_name(entity) or not text.startswith("@")
    own = {fold_name(each).replace(" ", "") for each in (entity.name, entity.id)}
    return fold_name(text).replace(" ", "") in own and fold_name(text) not in map(fold_name, entity.aliases)


def _hidden(folder: DataDir) -> dict[str, str]:
    """The hidden names, by folded name."""
    from storyline.store.snapshots import load_snapshot

    built = folder.newest()
    return {fold_name(name): name for name in load_snapshot(folder, built).hidden} if built else {}


def _publish(
    settings: Settings, action: Action, names: list[str], done: str, examples: Sequence[Example] = ()
) -> None:
    from storyline_services.client.corrections import new_correction

    send_correction(settings, new_correction(action, names, examples=examples), done)


COMMANDS = (senses, merge, split, separate, hide, show)
