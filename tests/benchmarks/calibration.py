"""How often random pairs are notable, and how often each route recovers a deleted connection."""

import numpy as np

from storyline.graph.paths.shortest import ChainLimits
from storyline.graph.paths.strongest import strongest_chain
from storyline.messages.stories import NOTABLE, Request
from storyline.snapshot.coherence import score_chain
from storyline.snapshot.entity_index import EntityIndex
from storyline.stories.answer import answer_request
from storyline.stories.coherent import coherent_chains
from tests.benchmarks.corpora import parser_for, print_table, random_pairs, snapshot_of, teller_of
from tests.benchmarks.witnesses import LEAST_POSTS, cases_of, with_views

INDIRECT = ChainLimits(indirect=True)


def random_rates(loaded, snapshot, seed):
    entity_index, activity = EntityIndex(snapshot.listing), snapshot.post_index.by_entity.lengths
    for least in (1, LEAST_POSTS):
        pairs = random_pairs(np.random.default_rng(seed), np.flatnonzero(activity >= least), 2000)
        replies = [
            answer_request(loaded, Request(entity_index[start].id, entity_index[end].id))
            for start, end in pairs
        ]
        yield f"{np.mean([reply.notable for reply in replies]):.1%}"
    yield f"{np.mean([reply.direct.count > 0 for reply in replies]):.1%}"


def recovery(snapshot, seed):
    famous = set(np.argsort(-snapshot.post_index.by_entity.lengths)[:10].tolist())
    rows, notable = {"coherent": [], "strongest": []}, []
    for view, (start, end, _, witnesses) in with_views(snapshot, cases_of(snapshot, count=300, seed=seed)):
        chain = next(coherent_chains(view.subjects, start, end, INDIRECT), [])
        score = score_chain(view.subjects, np.array(chain, np.int32))[0] if chain else None
        notable.append(bool(chain) and view.chance.of(chain, score) <= NOTABLE)
        for route, found in (
            ("coherent", chain),
            ("strongest", strongest_chain(view.network, start, end, INDIRECT)),
        ):
            inner = set(found[1:-1])
            rows[route].append(
                (bool(inner & witnesses), len(inner & witnesses), len(inner), bool(inner & famous))
            )
    yield f"{np.mean(notable):.0%} of {len(notable)}"
    means = {route: np.mean(values, axis=0) for route, values in rows.items()}
    for hits, witnesses, inner, through_famous in means.values():
        yield f"{hits:.2f} / {witnesses / inner:.2f} / {through_famous:.0%}"
    yield f"{means['coherent'][0] / means['strongest'][0]:.2f}×"


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--seed", type=int, default=2027, help="the tuning uses seeds below 10")
    arguments = parser.parse_args()
    rows = []
    for corpus in arguments.corpora:
        snapshot, loaded = snapshot_of(arguments.data, corpus), teller_of(arguments.data, corpus)
        rows.append(
            [corpus, *random_rates(loaded, snapshot, arguments.seed), *recovery(snapshot, arguments.seed)]
        )
    header = ["", "Random pairs notable", "…of 10+ posts", "…of which direct", "Witness pairs notable"]
    print_table([*header, "`coherent` hits / precision / via top ten", "`strongest`", "Hits"], rows)


if __name__ == "__main__":
    main()
