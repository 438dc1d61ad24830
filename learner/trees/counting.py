"""Counts ring patterns as a batch job, on threads or on an executor's workers."""

from collections import deque
from functools import reduce
from operator import add
from threading import Semaphore

from cornersmith.learner.trees.patterns import PatternCounts, Tally
from cornersmith.runtime.arguments import threshold_for
from cornersmith.runtime.batches.jobs import Job
from cornersmith.runtime.batches.workers import Workers
from cornersmith.runtime.io.gray import Pixels

# A tally takes 43 MB, and counting takes less time than decoding, so threads share a few.
_THREADS_PER_TALLY = 3
_MAX_TALLIES = 4


class Counter(Job[int]):
    """Counts each frame's patterns, and returns the threshold that it used."""

    def __init__(self, threshold: int | None, tallies: int = 1) -> None:
        super().__init__(self.count)
        self._threshold = threshold
        self._turns = Semaphore(tallies)
        self._idle: deque[Tally] = deque()

    def count(self, pixels: Pixels) -> int:
        level = threshold_for(self._threshold, pixels)
        with self._turns:
            tally = self._take()
            tally.add(pixels, level)
            self._idle.append(tally)
        return level

    def merge(self, gathered: PatternCounts | None) -> None:
        if gathered is not None:
            tally = self._take()
            tally.merge(gathered)
            self._idle.append(tally)

    def total(self) -> PatternCounts:
        """Return all counts, and free the tallies."""
        return reduce(add, (self._take().counts() for _ in range(max(1, len(self._idle)))))

    def _take(self) -> Tally:
        try:
            return self._idle.pop()
        except IndexError:
            return Tally()


class _SentCounter(Counter):
    """Each task counts on its own and returns its total, so one that is repeated counts once."""

    def __reduce__(self) -> tuple[type, tuple[int | None]]:
        return _SentCounter, (self._threshold,)

    def begin(self) -> "_SentCounter":
        return _SentCounter(self._threshold)

    def end(self) -> PatternCounts:
        return self.total()


def counter_for(workers: Workers, threshold: int | None) -> Counter:
    """Return the counter that suits these workers."""
    if not workers.are_threads:
        return _SentCounter(threshold)
    return Counter(threshold, min(-(-workers.count // _THREADS_PER_TALLY), _MAX_TALLIES))
