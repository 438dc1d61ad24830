import cv2
import numpy as np

import cornersmith as cs
from cornersmith.evaluation.warps import affine
from cornersmith.learner.targets.echoes import find_echoes
from cornersmith.learner.targets.reference import read_reference
from cornersmith.runtime.geometry.warping import project
from cornersmith.runtime.targets.records import own_unit
from support.pictures import photo
from support.staging import error, placed, reference, staged

SIZE, PERIOD = (300, 300), 60
SLANT = np.array([[1, 0.1, -60], [0, 1.1, -20], [0, 0.0009, 1]])
TILES = np.tile(reference("astronaut")[20:80, 90:150], (10, 10))
WALL = cv2.warpPerspective(TILES, SLANT, SIZE)


def test_a_pattern_in_perspective_echoes_by_its_true_period():
    to_pixels = affine(own_unit(SIZE), (np.array(SIZE) - 1) / 2)
    echoes = [
        to_pixels @ np.append(each, 1).reshape(3, 3) @ np.linalg.inv(to_pixels)
        for each in find_echoes(read_reference(WALL, None))["map"]
    ]
    points = np.array([(80, 80), (220, 80), (220, 220), (80, 220)])
    for shift in ((0, PERIOD), (0, -PERIOD), (PERIOD, 0), (-PERIOD, 0)):
        truth = project(SLANT @ affine(1, shift) @ np.linalg.inv(SLANT), points)
        assert min(np.abs(project(echo, points) - truth).max() for echo in echoes) < 4


def test_a_photo_has_none():
    for name in ("astronaut", "camera", "coffee", "gravel"):
        assert not len(find_echoes(read_reference(photo(name), None)))


def test_a_wall_is_called_repetitive_and_not_reported_a_brick_away():
    wall = cv2.resize(photo("brick"), SIZE, interpolation=cv2.INTER_AREA)
    target = cs.train_target(wall)
    assert "repetitive" in target.advice[0]
    locator, hidden = cs.Locator([target]), wall.copy()
    hidden[40:190, 60:240] = 170
    views = [placed(wall, turn=turn, tilt=turn % 40) for turn in range(0, 360, 9)]
    errors = [
        error(found, wall, view)
        for view in views
        for picture in (wall, hidden)
        for found in locator.locate(staged((picture, view), blur=1.3, noise=4))
    ]
    assert len(errors) > 40
    assert max(errors) < 3
