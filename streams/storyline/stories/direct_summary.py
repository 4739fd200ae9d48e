"""Tells what the posts that link two ends show: in a sentence, and as episodes in time."""

from functools import partial
from itertools import pairwise

import numpy as np

from storyline.arrays.ops import distinct
from storyline.arrays.types import Ids
from storyline.corpus.table import Part
from storyline.messages.common import Quote
from storyline.messages.stories import Direct, Episode
from storyline.messages.wording import format_when, join_names, plural
from storyline.posts.times import LAST_MS, to_datetime
from storyline.snapshot.actions import UNKNOWN
from storyline.snapshot.issues import Stop, describe_stop, entity_number
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.time_resolution import dated
from storyline.stories.direct import DirectPosts, find_direct_posts
from storyline.stories.episodes import cut_episodes, most_telling

_SHOWN = 5


def summarise_direct(reader: ViewReader, *ends: Stop) -> tuple[Direct, str | None]:
    """Returns a view's posts that link two ends, counted and quoted, and the sentence that sums them up."""
    found, (start, end) = find_direct_posts(reader, *ends), map(entity_number, ends)
    posts = found.all
    if not len(posts):
        return Direct(), None
    table, quote = reader.view.table, partial(_quote, reader, found, start, end)
    best = reader.best(found.linked, start, end, _SHOWN)
    best += reader.best(found.by_text, start, end, _SHOWN - len(best)) if len(best) < _SHOWN else []
    times = dated(table.times[posts])
    timed, episodes = posts[len(posts) - len(times) :], []
    for first, stop in pairwise(cut_episodes(times, table.times) if len(times) else []):
        own, last = timed[first:stop], int(times[stop - 1])
        episode = Episode(
            since=to_datetime(int(times[first])),
            until=to_datetime(min(last + 1, LAST_MS)),
            last=to_datetime(last),
            count=len(own),
            authors=_count_authors(reader, own)[0],
            first=quote(int(own[0])),
            telling=quote(most_telling(reader.view, own, start, end)),
        )
        episodes.append(episode)
    direct = Direct(
        count=len(posts),
        text_matches=len(found.by_text),
        posts=list(map(quote, best)),
        authors=_count_authors(reader, posts)[0],
        repeats=len(posts) - len(distinct(table.copy_groups[posts])),
        episodes=episodes,
    )
    return direct, _write_summary(reader, found, direct, ends)


def _quote(reader: ViewReader, found: DirectPosts, start: int, end: int, post: int) -> Quote:
    """Quotes a direct post. An end that it neither holds nor spells is the one that reposted it."""
    absent = {start, end}.difference(reader.view.table.members.row(post).tolist(), [-1])
    if not absent:
        return reader.quote(post)
    return reader.quote(post, "text") if post in found.by_text else reader.repost(post, absent.pop())


def _count_authors(reader: ViewReader, posts: Ids) -> tuple[int, bool]:
    """Returns the number of the posts' known authors, and whether some post has none."""
    authors = distinct(reader.whole.actions.authors[reader.view.snapshot_rows(posts)])
    return int(np.count_nonzero(authors != UNKNOWN)), bool(authors[0] == UNKNOWN)


def _write_summary(reader: ViewReader, found: DirectPosts, direct: Direct, ends: tuple[Stop, ...]) -> str:
    """Says who wrote how many of the posts, and when. Every number is a count of some of them."""
    posts, count = found.all, direct.count
    names, deeds = (
        [describe_stop(reader, each).name for each in ends],
        _deeds(reader, found, *map(entity_number, ends)),
    )
    dates = sum(episode.count for episode in direct.episodes)
    when = f" {format_when(direct.episodes[0].since, direct.episodes[-1].last)}" if dates else ""
    when = f", {dates:,} of them dated{when}" if 0 < dates < count else when
    for (actor, verb), number in deeds.items():
        if number == count:
            did = f"reposted {plural(count, 'post')} by {names[1 - actor]}"
            if verb == "wrote":
                did = f"wrote {plural(count, 'post')} naming {names[1 - actor]}"
            if verb == "reposted" or deeds.keys() == {(actor, verb)}:
                return f"{names[actor]} {did}{when}."
    authors = f" by {'at least ' * _count_authors(reader, posts)[1]}{plural(direct.authors, 'author')}"
    linked = "linked in" if deeds else "named together in"
    lead = f"{join_names(names)} are {linked} {plural(count, 'post')}{authors * bool(direct.authors)}{when}."
    notes = [f"{names[actor]} {verb} {number:,}" for (actor, verb), number in deeds.items()]
    lead += f" Of these, {join_names(notes)}." if notes else ""
    copies = "1 is a copy" if direct.repeats == 1 else f"{direct.repeats:,} are copies"
    return f"{lead} {copies} of an earlier one." if direct.repeats else lead


def _deeds(reader: ViewReader, found: DirectPosts, start: int, end: int) -> dict[tuple[int, str], int]:
    """Counts the posts that each end, 0 or 1, wrote, and those of the other that it reposted."""
    table, deeds = reader.view.table, {}
    _, positions = table.members.locate(found.all)
    writers = table.members.ids[positions[table.parts[positions] & Part.AUTHOR.value != 0]]
    for side, (actor, other) in enumerate([(start, end), (end, start)]):
        deeds[side, "wrote"] = int(np.count_nonzero(writers == actor))
        if other in writers:
            reposts = (table.reposts.reposters == actor) & (table.reposts.authors == other)
            deeds[side, "reposted"] = int(np.count_nonzero(reposts))
    return {deed: number for deed, number in deeds.items() if number}
