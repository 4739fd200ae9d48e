"""Gives a method the fields of a query for its parameters, so that they are written only once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import msgspec

from storyline.errors import StorylineError

Fields = ParamSpec("Fields")
Owner = TypeVar("Owner")
Query = TypeVar("Query")
Result = TypeVar("Result")


def takes_fields_of(
    kind: Callable[Fields, Query],
) -> Callable[[Callable[[Owner, Query], Result]], Callable[Concatenate[Owner, Fields], Result]]:
    """Callers, editors and type checkers see the parameters of `kind`. The method gets one checked query."""

    def decorate(method: Callable[[Owner, Query], Result]) -> Callable[Concatenate[Owner, Fields], Result]:
        @wraps(method)
        def call(self: Owner, /, *values: Fields.args, **fields: Fields.kwargs) -> Result:
            return method(self, checked(kind(*values, **fields)))

        own = inspect.signature(method)
        parameters = [own.parameters["self"], *inspect.signature(kind).parameters.values()]
        call.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        return call

    return decorate


def checked(query: Query) -> Query:
    """As it would arrive in JSON: held to the same limits, with lists as tuples and dates as text."""
    try:
        return msgspec.json.decode(msgspec.json.encode(query), type=type(query))
    except (ValueError, TypeError) as error:
        raise StorylineError(f"Bad argument: {str(error).replace('$.', '')}.") from None
