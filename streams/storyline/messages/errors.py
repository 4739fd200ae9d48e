"""Exceptions that take the place of an answer."""

from storyline.messages.common import EntityInfo, Status


class QueryError(Exception):
    """Raised when a question can't be answered. It becomes the answer's `status` and `message`."""

    def __init__(
        self, status: Status, message: str, suggestions: tuple[EntityInfo, ...] = (), about: str | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.message, self.suggestions, self.about = status, message, list(suggestions), about


class ViewNotCached(Exception):
    """Raised, for a caller that won't wait, when an answer needs a view that isn't built yet."""
