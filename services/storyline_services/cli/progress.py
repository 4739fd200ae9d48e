"""Progress bars, which appear only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from storyline.messages.wording import printable
from storyline_services.cli.output import messages


@contextmanager
def progress_bar(title: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Shows a progress bar during the block, and yields a function that sets how much is done."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    shown = messages.is_terminal
    with Progress(
        *columns, console=messages, transient=True, disable=not shown, redirect_stdout=False
    ) as bars:
        task = bars.add_task(printable(title), total=total)
        yield lambda done: bars.update(task, completed=done)
