import asyncio
import json
import threading

from storyline.settings import Settings
from storyline.store.desk import Desk
from storyline.stories import views
from storyline_services.answering import Answering
from tests.memory import Memory

WORDS = [f"word{number}" for number in range(views.MAX_WAITING + 1)]
POSTS = [{"text": " ".join(WORDS), "names": ["Alice Brown", "Carla White"]}]


def test_costly_requests_are_refused_by_name_and_hold_up_no_other(monkeypatch):
    async def ask(**fields):
        request = json.dumps({"from": "Alice Brown", "to": "Carla White", **fields}).encode()
        return json.loads((await answering.answer(request, "http"))[1])

    async def scenario():
        slow = [asyncio.create_task(ask(via=[f'"{word}"'])) for word in WORDS]
        (refused,), waiting = await asyncio.wait(slow, return_when=asyncio.FIRST_COMPLETED)
        plain = await ask()
        assert not any(each.done() for each in waiting)
        release.set()
        return refused.result(), plain, await asyncio.gather(*waiting)

    desk, release, build = Desk(Settings()), threading.Event(), views.view_of
    desk.teller, answering = Memory(POSTS).teller(), Answering(desk)
    monkeypatch.setattr(views, "view_of", lambda *arguments: release.wait() and build(*arguments))
    refused, plain, others = asyncio.run(scenario())
    assert (refused["status"], plain["status"]) == ("bad_request", "ok")
    assert f"limit of {views.MAX_WAITING} views" in refused["message"]
    assert {reply["status"] for reply in others} <= {"ok", "no_story"}
