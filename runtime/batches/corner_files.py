"""Streams corners to CSV, JSON Lines or NPZ files. docs/files.md gives the layouts."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.frames import FrameResult
from cornersmith.runtime.io.atomic import is_stream, replacing, writing

Bytes = bytes | memoryview
Integers = NDArray[np.int32]
Frame = FrameResult[Any]  # whose value has `xy` and `score`
Write = Callable[[Frame], None]

_FORMATS = ("csv", "jsonl", "npz")
_VERSION = 1
_BATCH = 1 << 14  # CSV rows formatted at a time, since each repeats the file's name


@contextmanager
def corners_to(path: Path, format_name: str | None = None) -> Iterator[Write]:
    """Yield a function that writes a frame's corners. The file replaces `path` on success."""
    format_name = format_name or path.suffix.lower()[1:] or ("csv" if is_stream(path) else "")
    if format_name not in _FORMATS:
        raise ValueError(f"cannot write corners to {path}: use .csv, .jsonl or .npz")
    if format_name == "npz":
        with (
            replacing(path) as partial,
            partial.open("wb") as file,
            _npz(file, None if is_stream(path) else partial.parent) as write,
        ):
            yield write
        return
    with writing(path) as add:
        if format_name == "csv":
            add([b"source,frame,x,y,score\n"])
        layout = _csv_rows if format_name == "csv" else _json_line
        yield lambda frame: add(layout(frame, frame.value.xy, frame.value.score))


def frame_fields(frame: Frame) -> dict[str, object]:
    """The fields that open a frame's line in any JSON Lines output."""
    width, height = frame.size
    time = None if frame.time is None else round(frame.time, 6)
    where = {"source": str(frame.source), "frame": frame.number, "time": time}
    return {**where, "width": width, "height": height}


def _csv_rows(frame: Frame, xy: Integers, score: Integers) -> Iterator[Bytes]:
    name = str(frame.source)
    if name.lstrip().startswith(("=", "+", "-", "@")) or name.startswith(("\t", "\r")):
        name = f"./{name}"  # the same file, and no formula to a spreadsheet
    quoted = name.replace('"', '""')
    prefix = f'"{quoted}",{frame.number},'.encode(errors="backslashreplace")
    for start in range(0, len(score), _BATCH):
        part = slice(start, start + _BATCH)
        yield prefix
        yield _text(b"\n" + prefix, xy[part, 0], xy[part, 1], score[part])[: -len(prefix)]


def _json_line(frame: Frame, xy: Integers, score: Integers) -> tuple[Bytes, ...]:
    head = json.dumps({"version": _VERSION, **frame_fields(frame)}, separators=(",", ":"))
    points = b"[" if len(xy) else b"", _text(b"],[", *xy.T)[:-2]
    scores = _text(b",", score)[:-1]
    return head[:-1].encode(), b',"xy":[', *points, b'],"score":[', scores, b"]}\n"


def _text(ending: bytes, *columns: Integers) -> memoryview:
    """Format rows of numbers that are not negative, with commas inside and `ending` after each."""
    rows, width = len(columns[0]), len(columns)
    table = np.empty((rows, width), np.uint32)
    for index, column in enumerate(columns):
        table[:, index] = column
    text = np.empty(rows * (width * lib.CS_DECIMAL_BYTES + len(ending)), np.uint8)
    numbers, room = ffi.from_buffer("uint32_t[]", table), ffi.from_buffer(text)
    return text.data[: lib.cs_write_rows(numbers, rows, width, ending, len(ending), room)]


@contextmanager
def _npz(file: BinaryIO, folder: Path | None) -> Iterator[Write]:
    """Spool each array to disk, because an NPY header needs a length that is known only last."""
    import tempfile
    import zipfile

    types = {"xy": "2<i4", "score": "<i4", "offsets": "<i8", "source": "<i4", "frame": "<i4"}
    rows = {name: np.dtype(code) for name, code in {**types, "time": "<f8"}.items()}
    sources: dict[str, int] = {}
    with ExitStack() as stack:
        spools = {name: stack.enter_context(tempfile.TemporaryFile(dir=folder)) for name in rows}

        def append(**arrays: Any) -> None:
            for name, values in arrays.items():
                spools[name].write(np.asarray(values, rows[name].base).tobytes())

        def length(name: str) -> int:
            return spools[name].tell() // rows[name].itemsize

        def write(frame: Frame) -> None:
            source = sources.setdefault(str(frame.source), len(sources))
            append(xy=frame.value.xy, score=frame.value.score, source=source, frame=frame.number)
            append(offsets=length("score"), time=np.nan if frame.time is None else frame.time)

        append(offsets=0)
        yield write
        with zipfile.ZipFile(file, "w") as archive:
            for name, whole in {"version": _VERSION, "sources": list(sources)}.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, np.array(whole), allow_pickle=False)
            for name, row in rows.items():
                shape = (length(name), *row.shape)
                header = {"descr": row.base.str, "fortran_order": False, "shape": shape}
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    spools[name].seek(0)
                    shutil.copyfileobj(spools[name], member)
