"""Every benchmark of speed, one after another."""

import subprocess
import sys

from tests.benchmarks.corpora import parser_for

NAMES = (
    "interfaces",
    "serving",
    "pipeline",
    "requests",
    "graph",
    "count",
    "routes",
    "readers",
    "exports",
    "overheads",
    "scale",
)


def main():
    data = parser_for(__doc__).parse_args().data
    failed = []
    for name in NAMES:
        print(f"## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", data]).returncode:
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}." if failed else 0)


if __name__ == "__main__":
    main()
