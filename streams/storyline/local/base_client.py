"""The query methods that the Python clients of a data folder and of a service share."""

from abc import ABC, abstractmethod
from typing import Protocol

from storyline.local.export_files import PathName, graph_format, write_export
from storyline.local.results import StoryResult, answered, as_result, as_story_result
from storyline.local.signatures import with_query_fields
from storyline.messages.queries import GraphFile, GraphQuery
from storyline.messages.stories import Reply, Request
from storyline.messages.validation import validate
from storyline.queries.question import Answer, Query, Question
from storyline.queries.registry import Questions


class Source(Protocol):
    """What answers a client's questions: a query engine, or a connection to a node."""

    def tell(self, request: Request) -> Reply:
        """Answers a story request."""

    def ask(self, question: Question[..., Query, Answer], query: Query) -> Answer:
        """Answers any declared question."""

    def graph(self, query: GraphQuery) -> GraphFile:
        """Returns the graph, or a part of it, as the chunks of a file."""


class BaseClient(Questions, ABC):
    """The base of the Python clients. Each method raises `Unanswered` for an unknown or ambiguous name."""

    @abstractmethod
    def _source(self) -> Source: ...

    @with_query_fields(Request)
    def tell(self, request: Request) -> StoryResult:
        """Tells how two people or organisations are connected or, without `to`, where one leads."""
        return as_story_result(self._source().tell(request))

    def _ask(self, question: Question[..., Query, Answer], query: Query) -> Answer:
        return as_result(self._source().ask(question, query))

    def save_graph(
        self, path: PathName, *, around: str | None = None, hops: int = 1, limit: int | None = None
    ) -> None:
        """Writes a .graphml or .gexf file of the whole graph, or of what is within `hops` of an entity."""
        query = validate(GraphQuery(around, hops, limit, graph_format(path)), GraphQuery)
        write_export(path, answered(self._source().graph(query)).chunks)
