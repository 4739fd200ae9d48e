"""Places for authors who don't geotag: a slow step that infers them, and a fast one that applies them."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from storyline.arrays.ops import concatenate, distinct
from storyline.arrays.types import NO_IDS, Floats, Hashes, Ids, Longs, Mask
from storyline.corpus.build import Corpus
from storyline.corpus.enrichers.geolocation.account_graph import (
    AccountGraph,
    build_account_graph,
    undirected_ties,
)
from storyline.corpus.place_feature import number_spots
from storyline.corpus.table import PostTable
from storyline.counts.identities import NO_TIME
from storyline.counts.segment import Segment, merge_segments
from storyline.places.gazetteer import to_cartesian
from storyline.places.geocoder import Geocoder
from storyline.places.inference.clues import AccountSignals
from storyline.places.inference.dialect import word_vectors
from storyline.places.inference.louvain import find_communities
from storyline.places.inference.predictor import CityPredictions, predict_cities
from storyline.places.inference.results import InferredPlaces
from storyline.places.inference.slots import ANY_TIME, time_slots
from storyline.places.inference.toponyms import find_toponyms
from storyline.places.inference.votes import Matrix, indicator_matrix, leaders, scaled, tally, weighted
from storyline.posts.records import Place

_COMMUNITY = 200  # accounts
_PLACES_A_SLOT = 3
_CROWD = 10  # authors
_NOTHING = InferredPlaces(np.empty(0, np.uint64), NO_IDS, NO_IDS, NO_IDS, NO_IDS, np.empty(0), NO_IDS, [])


def infer_places(corpus: Corpus, segments: Sequence[Segment], geocoder: Geocoder) -> InferredPlaces:
    """Infers each author's city in each time slot, from the accounts that geotag.

    The result depends on what the corpus holds, and not on the order that it came in.

    Cities go by their numbers in the gazetteer, which put the larger first.
    """
    table, where = corpus.table, corpus.table.place_features
    in_cell = np.array([*map(geocoder.city_around, where.cells), -1], np.int32)[where.tagged_cells]
    usable = (in_cell >= 0) & (table.author_hashes[where.tagged] != 0)
    if not usable.any():
        return _NOTHING
    account_graph = build_account_graph(table, merge_segments(segments))
    geotags = _geotags(table, account_graph, where.tagged[usable], in_cell[usable], geocoder)
    observed = [_observed(tags, slot) for slot, tags in enumerate(geotags)]
    signals, cities = _account_signals(table, account_graph, distinct(in_cell[usable]), geocoder)
    predicted = predict_cities(
        signals,
        [tags[:, cities] for tags in geotags],
        distinct(account_graph.authors[account_graph.authors >= 0]),
    )
    found = [
        *(each for each, _ in observed),
        *(each._replace(cities=cities[each.cities]) for each in predicted),
    ]
    rows = CityPredictions(*map(np.concatenate, zip(*found, strict=True)))
    return _inferences(
        rows, concatenate((counts for _, counts in observed), np.int32), account_graph, geocoder
    )


def with_inferred(corpus: Corpus, inferences: InferredPlaces, *, weight: float) -> Corpus:
    """Returns the corpus with each dated, unplaced post at its author's confidently inferred city."""
    table, where = corpus.table, corpus.table.place_features
    if weight and len(inferences.accounts):
        unplaced = table.times != NO_TIME
        unplaced[where.posts] = unplaced[where.tagged] = False
        posts = np.flatnonzero(unplaced).astype(np.int32)
        cities = inferences.confident_cities(table.author_hashes[posts], table.times[posts])
        posts, cities = posts[cities >= 0], cities[cities >= 0]
        kept = ~_in_a_crowd(table.author_hashes[posts], cities, table.times[posts])
        cells = [city.cell for city in inferences.city_list]
        where = where.with_inferred(posts[kept], cities[kept], cells, table.times, weight)
    return corpus._replace(table=table._replace(place_features=where, inferences=inferences))


def _in_a_crowd(author_hashes: Hashes, cities: Ids, times: Longs) -> Mask:
    """Returns whether each post's city and day have too many inferred authors.

    To be one of many in a city on a day says nothing, and would tie together everyone in a capital.
    """
    spots, _ = number_spots(cities, times)
    visits = distinct(spots.astype(np.int64) << 32 | np.unique(author_hashes, return_inverse=True)[1])
    return np.bincount(visits >> 32)[spots] > _CROWD


