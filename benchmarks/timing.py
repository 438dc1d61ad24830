"""Times rivals against each other, and prints the results."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from cornersmith.evaluation.timing import race

__all__ = ["race", "report"]


def report(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table as Markdown."""
    table = Table(*columns, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(width=200, markup=False, highlight=False)
    console.print(title)
    console.print(table)
