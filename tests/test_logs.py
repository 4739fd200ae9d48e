import json
import subprocess
import sys

SCRIPT = """
import logging
from storyline.logs import start_logs
from storyline.settings import Settings

start_logs("count", "json")
for _ in range(3):
    logging.getLogger("aiokafka").error("Unable to connect")
    logging.getLogger("aiokafka").warning("Retrying")
    settings = Settings(token="t0ken", sasl_password="passw0rd")
    logging.getLogger("storyline.count").info("two\\nlines", extra={"settings": repr(settings)})
"""


def test_json_logs_keep_an_event_to_a_line_and_a_librarys_repeats_out():
    said = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stderr
    events = [json.loads(line) for line in said.splitlines()]
    assert [each["message"] for each in events] == ["Unable to connect", *["two\nlines"] * 3]
    assert "storyline-data" in events[1]["settings"] and "t0ken" not in said and "passw0rd" not in said
