"""A trace as text for a terminal."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace
from rich.cells import cell_len, set_cell_size
from rich.console import RenderableType
from rich.text import Text

from storyline.exports.phrases import format_account, format_span, truncate
from storyline.exports.terminal import draw_quote
from storyline.messages.common import Quote
from storyline.messages.trace import Author, AuthorGroup, Burst, CopyGroup, TimeBin, Trace
from storyline.messages.wording import (
    format_day,
    format_moment,
    format_period,
    format_when,
    join_names,
    plural,
    printable,
)

_BLOCKS = " ▁▂▃▄▅▆▇█"
_UNKNOWN = -1  # a count that no record gave, which is left blank
_HEIGHT = 6  # lines
_NAME_COLUMNS = 40


def draw_trace(trace: Trace) -> Iterator[RenderableType]:
    """Yields a trace's lines: its totals, first post, timeline, bursts, copies and authors."""
    yield Text(format_totals(trace), "bold")
    if trace.first:
        unit = "day" if trace.dates_only else "time"
        tied = f", one of {trace.tied + 1:,} with the same {unit}" * bool(trace.tied)
        yield Text.assemble(
            (f"\nFirst in these posts{tied}", "bold green"), (". It may have begun elsewhere.", "dim")
        )
        yield from draw_quote(trace.first, [], indent=2)
    if len(trace.timeline) > 1:
        yield from _draw_timeline(trace)
    if trace.bursts:
        yield _heading("Bursts", len(trace.bursts), trace.burst_count)
    for number, burst in enumerate(trace.bursts):
        yield Text(f"  {_label(number)}  {format_burst(burst)}", "bold")
        yield from draw_quote(_alone(burst.post), [], indent=5)
    if trace.copies:
        yield _heading("Copies", len(trace.copies), trace.copy_count)
    for group in trace.copies:
        yield Text(f"  {format_copy_group(group)}", "bold")
        yield from draw_quote(_alone(group.post), [], indent=5)
    if trace.groups:
        yield _heading("Groups of authors", len(trace.groups), len(trace.groups))
        names = [f"{each.value or '(none)'}, {plural(each.accounts, 'account')}" for each in trace.groups]
        yield from _draw_table(names, trace.groups)
    if trace.authors:
        yield _heading("Authors", len(trace.authors), trace.author_count)
        yield from _draw_table(list(map(_format_author, trace.authors)), trace.authors)
    if trace.attributes and not trace.groups:
        yield Text(printable(f"--by groups them by {join_names(trace.attributes, 'or')}."), "dim")


def format_totals(trace: Trace) -> str:
    """Returns the sentence that counts a trace's posts, reposts and accounts, and gives its period."""
    reposts = f" and {plural(trace.reposts, 'repost')}" * bool(trace.reposts)
    accounts = f" by {plural(trace.author_count, 'account')}" * bool(trace.author_count)
    first = trace.first and trace.first.time
    when = (
        f", {'the posts ' * bool(trace.reposts)}{format_when(first, trace.last)}"
        if first and trace.last
        else ""
    )
    notes = [f"{trace.undated:,} without a date"] * bool(trace.undated)
    notes += [f"{trace.authorless:,} without a known author"] * bool(trace.authorless)
    lacking = f"; {join_names(notes)}" if notes else ""
    dates = " The dates have no time of day." * trace.dates_only
    return f"{plural(trace.count, 'post')}{reposts}{accounts}{when}{lacking}.{dates}"


def format_burst(burst: Burst) -> str:
    """Returns when a burst was, and how many accounts, posts and reposts it had."""
    span = format_span(burst.first, burst.last)
    who = f"{plural(burst.accounts, 'account')} {span}" if burst.accounts else span
    what = plural(burst.posts, "post") + f" and {plural(burst.reposts, 'repost')}" * bool(burst.reposts)
    same = f"; {'all' if burst.same_text == burst.accounts else f'{burst.same_text:,}'} had this text"
    return f"{format_period(burst.first, burst.last)}: {who}, {what}{same * (burst.same_text > 1)}"


def format_copy_group(group: CopyGroup) -> str:
    """Returns how many accounts posted one text, and when."""
    accounts = f" by {plural(group.accounts, 'account')}" * bool(group.accounts)
    period = f", {format_period(group.first, group.last)}" if group.first and group.last else ""
    return f"{plural(group.posts, 'post')}{accounts}{period}"


