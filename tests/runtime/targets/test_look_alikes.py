import numpy as np
import pytest

import cornersmith as cs
from support.staging import error, placed, reference, staged

TURNS = range(10, 360, 30)


@pytest.mark.parametrize("transposed", [False, True])
def test_a_nearly_symmetric_target_is_not_its_mirror_image(transposed):
    picture = reference("astronaut").copy()
    picture[:, 140:230] = picture[:, 50:140][:, ::-1]
    picture = picture.T.copy() if transposed else picture
    locator = cs.Locator([cs.train_target(picture)])
    hidden = picture.copy()
    hidden[:70] = 90
    views = [placed(picture, turn=turn, tilt=20) for turn in TURNS]
    for view in views:
        (found,) = locator.locate(staged((hidden, view)))
        assert error(found, picture, view) < 1
    assert sum(len(locator.locate(staged((picture[:, ::-1], view)))) for view in views) <= 1


def test_a_partly_hidden_checkerboard_is_seldom_reported_elsewhere():
    board = np.uint8(np.indices((6, 8)).sum(axis=0) % 2 * 215 + 20).repeat(40, 0).repeat(40, 1)
    locator = cs.Locator([cs.train_target(board)])
    half_turn = np.array([[-1, 0, 319], [0, -1, 239], [0, 0, 1]])
    wrong = 0
    for turn, width in zip(TURNS, range(70, 130, 5), strict=True):
        hidden = board.copy()
        hidden[:220, :width] = reference("coffee")[:, :width]
        view = placed(board, turn=turn, tilt=20)
        for found in locator.locate(staged((hidden, view))):
            wrong += min(error(found, board, each) for each in (view, view @ half_turn)) > 2
    assert wrong <= 1
