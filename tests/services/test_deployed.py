"""An extractor and a node on Apache Kafka, laid out as under deploy/, with a real Prometheus."""

import math
import os
import re
import shutil
import subprocess
import uuid
from contextlib import contextmanager, suppress
from typing import NamedTuple

import httpx
import numpy as np
import pytest
import yaml

from deploy.kafka import local
from tests.deployed import DEPLOY, alerts, panels, pods, promtool, read_yaml
from tests.reference import random_posts
from tests.system import PATIENCE_S, STORYLINE, Service, System, eventually, write_lines

POSTS = random_posts(np.random.default_rng(0), 200, 40)
QUESTION = {"from": POSTS[0]["names"][0], "to": POSTS[-1]["names"][0]}


class Deployment(NamedTuple):
    system: System
    node: Service
    targets: list[str]  # the node, and the extractor


@pytest.fixture(scope="module")
def deployment(kafka, tmp_path_factory):
    folder, prefix, port = tmp_path_factory.mktemp("deployed"), f"{uuid.uuid4().hex[:8]}.", local.free_port()
    system, extractor = (System(folder / name, kafka, prefix) for name in ("node", "extractor"))
    arguments = {kind: pod["containers"][0].get("args") for kind, pod in pods().items()}
    with (
        extractor.running(*arguments["Deployment"][1:], "--port", str(port)),
        system.running(*arguments["StatefulSet"][1:]) as node,
    ):
        system.command("publish", write_lines(folder / "early.jsonl", POSTS[:100]))
        node.await_snapshot(posts=100)
        eventually(node.is_ready)
        yield Deployment(system, node, [node.http.base_url.netloc.decode(), f"127.0.0.1:{port}"])


@contextmanager
def prometheus(folder, targets):
    """With the shipped rules and jobs, at a quicker pace. Gives a function that asks its API."""
    if not shutil.which("prometheus"):
        pytest.skip("needs Prometheus")
    config, address = read_yaml("prometheus/prometheus.yml"), f"127.0.0.1:{local.free_port()}"
    config["global"] = {"scrape_interval": "2s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / file) for file in config["rule_files"]]
    config["scrape_configs"] = [
        {"job_name": job["job_name"], "static_configs": [{"targets": [target]}]}
        for job, target in zip(config["scrape_configs"], targets, strict=True)
    ]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    command = ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=series", "--log.level=warn"]
    with (
        subprocess.Popen([*command, f"--web.listen-address={address}"], cwd=folder) as process,
        httpx.Client(base_url=f"http://{address}", timeout=PATIENCE_S, trust_env=False) as http,
    ):

        def is_ready():
            assert process.poll() is None
            with suppress(httpx.TransportError):
                return http.get("/-/ready").is_success

        try:
            eventually(is_ready)
            yield lambda path, **query: http.get(f"/api/v1/{path}", params=query).json()["data"]
        finally:
            process.kill()


def test_metrics_follow_the_conventions(deployment):
    deployment.node.http.post("/api/stories", json=QUESTION)
    for target in deployment.targets:
        scraped = httpx.get(f"http://{target}/metrics", timeout=PATIENCE_S, trust_env=False).text
        assert "storyline_node_kafka_up 1.0" in scraped
        promtool("check", "metrics", stdin=scraped)


def test_every_panel_and_alert_has_data(deployment, tmp_path):
    system, node, targets = deployment
    with prometheus(tmp_path, targets) as ask:

        def values(query):
            found = ask("query", query=query.replace("$__rate_interval", "10m"))["result"]
            return [value for each in found if math.isfinite(value := float(each["value"][1]))]

        eventually(lambda: values("up") == [1, 1])
        system.command("publish", write_lines(tmp_path / "late.jsonl", [*POSTS[100:], b"{broken"]))
        node.await_snapshot(posts=200)
        node.http.post("/api/stories", json=QUESTION)
        node.produce("story-requests", QUESTION)
        for query in (
            'sum(rate(storyline_serve_request_seconds_count{interface="kafka"}[10m])) > 0',
            'sum(rate(storyline_serve_request_seconds_count{interface="http"}[10m])) > 0',
            'storyline_extract_rejections_total{reason="malformed"} == 1',
            "sum(storyline_extract_records_total) == 201",
            "sum(storyline_node_lag_messages) == 0",
        ):
            eventually(lambda query=query: values(query))

        drawn = {panel["title"]: [values(each["expr"]) for each in panel["targets"]] for panel in panels()}
        assert [title for title, queries in drawn.items() if not all(queries)] == []
        assert drawn["Nodes ready"] == drawn["Extractors"] == drawn["Readiness"] == [[1]]
        assert (drawn["Posts stored"], drawn["Entities"]) == ([[200]], [[node.status()["entities"]]])
        for title in ("Throughput", "Snapshot age", "Graph size"):  # an extractor draws no line of zeros
            assert [len(each) for each in drawn[title]] == [1, 1], title

        for rule in alerts():
            series = re.findall(r"\b(?:up\b|storyline_\w+)(?:\{.*?\})?", rule["expr"])
            assert series and all(map(values, series)), rule["alert"]
        (group,) = ask("rules")["groups"]
        assert [rule["health"] for rule in group["rules"]] == ["ok"] * len(alerts())
        # The others rest on the machine's disk and speed.
        eventually(lambda: not values('ALERTS{alertname!~"StorylineDisk.*|StorylineSlowRequests"}'))


def run_script(container, data, backups):
    """A container's shell command, with these folders for its volumes."""
    *shell, script = container["command"]
    volumes = {"/data": str(data), "/backups": str(backups)}
    script = re.sub("|".join(volumes), lambda found: volumes[found[0]], script)
    variables = {"PATH": f"{STORYLINE.parent}:{os.environ['PATH']}", "STORYLINE_DATA": str(data)}
    subprocess.run([*shell, script], env=os.environ | variables, check=True)


def test_a_pod_with_an_empty_volume_starts_from_the_scheduled_backup(deployment, tmp_path):
    (back_up,), (restore,) = pods()["CronJob"]["containers"], pods()["StatefulSet"]["initContainers"]
    new, backups = System(tmp_path / "new"), tmp_path / "backups"
    backups.mkdir()
    run_script(restore, new.data, backups)
    assert not new.data.exists()

    old = backups / "storyline-20150101T000000Z.tar"
    old.touch()
    os.utime(old, (0, 0))
    run_script(back_up, deployment.system.data, backups)
    assert len(list(backups.iterdir())) == 1 and not old.exists()
    for _ in range(2):  # as when the pod is started again
        run_script(restore, new.data, backups)
    assert new.json("status")["digest"] == deployment.node.status()["digest"]
