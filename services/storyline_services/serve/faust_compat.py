"""Every use of Faust's private members. pyproject.toml caps it at the version tested."""

from typing import Any

import faust
from faust.transport.drivers import aiokafka as driver

from storyline_services.serve import aiokafka_compat


def adjust_consumer(app: faust.App, *, fetch_wait_ms: int | None) -> None:
    """Makes the app's consumer rewind fully after a rebalance, and changes how long a fetch may be held.

    Faust has no setting for its fetches' 1.5 s, which None keeps.
    """

    class ConsumerThread(driver.AIOKafkaConsumerThread):
        def _create_worker_consumer(self, transport: Any) -> Any:
            consumer = super()._create_worker_consumer(transport)
            aiokafka_compat.rewind_uncommitted(consumer)
            if fetch_wait_ms is not None:
                aiokafka_compat.set_fetch_wait(consumer, fetch_wait_ms)
            return consumer

    class Consumer(driver.Consumer):
        def _new_consumer_thread(self) -> ConsumerThread:
            return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    app.transport.Consumer = Consumer  # type: ignore[misc]
