"""Hands tasks to threads or to any executor, a few at a time, and keeps their results in order."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, Generic, Self, TypeVar
from weakref import WeakSet

import numpy as np

from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.threads import cores

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

_BUFFERED_BYTES = 4 << 20  # how far a thread may run ahead of the reader
_TASKS_PER_WORKER = 2
_ASSUMED_WORKERS = 16  # an executor does not say how many it has


class Workers:
    """An executor, or else threads of our own, which the block's end stops."""

    def __init__(self, executor: Executor | None = None, count: int | None = None) -> None:
        if executor is not None and not isinstance(executor, Executor):
            raise TypeError(
                f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
                "a Dask client gives one with get_executor()"
            )
        self.are_threads = executor is None
        if count is None:
            count = cores() if self.are_threads else max(cores(), _ASSUMED_WORKERS)
        self.count = whole_number("the number of workers", count, 1)
        self._executor = executor or ThreadPoolExecutor(self.count, "cornersmith-batch")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.are_threads:
            self._executor.shutdown(cancel_futures=True)

    def chain(
        self, function: Callable[[S, T], Iterable[R]], shared: S, tasks: Iterable[T]
    ) -> Generator[R, None, None]:
        """Yield all that the generator `function(shared, task)` yields, task after task.

        Close it to cancel the rest. Threads stream their results, while an executor returns each
        task's together.
        """
        started: deque[_Pipe[R] | _Parcel[R]] = deque()
        argument = self._shared(shared)
        try:
            for task in tasks:
                if self.are_threads:
                    started.append(pipe := _Pipe[R]())
                    self._executor.submit(pipe.fill, function(shared, task))
                else:
                    started.append(_Parcel(self._executor.submit(_all, function, argument, task)))
                if len(started) > _TASKS_PER_WORKER * self.count:
                    yield from started[0]
                    started.popleft()
            while started:
                yield from started[0]
                started.popleft()
        finally:
            for each in started:
                each.cancel()

    def _shared(self, value: S) -> Any:
        """Return what stands for `value` in a task's arguments."""
        return value


def ahead(items: Iterable[T]) -> Generator[T, None, None]:
    """Yield `items` while another thread makes the next few. Close it to stop that thread."""
    with Workers(count=1) as helper:
        yield from helper.chain(lambda _, task: task, None, [items])


def weight(value: object, depth: int = 4) -> int:
    """Estimate the bytes that a result holds."""
    if isinstance(value, np.ndarray):
        return value.nbytes + 128
    inside: Any = (
        value if isinstance(value, tuple | list | dict) else getattr(value, "__dict__", ())
    )
    parts = inside.values() if isinstance(inside, dict) else inside
    return sys.getsizeof(value) + (sum(weight(part, depth - 1) for part in parts) if depth else 0)


def _all(function: Callable[[S, T], Iterable[R]], shared: S, task: T) -> list[R]:
    return list(function(shared, task))


class _Parcel(Generic[R]):
    def __init__(self, future: Future[list[R]]) -> None:
        self._future = future

    def __iter__(self) -> Iterator[R]:
        return iter(self._future.result())

    def cancel(self) -> None:
        self._future.cancel()


class _Pipe(Generic[R]):
    """A queue from one thread to the reader, bounded in bytes, which the reader can abandon."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._results: list[R] = []
        self._bytes = 0
        self._open = True
        self._error: BaseException | None = None
        _pipes.add(self)

    def fill(self, results: Iterable[R]) -> None:
        try:
            for result in results if self._open else ():
                size = weight(result)
                with self._changed:
                    self._results.append(result)
                    self._bytes += size
                    self._changed.notify()
                    self._changed.wait_for(lambda: self._bytes < _BUFFERED_BYTES or not self._open)
                if not self._open:
                    break
        except BaseException as error:
            self._error = error
        self.cancel()

    def __iter__(self) -> Iterator[R]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._results or not self._open)
                ready, self._results, self._bytes = self._results, [], 0
                self._changed.notify()
            if not ready:
                break
            yield from ready
        if self._error:
            raise self._error

    def cancel(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify()


def _cancel_pipes() -> None:
    for pipe in list(_pipes):
        pipe.cancel()


# At exit Python waits for a pool's threads, which may be waiting for a reader that has gone. The
# public atexit runs too late, so this uses the hook that the pools themselves use.
_pipes: WeakSet[_Pipe[Any]] = WeakSet()
threading._register_atexit(_cancel_pipes)  # type: ignore[attr-defined]
