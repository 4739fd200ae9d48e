"""Finds entities by what a user types."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.types import Bytes, Hashes, Ids, Longs
from storyline.entities.likeness import blocking_keys, may_be_same
from storyline.entities.types import Entity, whole_id
from storyline.posts.names import fold_name

_ID, _NAME, _ALIAS, _BARE_HANDLE, _HASHTAG, _BLOCK = range(6)  # a better kind of match hides the worse
_COMPARED = 12  # of the entities that share a word with another, the most mentioned first
_read_entity = msgspec.msgpack.Decoder(Entity).decode


class PackedEntities(NamedTuple):
    """Entities and their labels, packed so that opening a snapshot decodes none of them."""

    records: Bytes
    record_starts: Longs
    labels: str  # folded, a line each, most mentioned entity first
    label_starts: Longs
    label_entities: Ids
    keys: Hashes  # ascending
    key_entities: Ids
    key_ranks: Bytes


def pack_entities(entities: Sequence[Entity], activity: Longs) -> PackedEntities:
    """Serialises entities, and indexes their ids, names and aliases for look-up."""
    records = [msgspec.msgpack.encode(entity) for entity in entities]
    labels: list[str] = []
    label_entities: list[int] = []
    keys: list[tuple[int, int, int]] = []
    for number in np.argsort(-activity, kind="stable").tolist():
        entity = entities[number]
        ranks = {_key(alias): _ALIAS for alias in entity.aliases}
        if entity.handle:
            ranks[f"@{entity.handle}"] = _ALIAS
        ranks[_key(entity.name)] = _NAME
        labels += ranks
        label_entities += [number] * len(ranks)
        if entity.handle:
            ranks.setdefault(entity.handle, _BARE_HANDLE)
        if entity.kind != "account" and " " in (name := entity.bare_name):
            ranks.setdefault(_key(name).replace(" ", ""), _HASHTAG)
        ranks.update({f"\0{each}": _ALIAS for each in entity.former_ids})
        ranks[f"\0{entity.id}"] = _ID
        ranks.update({f"\1{word}": _BLOCK for word in blocking_keys(entity)})
        keys += [(xxh3_64_intdigest(key.encode()), number, rank) for key, rank in ranks.items()]
    table = np.array(keys, np.uint64).reshape(-1, 3)
    table = table[np.argsort(table[:, 0], kind="stable")]
    return PackedEntities(
        records=np.frombuffer(b"".join(records), np.uint8),
        record_starts=offsets_from_lengths([len(record) for record in records]),
        labels="".join(f"{label}\n" for label in labels),
        label_starts=offsets_from_lengths([len(label) + 1 for label in labels]),
        label_entities=np.array(label_entities, np.int32),
        keys=table[:, 0].copy(),
        key_entities=table[:, 1].astype(np.int32),
        key_ranks=table[:, 2].astype(np.uint8),
    )


class EntityIndex:
    """Looks up entities by number, exact name, part of a name or near spelling."""

    def __init__(self, listing: PackedEntities) -> None:
        self._listing = listing

    def __len__(self) -> int:
        return len(self._listing.record_starts) - 1

    def __getitem__(self, number: int) -> Entity:
        starts = self._listing.record_starts
        return _read_entity(self._listing.records[starts[number] : starts[number + 1]].data)

    def named(self, text: str) -> list[int]:
        """Returns the entities whose id, name, alias or handle this is; several if it is ambiguous.

        A hashtag that spells a whole name (`#EdMiliband`) finds it too. The id of a sense that is no more
        finds whatever has become of its name.
        """
        listing, matches = self._listing, []
        for key in (f"\0{text}", _key(text), text.strip().casefold(), f"\0{whole_id(text)}"):
            wanted = np.uint64(xxh3_64_intdigest(key.encode()))
            at = int(listing.keys.searchsorted(wanted))
            while at < len(listing.keys) and listing.keys[at] == wanted:
                matches.append((int(listing.key_ranks[at]), int(listing.key_entities[at])))
                at += 1
            if matches:
                break
        return [entity for rank, entity in matches if rank == min(matches)[0] != _BLOCK]

    def similar(self, number: int) -> list[int]:
        """The entities that, going by names and handles alone, may be the same as this one."""
        entity, listing = self[number], self._listing
        near: set[int] = set()
        for word in blocking_keys(entity):
            wanted = np.uint64(xxh3_64_intdigest(f"\1{word}".encode()))
            first, stop = (int(listing.keys.searchsorted(wanted, side)) for side in ("left", "right"))
            near.update(listing.key_entities[first : min(stop, first + _COMPARED)].tolist())
        return [other for other in sorted(near - {number}) if may_be_same(entity, self[other])]

    def within_edits(self, name: str, most: int) -> list[tuple[str, int, int]]:
        """The labels within so many edits of a folded name, nearest first, each with its edits and entity."""
        from rapidfuzz import distance, process

        close = process.extract(name, self._labels, scorer=distance.OSA.distance, score_cutoff=most, limit=50)
        entities = self._listing.label_entities
        return [(label, int(edits), int(entities[at])) for label, edits, at in close if label[:1] != "@"]

    def find_by_id_hash(self, id_hash: int) -> tuple[str, str] | None:
        """Returns the id and name of the entity that has, or once had, the id with this hash."""
        at = int(self._listing.keys.searchsorted(np.uint64(id_hash)))
        if at == len(self._listing.keys) or int(self._listing.keys[at]) != id_hash:
            return None
        entity = self[int(self._listing.key_entities[at])]
        return entity.id, entity.name

    def containing(self, text: str, limit: int, *, whole_words: bool = False) -> list[int]:
        """Returns the entities with this text in a name or alias, most mentioned first."""
        wanted = _key(text)
        return (
            list(islice(self._containing(wanted, whole_words), limit)) if wanted or not text.strip() else []
        )

    def resembling(self, text: str, limit: int) -> list[int]:
        """Returns the entities whose names are spelt most like the text, favouring the most mentioned."""
        from rapidfuzz import fuzz, process

        close = process.extract(
            _key(text), self._labels, scorer=fuzz.ratio, score_cutoff=72, limit=50 * limit
        )
        close.sort(key=lambda match: 1.5 * np.log(match[2] + 10) - match[1])
        return list(dict.fromkeys(int(self._listing.label_entities[match[2]]) for match in close))[:limit]

    @cached_property
    def _labels(self) -> list[str]:
        return self._listing.labels.split("\n")[:-1]

    def _containing(self, wanted: str, whole_words: bool) -> Iterator[int]:
        labels, starts = self._listing.labels, self._listing.label_starts
        at, previous = labels.find(wanted), -1
        while 0 <= at < len(labels):
            label = int(starts.searchsorted(at, "right")) - 1
            entity = int(self._listing.label_entities[label])
            whole = labels[at - 1] in " \n" and labels[at + len(wanted)] in " \n"
            if entity != previous and (whole or not whole_words):
                yield (previous := entity)
            at = labels.find(wanted, at + 1 if whole_words else starts[label + 1])


def _key(text: str) -> str:
    text = " ".join(text.split())
    return text.casefold() if text.startswith("@") else fold_name(text)
