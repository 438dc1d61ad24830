from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from support.clips import panning, write_clip
from support.commands import refusal, run
from support.pictures import photo

PICTURES = {"a": photo("astronaut")[:120, 150:350], "b": photo("camera")[100:220, 150:350]}
QUICK = {"examples": 20_000, "max_nodes": 80}


@pytest.fixture(autouse=True)
def _folder_with_pictures():
    for folder in ("photos", "labels"):
        Path(folder).mkdir()
    for name, picture in PICTURES.items():
        Image.fromarray(picture).save(f"photos/{name}.png")
        np.savetxt(f"labels/{name}.txt", cs.detect(picture).xy)


def teach(line):
    return run(f"teach --examples 20000 --max-nodes 80 {line}")


def nodes(line):
    result = teach(line)
    assert result.exit_code == 0, result.output
    return cs.Tree.load("tree.json").nodes


def test_a_teacher_gives_the_tree_of_the_function_and_a_report():
    result = teach("photos --teacher harris -o h.json")
    taught = cs.teach_tree("photos", "harris", **QUICK)
    assert cs.Tree.load("h.json") == taught.tree
    assert str(taught.report) in result.stdout


def test_a_folder_may_mix_masks_and_tables():
    mask = np.zeros(PICTURES["b"].shape, bool)
    mask[*cs.detect(PICTURES["b"]).xy.T[::-1]] = True
    Image.fromarray(mask).save("labels/b.png")
    Path("labels/b.txt").unlink()
    expected = cs.teach_tree(PICTURES.values(), lambda image: cs.detect(image).xy, **QUICK)
    assert nodes("photos --labels labels") == expected.tree.nodes


def test_the_table_that_detect_writes_is_labels():
    write_clip(Path("clip.mp4"), panning(3))
    run("detect photos clip.mp4 -o corners.csv")
    expected = cs.teach_tree(["photos", "clip.mp4"], lambda image: cs.detect(image), **QUICK)
    assert nodes("photos clip.mp4 --labels corners.csv") == expected.tree.nodes


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("photos", "either --labels or --teacher"),
        ("photos --teacher sobel", "no detector is named"),
        ("photos --labels photos", "a.png needs one label file"),
        ("photos --labels labels/a.txt", "only one of 2 sources"),
        ("photos --labels labels -o labels/a.txt", "is an input"),
        ("photos --labels labels -o new.png", "use .json"),
        ("photos --labels labels --max-depth 65", "max_depth"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(line, message):
    assert message in refusal(f"teach {line}")


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("train photos -n 16", cs.Tree),
        ("teach photos --teacher fast9 --examples 9000", cs.Tree),
        ("train-pattern photos --bits 64 --views 16", cs.Pattern),
    ],
)
def test_a_dash_is_standard_output(line, kind):
    Path("piped.json").write_text(run(f"{line} -o -").stdout)
    assert isinstance(kind.load("piped.json"), kind)
    assert not Path("-").exists()
