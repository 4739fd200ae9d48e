"""Logs on standard error: problems as plain text for people, or every event as a line of JSON."""

import logging
from datetime import UTC, datetime

import msgspec

_QUIET_S = 60
_USUAL = frozenset(logging.makeLogRecord({}).__dict__) | {"message", "asctime"}


class _JsonLines(logging.Formatter):
    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "role": self._role,
            "logger": record.name,
            "message": record.getMessage(),
        } | {name: value for name, value in record.__dict__.items() if name not in _USUAL}
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return msgspec.json.encode(line, enc_hook=str).decode()


class _Repeats(logging.Filter):
    """Drops a library's repeats of a log line: Kafka's clients log an outage many times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._said: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        place = (record.pathname, record.lineno)
        if not record.name.startswith("storyline") and record.created < self._said.get(place, 0) + _QUIET_S:
            return False
        self._said[place] = record.created
        return True


def start_logs(role: str, log_format: str) -> None:
    """Sets up logging for a role.

    Other libraries log only errors, each once a minute. A record's `extra` becomes JSON fields.
    """
    handler = logging.StreamHandler()
    as_json = log_format == "json"
    handler.setFormatter(_JsonLines(role) if as_json else logging.Formatter(f"{role}: %(message)s"))
    handler.addFilter(_Repeats())
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("storyline").setLevel(logging.INFO if as_json else logging.WARNING)
