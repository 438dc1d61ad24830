import json
import random
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.codegen.detector.network import Gate, best_term, schedule
from cornersmith.codegen.trees.model import Leaf
from support.any_trees import as_read, plain_walk, run_scores
from support.commands import run
from support.pictures import photo, speckle
from support.segment_test import MODES, assert_corners, suppressed

PATH = Path(__file__).parents[3] / "generated/fast-er.json"
TREE = cs.Tree.load(PATH)


def test_the_shipped_tree_equals_its_terms_and_survives_its_file(tmp_path):
    said = run(["verify", str(PATH)])
    assert f"equals its {len(TREE.terms)} terms" in said.output
    TREE.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == PATH.read_text()


@pytest.mark.parametrize("verdict", Leaf)
def test_a_branch_cut_short_gets_a_true_counterexample(verdict):
    edges = product(range(TREE.node_count), ("darker", "similar", "brighter"))
    edges = [(i, branch) for i, branch in edges if getattr(TREE.nodes[i], branch) is not verdict]
    for index, branch in random.Random(0).sample(edges, 4):
        nodes = list(TREE.nodes)
        nodes[index] = replace(nodes[index], **{branch: verdict})
        tree = replace(TREE, nodes=nodes)
        wrong = tree.counterexample()
        patch = np.full((15, 15), 100)
        for (dx, dy), answer in zip(tree.offsets, wrong.pattern, strict=True):
            patch[7 + dy, 7 + dx] = {"d": 0, "s": 100, "b": 200}[answer]
        holds = any({wrong.pattern[i] for i in term} in ({"d"}, {"b"}) for term in tree.terms)
        assert wrong.is_corner == holds != plain_walk(tree, patch, 7, 7, 20)[0]


def test_a_screen_that_a_term_slips_through_is_refuted():
    with pytest.raises(ValueError, match="equals its terms: the screen misses"):
        replace(TREE, screen=((0,), (1,))).verify()


@pytest.mark.parametrize(
    ("terms", "message"),
    [([[]], "term 0"), ([[1], [99]], "term 1"), ([[1]] * 129, "1 to 128 terms"), ([1], "a list")],
)
def test_damaged_terms_are_named(tmp_path, terms, message):
    (tmp_path / "tree.json").write_text(json.dumps(json.loads(PATH.read_text()) | {"terms": terms}))
    with pytest.raises(ValueError, match=message):
        cs.Tree.load(tmp_path / "tree.json")


def assert_best(terms, values):
    def strength(term):
        if not isinstance(term, Gate):
            return values[term]
        inputs = strength(term.left), strength(term.right)
        return (np.minimum if term.kind == "all" else np.maximum)(*inputs)

    expected = np.max([values[term].min(axis=0) for term in terms], axis=0)
    np.testing.assert_array_equal(strength(best_term(terms)), expected)


def test_the_network_of_any_terms_gives_the_best_of_their_weakest_pixels():
    rng, values = random.Random(0), np.random.default_rng(0).random((9, 500))
    for count in range(1, 40):
        terms = [rng.sample(range(9), rng.randint(1 + count // 12, 6)) for _ in range(count)]
        assert_best(terms, values)


@pytest.mark.parametrize("size", [4, 6, 9, 16, 20, 24])
def test_the_arcs_of_any_ring_get_a_right_network(size):
    values = np.random.default_rng(0).random((size, 500))
    for n in range(1, size + 1):
        assert_best([[(start + i) % size for i in range(n)] for start in range(size)], values)


def test_fast_er_takes_53_operations_for_each_polarity():
    assert sum(isinstance(each, Gate) for each in schedule(best_term(TREE.terms))) == 53


@cache
def cases():
    images = [speckle(24, 2 * TREE.border + inner, inner) for inner in (1, 17, 64, 70)]
    images += [speckle(40, 60, 0, np.uint16), photo("camera")[130:200, 200:300]]
    seen = [as_read(TREE, image) for image in images]
    return [(raw, read, run_scores(TREE, read, 3)) for raw, read in zip(images, seen, strict=True)]


@pytest.mark.parametrize("mode", MODES)
def test_fast_er_equals_a_plain_walk_of_its_tree(backend, mode):
    for (image, read, scores), threshold in product(cases(), (3, 25)):
        found = cs.Detector.named("fast-er").detect(image, threshold, backend=backend, **mode)
        assert_corners(found, suppressed(read, scores, threshold, **mode))
