"""A long run of seeded faults on Apache Kafka."""

import argparse
from contextlib import closing

from tests.benchmarks.corpora import print_table
from tests.benchmarks.machine import quietly, scratch_folder
from tests.faults import KAFKA_FAULTS, Storm, check


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="Not used.")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    with (
        quietly(),
        scratch_folder() as scratch,
        closing(Storm(scratch, real=True, seed=arguments.seed)) as storm,
    ):
        statuses, clean, unanswered = storm.run(KAFKA_FAULTS, arguments.faults)
    print_table(["Fault", "Times"], sorted(storm.faults.items()))
    rows = [(f"node {n}", each["posts"]["stored"], each["digest"]) for n, each in enumerate(statuses, 1)]
    print_table(["", "Posts", "Digest"], [*rows, ("clean run", clean.tallies.stored, f"{clean.digest:016x}")])
    print(f"{storm.sent:,} records sent; {len(unanswered)} of {storm.asked:,} requests unanswered.")
    check(storm, statuses, clean, unanswered)


if __name__ == "__main__":
    main()
