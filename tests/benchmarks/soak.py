"""Replays many windows of posts through Apache Kafka, and samples the node's memory and disk."""

import threading

import numpy as np

from tests.benchmarks.corpora import parser_for, print_table
from tests.benchmarks.generated import Template
from tests.benchmarks.machine import disk_of, kafka_in, memory_of, quietly, scratch_folder
from tests.system import System, eventually

DAY_S = 86_400
START_S = 1_500_000_000
PIECES = 5  # of a window, each published and built before the next


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--posts", type=int, default=50_000, help="In a window.")
    parser.add_argument("--windows", type=int, default=12)
    arguments = parser.parse_args()
    template, rows = Template(arguments.data, seed=1, posts=arguments.posts), []
    with quietly(), scratch_folder() as scratch, kafka_in(scratch) as brokers:
        system = System(scratch, brokers)
        with system.running("--window", "1d", "--build-interval", "0") as service:
            samples, done = [], threading.Event()

            def sample():
                while not done.wait(0.2):
                    samples.append((memory_of(service.process.pid), disk_of(system.data)))

            threading.Thread(target=sample, daemon=True).start()
            eventually(service.is_ready)
            for window in range(arguments.windows):
                times = START_S + DAY_S * (window + np.arange(len(template)) / len(template))
                lines = template.copy(window, times=times.astype(int).tolist()).splitlines()
                for piece in np.array_split(np.arange(len(lines)), PIECES):
                    body = b"\n".join(lines[piece[0] : piece[-1] + 1])
                    service.http.post("/api/posts", content=body).raise_for_status()
                    eventually(lambda: service.status()["current"])
                memory, disk = np.array(samples).T / 1e6
                samples.clear()
                status = service.status()
                counts = (status["posts"]["stored"], status["posts"]["expired"], status["entities"])
                sizes = (memory.mean(), memory.max(), disk.mean(), disk.max())
                rows.append([window + 1, *(f"{each:,.0f}" for each in (*counts, *sizes))])
            done.set()
    header = ["Window", "Stored", "Expired", "Entities", "Mean memory, MB", "Peak", "Mean disk, MB", "Peak"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
