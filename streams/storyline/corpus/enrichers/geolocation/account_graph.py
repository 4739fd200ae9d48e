"""Every account, entity or not, with its posts and its ties to others."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import concatenate, distinct, lookup_sorted, offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs, Mask
from storyline.corpus.table import PostTable
from storyline.counts.features import FeatureKind, hash_feature, hash_tagged
from storyline.counts.segment import Segment, invert_index
from storyline.counts.sightings import live_follows, live_profiles
from storyline.places.inference.votes import Matrix, indicator_matrix, scaled, weighted
from storyline.posts.names import Role
from storyline.posts.profiles import ProfileIndex


class AccountGraph(NamedTuple):
    """Every account with its posts, its profile's location and its ties to other accounts.

    Accounts are numbered in the order of their present handles.
    """

    author_hashes: Hashes  # ascending: each handle that an account has had, as `author_hash` gives it
    accounts: Ids  # of `author_hashes`
    authors: Ids  # by post; -1 if unknown
    ties: Ragged  # whom each follows or reposts, and whom its `posts` mention
    posts: Ragged  # that each wrote or reposted
    locations: list[str]  # as each one's profile gives it


def author_hash(handle: str) -> int:
    """Returns the hash by which the table of posts knows the author with this handle."""
    return hash_tagged(Role.AUTHOR, handle)


def build_account_graph(table: PostTable, history: Segment) -> AccountGraph:
    """Builds the graph of accounts from the live posts, follows and profiles.

    Names that only deleted posts had are left out, so the order of arrival makes no difference.
    """
    spellings, follows, profiles = (
        history.spellings,
        live_follows(history),
        ProfileIndex(live_profiles(history), ()),
    )
    followers, followed = [each.follower for each in follows], [each.followed for each in follows]
    handles = sorted({*(name.text for name in spellings if name.role >= Role.MENTION), *followers, *followed})
    numbers = {handle: number for number, handle in enumerate(handles)}

    def numbered(some: list[str]) -> Ids:
        return np.array([numbers[handle] for handle in some], np.int32)

    author_hashes = np.array([author_hash(handle) for handle in handles], np.uint64)
    mentions = np.array([hash_feature(FeatureKind.MENTION, handle) for handle in handles], np.uint64)
    authors = _found(table.author_hashes, author_hashes)
    mentioned = _found(table.feature_hashes, mentions)[table.features.ids]
    reposted, names = _reposts(table, history)
    reposters = numbered([spellings[name].text for name in names.tolist()])
    writers = concatenate([authors, reposters], np.int32)
    posts = np.append(np.arange(len(authors)), reposted).astype(np.int32)
    said = Ragged(table.features.starts, mentioned).keep(mentioned >= 0).take(posts)
    sources = concatenate([writers[said.owners], reposters, numbered(followers)], np.int32)
    targets = concatenate([said.ids, authors[reposted], numbered(followed)], np.int32)

    live = distinct(concatenate([authors, sources, targets], np.int32))
    live = live[live >= 0]
    written = [f"@{handles[number]}" for number in live.tolist()]
    present = [profiles.renamed.get(handle, handle) for handle in written]
    ranks = {handle: number for number, handle in enumerate(sorted(set(present)))}
    accounts = np.full(len(handles) + 1, -1, np.int32)  # the last is for -1
    accounts[live] = [ranks[handle] for handle in present]
    known = {
        author_hash(handle[1:]): ranks[now]
        for now, was in zip(present, written, strict=True)
        for handle in (now, was)
    }
    sources, targets = accounts[sources], accounts[targets]
    return AccountGraph(
        author_hashes=np.array(sorted(known), np.uint64),
        accounts=np.array([known[hashed] for hashed in sorted(known)], np.int32),
        authors=accounts[authors],
        ties=_rows(sources, np.where(sources == targets, -1, targets), len(ranks)),
        posts=_rows(accounts[writers], posts, len(ranks)),
        locations=[each.location if (each := profiles.latest.get(handle)) else "" for handle in ranks],
    )


def undirected_ties(account_graph: AccountGraph, housed: Mask) -> Matrix:
    """Returns the symmetric matrix of ties between accounts, with 2 for a mutual one.

    An account with one tie, no post and no town only echoes, so it is left out.
    """
    ties = indicator_matrix(account_graph.ties, account_graph.ties.height)
    ties = (ties + ties.T).tocsr()
    useful = (housed | (np.diff(ties.indptr) > 1)).astype(np.float64)
    useful[account_graph.authors[account_graph.authors >= 0]] = 1
    ties = scaled(weighted(ties, useful), useful)
    ties.eliminate_zeros()
    return ties


def _found(wanted: Hashes, among: Hashes) -> Ids:
    return lookup_sorted(wanted, np.sort(among), np.argsort(among).astype(np.int32))


def _reposts(table: PostTable, history: Segment) -> tuple[Longs, Longs]:
    """Live posts, each with the name of an account that reposted it."""
    pairs = history.repost_pairs()
    posts = invert_index(table.slots, len(history.vocabulary.keys))[pairs >> 32]
    return posts[posts >= 0], pairs[posts >= 0] & 0xFFFFFFFF


def _rows(owners: Ids, ids: Ids, height: int) -> Ragged:
    pairs = distinct((owners.astype(np.int64) << 32 | ids)[(owners >= 0) & (ids >= 0)])
    return Ragged(offsets_from_lengths(np.bincount(pairs >> 32, minlength=height)), pairs.astype(np.int32))
