"""In a browser, nothing runs, loads or sticks out."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from storyline.exports.story import export_story
from storyline.messages.stories import Request
from tests.exports.town import CHAIN, HOSTILE, loaded
from tests.memory import ask

QUESTIONS = [("Zoë Plain", HOSTILE), (CHAIN[-1], CHAIN[-3]), (CHAIN[0], CHAIN[-1]), (CHAIN[-1], "Una Tagg")]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.parametrize("format", ["html", "svg"])
@pytest.mark.slow
def test_it_fits_and_stands_alone(browser, format, tmp_path):
    page, happened = browser.new_page(viewport={"width": 360, "height": 800}), []
    page.on("request", lambda request: happened.append(request.url))
    page.on("dialog", lambda dialog: (happened.append(dialog.message), dialog.dismiss()))
    paths = [tmp_path / f"{number}.{format}" for number in range(len(QUESTIONS))]
    for path, ends in zip(paths, QUESTIONS, strict=True):
        path.write_bytes(export_story(ask(loaded(), *ends), format, Request(*ends, route="strongest")))
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        edges = "[...document.querySelectorAll('text, article *')].map(e => e.getBoundingClientRect().right)"
        assert 0 < max(page.evaluate(edges)) <= (360 if format == "html" else 720)
    assert happened == [path.as_uri() for path in paths]
