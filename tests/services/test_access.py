"""ACLs on Apache Kafka: the documented ones are enough, and a missing one is named."""

import secrets

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AdminClient,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from storyline.errors import StorylineError
from storyline.kafka.connection import open_cluster
from storyline.settings import Settings
from tests.system import System, eventually, write_lines

POSTS = [{"id": "1", "names": ["Ann", "Bob"]}, {"id": "2", "names": ["Bob", "Cy"]}]
# The table of docs/reference/deploying.md. A name that ends in * is a prefix.
LEAST = {
    "publish": {"Write topic tweets"},
    "client": {"Write topic story-requests", "Read topic story-replies"},
    "extract": {
        "Read topic tweets",
        "Write topic observations",
        "Write topic tweets-rejected",
        "Read group storyline-extract-*",
    },
    "count": {"Describe topic tweets", "Read topic observations"},
    "serve": {
        "Describe topic tweets",
        "Describe topic observations",
        "Read topic story-requests",
        "Write topic story-replies",
        "Read group storyline-serve",
    },
}


class Logins:
    """Makes users of the broker, on topics that an administrator has created."""

    def __init__(self, real, tls, folder, monkeypatch):
        self._real, self._tls, self._folder, self._monkeypatch = real, tls, folder, monkeypatch
        self._admin = AdminClient({"bootstrap.servers": real.brokers})
        with open_cluster(Settings(brokers=real.brokers, topic_prefix=real.prefix, partitions=2)):
            pass

    def settings(self, grants):
        user, password = secrets.token_hex(6), secrets.token_hex()
        mechanism = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096)
        login = UserScramCredentialUpsertion(user, mechanism, password.encode())
        self._admin.alter_user_scram_credentials([login])[user].result()
        for future in self._admin.create_acls(
            [self._acl(AclBinding, user, each) for each in grants]
        ).values():
            future.result()
        held = AclBindingFilter("ANY", None, "ANY", f"User:{user}", None, "ANY", "ANY")
        eventually(lambda: len(self._admin.describe_acls(held).result()) == len(grants))
        return {
            "brokers": f"127.0.0.1:{self._tls.sasl_port}",
            "topic_prefix": self._real.prefix,
            "tls_ca": str(self._tls.certificate),
            "sasl_mechanism": "SCRAM-SHA-256",
            "sasl_username": user,
            "sasl_password": password,
        }

    def system(self, grants):
        settings = self.settings(grants)
        with self._monkeypatch.context() as patch:
            for name, value in settings.items():
                patch.setenv(f"STORYLINE_{name.upper()}", value)
            system = System(self._folder / settings["sasl_username"], settings["brokers"], self._real.prefix)
        system.user = settings["sasl_username"]
        return system

    def revoke(self, user, grant):
        (future,) = self._admin.delete_acls([self._acl(AclBindingFilter, user, grant)]).values()
        assert future.result()

    def _acl(self, kind, user, grant):
        operation, resource, name = grant.split()
        pattern = "PREFIXED" if name.endswith("*") else "LITERAL"
        name = self._real.prefix + name.rstrip("*")
        return kind(resource, name, pattern, f"User:{user}", "*", operation, "ALLOW")


@pytest.fixture
def logins(real, tls, tmp_path, monkeypatch):
    return Logins(real, tls, tmp_path, monkeypatch)


def test_publish_needs_only_to_write_tweets(logins, tmp_path):
    logins.system(LEAST["publish"]).command("publish", write_lines(tmp_path / "posts.jsonl", POSTS))


def test_the_documented_acls_are_enough_and_a_revoked_one_stops_the_node(logins, tmp_path):
    node = logins.system(LEAST["count"] | LEAST["serve"])
    with (
        logins.system(LEAST["extract"]).running("--roles", "extract", "--extractors", "1"),
        node.running("--roles", "count,build,serve") as service,
    ):
        posts = write_lines(tmp_path / "posts.jsonl", [*POSTS, b"{broken"])
        logins.system(LEAST["publish"]).command("publish", posts)
        service.await_snapshot(posts=2)
        eventually(lambda: service.status()["posts"]["rejected"] == 1)
        assert logins.system(LEAST["client"]).json("tell", "Ann", "Cy")["status"] == "ok"

        refused = service.http.post("/api/posts", json=POSTS[0])  # the node may not write `tweets`
        assert (refused.status_code, "authorization failed" in refused.text) == (503, True)

        logins.revoke(node.user, "Read group storyline-serve")
        assert service.await_exit() == 1
    assert f"Read on the group {node.prefix}storyline-serve" in service.log.read_text()


def test_a_client_learns_that_no_node_is_up_only_if_it_may_describe_the_group(logins):
    for grants, presumed in ((set(), True), ({"Describe group storyline-serve"}, False)):
        with open_cluster(Settings(**logins.settings(LEAST["client"] | grants)), ["client"]) as cluster:
            assert cluster.is_served() == presumed


@pytest.mark.parametrize("role", ["extract", "serve"])
def test_a_role_without_its_group_does_not_start(role, logins):
    system = logins.system({"All topic *"})
    refusal = system.command("run", "--roles", role, code=1, timeout=40).stderr
    assert f"Read on the group {system.prefix}storyline-{role}" in refusal


@pytest.mark.parametrize("user", LEAST)
def test_each_documented_acl_is_needed_and_named_when_missing(user, logins):
    for grant in LEAST[user]:
        operation, resource, name = grant.split()
        weaker = {"Describe topic unrelated" if operation == "Describe" else f"Describe {resource} {name}"}
        settings = Settings(**logins.settings(LEAST[user] - {grant} | weaker))
        with pytest.raises(StorylineError) as refusal, open_cluster(settings, [user]):
            pass
        missing = f"{operation} on the {resource} {settings.topic_prefix}{name.rstrip('*')}"
        assert f"must allow this login: {missing}" in str(refusal.value)
