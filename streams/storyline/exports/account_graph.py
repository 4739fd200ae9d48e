"""The graph of accounts that post or repost the same things at the same time, as GraphML or GEXF."""

from collections.abc import Iterator
from html import escape
from itertools import chain

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from storyline.arrays.ops import concatenate, distinct
from storyline.arrays.types import Ids, Longs
from storyline.exports.graph_markup import GREY, Attributes, build_markup, format_edges
from storyline.exports.provenance import describe_export
from storyline.graph.coordination import WINDOWS_MS, index_rows, is_crowded, label_accounts
from storyline.graph.synchrony import count_pairs
from storyline.messages.coordination import AccountGraphQuery
from storyline.messages.errors import QueryError
from storyline.messages.files import File
from storyline.messages.wording import printable
from storyline.queries.coordination import search_selection
from storyline.snapshot.loaded import LoadedSnapshot

_NODES: Attributes = {"handle": str, "name": str, "group": int, "actions": int}
_EDGES: Attributes = {"in_group": int}
_LEAST_WEIGHT = 2
_COLOURS = [(47, 125, 225), (224, 123, 0), (38, 166, 124), (204, 61, 92), (136, 94, 214), (190, 160, 20)]


def export_account_graph(snapshot: LoadedSnapshot, query: AccountGraphQuery) -> File:
    """Returns the accounts that acted together twice in a selection, whether or not chance explains it."""
    _, timed, groups = search_selection(snapshot, query, query.window)
    if is_crowded(timed.table):
        raise QueryError(
            "bad_request", "Too many accounts share these posts for a graph. Narrow the selection."
        )
    window = query.window * 1000 if query.window else max([WINDOWS_MS[0], *(each.window for each in groups)])
    size = len(timed.activity.starts) - 1
    lefts, rights, counts = count_pairs(
        timed.table, index_rows(timed.table, size), window, least=_LEAST_WEIGHT
    )
    matched = sparse.csr_array((counts, (lefts, rights)), (size, size))
    edges = sparse.triu(matched.minimum(matched.T)).tocoo()
    numbers = label_accounts(groups, size) + 1
    accounts = distinct(concatenate([edges.row, edges.col, np.flatnonzero(numbers)], np.int64))
    inside = (numbers[edges.row] == numbers[edges.col]) * numbers[edges.row]
    provenance = describe_export(query, snapshot.info, snapshot.data.corrections)
    question = (
        f"{provenance.question} Which accounts shared them within {window // 1000:,} seconds of each other?"
    )
    markup = build_markup(query.format, _NODES, _EDGES, replace(provenance, question=question))
    return File(
        chunks=chain(
            [markup.head.encode()],
            _format_nodes(snapshot, markup.node, accounts, numbers, np.diff(timed.activity.starts)),
            [markup.middle.encode()],
            format_edges(markup.edge, (np.arange(edges.nnz), edges.row, edges.col, edges.data, inside)),
            [markup.tail.encode()],
        )
    )


def _format_nodes(
    snapshot: LoadedSnapshot, template: str, accounts: Longs, groups: Ids, actions: Longs
) -> Iterator[bytes]:
    sizes = 4 + 46 * np.sqrt(actions / actions[accounts].max(initial=1))
    nodes = []
    for account in accounts.tolist():
        handle, group = snapshot.data.actions.handle(account), groups[account]
        name = snapshot.data.accounts.find(handle).name or ""
        texts = [escape(printable(text)) for text in (f"@{handle}", handle, name)]
        colour = _COLOURS[(group - 1) % len(_COLOURS)] if group else GREY
        nodes.append(template % (account, *texts, group, actions[account], sizes[account], *colour))
    yield "".join(nodes).encode()
