"""The query service: a Faust app that answers `story-requests` on `story-replies`."""

from pathlib import Path
from typing import Any

import faust
from faust.transport.drivers import aiokafka as driver

from storyline.kafka.cluster import EMBEDDED_FETCH_WAIT_MS, MAX_MESSAGE_BYTES, Cluster
from storyline_services.answering import CONCURRENCY, Answering


class _ImpatientThread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> Any:
        consumer = super()._create_worker_consumer(transport)
        consumer._fetch_max_wait_ms = EMBEDDED_FETCH_WAIT_MS  # Faust has no setting for its 1.5 s
        return consumer


class _ImpatientConsumer(driver.Consumer):
    def _new_consumer_thread(self) -> driver.AIOKafkaConsumerThread:
        return _ImpatientThread(self, loop=self.loop, beacon=self.beacon)


def query_app(cluster: Cluster, answering: Answering, scratch: Path) -> faust.App:
    """A request is acknowledged once its reply is on the broker, so each gets at least one."""
    app = faust.App(
        cluster.group("serve"),
        broker=[f"kafka://{address}" for address in cluster.brokers.split(",")],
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
        producer_max_request_size=MAX_MESSAGE_BYTES,
        stream_recovery_delay=0.0,
    )
    if cluster.embedded:
        app.transport.Consumer = _ImpatientConsumer  # type: ignore[misc]
    replies = app.topic(cluster.topics.replies)

    async def answer(requests: Any) -> None:
        async for event in requests.events():
            _, reply = await answering.answer(event.message.value or b"", "kafka")
            await (
                await replies.send(
                    key=event.message.key, value=reply, headers=list(event.message.headers or ())
                )
            )

    app.agent(app.topic(cluster.topics.requests, allow_empty=True), concurrency=CONCURRENCY)(answer)
    return app
