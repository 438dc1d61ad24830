"""Progress bars, on a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol


class Report(Protocol):
    """Takes the work done so far, and the total if that has become known or has changed."""

    def __call__(self, done: int, total: int | None = None, /) -> None: ...


@contextmanager
def progress(
    description: str, total: int | Callable[[], int | None] | None = None
) -> Iterator[Report]:
    """Show a bar on standard error while the block runs, and yield the function that moves it.

    A `total` that takes work to find can be a function, which is called only if a bar is shown.
    """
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
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # so that printed lines go above the bar
    ) as display:
        task = display.add_task(description, total=total() if callable(total) else total)
        yield lambda done, total=None: display.update(task, completed=done, total=total)
