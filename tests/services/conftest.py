import shutil
import uuid

import pytest

from deploy.kafka import local
from tests.system import System


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    """What the broker's other listeners want. They are up for a test that also asks for `kafka`."""
    if not shutil.which("openssl"):
        pytest.skip("real Kafka needs openssl")
    return local.secured(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def kafka(tmp_path_factory, tls):
    if missing := local.missing_tools():
        pytest.skip(f"real Kafka needs {' and '.join(missing)}")
    port = local.free_port()
    with local.broker(tmp_path_factory.mktemp("kafka"), port, tls):
        yield f"127.0.0.1:{port}"


@pytest.fixture
def embedded(tmp_path):
    return System(tmp_path)


@pytest.fixture
def real(tmp_path, kafka):
    return System(tmp_path, kafka, f"{uuid.uuid4().hex[:8]}.")


@pytest.fixture(params=["embedded", "real"])
def system(request):
    return request.getfixturevalue(request.param)
