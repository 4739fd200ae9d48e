"""Between HTTP and the typed messages."""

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
    """Why a request never became a question."""

    detail: str


def read_query(request: Request, kind: type[Query]) -> Query:
    given, lists = request.query_params, _lists_in(kind)
    fields = {key: given.getlist(key) if key in lists else given[key] for key in given}
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise QueryError("bad_request", f"Can't read the query: {error}.") from None


async def read_body(request: Request, limit: int) -> bytes:
    """Stops reading once it is past the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def status_response(status: str, body: bytes, otherwise: int = 200) -> Response:
    """Sends JSON under the HTTP status that goes with an outcome's."""
    headers = _RETRY_AFTER if status == "overloaded" else None
    return Response(body, _HTTP_STATUS.get(status, otherwise), headers, "application/json")


def outcome_response(outcome: Outcome, otherwise: int = 200) -> Response:
    return status_response(outcome.status, msgspec.json.encode(outcome), otherwise)


async def refusal_response(_: Request, refusal: QueryError) -> Response:
    return outcome_response(Outcome(status=refusal.status, message=refusal.message))


async def abandoned_response(_: Request, __: Exception) -> Response:
    return json_response(Problem("The request's body was cut off."), 400)


@cache
def _lists_in(kind: type[Struct]) -> set[str]:
    def is_list(info: inspect.Type) -> bool:
        members = info.types if isinstance(info, inspect.UnionType) else (info,)
        return any(isinstance(each, inspect.CollectionType | inspect.TupleType) for each in members)

    fields = msgspec.structs.fields(kind)
    return {field.encode_name for field in fields if is_list(inspect.type_info(field.type))}
