"""A damaged tree file that still loads becomes C that is safe, and equals a plain walk.

FUZZED_TREES=60 tries that many, and with them the larger kinds.
"""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.codegen.detector.sources import tree_sources
from cornersmith.codegen.trees.shipped import shipped_tree
from support.any_trees import ONE_TERM, as_read, random_tree, run_scores
from support.c_programs import DETECTION, GENERATED, ROOT
from support.fuzzing import damaged_json, survivors
from support.pictures import speckle
from support.segment_test import MODES, assert_corners, suppressed

MAIN = ROOT / "tests/runtime/detection/detect_main.c"
KINDS = [random_tree(1, 2, 2), ONE_TERM, random_tree(2, 7, 2), random_tree(4, 1, 1)]
KINDS += [shipped_tree("fast-er"), shipped_tree("fast12")]


def mutant(original, path, seed):
    """Damage the file up to three times over, and return the last sound tree that came of it."""
    tree = replace(original, training=None)
    for step in range(3):
        tree.save(path)
        copies = damaged_json(path.read_bytes(), 400, 3 * seed + step)
        for loaded in survivors(cs.Tree.load, path, copies):
            with suppress(ValueError):
                if loaded != tree and loaded.verify():
                    tree = loaded
                    break
    assert tree != replace(original, training=None)
    return tree


@pytest.mark.parametrize("toolchain", ["sanitized"], indirect=True)
@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZED_TREES", 3))))
def test_a_mutant_runs_under_sanitizers_as_a_plain_walk_does(seed, c_program, tmp_path):
    tree, name = mutant(KINDS[seed % len(KINDS)], tmp_path / "tree.json", seed), f"mutant{seed}"
    main = f"""#include "cornersmith.h"
        const cs_detector *cs_{name}(void);
        #define cs_fast9 cs_{name}
        #include "{MAIN}"
    """
    for file, text in (tree_sources(tree, name) | {f"main{seed}.c": main}).items():
        (tmp_path / file).write_text(text)
    patterns = [*DETECTION, os.path.relpath(tmp_path / f"{name}*.c", GENERATED)]
    run = c_program(tmp_path / f"main{seed}.c", patterns)

    stdin, expected = b"", []
    for case, (inner, dtype) in enumerate(product((0, 1, 17, 33, 65), (np.uint8, np.uint16))):
        image = speckle(2 * tree.border + 6, 2 * tree.border + inner, seed + case, dtype)
        threshold = (0, 30, 1, 200, 255)[(seed + case) % 5]
        read = as_read(tree, image)
        scores = run_scores(tree, read, threshold)
        for suppression, mode in enumerate(MODES):
            header = [*image.shape[::-1], 8 * image.itemsize, threshold, suppression, 0, 0]
            stdin += np.array(header, np.int32).tobytes() + image.tobytes() + b"\1" * image.size
            expected += [suppressed(read, scores, threshold, **mode)] * len(cs.backends())
    for line, corners in zip(run(stdin).splitlines(), expected, strict=True):
        rows = np.array(line.split()[1:], int).reshape(-1, 3)
        assert_corners(cs.Corners(rows[:, :2], rows[:, 2]), corners)
    assert any(len(score) for _, score in expected)
