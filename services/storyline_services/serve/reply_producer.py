"""Puts replies on their topic, and acknowledges the requests that they answer."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import msgspec
from confluent_kafka import KafkaError, KafkaException, Message, Producer

from storyline.errors import StorylineError
from storyline.kafka.connection import Cluster
from storyline.messages.stories import read_id, refuse_too_large

_POLL_S = 0.02
_MAX_IN_HAND = 4000  # further requests wait on their topic
_MESSAGE_FAULTS = (  # what Kafka says of one message, and not of the topic or the login
    KafkaError.MSG_SIZE_TOO_LARGE,
    KafkaError.RECORD_LIST_TOO_LARGE,
    KafkaError.INVALID_MSG,
    KafkaError.INVALID_RECORD,
    KafkaError._INVALID_ARG,
)

_log = logging.getLogger("storyline.serve")


@dataclass(slots=True)
class PendingAck:
    """A Kafka request that is not yet acknowledged, and whether its reply has been delivered."""

    event: Any  # Faust's
    replied: bool = False


class _Outgoing(NamedTuple):
    value: bytes
    key: bytes | None
    headers: list[Any]


class ReplyProducer:
    """Produces replies to Kafka, and acknowledges each request once its reply is delivered.

    Replies leave in any order, by librdkafka, whose thread needs nothing of the event loop.

    Requests are acknowledged in order: if the oldest is the only one missing, Faust commits past it.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._topic = cluster, cluster.topics.replies
        self._producer = cluster.producer(retry_forever=True, compression="none")  # which any client can read
        self._room = asyncio.Semaphore(_MAX_IN_HAND)
        self._places: dict[int, deque[PendingAck]] = defaultdict(deque)
        self._refused: asyncio.Queue[tuple[PendingAck, _Outgoing]] = asyncio.Queue()

    async def register_request(self, event: Any) -> PendingAck:
        """Queues a request for in-order acknowledgement. Waits while too many lack a reply."""
        await self._room.acquire()
        self._places[event.message.partition].append(place := PendingAck(event))
        return place

    async def send(self, place: PendingAck, reply: bytes) -> None:
        """Queues a reply, with the request's key and headers."""
        request = place.event.message
        value, key, headers = outgoing = _Outgoing(reply, request.key, list(request.headers or ()))
        delivered = partial(self._delivered, place, outgoing)
        while True:
            try:
                return self._producer.produce(self._topic, value, key, headers=headers, on_delivery=delivered)
            except BufferError:
                await asyncio.sleep(_POLL_S)
            except KafkaException as error:
                return delivered(error.args[0])

    async def follow_deliveries(self) -> None:
        """Handles delivery reports until cancelled. Raises if Kafka takes no replies at all."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._resend_refused())
            while True:
                self._producer.poll(0)
                await asyncio.sleep(_POLL_S)

    def _delivered(
        self, place: PendingAck, outgoing: _Outgoing, error: KafkaError | None, _: Message | None = None
    ) -> None:
        if error:
            self._refused.put_nowait((place, outgoing))
        else:
            self._acknowledge(place)

    def _acknowledge(self, place: PendingAck) -> None:
        place.replied, places = True, self._places[place.event.message.partition]
        self._room.release()
        while places and places[0].replied:
            places.popleft().event.ack()

    async def _resend_refused(self) -> None:
        while True:
            place, outgoing = await self._refused.get()
            for attempt in _fallbacks(outgoing, self._topic):
                if not (error := await self._send_alone(attempt)):
                    break
                if error.code() not in _MESSAGE_FAULTS:
                    raise StorylineError(f"Kafka did not take a reply for {self._topic}: {error.str()}.")
            else:  # it would fail again, and hold up the partition for good
                request = place.event.message
                _log.error("Kafka takes no reply to %s/%d:%d.", *request.tp, request.offset)
            self._acknowledge(place)

    @cached_property
    def _lone_producer(self) -> Producer:
        return self._cluster.producer(retry_forever=True, compression="none")

    async def _send_alone(self, outgoing: _Outgoing) -> KafkaError | None:
        producer = await asyncio.to_thread(lambda: self._lone_producer)
        reports: list[KafkaError | None] = []
        try:
            producer.produce(
                self._topic,
                outgoing.value,
                outgoing.key,
                headers=outgoing.headers,
                on_delivery=lambda error, _: reports.append(error),
            )
        except KafkaException as error:
            reports.append(error.args[0])
        while not reports:
            await asyncio.sleep(_POLL_S / 10)
            producer.poll(0)
        return reports[0]


def _fallbacks(outgoing: _Outgoing, topic: str) -> Iterator[_Outgoing]:
    """Yields ever smaller messages. First the same, as Kafka refuses a whole batch for its size."""
    yield outgoing
    refusal = msgspec.json.encode(refuse_too_large(read_id(outgoing.value), topic))
    yield _Outgoing(refusal, outgoing.key, outgoing.headers)
    yield _Outgoing(refusal, outgoing.key, [])
    yield _Outgoing(refusal, None, [])
    yield _Outgoing(msgspec.json.encode(refuse_too_large(None, topic)), None, [])
