"""Times rivals against each other, and prints the results."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.table import Table

T = TypeVar("T")


def race(
    rivals: Mapping[str, Callable[[T], object]], inputs: Sequence[T], rounds: int = 7
) -> dict[str, float]:
    """Return each rival's seconds per input: the median over rounds in which they take turns.

    Give eight inputs or more, or the branch predictor learns them and flatters branchy code.
    """
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(1 + rounds):
        for name, rival in rivals.items():
            start = time.perf_counter()
            for item in inputs:
                rival(item)
            seconds[name].append((time.perf_counter() - start) / len(inputs))
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def report(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table as Markdown."""
    table = Table(*columns, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(width=200, markup=False, highlight=False)
    console.print(title)
    console.print(table)
