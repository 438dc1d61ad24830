"""Reads a camera's calibration, as OpenCV, ROS and NumPy save it. docs/targets.md has the forms."""

import io
import json
import math
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

_MAX_BYTES = 16 << 20  # OpenCV's sample also stores every point that it calibrated on
# Names are compared in lower case, without underscores.
_MATRIX = ("cameramatrix", "k", "mtx")
_DISTORTION = ("distortion", "distortioncoefficients", "distcoeffs", "dist", "d")
_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "")


@dataclass(frozen=True, eq=False)
class Calibration:
    """A camera matrix, distortion coefficients if any, and the frame size if the file gives it."""

    matrix: NDArray[np.float64]
    distortion: NDArray[np.float64] | None
    size: tuple[int, int] | None


def read_calibration(path: Path) -> Calibration:
    """Read a JSON, YAML, XML or NPZ file, or plain rows of numbers."""
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES + 1)
    try:
        if len(content) > _MAX_BYTES:
            raise ValueError(f"it is over {_MAX_BYTES:,} bytes")
        return _calibration(_fields(content))
    except (ValueError, SyntaxError, RecursionError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path} is not a usable camera file: {error}") from None


def _fields(content: bytes) -> object:
    if content.startswith(b"PK"):
        with np.load(io.BytesIO(content)) as arrays:
            wanted = (name for name in arrays if _plain(name) in _MATRIX + _DISTORTION)
            return {name: arrays[name].tolist() for name in wanted}
    text = content.decode(json.detect_encoding(content)).strip()
    if text.startswith("{"):
        return json.loads(text)
    if text.startswith("<"):
        return {
            part.tag: part.findtext("data", "").split() or (part.text or "").strip()
            for part in ElementTree.fromstring(text)
        }
    bare = re.sub(r"#.*", "", text)
    if ":" not in bare:
        rows = [row for line in bare.splitlines() if (row := re.findall(r'[^\s,;"\[\]]+', line))]
        decimal_comma = re.search(r"\d,\d", bare) and re.search(r"\d[ \t;]+[-\d]", bare)
        if decimal_comma or [len(row) for row in rows[:3]] != [3, 3, 3] or len(rows) > 4:
            raise ValueError(
                "it needs three rows of three numbers, with decimal points and no heading, and "
                "then at most one row of distortion coefficients"
            )
        return {"camera_matrix": rows[:3], "distortion": rows[3:]}

    import yaml

    try:  # OpenCV's first line is not valid YAML. The base loader makes only text, lists and dicts.
        return yaml.load(re.sub(r"\A%YAML.*", "", text), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _plain(name: object) -> str:
    return str(name).replace("_", "").strip().lower()


def _calibration(document: object) -> Calibration:
    named = document if isinstance(document, dict) else {}
    fields = {_plain(name): value for name, value in named.items()}
    matrix, distortion = (
        _numbers(next((fields[name] for name in names if fields.get(name) is not None), []))
        for names in (_MATRIX, _DISTORTION)
    )
    if len(matrix) != 9:
        raise ValueError("it needs a camera_matrix of 3 by 3 numbers")
    if not any(name in fields for name in _DISTORTION):
        for name in named:
            if re.match(r"dist(?!ortionmodel|ance)|k1$", _plain(name)):
                raise ValueError(f"{name!r} would be ignored: call the coefficients 'distortion'")
    model = fields.get("distortionmodel") or ""
    if model not in _PINHOLE_MODELS or fields.get("fisheyemodel") in (1, "1"):
        raise ValueError("its lens model is not OpenCV's pinhole: undistort the frames first")
    size = _numbers([fields[name] for name in ("imagewidth", "imageheight") if name in fields])
    return Calibration(
        np.reshape(matrix, (3, 3)),
        np.array(distortion) if distortion else None,
        (round(size[0]), round(size[1])) if len(size) == 2 else None,
    )


def _numbers(value: Any, depth: int = 2) -> list[float]:
    """Flatten a number, a list, a list of rows, or OpenCV's matrix with its `data`."""
    if isinstance(value, dict) and "data" in value:
        value = value["data"]
    if isinstance(value, list) and depth and len(value) <= 14:
        return [number for part in value for number in _numbers(part, depth - 1)]
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("its matrix and coefficients must be short lists of numbers")
    if not math.isfinite(number := float(str(value))):
        raise ValueError(f"{value!r:.40} is not a finite number")
    return [number]
