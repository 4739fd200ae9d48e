"""Junk and duplicates among the most named entities, by the model-labelled verdicts in names.tsv.

python -m tests.benchmarks.names [../shared/data] [--corpora uk2015 pheme] [--list]
"""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np

from storyline.corpus.table import Part
from storyline.sources.files import ReadOptions, read_file
from tests.benchmarks.corpora import BATCH, FILES, print_table
from tests.memory import InMemoryPipeline, batch_of

TOP = 200
CORPORA = FILES | {"crisislex": "crisislex/*.csv*"}
LABELS = Path(__file__).with_name("names.tsv")
LEADERS = {
    "David Cameron": "david_cameron",
    "Ed Miliband": "ed_miliband",
    "Nick Clegg": "nick_clegg",
    "Nigel Farage": "nigel_farage",
    "Nicola Sturgeon": "nicolasturgeon",
    "Leanne Wood": "leannewood",
    "Natalie Bennett": "natalieben",
}


def memory_of(data, corpus):
    files = sorted((data / "tweets").glob(CORPORA[corpus]))
    records = (raw for path in files for _, raw in read_file(path, options=ReadOptions()))
    memory, offset = InMemoryPipeline(), 0
    while some := list(islice(records, BATCH)):
        memory.add(batch_of(some, first_offset=offset))
        offset += len(some)
    return memory


def ranked(memory):
    """The entities, by how many posts name or mention them."""
    corpus = memory.corpus()
    said = corpus.table.members.ids[corpus.table.parts != Part.AUTHOR]
    posts = np.bincount(said, minlength=len(corpus.entities))
    return [corpus.entities[number] for number in np.argsort(-posts, kind="stable")]


def whole_leaders(entities):
    """The UK party leaders who have their account, and whose surname is no entity beside them."""
    handles = {entity.name: entity.handle for entity in entities}
    return [
        name for name, handle in LEADERS.items() if handles[name] == handle and name.split()[1] not in handles
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--list", action="store_true", help="print the entities, to label them")
    options = parser.parse_args()
    lines = [line.split("\t") for line in LABELS.read_text().splitlines() if not line.startswith("#")]
    labels = {(corpus, id_): verdict for corpus, verdict, ids in lines for id_ in ids.split()}
    rows = []
    for corpus in options.corpora:
        entities = ranked(memory_of(options.data, corpus))
        by_verdict = {"junk": [], "duplicate": [], "unlabelled": [], "good": []}
        for entity in entities[:TOP]:
            by_verdict[labels.get((corpus, entity.id), "unlabelled")].append(entity.id)
        share = 1 - len(by_verdict.pop("good")) / TOP
        rows.append([corpus, f"{share:.1%}", *(", ".join(ids) or "none" for ids in by_verdict.values())])
        if options.list:
            print(corpus, *(entity.id for entity in entities[:TOP]))
        if corpus == "uk2015":
            print(f"Leaders joined to their account: {len(whole_leaders(entities))} of {len(LEADERS)}")
    print_table(["Corpus", "Share", "Junk", "Duplicates", "Unlabelled, counted against"], rows)


if __name__ == "__main__":
    main()
