import json
import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cornersmith as cs
from cornersmith.codegen.trees.model import Leaf, Question
from support.ring_patterns import shipped_tree

SHIPPED = (Path(__file__).parents[3] / "generated/fast9.json").read_text()
YES, NO = Leaf.CORNER, Leaf.NOT_CORNER
SCREEN = ((0, 8), (4, 12))


def edited(folder, keys, value):
    document = parent = json.loads(SHIPPED)
    for key in keys[:-1]:
        parent = parent[key]
    parent[keys[-1]] = value
    path = folder / "edited.json"
    path.write_text(json.dumps(document))
    return path


def test_a_tree_survives_its_file_and_pickle(tmp_path):
    tree, path = shipped_tree(9), tmp_path / "tree.json"
    tree.save(path)
    assert path.read_text() == SHIPPED
    assert sum('"darker"' in line for line in SHIPPED.splitlines()) == tree.node_count
    assert {cs.Tree.load(path), pickle.loads(pickle.dumps(tree))} == {tree}
    replace(tree, training=None).save(path)
    assert cs.Tree.load(path).training is None


def test_a_file_saved_by_a_windows_editor_loads(tmp_path):
    (tmp_path / "tree.json").write_text(SHIPPED, encoding="utf-8-sig", newline="\r\n")
    assert cs.Tree.load(tmp_path / "tree.json") == shipped_tree(9)


def test_equal_subtrees_merge_and_idle_nodes_go():
    twin, idle, unreachable = (
        Question(1, YES, NO, NO),
        Question(2, NO, NO, NO),
        Question(3, NO, NO, YES),
    )
    tree = cs.Tree(9, (Question(0, 1, 2, 3), twin, idle, twin, unreachable), SCREEN)
    assert tree.nodes == (Question(0, 1, NO, 1), twin)
    assert (tree.node_count, tree.depth) == (2, 2)


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (("nodes", 5, "darker"), 0, "cycle"),
        (("nodes", 5, "darker"), 5, "cycle"),
        (("nodes", 5, "darker"), -1, "no such node"),
        (("nodes", 5, "darker"), 10**6, "no such node"),
        (("nodes", 0, "darker"), True, "no such node"),
        (("nodes", 5, "darker"), "maybe", "no such node or verdict"),
        (("nodes", 5, "pixel"), 16, "pixel 16"),
        (("nodes", 5, "pixel"), "0]; exit(1", "not 0 to 15"),
        (("nodes", 1, "pixel"), json.loads(SHIPPED)["nodes"][0]["pixel"], "a second time"),
        (("nodes", 5), {"pixel": 1}, 'node 5 lacks "darker"'),
        (("nodes",), [], "1 to 20000 nodes"),
        (("nodes",), [json.loads(SHIPPED)["nodes"][-1]] * 20_001, "1 to 20000 nodes"),
        (("n",), 6, "7 to 16"),
        (("n",), "9", "7 to 16"),
        (("screen",), [[0, 8]], "2 to 8 clauses"),
        (("screen", 0), [], "clause 0"),
        (("screen", 1), [4, 4], "clause 1"),
        (("training", "frames"), "many", "whole numbers"),
        (("training", "sources"), "clip.mp4", "list of names"),
        (("version",), 4, "upgrade"),
        (("format",), "cornersmith-target", "not a Cornersmith tree"),
    ],
)
def test_damage_is_named_in_one_line(tmp_path, keys, value, message):
    with pytest.raises(ValueError, match=rf"\A.*edited\.json .*{message}.*\Z"):
        cs.Tree.load(edited(tmp_path, keys, value))


def test_a_truncated_file_is_named(tmp_path):
    (tmp_path / "cut.json").write_text(SHIPPED[:5000])
    with pytest.raises(ValueError, match=r"cut\.json is truncated"):
        cs.Tree.load(tmp_path / "cut.json")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
PLACES = [("n",), ("screen",), ("screen", 0), ("screen", 0, 0), ("training",), ("nodes",)]
PLACES += [("nodes", 3), ("nodes", 3, "pixel"), ("nodes", 3, "similar")]
PLACES += [("training", key) for key in json.loads(SHIPPED)["training"]]


@given(JSON)
def test_any_value_anywhere_is_refused_or_gives_a_sound_object(tmp_path_factory, value):
    folder = tmp_path_factory.mktemp("fuzz")
    for keys in PLACES:
        tree = None
        with suppress(ValueError):
            tree = cs.Tree.load(edited(folder, keys, value))
        if tree:
            tree.save(folder / "again.json")
            assert {cs.Tree.load(folder / "again.json")} == {tree}


def test_the_model_needs_neither_the_generator_nor_the_compiled_module():
    script = "import sys, cornersmith.codegen.trees.model; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"jinja2", "cffi", "cornersmith.generated._native"} & set(loaded)
