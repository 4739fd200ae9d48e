"""Answers what period, authors, platforms and languages a selection covers."""

from storyline.messages.overview import Overview, OverviewQuery
from storyline.queries.selection import select_posts
from storyline.snapshot.coverage import measure_coverage
from storyline.snapshot.loaded import LoadedSnapshot


def describe_selection(snapshot: LoadedSnapshot, query: OverviewQuery) -> Overview:
    """Returns the period, authors, platforms and languages of a selection's posts."""
    return Overview(coverage=measure_coverage(snapshot.data.table, select_posts(snapshot, query)))
