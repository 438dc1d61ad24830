from pathlib import Path

import pytest

import cornersmith as cs
from support.clips import panning, write_clip
from support.commands import refusal, run


@pytest.fixture(autouse=True)
def _folder_with_a_clip():
    write_clip(Path("clip.mp4"), panning(4))


def test_train_reports_and_writes_a_tree_that_verify_proves():
    trained = run("train clip.mp4 -n 14 -t 30 -o t.json")
    tree = cs.Tree.load("t.json")
    assert tree == cs.train_tree("clip.mp4", 14, 30)
    assert f"4 frames: {tree.node_count} nodes, depth 16, 2." in trained.stdout
    verified = run("verify t.json")
    assert (trained.exit_code, verified.exit_code) == (0, 0)
    assert "43,046,721" in verified.stdout


def test_verify_fails_with_a_counterexample():
    run("train clip.mp4 -n 16")
    path = Path("tree.json")
    path.write_text(path.read_text().replace('"not corner"', '"corner"', 1))
    result = run("verify tree.json")
    assert result.exit_code == 1
    assert cs.Tree.load(path).counterexample().pattern in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train absent.mp4", "absent.mp4"),
        ("train clip.mp4 -n 5", "7 to 16"),
        ("train clip.mp4 -t 300", "0 to 255"),
        ("train clip.mp4 -n 16 --max-nodes 5", "the smallest has 31"),
        ("train clip.mp4 -o clip.mp4", "overwrite"),
        ("train clip.mp4 -o other.mp4", "use .json"),
        ("train clip.mp4 -o nowhere/tree.json", "folder does not exist"),
        ("verify clip.mp4", "not a tree file"),
        ("verify absent.json", "absent.json"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(line, message):
    Path("tree.json").write_text("the last tree")
    assert message in refusal(line)
