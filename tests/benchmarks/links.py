"""Finding links that no post states: those whose posts were deleted, and those that come later.

Each corpus is scored by a model fitted on the others, on links that were set aside from all design and
fitting. Storyline's score of a hidden link is the `chance` in its default reply, and of a later link the
`prospect`. With --refit, the package's weights are also fitted again, on all the corpora.
"""

from itertools import combinations

import numpy as np

from storyline.corpus.table import Part
from storyline.messages.stories import Request
from storyline.snapshot.coordinated_posts import NO_GROUPS
from storyline.snapshot.links.model import LinkModel
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.view import Scope, build_view
from storyline.stories.answer import answer_request
from tests.benchmarks.corpora import parser_for, print_table, teller_of
from tests.benchmarks.link_baselines import score_baselines
from training.hidden_links import LARGEST_SHARE, Spellings, find_stated_links, hide_links, is_set_aside
from training.link_model import draw_examples, fit_weights, write_weights

CORPORA = ("ira", "politicians2021", "stocks")
SEED = 2027
LINKS, MOST_DRAWS = 300, 4  # a corpus with fewer links is drawn from again
CUT, LATER_ENTITIES, LEAST_POSTS, LEAST_LATER = 0.7, 300, 10, 2
COMPANY_POWER = 0.25  # the best tried for that baseline, on posts before the cut


def fit_on_others(examples):
    """Returns, for each corpus, the weights fitted to the examples of the others."""
    return {name: fit_weights(each for other, each in examples.items() if other != name) for name in examples}


def draw_hidden(loaded):
    """Yields draws of the links that are set aside."""
    reader, found = loaded.whole, 0
    stated, spellings = (
        [each for each in find_stated_links(reader) if is_set_aside(reader, each)],
        Spellings(reader),
    )
    for seed in range(SEED, SEED + MOST_DRAWS):
        if found < 0.9 * LINKS:
            hidden = hide_links(reader, spellings, stated, most=LINKS, seed=seed)
            found += len(hidden.links)
            yield hidden


def without(loaded, kept, weights):
    """Returns the snapshot of only some posts, with the same entities, judged by other weights."""
    rejected = np.setdiff1d(np.arange(len(loaded.data.table.slots)), kept)
    view = build_view(loaded.data, Scope(rejected=tuple(rejected.tolist())))
    actions = loaded.data.actions._replace(authors=loaded.data.actions.authors[kept])
    data = loaded.data._replace(table=view.table, post_index=view.index, graph=view.graph)
    data = data._replace(actions=actions, coordinated=NO_GROUPS)
    rest = LoadedSnapshot(data, loaded.info, loaded.whole._read, view_bytes=1 << 30)
    rest.whole.view.links = LinkModel(rest.whole.view.links.profiler, weights=weights)
    return rest


def score_hidden(loaded, weights):
    """Returns the share of hidden links above 95% of strangers by each method, and the shares notable."""
    scores, linked, notable = {}, [], []
    for hidden in draw_hidden(loaded):
        rest, pairs = without(loaded, hidden.kept, weights), hidden.links + hidden.strangers
        replies = [
            answer_request(rest, Request(*(rest.whole.entity(end).id for end in pair))) for pair in pairs
        ]
        found = {"Storyline": [-reply.chance for reply in replies]} | score_baselines(
            rest.data.post_index, pairs
        )
        scores = {name: [*scores.get(name, ()), *values] for name, values in found.items()}
        linked += [True] * len(hidden.links) + [False] * len(hidden.strangers)
        notable += [reply.notable for reply in replies]
    linked, notable = np.array(linked), np.array(notable)
    shares = {name: above_strangers(np.array(values), linked) for name, values in scores.items()}
    return {
        "Links, strangers": f"{linked.sum()}, {(~linked).sum():,}",
        **{name: f"{share:.2f}" for name, share in shares.items()},
        "Storyline over the best of those": f"{shares.pop('Storyline') / max(shares.values()):.2f}×",
        "Links notable": f"{notable[linked].mean():.0%}",
        "Strangers notable": f"{notable[~linked].mean():.1%}",
    }


def above_strangers(scores, linked):
    return np.mean(scores[linked] > np.quantile(scores[~linked], 0.95))


def score_later(loaded, weights):
    """Returns each method's average precision at finding the pairs that are first named together later."""
    table, by_entity = loaded.data.table, loaded.data.post_index.by_entity
    cut = int(table.times.searchsorted(table.times[int(CUT * len(table.times))]))
    view = build_view(loaded.data, Scope(posts=(0, cut)))
    before = view.index.by_entity.lengths
    usable = (np.minimum(before, by_entity.lengths - before) >= LEAST_POSTS) & (before <= LARGEST_SHARE * cut)
    ends = np.sort(np.random.default_rng(SEED).permutation(np.flatnonzero(usable))[:LATER_ENTITIES]).tolist()
    named = table.members.keep(table.parts & (Part.NAMED | Part.MENTIONED) > 0).transposed(table.entity_count)
    later = {end: set(table.copy_groups[named.row(end)[named.row(end) >= cut]].tolist()) for end in ends}
    spellings = Spellings(loaded.whole)
    earlier = {end: set(spellings.posts(end)[spellings.posts(end) < cut].tolist()) for end in ends}
    pairs = [(a, b) for a, b in combinations(ends, 2) if earlier[a].isdisjoint(earlier[b])]
    linked = np.array([len(later[a] & later[b]) >= LEAST_LATER for a, b in pairs])
    model = LinkModel(view.links.profiler, weights=weights)
    chances, prospects = np.array([model.rate(*map(model.profiler.subject, pair)) for pair in pairs]).T
    company = {end: model.profiler.company(model.profiler.subject(end)) for end in ends}
    companies = np.array([company[a] * company[b] for a, b in pairs])
    scores = {
        "Storyline, by `prospect`": prospects,
        "…by recent company alone": companies,
        "…by `chance`": -chances,
        **score_baselines(view.index, pairs),
    }
    scores["Companions' cosine, with recent company"] = (
        scores["Companions' cosine"] * companies**COMPANY_POWER
    )
    precisions = {name: f"{average_precision(values, linked):.3f}" for name, values in scores.items()}
    return {"Pairs linked later, of all": f"{linked.sum()} of {len(pairs):,}", **precisions}


def average_precision(scores, linked):
    """Equal scores share a rank, so that the order of the pairs helps no method."""
    _, ranks = np.unique(-scores, return_inverse=True)
    hits = np.bincount(ranks, linked)
    return (hits * hits.cumsum() / np.bincount(ranks).cumsum()).sum() / max(hits.sum(), 1)


def print_columns(title, columns):
    rows = next(iter(columns.values()))
    print_table([title, *columns], [[row, *(each[row] for each in columns.values())] for row in rows])


def main():
    parser = parser_for(__doc__, CORPORA)
    parser.add_argument("--refit", action="store_true")
    arguments = parser.parse_args()
    corpora = {
        name: teller_of(arguments.data, name) for name in dict.fromkeys([*CORPORA, *arguments.corpora])
    }
    examples = {name: draw_examples(loaded.whole) for name, loaded in corpora.items()}
    if arguments.refit:
        write_weights(fit_weights(examples.values()))
    weights = fit_on_others(examples)
    for title, score in (("Hidden links", score_hidden), ("Later links", score_later)):
        print_columns(title, {name: score(corpora[name], weights[name]) for name in arguments.corpora})


if __name__ == "__main__":
    main()
