"""Chooses a quota of corners: the best, an even cover, or the best that keep their distance."""

from collections.abc import Callable
from functools import partial

from cornersmith.runtime.arguments import DEFAULT_THRESHOLD, in_image_units
from cornersmith.runtime.detection.corners import Corners
from cornersmith.runtime.detection.scan import select
from cornersmith.runtime.detection.spacing import Spacing
from cornersmith.runtime.io.gray import Pixels

Find = Callable[..., Corners]  # takes a threshold, and perhaps a quota

# An even cover reaches into faint regions, but not down to sensor noise while it has a choice.
_SPREAD_THRESHOLD = 5
_SPREAD_CHOICES = 2
_FLOORS = (DEFAULT_THRESHOLD, 14, 10, 7, 5, 3, 1, 0)


def _fill(
    find_best: Callable[[int], Corners], spacing: Spacing, pixels: Pixels, quota: int
) -> Corners:
    """Thin ever more of the best corners until the quota is full.

    A corner's fate depends only on better ones, so this equals thinning them all.
    """
    wanted = spacing.likely_needed(quota)
    while True:
        choices = find_best(wanted)
        corners = spacing.thin(choices, pixels, quota)
        if len(corners) == quota or len(choices) < wanted:
            return corners
        wanted *= 8


def choose(
    find: Find,
    pixels: Pixels,
    spacing: Spacing | None,
    quota: int,
    spread: bool,
    threshold: int | None,
) -> Corners:
    """Return `quota` corners, none of them below the threshold."""
    if not spread:
        if spacing:
            return _fill(partial(find, threshold or 0), spacing, pixels, quota)
        return find(threshold or 0, quota)
    floor = in_image_units(_SPREAD_THRESHOLD, pixels) if threshold is None else threshold
    choices = find(floor)
    if spacing:
        corners = spacing.thin(choices, pixels, quota, spread=True)
        if threshold is None and len(corners) < quota:
            return spacing.thin(find(0), pixels, quota, spread=True)
        return corners
    if threshold is None and len(choices) < _SPREAD_CHOICES * quota:
        choices = find(0, _SPREAD_CHOICES * quota)
    return select(choices, pixels, quota, spread=True)


def lower_until_full(
    choose_from: Callable[[int], Corners], pixels: Pixels, quota: int, spread: bool
) -> Corners:
    """Try ever lower thresholds, for a tree that is not monotone and may find little at 0."""
    tried = []
    for floor in _FLOORS[1:] if spread else _FLOORS:
        tried.append(choose_from(in_image_units(floor, pixels)))
        if len(tried[-1]) == quota:
            break
    return max(tried, key=len)
