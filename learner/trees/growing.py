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
# is run from each of these trees.
_ID3_SHARES = (0.1, 0.01)
# Prices of a node, in questions per pixel, sweep by sweep. Starting low lets a question change
# before the branches under it have been tuned.
_PRICES = (1e-6, 1e-5, 3e-5, 1e-4, 1e-4)
# From here on a node is worth more than any number of questions.
_TOP_PRICE = 16


def grow(n: int, sample: Sample, max_nodes: int | None = None) -> tuple[Question, ...]:
    """Return the nodes of an exact tree that asks few questions about the sample."""
    states = States(n)
    graphs = [_id3(states, n, sample, share) for share in _ID3_SHARES]
    for graph in graphs:
        for price in _PRICES:
            _improve(graph, sample, price)
    if max_nodes is not None:
        for graph in graphs:
            _shrink(graph, sample, max_nodes)
        if (smallest := min(graph.size for graph in graphs)) > max_nodes:
            raise ValueError(
                f"found no exact FAST-{n} tree within {max_nodes} nodes: "
                f"the smallest has {smallest}"
            )
        graphs = [graph for graph in graphs if graph.size <= max_nodes]
    bitsets, node_cost = Bitsets(sample), _node_cost(sample, _PRICES[-1])
    best = min(graphs, key=lambda g: g.questions(states.root, bitsets) + node_cost * g.size)
    return best.nodes()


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


def _node_cost(sample: Sample, price: float) -> float:
    """Return a price in draws. Scant footage is priced as a small frame, or it is memorised."""
    return price * max(sample.weight, 10_000)


def _improve(graph: Graph, sample: Sample, price: float, max_nodes: float = math.inf) -> None:
    """Give each node in turn its cheapest question. Ties move, which explores level ground."""
    node_cost = _node_cost(sample, price)
    for state, arrived in graph.descend(sample):
        bitsets = Bitsets(arrived)
        best = former = graph.choice(state)[0]
        least, size = graph.questions(state, bitsets), graph.size
        for pixel in graph.states.open_pixels[state]:
            if pixel == former:
                continue
            graph.ask(state, pixel)
            limit = least + node_cost * (size - graph.size)
            if graph.size <= max_nodes and (asked := graph.questions(state, bitsets, limit)) <= limit:
                best, least, size = pixel, asked, graph.size
        graph.ask(state, best)


def _shrink(graph: Graph, sample: Sample, max_nodes: int) -> None:
    """Raise the price until the tree fits, then spend any nodes that are left over."""
    if graph.size <= max_nodes:
        return
    price = _PRICES[-1]
    while graph.size > max_nodes and price < _TOP_PRICE:
        price *= 2
        _improve(graph, sample, price)
    if graph.size <= max_nodes:
        _improve(graph, sample, _PRICES[-1], max_nodes)
