import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.codegen.detector import building
from cornersmith.codegen.trees.model import Leaf
from support.pictures import photo, speckle
from support.segment_test import assert_corners, reference_corners

CROP = photo("camera")[100:220, 150:300]


@pytest.fixture(scope="module")
def tree():
    return cs.train_tree(CROP, 14)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, and a quick compiler that logs its runs."""
    compiler = tmp_path / "cc"
    compiler.write_text(f'#!/bin/sh\necho >> "$0.log"\nexec {shutil.which("cc")} "$@" -O0\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))
    monkeypatch.setenv("CORNERSMITH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("n", [7, 8, 13, 16])
def test_other_arc_lengths_equal_the_segment_test(n):
    detector = cs.compile_tree(cs.train_tree(CROP, n))
    for image in (CROP, speckle(40, 150), speckle(40, 90, dtype=np.uint16)):
        expected = reference_corners(image, 20, n)
        assert len(expected[0])
        for backend in cs.backends():
            assert_corners(detector.detect(image, 20, backend=backend), expected)


def test_a_wrong_tree_is_refused_before_it_is_compiled(tree, cache):
    wrong = replace(tree, nodes=(replace(tree.nodes[0], darker=Leaf.CORNER), *tree.nodes[1:]))
    with pytest.raises(ValueError, match="not an exact FAST-14 tree"):
        cs.compile_tree(wrong)
    assert not cache.exists()


def test_a_cached_tree_needs_no_compilation_and_pickles(tree, cache):
    detector = cs.compile_tree(tree)
    (cache.parent / "cc.log").unlink()
    again = pickle.loads(pickle.dumps(detector))
    assert np.array_equal(again.detect(CROP).xy, detector.detect(CROP).xy)
    assert not (cache.parent / "cc.log").exists()


def test_the_key_follows_the_tree_the_flags_the_compiler_and_the_templates(
    tree, cache, monkeypatch
):
    def key(tree=tree):
        return building._key(tree, building.compiler())

    keys = [key(), key(cs.train_tree(CROP, 15))]
    monkeypatch.setenv("CFLAGS", "-DOTHER")
    keys.append(key())
    os.utime(cache.parent / "cc", (0, 0))
    keys.append(key())
    generator = shutil.copytree(building._GENERATOR, cache.parent / "codegen")
    monkeypatch.setattr(building, "_GENERATOR", generator)
    assert key() == keys[-1]
    with (generator / "templates/detect/scan.h.j2").open("a") as template:
        template.write("\n")
    assert len({*keys, key()}) == 5


def test_two_processes_build_at_once_and_a_damaged_entry_is_rebuilt(tree, cache):
    tree.save(cache.parent / "tree.json")
    np.save(cache.parent / "image.npy", CROP)
    script = (
        "import cornersmith as cs, numpy as np\n"
        "print(len(cs.compile_tree(cs.Tree.load('tree.json')).detect(np.load('image.npy'))))"
    )

    def counts(processes):
        command = [sys.executable, "-c", script]
        started = [
            subprocess.Popen(command, cwd=cache.parent, stdout=subprocess.PIPE)
            for _ in range(processes)
        ]
        return [int(process.communicate()[0]) for process in started]

    expected = len(reference_corners(CROP, 20, 14)[0])
    assert counts(2) == [expected] * 2
    (library,) = cache.glob("*/*")
    library.write_bytes(library.read_bytes()[:5000])
    assert counts(1) == [expected]


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("CC", "/no/such/cc", "that CC names, /no/such/cc, was not found"),
        ("PATH", "", "no C compiler was found"),
        ("CFLAGS", "--no-such-flag", "failed: .*no-such-flag"),
    ],
)
def test_compiler_trouble_is_one_line(tree, monkeypatch, variable, value, cause):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv(variable, value)
    with pytest.raises(OSError, match=cause) as error:
        cs.compile_tree(tree)
    assert "\n" not in str(error.value)


def test_an_unwritable_cache_names_the_remedy(tree, cache):
    cache.write_text("a file, not a folder")
    with pytest.raises(OSError, match="CORNERSMITH_CACHE"):
        cs.compile_tree(tree)


def test_so_does_a_user_with_no_home(tree, monkeypatch):
    for variable in ("CORNERSMITH_CACHE", "XDG_CACHE_HOME", "HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    with pytest.raises(OSError, match="CORNERSMITH_CACHE"):
        cs.compile_tree(tree)
