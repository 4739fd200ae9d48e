"""Exceptions that take the place of an answer."""

from storyline.messages.common import EntityInfo, Status


class QueryError(Exception):
    """A question that gets a message in place of an answer."""

    def __init__(
        self, status: Status, message: str, suggestions: tuple[EntityInfo, ...] = (), about: str | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.message, self.suggestions, self.about = status, message, list(suggestions), about


class ViewNotCached(Exception):
    """The answer needs a view that isn't built yet."""
