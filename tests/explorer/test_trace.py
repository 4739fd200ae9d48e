"""An investigation in the page, on the demo's posts: from a pair to who posted it, and to a file."""

import csv
import re

import networkx as nx
import pytest
from playwright.sync_api import expect

from storyline.sources.sample import sample_posts
from tests.explorer.posts import MARKUP_NAME
from tests.explorer.test_stories import asked, button
from tests.system import System, write_lines

PAIR = "screen=trace&trace.hop=irene-maddox&trace.hop=corvane-holdings"
RING = {"harbour_hannah", "alder_dad_71", "quay_watcher", "real_tom_alder", "jobs4alder", "tunnel_yes"}
PROFILES = [
    {"profile": {"handle": handle, "name": MARKUP_NAME, "attributes": {"side": "for the tunnel"}}}
    for handle in ("jobs4alder", "tunnel_yes")
]


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    folder, posts = tmp_path_factory.mktemp("demo"), list(sample_posts(count=600))
    file = write_lines(folder / "posts.jsonl", [*PROFILES, *posts])
    with System(folder).running(file, "--extractors", "1") as service:
        service.await_snapshot(len(posts))
        yield service


def traced(demo, **fields):
    return demo.http.get("/api/trace", params={"hop": ["irene-maddox", "corvane-holdings"], **fields}).json()


def listed(page):
    return page.locator("#panel .posts [role=status]")


def save(page, choice, path):
    page.locator("#answer .menu summary").click()
    with page.expect_download() as download:
        button(page.locator("#answer"), choice).click()
    download.value.save_as(path)
    return path


def test_the_first_screen_says_what_the_posts_cover(demo, visit):
    overview = visit(demo).locator(".overview")
    expect(overview).to_contain_text(re.compile(r"period\d+ Jan 2031 .* Dec 2031"))
    expect(overview).to_contain_text("languagesEnglish")
    expect(overview).to_contain_text("2 noticesnot posts, but profiles")


def test_a_pair_leads_to_its_trace_and_back(demo, visit):
    page, trace = visit(demo, "from=irene-maddox&to=corvane-holdings"), traced(demo)
    button(page.locator(".direct"), "Trace").click()
    expect(page.locator(".figures")).to_contain_text(f"{trace['count']}posts{trace['author_count']}accounts")
    expect(page.get_by_role("region", name="First post")).to_contain_text(trace["first"]["text"])
    expect(page.get_by_role("region", name="Which posts")).to_contain_text("Linking Irene Maddox and Corvane")
    button(page, "Back to the story").click()
    expect(page.locator(".direct")).to_be_visible()
    assert set(asked(page)) == {"from", "to"}


def test_every_count_opens_as_many_posts(demo, visit):
    page = visit(demo, PAIR)
    for region in ("Bursts", "Copies", "Authors"):
        counts = page.get_by_role("region", name=region).locator("button.link")
        for at in (0, -1):
            number = counts.nth(at).inner_text().split()[0]
            counts.nth(at).click()
            expect(listed(page)).to_contain_text(re.compile(rf"^{number} posts?\b"))
            page.keyboard.press("Escape")
            expect(page.locator("#panel")).to_be_hidden()


def test_a_bar_opens_its_posts_and_a_drag_narrows_the_period(demo, visit):
    page = visit(demo, PAIR)
    chart = page.get_by_role("region", name="Timeline")
    expect(chart.locator(".bars rect").first).to_be_attached()
    box = chart.locator(".overlay").bounding_box()
    y, first = (
        box["y"] + 20,
        next(each for each in traced(demo, bins=90)["timeline"] if not each.get("outlying")),
    )
    page.mouse.move(box["x"] + 2, y)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 3, y)
    page.mouse.up()
    page.wait_for_url(re.compile("until="))
    narrowed = traced(demo, since=asked(page)["since"], until=asked(page)["until"])["count"]
    assert 0 < narrowed < traced(demo)["count"]
    expect(page.locator(".figures b").first).to_have_text(str(narrowed))
    page.go_back()
    expect(page.locator(".figures b").first).to_have_text(str(traced(demo)["count"]))
    chart.locator(".overlay").click(position={"x": 2, "y": 20})
    expect(listed(page)).to_contain_text(re.compile(rf"^{first['posts']} posts?\b"))


def test_typed_conditions_narrow_it_and_authors_are_grouped(demo, visit):
    page = visit(demo)
    button(page.locator("#tools"), "Trace").click()
    page.get_by_label("Words").fill("Maddox")
    page.get_by_label("Author", exact=True).fill("@jobs4alder, tunnel_yes")
    page.keyboard.press("Enter")
    authors = page.get_by_role("region", name="Authors")
    expect(authors.locator("tbody th")).to_have_count(2)
    expect(authors.locator("tbody th").first).to_contain_text(MARKUP_NAME)
    page.get_by_label("Group by").select_option("side")
    expect(authors.locator("tbody tr").first).to_contain_text("for the tunnel2")
    total = authors.locator("tbody tr").first.get_by_role("button")
    total.click()
    expect(listed(page)).to_contain_text(re.compile(rf"^{total.inner_text()} posts"))
    page.get_by_label("Words").fill("zebra")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="No post meets these conditions")).to_be_visible()


def test_the_ring_is_shown_with_its_evidence_and_saved(demo, visit, tmp_path):
    page = visit(demo, PAIR)
    button(page, "Who acted together").click()
    group = page.locator(".group")
    expect(group.get_by_role("heading", level=2)).to_contain_text("6 accounts acted together")
    expect(group.locator(".handles text")).to_have_count(6)
    assert set(group.locator(".handles text").all_text_contents()) == RING
    expect(page.locator(".callout")).to_contain_text("evidence, not a verdict")
    with save(page, "Every post (CSV)", tmp_path / "posts.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == traced(demo)["count"]
    assert len(nx.read_gexf(save(page, "GEXF", tmp_path / "accounts.gexf"))) >= len(RING)
