"""Random trees, and what any tree finds, written as the definition."""

import random

import numpy as np

import cornersmith as cs
from cornersmith.codegen.trees.model import Leaf, Question
from cornersmith.codegen.trees.offsets import disc


def random_tree(seed, radius=4, size=40):
    """Return a tree that is not monotone, and whose subtrees often have several parents."""
    rng = random.Random(seed)
    offsets = disc(radius)
    nodes, asked = [], []  # children first
    for _ in range(size):
        pixel = rng.randrange(len(offsets))
        usable = [i for i, below in enumerate(asked) if pixel not in below and len(below) < 60]
        picks = [
            usable[-min(len(usable), rng.randint(1, 2 + size // 8))]
            if usable and rng.random() < 0.75
            else rng.choice([Leaf.CORNER, Leaf.NOT_CORNER])
            for _ in range(3)
        ]
        asked.append({pixel}.union(*(asked[i] for i in picks if isinstance(i, int))))
        nodes.append(Question(pixel, *(size - 1 - i if isinstance(i, int) else i for i in picks)))
    return cs.Tree.over(offsets, nodes[::-1])


def plain_walk(tree, image, x, y, threshold):
    """Return whether (x, y) is a corner, and the number of questions asked."""
    at, asked = 0, 0
    while isinstance(at, int):
        node = tree.nodes[at]
        dx, dy = tree.offsets[node.pixel]
        change = int(image[y + dy, x + dx]) - int(image[y, x])
        at = node.children[1 + (change > threshold) - (change < -threshold)]
        asked += 1
    return at is Leaf.CORNER, asked


def inner_pixels(tree, image):
    height, width = image.shape
    border = tree.border
    return [(x, y) for y in range(border, height - border) for x in range(border, width - border)]


def run_scores(tree, image, threshold):
    """Return the end of each pixel's unbroken run of passing thresholds from `threshold`, or -1."""
    scores = np.full(image.shape, -1)
    top = int(np.iinfo(image.dtype).max)
    for x, y in inner_pixels(tree, image):
        # The answers change only where the threshold meets a difference.
        changes = {abs(int(image[y + dy, x + dx]) - int(image[y, x])) for dx, dy in tree.offsets}
        tries = [threshold, *sorted(t for t in changes if t > threshold)]
        fails = next((t for t in tries if not plain_walk(tree, image, x, y, t)[0]), top)
        scores[y, x] = fails - 1 if fails > threshold else -1
    return scores
