"""Both Kafka clients take the same addresses and authorities, and a topic made again is always noticed."""

import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from confluent_kafka import TopicPartition, Uuid
from confluent_kafka.admin import AdminClient

from storyline.errors import StorylineError
from storyline.kafka.connection import open_cluster
from storyline.kafka.security import Security
from storyline.processors.extract import extract
from storyline.settings import Settings
from tests.system import eventually
from tests.traffic import produce


def test_addresses_are_made_plain_for_both_clients(real, tls):
    login = {"tls_ca": str(tls.certificate), "sasl_username": tls.username, "sasl_password": tls.password}
    secure, plain = f"127.0.0.1:{tls.sasl_port}", real.brokers
    for written, others, expected in [
        (f"SASL_SSL://{secure}", login, (secure, "SASL_SSL")),
        (f" plaintext://{plain}/, {plain},", {}, (f"{plain},{plain}", "PLAINTEXT")),
    ]:
        with open_cluster(Settings(brokers=written, topic_prefix=real.prefix, **others)) as cluster:
            assert (cluster.brokers, cluster.security.protocol) == expected


@pytest.mark.parametrize(
    ("brokers", "protocol", "words"),
    [
        ("SSL://127.0.0.1:1", "PLAINTEXT", "one protocol, not PLAINTEXT and SSL"),
        ("SSL://127.0.0.1:1,PLAINTEXT://127.0.0.1:1", None, "one protocol"),
        ("SASL_SSL://127.0.0.1:1", None, "SASL needs sasl_username"),
        *((each, None, "Write the brokers like") for each in ("http://127.0.0.1:1", "127.0.0.1:70000", ",")),
    ],
)
def test_an_address_that_cannot_work_is_refused_before_connecting(brokers, protocol, words):
    settings = Settings(brokers=brokers, security_protocol=protocol)
    with pytest.raises(StorylineError, match=words), open_cluster(settings):
        pass


def test_faust_accepts_an_authority_without_key_usage(tls, tmp_path, monkeypatch):
    def issue(name, options):
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} {options}"
        files = f"-out {name}.pem -keyout {name}.key"
        subprocess.run(f"openssl {request} {files}".split(), cwd=tmp_path, check=True, capture_output=True)

    def as_on_python_3_13(**options):
        context = default_context(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    issue("ca", "")
    issue("broker", "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1")
    default_context, server = ssl.create_default_context, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    monkeypatch.setattr(ssl, "create_default_context", as_on_python_3_13)
    server.load_cert_chain(tmp_path / "broker.pem", tmp_path / "broker.key")

    def shake_hands(authority):
        context = Security("SSL", str(authority)).for_faust().context
        near, far = socket.socketpair()
        with near, far, ThreadPoolExecutor(1) as thread:
            thread.submit(lambda: server.wrap_socket(far, server_side=True).recv(1))
            context.wrap_socket(near, server_hostname="127.0.0.1").close()

    shake_hands(tmp_path / "ca.pem")
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(tls.certificate)


def test_a_topic_made_again_is_noticed_on_a_broker_without_topic_ids(real, monkeypatch):
    def without_ids(*arguments, **options):
        futures = describe(*arguments, **options)
        for future in (each for each in futures.values() if not each.exception()):
            future.result().topic_id = Uuid(0, 0)
        return futures

    def connect():
        with open_cluster(Settings(brokers=real.brokers, topic_prefix=real.prefix)) as cluster:
            return cluster

    describe = AdminClient.describe_topics
    monkeypatch.setattr(AdminClient, "describe_topics", without_ids)
    before = connect()
    admin, tweets = before.admin(), before.topics.tweets
    assert (connect().source(0), before.replaced_topic(admin)) == (before.source(0), None)
    admin.delete_topics([tweets])[tweets].result()
    eventually(lambda: tweets not in admin.list_topics().topics)
    after = connect()
    assert (after.source(0) != before.source(0), after.log_id) == (True, before.log_id)
    assert before.replaced_topic(admin) == tweets


def test_posts_that_an_extractor_took_for_those_of_a_deleted_topic_are_read_again(real):
    def extract_one(cluster, text):
        produce(real, "tweets", [(b'{"text": "%b"}' % text, None)])
        stop, first = threading.Event(), [TopicPartition(tweets, 0)]
        with ThreadPoolExecutor(1) as thread, closing(cluster.consumer("extract")) as consumer:
            running = thread.submit(extract, settings, cluster, stop, rank=0)
            try:
                eventually(lambda: running.done() or consumer.committed(first)[0].offset == 1)
            finally:
                stop.set()
            running.result()

    settings = Settings(data=str(real.data), brokers=real.brokers, topic_prefix=real.prefix, partitions=1)
    with open_cluster(settings) as before:
        admin, tweets = before.admin(), before.topics.tweets
        extract_one(before, b"Fog")
        admin.delete_topics([tweets])[tweets].result()
        eventually(lambda: tweets not in admin.list_topics().topics)
        with open_cluster(settings):
            extract_one(before, b"Rain")
    real.command("run", "--until-idle", "--extractors", "1", timeout=120)
    assert real.json("status")["posts"]["stored"] == 2
