"""Gives a method the fields of a query for its parameters, so that they are written only once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from storyline.messages.validation import validate

Fields = ParamSpec("Fields")
Owner = TypeVar("Owner")
Query = TypeVar("Query")
Result = TypeVar("Result")


def with_query_fields(
    kind: Callable[Fields, Query],
) -> Callable[[Callable[[Owner, Query], Result]], Callable[Concatenate[Owner, Fields], Result]]:
    """Decorates a method that takes one query, so that callers pass the query's fields instead.

    Editors and type checkers see the parameters of `kind`, and the query is validated.
    """

    def decorate(method: Callable[[Owner, Query], Result]) -> Callable[Concatenate[Owner, Fields], Result]:
        @wraps(method)
        def call(self: Owner, /, *values: Fields.args, **fields: Fields.kwargs) -> Result:
            query = kind(*values, **fields)
            return method(self, validate(query, type(query)))

        own = inspect.signature(method)
        parameters = [own.parameters["self"], *inspect.signature(kind).parameters.values()]
        call.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        return call

    return decorate
