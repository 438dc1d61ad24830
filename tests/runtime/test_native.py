from itertools import product

import numpy as np
import pytest

from cornersmith.runtime.native import c_image
from support.pictures import speckle


@pytest.mark.parametrize("shape", [(8, 8), (7, 40), (9, 23), (70, 131), (64, 16)])
def test_turned_views_reach_c_with_the_same_pixels(shape):
    image = speckle(*shape)
    for down, across in product((1, -1), (1, -1, 2)):
        view = image.T[::down, ::across]
        assert np.array_equal(c_image(view)[1], view)
