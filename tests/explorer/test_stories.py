"""Reading, checking and sharing a story."""

import json
from urllib.parse import parse_qs, urlencode, urlsplit

import networkx as nx
import pytest
from playwright.sync_api import expect

from tests.explorer.posts import MARKUP_NAME, MARKUP_TEXT, RELAY, TWEET_ID

STORY = "from=ada-lund&to=globex&route=strongest"
THROUGH_BO, THROUGH_CY = (["Ada Lund", bridge, "Globex"] for bridge in ("Bo Chen", "Cy Dorn"))


def chain(page):
    return page.locator(".story").first.locator(".stop b")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True).first


def asked(page):
    return parse_qs(urlsplit(page.url).query)


def test_a_story_and_its_evidence_by_keyboard_alone(town, visit):
    page = visit(town)
    expect(page.locator("#live")).to_contain_text("50 posts read")
    page.keyboard.press("/")
    for typed, name in (("lun", "Ada Lund"), ("Globx", "Globex")):
        page.keyboard.type(typed)
        expect(page.get_by_role("option", selected=True)).to_contain_text(name)
        page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Ada Lund and Globex")
    assert asked(page) == {"from": ["ada-lund"], "to": ["globex"]}
    button(page, "Strongest").press("Enter")
    expect(page.locator(".story[open] > summary")).to_contain_text("Strongest chain")
    expect(chain(page)).to_have_text(THROUGH_BO)
    expect(page.locator(".step.weakest")).to_contain_text("Ada Lund and Bo Chen are named together")

    hop, panel = page.locator(".junction").first, page.locator("#panel")
    hop.press("Enter")
    expect(panel.get_by_role("heading", level=2)).to_be_focused()
    quote = panel.locator(".quote", has_text="to judge")
    expect(quote.locator("mark")).to_have_text(["Ada Lund", "Bo Chen"])
    expect(quote.locator("figcaption")).to_contain_text("@gazette1 Mar 2031, 12:00")
    expect(quote.get_by_role("link")).to_have_attribute("href", f"https://x.com/gazette/status/{TWEET_ID}")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(hop).to_be_focused()


def test_the_first_screen_proposes_stories(town, visit):
    page = visit(town)
    page.locator(".proposal", has_text="Kim Lowe").click()
    expect(page.locator("#answer > .card").first).to_contain_text("Linked directly by 25 posts")
    expect(page.locator(".lead")).to_contain_text("are named together in 25 posts")
    button(page, "Read them").click()
    expect(page.locator("#panel")).to_contain_text("25 posts, newest first")
    page.locator(".junction").click()
    button(page, "All the posts behind this hop").click()
    expect(page.locator(".posts .quote")).to_have_count(20)
    button(page, "Show more (5 left)").click()
    expect(page.locator(".posts .quote")).to_have_count(25)


def test_avoiding_going_back_and_reloading(town, visit):
    page = visit(town, STORY)
    button(page, "Avoid Bo Chen").click()
    expect(chain(page)).to_have_text(THROUGH_CY)
    page.go_back()
    expect(chain(page)).to_have_text(THROUGH_BO)
    page.go_forward()
    expect(chain(page)).to_have_text(THROUGH_CY)
    page.locator(".junction").last.click()

    again = visit(town, urlsplit(page.url).query)
    expect(chain(again)).to_have_text(THROUGH_CY)
    expect(again.get_by_role("combobox", name="From")).to_have_value("Ada Lund")
    expect(again.locator("#panel")).to_contain_text("Cy Dorn of Globex sponsors the regatta")
    button(again, "Avoiding Bo Chen").click()
    expect(chain(again)).to_have_text(THROUGH_BO)


def test_going_via_rejecting_shortening_and_alternatives(town, visit):
    page = visit(town, STORY)
    page.locator(".node").first.locator("b").click()
    button(page, "Go via Cy Dorn").click()
    expect(chain(page)).to_have_text(THROUGH_CY)
    button(page.locator(".quote", has_text="dined"), "Reject").click()
    expect(page.locator("#answer")).to_contain_text("No chain joins Ada Lund and Globex within these limits.")
    assert asked(page)["avoid"] == ["post:c1"]
    button(page, "Clear the limits").click()
    button(page, "See alternatives").click()
    expect(page.locator(".story[open] .stop b")).to_have_text(THROUGH_BO + THROUGH_CY)
    expect(page.get_by_text("MinEdge").first).to_be_hidden()
    page.get_by_text("The paper's scores").first.click()
    expect(page.get_by_text("MinEdge").first).to_be_visible()
    button(page, "Shorten").click()
    expect(page.get_by_role("heading", name="No story")).to_be_visible()
    expect(button(page, "At most 1 hop")).to_be_visible()


