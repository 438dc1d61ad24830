"""Clusters the patches of many views into features, and learns the levels that each seldom has."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import lib
from cornersmith.learner.targets.views import Sample
from cornersmith.runtime.geometry.warping import project
from cornersmith.runtime.targets.records import FEATURE, Records

_RARE = 0.05
_RADIUS2 = 5  # squared: a corner within about 2 px of a feature joins it
_SECTORS = 36
_SECTOR_WEIGHTS = (4, 3, 2)  # by distance: it must also point within about 25 degrees
_DIRECTIONS = 2  # that one corner may have
_FEWEST_PATCHES = 5
_MOST_PATCHES = 255  # counts are summed in bytes
_REGIONS = 4  # along each side
_CROWDING = 0.6
_USUAL_RARITY, _LEAST_RARITY = 150, 60  # of a feature's 320 bits


@dataclass(frozen=True)
class Learned:
    """Features, the most useful first."""

    features: Records
    code_odds: NDArray[np.uint8]


def _spots(sample: Sample) -> NDArray[np.intp]:
    """Number the places where corners gather. Return each patch's place, or -1."""
    height, width = (side + 8 for side in sample.raster.pixels.shape)
    cells = (np.rint(sample.xy).astype(np.intp) + 4) @ [1, width]
    counts = np.bincount(cells, minlength=height * width)
    occupied = np.flatnonzero(counts)
    offsets = sorted((x * x + y * y, y * width + x) for y in range(-3, 4) for x in range(-3, 4))
    density = np.zeros_like(counts)
    density[occupied] = sum((4 - d) * counts[occupied + offset] for d, offset in offsets if d <= 2)
    density[occupied] = density[occupied] * len(counts) + occupied  # no two are equal
    peaks = occupied[density[occupied] >= 2 * _FEWEST_PATCHES * len(counts)]
    for distance, offset in offsets[1:]:
        if distance <= _RADIUS2:
            peaks = peaks[density[peaks] > density[peaks + offset]]
    owner = np.full(len(counts), -1)
    for distance, offset in reversed(offsets):
        if distance <= _RADIUS2:
            owner[peaks + offset] = np.arange(len(peaks))
    return np.asarray(owner[cells])


