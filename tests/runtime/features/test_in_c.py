from pathlib import Path

import numpy as np

import cornersmith as cs
from cornersmith.runtime.features.orb import candidates_for
from support.c_programs import DETECTION, Toolchain, build_program
from support.pictures import photo, speckle

MAIN = Path(__file__).with_name("orb_main.c")
SOURCES = (*DETECTION, "orb*.c", "brief*.c", "fast9*.c", "spacing.c", "imaging*.c")


def test_every_back_end_stays_in_bounds_and_agrees_with_python(c_program):
    assert_agrees_with_python(c_program(MAIN, SOURCES))


def test_no_sum_of_vectors_overflows(tmp_path):
    # Clang's sanitizer does not look at vectors.
    gcc = Toolchain("gcc", ("-O1", "-fsanitize=signed-integer-overflow", "-fno-sanitize-recover"))
    assert_agrees_with_python(build_program(gcc, tmp_path, MAIN, SOURCES))


def assert_agrees_with_python(run):
    cases = [
        (speckle(35, 35), 1),
        (speckle(48, 131), 1000),
        (speckle(150, 47, dtype=np.uint16), 1000),
        (speckle(400, 420), 20),  # overflows the list of corners
        (photo("camera")[100:301, 150:345] // 8, 150),
    ]
    for image, quota in cases:
        height, width = image.shape
        mask = np.ones(image.shape, np.uint8)
        mask[:, 25:28] = 0
        features = cs.orb(image, quota, mask=mask)
        corners = cs.brief(image, [(17, 17), (width - 18, height - 18)], pattern="learned")
        parts = (features.xy, features.angle, features.score, features.descriptors)
        expected = b"".join(part.tobytes() for part in (*parts, corners.descriptors))
        head = np.int32([width, height, 8 * image.itemsize, quota, candidates_for(quota)])
        output = run(head.tobytes() + image.tobytes() + mask.tobytes())
        backends = len(output) // len(expected)
        assert backends >= 2
        assert output == expected * backends
