"""The target file, and the checks that stand between a target's arrays and the C code.

A file is a line of JSON, the arrays that it lists, and the SHA-256 of all that.
"""

import hashlib
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cornersmith.generated._native import lib
from cornersmith.runtime.io.atomic import StrPath, replacing
from cornersmith.runtime.io.gray import MAX_SIDE
from cornersmith.runtime.io.stored import check_header
from cornersmith.runtime.targets.records import BLOCK, ECHO, FEATURE, LAYER

VERSION = 1
MAX_BYTES = 16 << 20
MAX_NAME = 200
MAX_ECHO_ENTRY = 4
_MAX_LAYERS = _MAX_ECHOES = 32
_DIGEST_BYTES = 32
_OPENING = b'{"format": "cornersmith-'
_NOTES = ("name", "size", "rating", "advice", "bounds")
_ARRAYS: dict[str, tuple[np.dtype[Any], int]] = {  # the type and the number of dimensions
    "features": (FEATURE, 1),
    "code_odds": (np.dtype(np.uint8), 2),
    "layers": (LAYER, 1),
    "blocks": (BLOCK, 1),
    "echoes": (ECHO, 1),
    "thumbnail": (np.dtype(np.uint8), 2),
}


def encode(fields: Mapping[str, Any]) -> bytes:
    """Return the content of a target's file."""
    header = {
        "format": "cornersmith-target",
        "version": VERSION,
        **{name: fields[name] for name in _NOTES},
        "shapes": {name: fields[name].shape for name in _ARRAYS},
    }
    arrays = (fields[name].astype(kind.newbyteorder("<")) for name, (kind, _) in _ARRAYS.items())
    content = json.dumps(header).encode() + b"\n" + b"".join(each.tobytes() for each in arrays)
    return content + hashlib.sha256(content).digest()


def write(path: StrPath, fields: Mapping[str, Any]) -> None:
    with replacing(path) as partial, partial.open("ab") as file:
        file.write(encode(fields))


def read(path: StrPath) -> dict[str, Any]:
    """Return the fields that `write` was given. They have yet to pass `check`."""
    with Path(path).open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if not content:
        raise ValueError(f"{path} is empty")
    if not _OPENING.startswith(content[: len(_OPENING)]):
        raise ValueError(f"{path} is not a Cornersmith target file: train one from a picture")
    if len(content) > MAX_BYTES:
        raise ValueError(f"{path} is too large for a target file: the limit is {MAX_BYTES:,} bytes")
    line, _, body = content[:-_DIGEST_BYTES].partition(b"\n")
    try:
        document = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError(f"{path} is truncated or damaged: its header is unreadable") from None
    header = check_header(document, path, "target", VERSION)
    if hashlib.sha256(content[:-_DIGEST_BYTES]).digest() != content[-_DIGEST_BYTES:]:
        raise ValueError(f"{path} is truncated or damaged: its checksum does not match")
    try:
        notes = {name: header[name] for name in _NOTES}
        lists = {name: tuple(value) for name, value in notes.items() if isinstance(value, list)}
        return notes | lists | _arrays(header["shapes"], body)
    except (KeyError, TypeError, ValueError, OverflowError):
        raise ValueError(f"{path} is damaged: its header does not describe its content") from None


def _arrays(shapes: Mapping[str, list[int]], body: bytes) -> dict[str, Any]:
    arrays, offset = {}, 0
    for name, (kind, _) in _ARRAYS.items():
        shape = shapes[name]
        if not all(type(side) is int and side >= 0 for side in shape):
            raise ValueError(name)
        stored = np.frombuffer(body, kind.newbyteorder("<"), math.prod(shape), offset)
        arrays[name] = stored.astype(kind).reshape(shape)
        offset += stored.nbytes
    if offset != len(body):
        raise ValueError(offset)
    return arrays


def check_name(name: object) -> None:
    """Refuse a name that is not one short line of text."""
    if not isinstance(name, str):
        raise TypeError(f"a target's name must be text, not {type(name).__name__}")
    if not 0 < len(name) <= MAX_NAME or not _is_plain(name):
        raise ValueError(
            f"a target's name must be 1 to {MAX_NAME} characters, none of them a control "
            f"character, not {name[:MAX_NAME]!r}"
        )


def _is_plain(text: str) -> bool:
    return not any(c < " " or "\x7f" <= c <= "\x9f" or "\ud800" <= c <= "\udfff" for c in text)


def _within(values: Any, low: float, high: float) -> bool:
    return bool(((values >= low) & (values <= high)).all())  # false for NaN


def _is_whole(value: object, low: int, high: int) -> bool:
    return type(value) is int and low <= value <= high


def _require(what: str, *conditions: object) -> None:
    if not all(conditions):
        raise ValueError(f"the target's {what} not valid")


def check(fields: Mapping[str, Any]) -> None:
    """Raise unless C can safely be given these fields."""
    check_name(fields["name"])
    size, advice = fields["size"], fields["advice"]
    _require("size is", isinstance(size, tuple) and len(size) == 2)
    _require("size is", *(_is_whole(side, 2, MAX_SIDE) for side in size))
    _require("rating is", _is_whole(fields["rating"], 0, 100))
    _require("advice is", isinstance(advice, tuple))
    _require("advice is", *(isinstance(line, str) and _is_plain(line) for line in advice))
    bounds = fields["bounds"]
    _require("bounds are", isinstance(bounds, tuple) and len(bounds) == 4)
    _require("bounds are", *(type(each) is float and abs(each) < 1.001 for each in bounds))
    for name, (kind, dimensions) in _ARRAYS.items():
        array = fields[name]
        typed = isinstance(array, np.ndarray) and (array.dtype, array.ndim) == (kind, dimensions)
        _require(f"array of {name} is", typed and (array.size or name in ("echoes", "thumbnail")))

    features, layers, blocks = fields["features"], fields["layers"], fields["blocks"]
    _require("thumbnail is", max(fields["thumbnail"].shape) <= MAX_SIDE)
    echoes = fields["echoes"]["map"]
    _require("echoes are", len(echoes) <= _MAX_ECHOES, _within(abs(echoes), 0, MAX_ECHO_ENTRY))
    _require("index is", fields["code_odds"].shape == (len(features), lib.CS_CODE_BITS))
    _require(
        "features are",
        *(_within(features[axis], -1, 1) for axis in "xy"),
        _within(features["turn"], 0, lib.CS_TURNS - 1),
        _within(features["limit"], 1, 16),
        _within(features["strength"], 0, 1000),
    )
    ends = layers["block_count"].cumsum(dtype=np.int64)
    _require(
        "layers are",
        len(layers) <= _MAX_LAYERS and ends[-1] == len(blocks),
        (ends - layers["block_count"] == layers["first_block"]).all(),
        _within(layers["step"], 1e-5, 1) and (np.diff(layers["step"]) < 0).all(),
    )
    _require(
        "blocks are",
        *(_within(blocks[name], -1, 1) for name in ("x", "y", "axis")),
        _within(blocks["filters"], -64, 64),
        _within(blocks["slopes"], 1e-3, 1e3),
        _within(blocks["trust"], 1e-3, 1),
    )
