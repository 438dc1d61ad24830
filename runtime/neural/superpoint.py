"""SuperPoint's features, from the shipped model or from a checkpoint."""

from __future__ import annotations

from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cornersmith import generated
from cornersmith.runtime.arguments import as_mask, whole_number
from cornersmith.runtime.features.features import Features
from cornersmith.runtime.io.atomic import StrPath
from cornersmith.runtime.io.gray import ImageLike, as_pixels
from cornersmith.runtime.neural.extra import require_extra
from cornersmith.runtime.neural.peaks import Heat, find_peaks

if TYPE_CHECKING:
    from cornersmith.runtime.neural.inference import Engine

SHIPPED = Path(generated.__file__).with_name("superpoint.safetensors")


class SuperPoint:
    """A network that finds points and describes them. Threads may share one.

    Args:
        weights: A safetensors or PyTorch file in the Magic Leap or Hugging Face layout, or a
            Hugging Face folder. None means the shipped slim model.
        device: "cpu", "cuda", "cuda:1", "mps"... "auto" takes a GPU if there is one.
        threshold: The least score of a point, from 0 to 1.
        distance: A point is the hottest pixel within this many along both axes.
        border: No point lies closer to the edge.
        subpixel: Place and score a point by the 3×3 pixels of heat around it. False gives the
            whole pixels and single probabilities of the published code.

    Attributes:
        recipe: The weights' fingerprint and, if Cornersmith trained them, how and on what.
    """

    def __init__(
        self,
        weights: StrPath | None = None,
        *,
        device: str = "auto",
        threshold: float = 0.005,
        distance: int = 4,
        border: int = 4,
        subpixel: bool = True,
    ) -> None:
        require_extra()
        from cornersmith.runtime.neural.checkpoints import identify, load_weights
        from cornersmith.runtime.neural.inference import Engine

        if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
            raise ValueError(f"threshold must be a probability from 0 to 1, not {threshold!r}")
        self._rules: tuple[float, int, int] = (
            float(threshold),
            whole_number("distance", distance, 1),
            whole_number("border", border, 0),
        )
        self._subpixel: bool = subpixel
        tensors, recipe = load_weights(SHIPPED if weights is None else weights)
        self.recipe: dict[str, Any] = identify(tensors, recipe)
        self._engine: Engine = Engine(tensors, device)

    @property
    def device(self) -> str:
        """Where the network runs."""
        return str(self._engine.network.device)

    def extract(
        self, image: ImageLike, max_features: int | None = 500, *, mask: ImageLike | None = None
    ) -> Features:
        """Return the best `max_features` points, or all for None, with unit float32 descriptors.

        Points come best first, with angle 0, level 0 and scale 1. `mask` is zero where no point
        is wanted, and applies before the quota.
        """
        if not self._engine.network.descriptor_size:
            raise ValueError(
                "these weights are a MagicPoint's, which has no descriptors: "
                "use detect, or give it some with train-superpoint"
            )
        return self._find(image, max_features, mask, describe=True)

    def detect(
        self, image: ImageLike, max_features: int | None = 500, *, mask: ImageLike | None = None
    ) -> Features:
        """Return the points of `extract` alone: their descriptors have length 0."""
        return self._find(image, max_features, mask, describe=False)

    def heat_map(self, image: ImageLike) -> Heat:
        """Return each pixel's probability of being a corner."""
        return self._engine.run(as_pixels(image), describe=False)[0]

    def _find(
        self, image: ImageLike, quota: int | None, mask: ImageLike | None, *, describe: bool
    ) -> Features:
        pixels = as_pixels(image)
        if quota is not None:
            quota = whole_number("max_features", quota, 0)
        allowed = None if mask is None else as_mask(mask, pixels.shape)
        heat, descriptors_at = self._engine.run(pixels, describe=describe)
        if pixels.size and pixels.min() == pixels.max():
            heat[:] = 0  # the convolutions' padding gives even a blank picture faint corners
        xy, score = find_peaks(heat, *self._rules, subpixel=self._subpixel)
        if allowed is not None:
            x, y = np.rint(xy).astype(np.intp).T
            kept = allowed[y, x] != 0
            xy, score = xy[kept], score[kept]
        return _upright(xy[:quota], score[:quota], descriptors_at(xy[:quota]))


def _upright(xy: NDArray[Any], score: NDArray[Any], descriptors: NDArray[Any]) -> Features:
    zeros = np.zeros(len(xy), np.float32)
    return Features(xy, zeros, zeros.astype(np.int32), zeros + 1, score, descriptors)
