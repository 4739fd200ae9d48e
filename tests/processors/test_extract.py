"""Extract in this process, on the embedded broker, with parts that fail."""

import json
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from storyline.kafka.connection import open_cluster
from storyline.kafka.envelope import decode_envelope
from storyline.processors import extract as role
from storyline.processors.count_processor import CountProcessor
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from tests.memory import recogniser
from tests.system import eventually
from tests.traffic import produce, read_all


class Allergic:
    """A recogniser that raises on any text with some word."""

    def __init__(self, word):
        self._word = word

    def __getattr__(self, name):
        return getattr(recogniser(), name)

    def find(self, texts):
        if any(self._word in text for text in texts):
            raise IndexError(self._word)
        return recogniser().find(texts)


@contextmanager
def broker(tmp_path):
    settings = Settings(data=str(tmp_path), extractors=1)
    with (
        open_cluster(settings) as cluster,
        closing(CountProcessor(DataDir(tmp_path), cluster.log_id)) as counter,
    ):
        yield SimpleNamespace(
            settings=settings, cluster=cluster, counter=counter, brokers=cluster.brokers, prefix=""
        )


def extract_through(place, last_offset):
    def counted():
        for message in read_all(place, "observations")[place.counter.progress.offset + 1 :]:
            envelope = decode_envelope(message.value())
            place.counter.add(envelope.batch, message.offset(), 0, envelope.positions)
        assert thread.is_alive()
        return place.counter.progress.sources.get(place.cluster.source(0)) == last_offset

    stop = threading.Event()
    thread = threading.Thread(
        target=role.extract, args=(place.settings, place.cluster, stop), kwargs={"rank": 0}
    )
    thread.start()
    try:
        eventually(counted)
    finally:
        stop.set()
        thread.join()
    return place.counter.progress.posts


def test_a_post_that_the_recogniser_or_the_parser_raises_on_is_rejected_alone(tmp_path, monkeypatch):
    parse = role.parse_record
    monkeypatch.setattr(role, "load_recogniser", lambda *_: Allergic("poison"))
    monkeypatch.setattr(role, "parse_record", lambda raw: 1 / 0 if raw == b"zero" else parse(raw))
    posts = json.dumps([{"text": f"{'poison' if n in (3, 11) else 'Fog'} {n}"} for n in range(20)]).encode()
    with broker(tmp_path) as place:
        produce(place, "tweets", [(b"zero", None), (posts, None)])
        tallies = extract_through(place, 1)
        codes = [each.rejection.code for each in place.counter.state.rejected()]
    assert (tallies.stored, codes) == (18, ["internal_error"] * 3)


def test_a_recogniser_that_raises_on_everything_rejects_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(role, "load_recogniser", lambda *_: Allergic(""))
    with broker(tmp_path) as place:
        produce(place, "tweets", [(b'{"text": "Fog"}', None)])
        with pytest.raises(IndexError):
            role.extract(place.settings, place.cluster, threading.Event(), rank=0)
        assert not read_all(place, "observations")


def test_what_the_embedded_broker_drops_unread_is_reported(tmp_path):
    with broker(tmp_path) as place:
        produce(place, "tweets", [(b'{"text": "Fog"}' + b" " * 2_000_000, None)] * 4)
        tallies = extract_through(place, 3)
        (rejected,) = place.counter.state.rejected()
    assert rejected.rejection.reason.startswith("offsets 0 to 1 expired")
    assert (tallies.stored, tallies.duplicate) == (1, 1)
