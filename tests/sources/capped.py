"""Reads a file in a process of its own whose memory is capped. Linux only."""

import gzip
import json
import re
import resource
import subprocess
import sys
import time
from pathlib import Path

from storyline.posts.parse import parse_record
from storyline.posts.records import Post, Rejection
from storyline.sources.files import ReadOptions, UnreadableFile, read_file

CAP_BYTES = 400_000_000


def bomb(start, unit, megabytes, end=b""):
    """Writes a small gzip file that holds `unit` over and over."""
    megabyte = unit * (1_000_000 // len(unit))
    return lambda path: path.write_bytes(
        gzip.compress(start) + gzip.compress(megabyte) * megabytes + gzip.compress(end)
    )


def write_huge_cell(path):
    from tests.sources.reading import write_excel_workbook

    write_excel_workbook(path, ["<t>text</t>", "<r/>" * 5_000_000])


PAST_A_LIMIT = {
    "a 5 GB line": bomb(b'{"text": "', b"a", 5000),
    "a 5 GB object in an array": bomb(b'[{"text": "', b"a", 5000),
    "a 5 GB CSV cell": bomb(b'id,text\n1,"', b"a", 5000),
    "5 GB of nested objects": bomb(b"[", b'{"a":', 5000),
    "5 million empty lists": bomb(b'{"text": "a", "b": [', b"[],", 15, b"[]]}"),
    "900,000 levels of nesting": lambda path: path.write_bytes(
        b'{"text": "a", "b": ' + b"[" * 900_000 + b"}"
    ),
    "an xlsx cell of 5 million parts": write_huge_cell,
}


def read_capped(path):
    """The number of posts, the last problem, the peak memory and the CPU time."""
    return json.loads(
        subprocess.run([sys.executable, __file__, path], stdout=subprocess.PIPE, check=True).stdout
    )


def main(path):
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    posts, problem = 0, None
    try:
        for _, raw in read_file(path, options=ReadOptions()):
            for record in parse_record(raw):
                posts += isinstance(record, Post)
                problem = record.reason if isinstance(record, Rejection) else problem
    except UnreadableFile as error:
        problem = str(error).removeprefix(f"{path}: ")
    peak_mb = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1000
    peak_mb += resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1000  # Parquet's decoder
    print(json.dumps({"posts": posts, "problem": problem, "peak_mb": peak_mb, "cpu_s": time.process_time()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
