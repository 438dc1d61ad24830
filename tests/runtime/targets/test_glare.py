import pytest

import cornersmith as cs
from support.pictures import GLARES, with_glare
from support.staging import error, placed, reference, staged, trained


@pytest.mark.parametrize("glare", GLARES)
def test_lamps_and_padding_do_not_flatten_a_sixteen_bit_frame(glare):
    picture = reference("astronaut")
    view = placed(picture, tilt=30)
    frame = with_glare(staged((picture, view)), glare)
    (found,) = cs.Locator([trained("astronaut")]).locate(frame)
    assert error(found, picture, view) < 0.5
