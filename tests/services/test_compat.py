"""The private members of Faust and aiokafka that Storyline relies on."""

import asyncio
import codecs

import pytest
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from aiokafka.structs import TopicPartition

from storyline.kafka.connection import EMBEDDED_FETCH_WAIT_MS, open_cluster
from storyline.settings import Settings
from storyline_services.serve import aiokafka_compat
from storyline_services.serve.faust_agent import query_app


class Latin1Name(str):
    def encode(self, _):
        return super().encode("latin-1")


def batch_with(header, codec):
    builder = _DefaultRecordBatchBuilderPy(2, codec, 0, -1, -1, -1, 1 << 20)
    for offset, name in enumerate(["plain", header, "plain"]):
        builder.append(offset, 0, b"key", b"value" * 100, [(name, b"\xff")])
    return bytes(builder.build())


@pytest.mark.parametrize("codec", [0, 1, 3], ids=["none", "gzip", "lz4"])
def test_a_header_name_that_is_not_utf8_is_read_with_the_rest_of_its_batch(codec):
    aiokafka_compat.tolerate_bad_header_names()
    for header, expected in [("café", "café"), (Latin1Name("café"), "caf\ufffd")]:
        records = fetcher.MemoryRecords(batch_with(header, codec))
        read = list(fetcher.PartitionRecords(TopicPartition("t", 0), records, None, 0, None, None, True, 0))
        assert [each.headers for each in read] == [
            ((name, b"\xff"),) for name in ("plain", expected, "plain")
        ]
        assert {(each.key, each.value, type(each.value)) for each in read} == {
            (b"key", b"value" * 100, bytes)
        }


def test_the_fetch_wait_reaches_aiokafka_and_pythons_codecs_are_left_alone(tmp_path):
    async def fetch_wait_ms(cluster):
        app = query_app(cluster, None, tmp_path)
        consumer = app.consumer._thread._create_consumer(asyncio.get_running_loop())
        await consumer.start()
        try:
            return consumer._fetcher._fetch_max_wait_ms
        finally:
            await consumer.stop()

    with open_cluster(Settings()) as cluster:
        assert asyncio.run(fetch_wait_ms(cluster)) == EMBEDDED_FETCH_WAIT_MS
    assert codecs.lookup_error("strict") is codecs.strict_errors


def test_a_request_fetched_before_any_commit_is_fetched_again_after_a_rebalance(tmp_path):
    async def offsets(cluster):
        consumer = query_app(cluster, None, tmp_path).consumer._thread._create_consumer(
            asyncio.get_running_loop()
        )
        await consumer.start()
        try:
            consumer.assign([TopicPartition(cluster.topics.requests, 0)])
            dropped = await consumer.getone()
            await consumer.seek_to_committed()
            return dropped.offset, (await consumer.getone()).offset
        finally:
            await consumer.stop()

    with open_cluster(Settings()) as cluster:
        producer = cluster.producer()
        for _ in range(2):
            producer.produce(cluster.topics.requests, b"{}", partition=0)
        producer.flush()
        assert asyncio.run(offsets(cluster)) == (0, 0)
