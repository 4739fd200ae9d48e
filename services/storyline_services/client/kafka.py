"""Asks for stories on the request topic. Replies come in any order, and find their requests by key."""

import atexit
import threading
import uuid
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, closing, suppress

import msgspec
from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from storyline.errors import StorylineError
from storyline.kafka.connection import TIMEOUT_S, open_cluster
from storyline.messages.stories import Reply, Request
from storyline.settings import Settings

_POLL_S = 0.05


class TopicClient:
    """Sends story requests to Kafka, and matches replies to them in a background thread. Thread-safe."""

    def __init__(self, settings: Settings) -> None:
        self._waiting: dict[bytes | None, Future[Reply]] = {}
        self._closed, self._sending = threading.Event(), threading.Lock()
        with ExitStack() as opened:
            self.cluster = opened.enter_context(open_cluster(settings, ["client"]))
            self._producer = self.cluster.producer()
            consumer = self.cluster.consumer("client", auto_offset_reset="earliest")
            self._consumer = opened.enter_context(closing(consumer))
            _start_at_the_end(consumer, self.cluster.topics.replies)
            self._opened = opened.pop_all()
        self._reader = threading.Thread(target=self._read, name="story-replies", daemon=True)
        self._reader.start()
        atexit.register(self.close)  # librdkafka must not be polling while Python shuts down

    def send(self, request: Request) -> Future[Reply]:
        """Produces a request, and returns a future of its reply. Cancel that to stop waiting."""
        key, reply = uuid.uuid4().hex.encode(), Future[Reply]()
        reply.add_done_callback(lambda _: self._waiting.pop(key, None))
        with self._sending:
            if self._closed.is_set():
                raise StorylineError("The client is closed.")
            self._waiting[key] = reply
            try:
                self._producer.produce(
                    self.cluster.topics.requests, msgspec.json.encode(request), key, on_delivery=self._sent
                )
            except (BufferError, KafkaException) as error:
                self._settle(key, StorylineError(f"Can't send the request: {error}."))
        return reply

    def silence(self, seconds: float) -> StorylineError:
        """Returns the error to raise when no reply has come in this many seconds."""
        where = f"{self.cluster.topics.replies} at {self.cluster.brokers}"
        return StorylineError(f"No reply came on {where} in {seconds:g} s. Is `storyline run` up?")

    def close(self) -> None:
        """Disconnects from Kafka. Requests that are still waiting fail."""
        with self._sending:
            self._closed.set()
        self._reader.join()
        self._producer.purge()
        self._producer.poll(0)
        self._opened.close()
        atexit.unregister(self.close)

    def _read(self) -> None:
        try:
            while not self._closed.is_set():
                self._producer.poll(0)
                message = self._consumer.poll(_POLL_S)
                if message is not None and not message.error() and message.key() in self._waiting:
                    self._settle(message.key(), _reply_in(message))
        finally:
            with self._sending:
                self._closed.set()
            for key in list(self._waiting):
                self._settle(key, StorylineError("The client was closed before the reply came."))

    def _sent(self, error: KafkaError | None, message: Message) -> None:
        if error:
            self._settle(message.key(), StorylineError(f"Kafka didn't take the request: {error.str()}."))

    def _settle(self, key: bytes | None, result: Reply | StorylineError) -> None:
        if reply := self._waiting.get(key):
            with suppress(InvalidStateError):  # it was cancelled just now
                reply.set_result(result) if isinstance(result, Reply) else reply.set_exception(result)


def _start_at_the_end(consumer: Consumer, topic: str) -> None:
    """Assigns the consumer the topic's present end offsets.

    The symbolic end is looked up later, and would miss a quick reply.
    """
    try:
        partitions = consumer.list_topics(topic, TIMEOUT_S).topics[topic].partitions
        ends = {
            each: consumer.get_watermark_offsets(TopicPartition(topic, each), TIMEOUT_S)[1]
            for each in partitions
        }
    except KafkaException as error:
        raise StorylineError(f"Can't read {topic}: {error.args[0].str()}.") from None
    consumer.assign([TopicPartition(topic, each, end) for each, end in ends.items()])


def _reply_in(message: Message) -> Reply | StorylineError:
    try:
        return msgspec.json.decode(message.value() or b"", type=Reply)
    except ValueError as error:
        return StorylineError(f"Can't read the reply: {error}.")
