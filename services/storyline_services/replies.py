"""Puts replies on their topic, and acknowledges the requests that they answer."""

import asyncio
import logging
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import partial
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message

from storyline.kafka.cluster import Cluster
from storyline_services.answering import MAX_SLOW

_POLL_S = 0.02

_log = logging.getLogger("storyline.serve")


@dataclass(slots=True)
class Place:
    """A request's place in its partition."""

    event: Any  # Faust's
    replied: bool = False


class Replies:
    """Replies leave in any order, by librdkafka, whose thread needs nothing of the event loop.

    Requests are acknowledged in order: if the oldest is the only one missing, Faust commits past it.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._topic = cluster.topics.replies
        self._producer = cluster.producer(patient=True, compression="none")  # which any client can read
        self._room = asyncio.Semaphore(2 * MAX_SLOW)
        self._places: dict[int, deque[Place]] = defaultdict(deque)

    async def place_for(self, event: Any) -> Place:
        """Waits while too many requests have no reply on the broker."""
        await self._room.acquire()
        self._places[event.message.partition].append(place := Place(event))
        return place

    async def send(self, place: Place, reply: bytes) -> None:
        """With the request's key and headers."""
        request, delivered = place.event.message, partial(self._delivered, place)
        headers = list(request.headers or ())
        while True:
            try:
                return self._producer.produce(
                    self._topic, reply, request.key, headers=headers, on_delivery=delivered
                )
            except BufferError:
                await asyncio.sleep(_POLL_S)
            except KafkaException as error:
                return self._delivered(place, error.args[0])

    async def follow_deliveries(self) -> None:
        """Raises if Kafka refuses replies."""
        while True:
            self._producer.poll(0)
            await asyncio.sleep(_POLL_S)

    def _delivered(self, place: Place, error: KafkaError | None, _: Message | None = None) -> None:
        request = place.event.message
        if error and error.code() != KafkaError.MSG_SIZE_TOO_LARGE:
            raise KafkaException(error)
        if error:  # it would fail again, and hold up the partition for good
            _log.error("The reply to %s/%d:%d is too large for Kafka.", *request.tp, request.offset)
        place.replied, places = True, self._places[request.partition]
        self._room.release()
        while places and places[0].replied:
            places.popleft().event.ack()
