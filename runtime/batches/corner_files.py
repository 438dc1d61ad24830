"""Streams corners to CSV, JSON Lines or NPZ files. docs/files.md gives the layouts."""

import json
import math
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.frames import FrameResult
from cornersmith.runtime.io.atomic import creating, is_stream, writing
from cornersmith.runtime.native import workspace

Bytes = bytes | memoryview
Integers = NDArray[np.int32]
Frame = FrameResult[Any]  # whose value has `xy` and `score`
Write = Callable[[Frame], None]

_FORMATS = ("csv", "jsonl", "npz")
_VERSION = 1
_BATCH = 1 << 14  # CSV rows formatted at a time, since each repeats the file's name
_SPOOL_BYTES = 1 << 16
_INTEGERS = ffi.typeof("int32_t[]")

compact_json = json.JSONEncoder(separators=(",", ":")).encode


@contextmanager
def corners_to(path: Path, format_name: str | None = None) -> Iterator[Write]:
    """Yield a function that writes a frame's corners. The file replaces `path` on success."""
    format_name = format_name or path.suffix.lower()[1:] or ("csv" if is_stream(path) else "")
    if format_name not in _FORMATS:
        raise ValueError(f"cannot write corners to {path}: use .csv, .jsonl or .npz")
    if format_name == "npz":
        folder = None if is_stream(path) else path.resolve().parent
        with creating(path) as file, _npz(file, folder) as write:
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
        yield _text(xy[part], score[part], b"\n" + prefix)[: -len(prefix)]


def _json_line(frame: Frame, xy: Integers, score: Integers) -> Iterator[Bytes]:
    opening = b',"xy":[[' if len(xy) else b',"xy":['
    yield compact_json({"version": _VERSION, **frame_fields(frame)})[:-1].encode() + opening
    yield _text(xy, None, b"],[")[:-2]
    yield b'],"score":['
    yield _text(None, score, b",")[:-1]
    yield b"]}\n"


def _text(xy: Integers | None, score: Integers | None, ending: bytes) -> memoryview:
    """Format a row for each corner, with `ending` after it. The next call reuses the memory."""
    count = max(0 if each is None else len(each) for each in (xy, score))
    room = workspace((count + 1) * (lib.CS_ROW_BYTES + len(ending)))
    length = lib.cs_write_rows(_numbers(xy), _numbers(score), count, ending, len(ending), room)
    return memoryview(ffi.buffer(room, length))


def _numbers(array: Integers | None) -> Any:
    if array is None:
        return ffi.NULL
    return ffi.from_buffer(_INTEGERS, np.ascontiguousarray(array, np.int32))


@contextmanager
def _npz(file: BinaryIO, folder: Path | None) -> Iterator[Write]:
    """Spool each array to disk, because an NPY header needs a length that is known only last."""
    import shutil
    import tempfile
    import zipfile

    types = {"xy": "2<i4", "score": "<i4", "offsets": "<i8", "source": "<i4", "frame": "<i4"}
    rows = {name: np.dtype(code) for name, code in {**types, "time": "<f8"}.items()}
    sources: dict[str, int] = {}
    corners = 0
    with ExitStack() as stack:
        spools = {
            name: stack.enter_context(tempfile.TemporaryFile(buffering=_SPOOL_BYTES, dir=folder))
            for name in rows
        }

        def write(frame: Frame) -> None:
            nonlocal corners
            corners += len(frame.value.score)
            source = sources.setdefault(str(frame.source), len(sources))
            spools["xy"].write(np.ascontiguousarray(frame.value.xy, "<i4"))
            spools["score"].write(np.ascontiguousarray(frame.value.score, "<i4"))
            spools["offsets"].write(struct.pack("<q", corners))
            spools["source"].write(struct.pack("<i", source))
            spools["frame"].write(struct.pack("<i", frame.number))
            spools["time"].write(struct.pack("<d", math.nan if frame.time is None else frame.time))

        spools["offsets"].write(struct.pack("<q", 0))
        yield write
        with zipfile.ZipFile(file, "w") as archive:
            for name, whole in {"version": _VERSION, "sources": list(sources)}.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, np.array(whole), allow_pickle=False)
            for name, row in rows.items():
                shape = (spools[name].tell() // row.itemsize, *row.shape)
                header = {"descr": row.base.str, "fortran_order": False, "shape": shape}
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    spools[name].seek(0)
                    shutil.copyfileobj(spools[name], member)
