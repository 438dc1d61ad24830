"""The original FAST-12, whose questions were ordered by hand (Rosten and Drummond, 2005)."""

from cornersmith.codegen.trees.model import Tree
from cornersmith.codegen.trees.ring import arcs
from cornersmith.codegen.trees.states import States
from cornersmith.learner.trees.graph import Graph

_COMPASS = ((0, 8), (4, 12))  # the paper's pixels 1 and 9, then 5 and 13


class _InOrder(States):
    def most_needed(self, state: int) -> int:
        remaining = self.open_pixels[state]
        return next(pixel for pixel in sum(_COMPASS, ()) + remaining if pixel in remaining)


def hand_ordered_fast12() -> Tree:
    """Ask the compass pixels, then the others round the ring, skipping those that cannot matter."""
    return Tree(12, Graph(_InOrder(arcs(12))).nodes(), _COMPASS)
