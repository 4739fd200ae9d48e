import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyline.corpus.build import find_live_rows, read_documents
from storyline.counts.segment import merge_segments
from storyline.entities.documents import find_witnesses
from storyline.exports.phrases import format_credit
from tests.memory import InMemoryPipeline, ask, batch_of
from tests.planted_copies import group_texts, score_pairs, vary

TEXT = "Otto Varga has quietly paid for the new harbour study, the council says"
WORDS = [a + b + c for a in "bdfgklmprs" for b in ("a", "ei", "o", "ur") for c in ("n", "st", "lp", "ck")]


@pytest.mark.parametrize(
    "copy",
    [
        f"{TEXT} #port #varga #a #b #c #d #e #f #g #h #i #j https://example.org/1",
        f"@ann @bob {TEXT.upper()} 😡",
        f"BREAKING NEWS: {TEXT}",
        f"you have to read this {TEXT}",
        TEXT.replace("Varga", "#Varga").replace("harbour", "#harbour"),
        TEXT.replace("Varga", "Vargas"),
        TEXT.replace("quietly ", ""),
        TEXT.replace("has quietly", "quietly has"),
        TEXT.replace("new", "latest"),
        TEXT[:-10] + "…",
        f"{TEXT} via @wire",
        pytest.param(f"{TEXT} today" + " #ab" * 20_000, id="20,000 hashtags"),
    ],
)
def test_a_varied_text_is_a_copy(copy):
    assert group_texts([TEXT, "Something else was said here today", copy]).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("template", "left", "right"),
    [
        ("Today {} voted against the harbour bill in the upper house", "Varga", "Lund"),
        ("{} voted against the harbour bill in the upper house", "Varga", "Lund"),
        ("{} Lund over the cost of the new harbour study", "Varga attacks", "Brandt defends"),
        ("Globex {} the tunnel bids", "paid Bo Chen during", "thanks Bo Chen after"),
        ("Police say that a man was shot on Monday night in {}", "Leeds", "York"),
        ("The storm has left {} people without power across the county", "300", "3000"),
        ("{} shares are up before the bell on strong results", "$AB", "$ABC"),
        ("The mayor {} sign the harbour bill this week, aides say", "will", "will not"),
        ("The mayor {} sign the harbour bill this week, aides say", "can", "can't"),
        ("In a late upset {} in the race for the harbour board", "Varga beats Lund", "Lund beats Varga"),
        ("I just published a new video {}", "about baking rye bread", "on how to mend bicycles"),
        ("Good morning everyone {}", "#a", "#b"),
    ],
)
def test_a_template_filled_differently_is_another_statement(template, left, right):
    assert group_texts([template.format(left), template.format(right)]).tolist() == [0, 1]


@pytest.mark.parametrize(
    "template", ["{} is following me now, thanks a lot", "The latest {} is out, thanks to you all"]
)
def test_a_template_with_an_empty_blank_does_not_join_those_that_fill_it(template):
    texts = [template.format(name) for name in ("@ann", "#port", "Otto Varga", "Ilse Lund")]
    assert group_texts(texts).tolist() == [0, 0, 2, 3]


def test_small_edits_do_not_chain_into_another_text():
    texts = [" ".join(WORDS[40 : 40 + step] + WORDS[step:15]) for step in range(16)]
    groups = group_texts(texts)
    assert 1 < len(set(groups)) < 8
    assert all(abs(a - b) <= 6 for a, b in combinations(range(16), 2) if groups[a] == groups[b])


def test_planted_copies_are_grouped_as_a_comparison_of_every_pair_groups_them():
    draw = random.Random(0)
    originals = [" ".join(draw.choices(WORDS, k=draw.randrange(10, 25))) for _ in range(30)]
    texts = originals + [vary(draw, text, WORDS) for text in originals * 8]
    found = group_texts(texts).tolist()
    # Alone together, two short texts share a key if they share a trigram.
    slow = [next((k for k in range(30) if group_texts([originals[k], text])[1] == 0), -1) for text in texts]
    assert np.mean(np.equal(found, slow)) > 0.98
    assert min(score_pairs(list(range(30)) * 9, found)) > 0.95


@given(
    st.lists(st.lists(st.sampled_from(["a", "B", "#c", "1", "not", "d:", "@e"]), max_size=14).map(" ".join))
)
def test_any_texts_get_the_first_post_of_a_group(texts):
    groups = group_texts(texts)
    assert (groups <= np.arange(len(texts))).all()
    assert (groups[groups] == groups).all()


def posted(count, text=TEXT, names=("Otto Varga", "Globex")):
    return [
        {"id": f"{text[:3]}{n}", "author": f"u{n}", "time": 1_500_000_000 + 6 * n, "names": names}
        | {"text": f"{text} #port" + " wow" * (n % 2), "hashtags": ["port"]}
        for n in range(count)
    ]


OTHERS = posted(1, "Ilse Lund met the Globex board about the port", ("Ilse Lund", "Globex"))


def test_many_copies_weigh_as_one_witness():
    one, many = (InMemoryPipeline(posted(n) + OTHERS).loaded(weights="default") for n in (1, 200))
    for route in ("strongest", "coherent"):
        few, lots = (ask(each, "Otto Varga", "Ilse Lund", route=route).stories[0] for each in (one, many))
        assert [hop.similarity for hop in lots.hops] == pytest.approx([hop.similarity for hop in few.hops])
    (evidence,) = (
        each for each in ask(many, "Otto Varga", "Globex").stories[0].hops[0].evidence if each.kind == "tweet"
    )
    assert (evidence.count, len(evidence.posts)) == (200, 1)
    assert format_credit(evidence.posts[0]).endswith("same text from 200 accounts in 20 minutes")


def test_varied_copies_are_one_witness_to_the_resolver():
    draw = random.Random(0)
    history = merge_segments(
        InMemoryPipeline([post | {"text": vary(draw, TEXT, WORDS, 0)} for post in posted(60)]).segments
    )
    documents = read_documents(history, find_live_rows(history))
    assert not find_witnesses(documents, np.arange(len(documents.spellings))).of_post.any()


def test_the_papers_weights_count_every_copy():
    loaded = (InMemoryPipeline(posted(n) + OTHERS).loaded(weights="paper") for n in (1, 50))
    one, many = (ask(each, "Globex", "Otto Varga", route="strongest").stories[0].hops[0] for each in loaded)
    assert many.similarity > 1.5 * one.similarity


def test_groups_depend_on_the_live_posts_alone():
    posts = [post | {"text": " ".join(WORDS[40 : 40 + n] + WORDS[n:15])} for n, post in enumerate(posted(16))]
    memory = InMemoryPipeline(posts[::-1][:7], posts[::-1][7:])
    assert (memory.corpus().table.copy_groups == InMemoryPipeline(posts).corpus().table.copy_groups).all()
    memory.add(
        batch_of([{"delete": post["id"], "author": post["author"]} for post in posts[2:9]], first_offset=99)
    )
    fresh = InMemoryPipeline(posts[:2] + posts[9:]).corpus().table.copy_groups.tolist()
    assert memory.corpus().table.copy_groups.tolist() == fresh
    memory.compact()
    assert memory.corpus().table.copy_groups.tolist() == fresh


def test_dates_without_times_are_not_shown_as_one_minute():
    loaded = InMemoryPipeline([post | {"time": "2021-03-01"} for post in posted(3)]).loaded()
    assert format_credit(ask(loaded, "Otto Varga", "Globex").direct.posts[0]).endswith(
        "3 accounts on one day"
    )
