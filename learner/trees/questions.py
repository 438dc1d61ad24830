"""Measures a tree's cost: the pixels that it reads to classify a pixel."""

import numpy as np

from cornersmith.codegen.trees.model import Leaf, Tree
from cornersmith.codegen.trees.walking import walk
from cornersmith.learner.trees.patterns import BRIGHTER, DARKER, PatternCounts, Tally, masks
from cornersmith.runtime.arguments import threshold_for
from cornersmith.runtime.io.gray import ImageLike, as_pixels


def questions_per_pixel(tree: Tree, image: ImageLike, threshold: int | None = None) -> float:
    """Return the mean number of questions that `tree` asks, over the pixels inside its border.

    `threshold` is as in `detect`. An image with no such pixel gives 0.
    """
    if not isinstance(tree, Tree):
        raise TypeError(f"tree must be a Tree, not {type(tree).__name__}")
    pixels = as_pixels(image)
    if tree.n is None:
        walked = walk(tree, pixels, threshold_for(threshold, pixels))
        return int(walked.visits.sum()) / max(1, int(walked.visits[0]))
    tally = Tally()
    tally.add(pixels, threshold_for(threshold, pixels))
    return mean_questions(tree, tally.counts())


def mean_questions(tree: Tree, patterns: PatternCounts) -> float:
    """Return the mean number of questions that `tree` asks about the counted patterns."""
    # A node has a slot for each digit, which holds the first slot of the child, or 0 for a leaf.
    bits = np.repeat([1 << node.pixel for node in tree.nodes], 3).astype(np.uint16)
    onward = np.array(
        [
            0 if isinstance(child, Leaf) else 3 * child
            for node in tree.nodes
            for child in (node.similar, node.darker, node.brighter)
        ]
    )
    asked = 0
    for chunk in patterns.chunks():
        (darker, brighter), counts = masks(chunk.codes), chunk.counts
        slots = np.zeros(len(counts), np.intp)
        while len(slots):
            asked += int(counts.sum(dtype=np.uint64))
            bit = bits.take(slots)
            digits = (darker & bit != 0) * np.uint8(DARKER)
            digits += (brighter & bit != 0) * np.uint8(BRIGHTER)
            slots = onward.take(slots + digits)
            going = np.flatnonzero(slots != 0)
            slots, counts = slots.take(going), counts.take(going)
            darker, brighter = darker.take(going), brighter.take(going)
    return asked / max(1, patterns.total)
