import numpy as np
import pytest

from cornersmith.runtime.luma import stretched


@pytest.mark.parametrize("width", [1, 15, 16, 33, 63, 64, 65, 300])
def test_every_level_is_rounded_to_the_nearest_and_padding_is_left_out(width, backend):
    plane = np.resize(np.arange(257).astype(np.uint8), (257, width + 3))
    expected = np.rint((plane[:, :width].clip(16, 235) - 16.0) * 255 / 219)
    assert np.array_equal(stretched(plane.ravel().data, width, 257, backend), expected)
