"""The query service: a Faust app that answers `story-requests` on `story-replies`."""

import asyncio
import codecs
import threading
from pathlib import Path
from typing import Any

import faust
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from storyline.kafka.cluster import EMBEDDED_FETCH_WAIT_MS, Cluster
from storyline.kafka.topics import MAX_KAFKA_BYTES
from storyline_services.answering import MAX_SLOW, Answering


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    fetch_wait_ms: int | None = None

    def _create_worker_consumer(self, transport: Any) -> Any:
        _forgive_bad_text(threading.current_thread())
        consumer = super()._create_worker_consumer(transport)
        if self.fetch_wait_ms:
            consumer._fetch_max_wait_ms = self.fetch_wait_ms  # Faust has no setting for its 1.5 s
        return consumer


def _forgive_bad_text(thread: threading.Thread) -> None:
    """aiokafka decodes the names of headers strictly, and can't get past one that isn't UTF-8."""

    def handle(error: UnicodeError) -> tuple[str | bytes, int]:
        if threading.current_thread() is not thread:
            raise error
        return codecs.replace_errors(error)

    codecs.register_error("strict", handle)


def query_app(cluster: Cluster, answering: Answering, scratch: Path) -> faust.App:
    """A request is acknowledged once its reply is on the broker, so each gets at least one."""
    app = faust.App(
        cluster.group("serve"),
        broker=[f"kafka://{address}" for address in cluster.brokers.split(",")],
        broker_credentials=cluster.security.for_faust(),
        datadir=scratch,
        web_enabled=False,
        key_serializer="raw",
        value_serializer="raw",
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,
        broker_session_timeout=6.0,
        broker_heartbeat_interval=1.0,
        broker_commit_interval=1.0,
        producer_max_request_size=MAX_KAFKA_BYTES,
        stream_recovery_delay=0.0,
    )

    class Consumer(driver.Consumer):
        def _new_consumer_thread(self) -> _ConsumerThread:
            thread = _ConsumerThread(self, loop=self.loop, beacon=self.beacon)
            thread.fetch_wait_ms = EMBEDDED_FETCH_WAIT_MS if cluster.embedded else None
            return thread

    app.transport.Consumer = Consumer  # type: ignore[misc]
    replies = app.topic(cluster.topics.replies)

    room = asyncio.Semaphore(2 * MAX_SLOW)

    async def reply_to(event: Any) -> None:
        try:
            _, reply = await answering.answer(event.message.value or b"", "kafka")
            headers = list(event.message.headers or ())
            await (await replies.send(key=event.message.key, value=reply, headers=headers))
            event.ack()
        finally:
            room.release()

    async def answer(requests: Any) -> None:
        async with asyncio.TaskGroup() as replying:
            async for event in requests.noack().events():
                await room.acquire()
                replying.create_task(reply_to(event))

    app.agent(app.topic(cluster.topics.requests, allow_empty=True))(answer)
    return app


def holds_first_partition(app: faust.App, cluster: Cluster) -> bool:
    """Of the requests. Kafka gives it to one node at a time."""
    return not app.rebalancing and TP(cluster.topics.requests, 0) in app.consumer.assignment()
