"""The lead sentence and the episodes of a directly linked pair."""

from datetime import UTC, datetime, timedelta

import pytest

from storyline.exports.terminal import draw_reply
from storyline.messages.stories import Request
from tests.memory import InMemoryPipeline, ask, printed

START = datetime(2031, 3, 1, 9, tzinfo=UTC)
BOTH = ["Ada Lund", "Bo Chen"]


def post(key, hours, text, author="gazette", **fields):
    time = (START + timedelta(hours=hours)).isoformat()
    return {"id": key, "time": time, "author": author, "text": text, "names": BOTH, **fields}


def test_posts_fall_into_episodes_each_with_its_first_and_its_most_telling():
    trial = [
        "Ada Lund and Bo Chen seen",
        "Ada Lund testifies against Bo Chen in the ferry fraud trial today",
        "Gulls circle while Ada Lund and Bo Chen wait under grey skies outside",
        "Ferry fraud: what Ada Lund knew of Bo Chen",
        "Trial hears as Ada Lund testifies on Bo Chen",
    ]
    posts = [post(f"a{at}", at, f"Ada Lund hires Bo Chen {at}", f"u{at % 2}") for at in range(3)]
    posts += [post(f"b{at}", 2400 + at, text, f"u{at}") for at, text in enumerate(trial)]
    reply = ask(InMemoryPipeline(posts).loaded(), *BOTH)
    episodes = [(each.count, each.authors, each.first.id) for each in reply.direct.episodes]
    assert episodes == [(3, 2, "a0"), (5, 5, "b0")]
    assert reply.direct.episodes[1].telling.id == "b1"
    assert (
        reply.summary
        == "Ada Lund and Bo Chen are named together in 8 posts by 5 authors from 1 Mar to 9 Jun 2031."
    )
    assert (
        "9 Jun 2031 09:00 to 13:00: 5 posts by 5 authors\n    First: “Ada Lund and Bo Chen seen”"
        in printed(draw_reply(reply))
    )


def test_a_given_name_alone_links_no_one():
    posts = [post(f"p{at}", at, "Ada spoke. Ada Lund left.", names=["Ada", "Ada Lund"]) for at in range(9)]
    other = post("other", 20, "Ada Byron met Bo Chen", names=["Ada Byron", "Bo Chen"])
    loaded = InMemoryPipeline([*posts, other, {"merge": ["Ada Lund", "Ada"]}]).loaded()
    assert ask(loaded, *BOTH).direct.count == 0


def test_a_steady_run_of_posts_is_one_episode():
    posts = [post(f"p{at}", 7 * at, f"Note {at}") for at in range(300)]
    assert [each.count for each in ask(InMemoryPipeline(posts).loaded(), *BOTH).direct.episodes] == [300]


SAID = {"time": "2031-03-01T10:00Z", "author": "ada"}
MENTIONS = [{"id": "m1", "text": "Hello @ada"}, {"id": "m2", "text": "Hello @bo"}]
COPY = "The harbour board has hired both @ada and @bo to audit its ferry contracts"


@pytest.mark.parametrize(
    ("posts", "summary"),
    [
        ([SAID | {"text": "Thanks @bo"}], "@ada wrote 1 post naming @bo on 1 Mar 2031."),
        ([SAID | {"text": "My plan", "reposted_by": "bo"}], "@bo reposted 1 post by @ada on 1 Mar 2031."),
        (
            [
                SAID | {"text": "Thanks @bo"},
                SAID | {"text": "My plan", "reposted_by": "bo"},
                {"text": "See @ada, @bo"},
            ],
            "@ada and @bo are linked in 3 posts by at least 1 author, 2 of them dated on 1 Mar 2031. "
            "Of these, @ada wrote 2 and @bo reposted 1.",
        ),
        (
            [SAID | {"text": COPY, "author": f"ring{at}"} for at in range(4)],
            "@ada and @bo are named together in 4 posts by 4 authors on 1 Mar 2031. "
            "3 are copies of an earlier one.",
        ),
        ([{"text": "See @ada, @bo"}], "@ada and @bo are named together in 1 post."),
    ],
)
def test_the_sentence_says_only_what_the_posts_show(posts, summary):
    assert ask(InMemoryPipeline(MENTIONS + posts).loaded(), "@ada", "@bo").summary == summary


def test_a_chain_that_chance_explains_is_printed_only_on_request():
    posts = [{"text": "Skating #icefair", "names": [name], "id": name} for name in BOTH]
    reply = ask(InMemoryPipeline(posts).loaded(), *BOTH)
    assert reply.stories and not reply.notable
    assert "Strongest chain by" not in printed(draw_reply(reply, Request(*BOTH)))
    assert "Why: 2 posts with #icefair." in printed(draw_reply(reply, Request(*BOTH, route="strongest")))
