"""`storyline similar` and `storyline vectors`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.cli.options import AsJson, Limit, checked, with_settings

if TYPE_CHECKING:
    from storyline.store.vector_cache import SnapshotVectors

ModelName = Annotated[str, typer.Option(help="ppmi, or the thesis's relegraph.")]


@with_settings("data")
def similar(
    settings: Settings,
    word: Annotated[str, typer.Argument(help="A word, several words, or an entity's name, @handle or id.")],
    limit: Limit = 10,
    model: ModelName = "ppmi",
    as_json: AsJson = False,
) -> None:
    """List the words and entities that are used like a word or an entity."""
    from storyline.exports.phrases import format_entity
    from storyline.messages.wording import printable
    from storyline.queries.nearest import SimilarQuery
    from storyline_services.cli.output import present

    query = checked(SimilarQuery, text=word, limit=limit)
    found = _vectors(settings, model).similar(query)

    def lines() -> Iterator[str]:
        yield f"Like {format_entity(found.entity) if found.entity else printable(repr(word))}:"
        yield "\n score    posts  word" if found.words else "\nNo word is near it."
        for each in found.words:
            yield f"{each.score:>6.2f}  {each.posts:>7,}  {printable(each.text)}"
        yield "\n score    posts  entity" if found.entities else "\nNo entity is near it."
        for near in found.entities:
            yield f"{near.score:>6.2f}  {near.entity.posts:>7,}  {format_entity(near.entity)}"

    present(found, lines(), as_json=as_json)


@with_settings("data")
def vectors(
    settings: Settings,
    file: Annotated[Path, typer.Argument(help="Text, or binary if the name ends in .bin.")],
    model: ModelName = "ppmi",
) -> None:
    """Write the vectors of words and entities in word2vec's format."""
    from storyline.messages.wording import plural
    from storyline_services.cli.output import say

    lines = _vectors(settings, model).word2vec(binary=file.suffix.lower() == ".bin")
    if len(lines) == 1:
        raise StorylineError("There are too few posts for any word to have a vector.")
    with file.open("wb") as output:
        output.writelines(lines)
    say(f"Wrote {plural(len(lines) - 1, 'vector')} to {file}.")


def _vectors(settings: Settings, model: str) -> "SnapshotVectors":
    from storyline.queries.nearest import MODELS
    from storyline.store.vector_cache import SnapshotVectors
    from storyline_services.cli.progress import progress_bar

    if model not in MODELS:
        raise StorylineError(f"Unknown model {model!r}; the models are {', '.join(MODELS)}.")
    return SnapshotVectors(
        DataDir(settings.data), model, lambda: progress_bar("Training vectors for this snapshot")
    )


COMMANDS = (similar, vectors)
