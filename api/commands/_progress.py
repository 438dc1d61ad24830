"""Progress bars, on a terminal only."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Report(Protocol):
    """Takes the work done so far, and the total if that has become known or has changed."""

    def __call__(self, done: int, total: int | None = None, /) -> None: ...


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Report]:
    """Show a bar on standard error while the block runs, and yield the function that moves it."""
    if not sys.stderr.isatty():
        yield lambda done, total=None: None
        return

    from rich import progress as bars  # slow to import, so a pipe does without
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        task = display.add_task(description, total=total)
        yield lambda done, total=None: display.update(task, completed=done, total=total)
