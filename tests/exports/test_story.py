import csv
import io
from xml.etree import ElementTree

import msgspec
import pytest
from selectolax.lexbor import LexborHTMLParser

from storyline.exports import story
from storyline.messages.stories import Reply, Request
from tests.exports.town import CHAIN, FORMULAS, HOSTILE, MARKUP, TWEET, loaded
from tests.memory import ask

SVG = "{http://www.w3.org/2000/svg}"


def export_story(reply, format):
    return story.export_story(reply, format, Request("A", "B", route="strongest"))


def report(reply):
    return LexborHTMLParser(export_story(reply, "html").decode())


def picture(reply):
    return ElementTree.fromstring(export_story(reply, "svg"))


def words_of(svg):
    return "".join("".join(line.itertext()) for line in svg.iter(f"{SVG}text"))


def rows(reply):
    return list(csv.DictReader(io.StringIO(export_story(reply, "csv").decode("utf-8-sig"), newline="")))


def test_json_reads_back_as_the_reply():
    reply = ask(loaded(), "Zoë Plain", HOSTILE)
    assert msgspec.json.decode(export_story(reply, "json"), type=Reply) == reply


def test_markup_stays_text_in_the_report_and_only_originals_are_links():
    page = report(ask(loaded(), "Zoë Plain", HOSTILE))
    assert not page.css("script, img, link, iframe, [onerror], [src]")
    assert MARKUP in page.css_first("h1").text()
    assert {link.attributes["href"] for link in page.css("a")} == {f"https://x.com/zoe/status/{TWEET}"}
    assert {mark.text() for mark in page.css("mark")} == {"Zoë Plain", HOSTILE}
    assert not set("\x01\x0b\uffff\u202e") & set(page.html)


def test_markup_and_forbidden_characters_leave_the_picture_whole():
    svg = picture(ask(loaded(), "Zoë Plain", HOSTILE))
    tags = {each.tag.removeprefix(SVG) for each in svg.iter()}
    assert tags == {"svg", "title", "desc", "style", "rect", "line", "circle", "text", "tspan"}
    assert f"Zoë Plain quoted {HOSTILE} 🙂" in words_of(svg)


def test_direct_posts_come_first():
    headings = [each.text() for each in report(ask(loaded(), "Al Link", "Bo Link")).css("h2")]
    assert headings == ["Linked directly by 3 posts", "Story, in 1 hop"]


def test_every_format_marks_the_one_weakest_link():
    reply = ask(loaded(), CHAIN[0], CHAIN[-1], route="strongest")
    steps = report(reply).css(".steps > li")
    assert [step.css_first("b").text() for step in steps] == CHAIN
    assert [number for number, step in enumerate(steps, 1) if "Weakest link" in step.text()] == [9]
    rails = list(picture(reply).iter(f"{SVG}line"))
    assert [number for number, rail in enumerate(rails, 1) if rail.get("class") == "warning"] == [9]
    assert {row["hop"] for row in rows(reply) if row["weakest"] == "True"} == {"9"}


def test_equal_hops_have_no_weakest():
    assert not report(ask(loaded(), CHAIN[0], CHAIN[2])).css(".weakest")


def test_a_hop_without_a_post_looks_different():
    tagged, named = ask(loaded(), "Una Tagg", "Duo Tagg"), ask(loaded(), "Al Link", "Bo Link")
    assert "linked only by a hashtag" in report(tagged).css_first(".faint").text()
    assert not report(named).css(".faint")
    assert picture(tagged).find(f"{SVG}line").get("stroke-dasharray")
    assert not picture(named).find(f"{SVG}line").get("stroke-dasharray")


@pytest.mark.parametrize("number", range(len(FORMULAS)))
def test_formulas_stay_text_in_the_sheet(number):
    found = rows(ask(loaded(), f"=Sum({number})", "Cal Cell"))
    assert {(row["from"], row["text"]) for row in found} == {
        (f"'=Sum({number})", f"'{FORMULAS[number].strip()} is sum {number}")
    }


def test_a_spreadsheet_gets_the_encoding_and_keeps_long_ids():
    reply = ask(loaded(), "Zoë Plain", HOSTILE)
    assert export_story(reply, "csv").startswith(b"\xef\xbb\xbfstory,")
    row = next(row for row in rows(reply) if row["url"])
    assert (row["from"], row["post"], row["time_utc"]) == (
        "Zoë Plain",
        f"post:{TWEET}",
        "2031-06-01 10:00:00",
    )


def test_a_reply_without_a_story_says_why():
    for reply in (ask(loaded(), "Al Link", "Una Tagg"), Reply(status="not_ready", message="Not <yet>.")):
        assert reply.message in report(reply).css_first(".notice").text()
        assert reply.message in words_of(picture(reply))
        assert rows(reply) == []
