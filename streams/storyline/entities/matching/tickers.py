"""Proposes the ticker that each company goes by, from the posts that have both and from their letters."""

import numpy as np
from rapidfuzz.distance import LCSseq
from scipy import sparse

from storyline.arrays.types import Ids, Mask
from storyline.entities.classifier import Features, group_sums, top_of_groups
from storyline.entities.keys import acronyms
from storyline.entities.matching.evidence import Evidence
from storyline.entities.spotting import spotter

_RIVALS = 4
_SUBJECT = 3  # witnesses that have no other ticker, before a ticker is an entity without a name
_AS_A_WORD = 0.6  # a symbol that has its `$` less often than this is a name too


def find_bare_symbols(evidence: Evidence, roots: Ids) -> Mask:
    """Finds the tickers that have no name and are only ever in lists, as funds and indices are."""
    dictionary, said, size = evidence.dictionary, evidence.background.mentions, len(roots)
    said = said.keep(dictionary.tickers[said.keys])
    weights = evidence.background.witnesses.weights[said.posts]
    sole = np.bincount(said.keys, weights * (np.bincount(said.posts)[said.posts] == 1), size)
    symbols = dictionary.symbols
    written = symbols & (evidence.usage.share(spotter.SYMBOL) < _AS_A_WORD)
    named = written | ~symbols & ~dictionary.tickers | (sole >= _SUBJECT)
    return np.asarray((np.bincount(roots[named], minlength=size) == 0)[roots])


def propose_tickers(evidence: Evidence) -> tuple[Ids, Ids, Features]:
    """Returns the candidate pairs of a name's cluster and a ticker beside it, and their features."""
    said, size, keys = evidence.said, len(evidence.keys), evidence.keys
    tickers = said.keep(evidence.dictionary.tickers[said.ids])
    posts = np.flatnonzero(tickers.lengths)
    tickers, names = tickers.take(posts), said.take(posts)
    names = names.keep(evidence.named[names.ids])
    weights = evidence.background.witnesses.weights[posts] / tickers.lengths  # a list says little
    by_name = sparse.csr_array((np.ones(len(names.ids)), names.ids, names.starts), (len(posts), size))
    by_name.sum_duplicates()
    by_ticker = sparse.csr_array((weights[tickers.owners], tickers.ids, tickers.starts), (len(posts), size))
    shared = sparse.csr_array(by_name.sign().T @ by_ticker).sorted_indices().tocoo()
    alone = sparse.csr_array(by_name.sign()[tickers.lengths == 1].T @ by_ticker[tickers.lengths == 1])
    sources, targets, both = shared.row.astype(np.int32), shared.col.astype(np.int32), shared.data
    of_name, of_ticker = both / group_sums(sources, both), both / group_sums(targets, both)
    kept = top_of_groups(sources, both, _RIVALS)
    pairs = [
        (keys[a], keys[b][1:]) for a, b in zip(sources[kept].tolist(), targets[kept].tolist(), strict=True)
    ]
    spelt = np.array([LCSseq.similarity(name, symbol) / len(symbol) for name, symbol in pairs])
    opens = np.array([name[0] == symbol[0] for name, symbol in pairs], np.bool_)
    # Posts about one company alone name it now and then, and name its people and products less.
    sole = by_ticker[tickers.lengths == 1].sum(axis=0)[targets[kept]]
    with_name = alone[sources[kept], targets[kept]] if len(kept) else sole
    needed = np.where(evidence.person[sources[kept]] > 0.8, 0.1, 0.02) * sole
    # A name that is far commoner than its ticker must be seen beside it twice: `$` also stands in for an S.
    chance = (both[kept] < 2) & (evidence.counts[sources[kept]] > 20 * evidence.counts[targets[kept]])
    opens &= ~chance & ~((evidence.person[sources[kept]] > 0.8) & (both[kept] < 3))
    inseparable = (
        (both[kept] > 1) & (both[kept] > 0.3 * evidence.counts[sources[kept]]) & (of_name[kept] > 0.5)
    )
    likely = np.flatnonzero((opens | inseparable) & (with_name + 0.2 >= needed))
    kept, pairs = kept[likely], [pairs[n] for n in likely.tolist()]
    sources, targets = sources[kept], targets[kept]
    itself = np.array([name == symbol for name, symbol in pairs], np.bool_)
    named = np.array([name.split()[0] == symbol for name, symbol in pairs], np.bool_) & ~itself
    lengths = np.log([len(symbol) for _, symbol in pairs])
    in_order = opens[likely] & (spelt[likely] == 1)
    rivals = both[kept] * ~itself * spelt[likely] ** 2
    return (
        sources,
        targets,
        {
            "is_the_symbol": itself,
            "starts_with_the_symbol": named,
            "same_first_letter": opens[likely],
            "letters_shared": spelt[likely],
            "letters_in_order": in_order,
            "many_letters_in_order": in_order * lengths,
            "initials": np.array([any(a.startswith(s) for a in acronyms(n)) for n, s in pairs], np.bool_)
            * lengths,
            "share_of_name": of_name[kept],
            "share_of_ticker": np.sqrt(of_ticker[kept]),
            "share_of_spellers": rivals / (group_sums(targets, rivals) + 1e-9),
            "witnesses": np.log1p(both[kept]),
            "person": evidence.person[sources],
            "another_symbol": np.array(
                [f"${name}" in evidence.dictionary.index for name, _ in pairs], np.bool_
            )
            & ~itself,
            "sole_ticker": np.log1p(with_name[likely]),
            "rare_name": evidence.counts[sources] < 3,
            "ordinary": evidence.usage.ordinary[sources],
        },
    )
