"""Every use of Faust's private members. pyproject.toml caps it at the version tested."""

from typing import Any

import faust
from faust.transport.drivers import aiokafka as driver

from storyline_services.serve import aiokafka_compat


def set_fetch_wait(app: faust.App, wait_ms: int) -> None:
    """Changes how long the broker may hold an empty fetch. Faust has no setting for its 1.5 s."""

    class ConsumerThread(driver.AIOKafkaConsumerThread):
        def _create_worker_consumer(self, transport: Any) -> Any:
            consumer = super()._create_worker_consumer(transport)
            aiokafka_compat.set_fetch_wait(consumer, wait_ms)
            return consumer

    class Consumer(driver.Consumer):
        def _new_consumer_thread(self) -> ConsumerThread:
            return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    app.transport.Consumer = Consumer  # type: ignore[misc]
