"""Reads the files under deploy/."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

DEPLOY = Path(__file__).parents[1] / "deploy"


def read_yaml(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def alerts():
    return [rule for group in read_yaml("prometheus/alerts.yml")["groups"] for rule in group["rules"]]


def panels():
    dashboard = json.loads((DEPLOY / "grafana/dashboards/storyline.json").read_text())
    return [panel for panel in dashboard["panels"] if panel["type"] != "row"]


def manifests():
    files = read_yaml("kubernetes/kustomization.yaml")["resources"]
    return [each for file in files for each in yaml.safe_load_all((DEPLOY / "kubernetes" / file).read_text())]


def pods():
    """The spec of each workload's pods, by the workload's kind."""
    specs = {each["kind"]: each["spec"].get("jobTemplate", each)["spec"] for each in manifests()}
    return {kind: spec["template"]["spec"] for kind, spec in specs.items() if "template" in spec}


def promtool(*arguments, stdin=""):
    if not shutil.which("promtool"):
        pytest.skip("needs Prometheus")
    done = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
