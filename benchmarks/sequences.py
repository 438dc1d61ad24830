"""Picture sequences with published homographies, laid out as Oxford's and HPatches' are."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

import cornersmith as cs
from cornersmith.runtime.io.gray import Pixels

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Sequence:
    """A first picture, later views of it, and the homography from the first to each."""

    name: str
    first: Pixels
    views: list[Pixels]
    homographies: list[Matrix]


def sequences(data: Path | None) -> Iterator[Sequence]:
    """Yield each sequence in DATA/sequences: img1.png, img2.png... and H1to2p..."""
    for first in sorted(data.glob("sequences/*/img1.png")) if data else ():
        folder = first.parent
        numbers = range(2, 2 + len(list(folder.glob("H1to*p"))))
        views = [cs.read_image(folder / f"img{number}.png") for number in numbers]
        matrices = [np.loadtxt(folder / f"H1to{number}p") for number in numbers]
        yield Sequence(folder.name, cs.read_image(first), views, [m / m[2, 2] for m in matrices])


def outline(homography: Matrix, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Return where the four corner pixels of a picture of `shape` land."""
    right, bottom = shape[1] - 1, shape[0] - 1
    corners = np.array([[(0, 0), (right, 0), (right, bottom), (0, bottom)]], float)
    return cv2.perspectiveTransform(corners, homography)[0]


def outline_error(found: Matrix | None, truth: Matrix, shape: tuple[int, ...]) -> float:
    """Return the mean distance in pixels between two outlines' corners; infinite for None."""
    if found is None:
        return np.inf
    return float(np.linalg.norm(outline(found, shape) - outline(truth, shape), axis=1).mean())
