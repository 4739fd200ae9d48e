"""Each feature through each interface that has it, on a small corpus and a large one; and start-up."""

import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import sync_playwright

import storyline
from storyline_services.client import Client, KafkaClient
from tests.benchmarks.corpora import FILES, folder_of, parser_for, print_table
from tests.benchmarks.machine import quietly, scratch_folder
from tests.system import System, eventually

INTERFACES = ("CLI", "Kafka", "HTTP", "Python", "Page")
RUNS = 3
STORIES = {
    "Story": {},
    "`strongest`": {"route": "strongest"},
    "`epsilon`": {"route": "epsilon"},
    "`max_hops` 3": {"max_hops": 3, "route": "strongest"},
    "A kind of evidence": {"kinds": ["tweet"]},
}


def median_ms(calls):
    """Of different questions, none of which has been asked before."""
    seconds = []
    for call in calls:
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return 1000 * float(np.median(seconds))


class Bench:
    def __init__(self, system, service, stack):
        self._system, self._service = system, service
        self._url = str(service.http.base_url).rstrip("/")
        self._kafka, self._http = (
            stack.enter_context(KafkaClient(service.brokers)),
            stack.enter_context(Client(self._url)),
        )
        self._python = storyline.open(system.data)
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium")
        )
        self._page = browser.new_page()
        names = [each["id"] for each in service.http.get("/api/entities?limit=400").json()["entities"]]
        self._names = iter(np.random.default_rng(0).permutation(names).tolist() * 3)

    def rows(self):
        for client in (self._kafka, self._python):
            client.tell(next(self._names), next(self._names))
        for feature, fields in STORIES.items():
            flags = [f"--{name.replace('_', '-')}={np.ravel(value)[0]}" for name, value in fields.items()]
            ways = {
                "CLI": partial(self._command, "tell", *flags),
                "Kafka": partial(self._kafka.tell, **fields),
                "HTTP": partial(self._http.tell, **fields),
                "Python": partial(self._python.tell, **fields),
                "Page": None if "kinds" in fields else partial(self._visit, fields),
            }
            yield feature, self._timed(ways, names=2)
        yield (
            "Find an entity",
            self._timed(self._looking("entities", "/api/entities", "text", self._python.entities)),
        )
        posts = partial(self._looking, "posts", "/api/posts", "text", self._python.posts)
        yield "Search posts", self._timed(posts())
        yield "Clusters", self._timed(self._looking("clusters", "/api/clusters", "entity"))
        yield "Similar words", self._timed({"CLI": partial(self._command, "similar")})
        yield (
            "Topics",
            self._timed(
                {"CLI": partial(self._command, "topics"), "HTTP": partial(self._get, "/api/topics")}, names=0
            ),
        )
        exports = {
            "CLI": partial(self._command, "export", "near.gexf", "--around"),
            "HTTP": lambda name: self._http.save_graph(self._system.data.parent / "near.gexf", around=name),
            "Python": lambda name: self._python.save_graph(
                self._system.data.parent / "near.gexf", around=name
            ),
        }
        yield "Export a neighbourhood", self._timed(exports)
        publishing = {
            "CLI": lambda name: self._system.command(
                "publish", "-", stdin=f'{{"text": "about {name!a}"}}'.replace("\\", "")
            ),
            "HTTP": lambda name: self._service.http.post(
                "/api/posts", json={"text": name}
            ).raise_for_status(),
        }
        yield "Publish a post, durably", self._timed(publishing)

    def _timed(self, ways, *, names=1):
        def calls(way):
            return [partial(way, *(next(self._names) for _ in range(names))) for _ in range(RUNS)]

        return {interface: median_ms(calls(way)) for interface, way in ways.items() if way}

    def _looking(self, command, path, field, python=None):
        return {
            "CLI": partial(self._command, command),
            "HTTP": lambda name: self._get(path, **{field: name}),
            "Python": python,
        }

    def _command(self, *arguments):
        self._system.command(*arguments)

    def _get(self, path, **query):
        self._service.http.get(path, params=query).raise_for_status()

    def _visit(self, fields, start, end):
        with self._page.expect_response("**/api/explanations") as answer:
            self._page.goto(f"{self._url}/?{urlencode({'from': start, 'to': end} | fields)}")
        answer.value.finished()
        self._page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def start_ups(system):
    """Each beside its yardstick, turn by turn."""

    def beside(imports, *arguments):
        yardstick = partial(subprocess.run, [sys.executable, "-c", f"import {imports}"], check=True)
        runs = [(median_ms([partial(system.command, *arguments)]), median_ms([yardstick])) for _ in range(9)]
        own, other = np.median(runs, axis=0)
        return f"{own:.0f}", f"`import {imports}`: {other:.0f}", f"{own / other:.1f}×"

    story = ("tell", "Donald Trump", "NFL")
    rows = [("`--help`", *beside("typer", "--help"))]
    rows.append(("`tell`, from the folder", *beside("numpy, scipy.sparse, numba", *story)))
    with system.running("--extractors", "1") as service:
        eventually(service.is_ready)
        time.sleep(3)
        rows.append(("`tell`, from the service", *beside("typer", *story)))
    return rows


def main():
    arguments = parser_for(__doc__, corpora=("crisislex", "ira")).parse_args()
    for corpus in (each for each in FILES if each in arguments.corpora):
        with quietly(), scratch_folder() as scratch, ExitStack() as stack:
            system = System(scratch)
            shutil.copytree(folder_of(arguments.data, corpus).path, system.data)
            starts = start_ups(system) if corpus == "ira" else None
            service = stack.enter_context(system.running("--extractors", "1"))
            eventually(service.is_ready)
            rows = list(Bench(system, service, stack).rows())
        cells = [
            [name, *(f"{ms[each]:,.1f}" if each in ms else "" for each in INTERFACES)] for name, ms in rows
        ]
        print_table([f"{corpus}, milliseconds", *INTERFACES], cells)
        if starts:
            print_table(["Start-up", "Milliseconds", "Yardstick", "Ratio"], starts)


if __name__ == "__main__":
    main()
