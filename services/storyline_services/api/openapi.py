"""The OpenAPI document, from the very types that read the requests and write the answers."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec
from fastapi import APIRouter, FastAPI, Response
from msgspec import Struct

from storyline.messages.common import Outcome
from storyline_services.api.codec import Problem, json_response
from storyline_services.serve.health import OPEN_PATHS

Json = dict[str, Any]
Content = Any  # a type that is sent as JSON, or else types by media type

_MEANINGS = {
    200: "The answer.",
    400: "The request can't be used.",
    401: "The token is missing or wrong.",
    403: "The Host or Origin is foreign.",
    404: "There is no such thing.",
    413: "The body is past its limit.",
    429: "Too many requests are waiting. Nothing was done: ask again after Retry-After seconds.",
    500: "Storyline failed. Its log has the cause.",
    503: "The service can't do it yet.",
}
_TYPES = "x-schemas"  # of an operation, until the document gathers them


def describe_route(
    answers: Mapping[int, Content], *, query: type[Struct] | None = None, body: Content = None
) -> Json:
    """Returns FastAPI keyword arguments that document a route's query, body and answers."""
    schemas: Json = {}

    def content(kinds: Content) -> Json:
        by_media = kinds if isinstance(kinds, dict) else {"application/json": kinds}
        return {media: {"schema": _schema(kind, schemas)} for media, kind in by_media.items()}

    responses = {
        status: {"description": _MEANINGS[status], "content": content(kinds)}
        for status, kinds in {**answers, 401: Problem, 403: Problem, 429: Outcome, 500: Outcome}.items()
    }
    extra: Json = {_TYPES: schemas}
    if query:
        extra["parameters"] = _parameters(query)
    if body:
        extra["requestBody"] = {"required": True, "content": content(body)}
    return {"response_class": Response, "responses": responses, "openapi_extra": extra}


def openapi_router(app: FastAPI, *, needs_token: bool) -> APIRouter:
    """Returns the route that serves /openapi.json."""
    router = APIRouter(include_in_schema=False)

    @cache
    def document() -> Json:
        whole = app.openapi()
        components = whole.setdefault("components", {})
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in whole["paths"].items():
            for operation in operations.values():
                components.setdefault("schemas", {}).update(operation.pop(_TYPES, {}))
                operation["security"] = [{"token": []}] if needs_token and path not in OPEN_PATHS else []
        return whole

    @router.get("/openapi.json")
    async def openapi() -> Response:
        return json_response(document())

    return router


def _schema(kind: Any, schemas: Json) -> Json:
    if kind is bytes:
        return {"type": "string", "format": "binary"}
    (schema,), named = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
    schemas.update(msgspec.to_builtins(named))
    return schema


def _parameters(query: type[Struct]) -> list[Json]:
    fields = msgspec.json.schema_components([query])[1][query.__name__]
    return [
        {"name": name, "in": "query", "required": name in fields["required"], "schema": _never_null(schema)}
        for name, schema in fields["properties"].items()
    ]


def _never_null(schema: Json) -> Json:
    """Drops null from a parameter's schema. A query has no way to write it."""
    if "anyOf" not in schema:
        return schema
    choices: list[Json] = schema["anyOf"]
    return next(each for each in choices if each.get("type") != "null")
