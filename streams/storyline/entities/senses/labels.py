"""What analysts have said about which posts mean which bearer of a name."""

from collections.abc import Iterable

from storyline.entities.folding import fold
from storyline.entities.names import Entity, whole_id
from storyline.posts.records import Correction, Example


def rejoins(correction: Correction) -> bool:
    """Whether it is a merge of one name's senses."""
    wholes = set(map(whole_id, correction.names))
    return correction.action == "merge" and len(wholes) == 1 and wholes.isdisjoint(correction.names)


class Labels:
    """Examples add up, and the latest word on a post holds. A merge of the senses wipes them out."""

    def __init__(self, corrections: Iterable[Correction]) -> None:
        self._by_name: dict[str, list[Correction]] = {}
        for correction in corrections:
            if correction.examples or rejoins(correction):
                self._by_name.setdefault(_key(correction.names[0]), []).append(correction)

    def __bool__(self) -> bool:
        return bool(self._by_name)

    @property
    def posts(self) -> set[str]:
        """The id of every post that was ever an example."""
        said = (correction for corrections in self._by_name.values() for correction in corrections)
        return {example.post for correction in said for example in correction.examples}

    def of(self, entity: Entity) -> list[Example] | None:
        """Sorted. None if no one has spoken of the entity, and empty if it is to stay whole."""
        keys = {_key(name) for name in (entity.id, *entity.aliases, *entity.former_ids)}
        said = {correction for key in keys for correction in self._by_name.get(key, ())}
        standing: dict[str, Example] = {}
        for correction in sorted(said, key=lambda each: (each.time_ms, each.names, each.examples)):
            if not correction.examples:
                standing.clear()
            standing.update({example.post: example for example in correction.examples})
        return sorted(standing.values()) if said else None


def _key(name: str) -> str:
    return fold(name.partition("~")[0])
