"""Results that display themselves: as HTML in a notebook, and as text anywhere else."""

import io
from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec.structs import asdict, replace
from rich.console import Console, RenderableType

from storyline.errors import StorylineError
from storyline.exports.phrases import format_chain, format_entity, format_suggestions
from storyline.exports.terminal import draw_quote, draw_reply
from storyline.exports.trace import draw_trace
from storyline.local.export_files import PathName, Source, save_story
from storyline.messages.common import Outcome
from storyline.messages.queries import EntityList, PostPage
from storyline.messages.stories import NOTABLE, EndInfo, Reply, Request, Story
from storyline.messages.trace import Trace
from storyline.messages.wording import plural, printable

Answer = TypeVar("Answer", bound=Outcome)

_COLUMNS = 100


class Unanswered(StorylineError):
    """Raised for an unknown or ambiguous name, a bad request, or a service that can't answer."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome, self.status, self.suggestions = outcome, outcome.status, outcome.suggestions

    def __str__(self) -> str:
        return printable(f"{self.outcome.message} {format_suggestions(self.outcome)}")


class DisplayedStory(Story, frozen=True):
    """A story that displays itself as text or HTML."""

    def __repr__(self) -> str:
        return f"<{self.route} story: {format_chain(self)}, chance {self.chance:.0%}>"

    def _repr_html_(self) -> str:
        notable = self.chance <= NOTABLE or (len(self.hops) == 1 and self.hops[0].quote is not None)
        ends = [EndInfo(**asdict(each)) for each in (self.entities[0], self.entities[-1])]
        alone = Reply(notable=notable, ends=ends, stories=[self])
        request = Request(self.entities[0].name, self.entities[-1].name, route=self.route)
        return _html("report.html", reply=alone, request=request, provenance=None)


class StoryResult(Reply, frozen=True, dict=True):
    """A story reply that displays itself as text or HTML, and can be saved."""

    def save(self, path: PathName) -> None:
        """Exports the reply to a .html, .svg or .json file, or all its posts to .csv, .jsonl or .parquet."""
        save_story(self, self._request(), vars(self).get("source"), path)

    def __repr__(self) -> str:
        return _text(draw_reply(self, self._request(), hint=False))

    def _repr_html_(self) -> str:
        return _html("report.html", reply=self, request=self._request(), provenance=None)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle keeps the request, and not the connection."""
        return as_story_result, (Reply(**asdict(self)), self._request())

    def _request(self) -> Request:
        request: Request | None = vars(self).get("request")
        return request or Request(self.ends[0].name, self.ends[1].name if self.ends[1:] else None)


class Entities(EntityList, frozen=True):
    """A list of entities that displays itself as text or HTML."""

    def __repr__(self) -> str:
        lines = [
            f"{format_entity(each)}: {each.kind}, {plural(each.posts, 'post')}" for each in self.entities
        ]
        return _text(lines or ["No entities."])

    def _repr_html_(self) -> str:
        return _html("entities.html", entities=self.entities)


class TraceResult(Trace, frozen=True):
    """A trace that displays itself as text."""

    def __repr__(self) -> str:
        return _text(draw_trace(self))


class Posts(PostPage, frozen=True):
    """A page of posts that displays itself as text or HTML."""

    def __repr__(self) -> str:
        quotes = [line for quote in self.posts for line in draw_quote(quote, [], indent=0)]
        return _text([*self.warnings, f"{len(self.posts):,} of {plural(self.count, 'post')}", *quotes])

    def _repr_html_(self) -> str:
        return _html("posts.html", page=self)


def as_story_result(reply: Reply, request: Request, source: Source | None = None) -> StoryResult:
    """Returns a story reply as the subclass that displays itself. Raises `Unanswered`."""
    stories: list[Story] = [DisplayedStory(**asdict(story)) for story in reply.stories]
    result = StoryResult(**asdict(replace(answered(reply), stories=stories)))
    vars(result).update(request=request, source=source)
    return result


def as_result(answer: Answer) -> Answer:
    """Returns an answer as the subclass that displays itself, if it has one. Raises `Unanswered`."""
    shown: dict[type[Outcome], Any] = {EntityList: Entities, PostPage: Posts, Trace: TraceResult}
    kind: type[Answer] = shown.get(type(answer), type(answer))
    return kind(**asdict(answered(answer)))


def answered(outcome: Answer) -> Answer:
    """Returns the outcome if its status is `ok` or `no_story`, and else raises `Unanswered`."""
    if outcome.status not in ("ok", "no_story"):
        raise Unanswered(outcome)
    return outcome


def _text(lines: Iterable[RenderableType]) -> str:
    text = io.StringIO()
    console = Console(
        file=text, width=_COLUMNS, color_system=None, force_jupyter=False, markup=False, emoji=False
    )
    console.print(*lines, sep="\n")
    return text.getvalue().rstrip()


def _html(template: str, **values: object) -> str:
    from storyline.exports.markup import render

    return render(template, **values)
