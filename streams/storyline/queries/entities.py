"""Finds entities by part of a name."""

from storyline.messages.queries import EntityList, EntityQuery, PrefixQuery
from storyline.snapshot.loaded import LoadedSnapshot


def find_entities(snapshot: LoadedSnapshot, query: EntityQuery) -> EntityList:
    """Lists the entities with the text anywhere in a name, or else with a name like it."""
    index = snapshot.entity_index
    found = index.containing(query.text, query.limit) or index.resembling(query.text, query.limit)
    return EntityList(entities=[snapshot.whole.describe(entity) for entity in found])


def suggest_entities(snapshot: LoadedSnapshot, query: PrefixQuery) -> EntityList:
    """Lists the most mentioned entities in whose names some word starts with the text."""
    found = snapshot.prefix_index.starting(query.text, query.limit)
    return EntityList(entities=[snapshot.whole.describe(entity) for entity in found])
