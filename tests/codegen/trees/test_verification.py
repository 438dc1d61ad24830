import random
import re
from dataclasses import replace

import pytest

import cornersmith as cs
from cornersmith.codegen.trees.model import Leaf, Question
from support.ring_patterns import count_mistakes, is_corner, shipped_tree, walk

BRANCHES = ("darker", "similar", "brighter")


def with_child(tree, index, branch, child):
    nodes = list(tree.nodes)
    nodes[index] = replace(nodes[index], **{branch: child})
    return replace(tree, nodes=tuple(nodes))


def assert_refuted(tree):
    with pytest.raises(ValueError, match=f"not an exact FAST-{tree.n} tree") as error:
        tree.verify()
    (pattern,) = re.findall(r"\b[dsb]{16}\b", str(error.value))
    assert tree.counterexample().is_corner == is_corner(pattern, tree.n) != walk(tree, pattern)[0]


@pytest.mark.parametrize("n", range(9, 13))
def test_shipped_trees_are_exact_by_proof_and_by_brute_force(n):
    tree = shipped_tree(n)
    assert tree.n == n
    assert tree.verify() is True
    assert count_mistakes(tree) == 0


def test_the_shipped_fast9_is_small():
    assert shipped_tree(9).node_count <= 490


@pytest.mark.parametrize("verdict", Leaf)
def test_any_branch_cut_short_gets_a_true_counterexample(verdict):
    tree = shipped_tree(9)
    edges = [
        (index, branch)
        for index, node in enumerate(tree.nodes)
        for branch in BRANCHES
        if getattr(node, branch) is not verdict
    ]
    for edge in random.Random(0).sample(edges, 30):
        assert_refuted(with_child(tree, *edge, verdict))


def test_one_wrong_pattern_in_43_million_is_found():
    def chain(branch, first):
        ends = [*range(first + 1, first + 15), Leaf.CORNER]
        others = dict.fromkeys(BRANCHES, Leaf.NOT_CORNER)
        return [Question(pixel, **others | {branch: end}) for pixel, end in enumerate(ends, 1)]

    root = Question(0, 1, Leaf.NOT_CORNER, 16)
    exact = cs.Tree(16, (root, *chain("darker", 1), *chain("brighter", 16)), ((0,), (8,)))
    assert exact.verify()
    assert (exact.node_count, exact.depth) == (31, 16)
    last = next(i for i, node in enumerate(exact.nodes) if node.darker is Leaf.CORNER)
    wrong = with_child(exact, last, "similar", Leaf.CORNER)
    assert count_mistakes(wrong) == 1
    assert wrong.counterexample().pattern == "d" * 15 + "s"


@pytest.mark.parametrize("n", [7, 8, 10, 16])
def test_a_tree_for_another_arc_length_is_refuted(n):
    assert_refuted(replace(shipped_tree(9), n=n))


def test_a_screen_that_an_arc_slips_through_is_refuted():
    tree = replace(shipped_tree(9), screen=((0, 8), (1, 7)))
    with pytest.raises(ValueError, match="the screen misses the corner"):
        tree.verify()
    pattern = tree.counterexample().pattern
    assert is_corner(pattern, 9)
    assert pattern[1] == pattern[7] == "s"
    assert count_mistakes(tree) > 0
