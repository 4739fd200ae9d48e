"""Adds to the resolver's entities what users have said of them, and drops the doubts that this settles."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from storyline.entities.constraints import Constraints
from storyline.entities.doubts import Doubt
from storyline.entities.keys import fold_label
from storyline.entities.likeness import surname
from storyline.entities.resolver import Resolution
from storyline.entities.rosters import Member
from storyline.entities.types import Entity
from storyline.posts.names import fold_name


def curate(
    resolution: Resolution, constraints: Constraints, members: Iterable[Member]
) -> tuple[list[Entity], list[Doubt]]:
    """Returns the entities with their `attributes` and `distinctions`, and the doubts that are still open."""
    entities = list(resolution.entities)
    for member in members:
        owners = list(map(resolution.of_label, member.labels))
        if (owner := next((each for each in owners if each >= 0), None)) is not None:
            names = [name for name, each in zip(member.labels, owners, strict=True) if each == owner]
            entities[owner] = _with_row(entities[owner], names, member.attributes)
    dictionary = resolution.linker.dictionary
    of_entity: dict[int, set[int]] = defaultdict(set)
    of_key: dict[str, set[int]] = defaultdict(set)
    for number, group in enumerate((*constraints.cannot_link, *constraints.partings)):
        for label in group:
            of_entity[resolution.of_label(label)].add(number)
        for key in dictionary.find(group):
            of_key[dictionary.keys[key]].add(number)
    of_entity.pop(-1, None)
    for entity, groups in of_entity.items():
        entities[entity] = replace(entities[entity], distinctions=tuple(sorted(groups)))

    def is_settled(doubt: Doubt) -> bool:
        first, second = (of_key[label] | of_entity[entity] for label, entity in zip(*doubt[1:3], strict=True))
        return not doubt.merged and not first.isdisjoint(second)

    return entities, [doubt for doubt in resolution.doubts if not is_settled(doubt)]


def _with_row(entity: Entity, labels: list[str], attributes: Iterable[tuple[str, str]]) -> Entity:
    """Adds a row's attributes, and those of its names that no post has. Its full name replaces a surname."""
    names, name = [label for label in labels if label[0] not in "@$"], entity.name
    if (
        names
        and entity.kind == "person"
        and fold_name(name) == surname(fold_name(names[0])) != fold_name(names[0])
    ):
        name = names[0]
    spellings: dict[str, str] = {}
    for each in (name, entity.name, *entity.aliases, *names):
        spellings.setdefault(fold_label(each), each)
    described = dict(entity.attributes) | dict(attributes)
    return replace(
        entity, name=name, aliases=tuple(spellings.values())[1:], attributes=tuple(described.items())
    )
