"""Checks a query made in Python, or from flags, against the same limits as one that comes as JSON."""

from typing import TypeVar

import msgspec

from storyline.errors import StorylineError

T = TypeVar("T")


def validate(value: object, kind: type[T], noun: str = "argument") -> T:
    """Returns a struct or a dict as `kind`, by way of JSON. An error calls the bad field a `noun`."""
    try:
        return msgspec.json.decode(msgspec.json.encode(value), type=kind)
    except UnicodeError:
        raise StorylineError("An argument is not valid UTF-8.") from None
    except (ValueError, TypeError) as error:
        raise StorylineError(f"Bad {noun}: {str(error).replace('$.', '')}.") from None
