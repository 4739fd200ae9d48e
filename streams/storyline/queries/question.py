"""The class that declares a question once, for HTTP and for the Python clients."""

import inspect
from collections.abc import Awaitable, Callable
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Protocol, Self, TypeVar, cast, overload

from msgspec import Struct

from storyline.messages.common import Outcome
from storyline.messages.validation import validate

if TYPE_CHECKING:
    from storyline.snapshot.loaded import LoadedSnapshot

Fields = ParamSpec("Fields")
Query = TypeVar("Query", bound=Struct)
Answer = TypeVar("Answer", bound=Outcome)


class _Client(Protocol):
    def _ask(self, question: Any, query: Any) -> object: ...


class _AsyncClient(Protocol):
    async def _ask(self, question: Any, query: Any) -> object: ...


class Question(Generic[Fields, Query, Answer]):
    """One kind of question: its query type, its answer type, and the function that answers it.

    The function is named as `module:function`, so that a client which only sends the query never imports
    numpy. A `quick` one takes microseconds, and is run on the HTTP server's event loop.
    """

    def __init__(
        self,
        query: Callable[Fields, Query],
        answer: type[Answer],
        function: str,
        summary: str,
        *,
        quick: bool = False,
    ) -> None:
        self.query_type, self.answer_type = cast(type[Query], query), answer
        self.name, self.summary, self.quick, self._function = "", summary, quick, function

    @cached_property
    def function(self) -> "Callable[[LoadedSnapshot, Query], Answer]":
        """The function that answers a query from a snapshot, or raises `QueryError`."""
        return cast("Callable[[LoadedSnapshot, Query], Answer]", resolve_name(self._function))

    def __set_name__(self, _: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, client: None, _: type) -> Self: ...
    @overload
    def __get__(self, client: _AsyncClient, _: type) -> Callable[Fields, Awaitable[Answer]]: ...
    @overload
    def __get__(self, client: _Client, _: type) -> Callable[Fields, Answer]: ...
    def __get__(self, client: _Client | None, _: type) -> object:
        """On a client, gives a method whose parameters are the query's fields."""
        if client is None:
            return self

        def ask(*values: Any, **fields: Any) -> object:
            return client._ask(self, validate(self.query_type(*values, **fields), self.query_type))

        ask.__name__, ask.__doc__ = self.name, self.summary
        ask.__signature__ = inspect.signature(self.query_type)  # type: ignore[attr-defined]
        return ask
