"""Users store descriptors, so the same picture must give the same bits in every version."""

import zlib

import numpy as np
import pytest

import cornersmith as cs


def picture(height, width, grays):
    """Return blocks of a few grays. Only this generator's stream is the same in every NumPy."""
    random = np.random.RandomState(0)
    blocks = random.randint(grays, size=(height, width), dtype=np.uint8).repeat(3, 0).repeat(3, 1)
    blocks[0, :2] = 0, 255  # so that it is not stretched
    return blocks[:height, :width]


def digest(results):
    arrays = (array for result in results for array in (result.xy, result.descriptors))
    return zlib.crc32(b"".join(array.tobytes() for array in arrays))


@pytest.mark.parametrize(
    ("shape", "grays", "orb", "brief"),
    [
        ((64, 64), 256, 35996706, 39573602),
        ((90, 131), 4, 2316589935, 3803470077),
        ((90, 131), 12, 1556924754, 2341636174),
        ((300, 400), 256, 2065629992, 122864436),
    ],
)
def test_the_bits_are_those_of_the_first_release(backend, shape, grays, orb, brief):
    image = picture(*shape, grays)
    images = (image, image * np.uint16(199))
    # From quotas that the strongest corners fill to those that not even the faintest do.
    quotas = [int(1.3**power) for power in range(8, 32)]
    found = [cs.orb(each, quota, backend=backend) for each in images for quota in quotas]
    assert digest(found) == orb
    points = np.argwhere(np.ones(shape[::-1]))
    described = [
        cs.brief(each, points[::step], backend=backend) for each in images for step in (7, 4001)
    ]
    assert digest(described) == brief
