"""Several views of one scene, and the warps between them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from cornersmith.evaluation.warps import (
    Matrix,
    PlanarWarp,
    Points,
    Warp,
    checked_homography,
    clipped,
    size_of,
)
from cornersmith.runtime.io.gray import ImageLike, Pixels, as_pixels


@dataclass(frozen=True, eq=False)
class Pair:
    """Two views. `warp(xy)` takes points of the first to the second, or to NaN if unseen there."""

    first: Pixels
    second: Pixels
    warp: Warp


@dataclass(frozen=True, eq=False)
class ImageSequence:
    """Views of one scene.

    Attributes:
        name: What tables call it.
        images: Two or more gray pictures.
        warps: `warps[i, j]` takes (N, 2) points of `images[i]` to `images[j]`, or to NaN.
        homographies: From the first picture to each later one; empty unless the scene is flat.
        group: The kind of sequence, by which a table of many is summed up.
    """

    name: str
    images: tuple[Pixels, ...] = field(repr=False)
    warps: Mapping[tuple[int, int], Warp] = field(repr=False)
    homographies: tuple[Matrix, ...] = field(default=(), repr=False)
    group: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "images", tuple(map(as_pixels, self.images)))
        if not self.warps:
            raise ValueError(f"the sequence {self.name} needs two pictures and a warp between them")
        if not all(map(callable, self.warps.values())):
            raise TypeError("a warp is a function of points: give matrices to ImageSequence.planar")
        if not all(image.size for image in self.images):
            raise ValueError(f"the sequence {self.name} holds an empty picture")
        if unknown := set(self.warps) - set(permutations(range(len(self.images)), 2)):
            raise ValueError(
                f"the sequence {self.name} has {len(self.images)} pictures, "
                f"so it cannot have the warp {unknown.pop()}"
            )

    @classmethod
    def planar(
        cls,
        name: str,
        images: Iterable[ImageLike],
        homographies: Iterable[ArrayLike],
        group: str = "",
    ) -> "ImageSequence":
        """Join views of a plane, given the homography from the first to each later one."""
        views = tuple(map(as_pixels, images))
        later = tuple(map(checked_homography, homographies))
        if len(later) != len(views) - 1:
            raise ValueError(
                f"the sequence {name} has {len(views)} pictures and {len(later)} homographies, "
                "but needs one homography for each picture after the first"
            )
        into = (np.eye(3), *later)
        warps = {
            (i, j): PlanarWarp(into[j] @ np.linalg.inv(into[i]), size_of(views[j]))
            for i, j in permutations(range(len(views)), 2)
        }
        return cls(name, views, warps, later, group)

    @property
    def first(self) -> Pixels:
        return self.images[0]

    @property
    def views(self) -> tuple[Pixels, ...]:
        """The pictures after the first, to which `homographies` lead."""
        return self.images[1:]

    def carry(self, start: int, end: int, xy: Points) -> Points:
        """Take points from one view to another. Those that land outside it become NaN."""
        return clipped(np.asarray(self.warps[start, end](xy), float), size_of(self.images[end]))

    def pairs(self) -> Iterator[Pair]:
        """Yield every ordered pair of views that has a warp."""
        for (i, j), warp in self.warps.items():
            yield Pair(self.images[i], self.images[j], warp)
