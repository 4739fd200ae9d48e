"""TLS and SASL, against Apache Kafka's own listeners."""

import json
import secrets
import stat
import uuid

import pytest

from deploy.kafka import local
from storyline.errors import StorylineError
from storyline.kafka.connection import open_cluster
from storyline.settings import Settings
from tests.system import System, write_lines

POSTS = [{"id": "1", "names": ["Ann", "Bob"]}, {"id": "2", "names": ["Bob", "Cy"]}]


@pytest.fixture
def logins(kafka, tls):
    """Settings that Kafka accepts, for each way in."""
    trust = {"tls_ca": str(tls.certificate), "topic_prefix": f"{uuid.uuid4().hex[:8]}."}
    sasl = trust | {
        "brokers": f"127.0.0.1:{tls.sasl_port}",
        "sasl_username": tls.username,
        "sasl_password": tls.password,
    }
    own = {"tls_cert": str(tls.certificate), "tls_key": str(tls.key)}
    return {each: sasl | {"sasl_mechanism": each} for each in ("PLAIN", *local.SCRAM)} | {
        "certificate": trust | own | {"brokers": f"127.0.0.1:{tls.mutual_port}"}
    }


@pytest.fixture
def system_with(tmp_path, monkeypatch):
    def make(settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"STORYLINE_{name.upper()}", value)
        return System(tmp_path, settings["brokers"], settings["topic_prefix"])

    return make


@pytest.mark.parametrize(
    ("login", "log_format"), [("PLAIN", "text"), ("SCRAM-SHA-512", "json"), ("certificate", "json")]
)
def test_both_clients_get_in_and_no_secret_gets_out(
    login, log_format, logins, system_with, kafka, tls, tmp_path
):
    token = secrets.token_hex()
    system = system_with(logins[login] | {"token": token})
    with system.running("--extractors", "1", "--log-format", log_format) as service:
        assert service.brokers != kafka
        service.brokers = kafka  # only for this test's own producer and consumer
        service.http.headers["Authorization"] = f"Bearer {token}"
        published = system.command("publish", write_lines(tmp_path / "posts.jsonl", [*POSTS, b"{broken"]))
        service.await_snapshot(posts=2)
        service.produce("story-requests", {"id": "q", "from": "Ann", "to": "Cy", "route": "strongest"})
        (message,) = service.consume("story-replies", 1)
        reply = json.loads(message.value())
        assert (reply["id"], reply["status"], reply["snapshot"]["posts"]) == ("q", "ok", 2)

        commands = [published, system.command("status"), system.command("status", "--json")]
        shown = [done.stdout + done.stderr for done in commands]
        shown += [service.http.get(path).raise_for_status().text for path in ("/metrics", "/api/status")]
        announced = system.data / "run.json"
        assert stat.S_IMODE(announced.stat().st_mode) == 0o600
        assert tls.password not in announced.read_text()
        assert service.interrupt() == 0
    kept = [path.read_bytes() for path in [service.log, *system.data.rglob("*")] if path.is_file()]
    assert len(kept) > 10 and "Running extract" in service.log.read_text()
    for text in [*kept, *map(str.encode, shown)]:
        assert tls.password.encode() not in text and token.encode() not in text


@pytest.mark.parametrize(("login", "log_format"), [("PLAIN", "text"), ("SCRAM-SHA-256", "json")])
def test_a_wrong_password_is_named_and_not_shown(login, log_format, logins, system_with):
    wrong = secrets.token_hex()
    system = system_with(logins[login] | {"sasl_password": wrong})
    done = system.command("run", "--log-format", log_format, code=1)
    assert "refused the login. Check sasl_username, sasl_password" in done.stderr
    assert wrong not in done.stdout + done.stderr


def refusal_of(settings):
    with pytest.raises(StorylineError) as raised, open_cluster(Settings(**settings)):
        pass
    return str(raised.value)


def test_a_broker_is_trusted_only_for_its_authority_and_its_host(logins, tls, tmp_path):
    stranger = local.secured(tmp_path)
    for change in ({"tls_ca": str(stranger.certificate)}, {"brokers": f"localhost:{tls.sasl_port}"}):
        assert "not trusted, or is for another host. Check tls_ca" in refusal_of(logins["PLAIN"] | change)


def test_a_missing_client_certificate_is_named(logins):
    assert "may want a tls_cert" in refusal_of(logins["certificate"] | {"tls_cert": None, "tls_key": None})


def test_a_port_of_the_wrong_kind_is_named(logins, kafka, monkeypatch):
    monkeypatch.setattr("storyline.kafka.connection.TIMEOUT_S", 4)
    assert "hangs up on TLS" in refusal_of(logins["PLAIN"] | {"brokers": kafka})
    assert "may want TLS or SASL" in refusal_of({"brokers": logins["PLAIN"]["brokers"]})


@pytest.mark.parametrize("setting", ["tls_ca", "tls_cert", "tls_key"])
def test_a_file_that_is_not_pem_is_named(setting, logins, tmp_path):
    junk = write_lines(tmp_path / "junk.pem", [b"junk"])
    assert f"{setting} is not" in refusal_of(logins["certificate"] | {setting: str(junk)})
