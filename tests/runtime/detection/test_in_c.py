from itertools import product
from pathlib import Path

import numpy as np

import cornersmith as cs
from support.pictures import speckle
from support.segment_test import assert_corners

SOURCES = ["core.c", "detect.c", "scan.c", "select.c", "peaks_*.c", "fast9*.c"]
SHAPES = [(1, 1), (7, 7), (6, 80), (45, 14), (20, 1100)]
SHAPES += [(33, lanes + 6 + step) for lanes in (8, 16, 32, 64, 128) for step in (-1, 0, 1)]
MODES = [{"ties": "break"}, {"ties": "drop"}, {"nonmax": False}]  # as in cs_suppression
QUOTAS = [(0, False), (5, False), (20, True)]


def test_the_c_agrees_on_exactly_sized_buffers(c_program, toolchain):
    run = c_program(Path(__file__).with_name("detect_main.c"), SOURCES)
    stdin, expected = b"", []
    cases = product(SHAPES, (np.uint8, np.uint16), enumerate(MODES), QUOTAS)
    for seed, (shape, dtype, (suppression, mode), (quota, spread)) in enumerate(cases):
        image, threshold = speckle(*shape, seed, dtype), (0, 1, 30, 200, 255)[seed % 5]
        mask = speckle(*shape, seed + 1)
        header = [*shape[::-1], 8 * image.itemsize, threshold, suppression, quota, spread]
        stdin += np.array(header, np.int32).tobytes() + image.tobytes() + mask.tobytes()
        options = {"mask": mask, "max_corners": quota or None, "spread": spread, **mode}
        expected.append(cs.detect(image, threshold, **options))

    answers = {}
    for backend, *numbers in map(str.split, run(stdin).decode().splitlines()):
        answers.setdefault(backend, []).append(np.array(numbers, int).reshape(-1, 3))
    assert set(answers) >= {"tree", *(toolchain.backends or cs.backends())}
    for found in answers.values():
        for rows, corners in zip(found, expected, strict=True):
            assert_corners(corners, (rows[:, :2], rows[:, 2]))
