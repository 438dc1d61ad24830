from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.runtime.targets.records import ECHO, GUESS
from support.c_programs import DETECTION, answers_by_backend
from support.pictures import speckle
from support.staging import placed, reference, staged, trained

SOURCES = [*DETECTION, "fast9*.c"]
SOURCES += ["homography*.c", "prosac.c", "imaging*.c", "patches*.c", "locate*.c"]


def _pieces(*arrays):
    return b"".join(np.int32(each.nbytes).tobytes() + each.tobytes() for each in arrays)


def _scrambled(target):
    """Return a target that passes the checks on loading, but means nothing."""
    rng = np.random.default_rng(0)
    features, echoes = target.features.copy(), np.zeros(8, ECHO)
    features["shape"] = rng.integers(-32768, 32768, (len(features), 4)) >> rng.integers(0, 17, 4)
    features["shape"][::5], features["limit"], features["strength"] = 0, 16, 1000
    echoes["map"][1:] = rng.uniform(-4, 4, (7, 8))
    return replace(target, name="scrambled", features=features, echoes=echoes)


@pytest.mark.filterwarnings("ignore:targets look alike")
@pytest.mark.parametrize("sound", [True, False])
def test_the_c_agrees_on_exactly_sized_buffers(c_program, toolchain, sound):
    run = c_program(Path(__file__).with_name("locate_main.c"), SOURCES)
    picture, target = reference("astronaut"), trained("astronaut")
    locator = cs.Locator([target, trained("coffee")] if sound else [_scrambled(target)])
    model = locator.model
    stdin = _pieces(*model.arrays().values(), np.int32([len(model.targets), model.index_bits]))

    # Targets overhang each edge, so that blocks are read up to the frame's last pixel.
    views = [placed(picture, centre, 0.9, tilt=30) for centre in ((70, 60), (260, 170))]
    frames = [staged((picture, view), size=(333, 231)) for view in views]
    frames += [staged((picture, views[1])).astype(np.uint16) * 200]
    frames += [speckle(*shape) for shape in ((1, 1), (21, 21), (22, 67), (90, 23))]
    wild = [np.zeros((3, 3)), np.full((3, 3), np.nan), np.diag([1e300, 1e300, 1]), -np.eye(3)]
    guesses = [(matrix, 0) for matrix in (*wild, np.eye(3) * [1e-9, 1e-9, 1], views[0])]
    expected = []
    for frame in frames:
        header = np.int32([*frame.shape[::-1], 8 * frame.itemsize, len(guesses)])
        stdin += _pieces(header, frame, np.array(guesses, GUESS))
        sightings = locator.follow(frame, guesses)
        expected.append([x for _, f in sightings for x in (*f.homography.flat, f.confidence)])
    assert all(expected[: 3 if sound else 1])

    answers = answers_by_backend(run(stdin), toolchain, float.fromhex)
    assert answers == dict.fromkeys(answers, expected)
