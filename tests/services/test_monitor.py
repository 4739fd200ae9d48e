import threading

import pytest
from prometheus_client import REGISTRY

from deploy.kafka import local
from storyline.kafka.connection import open_cluster
from storyline.settings import Settings
from storyline_services.node.monitor import Monitor
from tests.system import eventually


def kafka_up():
    return REGISTRY.get_sample_value("storyline_node_kafka_up")


def test_kafka_is_up_again_after_its_partitions_have_had_a_new_leader(tmp_path, monkeypatch):
    if missing := local.missing_tools():
        pytest.skip(f"real Kafka needs {' and '.join(missing)}")
    port, stop = local.free_port(), threading.Event()
    try:
        with local.broker(tmp_path, port) as broker:
            with open_cluster(Settings(brokers=f"127.0.0.1:{port}")) as cluster:
                monitor = Monitor(cluster, None, dict)
            monkeypatch.setattr("storyline.kafka.connection.TIMEOUT_S", 2)
            threading.Thread(target=monitor.run, args=(stop,), daemon=True).start()
            eventually(lambda: kafka_up() == 1)
            broker.kill()
        eventually(lambda: kafka_up() == 0)
        assert f"Can't use Kafka at 127.0.0.1:{port}" in monitor.trouble
        with local.broker(tmp_path, port):
            eventually(lambda: kafka_up() == 1)
            assert monitor.trouble is None
    finally:
        stop.set()
