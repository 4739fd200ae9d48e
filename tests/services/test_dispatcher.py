import asyncio
import json
import threading

from storyline.local.engine import open_engine
from storyline.settings import Settings
from storyline.snapshot import view_cache
from storyline_services.serve.dispatcher import RequestDispatcher
from tests.memory import InMemoryPipeline

WORDS = [f"word{number}" for number in range(9)]
POSTS = [{"text": " ".join(WORDS), "names": ["Alice Brown", "Carla White"]}]


def test_past_the_limit_http_is_overloaded_kafka_waits_and_plain_requests_pass(monkeypatch):
    async def ask(interface, **fields):
        request = json.dumps({"from": "Alice Brown", "to": "Carla White", **fields}).encode()
        return json.loads((await dispatcher.answer(request, interface))[1])["status"]

    async def scenario():
        slow = [
            asyncio.create_task(ask(interface, via=[f'"{word}"']))
            for interface in ("kafka", "http")
            for word in WORDS
        ]
        (refused,), waiting = await asyncio.wait(slow, return_when=asyncio.FIRST_COMPLETED)
        plain = await ask("http")
        assert refused is slow[-1] and not any(each.done() for each in waiting)
        release.set()
        return refused.result(), plain, await asyncio.gather(*waiting)

    engine, release, build = open_engine(Settings()), threading.Event(), view_cache.build_view
    engine.snapshot, dispatcher = InMemoryPipeline(POSTS).loaded(), RequestDispatcher(engine)
    monkeypatch.setattr("storyline_services.serve.dispatcher.MAX_SLOW", len(WORDS) - 1)
    monkeypatch.setattr(view_cache, "build_view", lambda *arguments: release.wait(60) and build(*arguments))
    refused, plain, others = asyncio.run(scenario())
    assert (refused, plain) == ("overloaded", "ok")
    assert set(others) <= {"ok", "no_story"}
