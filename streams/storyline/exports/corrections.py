"""Corrections as text for a terminal."""

from collections.abc import Iterator

from storyline.exports.phrases import format_minute, plural, truncate
from storyline.messages.corrections import CorrectionInfo, CorrectionList
from storyline.messages.wording import join_names, printable

_LONGEST = 200  # characters of a correction's names


def format_correction(correction: CorrectionInfo) -> str:
    """Returns what a correction does, such as "split Lab from Labour"."""
    names = list(correction.names)
    if correction.action == "roster":
        what = f"{names[0]}, {plural(correction.rows, 'row')}"
    elif correction.examples:
        what = f"{names[0]} by {plural(correction.examples, 'example')}"
    else:
        what = " from ".join(names[:2]) if correction.action == "split" else join_names(names)
    return f"{correction.action} {truncate(printable(what), _LONGEST)}"


def draw_corrections(found: CorrectionList) -> Iterator[str]:
    """Yields the lines of a table of corrections."""
    if not found.corrections:
        yield "No corrections."
        return
    yield f"{'id':<10}  {'sent (UTC)':<17}  {'state':<10}  correction"
    for each in found.corrections:
        sent = format_minute(each.time) if each.time else ""
        yield f"{each.id:<10}  {sent:>17}  {each.state:<10}  {format_correction(each)}"
    if found.count > len(found.corrections):
        yield f"\n{len(found.corrections):,} of {found.count:,}. --limit and --offset show the others."
