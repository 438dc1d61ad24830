"""Chooses a tree's questions: ID3 where the data are thick, then a search that prices nodes.

ID3 (Quinlan 1986; for corners, Rosten and Drummond 2006) is greedy, and blind to the subtrees that
paths could share. So each question is then tried against the alternatives, and the one kept has
the least cost: questions per pixel, plus a price for each node. Where few pixels arrive, only the
price counts, and the branch comes out as small as it can.
"""

import math
from collections.abc import Sequence

from cornersmith.codegen.trees.model import Question
from cornersmith.codegen.trees.ring import arcs
from cornersmith.codegen.trees.states import States
from cornersmith.learner.trees.graph import Graph
from cornersmith.learner.trees.sample import Bitsets, Sample

# ID3 chooses wherever this share of the pixels arrives. The search ends in a local optimum, so it
# opens from each of these trees, and goes on with the best.
_ID3_SHARES = (0.1, 0.01)
# Prices of a node, in questions per pixel, sweep by sweep. Starting low lets a question change
# before the branches under it have been tuned.
_OPENING_PRICES = (1e-6, 1e-5)
_PRICE = 1e-4
_CLOSING_PRICES = (3e-5, _PRICE, _PRICE)
_RISING_PRICES = tuple(_PRICE * 2**step for step in range(10))


def grow(n: int, sample: Sample, max_nodes: int | None = None) -> tuple[Question, ...]:
    """Return the nodes of an exact tree that asks few questions about the sample."""
    states = States(arcs(n))
    graphs = [id3(states, sample, share) for share in _ID3_SHARES]
    for graph in graphs:
        for price in _OPENING_PRICES:
            _improve(graph, sample, price)
    graph = _quickest(graphs, sample)
    for price in _CLOSING_PRICES:
        _improve(graph, sample, price)
    if max_nodes is not None and graph.size > max_nodes:
        graph = _shrunk(graph, n, sample, max_nodes)
    return graph.nodes()


def most_informative(terms: Sequence[int], sample: Sample, pixels: tuple[int, ...]) -> int | None:
    """Return the pixel that most reduces the entropy of the labels, or None if they all agree."""
    bitsets = Bitsets(sample)
    corners = bitsets.holding(terms)

    def entropy(patterns: int) -> float:
        classes = (bitsets.weigh(patterns & corners), bitsets.weigh(patterns & ~corners))
        return sum(weight * math.log2(sum(classes) / weight) for weight in classes if weight)

    if not entropy(bitsets.all):
        return None
    return min(pixels, key=lambda pixel: sum(map(entropy, bitsets.answers[pixel])))


def id3(states: States, sample: Sample, share: float) -> Graph:
    """Choose by entropy wherever `share` of the sample arrives, and elsewhere for size."""
    graph = Graph(states)
    for state, arrived in graph.descend(sample):
        if arrived.weight >= share * sample.weight:
            pixel = most_informative(states.terms, arrived, states.open_pixels[state])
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


def _quickest(graphs: list[Graph], sample: Sample) -> Graph:
    bitsets = Bitsets(sample)
    return min(graphs, key=lambda graph: graph.questions(graph.states.root, bitsets))


def _shrunk(tuned: Graph, n: int, sample: Sample, max_nodes: int) -> Graph:
    """Raise the price until a tree fits, then spend any nodes that are left over.

    A tuned tree can be stuck at its size, so two fresh ones compete, one heedless of speed.
    """
    no_patterns = Sample(sample.darker[:0], sample.brighter[:0])
    starts = ((tuned, sample), (Graph(tuned.states), sample), (Graph(tuned.states), no_patterns))
    fitting = []
    smallest = tuned.size
    for graph, patterns in starts:
        for price in _RISING_PRICES:
            _improve(graph, patterns, price)
            smallest = min(smallest, graph.size)
            if graph.size <= max_nodes:
                _improve(graph, sample, _PRICE, max_nodes)
                fitting.append(graph)
                break
    if not fitting:
        raise ValueError(
            f"found no exact FAST-{n} tree within {max_nodes} nodes: the smallest has {smallest}"
        )
    return _quickest(fitting, sample)
