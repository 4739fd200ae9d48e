"""Groups of accounts that act together, as text for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from storyline.exports.phrases import format_span, truncate
from storyline.exports.terminal import draw_quote
from storyline.messages.coordination import CoordinatedGroup, Coordination, JointAction
from storyline.messages.wording import format_moment, plural, printable

_ROWS = 12
_NAMED = 4  # accounts of a joint action
_HANDLE_WIDTH = 20


def draw_coordination(found: Coordination, *, offset: int = 0) -> Iterator[RenderableType]:
    """Yields each group's summary, its picture of accounts against time, and its largest joint actions."""
    compared = f"{found.compared:,} posts and reposts"
    if found.group_count:
        yield Text(
            f"{plural(found.group_count, 'group')} of accounts that act together, in {compared}.", "bold"
        )
        yield Text(found.caution, "dim")
    else:
        yield Text(f"No accounts act together more than chance explains, in {compared}.", "bold")
    if found.untimed:
        yield Text(f"{found.untimed:,} more have no time of day, and so can't be compared.", "yellow")
    for number, group in enumerate(found.groups, offset + 1):
        yield from _draw_group(group, number)
    if (left := found.group_count - offset - len(found.groups)) > 0:
        yield Text(f"\n{plural(left, 'more group')}: add --offset {offset + len(found.groups)}.", "dim")


def format_odds(chance: float) -> str:
    """Returns an upper bound on a probability as "under 1 in 1,000"."""
    power = next((power for power in range(6, 1, -1) if chance <= 10.0**-power), None)
    return f"under 1 in {10**power if power else int(1 / chance):,}"


def _draw_group(group: CoordinatedGroup, number: int) -> Iterator[RenderableType]:
    kinds = ", ".join(plural(count, kind) for kind, count in group.kinds.items())
    window = (
        plural(group.window // 60, "minute") if group.window % 60 == 0 else plural(group.window, "second")
    )
    yield Text(
        f"\n{number}. {len(group.accounts):,} accounts, together {plural(group.action_count, 'time')}",
        "bold green",
    )
    basis = (
        f"They are part of group {group.part_of} among all posts, whose chance is"
        if group.part_of
        else "Chance:"
    )
    yield Text(f"  {kinds}; each within {window} of another. {basis} {format_odds(group.chance)}.\n")
    yield from _draw_picture(group)
    for action in group.actions:
        yield from _draw_action(action)


def _draw_picture(group: CoordinatedGroup) -> Iterator[Text]:
    picture = group.picture
    labels = [truncate(printable(f"@{handle}"), _HANDLE_WIDTH) for handle in group.accounts[:_ROWS]]
    width, columns = max(map(len, labels)), len(picture.together[0])
    for label, together, alone, count in zip(
        labels, picture.together, picture.alone, group.counts, strict=False
    ):
        line = Text(f"  {label:<{width}} │")
        for joint, other in zip(together, alone, strict=True):
            line.append(*(("█", "cyan") if joint else ("·" if other else " ", "dim")))
        yield line.append(f"│ {count:,}")
    first = format_moment(picture.since)
    last = format_moment(group.last)
    yield Text(f"  {'':<{width}}  {first} {last:>{max(columns - len(first) - 1, 0)}}", "dim")
    more = f"; {plural(len(group.accounts) - _ROWS, 'more account')} in --json" * (
        len(group.accounts) > _ROWS
    )
    yield Text(f"  {'':<{width}}  █ with the group  · alone{more}", "dim")


def _draw_action(action: JointAction) -> Iterator[RenderableType]:
    did = {"text": "posted this text", "link": f"linked to {action.link}", "repost": "reposted this"}[
        action.kind
    ]
    first, last = action.times[0], action.times[-1]
    named = ", ".join(f"@{handle}" for handle in action.accounts[:_NAMED]) + ", …" * (
        len(action.accounts) > _NAMED
    )
    others = f"; so did {plural(action.others, 'other account')}" * bool(action.others)
    summary = f"{len(action.accounts):,} accounts {did} {format_span(first, last)} ({named}){others}"
    yield Text(f"\n  {format_moment(first)}: {printable(summary)}")
    yield from draw_quote(action.post, [], indent=4)
