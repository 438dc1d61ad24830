"""Finds the nodes of a tree that most pixels pass, which deserve the fastest code.

A tree's file says nothing of that, so the tree is walked over a made-up picture. This decides
speed alone, and never what is found.
"""

import heapq
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from cornersmith.codegen.trees.model import Leaf, Tree
from cornersmith.codegen.trees.walking import walk

_SIDE, _SHAPES = 320, 300
_THRESHOLDS = (12, 30)


@cache
def _picture() -> NDArray[np.int64]:
    """Return overlapping, slanted boxes of all sizes, a little blurred and noisy."""
    rng = np.random.RandomState(0)  # a stream that NumPy never changes, so neither does the C
    y, x = np.indices((_SIDE, _SIDE))
    picture = np.full(x.shape, 128)
    for shape in range(_SHAPES):
        size = 3 + 1200 // (shape + 8)
        left, top = rng.randint(_SIDE, size=2)
        near = np.s_[max(0, top - size) : top + size, max(0, left - size) : left + size]
        inside = True
        for dx, dy in rng.randint(-16, 17, (2, 2)):
            inside &= abs(dx * (x[near] - left) + dy * (y[near] - top)) < 6 * size
        picture[near][inside] = rng.randint(20, 128) + rng.randint(108)
    for _ in range(2):
        picture = (picture[:-2] + 2 * picture[1:-1] + picture[2:]).T
    noisy: NDArray[np.int64] = picture // 16 + rng.randint(-3, 4, picture.shape)
    return noisy


@lru_cache(1)
def _visits(tree: Tree) -> list[int]:
    visits = np.sum([walk(tree, _picture(), each).visits for each in _THRESHOLDS], axis=0)
    return list(map(int, visits))


def busiest_first(tree: Tree) -> list[int]:
    """Return the nodes by falling traffic, except that each follows one of its parents."""
    visits = _visits(tree)
    order, frontier, seen = [], [(0, 0)], {0}
    while frontier:
        _, node = heapq.heappop(frontier)
        order.append(node)
        for child in tree.nodes[node].children:
            if isinstance(child, int) and child not in seen:
                seen.add(child)
                heapq.heappush(frontier, (-visits[child], child))
    return order


def most_telling(tree: Tree, count: int) -> set[int]:
    """Return up to `count` nodes, on the paths that rule out most pixels for each node added."""
    visits, paths, ruled_out = _visits(tree), {0: {0}}, {}
    for index in busiest_first(tree)[: 16 * count]:
        children = set(tree.nodes[index].children)
        below = [child for child in children if isinstance(child, int)]
        for child in below:
            paths.setdefault(child, paths[index] | {child})
        if Leaf.NOT_CORNER in children:
            ruled_out[index] = visits[index] - sum(visits[child] for child in below)
    chosen: set[int] = set()
    while worth := {
        end: sum(ruled_out.get(node, 0) for node in new) / len(new)
        for end in ruled_out
        if 0 < len(new := paths[end] - chosen) <= count - len(chosen)
    }:
        chosen |= paths[max(worth, key=worth.__getitem__)]
    return chosen
