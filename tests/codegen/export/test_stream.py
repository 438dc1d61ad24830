import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.codegen.export.folder import write_folder
from cornersmith.codegen.export.sources import export_sources
from cornersmith.codegen.trees.model import Leaf, Question
from cornersmith.codegen.trees.shipped import shipped_tree
from support.any_trees import random_tree, run_scores
from support.c_programs import FLAGS, TOOLCHAINS, require
from support.pictures import photo, speckle
from support.segment_test import MODES, suppressed

HERE = Path(__file__).parent
SQUARE = np.pad(np.full((12, 12), 255, np.uint8), 9)
IMAGES = [SQUARE, photo("camera")[150:200, 200:290]]
IMAGES += [speckle(*shape) for shape in [(1, 1), (7, 7), (6, 40), (40, 6), (8, 30), (41, 53)]]
# It fires where a pixel is similar, so not at every lower threshold, and even on a flat patch.
NO, YES = Leaf.NOT_CORNER, Leaf.CORNER
UNMONOTONE = ([(5, -2), (0, 1)], [Question(0, 1, 1, YES), Question(1, NO, YES, NO)])


def streamed(tree, folder, cases):
    require("clang")
    write_folder(folder, export_sources(tree))
    sources = [HERE / "stream_main.c", folder / "stream.c"]
    flags = [*FLAGS, *TOOLCHAINS["sanitized"].flags, "-O0", f"-I{folder}"]
    subprocess.run(["clang", *flags, *sources, "-o", folder / "main"], check=True)
    stdin = b"".join(
        np.array([*image.shape[::-1], *numbers], np.int32).tobytes() + image.tobytes()
        for image, *numbers in cases
    )
    lines = subprocess.check_output([folder / "main"], input=stdin).decode().splitlines()
    return [np.array(line.split(), int).reshape(-1, 3) for line in lines]


def rows(corners):
    return np.column_stack([corners.xy, corners.score])


@pytest.mark.parametrize("name", ["fast9", "fast-er", "unmonotone"])
def test_rows_give_what_frames_give(name, tmp_path):
    tree = cs.Tree.over(*UNMONOTONE) if name == "unmonotone" else shipped_tree(name)
    detector = cs.compile_tree(tree) if name == "unmonotone" else cs.Detector.named(name)
    cases = list(product(IMAGES, (0, 1, 20, 254, 255), range(3), [500]))
    answers = streamed(tree, tmp_path, cases)
    for (image, threshold, mode, _), found in zip(cases, answers, strict=True):
        assert np.array_equal(found, rows(detector.detect(image, threshold, **MODES[mode])))
    assert sum(map(len, answers)) > 1000


def test_a_large_tree_is_mostly_a_table_and_equals_a_plain_walk(tmp_path):
    tree, image = random_tree(3, radius=7, width=500), speckle(24, 40)
    (found,) = streamed(tree, tmp_path, [(image, 5, 0, 500)])
    assert (tmp_path / "stream.c").read_text().count("BRIGHTER(") < 110 < tree.node_count / 6
    xy, score = suppressed(image, run_scores(tree, image, 5), 5)
    assert len(xy) > 5
    assert np.array_equal(found, np.c_[xy, score])


def test_an_overflow_is_counted_and_not_written(tmp_path):
    (found,) = streamed(shipped_tree("fast9"), tmp_path, [(SQUARE, 20, 0, 1)])
    assert found[:, :2].tolist() == [[9, 9], [-1, -1], [9, 20], [-1, -1]]
