"""A trained target, and its file."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import lib
from cornersmith.runtime.io.atomic import StrPath
from cornersmith.runtime.targets import target_file
from cornersmith.runtime.targets.records import Records, own_unit

_PATCH_RADIUS = 7


@dataclass(frozen=True, eq=False)
class Target:
    """A flat picture that a `Locator` can find. It comes from `train_target` or `Target.load`.

    Attributes:
        name: What `Found.name` will say.
        size: The reference's width and height in pixels.
        rating: From 0 to 100: the share of fresh, hard views in which it was located.
        advice: What holds the rating down, a sentence each. Empty for a good target.
    """

    name: str
    size: tuple[int, int]
    rating: int
    advice: tuple[str, ...]
    bounds: tuple[float, ...] = field(repr=False)  # of its mask: left, top, right and bottom
    features: Records = field(repr=False)
    code_odds: NDArray[np.uint8] = field(repr=False)  # how often, in 256ths, each bit is set
    layers: Records = field(repr=False)
    blocks: Records = field(repr=False)
    echoes: Records = field(repr=False)
    thumbnail: NDArray[np.uint8] = field(repr=False)  # to tell whether targets look alike

    def __post_init__(self) -> None:
        target_file.check(vars(self))

    @property
    def points(self) -> NDArray[np.float64]:
        """(N, 2): where the features lie, in reference pixels."""
        own = np.column_stack([self.features["x"], self.features["y"]]).astype(float)
        return np.asarray(own * own_unit(self.size) + (np.array(self.size) - 1) / 2)

    @property
    def radii(self) -> NDArray[np.float64]:
        """(N,): the radius of each feature's patch, in reference pixels."""
        areas = np.abs(np.linalg.det(self.features["shape"].reshape(-1, 2, 2) / lib.CS_SHAPE_ONE))
        radii: NDArray[np.float64] = np.sqrt(areas) * _PATCH_RADIUS * own_unit(self.size)
        return radii

    @property
    def outline(self) -> NDArray[np.float64]:
        """(4, 2): the reference's corner pixels, clockwise from its top left."""
        right, bottom = self.size[0] - 1, self.size[1] - 1
        return np.array([[0, 0], [right, 0], [right, bottom], [0, bottom]], float)

    def save(self, path: StrPath) -> None:
        """Write the target to a file, atomically."""
        target_file.write(path, vars(self))

    @staticmethod
    def load(path: StrPath) -> Target:
        """Read a target. A truncated or altered file raises ValueError."""
        fields = target_file.read(path)
        try:
            return Target(**fields)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path} is damaged: {error}") from None
