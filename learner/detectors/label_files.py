"""Reads labels from masks, arrays and tables of points, and finds those of each frame."""

import csv
import math
import re
from collections import defaultdict
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.folders import read_array
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.frames import Frame
from cornersmith.runtime.io.images import read_mask
from cornersmith.runtime.io.sources import PICTURE_SUFFIXES

_TABLES = (".csv", ".tsv", ".txt")
_SUFFIXES = PICTURE_SUFFIXES | {".npy", *_TABLES}
_IDLE = re.compile(r"[\s,;]*|#(\s.*)?")  # a spreadsheet's #N/A is no comment
_Key = tuple[str | None, int]  # a source, if the table names any, and a frame of it


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Return the number and cells of each line that is neither blank nor a # comment.

    A comment that names the columns, as `numpy.savetxt` writes a header, counts as a line.
    """
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from None
    every = dict(enumerate((line.strip(" ") for line in text.split("\n")), 1))
    lines = {number: line for number, line in every.items() if not _IDLE.fullmatch(line)}
    first = next(iter(lines.values()), "")
    delimiter = next((mark for mark in "\t;," if mark in first), " ")
    reader = csv.reader(lines.values(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [(n, [cell.strip() for cell in row]) for n, row in zip(lines, reader, strict=False)]
    except csv.Error as error:
        raise ValueError(f"{path} is not a table of points: {error}") from None
    if not any(cells[-1] for _, cells in rows):  # a separator ends each line
        rows = [(n, cells[:-1]) for n, cells in rows]
    if rows and not _names_columns(rows[0][1]):
        above = rows[0][0] - 1
        names = re.findall(r"[^#\s,;]+", every.get(above, ""))
        if _names_columns(names) and len(names) == len(rows[0][1]):
            rows.insert(0, (above, names))
    return rows


def _names_columns(cells: list[str]) -> bool:
    return {"x", "y"} <= {cell.lower() for cell in cells}


def _read_table(path: Path) -> dict[_Key, NDArray[np.float64]]:
    """Return rows of x, y and perhaps score, for each frame that a table names."""
    rows = _rows(path)
    if not rows:
        return {}
    columns = [cell.lower() for cell in rows[0][1]]
    if _names_columns(columns):
        del rows[0]
    else:
        columns = ["x", "y", "score"][: max(2, len(columns))]
    wanted = [name for name in ("x", "y", "score") if name in columns]
    points: dict[_Key, list[list[float]]] = defaultdict(list)
    for number, cells in rows:
        try:
            named = dict(zip(columns, cells, strict=True))
            values = [float(named[name]) for name in wanted]
            frame = whole_number("frame", float(named.get("frame", 0)), 0)
            points[named.get("source"), frame].append(values)
        except (ValueError, TypeError):
            values = [math.nan]
        if not all(map(math.isfinite, values)):
            raise ValueError(
                f"{path}, line {number}: expected {', '.join(columns)}, not {cells!r:.80}. "
                "Write numbers as 12.5; a header is the first line, and names x and y"
            )
    return {key: np.array(values) for key, values in points.items()}


def read_labels(path: Path) -> NDArray[Any]:
    """Read the labels of one picture: a mask, a .npy array, or a table of points."""
    if path.suffix.lower() == ".npy":
        return read_array(path)
    if path.suffix.lower() not in _TABLES:
        return read_mask(path)
    frames = _read_table(path)
    if len(frames) > 1:
        raise ValueError(f"{path} holds the points of {len(frames)} frames, not of one picture")
    return next(iter(frames.values()), np.empty((0, 2)))


class LabelFiles:
    """The labels of some footage: a folder with a file for each picture, or a single file."""

    def __init__(self, path: Path, sources: list[Path]) -> None:
        self.files = sorted(path.iterdir()) if path.is_dir() else [path]
        self._labels: dict[tuple[Path, int], Any] = {}
        if path.is_dir():
            self._pair_by_name(path, sources)
            return
        table = _read_table(path) if path.suffix.lower() in _TABLES else {(None, 0): path}
        homes = {name: _source_named(name, sources, path) for name in {name for name, _ in table}}
        for (name, number), labels in table.items():
            if home := homes[name]:
                self._labels[home, number] = labels
        if not self._labels:
            raise ValueError(f"{path} holds no point of any of the sources")

    def _pair_by_name(self, folder: Path, sources: list[Path]) -> None:
        pictures = {source.resolve() for source in sources}
        by_stem = defaultdict(list)
        for file in self.files:
            if file.suffix.lower() in _SUFFIXES and file.resolve() not in pictures:
                by_stem[file.stem].append(file)
        for source in sources:
            found = by_stem.pop(source.stem, [])
            if len(found) != 1:
                raise ValueError(
                    f"{source} needs one label file of its own in {folder}, such as "
                    f"{source.stem}.csv or {source.stem}.png, and has {len(found)}"
                )
            self._labels[source, 0] = found[0]

    def of(self, frame: Frame) -> Any:
        """Return a frame's points or the path of its labels; None if nobody labelled it."""
        return self._labels.get((frame.source, frame.number))


def _source_named(name: str | None, sources: list[Path], table: Path) -> Path | None:
    """Find the source that a table means: by its path, or else by its file name."""
    if name is None:
        if len(sources) > 1:
            raise ValueError(
                f"{table} can label only one of {len(sources)} sources: "
                "give a folder of label files, or a table with a source column"
            )
        return sources[0]
    alike = [source for source in sources if source.name == PureWindowsPath(name).name]
    if len(alike) > 1:
        alike = [source for source in alike if source.resolve() == Path(name).resolve()]
        if not alike:
            raise ValueError(f"{table} names {name}, which fits several sources: give its path")
    return alike[0] if alike else None
