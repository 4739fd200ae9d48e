"""What analysts have said about which posts mean which bearer of a name."""

from collections.abc import Iterable

from storyline.entities.correction_log import rejoins, standing_corrections
from storyline.entities.types import Entity
from storyline.posts.names import fold_name
from storyline.posts.records import MAX_SENSES, Correction, Example

_MOST_EXAMPLES = 1000  # of one name; a split's time grows with their cube


class Labels:
    """The example posts that analysts have given for the senses of each name.

    Examples add up, and the latest word on a post holds. A merge of the senses wipes them out.
    """

    def __init__(self, corrections: Iterable[Correction]) -> None:
        self._by_name: dict[str, list[tuple[int, Correction]]] = {}
        for order, correction in enumerate(standing_corrections(corrections)):
            if correction.examples or rejoins(correction):
                self._by_name.setdefault(_key(correction.names[0]), []).append((order, correction))

    def __bool__(self) -> bool:
        return bool(self._by_name)

    @property
    def posts(self) -> set[str]:
        """The id of every post that a standing correction gives as an example."""
        said = (correction for corrections in self._by_name.values() for _, correction in corrections)
        return {example.post for correction in said for example in correction.examples}

    def examples(self, entity: Entity) -> list[Example] | None:
        """Returns an entity's examples, sorted. None if it never had any; empty if it is to stay whole."""
        keys = {_key(name) for name in (entity.id, entity.name, *entity.aliases, *entity.former_ids)}
        said = dict(each for key in keys for each in self._by_name.get(key, ()))
        standing: dict[str, Example] = {}
        for correction in map(said.__getitem__, sorted(said)):
            if not correction.examples:
                standing.clear()
            for example in correction.examples:
                standing.pop(example.post, None)
                standing[example.post] = example
        return sorted(_latest(list(standing.values()))) if said else None


def _latest(examples: list[Example]) -> list[Example]:
    """The last of them, as far as the limits allow."""
    newest = examples[::-1][:_MOST_EXAMPLES]
    senses = list(dict.fromkeys(fold_name(example.sense) for example in newest))[:MAX_SENSES]
    return [example for example in newest if fold_name(example.sense) in senses]


def _key(name: str) -> str:
    return fold_name(name.partition("~")[0])
