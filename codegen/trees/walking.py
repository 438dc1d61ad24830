"""Walks a tree over every pixel of a picture, in NumPy, so that it needs no compiler."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.codegen.trees.model import Child, Leaf, Tree
from cornersmith.codegen.trees.smoothing import smoothed

_CHUNK = 1 << 16  # pixels walked together, which bounds the memory


@dataclass(frozen=True, eq=False)
class Walk:
    """Which pixels are corners, and how many pixels came to each node."""

    is_corner: NDArray[np.bool_]
    visits: NDArray[np.int64]


def walk(tree: Tree, pixels: NDArray[Any], threshold: int) -> Walk:
    """Classify the pixels of a 2-D integer array that lie inside the tree's border."""
    height, width = pixels.shape
    count, border = tree.node_count, tree.border
    verdicts: dict[Child, int] = {Leaf.NOT_CORNER: count, Leaf.CORNER: count + 1}
    onward = np.array([verdicts.get(child, child) for n in tree.nodes for child in n.children])
    steps = (np.array(tree.offsets) @ (1, width))[[node.pixel for node in tree.nodes]]
    values = (smoothed(pixels) if tree.smoothed else pixels).ravel()
    is_corner, visits = np.zeros(pixels.size, bool), np.zeros(count, np.int64)
    rows, columns = np.arange(border, height - border), np.arange(border, width - border)
    band = max(1, _CHUNK // max(1, width))
    for top in range(0, len(rows), band):
        at = (rows[top : top + band, None] * width + columns).ravel()
        nodes = np.zeros(len(at), np.intp)
        while len(at):
            visits += np.bincount(nodes, minlength=count)
            difference = values.take(at + steps.take(nodes)).astype(np.int32) - values.take(at)
            nodes = onward.take(3 * nodes + (difference >= -threshold) + (difference > threshold))
            is_corner[at[nodes == verdicts[Leaf.CORNER]]] = True
            going = np.flatnonzero(nodes < count)
            at, nodes = at.take(going), nodes.take(going)
    return Walk(is_corner.reshape(height, width), visits)
