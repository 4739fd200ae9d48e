"""From an empty store that needs a token, through uploads and corrections, to a stop and a restart."""

import gzip

from playwright.sync_api import expect

from tests.system import System

TOKEN = "sesame"
TABLE = """id,date,text,names
1,01/03/2031,Ada Lund met Bo Chen,Ada Lund|Bo Chen
2,02/03/2031,Bob Cheng of Globex,Bob Cheng|Globex
"""
LINES = b'{"id": "4", "text": "Bo Chen again", "names": ["Bo Chen"]}\n{"id": <b>5\n'


def drop(page, name, content):
    files = page.evaluate_handle(
        """([name, bytes]) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], name));
            return files;
        }""",
        [name, list(content)],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": files})


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_life_of_a_service(visit, tmp_path):
    system, flags = System(tmp_path), ("--token", TOKEN, "--extractors", "1", "--build-interval", "0")
    with system.running(*flags) as service:
        page = visit(service)
        answer = page.locator("#answer")
        sign_in(page)
        expect(answer).to_contain_text("No posts yet")
        upload(page)
        page.goto(f"{page.url.rstrip('?')}?from=ada-lund&to=globex&route=strongest&entity=bo-chen")
        correct(page)
        assert TOKEN not in page.url
        port = str(service.http.base_url.port)
    expect(page.get_by_role("alert")).to_contain_text("The connection to Storyline is lost")
    click(page, "Swap the two")
    expect(answer).to_contain_text("Storyline can't be reached.")
    with system.running(*flags, "--port", port):
        expect(page.get_by_role("heading", level=1)).to_have_text("Globex and Ada Lund")
        expect(page.get_by_role("alert")).to_be_hidden()


def sign_in(page):
    page.get_by_label("Token").fill("guess")
    click(page, "Continue")
    expect(page.get_by_role("alert")).to_have_text("That token was refused.")
    page.get_by_label("Token").fill(TOKEN)
    click(page, "Continue")


def upload(page):
    job = page.locator(".job").first
    with page.expect_file_chooser() as choosing:
        click(page, "Choose files")
    choosing.value.set_files({"name": "table.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    expect(job.locator(".error")).to_contain_text("--date-order")
    page.get_by_label("--date-order").select_option("dmy")
    click(page, "Try again")
    expect(job).to_contain_text("2 stored")
    drop(page, "more.jsonl.gz", gzip.compress(LINES))
    expect(job.locator(".figures li")).to_have_text(["2 read", "1 stored", "0 duplicate", "1 rejected"])
    expect(job.locator(".rejections")).to_contain_text('{"id": <b>5')
    click(page, "Close")
    expect(page.locator("#live")).to_contain_text("3 posts read")
    expect(page.locator("#answer")).to_contain_text("Most mentioned")


def correct(page):
    answer, chain = page.locator("#answer"), page.locator(".stop b")
    expect(answer).to_contain_text("No chain joins")
    page.get_by_label("Merge with", exact=True).fill("Bob")
    page.get_by_role("option").click()
    click(page, "Merge")
    expect(chain).to_have_text(["Ada Lund", "Bo Chen", "Globex"])
    click(page, "Hide…")
    click(page, "Hide")
    expect(answer).to_contain_text("No chain joins")
    click(page, "Undo")
    page.locator(".stop").get_by_text("Bo Chen").click()
    click(page, "Split Bob Cheng")
    click(page, "Split")
    expect(answer).to_contain_text("No chain joins")
