"""Puts the coverage of a collection, and what became of its input, into plain words."""

from msgspec import Struct, structs

from storyline.messages.overview import Coverage, Share
from storyline.messages.wording import format_minute, plural
from storyline.tallies import Tallies

_SHARES_SHOWN = 5


_MEANINGS = {
    "stored": "different posts, including those that are known only from a repost",
    "reposts": "further reposts of those, which are kept with them and don't count as posts",
    "duplicate": "came again, or were another version of a stored post; nothing was lost",
    "notice": "not posts, but profiles, follows, deletions, corrections or a stream's own messages",
    "rejected": "could not be used; `storyline rejected` says why",
    "deleted": "removed for good by a deletion",
    "expired": "older than the window",
    "filtered": "stored, but off the subject of the focus",
    "private": "not public, so never stored",
    "unreadable_values": "optional values left out of posts that were kept",
}


class Fact(Struct, frozen=True):
    """One line of an overview: a short label and a sentence."""

    label: str
    text: str


def describe_coverage(coverage: Coverage) -> list[Fact]:
    """Returns a line each on the period, authors, platforms and languages; none if there is no post."""
    if not coverage.posts:
        return []
    period, authors = "no post has a date", "no post names its author"
    if coverage.first and coverage.last:
        period = f"{format_minute(coverage.first)} to {format_minute(coverage.last)} UTC"
        period += f"; {plural(coverage.undated, 'post')} without a date" * bool(coverage.undated)
    if coverage.authors:
        authors = f"{coverage.authors:,}"
        authors += f"; {plural(coverage.authorless, 'post')} without one" * bool(coverage.authorless)
    return [
        Fact("period", period),
        Fact("authors", authors),
        Fact("platforms", _format_shares(coverage.platforms)),
        Fact("languages", _format_shares(coverage.languages)),
    ]


def explain_tallies(tallies: Tallies) -> list[Fact]:
    """Returns `stored` and each other tally that isn't zero, with what it means."""
    counts = structs.asdict(tallies)
    return [
        Fact(_format_tally(name, counts[name]), sentence)
        for name, sentence in _MEANINGS.items()
        if counts[name] or name == "stored"
    ]


def _format_tally(name: str, count: int) -> str:
    return plural(count, name) if name == "notice" else f"{count:,} {name.replace('_', ' ')}"


def _format_shares(shares: list[Share]) -> str:
    if len(shares) == 1:
        return shares[0].name
    shown, others = shares[:_SHARES_SHOWN], shares[_SHARES_SHOWN:]
    parts = [f"{each.name} {each.posts:,}" for each in shown]
    if others:
        parts.append(f"{plural(len(others), 'other')} {sum(each.posts for each in others):,}")
    return ", ".join(parts)
