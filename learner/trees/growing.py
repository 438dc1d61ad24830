"""Chooses a tree's questions: ID3 where the data are thick, then a search that prices nodes.

ID3 (Quinlan 1986; for corners, Rosten and Drummond 2006) is greedy, and blind to the subtrees that
paths could share. So each question is then tried against the alternatives, and the one kept has
the least cost: questions per pixel, plus a price for each node. Where few pixels arrive, only the
price counts, and the branch comes out as small as it can.
"""

import math

from cornersmith.codegen.trees.model import Question
from cornersmith.codegen.trees.ring import holds_arc
from cornersmith.learner.trees.graph import Graph
from cornersmith.learner.trees.sample import Bitsets, Sample
from cornersmith.learner.trees.states import States

# ID3 chooses wherever this share of the pixels arrives. The search ends in a local optimum, so it
# opens from each of these trees, and goes on with the best.
_ID3_SHARES = (0.1, 0.01)
# Prices of a node, in questions per pixel, sweep by sweep. Starting low lets a question change
# before the branches under it have been tuned.
_OPENING_PRICES = (1e-6, 1e-5)
_PRICE = 1e-4
_CLOSING_PRICES = (3e-5, _PRICE, _PRICE)
_TOP_PRICE = 1
_SWEEPS_FOR_SIZE = 8


def grow(n: int, sample: Sample, max_nodes: int | None = None) -> tuple[Question, ...]:
    """Return the nodes of an exact tree that asks few questions about the sample."""
    states = States(n)
    graphs = [_id3(states, n, sample, share) for share in _ID3_SHARES]
    for graph in graphs:
        for price in _OPENING_PRICES:
            _improve(graph, sample, price)
    bitsets = Bitsets(sample)
    graph = min(graphs, key=lambda each: each.questions(states.root, bitsets))
    for price in _CLOSING_PRICES:
        _improve(graph, sample, price)
    if max_nodes is not None and graph.size > max_nodes:
        graph = _shrunk(graph, n, sample, max_nodes)
        for _ in range(2):  # spends any nodes that are left over
            _improve(graph, sample, _PRICE, max_nodes)
    return graph.nodes()


def most_informative(n: int, sample: Sample, pixels: tuple[int, ...]) -> int | None:
    """Return the pixel that most reduces the entropy of the labels, or None if they all agree."""
    bitsets = Bitsets(sample)
    corners = bitsets.where(holds_arc(n)[sample.darker] | holds_arc(n)[sample.brighter])

    def entropy(patterns: int) -> float:
        classes = (bitsets.weigh(patterns & corners), bitsets.weigh(patterns & ~corners))
        return sum(weight * math.log2(sum(classes) / weight) for weight in classes if weight)

    if not entropy(bitsets.all):
        return None
    return min(pixels, key=lambda pixel: sum(map(entropy, bitsets.answers[pixel])))


def _id3(states: States, n: int, sample: Sample, share: float) -> Graph:
    graph = Graph(states)
    for state, arrived in graph.descend(sample):
        if arrived.weight >= share * sample.weight:
            pixel = most_informative(n, arrived, states.open_pixels[state])
            if pixel is not None:
                graph.ask(state, pixel)
    return graph


def _improve(graph: Graph, sample: Sample, price: float, max_nodes: float = math.inf) -> None:
    """Give each node in turn its cheapest question. Ties move, which explores level ground."""
    node_cost = price * max(sample.weight, 1)
    for state, arrived in graph.descend(sample):
        bitsets = Bitsets(arrived)
        best = former = graph.choice(state)[0]
        least, size = graph.questions(state, bitsets), graph.size
        for pixel in graph.states.open_pixels[state]:
            if pixel == former:
                continue
            graph.ask(state, pixel)
            limit = least + node_cost * (size - graph.size)
            asked = graph.questions(state, bitsets, limit)
            if asked <= limit and graph.size <= max_nodes:
                best, least, size = pixel, asked, graph.size
        graph.ask(state, best)


def _shrunk(graph: Graph, n: int, sample: Sample, max_nodes: int) -> Graph:
    """Raise the price until the tree fits. Failing that, start again with no regard for speed."""
    smallest = graph.size
    price = _PRICE
    while price < _TOP_PRICE:
        price *= 2
        _improve(graph, sample, price)
        if graph.size <= max_nodes:
            return graph
        smallest = min(smallest, graph.size)
    graph = Graph(graph.states)
    no_patterns = Sample(sample.darker[:0], sample.brighter[:0])
    for _ in range(_SWEEPS_FOR_SIZE):
        _improve(graph, no_patterns, _TOP_PRICE)
    if graph.size <= max_nodes:
        return graph
    raise ValueError(
        f"found no exact FAST-{n} tree within {max_nodes} nodes: "
        f"the smallest has {min(smallest, graph.size)}"
    )