def test_a_period_is_dragged_or_typed(town, visit):
    page = visit(town, STORY)
    expect(page.locator(".strip")).to_have_count(2)
    box = page.locator(".brush .overlay").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 5, box["y"] + 10, steps=3)
    page.mouse.up()
    expect(chain(page)).to_have_text(THROUGH_CY)
    assert "2031-05-25" < asked(page)["since"][0] < "2031-06-10"
    button(page, "Limits…").click()
    page.get_by_label("Since (UTC)").fill("2031-03-02T00:00")
    page.get_by_label("Before (UTC)").fill("2031-04-01T00:00")
    expect(button(page, "Before 1 Apr 2031")).to_be_visible()
    expect(page.locator(".step").first).to_contain_text("Ada Lund defends Bo Chen")
    assert (asked(page)["since"], asked(page)["until"]) == (["2031-03-02"], ["2031-04-01"])


def test_a_period_is_moved_resized_and_cleared(town, visit):
    page = visit(town, f"{STORY}&since=2031-04-01&until=2031-05-01")

    def drag(part, pixels):
        """Returns the period asked for, once the chart is drawn anew."""
        chart = page.locator(".timeline .histogram").element_handle()
        box = part.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + 10
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + pixels, y, steps=2)
        page.mouse.up()
        chart.wait_for_element_state("hidden")
        return [asked(page).get(end, [None])[0] for end in ("since", "until")]

    expect(page.locator(".strip")).to_have_count(2)
    month = page.locator(".selection").bounding_box()["width"]
    since, until = drag(page.locator(".selection"), month / 2)
    assert "2031-04-13" < since < "2031-04-19" and "2031-05-13" < until < "2031-05-19"
    assert drag(page.locator(".handle").first, -2 * month) == [None, until]
    assert drag(page.locator(".overlay"), 0) == [None, None]
    expect(page.locator(".bars .chosen")).to_have_count(0)


def test_the_time_axis_has_round_ticks(town, visit):
    labels = """async ([start, end]) => {
        const { timeTicks, tickLabel } = await import("./explorer/core/ticks.js");
        return timeTicks(Date.parse(start), Date.parse(end), 4).map(tickLabel).join(" | ");
    }"""
    page = visit(town, timezone_id="Asia/Kolkata", locale="de-DE")
    for period, expected in {
        ("2015-04-30T22:10Z", "2015-05-01T01:30Z"): "30 Apr, 23:00 | May | 01:00",
        ("2015-09-01", "2015-09-26"): "6 Sep 2015 | 13 Sep | 20 Sep",
        ("2015-08-15", "2016-08-15"): "Oct 2015 | 2016 | Apr | Jul",
        ("1958-06-01", "1979-01-01"): "1960 | 1965 | 1970 | 1975",
    }.items():
        assert page.evaluate(labels, period) == expected


def test_a_hop_without_a_post_looks_different(town, visit):
    page = visit(town, "from=fay-gold&to=gus-hale")
    expect(page.locator(".callout")).to_contain_text("No notable connection.")
    expect(page.locator(".chain")).to_be_hidden()
    button(page, "Show the strongest chain anyway").click()
    expect(page.locator(".step")).to_contain_text("No post names both")
    expect(page.locator(".step")).to_have_css("border-left-style", "dotted")
    expect(page.locator(".junction")).to_have_text("choir")
    expect(page.locator(".map > svg path")).not_to_have_css("stroke-dasharray", "none")


def test_no_story_a_misspelt_name_and_a_bad_address(town, visit):
    page = visit(town, "from=ada-lund&to=Fey+Gould")
    expect(page.locator("#answer")).to_contain_text("No entity is called 'Fey Gould'.")
    page.locator(".choices").get_by_text("Fay Gold").click()
    expect(page.locator("#answer")).to_contain_text("No chain joins Ada Lund and Fay Gold.")
    page = visit(town, "from=ada-lund&to=Fay+Gould")
    expect(page.locator("#answer")).to_contain_text("'Fay Gould', so it was taken for Fay Gold.")
    page = visit(town, f"{STORY}&since=soon&entity=nobody")
    expect(page.locator("#answer")).to_contain_text("Write `since` and `until` like")
    expect(page.locator("#panel")).to_contain_text("No entity is called 'nobody'.")


