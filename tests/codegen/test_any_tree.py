"""Every back end of any compiled tree equals a plain walk."""

from functools import cache

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.codegen.trees.model import Leaf, Question
from cornersmith.codegen.trees.ring import RING
from support.any_trees import random_tree, run_scores
from support.pictures import photo, speckle
from support.ring_patterns import shipped_tree
from support.segment_test import MODES, assert_corners, suppressed

TREES = {
    "large": random_tree(3, radius=7, width=500),
    "small": random_tree(1, radius=2),
    "flat is a corner": cs.Tree.over([(1, 0)], [Question(0, Leaf.NOT_CORNER, *[Leaf.CORNER] * 2)]),
}


@cache
def compiled(name):
    return cs.compile_tree(TREES[name])


@cache
def cases(name):
    border = TREES[name].border
    widths = [2 * border + inner for inner in (0, 1, 8, 15, 33, 64, 65, 140)]
    images = [speckle(2 * border + 5, width, width) for width in widths]
    images += [speckle(50, 2 * border + 35, 0, np.uint16), photo("camera")[150:200, 200:290]]
    images += [images[-2], images[-1][::-1], images[-3], images[-3]]
    thresholds = (20, 0, 1, 30, 100, 20, 5, 20, 5000, 8, 0, 0, 254, 255)
    return [
        (image, threshold, run_scores(TREES[name], image, threshold))
        for image, threshold in zip(images, thresholds, strict=True)
    ]


def test_the_trees_try_what_they_should():
    large = TREES["large"]
    assert large.node_count > 700
    image, threshold, scores = cases("large")[9]
    later = run_scores(large, image, threshold + 5)
    assert ((later > 0) & (scores < 0)).any()
    assert 0.02 < (scores > threshold).mean() < 0.9


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", TREES)
def test_corners_and_scores_equal_a_plain_walk(name, mode, backend):
    for image, threshold, scores in cases(name):
        found = compiled(name).detect(image, threshold, backend=backend, **mode)
        assert_corners(found, suppressed(image, scores, threshold, **mode))


def test_a_tie_with_no_contrast_keeps_its_first_pixel(backend):
    found = compiled("flat is a corner").detect(np.zeros((9, 80), np.uint8), backend=backend)
    assert found.xy.tolist() == [[3, 3]]


@pytest.mark.parametrize("name", ["large", "small"])
def test_a_quota_keeps_the_best_of_the_same_corners(name, backend):
    image = np.tile(photo("camera"), (2, 1))
    mask = speckle(*image.shape) > 1
    every = compiled(name).detect(image, 9, mask=mask, backend="tree")
    assert mask[every.xy[:, 1], every.xy[:, 0]].all()
    options = {"mask": mask, "backend": backend}
    assert_corners(compiled(name).detect(image, 9, threads=2, **options), every)
    best = compiled(name).detect(image, 9, max_corners=300, **options)
    assert sorted(best.score) == sorted(every.score)[-300:]
    assert_corners(compiled(name).detect(image, 9, max_corners=300, threads=2, **options), best)
    spread = compiled(name).detect(image, 9, max_corners=300, spread=True, **options)
    assert len(spread) == 300
    rows = {*map(tuple, np.c_[every.xy, every.score].tolist())}
    for some in (best, spread):
        assert {*map(tuple, np.c_[some.xy, some.score].tolist())} <= rows


def test_fast_as_a_tree_over_offsets_is_fast_and_fills_its_quota(backend):
    detector, image = cs.compile_tree(cs.Tree.over(RING, shipped_tree(9).nodes)), photo("camera")
    assert_corners(detector.detect(image, backend=backend), cs.detect(image))
    faint = image // 8
    assert len(cs.detect(faint)) < 400
    assert_corners(
        detector.detect(faint, max_corners=400, backend=backend), cs.detect(faint, max_corners=400)
    )
    assert len(detector.detect(faint, max_corners=400, spread=True, backend=backend)) == 400
