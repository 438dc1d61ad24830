from itertools import product
from pathlib import Path

import numpy as np

import cornersmith as cs

SOURCES = ("core.c", "matching.c", "hamming*.c", "euclidean*.c", "homography*.c", "prosac.c")
KINDS = [(32, False), (45, False), (37, True)]  # a length, and whether it is of floats


def test_matches_and_homographies_stay_in_bounds_and_agree_with_python(c_program):
    run = c_program(Path(__file__).with_name("matching_main.c"), SOURCES)
    rng = np.random.default_rng(0)
    sets = [(4, 0, 0), (13, 0, 0), (29, 9, 0), (70, 15, 40), (257, 50, 200), (300, 0, 0)]
    for (count, right, radius), (length, floats) in product(sets, KINDS):
        a, b = rng.integers(0, 256, (2, count, length)).astype(np.float32 if floats else np.uint8)
        a_xy, b_xy = rng.uniform(0, 480, (2, count, 2))
        chosen = rng.permutation(count)[:right]
        b_xy[chosen] = 0.9 * a_xy[chosen] + rng.normal(20, 0.5, (right, 2))
        window = {"radius": radius, "predicted_xy": a_xy, "b_xy": b_xy} if radius else {}
        pairs = cs.match(a, b, None, **window).pairs
        fit = cs.find_homography(a_xy, b_xy, max_iterations=5000)
        assert (fit is not None) == (right > 0) or count == 4
        answer = pairs.tobytes() + (fit.matrix.tobytes() if fit else b"")
        head = np.int32([count, radius, length, floats])
        output = run(b"".join(map(bytes, (head, a, b, a_xy, b_xy))))
        assert output in (answer * backends for backends in range(2, 5))
