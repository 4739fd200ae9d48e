"""The query methods that the Python clients of a data folder and of a service share."""

from abc import ABC, abstractmethod
from typing import Any

from storyline.local.export_files import PathName, Source, graph_format, save_posts, write_export
from storyline.local.results import StoryResult, answered, as_result, as_story_result
from storyline.local.signatures import with_query_fields
from storyline.messages.coordination import AccountGraphQuery
from storyline.messages.queries import GraphQuery
from storyline.messages.selection import Selection
from storyline.messages.stories import Request
from storyline.messages.validation import validate
from storyline.queries.question import Answer, Query, Question
from storyline.queries.registry import Questions


class BaseClient(Questions, ABC):
    """The base of the Python clients. Each method raises `Unanswered` for an unknown or ambiguous name."""

    @abstractmethod
    def _source(self) -> Source: ...

    @with_query_fields(Request)
    def tell(self, request: Request) -> StoryResult:
        """Tells how two people or organisations are connected or, without `to`, where one leads."""
        source = self._source()
        return as_story_result(source.tell(request), request, source)

    def _ask(self, question: Question[..., Query, Answer], query: Query) -> Answer:
        return as_result(self._source().ask(question, query))

    def save_posts(self, path: PathName, text: str | None = None, **selection: Any) -> None:
        """Writes every post of a selection, given as to `posts`, to a .csv, .jsonl or .parquet file."""
        save_posts(self._source(), validate({"text": text, **selection}, Selection), path)

    def save_accounts(self, path: PathName, text: str | None = None, **fields: Any) -> None:
        """Writes a .graphml or .gexf file of the accounts that act together, given as to `coordination`."""
        query = validate({"text": text, **fields, "format": graph_format(path)}, AccountGraphQuery)
        write_export(path, answered(self._source().account_graph(query)).chunks)

    def save_graph(
        self, path: PathName, *, around: str | None = None, hops: int = 1, limit: int | None = None
    ) -> None:
        """Writes a .graphml or .gexf file of the whole graph, or of what is within `hops` of an entity."""
        query = validate(GraphQuery(around, hops, limit, graph_format(path)), GraphQuery)
        write_export(path, answered(self._source().graph(query)).chunks)
