from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.codegen.trees.smoothing import smoothed
from support.any_trees import as_read, random_tree
from support.pictures import photo, speckle
from support.ring_patterns import shipped_tree
from support.segment_test import assert_corners

PLAIN = random_tree(2, radius=6)
SMOOTHED = replace(PLAIN, smoothed=True)
compiled = cache(cs.compile_tree)


def noise(height, width, dtype):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (height, width), dtype, True)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_the_filter_is_the_binomial_with_halves_rounded_by_parity(dtype):
    for image in (noise(30, 41, dtype), speckle(20, 20, dtype=dtype), noise(2, 9, dtype)):
        np.testing.assert_array_equal(smoothed(image), as_read(SMOOTHED, image))


@pytest.mark.parametrize("options", [{}, {"nonmax": False}, {"max_corners": 50}, {"threads": 2}])
def test_a_smoothed_tree_finds_what_the_plain_one_does_in_a_smoothed_picture(backend, options):
    images = [noise(60, 14 + inner, np.uint8) for inner in (1, 16, 33, 64, 65)]
    images += [
        noise(90, 70, np.uint16),
        speckle(50, 99),
        speckle(50, 1100),
        np.tile(photo("camera"), (3, 1)).T,
    ]
    for image in images:
        found = compiled(SMOOTHED).detect(image, 3, backend=backend, **options)
        assert len(found) > 0
        inner = compiled(PLAIN).detect(smoothed(image)[1:-1, 1:-1], 3, **options)
        if "max_corners" in options:  # equal scores are ranked by position, which the crop moves
            assert sorted(found.score) == sorted(inner.score)
        else:
            assert_corners(found, (inner.xy + 1, inner.score))


def test_a_segment_test_cannot_be_smoothed():
    with pytest.raises(ValueError, match="has no n"):
        replace(shipped_tree(9), smoothed=True)
