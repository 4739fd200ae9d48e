"""Converts HTTP requests to typed queries, and answers to HTTP responses."""

from collections.abc import Mapping
from functools import cache
from typing import TypeVar

import msgspec
from fastapi import Request, Response
from msgspec import Struct, inspect

from storyline.messages.common import Outcome
from storyline.messages.errors import QueryError

Query = TypeVar("Query", bound=Struct)

_HTTP_STATUS = {"bad_request": 400, "overloaded": 429, "internal_error": 500, "not_ready": 503}
_RETRY_AFTER = {"Retry-After": "1"}


class Problem(Struct, frozen=True):
    """The JSON body of an HTTP error that has no reply status, such as a 401 or a 413."""

    detail: str


def read_query(request: Request, kind: type[Query]) -> Query:
    """Parses a request's URL parameters as a query of type `kind`, or raises `QueryError`."""
    given, lists = request.query_params, _lists_in(kind)
    fields = {key: given.getlist(key) if key in lists else given[key] for key in given}
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise QueryError("bad_request", f"Can't read the query: {error}.") from None


async def read_body(request: Request, limit: int) -> bytes:
    """Reads a request's body, stopping once it has more than `limit` bytes."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Returns an HTTP response with the value encoded as JSON."""
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def status_response(status: str, body: bytes, otherwise: int = 200) -> Response:
    """Returns encoded JSON under the HTTP code for an answer's `status`, such as 503 for `not_ready`."""
    headers = _RETRY_AFTER if status == "overloaded" else None
    return Response(body, _HTTP_STATUS.get(status, otherwise), headers, "application/json")


def outcome_response(outcome: Outcome, otherwise: int = 200) -> Response:
    """Returns an answer as a JSON response, under the HTTP code for its `status`."""
    return status_response(outcome.status, msgspec.json.encode(outcome), otherwise)


async def refusal_response(_: Request, refusal: QueryError) -> Response:
    """The exception handler that turns a `QueryError` into a JSON response."""
    return outcome_response(Outcome(status=refusal.status, message=refusal.message))


async def abandoned_response(_: Request, __: Exception) -> Response:
    """The exception handler that answers 400 when a client disconnects in mid-body."""
    return json_response(Problem("The request's body was cut off."), 400)


@cache
def _lists_in(kind: type[Struct]) -> set[str]:
    def is_list(info: inspect.Type) -> bool:
        if isinstance(info, inspect.Metadata):  # a field with a description
            return is_list(info.type)
        if isinstance(info, inspect.UnionType):
            return any(map(is_list, info.types))
        return isinstance(info, inspect.CollectionType | inspect.TupleType)

    fields = msgspec.structs.fields(kind)
    return {field.encode_name for field in fields if is_list(inspect.type_info(field.type))}
