import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.codegen.trees.model import Leaf, Question
from cornersmith.codegen.trees.offsets import disc
from cornersmith.codegen.trees.ring import RING
from cornersmith.codegen.trees.walking import walk
from support.any_trees import inner_pixels, plain_walk, random_tree
from support.commands import run
from support.pictures import photo, speckle
from support.ring_patterns import shipped_tree

YES, NO = Leaf.CORNER, Leaf.NOT_CORNER


def test_a_file_of_the_first_format_loads():
    tree = cs.Tree.load(Path(__file__).with_name("first_format.json"))
    assert (tree.n, tree.offsets, tree.border) == (12, RING, 3)
    assert tree.verify()


def test_a_file_of_the_second_format_loads_and_is_saved_as_it_was(tmp_path):
    path = Path(__file__).with_name("second_format.json")
    tree = cs.Tree.load(path)
    assert (len(tree.offsets), len(tree.terms), tree.border, tree.smoothed) == (24, 24, 3, False)
    assert tree.verify()
    tree.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == path.read_text()


def test_a_tree_over_any_offsets_survives_its_file_and_pickle(tmp_path):
    tree = random_tree(0, radius=6)
    tree.save(tmp_path / "tree.json")
    assert {cs.Tree.load(tmp_path / "tree.json"), pickle.loads(pickle.dumps(tree))} == {tree}
    assert (tree.n, tree.radius, tree.border) == (None, 6, 6)
    assert tree.verify()
    said = run(["verify", str(tmp_path / "tree.json")])
    assert said.exit_code == 0
    assert "radius 6 and no segment test" in said.output


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"offsets": []}, "at least one offset"),
        ({"offsets": [[0, 0]]}, "1 to 7 pixels"),
        ({"offsets": [[8, 0]]}, "1 to 7 pixels"),
        ({"offsets": [[1, 0], [1, 0]]}, "repeats"),
        ({"offsets": [[1.5, 0]]}, "two whole numbers"),
        ({"offsets": [[True, 0]]}, "two whole numbers"),
        ({"offsets": ["12"]}, "two whole numbers"),
        ({"offsets": None}, "must be a list"),
        ({"offsets": [[1, 0]]}, "not 0 to 0"),
        ({"n": 9}, "asks about the ring"),
        ({"smoothed": 1}, "true or false"),
        ({"smoothed": True, "offsets": disc(7)}, "radius under 7"),
        ({"screen": [[0], [1]]}, "screen"),
    ],
)
def test_damaged_offsets_are_named(tmp_path, change, message):
    path = tmp_path / "tree.json"
    random_tree(0).save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=f"damaged tree: .*{message}"):
        cs.Tree.load(path)


def test_depth_is_limited():
    def chain(depth):
        ends = [*range(1, depth), YES]
        return cs.Tree.over(disc(7), [Question(i, NO, NO, end) for i, end in enumerate(ends)])

    assert chain(64).depth == 64
    with pytest.raises(ValueError, match="limit of 64 questions"):
        chain(65)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("radius", [1, 4, 7])
def test_the_array_walk_and_its_count_equal_a_plain_walk(radius, dtype):
    tree, image = random_tree(radius, radius), speckle(30, 41, dtype=dtype)[:, ::-1]
    expected, asked = np.zeros(image.shape, bool), []
    for x, y in inner_pixels(tree, image):
        expected[y, x], count = plain_walk(tree, image, x, y, 20)
        asked.append(count)
    np.testing.assert_array_equal(walk(tree, image, 20).is_corner, expected)
    assert cs.questions_per_pixel(tree, image, 20) == pytest.approx(np.mean(asked))
    assert cs.questions_per_pixel(tree, image[:6], 20) == 0


def test_a_segment_test_costs_the_same_as_a_tree_over_offsets():
    fast, image = shipped_tree(9), photo("camera")
    plain = cs.Tree.over(RING, fast.nodes)
    assert cs.questions_per_pixel(plain, image) == cs.questions_per_pixel(fast, image)
