"""From files to a snapshot through Apache Kafka, against the paper's stack and a bare tagging loop.

Storyline's time is that of the whole command, on all the posts. The peers are timed on an evenly spread
sample, without their start-up, and scaled linearly.
"""

import os
import statistics
import time

from storyline.sources.files import ReadOptions, read_file
from tests.benchmarks.corpora import BUILD, files_of, parser_for, print_table
from tests.benchmarks.machine import kafka_in, scratch_folder
from tests.benchmarks.pipeline_peers import assembled_stack, bare_loop, trained_tagger
from tests.system import System

RUNS = {"ira": 1}  # of any other corpus, 3
STACK_SAMPLE = 6000  # records for each worker
LOOP_SAMPLE = 25_000


def storyline_seconds(files, brokers, prefix, scratch):
    """And the number of records that it accounts for."""
    system = System(scratch / prefix, brokers, f"{prefix}.")
    started = time.perf_counter()
    system.command("run", *files, "--until-idle")
    seconds = time.perf_counter() - started
    status = system.json("status")
    assert status["snapshot"]["posts"] == status["posts"]["stored"] > 0
    return seconds, sum(status["posts"].values())


def spread(records, count):
    return [records[at * len(records) // count] for at in range(count)] if count < len(records) else records


def compare(corpus, arguments, tagger, brokers, scratch):
    files = files_of(arguments.data.resolve(), corpus)
    runs = [storyline_seconds(files, brokers, f"{corpus}{n}", scratch) for n in range(RUNS.get(corpus, 3))]
    ours = statistics.median(seconds for seconds, _ in runs)
    records = [record for path in files for _, record in read_file(path, options=ReadOptions())]
    assert all(accounted >= len(records) for _, accounted in runs)

    def row(name, sample, seconds):
        seconds *= len(records) / len(sample)
        ratio = "" if name == "Storyline" else f"{seconds / ours:.1f}×"
        return name, f"{len(sample):,}", f"{seconds:,.1f}", f"{len(records) / seconds:,.0f}", ratio

    rows = [row("Storyline", records, ours)]
    for workers in sorted({1, os.cpu_count()}):
        sample = spread(records, STACK_SAMPLE * workers)
        seconds, tagging_s = assembled_stack(
            sample, brokers, f"{corpus}-stack{workers}", scratch, model=arguments.model, workers=workers
        )
        name = (
            f"The paper's stack, {workers} worker{'s' * (workers > 1)} ({tagging_s / seconds:.0%} in spaCy)"
        )
        rows.append(row(name, sample, seconds))
    sample = spread(records, LOOP_SAMPLE)
    rows.append(row("`json.loads` and python-crfsuite", sample, bare_loop(sample, tagger)))
    header = [corpus, "Posts timed", "Seconds for all", "Posts a second", "Storyline is faster by"]
    print_table(header, rows)


def main():
    parser = parser_for(__doc__, corpora=["pheme", "ira"])
    parser.add_argument("--model", default="xx_ent_wiki_sm", help="name or folder of a spaCy pipeline")
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as Storyline sets for itself; the workers fill the cores
    tagger = trained_tagger(arguments.data, BUILD / "tagger.crfsuite")
    with scratch_folder() as scratch, kafka_in(scratch) as brokers:
        storyline_seconds(files_of(arguments.data.resolve(), "pheme"), brokers, "warming", scratch)
        for corpus in arguments.corpora:
            compare(corpus, arguments, tagger, brokers, scratch)


if __name__ == "__main__":
    main()
