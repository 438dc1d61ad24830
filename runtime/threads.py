"""Runs the parts of one job on several threads. The compiled code releases the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    # Kept between calls: starting a thread takes longer than detecting in a small frame.
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="cornersmith")


os.register_at_fork(after_in_child=_pool.cache_clear)


def map_in_threads(function: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """Return `function` of each item, in order, using this thread and `threads - 1` others."""
    results: dict[int, R] = {}
    pending = iter(range(len(items)))

    def work() -> None:
        for index in pending:
            results[index] = function(items[index])

    others = [_pool().submit(work) for _ in range(min(threads, len(items)) - 1)]
    try:
        work()
    finally:
        started = [future for future in others if not future.cancel()]
        wait(started)
    for future in started:
        future.result()
    return [results[index] for index in range(len(items))]
