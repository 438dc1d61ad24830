"""A compiled detector, its options and their defaults."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from cornersmith.generated._native import lib
from cornersmith.runtime.arguments import as_mask, threshold_for, whole_number
from cornersmith.runtime.detection.choosing import choose, lower_until_full
from cornersmith.runtime.detection.corners import Corners
from cornersmith.runtime.detection.scan import scan
from cornersmith.runtime.detection.spacing import spacing_for
from cornersmith.runtime.io.gray import MAX_PIXELS, ImageLike, as_pixels
from cornersmith.runtime.native import backend_code, with_adjacent_pixels

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_ARC_LENGTHS = range(9, 13)
SHIPPED = (*(f"fast{n}" for n in _ARC_LENGTHS), "fast-er")
_TIES = {"break": lib.CS_BREAK_TIES, "drop": lib.CS_DROP_TIES}
_KEEP_ALL = lib.CS_KEEP_ALL


class Detector:
    """A compiled tree, from `Detector.named` or `compile_tree`. Threads may share one."""

    def __init__(self, kernels: Any, recipe: tuple[Callable[..., Detector], tuple[Any, ...]]):
        """Wrap a `cs_detector *`. Pickling stores `recipe`, the call that makes it again."""
        self._kernels = kernels
        self._recipe = recipe
        self._is_monotone = lib.cs_detector_is_monotone(kernels)

    def __reduce__(self) -> tuple[Callable[..., Detector], tuple[Any, ...]]:
        return self._recipe

    @staticmethod
    def named(name: str) -> Detector:
        """Return a shipped detector: "fast9" to "fast12", or "fast-er"."""
        if name not in SHIPPED:
            names = ", ".join(SHIPPED)
            raise ValueError(f"no detector is named {name!r}; choose from {names}")
        return _BY_NAME[name]

    def detect(
        self,
        image: ImageLike,
        threshold: int | None = None,
        nonmax: bool = True,
        ties: str = "break",
        mask: ImageLike | None = None,
        max_corners: int | None = None,
        spread: bool = False,
        backend: str = "auto",
        threads: int = 1,
        min_distance: float | None = None,
        avoid: ArrayLike | None = None,
    ) -> Corners:
        """Find the corners of a gray image. The options are those of `cornersmith.detect`."""
        pixels = as_pixels(image)
        if ties not in ("break", "drop"):
            raise ValueError(f'ties must be "break" or "drop", not {ties!r}')
        if mask is not None:
            mask = with_adjacent_pixels(as_mask(mask, pixels.shape))
        if type(threads) is not int or threads < 1:
            threads = whole_number("threads", threads, 1)
        suppression = _TIES[ties] if nonmax else _KEEP_ALL
        search = (self._kernels, pixels, mask, backend_code(backend), suppression, threads)
        spacing = None
        if min_distance is not None or avoid is not None:
            spacing = spacing_for(min_distance, avoid, pixels.shape)
        if max_corners is None:
            if spread:
                raise ValueError("spread=True needs max_corners, the number of corners to spread")
            corners = scan(search, threshold_for(threshold, pixels))
            return spacing.thin(corners, pixels, len(corners)) if spacing else corners

        quota = min(whole_number("max_corners", max_corners, 0), MAX_PIXELS)
        choose_from = partial(choose, partial(scan, search), pixels, spacing, quota, spread)
        if threshold is not None:
            return choose_from(threshold_for(threshold, pixels))
        if self._is_monotone:
            return choose_from(None)
        return lower_until_full(choose_from, pixels, quota, spread)


_BY_NAME = {
    name: Detector(getattr(lib, f"cs_{name.replace('-', '_')}")(), (Detector.named, (name,)))
    for name in SHIPPED
}
_BY_ARC_LENGTH = {n: _BY_NAME[f"fast{n}"] for n in _ARC_LENGTHS}


def detect(
    image: ImageLike,
    threshold: int | None = None,
    n: int = 9,
    nonmax: bool = True,
    ties: str = "break",
    mask: ImageLike | None = None,
    max_corners: int | None = None,
    spread: bool = False,
    backend: str = "auto",
    threads: int = 1,
    min_distance: float | None = None,
    avoid: ArrayLike | None = None,
) -> Corners:
    """Find the FAST corners of a gray image (Rosten and Drummond, 2006).

    Args:
        image: A 2-D uint8 or uint16 array with any strides, a PIL image or a path.
        threshold: A ring pixel counts when it differs from the centre by more than this, in the
            image's units. None means 20 for uint8, and the same share of the actual range for
            uint16. With `max_corners` it is a floor, and None means none.
        n: The length of the arc, 9 to 12. For 7 to 16, see `train_tree` and `compile_tree`.
        nonmax: Keep only the corners that score highest among their eight neighbours.
        ties: Of neighbours with equal scores, "break" keeps the one with most contrast to its
            ring, and "drop" keeps none, as OpenCV does.
        mask: Zero where no corner is wanted. It applies after suppression and before the quota.
        max_corners: Return the best this many, or all if the image has fewer.
        spread: Choose the `max_corners` so that they cover the image evenly.
        backend: One of `backends()`. All give the same result.
        threads: Share a large image between this many threads, with the same result.
        min_distance: Take corners best first, passing over each that is closer than this to one
            already taken or to a point of `avoid`. It applies before the quota. None means 10
            pixels if `avoid` is given, and otherwise no limit.
        avoid: (N, 2) or (N, 1, 2) points that are already tracked. Rows with NaN are ignored.
    """
    if n not in _BY_ARC_LENGTH:
        raise ValueError(
            f"n must be from 9 to 12, not {n!r}; train_tree and compile_tree serve 7 to 16"
        )
    return _BY_ARC_LENGTH[n].detect(
        image, threshold, nonmax, ties, mask, max_corners, spread, backend, threads,
        min_distance, avoid,
    )  # fmt: skip
