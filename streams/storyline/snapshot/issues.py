"""Issues: the hashtags and recurring phrases that stand for a bill, an attack, a country or a campaign.

An issue's id says which posts it has (`issue:#tunnel`, `issue:harbour-tunnel-bids`), so none is stored.
"""

from collections import Counter
from typing import NamedTuple

import regex

from storyline.arrays.types import Ids
from storyline.counts.features import FeatureKind
from storyline.counts.identities import NO_TIME
from storyline.messages.common import ISSUE_PREFIX, EntityInfo
from storyline.posts.text import fold_tag
from storyline.posts.times import to_datetime
from storyline.snapshot.links.profiles import Subject
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.snapshot import lookup_words
from storyline.snapshot.text_search import posts_with_feature, posts_with_phrase
from storyline.topics.tokeniser import spell_phrase

LEAST_WITNESSES = 3
_SPELLINGS = 5  # posts read for a name
_OUTLIERS = 10  # a tenth of the posts at each end lie outside the period
_NOT_WORDS = regex.compile(r"[\W_]+")  # unlike `re`, it keeps a letter's marks


class Issue(NamedTuple):
    """A hashtag or phrase, by its id."""

    id: str

    @classmethod
    def from_text(cls, text: str) -> "Issue":
        """Returns the issue that a `#hashtag`, an id or some words stand for."""
        text = text.strip().removeprefix(ISSUE_PREFIX)
        if text.startswith("#"):
            return cls(f"{ISSUE_PREFIX}#{fold_tag(text)}")
        return cls(ISSUE_PREFIX + _NOT_WORDS.sub("-", text.lower()).strip("-"))

    @property
    def hashtag(self) -> str | None:
        """Its hashtag without the #, or None for a phrase."""
        return self.id.removeprefix(f"{ISSUE_PREFIX}#") if self.id.startswith(f"{ISSUE_PREFIX}#") else None

    @property
    def words(self) -> str:
        """Its words, with spaces between them."""
        return self.hashtag or self.id.removeprefix(ISSUE_PREFIX).replace("-", " ")


Stop = int | Issue  # what a chain runs through: an entity's number, or an issue


def find_subject(reader: ViewReader, stop: Stop) -> Subject:
    """Returns the posts and name of an entity or issue."""
    if isinstance(stop, Issue):
        return reader.memoised(_issue_subject, stop)
    return reader.view.links.profiler.subject(stop)


def entity_number(stop: Stop) -> int:
    """Returns an entity's number, and for an issue -1, which no post has among its entities."""
    return -1 if isinstance(stop, Issue) else stop


def describe_stop(reader: ViewReader, stop: Stop) -> EntityInfo:
    """Returns an entity or issue as a reply shows it."""
    return reader.memoised(_describe_issue, stop) if isinstance(stop, Issue) else reader.describe(stop)


def is_recurring(reader: ViewReader, posts: Ids) -> bool:
    """Tells whether enough different texts have a phrase or hashtag for it to be an issue."""
    return len(reader.view.links.profiler.witnesses(posts, 8 * LEAST_WITNESSES)) >= LEAST_WITNESSES


def _issue_subject(reader: ViewReader, issue: Issue) -> Subject:
    table, index = reader.view.table, reader.view.index
    words = lookup_words(table, [issue.words]).ids
    if issue.hashtag:
        return Subject(
            posts_with_feature(table, index, FeatureKind.HASHTAG, issue.hashtag), words[words >= 0]
        )
    return Subject(posts_with_phrase(table, index, words), words[words >= 0])


def _describe_issue(reader: ViewReader, issue: Issue) -> EntityInfo:
    """Names an issue as its posts most often write it, and dates it by the bulk of them."""
    posts = find_subject(reader, issue).posts
    texts = (reader.quote(post).text for post in posts[:: len(posts) // _SPELLINGS + 1].tolist())
    spellings = Counter(filter(None, (spell_phrase(text, issue.words) for text in texts)))
    name = max(spellings, key=lambda each: (not each.isupper(), spellings[each]), default=issue.words)
    times = reader.view.table.times[posts]
    times = times[times != NO_TIME]
    spare = len(times) // _OUTLIERS
    period = (to_datetime(int(times[spare])), to_datetime(int(times[-1 - spare]))) if len(times) else None
    return EntityInfo(
        issue.id, f"#{name}" if issue.hashtag else name, "issue", None, len(posts), period=period
    )