def _turns(shapes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the rotation nearest to each 2×2 matrix, in whole circles."""
    sine, cosine = shapes[:, 1, 0] - shapes[:, 0, 1], shapes[:, 0, 0] + shapes[:, 1, 1]
    return np.arctan2(sine, cosine) / (2 * np.pi)


def _clusters(sample: Sample) -> NDArray[np.intp]:
    """Label patches that share a place, a bin and roughly a direction. The rest get -1."""
    spots = _spots(sample)
    placed = np.flatnonzero(spots >= 0)
    groups = spots[placed] * len(sample.bins) + sample.bin_of[placed]
    sectors = np.floor(_turns(sample.shapes[placed]) * _SECTORS).astype(np.intp) % _SECTORS
    labels = np.full(len(spots), -1)
    ring = np.zeros(_SECTORS, np.float32)
    for distance, weight in enumerate(_SECTOR_WEIGHTS):
        ring[[distance, -distance]] = weight
    kernel = np.array([np.roll(ring, sector) for sector in range(_SECTORS)])
    for _ in range(_DIRECTIONS):
        size = groups.max(initial=0) + 1
        counts = np.bincount(groups * _SECTORS + sectors, minlength=size * _SECTORS)
        modes = (counts.reshape(size, _SECTORS).astype(np.float32) @ kernel).argmax(axis=1)
        near = kernel[modes[groups], sectors] > 0
        labels[placed[near]] = labels.max(initial=-1) + 1 + groups[near]
        placed, groups, sectors = placed[~near], groups[~near], sectors[~near]
    return labels


def rank_within(groups: NDArray[Any]) -> NDArray[np.intp]:
    """Return how many earlier items share each item's group."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.intp)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _choose(sample: Sample, labels: NDArray[np.intp], quota: int) -> NDArray[np.intp]:
    """Return the labels seen most often, with a bias towards regions that have few."""
    counts = np.bincount(labels + 1, minlength=1)[1:]
    member = np.zeros(len(counts) + 1, np.intp)
    member[labels] = np.arange(len(labels))
    candidates = np.flatnonzero(counts >= _FEWEST_PATCHES)
    worth = np.array([each.merit / each.views for each in sample.bins])
    merit = (counts[candidates] - 2) * worth[sample.bin_of[member[candidates]]]
    order = np.argsort(-merit, kind="stable")
    regions = (sample.xy[member[candidates]] * _REGIONS // sample.raster.pixels.shape[::-1]).clip(0)
    crowding = rank_within((regions @ [1, _REGIONS + 1])[order]) * _REGIONS**2 / quota
    order = order[np.argsort(-merit[order] / (1 + _CROWDING * crowding), kind="stable")][:quota]
    return candidates[order]


def _bit_counts(words: NDArray[Any], starts: NDArray[np.intp]) -> NDArray[np.uint8]:
    """Count how often each bit is set, in each run of rows. Eight counts share a 64-bit sum."""
    little = np.ascontiguousarray(words, words.dtype.newbyteorder("<")).reshape(len(words), -1)
    bits = np.unpackbits(little.view(np.uint8), axis=1, bitorder="little")
    return np.add.reduceat(bits.view(np.uint64), starts).view(np.uint8)


def learn_features(sample: Sample, quota: int) -> Learned:
    """Return up to `quota` features of one scale."""
    labels = _clusters(sample)
    chosen = _choose(sample, labels, quota)
    features = np.zeros(len(chosen), FEATURE)
    if not len(chosen):
        return Learned(features, np.zeros((0, lib.CS_CODE_BITS), np.uint8))
    numbers = np.full(labels.max() + 2, -1, np.int16)
    numbers[chosen] = np.arange(len(chosen))
    owners = numbers[labels]
    members = np.argsort(owners, kind="stable")[np.count_nonzero(owners < 0) :]
    members = members[rank_within(owners[members]) < _MOST_PATCHES]
    counts = np.bincount(owners[members])
    starts, patches = counts.cumsum() - counts, sample.patches.take(members)

    # A few patches cannot show that the level beside a common one is rare, so each lends to it.
    seen = _bit_counts(patches["levels"], starts).reshape(-1, 5, 64).astype(np.float32)
    beside = np.pad(seen, ((0, 0), (1, 1), (0, 0)))
    total = counts[:, None, None]
    rare = seen + (beside[:, :-2] + beside[:, 2:]) / total < _RARE * total
    features["rare"] = np.packbits(rare, axis=2, bitorder="little").view("<u8")[..., 0]
    rarity = rare.sum(axis=(1, 2), dtype=int)
    # The more levels a feature rules out, the more a match with it means, and the more errors it
    # can forgive without letting strangers in.
    features["limit"] = np.clip(4.5 + 0.03 * (rarity - _USUAL_RARITY), 1, 12)
    features["strength"] = 100 + (rarity - _USUAL_RARITY) // 2

    xy = np.add.reduceat(sample.xy[members], starts) / counts[:, None]
    features["x"], features["y"] = project(sample.raster.to_own, xy).clip(-1, 1).T
    shapes = np.add.reduceat(sample.shapes[members], starts) / total
    fixed = np.rint(shapes * sample.raster.step * lib.CS_SHAPE_ONE).clip(-32767, 32767)
    features["shape"] = fixed.reshape(-1, 4)
    features["turn"] = np.rint(_turns(shapes) * lib.CS_TURNS) % lib.CS_TURNS

    ones = _bit_counts(patches["code"], starts)[:, : lib.CS_CODE_BITS]
    odds = 256 * (ones + 0.2) / (counts[:, None] + 0.4)
    useful = rarity >= _LEAST_RARITY
    return Learned(features[useful], odds.round().clip(1, 255).astype(np.uint8)[useful])
