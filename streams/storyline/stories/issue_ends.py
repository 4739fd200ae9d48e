"""Decides whether what a user typed is an issue: a hashtag, or a recurring name such as a country's."""

from storyline.messages.common import ISSUE_PREFIX
from storyline.messages.errors import QueryError
from storyline.snapshot.guesses import guess_entities
from storyline.snapshot.issues import Issue, describe_stop, find_subject, is_recurring
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.text_search import parse_phrase

_PROBES = 64  # posts


def find_issue(snapshot: LoadedSnapshot, text: str) -> Issue | None:
    """Returns the issue that a text stands for, or None if it is to be looked up as a name.

    An entity's name always wins. Raises `QueryError` for an issue's id that no post has.
    """
    if snapshot.entities_named(text) or parse_phrase(text) or text.lstrip().startswith("@"):
        return None
    if len(snapshot.split_joined(text)) > 1 or snapshot.is_hidden(text):
        return None
    issue, whole = Issue.from_text(text), snapshot.whole
    posts = find_subject(whole, issue).posts
    if text.startswith(ISSUE_PREFIX) and not len(posts):
        raise QueryError("unknown_entity", f"No post has the issue {text}.", about=text)
    if text.startswith(ISSUE_PREFIX) or issue.hashtag:
        return issue if len(posts) else None
    proper = is_recurring(whole, posts) and not describe_stop(whole, issue).name.islower()
    apart = proper and not _is_part_of_names(whole, issue)
    return issue if apart and not guess_entities(snapshot.entity_index, whole, text) else None


def _is_part_of_names(reader: ViewReader, issue: Issue) -> bool:
    """Tells whether most posts with some words have them in an entity's name, as they do a surname."""
    profiler, subject = reader.view.links.profiler, find_subject(reader, issue)
    words, posts = set(subject.name_words.tolist()), profiler.witnesses(subject.posts, _PROBES).tolist()
    named = [
        any(
            words.issubset(profiler.name_words.row(each).tolist())
            for each in profiler.table.members.row(post)
        )
        for post in posts
    ]
    return 2 * sum(named) > len(named)
