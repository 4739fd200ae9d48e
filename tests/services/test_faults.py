from contextlib import closing

import pytest

from deploy.kafka import local
from tests.faults import EMBEDDED_FAULTS, KAFKA_FAULTS, Storm, check


@pytest.mark.parametrize("kinds", [EMBEDDED_FAULTS, KAFKA_FAULTS], ids=["embedded", "real"])
def test_each_kind_of_fault_leaves_the_counts_of_a_clean_run_and_no_request_unanswered(tmp_path, kinds):
    real = kinds is KAFKA_FAULTS
    if real and (missing := local.missing_tools()):
        pytest.skip(f"real Kafka needs {' and '.join(missing)}")
    with closing(Storm(tmp_path, real=real, seed=1)) as storm:
        check(storm, *storm.run(kinds, len(kinds)))
    assert set(storm.faults) == set(kinds)
