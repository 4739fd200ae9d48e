"""Topics, namesakes and inferred places, on one service. The tests that correct it come last."""

import re

import pytest
from playwright.sync_api import expect

from tests.enriched import POSTS
from tests.explorer.test_stories import asked, button, chain
from tests.subjects import END, START
from tests.system import System, write_lines


@pytest.fixture(scope="module")
def service(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("refined")
    flags = "--extractors", "1", "--build-interval", "0", "--auto-split", "--infer-places"
    with System(folder).running(write_lines(folder / "posts.jsonl", POSTS), *flags) as service:
        service.await_snapshot(len(POSTS))
        yield service


def test_a_topic_opens_its_posts_and_limits_the_question(service, visit):
    page = visit(service)
    row, panel = page.locator("#answer .topics li", has_text="Sam Reed"), page.locator("#panel")
    expect(row.locator(".sparkline path")).to_have_attribute("d", re.compile("^M"))
    row.locator(".words").click()
    expect(panel.locator(".posts .quote")).to_have_count(20)
    button(row, "Only this").click()
    expect(button(panel, "Use only this topic")).to_have_attribute("aria-pressed", "true")
    assert asked(page) == {"topic": ["0"], "on": ["0"]}
    page.get_by_label("From", exact=True).fill(START)
    page.get_by_label("To", exact=True).fill(END)
    page.keyboard.press("Enter")
    button(page, "Strongest").click()
    expect(chain(page)).to_have_text([START, "Sam Reed", END])
    expect(page.locator(".why").first).to_contain_text("Topic: ")
    button(page, "Topics").click()
    button(panel.locator("li", has_text="Una Wolfe"), "Only this").click()
    expect(chain(page)).to_have_text([START, "Una Wolfe", END])
    page.reload()
    page.locator(".limits").get_by_text("Topic: ").click()
    assert "topic" not in asked(page)


def test_an_unknown_topic_can_be_cleared(service, visit):
    page = visit(service, "topic=7777")
    expect(page.locator("#answer")).to_contain_text("No topic has the id 7777")
    button(page, "Clear the limits").click()
    expect(page.locator("#answer")).to_contain_text("Most mentioned")


def test_an_inferred_place_is_marked(service, visit):
    page = visit(service, "from=ed-fox&to=di-orr&route=strongest&hop=ed-fox&hop=di-orr")
    expect(page.locator(".step .tag.warning")).to_have_text("Inferred place")
    expect(page.locator(".evidence h3")).to_contain_text(re.compile("York.*Inferred place"))


def test_a_sense_is_chosen_by_its_posts_and_senses_can_be_joined(service, visit):
    page = visit(service, "from=Robin Hale&to=ida-voss")
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_have_text("Which Robin Hale do you mean?")
    expect(page.locator(".senses q")).to_contain_text(["Robin Hale"] * 2)
    page.locator(".senses button").first.click()
    expect(heading).to_have_text(re.compile(r"Robin Hale \(.+\) and Ida Voss"))
    (sense,) = asked(page)["from"]
    page.goto(f"{page.url}&entity={sense}")
    button(page, "They are one…").click()
    button(page, "Join").click()
    expect(heading).to_have_text("Robin Hale and Ida Voss")


def test_labelled_posts_split_a_name_that_a_story_warned_of(service, visit):
    page = visit(service, "from=tom-acker&to=ida-voss&via=jo-park&route=strongest")
    panel = page.locator("#panel")
    expect(page.locator("#answer")).to_contain_text("Jo Park may cover namesakes")
    page.locator(".stop", has_text="Jo Park").get_by_text("Namesakes?").click()
    button(panel, "Review the split…").click()
    expect(panel.locator(".tally")).to_have_text(["3 examples"] * 2)
    sporting = panel.locator('[data-post^="sport"]').first.get_by_role("button")
    labels = ["keeper", "chemist"][:: 1 if sporting.first.get_attribute("aria-pressed") == "true" else -1]
    for number in (1, 2):
        panel.get_by_label(f"Sense {number}").fill("same")
    button(panel, "Split").click()
    expect(panel.locator(".error")).to_have_text("Give each sense a label of its own.")
    for number, label in enumerate(labels, 1):
        panel.get_by_label(f"Sense {number}").fill(label)
    unmarked = panel.locator('[data-post^="science"]:not(:has([aria-pressed="true"]))')
    button(unmarked, "chemist").click()
    expect(panel.locator(".tally").nth(labels.index("chemist"))).to_have_text("4 examples")
    button(panel, "Split").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Which Jo Park do you mean?")
    for label, world in (("keeper", "sport"), ("chemist", "science")):
        expect(panel).to_contain_text(f"Jo Park ({label})")
        found = service.http.get("/api/posts", params={"entities": f"jo-park~{label}", "limit": 99}).json()
        assert [quote["id"].split("-")[0] for quote in found["posts"]] == [world] * 20
    button(page, "Undo").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Tom Acker and Ida Voss")
