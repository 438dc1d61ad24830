"""Random trees, and what any tree finds, written as the definition."""

import random
from itertools import accumulate, pairwise, product

import numpy as np

import cornersmith as cs
from cornersmith.codegen.trees.model import Leaf, Question
from cornersmith.codegen.trees.offsets import disc

# The smallest tree that has terms: one pixel is darker or brighter.
ONE_TERM = cs.Tree(
    n=None,
    nodes=(Question(0, Leaf.CORNER, Leaf.NOT_CORNER, Leaf.CORNER),),
    screen=((0,), (0, 1)),
    offsets=((7, -7), (0, 1)),
    terms=((0,),),
)


def random_tree(seed, radius=4, width=6):
    """Return a tree that is not monotone: up to 12 levels, each with its own pixels."""
    rng = random.Random(seed)
    offsets = disc(radius)
    depth = min(12, len(offsets))
    starts = list(accumulate((min(width, 2**level) for level in range(depth)), initial=0))
    nodes = []
    for level, (first, end) in enumerate(pairwise(starts)):
        below = range(end, starts[min(level + 2, depth)])
        for _ in range(first, end):
            children = [
                rng.choice(below) if below and rng.random() < 0.9 else rng.choice(list(Leaf))
                for _ in range(3)
            ]
            nodes.append(Question(rng.randrange(level, len(offsets), depth), *children))
    return cs.Tree.over(offsets, nodes)


def as_read(tree, image):
    """Return the picture that a tree asks about."""
    if not tree.smoothed:
        return image
    seen = image.copy()
    for y, x in product(range(1, len(image) - 1), range(1, image.shape[1] - 1)):
        mean = (image[y - 1 : y + 2, x - 1 : x + 2] * np.outer([1, 2, 1], [1, 2, 1])).sum() / 16
        seen[y, x] = np.floor(mean + 0.5) if image[y, x] % 2 else np.ceil(mean - 0.5)
    return seen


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
