"""Divides files into tasks, and joins the results.

Workers read whole files where there are enough to go round. Otherwise a video is decoded here and
its frames are dealt out.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby, islice, takewhile
from pathlib import Path
from threading import Event as Flag
from typing import Any, TypeVar

from cornersmith.runtime.batches import jobs
from cornersmith.runtime.batches.jobs import Event, Failure, Job
from cornersmith.runtime.batches.workers import Workers, ahead
from cornersmith.runtime.frames import Frame, FrameResult, estimate_count, read_file
from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.io.sources import (
    PICTURE_SUFFIXES,
    OnError,
    Sources,
    is_camera,
    list_files,
)

R = TypeVar("R")

# A task should take much longer than handing it over does.
_TASK_PICTURES = 16
_TASK_FRAMES = 64
_THREAD_TASK_PIXELS = 1 << 21
_EXECUTOR_TASK_PIXELS = 1 << 22


def map_frames(
    function: Callable[[Pixels], R],
    sources: Sources,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    on_error: OnError | None = None,
) -> Generator[FrameResult[R], None, None]:
    """Lazily yield `function` of every frame, in input order and in bounded memory.

    Args:
        function: Takes a gray frame, as `detect`, `orb` and `Locator.locate` do.
        sources: As for `read_frames`.
        executor: Runs the tasks, for instance a process pool or a Dask client's `get_executor()`.
            Its workers must see the files under the same paths. None means threads.
        workers: The number of threads, all cores by default. With an executor, how many of its
            workers to keep busy, 16 or the number of cores by default.
        on_error: Called with the path and the error for a file that cannot be read, or on which
            `function` raises ValueError or OSError or runs out of memory; the other files are
            still done. None raises.
    """
    batch = Batch(list_files(sources, on_error), Workers(executor, workers), on_error)

    def results() -> Generator[FrameResult[R], None, None]:
        with batch.workers:
            yield from batch.run(Job(function))

    return results()


@dataclass(frozen=True, eq=False)
class Batch:
    """Files and the workers for them. Setting `enough` ends a camera's frames."""

    files: Sequence[Path]
    workers: Workers
    on_error: OnError | None = None
    max_frames: int | None = None  # of each file
    enough: Flag = field(default_factory=Flag)

    def estimate_count(self) -> int | None:
        """Guess the number of frames, for a progress bar."""
        return estimate_count(self.files, self.max_frames)

    def run(self, job: Job[R]) -> Generator[FrameResult[R], None, None]:
        """Yield the job's result for each frame. Close it to stop the work."""
        with closing(self._events(job)) as events:
            for event in events:
                if isinstance(event, FrameResult):
                    yield event
                elif isinstance(event, Failure):
                    if self.on_error is None:
                        raise event.error
                    self.on_error(event.source, event.error)
                elif isinstance(event, jobs.Gathered):
                    job.merge(event.value)

    def _events(self, job: Job[Any]) -> Generator[Event, None, None]:
        threads = self.workers.are_threads
        videos = sum(not _is_picture(path) for path in self.files)
        if threads:
            whole_videos = videos >= (2 if job.is_sequential else self.workers.count)
        else:
            whole_videos = (videos >= 2 or job.is_sequential) and not job.keep_pixels

        def goes_whole(path: Path) -> bool:
            return _is_picture(path) or (whole_videos and not is_camera(path))

        for whole, paths in groupby(self.files, goes_whole):
            if whole:
                yield from self._read_by_workers(job, list(paths))
            else:
                for path in paths:
                    yield from self._read_here(job, path)

    def _read_by_workers(self, job: Job[Any], paths: list[Path]) -> Iterator[Event]:
        folder = None if self.workers.are_threads else Path.cwd()
        size = 1 if job.keep_pixels else len(paths) // (4 * self.workers.count)
        groups = _grouped(paths, min(max(size, 1), _TASK_PICTURES))
        tasks = (jobs.Files(group, folder, self.max_frames) for group in groups)
        with closing(self.workers.chain(jobs.do_files, job, tasks)) as events:
            for event in events:
                if isinstance(event, jobs.Overflow):
                    yield from self._read_here(job, event.source, event.done)
                else:
                    yield event

    def _read_here(self, job: Job[Any], path: Path, done: int = 0) -> Iterator[Event]:
        frames = read_file(path, self.max_frames)
        if is_camera(path):  # each result is wanted before the next frame comes
            frames = takewhile(lambda _: not self.enough.is_set(), frames)
            yield from jobs.do_frames(job, (path, frames))
        elif job.is_sequential:
            with closing(ahead(frames)) as decoded:
                yield from islice(jobs.do_frames(job, (path, decoded)), done, None)
        else:
            yield from self._dealt(job, path, islice(frames, done, None))

    def _dealt(self, job: Job[Any], path: Path, frames: Iterator[Frame]) -> Iterator[Event]:
        limit = _THREAD_TASK_PIXELS if self.workers.are_threads else _EXECUTOR_TASK_PIXELS
        damage: list[Failure] = []

        def tasks() -> Iterator[tuple[Path, list[Frame]]]:
            hand: list[Frame] = []
            try:
                for frame in frames:
                    hand.append(frame)
                    if len(hand) == _TASK_FRAMES or len(hand) * frame.pixels.size >= limit:
                        yield path, hand
                        hand = []
            except jobs.FAULTS as error:
                damage.append(jobs.failure(path, error))
            if hand:
                yield path, hand

        with (
            closing(ahead(tasks())) as decoded,
            closing(self.workers.chain(jobs.do_frames, job, decoded)) as events,
        ):
            for event in events:
                yield event
                if isinstance(event, Failure):
                    yield next(events)  # what its task had gathered
                    return
        yield from damage


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def _grouped(paths: list[Path], size: int) -> Iterator[list[Path]]:
    """Yield `size` pictures at a time, and each video alone."""
    for are_pictures, run in groupby(paths, _is_picture):
        while group := list(islice(run, size if are_pictures else 1)):
            yield group
