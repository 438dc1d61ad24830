"""Turns shapes and their symmetries into one plain tree that finds exactly the same corners."""

from collections.abc import Sequence

import numpy as np

from cornersmith.codegen.trees.model import Training, Tree
from cornersmith.codegen.trees.nodes import MAX_NODES
from cornersmith.codegen.trees.offsets import Offset, reach
from cornersmith.codegen.trees.ring import mask_of
from cornersmith.codegen.trees.states import VERDICTS, States
from cornersmith.learner.detectors.screening import learn_screen
from cornersmith.learner.detectors.shapes import Formula
from cornersmith.learner.trees.graph import Graph
from cornersmith.learner.trees.growing import id3
from cornersmith.learner.trees.sample import Bitsets, Sample
from cornersmith.runtime.io.gray import Pixels

_THRESHOLD = 20
_SAMPLES = 1 << 18
_ID3_SHARE = 0.02


def _states(formula: Formula) -> States:
    return States([mask_of(term) for term in formula.terms])


def tree_size(formula: Formula, limit: int) -> int:
    """Return the nodes of the formula's tree when built for size, or any count past `limit`."""
    states = _states(formula)
    pending, seen = [states.root], {*VERDICTS, states.root}
    while pending and len(seen) <= limit + len(VERDICTS):
        state = pending.pop()
        fresh = set(states.children(state, states.most_needed(state))) - seen
        pending += fresh
        seen |= fresh
    return len(seen) - len(VERDICTS)


def _sample(offsets: Sequence[Offset], images: Sequence[Pixels]) -> Sample:
    """Return the patterns of evenly spaced pixels."""
    border, bits = reach(offsets), 1 << np.arange(len(offsets), dtype=np.uint64)
    spacing = sum(image.size for image in images) // _SAMPLES | 1
    parts = []
    for image in images:
        height, width = (side - 2 * border for side in image.shape)
        y, x = np.add(np.divmod(np.arange(0, height * width, spacing), width), border)
        changes = np.stack([image[y + dy, x + dx] for dx, dy in offsets], 1, dtype=np.int16)
        changes -= image[y, x, None]
        darker, brighter = (changes < -_THRESHOLD) @ bits, (changes > _THRESHOLD) @ bits
        varied = darker | brighter != 0
        parts.append(Sample(darker[varied], brighter[varied], int((~varied).sum())))
    return Sample.joined(parts)


def distil(formula: Formula, images: Sequence[Pixels], sources: tuple[str, ...]) -> Tree:
    """Return a verified tree, whose questions ID3 orders for some 8-bit pictures."""
    sample = _sample(formula.offsets, images)
    graph = id3(_states(formula), sample, _ID3_SHARE)
    if graph.size > MAX_NODES:  # questions chosen for speed can leave less to share
        graph = Graph(graph.states)
    screen = learn_screen(formula, images)
    asked = graph.questions(graph.states.root, Bitsets(sample)) / sample.weight
    pixels = sum(image.size for image in images)
    training = Training(sources, len(images), pixels, _THRESHOLD, round(asked, 4))
    tree = Tree(None, graph.nodes(), screen, training, formula.offsets, formula.terms)
    tree.verify()
    return tree
