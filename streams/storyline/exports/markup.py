"""Fills the templates. Every value is escaped, and loses the characters that XML forbids."""

import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from storyline.exports import outline, phrases
from storyline.messages.common import EntityInfo
from storyline.messages.wording import UNPRINTABLE, plural


def split_at_names(text: str, entities: Sequence[EntityInfo]) -> list[tuple[str, bool]]:
    """Splits a text into pieces, each with whether it is a name of one of the entities."""
    pieces = re.split(phrases.names_pattern(entities), text)
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces) if piece]


def render(template: str, **values: object) -> str:
    """Returns the named HTML or SVG template, filled with the values."""
    return _templates.get_template(template).render(values)


def _legal(value: object) -> object:
    return UNPRINTABLE.sub(" ", value) if type(value) is str else value


_templates = Environment(
    loader=PackageLoader("storyline.exports"),
    autoescape=True,
    finalize=_legal,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(phrases=phrases, outline=outline, plural=plural, split_at_names=split_at_names)
