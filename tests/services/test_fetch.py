import json
import threading

from storyline.processors.fetch import fetch
from storyline.store.data_dir import DataDir
from tests.system import write_lines
from tests.website import fetcher_for, serving

PAGES = {"/deal": "<title>A deal</title><p>Alice Brown met Robert Green and Quentin Harris on Monday."}


def posts_for(site):
    return [
        {"id": "1", "names": ["Alice Brown"], "links": [f"{site.url}/deal", f"{site.url}/gone"]},
        {"id": "2", "names": ["Robert Green"]},
        {"id": "3", "names": ["Carla White"], "links": [f"{site.url}/deleted"]},
        {"delete": "3"},
    ]


def fetch_all(system, site):
    records, stop = [], threading.Event()

    def publish(bundles):
        records.extend(record for bundle in bundles for record in bundle.records)

    fetch(DataDir(system.data), fetcher_for(site), publish, stop, lambda _: stop.set())
    return records


def test_pages_are_fetched_once_and_never_from_a_private_address(embedded, tmp_path):
    with serving(PAGES) as site:
        embedded.command("publish", "--fetch", write_lines(tmp_path / "posts.jsonl", posts_for(site)))
        assert site.asked == []

        pages = fetch_all(embedded, site)
        assert {page["link"]: page.get("text") for page in (json.loads(each)["page"] for each in pages)} == {
            f"{site.url}/deal": "A deal\nAlice Brown met Robert Green and Quentin Harris on Monday.",
            f"{site.url}/gone": None,
        }
        embedded.command("publish", write_lines(tmp_path / "pages.jsonl", pages))
        assert fetch_all(embedded, site) == []
        assert sorted(site.asked) == ["/deal", "/gone", "/robots.txt"]

    reply = embedded.json("tell", "Alice Brown", "Robert Green", "--route", "strongest")
    (evidence,) = reply["stories"][0]["hops"][0]["evidence"]
    assert (evidence["value"], evidence["page_names"]) == (
        f"{site.url}/deal",
        ["alice-brown", "robert-green"],
    )
    assert embedded.json("status")["entities"] == 2
