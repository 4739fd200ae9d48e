import random
from pathlib import Path

import numpy as np
import pytest
from msgspec import Struct, structs

from storyline.kafka.envelope import Envelope, ForeignMessage, decode_envelope, encode_envelope
from storyline.posts.records import MAX_SEPARATED, Correction, Place
from tests.memory import InMemoryPipeline, batch_of

FORMAT_1 = (Path(__file__).parents[1] / "store" / "formats" / "1-batch.msgpack").read_bytes()
RECORDS = [
    {
        "id": "a",
        "text": "Alice Brown met Robert Green #harbour",
        "author": "ann",
        "time": "2015-04-05T12:00Z",
    },
    {"id": "b", "names": ["Ann", "Bo"], "links": ["https://example.org/a"], "lat": 50.0, "lon": 4.0},
    {"page": {"link": "https://example.org/a", "text": "Carla White spoke"}},
    b"{broken",
]


def with_one_array_changed(value):
    """Every copy of a value in which one array is cut short, out of range, of another type, or no array."""
    if isinstance(value, np.ndarray):
        yield from (value[:-1], value.astype(np.float32), "text")
        if value.dtype.kind == "i":
            yield from (np.full_like(value, each) for each in (-7, 2**31 - 1))
    elif isinstance(value, Struct) or hasattr(value, "_fields"):
        parts = structs.astuple(value) if isinstance(value, Struct) else tuple(value)
        for at, part in enumerate(parts):
            for changed in with_one_array_changed(part):
                yield type(value)(*parts[:at], changed, *parts[at + 1 :])


def count_unless_foreign(messages):
    """Counts and builds each message that is accepted. Returns how many are not."""
    refused = 0
    for message in messages:
        try:
            batch = decode_envelope(message).batch
        except ForeignMessage:
            refused += 1
            continue
        memory = InMemoryPipeline()
        memory.add(batch)
        if memory.segments:
            memory.corpus()
    return refused


def test_an_inconsistent_batch_is_refused_or_harmless():
    batches = list(with_one_array_changed(batch_of(RECORDS)))
    assert count_unless_foreign(encode_envelope(Envelope(each, [])) for each in batches) > len(batches) * 0.7


@pytest.mark.parametrize(
    "correction",
    [
        Correction("split", ()),
        Correction("hide", ("Ann",), 2**62),
        Correction("separate", tuple(map(str, range(MAX_SEPARATED + 1)))),
    ],
)
def test_a_correction_that_no_reader_makes_is_refused(correction):
    batch = structs.replace(batch_of(RECORDS), corrections=[(0, correction)])
    assert count_unless_foreign([encode_envelope(Envelope(batch, []))]) == 1


def test_values_that_no_reader_makes_are_refused():
    batch = batch_of([*RECORDS, {"id": "c", "author": "bo", "text": "RT @ann: Alice Brown"}])
    features, identities = batch.posts.features, batch.posts.identities
    late = identities.reposts._replace(times=np.array([2**62]))
    for change in (
        {"places": [(0, Place("", float("nan"), 4.0))]},
        {"places": [(0, Place("", 50.0, 1e300))]},
        {"features": features._replace(hashes=features.hashes | np.uint64(255))},
        {"identities": identities._replace(reposts=late)},
    ):
        changed = structs.replace(batch, posts=structs.replace(batch.posts, **change))
        assert count_unless_foreign(encode_envelope(Envelope(each, [])) for each in (batch, changed)) == 1


def test_a_damaged_batch_of_format_1_is_refused_or_harmless():
    def damaged(seed):
        choose, data = random.Random(seed), bytearray(FORMAT_1)
        data[choose.randrange(len(data))] = choose.randrange(256)
        return bytes(data)

    assert len(decode_envelope(FORMAT_1).batch.post_offsets) == 2
    assert count_unless_foreign(map(damaged, range(300))) > 100


def test_damage_anywhere_is_never_taken_for_a_newer_version():
    message = encode_envelope(Envelope(batch_of(RECORDS), []))
    for at in range(len(message)):
        with pytest.raises(ForeignMessage):
            decode_envelope(message[:at] + bytes([message[at] ^ 0x40]) + message[at + 1 :])
