"""With the paper's weights: where each kind of feature is evidence."""

from collections import Counter
from itertools import islice

import numpy as np
from rich.console import Console

from storyline.counts.features import KINDS
from storyline.exports.terminal import draw_reply
from storyline.sources.files import ReadOptions, read_file
from tests.benchmarks.corpora import BATCH, files_of, parser_for, print_table, random_pairs
from tests.memory import InMemoryPipeline, ask, batch_of

PAPERS = [kind for kind in KINDS if kind != "repost"]
SEED = 2027


def memory_of(data, corpus):
    paths = [*files_of(data, corpus), *(data / "tweets" / corpus).glob("who-follows-whom*")]
    records = (raw for path in paths for _, raw in read_file(path, options=ReadOptions()))
    memory = InMemoryPipeline()
    while some := list(islice(records, BATCH)):
        memory.add(batch_of(some))
    return memory


def evidence_by_kind(memory, corpus):
    """Of 1,000 `strongest` stories between random entities, how many list each kind; and the best of each."""
    loaded, counts, examples = memory.loaded(), Counter(), {}
    active = np.flatnonzero(np.bincount(corpus.table.members.ids) >= 3)
    for pair in random_pairs(np.random.default_rng(SEED), active, 1000):
        reply = ask(loaded, *(corpus.entities[end].id for end in pair), route="strongest")
        for story in reply.stories:
            listed = [each for hop in story.hops for each in hop.evidence]
            counts.update({each.kind for each in listed})
            for each in listed:
                rank = (each.share > 0.5, -len(story.hops), each.share)
                if each.kind not in examples or rank > examples[each.kind][0]:
                    examples[each.kind] = rank, reply
    return counts, {kind: reply for kind, (_, reply) in examples.items()}


def main():
    parser = parser_for(__doc__, ("uk2015", "pheme"))
    parser.add_argument("--stories", action="store_true", help="print a story for each kind")
    arguments = parser.parse_args()
    for name in arguments.corpora:
        memory = memory_of(arguments.data, name)
        counts, examples = evidence_by_kind(memory, memory.corpus())
        print_table([name, *PAPERS], [["Stories of 1,000 that list it", *(counts[kind] for kind in PAPERS)]])
        for kind, reply in examples.items() if arguments.stories else ():
            Console().print(f"\n--- {kind}", *draw_reply(reply, unfold=True), sep="\n")


if __name__ == "__main__":
    main()
