"""Puts a target together from what was learned, within a size if one is set."""

from dataclasses import replace

import numpy as np

from cornersmith.learner.targets.echoes import find_echoes
from cornersmith.learner.targets.features import Learned
from cornersmith.learner.targets.reference import Reference
from cornersmith.learner.targets.views import exposed
from cornersmith.runtime.targets import target_file
from cornersmith.runtime.targets.model import build_model
from cornersmith.runtime.targets.records import LAYER, Records
from cornersmith.runtime.targets.target import Target

_FEWEST_FEATURES = 8
_FEWEST_IN_A_LAYER, _FEWEST_IN_ALL = 4, 8
_THUMBNAIL_EXTENT = 170
_ADVICE_BYTES = 400  # of the file, which is measured before the target is rated
_SHRINKING = 0.9
_ESSENTIAL_LAYERS = (0, 1, 3)  # enough to align to a pixel or so
_ESSENTIAL_BLOCKS = 14


def _target(
    name: str,
    reference: Reference,
    scales: list[Learned],
    layers: dict[float, Records],
    echoes: Records,
) -> Target:
    table = np.zeros(len(layers), LAYER)
    table["step"], table["block_count"] = list(layers), [len(each) for each in layers.values()]
    table["first_block"] = table["block_count"].cumsum() - table["block_count"]
    return Target(
        name,
        reference.size,
        0,
        (),
        reference.bounds,
        np.concatenate([scale.features for scale in scales]),
        np.concatenate([scale.code_odds for scale in scales]),
        table,
        np.concatenate(list(layers.values())),
        echoes,
        np.zeros((0, 0), np.uint8),
    )


def _thinned(
    scales: list[Learned], layers: dict[float, Records], share: float
) -> tuple[list[Learned], dict[float, Records]]:
    """Keep about a share of each part. Fine scales and layers give way first: they serve only a
    target that overflows the frame, since the frame's pyramid shrinks any other."""
    counts = [
        int(len(scale.features) * share ** (0.6 + 0.1 * max(0, number - 3)))
        for number, scale in enumerate(scales)
    ]
    kept = {}
    for number, (step, blocks) in enumerate(layers.items()):
        count = int(len(blocks) * share ** (0.4 + 0.1 * number))
        if number in _ESSENTIAL_LAYERS or count >= 2 * _ESSENTIAL_BLOCKS:
            kept[step] = blocks[: max(count, _ESSENTIAL_BLOCKS)]
    return [
        Learned(scale.features[: max(count, 1)], scale.code_odds[: max(count, 1)])
        for scale, count in zip(scales, counts, strict=True)
    ], kept


def _size(target: Target) -> int:
    return max(len(target_file.encode(vars(target))) + _ADVICE_BYTES, build_model([target]).nbytes)


def assemble(
    name: str,
    reference: Reference,
    scales: list[Learned],
    layers: dict[float, Records],
    max_bytes: int | None,
) -> Target:
    """Return an unrated target. Scales and layers come coarsest first."""
    layers = {step: blocks for step, blocks in layers.items() if len(blocks) >= _FEWEST_IN_A_LAYER}
    corners = sum(len(scale.features) for scale in scales)
    if corners < _FEWEST_FEATURES or max(map(len, layers.values()), default=0) < _FEWEST_IN_ALL:
        raise ValueError(
            "the picture is too plain or too thin to be a target: it has almost no corners that "
            "can be seen from several viewpoints"
        )
    echoes = find_echoes(reference)
    target, share = _target(name, reference, scales, layers, echoes), 1.0
    while max_bytes is not None and (size := _size(target)) > max_bytes:
        share *= _SHRINKING * max_bytes / size
        target = _target(name, reference, *_thinned(scales, layers, share), echoes)

    raster = reference.raster(reference.extent / _THUMBNAIL_EXTENT)
    if max_bytes is not None and size + raster.pixels.size > max_bytes:
        return target
    return replace(target, thumbnail=exposed(raster.pixels, 1))