def test_searching_posts(town, visit):
    page = visit(town)
    button(page, "Search posts").click()
    page.get_by_role("searchbox").fill('"the regatta"')
    page.keyboard.press("Enter")
    expect(page.locator(".posts mark")).to_have_text(["the regatta"] * 2)


def test_exports(town, visit):
    def download(name):
        page.get_by_text("Export", exact=True).click()
        with page.expect_download() as saving:
            button(page, name).click()
        return saving.value

    page = visit(town, f"{STORY}&avoid=bo-chen")
    data = download("Data (JSON)")
    assert data.suggested_filename == "Ada Lund and Globex.json"
    assert [
        each["name"] for each in json.loads(data.path().read_text())["stories"][0]["entities"]
    ] == THROUGH_CY
    for name in ("Report (HTML)", "Picture (SVG)", "Every post (CSV)"):
        assert "Cy Dorn" in download(name).path().read_text()
    for name, read in (("GEXF", nx.read_gexf), ("GraphML", nx.read_graphml)):
        assert MARKUP_NAME in dict(read(download(name).path()).nodes("label")).values()


def test_markup_stays_text_and_only_web_links_are_links(town, visit):
    page = visit(town, urlencode({"from": MARKUP_NAME, "to": "Ivy Jones"}))
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP_NAME} and Ivy Jones")
    expect(page.locator(".direct blockquote")).to_have_text(MARKUP_TEXT)
    planted = page.locator("main :is(script, img, a, blockquote b)")
    page.locator(".junction").click()
    expect(planted).to_have_count(1)
    expect(planted).to_have_attribute("href", "https://ivy.example/a")

    def poison(route):
        """The service lets no such address through, and the page doesn't count on that."""
        body = route.fetch().text().replace('"url":null', '"url":"javascript:alert(1)"')
        route.fulfill(body=body.replace("https://ivy.example/a", "javascript:alert(2)"))

    page.route("**/api/explanations", poison)
    page.reload()
    expect(page.locator(".direct")).to_contain_text("Original")
    expect(page.locator("#panel")).to_contain_text("javascript:alert(2)")
    expect(planted).to_have_count(0)
    page.locator(".stop .portrait").first.click()
    page.get_by_role("combobox", name="To").fill("img")
    expect(page.get_by_role("option")).to_contain_text(MARKUP_NAME)
    expect(page.locator("#panel-title")).to_contain_text(MARKUP_NAME)
    expect(planted).to_have_count(0)


@pytest.mark.parametrize(("width", "scheme"), [(340, "dark"), (760, "light"), (1400, "dark")])
def test_fourteen_hops_of_long_names_fit(town, visit, width, scheme):
    query = urlencode({"from": RELAY[0], "to": RELAY[-1], "route": "strongest"})
    page = visit(town, query, viewport={"width": width, "height": 800}, color_scheme=scheme)
    expect(chain(page)).to_have_text(RELAY)
    expect(page.locator(".map > button:visible")).to_have_count(29 if width > 340 else 0)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    boxes = [each.bounding_box() for each in page.locator(".map :is(.node > *, .pill):visible").all()]
    assert not any(overlap(a, b) for at, a in enumerate(boxes) for b in boxes[:at])
    backgrounds = {"light": "rgb(246, 245, 241)", "dark": "rgb(17, 20, 24)"}
    expect(page.locator("body")).to_have_css("background-color", backgrounds.pop(scheme))
    button(page, "Switch between light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", *backgrounds.values())


def overlap(a, b):
    sides = (("x", "width"), ("y", "height"))
    return all(a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in sides)


def test_a_busy_service_is_asked_again_and_a_failure_can_be_retried(town, visit):
    answers = [(429, "overloaded"), (500, "internal_error")]

    def answer(route):
        if not answers:
            return route.continue_()
        code, status = answers.pop(0)
        return route.fulfill(
            status=code, headers={"Retry-After": "1"}, json={"status": status, "message": status}
        )

    page = visit(town)
    page.route("**/api/explanations", answer)
    page.goto(f"{page.url.partition('?')[0]}?{STORY}")
    expect(page.get_by_text("Something went wrong")).to_be_visible()
    button(page, "Ask again").click()
    expect(chain(page)).to_have_text(THROUGH_BO)
