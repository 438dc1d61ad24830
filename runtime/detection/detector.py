"""A compiled detector, its options and their defaults."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.arguments import as_mask, threshold_for, whole_number
from cornersmith.runtime.detection.choosing import choose, lower_until_full
from cornersmith.runtime.detection.corners import Corners
from cornersmith.runtime.detection.scan import scan, scan_packed
from cornersmith.runtime.detection.spacing import spacing_for
from cornersmith.runtime.io.gray import ImageLike, as_pixels
from cornersmith.runtime.native import backend_code, c_image

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_ARC_LENGTHS = {n: f"fast{n}" for n in range(9, 13)}
SHIPPED = (*_ARC_LENGTHS.values(), "fast-er")
_TIES = {"break": lib.CS_BREAK_TIES, "drop": lib.CS_DROP_TIES}
_KEEP_ALL = lib.CS_KEEP_ALL
_NO_MASK = (ffi.NULL, 0)


class Detector:
    """A compiled tree, from `Detector.named` or `compile_tree`. Threads may share one."""

    def __init__(self, kernels: Any, recipe: tuple[Callable[..., Detector], tuple[Any, ...]]):
        """Wrap a `cs_detector *`. Pickling stores `recipe`, the call that makes it again."""
        self._kernels = kernels
        self._recipe = recipe

    def __reduce__(self) -> tuple[Callable[..., Detector], tuple[Any, ...]]:
        return self._recipe

    @staticmethod
    def named(name: str) -> Detector:
        """Return a shipped detector: "fast9" to "fast12", or "fast-er"."""
        if name not in SHIPPED:
            names = ", ".join(SHIPPED)
            raise ValueError(f"no detector is named {name!r}; choose from {names}")
        return _shipped(name)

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
        code, suppression = backend_code(backend), _TIES[ties] if nonmax else _KEEP_ALL
        if max_corners is None:
            if spread:
                raise ValueError("spread=True needs max_corners, the number of corners to spread")
            threshold = threshold_for(threshold, pixels)
            if threads == 1 and mask is None and min_distance is None and avoid is None:
                corners = scan_packed(self._kernels, pixels, code, threshold, suppression)
                if corners is not None:
                    return corners

        view, pixels = c_image(pixels)
        rules = (code, suppression, _NO_MASK)
        if mask is not None:
            mask_view, mask = c_image(as_mask(mask, pixels.shape))
            rules = (code, suppression, (mask_view.pixels, mask_view.stride))
        find = partial(scan, self._kernels, view, rules, whole_number("threads", threads, 1))
        spacing = spacing_for(min_distance, avoid, pixels.shape)
        if max_corners is None:
            assert threshold is not None
            corners = find(threshold)
            return spacing.thin(corners, view.bits, len(corners)) if spacing else corners

        quota = whole_number("max_corners", max_corners, 0)
        choose_from = partial(choose, find, pixels, view, spacing, quota, spread)
        if threshold is not None:
            return choose_from(threshold_for(threshold, pixels))
        if lib.cs_detector_is_monotone(self._kernels):
            return choose_from(None)
        return lower_until_full(choose_from, pixels, quota, spread)


@cache
def _shipped(name: str) -> Detector:
    return Detector(getattr(lib, f"cs_{name.replace('-', '_')}")(), (Detector.named, (name,)))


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
    if n not in _ARC_LENGTHS:
        raise ValueError(
            f"n must be from 9 to 12, not {n!r}; train_tree and compile_tree serve 7 to 16"
        )
    return _shipped(_ARC_LENGTHS[n]).detect(
        image, threshold, nonmax, ties, mask, max_corners, spread, backend, threads,
        min_distance, avoid,
    )  # fmt: skip
