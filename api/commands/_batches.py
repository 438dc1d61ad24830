"""What the commands that take many inputs share: workers, progress and files that fail."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from cornersmith.commands._terminal import counted, described

if TYPE_CHECKING:
    from cornersmith.runtime.batches.batch import Batch
    from cornersmith.runtime.batches.workers import Workers

F = TypeVar("F", bound=Callable[..., None])

FILE = click.Path(path_type=Path, readable=False)
max_frames_option = click.option(
    "--max-frames",
    type=click.IntRange(min=1),
    metavar="N",
    help="Take only the first N frames of each video or camera.",
)


def worker_options(command: F) -> F:
    """Add --threads and --scheduler."""
    threads = click.option(
        "--threads", type=click.IntRange(min=1), metavar="N", help="[default: all cores]"
    )
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    return threads(scheduler(command))


class Inputs:
    """The files of a command's sources. One that fails is named, and the command goes on."""

    def __init__(self, sources: Iterable[str]) -> None:
        from cornersmith.runtime.io.sources import list_files

        self.failures = 0
        self.files = list_files(sources, self.fail)
        if not self.files:
            self.finish()

    def fail(self, path: Path, error: Exception) -> None:
        self.failures += 1
        print(f"Error: {described(error)}", file=sys.stderr)

    def finish(self, *, any_done: bool = False) -> None:
        """Exit with status 1 if anything failed."""
        if self.failures and any_done:
            print(f"{counted(self.failures, 'input')} failed; the rest are done", file=sys.stderr)
        if self.failures:
            raise click.exceptions.Exit(1)

    @contextmanager
    def batch(
        self, threads: int | None, scheduler: str | None, max_frames: int | None
    ) -> Iterator["Batch"]:
        """Yield a batch. A camera has no other end, so Ctrl-C ends it and keeps the results."""
        from cornersmith.runtime.batches.batch import Batch
        from cornersmith.runtime.io.sources import is_camera

        with ExitStack() as stack:
            pool = stack.enter_context(workers(threads, scheduler))
            batch = Batch(self.files, pool, self.fail, max_frames)
            if threading.current_thread() is threading.main_thread() and is_camera(self.files[-1]):

                def enough(*_: object) -> None:
                    batch.enough.set()
                    signal.signal(signal.SIGINT, previous)  # a second one abandons the work

                previous = signal.signal(signal.SIGINT, enough)
                stack.callback(signal.signal, signal.SIGINT, previous)
            yield batch


def workers(threads: int | None, scheduler: str | None) -> AbstractContextManager["Workers"]:
    """Return the workers that the options ask for."""
    from cornersmith.runtime.batches.cluster import cluster
    from cornersmith.runtime.batches.workers import Workers

    if scheduler is None:
        return Workers(count=threads)
    if threads is not None:
        raise click.UsageError("--threads and --scheduler exclude each other")
    return cluster(scheduler)
