"""Runs the parts of one job on several threads. The compiled code releases the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache, partial
from queue import SimpleQueue
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve(jobs: SimpleQueue[Callable[[], None]]) -> None:
    while True:
        jobs.get()()


@cache
def _helper(index: int) -> SimpleQueue[Callable[[], None]]:
    """Start the thread of this index, once, and return the queue that all of them serve.

    They are kept, as starting one takes longer than detecting in a small frame. A
    `ThreadPoolExecutor` would add a tenth to a 1080p frame, in bookkeeping under the GIL.
    """
    jobs: SimpleQueue[Callable[[], None]] = _helper(0) if index else SimpleQueue()
    threading.Thread(target=_serve, args=(jobs,), name="cornersmith", daemon=True).start()
    return jobs


_MOST_HELPERS = os.cpu_count() or 1
os.register_at_fork(after_in_child=_helper.cache_clear)


def map_in_threads(function: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """Return `function` of each item, in order, using this thread and `threads - 1` others.

    Items start in order. After an error none starts, and those under way finish first.
    """
    results: dict[int, R] = {}
    errors: list[BaseException] = []
    pending = iter(range(len(items)))

    def work() -> None:
        try:
            for index in pending:
                results[index] = function(items[index])
        except BaseException as error:
            errors.append(error)
            deque(pending, maxlen=0)

    def join_in(turn: threading.Lock) -> None:
        with turn:
            work()

    # Each is held only while a helper works, so one that comes too late keeps nobody waiting.
    turns = [threading.Lock() for _ in range(min(threads - 1, len(items) - 1, _MOST_HELPERS))]
    for index, turn in enumerate(turns):
        _helper(index).put(partial(join_in, turn))
    work()
    for turn in turns:
        with turn:
            pass
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]
