"""Makes the records by which a client sends a correction or a roster."""

import secrets
import time
from collections.abc import Iterator, Sequence

from storyline.errors import StorylineError
from storyline.kafka.bundles import Bundle, make_bundles
from storyline.posts.formats.corrections import MAX_ROSTER_PARTS, cut_into_parts
from storyline.posts.formats.native import encode_record
from storyline.posts.records import Action, Correction, Example, RosterRow
from storyline.tallies import Tallies


def new_correction(
    action: Action, names: Sequence[str], *, examples: Sequence[Example] = (), rows: Sequence[RosterRow] = ()
) -> Correction:
    """Returns a correction with the present time and an id of its own."""
    check_names(names)
    now_ms = time.time_ns() // 1_000_000
    return Correction(action, tuple(names), now_ms, tuple(examples), secrets.token_hex(5), rows=tuple(rows))


def check_names(names: Sequence[str]) -> None:
    """Raises `StorylineError` for a name that could not be shown again."""
    if not all(name.strip() and name.isprintable() for name in names):
        raise StorylineError("A name can't be empty, or hold characters that don't print.")


def bundle_correction(correction: Correction) -> Iterator[Bundle]:
    """Returns the bundles that publish a correction."""
    if len(parts := cut_into_parts(correction)) > MAX_ROSTER_PARTS:
        raise StorylineError("The roster is too large. Leave out some columns, or send it as several.")
    return make_bundles(f"storyline {correction.action}", enumerate(map(encode_record, parts), 1))


def check_accepted(tallies: Tallies | None) -> None:
    """Raises `StorylineError` if the tallies of a correction show that it was rejected."""
    if tallies and tallies.rejected:
        raise StorylineError("The correction was rejected. `storyline rejected` says why.")
