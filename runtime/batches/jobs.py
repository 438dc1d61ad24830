"""What a worker does with its frames, and what it sends back."""

import errno
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from cornersmith.runtime.batches.workers import weight
from cornersmith.runtime.frames import Frame, FrameResult, read_file
from cornersmith.runtime.io.gray import Pixels

R = TypeVar("R")

PARCEL_BYTES = 32 << 20  # of one file's results, from a worker that cannot stream them
FAULTS = (ValueError, OSError, MemoryError)  # which spoil one file, and need not spoil the next


class Job(Generic[R]):
    """Calls a function on each frame's pixels. A subclass may keep state through a task."""

    is_sequential = False  # whether one task must see all of a video's frames, in order

    def __init__(self, function: Callable[[Pixels], R], *, keep_pixels: bool = False) -> None:
        self.function, self.keep_pixels = function, keep_pixels

    def __call__(self, frame: Frame) -> R:
        return self.function(frame.pixels)

    def begin(self) -> "Job[R]":
        """Return the job that does one task."""
        return self

    def end(self) -> Any:
        """Return what the task has gathered, which is passed to the original job's `merge`."""

    def merge(self, gathered: Any) -> None:
        """Take in what one task gathered."""


@dataclass(frozen=True)
class Failure:
    """A file that could not be finished. The error names it."""

    source: Path
    error: ValueError | OSError


@dataclass(frozen=True)
class Overflow:
    """A file with too many results to return at once. The first `done` were returned."""

    source: Path
    done: int


@dataclass(frozen=True)
class Gathered:
    """What `Job.end` returned."""

    value: Any


@dataclass(frozen=True)
class Files:
    """A task of reading files. An executor's workers have their own `folder`, so it names ours."""

    paths: Sequence[Path]
    folder: Path | None
    max_frames: int | None


Event = FrameResult[Any] | Failure | Overflow | Gathered


def failure(source: Path, error: Exception, opened_as: Path | None = None) -> Failure:
    """Make sure that the error names the file, as the user named it."""
    if isinstance(error, MemoryError):
        error = OSError(errno.ENOMEM, "There is not enough memory for it")
    if isinstance(error, OSError) and error.errno:
        return Failure(source, OSError(error.errno, error.strerror, str(source)))
    message = str(error).replace(str(opened_as or source), str(source))
    named = ValueError(message if message.startswith(str(source)) else f"{source}: {message}")
    named.__cause__ = error
    return Failure(source, named)


def do_files(job: Job[Any], task: Files) -> Iterator[Event]:
    """Read each file and do its frames."""
    job = job.begin()
    for source in task.paths:
        path, held = task.folder / source if task.folder else source, 0
        for event in _results(job, source, read_file(path, task.max_frames), path):
            yield event  # even past the limit: the job has gathered it, and must not do so twice
            if held > PARCEL_BYTES and isinstance(event, FrameResult):
                yield Overflow(source, event.number + 1)
                break
            held += weight(event) if task.folder else 0
    yield Gathered(job.end())


def do_frames(job: Job[Any], task: tuple[Path, Iterable[Frame]]) -> Iterator[Event]:
    """Do some frames of one file."""
    job = job.begin()
    yield from _results(job, *task)
    yield Gathered(job.end())


def _results(
    job: Job[Any], source: Path, frames: Iterable[Frame], opened_as: Path | None = None
) -> Iterator[Event]:
    try:
        for frame in frames:
            height, width = frame.pixels.shape
            kept = frame.pixels if job.keep_pixels else None
            when = frame.number, frame.time, frame.rate
            yield FrameResult(source, *when, (width, height), job(frame), kept)
    except FAULTS as error:
        yield failure(source, error, opened_as)
