"""An audit of entities: wrong merges, duplicates and junk, by the model-labelled verdicts in names.tsv.

python -m training.entities ../shared/data    # first: it fits a model without each corpus
python -m tests.benchmarks.names [../shared/data] [--corpora stocks pheme] [--seed 2] [--sheet]

It takes the 200 most named entities and 100 of the rest. `--sheet` prints those that have no verdict, each
with its aliases and the entities that may duplicate it, to be labelled.
"""

import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np

from storyline.posts.names import fold_name
from tests.benchmarks.corpora import FILES, parser_for, print_table
from tests.benchmarks.resolver_inputs import held_out_model, load_input

TOP, RANDOM = 200, 100
FAULTS = ("wrong", "duplicate", "junk")
LABELS = Path(__file__).with_name("names.tsv")


def draw_sample(data, corpus, seed):
    """Returns the most named entities, a sample of the others, and the number of posts of each."""
    loaded = load_input(data, corpus)
    resolution = loaded.resolve(model=held_out_model(corpus))
    posts = loaded.posts_by_entity(resolution).lengths
    ranked = {resolution.entities[n]: int(posts[n]) for n in np.argsort(-posts, kind="stable") if posts[n]}
    rest = sorted([*ranked][TOP:], key=lambda entity: zlib.crc32(f"{entity.id} {seed}".encode()))
    return [*ranked][:TOP], rest[:RANDOM], ranked


def print_sheet(entities, ranked):
    """Prints each entity, and after `~` the better known ones whose names have a rare word of its own."""
    holders = defaultdict(list)
    for entity in ranked:
        for word in {word for text in (entity.name, *entity.aliases) for word in fold_name(text).split()}:
            holders[word.lstrip("@")].append(entity)
    for entity in entities:
        letters = fold_name(entity.name).replace(" ", "").lstrip("@")
        words = {letters[a:b] for a in range(len(letters)) for b in range(a + 3, len(letters) + 1)}
        words = {
            word for word in words if word == letters or (len(word) > 5 and len(holders.get(word, ())) < 4)
        }
        alike = {
            each.name for word in words for each in holders.get(word, ()) if ranked[each] > ranked[entity]
        }
        line = f"{entity.id} ({entity.kind}, {ranked[entity]}) {', '.join(entity.aliases)}"
        print(line, *(f"~ {name}" for name in sorted(alike)[:3]))


def main():
    parser = parser_for(__doc__, list(FILES))
    parser.add_argument("--seed", type=int, default=2, help="of the random sample")
    parser.add_argument("--sheet", action="store_true", help="print the entities that have no verdict")
    options = parser.parse_args()
    lines = [line.split("\t") for line in LABELS.read_text().splitlines() if not line.startswith("#")]
    labels = {(corpus, id_): verdict for corpus, verdict, ids in lines for id_ in ids.split()}
    rows = []
    for corpus in options.corpora:
        top, rest, ranked = draw_sample(options.data, corpus, options.seed)
        if options.sheet:
            print(f"# {corpus}")
            print_sheet([each for each in top + rest if (corpus, each.id) not in labels], ranked)
        verdicts = [labels.get((corpus, each.id), "unlabelled") for each in top + rest]
        cells = (
            f"{verdicts.count(fault) / len(verdicts):.1%} ({verdicts[:TOP].count(fault)})" for fault in FAULTS
        )
        rows.append([corpus, *cells, verdicts.count("unlabelled")])
    print_table(["Corpus", "Wrong merges (of them in the top 200)", "Duplicates", "Junk", "Unlabelled"], rows)


if __name__ == "__main__":
    main()
