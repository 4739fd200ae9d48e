"""The query service: a Faust app that answers `story-requests` on `story-replies`."""

import asyncio
from pathlib import Path
from typing import Any

import faust
from faust.types import TP

from storyline.kafka.connection import EMBEDDED_FETCH_WAIT_MS, Cluster
from storyline_services.serve import aiokafka_compat, faust_compat
from storyline_services.serve.dispatcher import RequestDispatcher
from storyline_services.serve.reply_producer import PendingAck, ReplyProducer


def query_app(cluster: Cluster, dispatcher: RequestDispatcher, scratch: Path) -> faust.App:
    """Builds the Faust app that consumes story requests and produces their replies.

    A request is acknowledged once its reply is on the broker, so each gets at least one.
    """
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
        stream_recovery_delay=0.0,
    )
    aiokafka_compat.tolerate_bad_header_names()
    faust_compat.adjust_consumer(app, fetch_wait_ms=EMBEDDED_FETCH_WAIT_MS if cluster.embedded else None)

    async def reply_to(place: PendingAck) -> None:
        _, reply = await dispatcher.answer(place.event.message.value or b"", "kafka")
        await replies.send(place, reply)

    async def answer(requests: Any) -> None:
        try:
            async with asyncio.TaskGroup() as replying:
                replying.create_task(replies.follow_deliveries())
                async for event in requests.noack().events():
                    replying.create_task(reply_to(await replies.register_request(event)))
        except Exception as error:  # noqa: BLE001 (Faust would go on without the requests in hand)
            await app.crash(error)

    replies = ReplyProducer(cluster)
    app.agent(app.topic(cluster.topics.requests, allow_empty=True))(answer)
    return app


def holds_first_partition(app: faust.App, cluster: Cluster) -> bool:
    """Whether this node has partition 0 of the requests, which Kafka gives to one node at a time."""
    return not app.rebalancing and TP(cluster.topics.requests, 0) in app.consumer.assignment()
