"""What can be known of the deployment files without Docker or a cluster."""

import re

import kubernetes_validate
import pytest

from storyline.settings import Settings
from tests.deployed import DEPLOY, alerts, manifests, pods, promtool, read_yaml


def test_prometheus_accepts_its_configuration_and_the_rules():
    promtool("check", "config", DEPLOY / "prometheus/prometheus.yml")


@pytest.mark.slow
def test_each_alert_fires_and_stays_quiet():
    promtool("test", "rules", DEPLOY / "prometheus/alerts.test.yml")
    cases = [
        case for test in read_yaml("prometheus/alerts.test.yml")["tests"] for case in test["alert_rule_test"]
    ]
    tested = {(case["alertname"], bool(case["exp_alerts"])) for case in cases}
    assert tested == {(rule["alert"], fires) for rule in alerts() for fires in (True, False)}


def test_each_alert_has_a_heading_in_the_manual():
    manual = "".join(page.read_text() for page in (DEPLOY.parent / "docs").rglob("*.md"))
    assert set(re.findall(r"^#+ (Storyline\w+)$", manual, re.M)) == {rule["alert"] for rule in alerts()}
    for rule in alerts():
        assert rule["annotations"]["runbook"].endswith(f"#{rule['alert'].lower()}")


@pytest.mark.parametrize("manifest", manifests(), ids=lambda each: each["kind"])
def test_a_manifest_fits_the_kubernetes_schema(manifest):
    assert kubernetes_validate.validate(manifest, "1.32", strict=True) == "1.32"


def test_no_pod_takes_a_setting_from_the_name_of_a_service():
    """Kubernetes would set STORYLINE_PORT to tcp://..., and every command would refuse it."""
    assert [pod["enableServiceLinks"] for pod in pods().values()] == [False] * 3


def test_every_variable_is_a_setting():
    """A misspelt one would be passed over in silence."""
    files = [DEPLOY / "Dockerfile", *DEPLOY.rglob("*.yaml")]
    named = {name.lower() for file in files for name in re.findall(r"STORYLINE_(\w+)", file.read_text())}
    assert {"brokers", "token"} <= named <= set(Settings.__struct_fields__)


def test_compose_publishes_on_loopback_and_has_no_secret_of_its_own():
    services = read_yaml("compose.yaml")["services"].values()
    assert {port.split(":")[0] for each in services for port in each.get("ports", ())} == {"127.0.0.1"}
    variables = [pair for each in services for pair in each.get("environment", {}).items()]
    secrets = [value for name, value in variables if name.endswith(("TOKEN", "PASSWORD"))]
    assert secrets and all(re.fullmatch(r"\$\{\w+:\?.+\}", value) for value in secrets)
