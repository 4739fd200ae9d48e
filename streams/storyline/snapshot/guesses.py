"""Finds what a user meant by a name that no entity has, and keeps a note of each guess for the answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from storyline.arrays.ops import intersection
from storyline.entities.keys import name_key
from storyline.entities.likeness import allowed_slips, differ_by_design, is_same_person_name, surname
from storyline.posts.names import Role, fold_name
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.text_search import posts_spelling

_NAMESAKES = 500  # entities with a surname that are compared, the most mentioned first
_DWARFS = 50  # times the posts of all the other entities that fit
_SLIP_SHARE = 0.1  # a spelling in more than this share of an entity's number of posts is a word of its own

_notes: ContextVar[dict[str, str] | None] = ContextVar("guesses", default=None)


@contextmanager
def noting_guesses() -> Iterator[dict[str, str]]:
    """Yields a dict that collects the sentence on each name guessed meanwhile, by the name as given."""
    notes: dict[str, str] = {}
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


def note_guess(text: str, name: str) -> None:
    """Notes that a text was taken for the entity of this name, if anyone is collecting such notes."""
    if (notes := _notes.get()) is not None:
        notes[text] = f"No entity is called {text!r}, so it was taken for {name}."


def guess_entities(index: EntityIndex, reader: ViewReader, text: str) -> list[int]:
    """Returns the entities that fit a name by the first reading that any fits. A handle is never guessed.

    The readings are: without titles, as another form of a person's name, as the full name of someone known
    by a surname alone, and as a slip.
    """
    if text.lstrip().startswith("@") or "~" in text:
        return []
    last, comma, first = text.partition(",")
    written = [text, f"{first} {last}"] if comma else [text]
    roles = (Role.PERSON, Role.ORGANISATION)
    names = list(dict.fromkeys(filter(None, (name_key(each, role) for each in written for role in roles))))
    for name in names:
        if found := index.named(name):
            return found
    for name in names:
        if found := _bearers(index, name):
            return _without_strays(reader, found)
    for name in (text, *names):
        if found := _known_by_surname(index, reader, name):
            return found
    return _without_strays(reader, _misspelt(index, reader, names[0])) if names else []


def _without_strays(reader: ViewReader, found: list[int]) -> list[int]:
    """Keeps only the most mentioned if it dwarfs the rest, which are then most likely others' slips."""
    posts = list(map(reader.view.activity, found))
    if posts and max(posts) > _DWARFS * (sum(posts) - max(posts)):
        return [found[posts.index(max(posts))]]
    return found


def _bearers(index: EntityIndex, name: str) -> list[int]:
    """Finds the people with this name in another form, or the one entity that has it, as a surname."""
    near = {number: index[number] for number in index.containing(surname(name), _NAMESAKES, whole_words=True)}
    if " " not in name:
        people = [n for n, each in near.items() if each.kind == "person"]
        return (
            people if len(near) == 1 and people and surname(fold_name(near[people[0]].name)) == name else []
        )
    return [
        number
        for number, entity in near.items()
        if entity.kind != "organisation"
        and any(
            is_same_person_name(name, fold_name(each)) for each in _full_names(entity.name, entity.aliases)
        )
    ]


def _known_by_surname(index: EntityIndex, reader: ViewReader, name: str) -> list[int]:
    """Finds the person who is called just by this name's surname, if most posts that spell it have them."""
    posts, last = posts_spelling(reader.view.table, reader.view.index, name), surname(fold_name(name))
    return [
        number
        for number in index.named(last)
        if (index[number].kind, fold_name(index[number].name)) == ("person", last)
        and 2 * len(intersection(posts, reader.view.index.by_entity.row(number))) > len(posts)
    ]


def _full_names(name: str, aliases: tuple[str, ...]) -> list[str]:
    """Leaves out an alias such as `J Lee`, which would match a Jane where the entity is a John."""
    return [name, *(alias for alias in aliases if len(fold_name(alias).partition(" ")[0]) > 1)]


def _misspelt(index: EntityIndex, reader: ViewReader, name: str) -> list[int]:
    close = [
        each for each in index.within_edits(name, allowed_slips(name)) if not differ_by_design(name, each[0])
    ]
    nearest = [entity for _, edits, entity in close if edits == close[0][1]]
    written = len(posts_spelling(reader.view.table, reader.view.index, name)) if nearest else 0
    return [
        each for each in dict.fromkeys(nearest) if written <= max(1, _SLIP_SHARE * reader.view.activity(each))
    ]
