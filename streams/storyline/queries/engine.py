"""The query engine: holds the current snapshot, and answers every kind of question from it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from storyline.messages.coordination import AccountGraphQuery
from storyline.messages.errors import QueryError
from storyline.messages.files import File, PostFileQuery, StoryFileQuery
from storyline.messages.queries import GraphQuery, PrefixQuery
from storyline.messages.stories import Reply, Request
from storyline.queries.question import Answer, Query, Question
from storyline.queries.registry import ACCOUNTS_FILE, GRAPH_FILE, POSTS_FILE, STORY_FILE, Questions

if TYPE_CHECKING:
    from storyline.snapshot.loaded import LoadedSnapshot


class QueryEngine:
    """Answers each question wholly from the snapshot that was current when it began. Thread-safe.

    `load_newer` is given the current snapshot's id, and returns another snapshot or None.
    """

    def __init__(self, load_newer: Callable[[int | None], "LoadedSnapshot | None"]) -> None:
        self._load_newer = load_newer
        self.snapshot: LoadedSnapshot | None = None
        self.not_ready_reason = "There is no snapshot yet: publish some posts first."

    def refresh(self, *, warm: bool = False) -> bool:
        """Swaps in a newer snapshot, and tells if there was one. With `warm`, its code is loaded first."""
        snapshot = self._load_newer(self.snapshot.info.id if self.snapshot else None)
        if snapshot is None:
            return False
        if warm:
            with suppress(Exception):  # whoever asks the same is told what went wrong
                if len(top := Questions.suggestions.function(snapshot, PrefixQuery(limit=2)).entities) == 2:
                    _answer_request(snapshot, Request(top[0].id, top[1].id))
        self.snapshot = snapshot
        return True

    def is_quick(self, request: Request) -> bool:
        """Tells whether `tell` would answer at once, without building a view or searching at length."""
        from storyline.stories.answer import is_quick

        return self.snapshot is None or is_quick(self.snapshot, request)

    def tell(self, request: Request, *, block: bool = True) -> Reply:
        """Answers a story request. Unless `block`, raises `ViewNotCached` in place of building a view."""
        return self._answer(
            lambda snapshot: _answer_request(snapshot, request, block=block), Reply, id=request.id
        )

    def ask(self, question: Question[..., Query, Answer], query: Query) -> Answer:
        """Answers any declared question. A refusal comes back as the answer's `status` and `message`."""
        return self._answer(partial(_answer_query, question, query), question.answer_type)

    def graph(self, query: GraphQuery) -> File:
        """Returns the graph, or a part of it, as the chunks of a file."""
        return self.ask(GRAPH_FILE, query)

    def account_graph(self, query: AccountGraphQuery) -> File:
        """Returns the graph of the accounts that act together in a selection, as the chunks of a file."""
        return self.ask(ACCOUNTS_FILE, query)

    def posts_file(self, query: PostFileQuery) -> File:
        """Returns every post of a selection, as the chunks of a file."""
        return self.ask(POSTS_FILE, query)

    def story_file(self, query: StoryFileQuery) -> File:
        """Returns the reply to a request, as the chunks of a file."""
        return self.ask(STORY_FILE, query)

    def _answer(
        self, function: Callable[["LoadedSnapshot"], Answer], kind: type[Answer], **fields: Any
    ) -> Answer:
        snapshot = self.snapshot
        if snapshot is None:
            return kind(status="not_ready", message=self.not_ready_reason, **fields)
        try:
            return function(snapshot)
        except QueryError as error:
            return kind(
                status=error.status,
                message=error.message,
                about=error.about,
                suggestions=error.suggestions,
                snapshot=snapshot.info,
                **fields,
            )


def _answer_request(snapshot: "LoadedSnapshot", request: Request, *, block: bool = True) -> Reply:
    from storyline.stories.answer import answer_request  # which loads numba, and a client needs none

    return answer_request(snapshot, request, block=block)


def _answer_query(question: Question[..., Query, Answer], query: Query, snapshot: "LoadedSnapshot") -> Answer:
    from storyline.snapshot.guesses import noting_guesses

    with noting_guesses() as guesses:
        answer = question.function(snapshot, query)
    return replace(answer, snapshot=snapshot.info, warnings=[*guesses.values(), *answer.warnings])
