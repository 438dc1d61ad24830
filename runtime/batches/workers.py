"""Hands tasks to threads or to any executor, a few at a time, and keeps their results in order."""

import atexit
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, Self, TypeVar
from weakref import WeakSet

import numpy as np

from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.threads import cores

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

_BUFFERED_BYTES = 4 << 20  # how far a thread may run ahead of the reader
_PATIENCE_SECONDS = 0.02  # how long a light result may wait for others to join it
_CHECK_SECONDS = 0.5  # between checks that an executor is still there
_TASKS_PER_WORKER = 2
_ASSUMED_WORKERS = 16  # an executor does not say how many it has
_SIMPLE = frozenset((int, float, bool, type(None), type(Path())))
_SIMPLE_BYTES = 32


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
        self._executor = executor
        self._threads = _Threads(self.count)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.stop()

    def chain(
        self, function: Callable[[S, T], Iterable[R]], shared: S, tasks: Iterable[T]
    ) -> Generator[R, None, None]:
        """Yield all that the generator `function(shared, task)` yields, task after task.

        Close it to cancel the rest. Threads stream their results, while an executor returns each
        task's together.
        """
        started: deque[_Pipe[R] | _Parcel[R]] = deque()
        argument, limit = self._shared(shared), _TASKS_PER_WORKER * self.count
        try:
            for task in tasks:
                if self._executor is None:
                    started.append(self._threads.start(function(shared, task)))
                else:
                    self._check(argument)
                    future = self._executor.submit(_all, function, argument, task)
                    started.append(_Parcel(future, lambda: self._check(argument)))
                while started and (len(started) > limit or started[0].is_done()):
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

    def _check(self, shared: Any) -> None:
        """Raise if tasks that take what `_shared` returned will never end."""


def ahead(items: Iterable[T]) -> Generator[T, None, None]:
    """Yield `items` while another thread makes the next few. Close it to stop that thread."""
    with Workers(count=1) as helper:
        yield from helper.chain(lambda _, task: task, None, [items])


def weight(value: object, depth: int = 4) -> int:
    """Estimate the bytes that a result holds."""
    if isinstance(value, np.ndarray):
        return value.nbytes + 128
    parts: Any = value if isinstance(value, (tuple, list, dict)) else getattr(value, "__dict__", ())
    total = sys.getsizeof(value)
    if depth:
        for part in parts.values() if isinstance(parts, dict) else parts:
            total += _SIMPLE_BYTES if type(part) in _SIMPLE else weight(part, depth - 1)
    return total


def _all(function: Callable[[S, T], Iterable[R]], shared: S, task: T) -> list[R]:
    return list(function(shared, task))


class _Parcel(Generic[R]):
    def __init__(self, future: Future[list[R]], check: Callable[[], None]) -> None:
        self._future, self._check = future, check

    def __iter__(self) -> Iterator[R]:
        while not self._future.done() and not wait([self._future], _CHECK_SECONDS).done:
            self._check()
        return iter(self._future.result())

    def is_done(self) -> bool:
        return self._future.done()

    def cancel(self) -> None:
        self._future.cancel()


class _Pipe(Generic[R]):
    """A queue from one thread to the reader, bounded in bytes, which the reader can abandon.

    Waking the reader costs as much as a light job, so it is woken only when half is full or all is
    done. Otherwise it looks in by itself.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._results: list[R] = []
        self._bytes = 0
        self._open = True
        self._error: BaseException | None = None

    def fill(self, results: Iterable[R]) -> None:
        try:
            for result in results if self._open else ():
                size = weight(result)
                with self._changed:
                    self._results.append(result)
                    self._bytes += size
                    if self._bytes >= _BUFFERED_BYTES // 2:
                        self._changed.notify()
                    while self._bytes >= _BUFFERED_BYTES and self._open:
                        self._changed.wait()
                if not self._open:
                    break
        except BaseException as error:
            self._error = error
        self.cancel()

    def __iter__(self) -> Iterator[R]:
        while True:
            with self._changed:
                while self._open and not self._results:
                    self._changed.wait(_PATIENCE_SECONDS)
                ready, self._results, self._bytes = self._results, [], 0
                self._changed.notify()
            if not ready:
                break
            yield from ready
        if self._error:
            raise self._error

    def is_done(self) -> bool:
        return not self._open

    def cancel(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify()


class _Threads:
    """Fills pipes in turn. A ThreadPoolExecutor would hang Python's exit if results went unread."""

    def __init__(self, count: int) -> None:
        self._count, self._stopped = count, False
        self._threads: list[threading.Thread] = []
        self._waiting: SimpleQueue[tuple[_Pipe[Any], Iterable[Any]] | None] = SimpleQueue()
        self._pipes: WeakSet[_Pipe[Any]] = WeakSet()

    def start(self, results: Iterable[R]) -> _Pipe[R]:
        if self._stopped:
            raise RuntimeError("these workers have been stopped")
        _running.add(self)
        if len(self._threads) < self._count:
            thread = threading.Thread(target=self._work, name="cornersmith-batch", daemon=True)
            thread.start()
            self._threads.append(thread)
        self._pipes.add(pipe := _Pipe[R]())
        self._waiting.put((pipe, results))
        return pipe

    def stop(self) -> None:
        self._stopped = True
        for pipe in list(self._pipes):
            pipe.cancel()
        self._waiting.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while task := self._waiting.get():
            task[0].fill(task[1])
            del task  # which closes an abandoned file now
        self._waiting.put(None)  # for the next thread


@atexit.register
def _stop_all() -> None:
    """Let the daemons finish their frames, rather than be cut off inside a library."""
    for threads in list(_running):
        threads.stop()


_running: WeakSet[_Threads] = WeakSet()
