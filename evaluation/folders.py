"""Reads sequences in the layouts that the Oxford, HPatches and Cambridge sets are published in."""

import errno
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.arguments import each_source
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.evaluation.warps import PixelWarp, Points, Size, checked_homography, size_of
from cornersmith.runtime.io.atomic import StrPath
from cornersmith.runtime.io.gray import Pixels, as_pixels
from cornersmith.runtime.io.sources import PICTURE_SUFFIXES

Sequences = ImageSequence | StrPath | Iterable[ImageSequence | StrPath]

# A layout names its homographies and its pictures; the group is the picture's number.
_PLANAR = ((r"H1to(\d+)p(?:\.txt)?", r"img(\d+)"), (r"H_1_(\d+)(?:\.txt)?", r"(\d+)"))
_WARP = re.compile(r"warp_(\d+)_(\d+)\.(?:warp|npy)")
_FRAME = r"frame_(\d+)"
_HPATCHES_GROUPS = {"i_": "illumination", "v_": "viewpoint"}
_SEARCH_DEPTH = 3
LAYOUTS = (
    "img1.ppm with H1to2p (Oxford), 1.ppm with H_1_2 (HPatches), "
    "or frames/frame_0.pgm with warps/warp_0_1.warp (Cambridge)"
)


@dataclass(frozen=True)
class _WarpFile:
    """A per-pixel warp that is read when used, as those of one set would fill a gigabyte."""

    path: Path
    source: Size
    size: Size

    def read(self) -> PixelWarp:
        table = read_array(self.path) if self.path.suffix == ".npy" else _numbers(self.path)
        width, height = self.source
        lines = (width * height, height, 1)  # a line for each pixel, for each row or for all
        if table.shape not in ((height, width, 2), *((n, 2 * width * height // n) for n in lines)):
            raise ValueError(
                f"{self.path} must hold an x and a y for each of {width}x{height} pixels, "
                f"but has shape {table.shape}"
            )
        return PixelWarp(table.reshape(height, width, 2), self.size)

    def __call__(self, xy: Points) -> Points:
        return self.read()(xy)


def with_warps_read(sequence: ImageSequence) -> ImageSequence:
    """Return a sequence that holds its per-pixel warps, for work that uses them many times."""
    warps = dict(sequence.warps)
    for pair, warp in warps.items():
        if isinstance(warp, _WarpFile):
            warps[pair] = PixelWarp(warp.read().table.astype(np.float32), warp.size)
    return replace(sequence, warps=warps)


def read_array(path: Path) -> NDArray[np.float64]:
    """Read a .npy file. Mapping it first refuses pickles, and headers that overstate its size."""
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy remarks on damaged headers
            mapped = np.lib.format.open_memmap(path, "r")
        return np.asarray(mapped).astype(np.float64, casting="same_kind")
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        raise ValueError(f"{path} is not an array of numbers: {error!r:.200}") from None


def _numbers(path: Path) -> NDArray[np.float64]:
    try:
        with warnings.catch_warnings(action="ignore"):  # the caller reports an empty file
            return np.loadtxt(path, encoding="utf-8-sig", ndmin=2)
    except ValueError as error:
        raise ValueError(f"{path} is not UTF-8 rows of numbers between spaces: {error}") from None


def _numbered(folder: Path, pattern: str) -> dict[int, Path]:
    found = ((re.fullmatch(pattern, path.name), path) for path in sorted(folder.iterdir()))
    return dict(sorted((int(match[1]), path) for match, path in found if match))


def _pictures(folder: Path, stem: str, numbers: list[int]) -> list[Pixels]:
    suffixes = "|".join(map(re.escape, PICTURE_SUFFIXES))
    files = _numbered(folder, f"{stem}(?i:{suffixes})")
    if missing := [number for number in numbers if number not in files]:
        name = stem.replace(r"(\d+)", str(missing[0]))
        raise ValueError(f"{folder} lacks the picture {name}, which a warp refers to")
    return [as_pixels(files[number]) for number in numbers]


def _warp_files(folder: Path) -> dict[tuple[int, int], Path]:
    files = sorted((folder / "warps").glob("warp_*"))
    found = ((_WARP.fullmatch(path.name), path) for path in files)
    pairs = {(int(match[1]), int(match[2])): path for match, path in found if match}
    return {(i, j): path for (i, j), path in pairs.items() if i != j}


def _is_sequence(folder: Path) -> bool:
    return any(_numbered(folder, matrix) for matrix, _ in _PLANAR) or bool(_warp_files(folder))


def read_sequence(folder: StrPath) -> ImageSequence:
    """Read one folder in the Oxford, HPatches or Cambridge layout. Any picture format will do."""
    folder = Path(folder)
    name = folder.resolve().name
    for matrix, stem in _PLANAR:
        files = {number: path for number, path in _numbered(folder, matrix).items() if number > 1}
        if files:
            matrices = [checked_homography(_numbers(path), str(path)) for path in files.values()]
            views = _pictures(folder, stem, [1, *files])
            return ImageSequence.planar(name, views, matrices, _HPATCHES_GROUPS.get(name[:2], ""))
    if not (tables := _warp_files(folder)):
        raise ValueError(f"{folder} is not a sequence, which holds {LAYOUTS}")
    numbers = sorted({number for pair in tables for number in pair})
    images = _pictures(folder / "frames", _FRAME, numbers)
    sizes = dict(zip(numbers, map(size_of, images), strict=True))
    warps = {
        (numbers.index(i), numbers.index(j)): _WarpFile(path, sizes[i], sizes[j])
        for (i, j), path in tables.items()
    }
    return ImageSequence(name, tuple(images), warps)


def sequence_folders(folder: Path, depth: int = _SEARCH_DEPTH) -> list[Path]:
    """List the sequences in a folder: itself, or those up to `depth` levels below it."""
    if not folder.is_dir():
        return []
    if _is_sequence(folder):
        return [folder]
    children = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return [found for child in children if depth for found in sequence_folders(child, depth - 1)]


def read_sequences(folder: StrPath) -> Iterator[ImageSequence]:
    """Lazily read a sequence's folder, or every sequence below a folder."""
    if not Path(folder).exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(folder))
    if not (folders := sequence_folders(Path(folder))):
        raise ValueError(f"there is no sequence in {folder}: a sequence's folder holds {LAYOUTS}")
    return map(read_sequence, folders)


def each_sequence(sequences: Sequences) -> Iterator[ImageSequence]:
    """Yield one sequence or several, reading those given as folders, and refuse none at all."""
    count = 0
    for each in each_source(sequences):
        count += 1
        if isinstance(each, str | os.PathLike):
            yield from read_sequences(each)
        elif isinstance(each, ImageSequence):
            yield each
        else:
            raise TypeError(
                "expected sequences, as render_sequence makes of a photo, or their folders, "
                f"not {type(each).__name__}"
            )
    if not count:
        raise ValueError("there are no sequences to evaluate on")
