"""A compiled detector, its options and their defaults."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.arguments import as_mask, whole_number
from cornersmith.runtime.detection.corners import Corners
from cornersmith.runtime.detection.scan import scan, select
from cornersmith.runtime.detection.spacing import Spacing, spacing_for
from cornersmith.runtime.io.gray import ImageLike, Pixels, as_pixels
from cornersmith.runtime.native import backend_code, c_image

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_ARC_LENGTHS = {n: f"fast{n}" for n in range(9, 13)}
_NAMES = (*_ARC_LENGTHS.values(), "fast-er")
_TIES = {"break": lib.CS_BREAK_TIES, "drop": lib.CS_DROP_TIES}
_DEFAULT_THRESHOLD = 20
# An even cover reaches into faint regions, but not down to sensor noise while it has a choice.
_SPREAD_THRESHOLD = 5
_SPREAD_CHOICES = 2
# A tree that is not monotone may find little at 0, so it tries these until its quota is full.
_FLOORS = (_DEFAULT_THRESHOLD, 14, 10, 7, 5, 3, 1, 0)


def _in_image_units(threshold: int, pixels: Pixels) -> int:
    """Return the same share of a 16-bit image's actual range as `threshold` is of 8 bits."""
    if pixels.itemsize == 1 or pixels.size == 0:
        return threshold
    return threshold * (int(pixels.max()) - int(pixels.min())) // 255


def _fill(find_best: Callable[[int], Corners], spacing: Spacing, bits: int, quota: int) -> Corners:
    """Thin ever more of the best corners until the quota is full.

    A corner's fate depends only on better ones, so this equals thinning them all.
    """
    wanted = spacing.likely_needed(quota)
    while True:
        choices = find_best(wanted)
        corners = spacing.thin(choices, bits, quota)
        if len(corners) == quota or len(choices) < wanted:
            return corners
        wanted *= 8


def _choose(
    find: Callable[[int, int | None], Corners],
    pixels: Pixels,
    view: Any,
    spacing: Spacing | None,
    quota: int,
    spread: bool,
    threshold: int | None,
) -> Corners:
    """Return `quota` corners, given `find(threshold, quota)`."""
    if not spread:
        if spacing:
            return _fill(partial(find, threshold or 0), spacing, view.bits, quota)
        return find(threshold or 0, quota)
    floor = _in_image_units(_SPREAD_THRESHOLD, pixels) if threshold is None else threshold
    choices = find(floor, None)
    if spacing:
        corners = spacing.thin(choices, view.bits, quota, spread=True)
        if threshold is None and len(corners) < quota:
            return spacing.thin(find(0, None), view.bits, quota, spread=True)
        return corners
    if threshold is None and len(choices) < _SPREAD_CHOICES * quota:
        choices = find(0, _SPREAD_CHOICES * quota)
    return select(choices, view, quota, spread=True)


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
        if name not in _NAMES:
            names = ", ".join(_NAMES)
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
        view, pixels = c_image(pixels)
        if ties not in ("break", "drop"):
            raise ValueError(f'ties must be "break" or "drop", not {ties!r}')
        if threshold is not None:
            threshold = whole_number("threshold", threshold, 0, (1 << view.bits) - 1)
        threads = whole_number("threads", threads, 1)
        code = backend_code(backend)
        spacing = spacing_for(min_distance, avoid, pixels.shape)
        rules = (_TIES[ties] if nonmax else lib.CS_KEEP_ALL, ffi.NULL, 0)
        if mask is not None:
            mask_view, mask = c_image(as_mask(mask, pixels.shape))
            rules = (rules[0], mask_view.pixels, mask_view.stride)

        def find(threshold: int, quota: int | None) -> Corners:
            return scan(self._kernels, view, (code, threshold, *rules), quota, threads)

        if max_corners is None:
            if spread:
                raise ValueError("spread=True needs max_corners, the number of corners to spread")
            if threshold is None:
                threshold = _in_image_units(_DEFAULT_THRESHOLD, pixels)
            corners = find(threshold, None)
            return spacing.thin(corners, view.bits, len(corners)) if spacing else corners

        quota = whole_number("max_corners", max_corners, 0)
        choose = partial(_choose, find, pixels, view, spacing, quota, spread)
        if threshold is not None or lib.cs_detector_is_monotone(self._kernels):
            return choose(threshold)
        tried = []
        for floor in _FLOORS[1:] if spread else _FLOORS:
            tried.append(choose(_in_image_units(floor, pixels)))
            if len(tried[-1]) == quota:
                break
        return max(tried, key=len)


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
    options = (threshold, nonmax, ties, mask, max_corners, spread, backend, threads)
    return _shipped(_ARC_LENGTHS[n]).detect(image, *options, min_distance, avoid)
