import asyncio
from types import SimpleNamespace

from storyline.kafka.connection import open_cluster
from storyline.kafka.topic_config import MAX_KAFKA_BYTES
from storyline.settings import Settings
from storyline_services.serve.reply_producer import ReplyProducer


def test_a_request_is_acknowledged_after_its_reply_and_those_before_it():
    acknowledged = []

    def event(partition, offset):
        tp = ("story-requests", partition)
        message = SimpleNamespace(tp=tp, partition=partition, offset=offset, key=b"k", headers=None)
        return SimpleNamespace(message=message, ack=lambda: acknowledged.append((partition, offset)))

    async def until(done):
        while not done():
            await asyncio.sleep(0.01)

    async def run(replies):
        following = asyncio.create_task(replies.follow_deliveries())
        slow, quick, other, huge = [
            await replies.register_request(event(*at)) for at in ((0, 0), (0, 1), (1, 0), (1, 1))
        ]
        await replies.send(quick, b"{}")
        await replies.send(other, b"{}")
        assert not acknowledged
        await until(lambda: quick.replied and other.replied)
        assert acknowledged == [(1, 0)]
        await replies.send(huge, b"{}" + b" " * MAX_KAFKA_BYTES)
        await until(lambda: huge.replied)
        await replies.send(slow, b"{}")
        await until(lambda: slow.replied)
        assert acknowledged == [(1, 0), (1, 1), (0, 0), (0, 1)]
        following.cancel()

    with open_cluster(Settings()) as cluster:
        asyncio.run(run(ReplyProducer(cluster)))
