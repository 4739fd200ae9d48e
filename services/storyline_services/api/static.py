"""Serves the explorer's files. They hold nothing of the posts, and so need no token."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response

_FILES = Path(__file__).parents[1] / "explorer"
_PREFIX = "/explorer/"
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    # With no trusted types, a browser refuses to parse any string as markup or as code.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def is_explorer_path(path: str) -> bool:
    """Whether a URL path is the explorer's page or one of its files."""
    return path == "/" or path.startswith(_PREFIX)


def page_router() -> APIRouter:
    """Returns the routes that serve the explorer's static files."""
    router = APIRouter(include_in_schema=False)
    files = {
        path.relative_to(_FILES).as_posix(): path for path in _FILES.rglob("*") if path.suffix in _MEDIA_TYPES
    }

    @router.get("/")
    @router.get(_PREFIX + "{name:path}")
    def page(request: Request) -> Response:
        path = files.get(request.path_params.get("name", "index.html"))
        if path is None:
            raise HTTPException(404)
        return Response(path.read_bytes(), headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix])

    return router
