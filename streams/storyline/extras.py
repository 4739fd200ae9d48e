"""Checks that an optional part of the installation is there, and says how to add it."""

from collections.abc import Iterable
from importlib.util import find_spec

from storyline.errors import StorylineError


def require_extra(extra: str, modules: Iterable[str], feature: str) -> None:
    """Raises `StorylineError`, naming the feature and its install command, if a module is missing."""
    if not all(map(find_spec, modules)):
        raise StorylineError(
            f"{feature} needs an extra. "
            f"With the path of your clone of Storyline, run: pip install '/path/to/clone[{extra}]'"
        )