def _geotags(
    table: PostTable, account_graph: AccountGraph, posts: Ids, cities: Ids, geocoder: Geocoder
) -> list[Matrix]:
    """For each slot, each account's posts from each city."""
    towns, times, authors = geocoder.gazetteer.towns, table.times[posts], account_graph.authors[posts]
    slots = time_slots(times, np.array([towns[city].lon for city in cities.tolist()]))
    chosen = [(slots == slot) & (times != NO_TIME) for slot in range(ANY_TIME)] + [slots >= 0]
    return [tally(authors[each], cities[each], (account_graph.ties.height, len(towns))) for each in chosen]


def _observed(tags: Matrix, slot: int) -> tuple[CityPredictions, Ids]:
    """With their counts. The confidence allows for one more post, from somewhere else."""
    cities, counts = leaders(tags, _PLACES_A_SLOT)
    accounts, ranks = np.nonzero(cities >= 0)
    seen = counts[accounts, ranks]
    confidences: Floats = seen / (tags.sum(axis=1)[accounts] + 1)
    slots = np.full(len(accounts), slot, np.int32)
    rows = CityPredictions(accounts.astype(np.int32), slots, cities[accounts, ranks], confidences)
    return rows, seen.astype(np.int32)


def _account_signals(
    table: PostTable, account_graph: AccountGraph, tagged: Ids, geocoder: Geocoder
) -> tuple[AccountSignals, Ids]:
    """With the cities that its columns stand for."""
    size, gazetteer = account_graph.ties.height, geocoder.gazetteer
    cells = [geocoder.find_cell(Place(text)) if text else None for text in account_graph.locations]
    homes = np.array([geocoder.city_around(cell) if cell else -1 for cell in cells], np.int32)
    housed = np.flatnonzero(homes >= 0).astype(np.int32)
    said, meant, weights = find_toponyms(table.words, table.word_hashes, gazetteer)
    cities = distinct(concatenate([tagged, homes[housed], meant.ids], np.int32))
    towns = [gazetteer.towns[city] for city in cities.tolist()]
    ties, posts = (
        undirected_ties(account_graph, homes >= 0),
        indicator_matrix(account_graph.posts, len(table.slots)),
    )
    damping = np.maximum(np.diff(ties.indptr), 1.0) ** -0.5
    communities = find_communities(scaled(weighted(ties, damping), damping), largest=_COMMUNITY)
    meanings = sparse.coo_array(
        (weights, (meant.owners, cities.searchsorted(meant.ids))), (meant.height, len(cities))
    )
    words = posts @ indicator_matrix(table.words, len(table.word_hashes))
    signals = AccountSignals(
        ties=ties,
        communities=tally(np.arange(size, dtype=np.int32), communities, (size, int(communities.max()) + 1)),
        words=words.sign(),
        vectors=word_vectors(words),
        names=posts @ indicator_matrix(said, meant.height),
        meanings=meanings.tocsr(),
        profiles=tally(housed, cities.searchsorted(homes[housed]).astype(np.int32), (size, len(cities))),
        points=to_cartesian([town.lat for town in towns], [town.lon for town in towns]),
    )
    return signals, cities


def _inferences(
    rows: CityPredictions, geotags: Ids, account_graph: AccountGraph, geocoder: Geocoder
) -> InferredPlaces:
    """`geotags` are those of the first rows."""
    order = np.lexsort((rows.slots, rows.accounts))
    cities, numbers = np.unique(rows.cities[order], return_inverse=True)
    placed = np.isin(account_graph.accounts, rows.accounts)
    return InferredPlaces(
        author_hashes=account_graph.author_hashes[placed],
        author_accounts=account_graph.accounts[placed],
        accounts=rows.accounts[order],
        slots=rows.slots[order],
        cities=numbers.astype(np.int32),
        confidences=rows.confidences[order],
        geotags=np.pad(geotags, (0, len(order) - len(geotags)))[order],
        city_list=[geocoder.city(number) for number in cities.tolist()],
    )