def _alone(quote: Quote) -> Quote:
    """Drops the count of copies in all the posts, which would contradict the one within the selection."""
    return replace(quote, copies=1)


def _format_author(author: Author) -> str:
    """Returns an account's name and handle. The name is shortened so that the handle fits its column."""
    room = max(_NAME_COLUMNS - len(author.handle) - len("… (@)"), 0)
    return format_account(author.handle, author.name and truncate(author.name, room))


def _heading(title: str, shown: int, total: int) -> Text:
    return Text.assemble(
        (f"\n{title}", "bold green"), (f", the largest {shown:,} of {total:,}" * (shown < total), "dim")
    )


def _label(number: int) -> str:
    return chr(ord("A") + number) if number < 26 else "*"


def _draw_timeline(trace: Trace) -> Iterator[RenderableType]:
    """Yields a bar chart with a column for each bin, and each burst's letter under the bin of its start."""
    bins = [each for each in trace.timeline if not each.outlying]
    counts, width = [each.posts + each.reposts for each in bins], 2 if len(bins) <= 36 else 1
    top, what = max(*counts, 1), "Posts and reposts" if trace.reposts else "Posts"
    yield Text(f"\n{what} in each {_format_length(bins[0])}", "bold green")
    margin = len(f"{top:,}") + 2
    for line in reversed(range(_HEIGHT)):
        eighths = (-(-count * 8 * _HEIGHT // top) - 8 * line for count in counts)
        bars = "".join(_BLOCKS[min(max(each, 0), 8)] * width for each in eighths).rstrip()
        axis = f"{top:>{margin},} ┤" if line == _HEIGHT - 1 else f"{'':{margin}} │"
        yield Text.assemble((axis, "dim"), (bars, "cyan"), no_wrap=True)
    marks = ["─"] * (len(bins) * width)
    for number, burst in reversed(list(enumerate(trace.bursts))):
        for at, each in enumerate(bins):
            if each.since <= burst.first < each.until:
                marks[at * width] = _label(number)
    yield Text(f"{'':{margin}} └{''.join(marks)}", "dim", no_wrap=True)
    start, stop = format_moment(bins[0].since), format_moment(bins[-1].until)
    yield Text(f"{'':{margin + 2}}{start} {stop:>{max(len(marks) - len(start) - 1, 0)}}", "dim", no_wrap=True)
    for each in trace.timeline:
        if each.outlying:
            side = "earlier" if each.since < bins[0].since else "later"
            yield Text(f"{'':{margin + 2}}Not drawn: {each.posts + each.reposts:,} far {side}.", "dim")


def _format_length(bin: TimeBin) -> str:
    minutes = round((bin.until - bin.since).total_seconds() / 60)
    length, unit = next(
        each
        for each in ((10080, "week"), (1440, "day"), (60, "hour"), (1, "minute"))
        if not minutes % each[0]
    )
    return unit if minutes == length else plural(minutes // length, unit)


def _draw_table(names: list[str], rows: Sequence[Author | AuthorGroup]) -> Iterator[RenderableType]:
    """Yields a line for each account or group. Reposts made and likes received show if there are any."""
    columns = {"posts": [row.posts for row in rows], "reposts": [row.reposts for row in rows]}
    for field, title in (("likes", "likes"), ("reposts", "reposted")):
        columns[title] = [row.engagement.get(field, _UNKNOWN) for row in rows]
    cells = {
        title: [f"{each:,}" * (each != _UNKNOWN) for each in counts]
        for title, counts in columns.items()
        if max(counts) > 0
    }
    cells["first"], cells["last"] = (
        [_format_date(getattr(row, end)) for row in rows] for end in ("first", "last")
    )
    widths = [max(map(len, [title, *column])) for title, column in cells.items()]
    room = min(max(map(cell_len, names)), _NAME_COLUMNS)
    for number, (name, *line) in enumerate([("", *cells), *zip(names, *cells.values(), strict=True)]):
        figures = "  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True))
        yield Text(
            f"  {set_cell_size(printable(name), room)}  {figures}", "" if number else "dim", no_wrap=True
        )


def _format_date(moment: datetime | None) -> str:
    return format_day(moment) if moment else ""
