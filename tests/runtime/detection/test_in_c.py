import os
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.codegen.detector import sources
from cornersmith.codegen.trees.shipped import shipped_tree
from support.any_trees import ONE_TERM, random_tree
from support.c_programs import DETECTION, GENERATED, answers_by_backend
from support.pictures import speckle
from support.segment_test import MODES, RING, assert_corners

SHAPES = [(1, 1), (7, 7), (6, 80), (45, 14), (20, 1100)]
SHAPES += [(33, lanes + 6 + step) for lanes in (8, 16, 32, 64, 128) for step in (-1, 0, 1)]
QUOTAS = [(0, False), (5, False), (20, True)]
MAIN = Path(__file__).with_name("detect_main.c")
# FAST-9 again, as annealing's detector that reads its terms from memory.
UNCOMPILED = """
static const cs_detector *uncompiled(int32_t stride)
{
    static const int8_t sets[][2] = {%s};
    static int32_t steps[sizeof sets / 2];
    static char workspace[1024];
    for (size_t i = 0; i < sizeof sets / 2; i++) steps[i] = sets[i][1] * stride + sets[i][0];
    return cs_terms_workspace() <= sizeof workspace ? cs_terms_detector(steps, 3, workspace) : 0;
}
"""


def main_for(folder, name, call, declarations=""):
    """Write the program again, for another detector."""
    path = folder / f"{name}_main.c"
    lines = ['#include "cornersmith.h"', declarations, f"#define cs_fast9() {call}"]
    path.write_text("\n".join([*lines, f'#include "{MAIN}"\n']))
    return path


def test_the_c_agrees_on_exactly_sized_buffers(c_program, toolchain):
    check(c_program(MAIN, [*DETECTION, "fast9*.c"]), cs.Detector.named("fast9"), toolchain)


@pytest.mark.parametrize("name", ["fast_er", "not_monotone", "one_term", "narrow"])
def test_so_do_other_trees(c_program, toolchain, tmp_path, monkeypatch, name):
    if name == "fast_er":
        tree, detector = shipped_tree("fast-er"), cs.Detector.named("fast-er")
    else:
        radius = 3.5 if name == "narrow" else 7  # runs of 8 pixels would pass a narrow border
        tree = ONE_TERM if name == "one_term" else random_tree(5, radius=radius, width=10)
        detector = cs.compile_tree(tree)
    # Most nodes then lie in the table, and the sanitizers have less to compile.
    monkeypatch.setattr(sources, "_NESTED_NODES", 10)
    monkeypatch.setattr(sources, "_MASKED_NODES", 10)
    monkeypatch.setattr(sources, "_SIFTED_NODES", 50)
    for file, text in sources.tree_sources(tree, f"my_{name}").items():
        (tmp_path / file).write_text(text)
    main = main_for(tmp_path, name, f"cs_my_{name}()", f"const cs_detector *cs_my_{name}(void);")
    run = c_program(main, [*DETECTION, os.path.relpath(tmp_path / "my_*.c", GENERATED)])
    check(run, detector, toolchain, wider=2 * tree.border - 6)


def test_so_does_the_detector_that_needs_no_compiler(c_program, toolchain, tmp_path):
    sets = [(0, 8), (4, 12), (), *([(i + k) % 16 for k in range(9)] for i in range(16)), ()]
    points = [point for each in sets for point in (*(RING[i] for i in each), (0, 0))]
    code = UNCOMPILED % ", ".join(f"{{{dx}, {dy}}}" for dx, dy in points)
    main = main_for(tmp_path, "uncompiled", "uncompiled(image->width)", code)
    run = c_program(main, [*DETECTION, "terms*.c"])
    check(run, cs.Detector.named("fast9"), toolchain, dtypes=[np.uint8])


def check(run, detector, toolchain, wider=0, dtypes=(np.uint8, np.uint16)):
    stdin, expected = b"", []
    cases = product(np.add(SHAPES, wider), dtypes, enumerate(MODES), QUOTAS)
    for seed, (shape, dtype, (suppression, mode), (quota, spread)) in enumerate(cases):
        image, threshold = speckle(*shape, seed, dtype), (0, 1, 30, 200, 255)[seed % 5]
        mask = speckle(*shape, seed + 1)
        header = [*shape[::-1], 8 * image.itemsize, threshold, suppression, quota, spread]
        stdin += np.array(header, np.int32).tobytes() + image.tobytes() + mask.tobytes()
        options = {"mask": mask, "max_corners": quota or None, "spread": spread, **mode}
        expected.append(detector.detect(image, threshold, **options))

    answers = answers_by_backend(run(stdin), toolchain, int)
    for found in answers.values():
        for numbers, corners in zip(found, expected, strict=True):
            rows = np.array(numbers, int).reshape(-1, 3)
            assert_corners(corners, (rows[:, :2], rows[:, 2]))
