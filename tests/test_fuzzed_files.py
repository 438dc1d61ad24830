"""A damaged file is refused in one line, or gives something that is safe to use."""

import io
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith import evaluation as ev
from cornersmith.codegen.detector.sources import tree_sources
from cornersmith.codegen.export.sources import export_sources
from cornersmith.codegen.trees.model import Training
from cornersmith.codegen.trees.shipped import shipped_tree
from cornersmith.learner.detectors.labels import as_labels
from support.any_trees import ONE_TERM, random_tree
from support.fuzzing import POISON, damaged_bytes, damaged_json, survivors
from support.pictures import photo, speckle

IMAGE = speckle(30, 40)
TREES = {"ring": shipped_tree("fast12"), "terms": ONE_TERM, "any": random_tree(1, 2, 2)}


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize("kind", TREES)
def test_a_tree_that_loads_becomes_c_with_none_of_its_text(kind, tmp_path):
    path = tmp_path / "tree.json"
    replace(TREES[kind], training=Training((POISON,), 1, 1, 20, 2.0)).save(path)
    copies = chain(damaged_json(path.read_bytes(), 300), damaged_bytes(path.read_bytes(), 100))
    sound = {}
    for tree in survivors(cs.Tree.load, path, copies):
        with suppress(ValueError):
            sound[replace(tree, training=None)] = tree.verify() and tree
    for tree in islice(sound.values(), 12):
        text = "".join(tree_sources(tree, "fuzzed").values())
        assert "poison" not in text
        assert text.isascii()
    assert "poison" not in "".join(export_sources(next(iter(sound.values()))).values())


def test_a_pattern_that_loads_describes(tmp_path):
    path, image = tmp_path / "pattern.json", photo("camera")[100:400, 100:400]
    cs.Pattern.named("local", 64).save(path)
    copies = chain(damaged_json(path.read_bytes(), 200), damaged_bytes(path.read_bytes(), 200))
    described = 0
    for pattern in survivors(cs.Pattern.load, path, copies):
        with suppress(ValueError):  # it may reach too far for orb
            assert cs.orb(image, 10, pattern=pattern).descriptors.shape == (10, 8)
            described += 1
    assert described > 10


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"frame,x,y,score\n0,5,7,1.5\n0,33,20,2\n"),
        ("a.txt", b"5 7\n33 20\n"),
        ("a.npy", npy([[5.0, 7, 1], [33, 20, 2]])),
    ],
    ids=["csv", "txt", "npy"],
)
def test_labels_that_load_lie_in_the_picture(tmp_path, name, content):
    copies = damaged_bytes(content, 500)
    read = list(survivors(lambda path: as_labels(path, IMAGE, "it"), tmp_path / name, copies))
    assert len(read) > 10
    for labels in read:
        assert ((labels.xy >= 0) & (labels.xy < IMAGE.shape[::-1])).all()


def test_a_homography_that_loads_gives_a_share(tmp_path):
    for number in (1, 2):
        Image.fromarray(IMAGE).save(tmp_path / f"img{number}.pgm")
    copies = damaged_bytes(b"1.0 2e-2 3\n-0.02 1.0 1.5\n1e-4 0 1\n", 500)
    read = list(survivors(lambda path: ev.read_sequence(path.parent), tmp_path / "H1to2p", copies))
    assert len(read) > 10
    for sequence in read:
        assert 0 <= ev.repeat_rate(sequence, [cs.detect(IMAGE).xy] * 2) <= 1
