"""What every result can do: print as a table, draw as a plot and save as JSON."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.extras import optional
from cornersmith.runtime.io.atomic import StrPath, replacing
from cornersmith.runtime.io.printable import printable
from cornersmith.runtime.io.stored import save_json

Progress = Callable[[int], object]  # is told how many sequences or frames are done
_VERSION = 1
_PLOT_FORMATS = (".png", ".svg", ".pdf")
_DASHES = ("-", "--", ":", "-.")
_COLOURS = 10  # in matplotlib's cycle


def text_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out a Markdown table whose first column holds names and whose others hold numbers."""
    cells = [[printable(cell) for cell in row] for row in (columns, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join([title, "", *(f"| {' | '.join(line)} |" for line in lines)])


def check_plot(path: StrPath) -> None:
    """Raise the error that plotting to `path` would end in."""
    if Path(path).suffix.lower() not in _PLOT_FORMATS:
        raise ValueError(f"a plot's name must end in {', '.join(_PLOT_FORMATS)}, unlike {path}")
    optional("matplotlib", "plotting")


def draw_curves(axes: Any, x: Sequence[float], curves: NDArray[Any], names: Sequence[str]) -> None:
    for index, (name, curve) in enumerate(zip(names, curves, strict=True)):
        axes.plot(x, curve, _DASHES[index // _COLOURS % len(_DASHES)], label=label(name))
    axes.set(xlim=(min(x), max(x)) if len(x) > 1 else None, ylim=(0, 1))
    axes.grid(alpha=0.3)


def label(name: str) -> str:
    """Keep matplotlib from reading a name as mathematics, or hiding it for its underscore."""
    return " " * name.startswith("_") + printable(name).replace("$", r"\$")


@dataclass(frozen=True, eq=False)
class Report(ABC):
    """A result. `print` shows its table."""

    kind: ClassVar[str]

    @abstractmethod
    def table(self) -> str:
        """Return the result as Markdown."""

    @abstractmethod
    def _draw(self, figure: Any) -> None: ...

    @abstractmethod
    def summary(self) -> dict[str, dict[str, Any]]:
        """Return each detector's headline figures."""

    def __str__(self) -> str:
        return self.table()

    def save(self, path: StrPath) -> None:
        """Write the summary and every field as JSON. What could not be measured is null."""
        fields = {"summary": self.summary(), **asdict(self)}
        save_json(path, self.kind, _VERSION, _plain(fields))

    def plot(self, path: StrPath) -> None:
        """Draw the result as PNG, SVG or PDF."""
        check_plot(path)
        figure = optional("matplotlib.figure", "plotting").Figure((11, 4.8), layout="constrained")
        self._draw(figure)
        with replacing(path) as partial:
            figure.savefig(partial, dpi=120)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.6g}") if np.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value
