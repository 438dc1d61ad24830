from itertools import product

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.codegen.trees.nodes import Leaf
from cornersmith.codegen.trees.offsets import disc
from cornersmith.learner.detectors.id3 import MAX_WEIGHT, Examples, grow, information_gain

EVERY = np.array(list(product((-1, 0, 1), repeat=8)), np.int8)


def examples(is_corner, answers=EVERY):
    return Examples(answers, np.array(is_corner), np.ones(len(answers), np.uint16))


def verdicts(nodes, answers=EVERY):
    def verdict(row):
        child = 0
        while not isinstance(child, Leaf):
            child = nodes[child].children[row[nodes[child].pixel] + 1]
        return child is Leaf.CORNER

    return [verdict(row) for row in answers.tolist()]


def test_information_gain_by_hand():
    settles, idle = [[4, 0], [0, 4], [0, 0]], [[2, 2], [1, 1], [1, 1]]
    assert information_gain(np.array([settles, idle])) == pytest.approx([8, 0])


def test_counts_are_exact_at_the_largest_weights():
    rng = np.random.default_rng(0)
    is_corner = rng.random(len(EVERY)) < 0.01
    weights = rng.integers(MAX_WEIGHT - 3, MAX_WEIGHT + 1, len(EVERY), np.uint16)
    counts = Examples(EVERY, is_corner, weights).counts(np.arange(len(EVERY)))
    for pixel, answer, corner in np.ndindex(counts.shape):
        rows = (EVERY[:, pixel] == answer - 1) & (is_corner == corner)
        assert counts[pixel, answer, corner] == weights[rows].sum()


def test_a_rule_is_recovered_with_no_idle_question():
    rule = (EVERY[:, 5] == 1) & (EVERY[:, 2] == -1) & (EVERY[:, 7] != 0)
    nodes = grow(examples(rule), max_nodes=100, max_depth=8)
    assert verdicts(nodes) == rule.tolist()
    assert sorted(node.pixel for node in nodes) == [2, 5, 7]


@pytest.mark.parametrize(("max_nodes", "max_depth"), [(1, 8), (20, 8), (999, 3)])
def test_budgets_hold(max_nodes, max_depth):
    nodes = grow(examples(EVERY.sum(axis=1) > 0), max_nodes=max_nodes, max_depth=max_depth)
    tree = cs.Tree.over(disc(1.5), nodes)
    assert len(nodes) > max_nodes / 2 or tree.depth == max_depth
    assert len(nodes) <= max_nodes
    assert tree.depth <= max_depth


def test_the_corner_weight_settles_mixed_leaves():
    alike = np.zeros((4, 8), np.int8)
    mixed = examples([True, False, False, False], alike)
    for weight, verdict in [(2.9, False), (3.1, True)]:
        nodes = grow(mixed, max_nodes=9, max_depth=8, corner_weight=weight)
        assert verdicts(nodes, alike[:1]) == [verdict]


@pytest.mark.parametrize(("price", "asked"), [(0, 5), (0.05, 1)])
def test_a_rare_corner_is_not_worth_a_question_of_every_pixel(price, asked):
    rule = (EVERY[:, 0] == 1) | (EVERY[:, 1:5] == 1).all(axis=1)
    tree = cs.Tree.over(
        disc(1.5), grow(examples(rule), max_nodes=99, max_depth=8, question_price=price)
    )
    assert tree.node_count == asked
