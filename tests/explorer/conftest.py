import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.explorer.posts import POSTS
from tests.system import System, write_lines

PATIENCE_MS = 150_000  # a node may first have to compile


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
def town(browser, tmp_path_factory):
    """Shared, so no test may change its posts."""
    folder = tmp_path_factory.mktemp("town")
    with System(folder).running(write_lines(folder / "posts.jsonl", POSTS), "--extractors", "1") as service:
        service.await_snapshot(len(POSTS))
        yield service


@pytest.fixture
def visit(browser):
    """Opens the page. The test fails on an uncaught error, a broken policy or a request to another host."""
    contexts, faults = [], []

    def visit(service, query="", **options):
        home = str(service.http.base_url).rstrip("/")
        contexts.append(browser.new_context(**{"viewport": {"width": 1400, "height": 900}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: home in request.url or faults.append(request.url))
        page.goto(f"{home}/?{query}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
