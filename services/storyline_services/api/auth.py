"""Access control for HTTP: the bearer token, and checks of Host and Origin.

Binding loopback doesn't keep out a web page that the user has open; these checks do.
"""

from hmac import compare_digest
from urllib.parse import urlsplit

from fastapi import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from storyline_services.api.codec import Problem, json_response
from storyline_services.api.static import is_explorer_path
from storyline_services.serve.health import OPEN_PATHS

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def with_access_control(app: ASGIApp, token: str | None) -> ASGIApp:
    """Wraps an app so that it refuses a wrong token, a foreign Host, or another site's page."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        await (_refusal(scope["path"], dict(scope["headers"]), token) or app)(scope, receive, send)

    return guard


def _refusal(path: str, headers: dict[bytes, bytes], token: str | None) -> Response | None:
    host = headers.get(b"host", b"")
    if not token and not _is_loopback(host):
        return json_response(Problem("Only this machine's programs may ask."), 403)
    if is_explorer_path(path):
        return None
    foreign = b"origin" in headers and headers[b"origin"] not in (b"http://" + host, b"https://" + host)
    if foreign or _is_embedded_elsewhere(headers):
        return json_response(Problem("A page of another site may not ask."), 403)
    if token and path not in OPEN_PATHS and not _bears(headers.get(b"authorization", b""), token):
        problem = Problem("Send the service's token as `Authorization: Bearer TOKEN`.")
        return json_response(problem, 401, {"WWW-Authenticate": "Bearer"})
    return None


def _is_loopback(host: bytes) -> bool:
    try:
        return urlsplit(f"//{host.decode('latin-1')}").hostname in _LOOPBACK
    except ValueError:
        return False


def _is_embedded_elsewhere(headers: dict[bytes, bytes]) -> bool:
    """Whether another site's page is loading this as a resource.

    A browser sends no Origin for an image or a script, but does say whose page wants it.
    """
    elsewhere = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
    return elsewhere and headers.get(b"sec-fetch-dest") != b"document"


def _bears(authorization: bytes, token: str) -> bool:
    scheme, _, given = authorization.partition(b" ")
    return scheme.lower() == b"bearer" and compare_digest(given.strip(), token.encode())
