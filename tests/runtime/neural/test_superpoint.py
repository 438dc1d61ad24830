import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith import evaluation
from cornersmith.evaluation.warps import outline_error
from cornersmith.runtime.geometry.warping import warp
from cornersmith.runtime.neural.superpoint import SHIPPED
from support.networks import torch
from support.pictures import photo

IMAGE = photo("camera")[60:263, 150:401]


@pytest.fixture(scope="module")
def network():
    return cs.SuperPoint(device="cpu")


def assert_same(a, b):
    for field in ("xy", "score", "descriptors"):
        np.testing.assert_array_equal(getattr(a, field), getattr(b, field))


def test_features_are_laid_out_as_orb_gives_them(network):
    features, orb = network.extract(IMAGE, max_features=100), cs.orb(IMAGE, max_features=100)
    assert type(features) is type(orb)
    for field in ("xy", "angle", "level", "scale", "score"):
        ours, theirs = getattr(features, field), getattr(orb, field)
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    assert (features.descriptors.dtype, features.descriptors.shape) == (np.float32, (100, 64))
    np.testing.assert_allclose(np.linalg.norm(features.descriptors, axis=1), 1, atol=1e-5)
    assert (np.diff(features.score) <= 0).all()
    np.testing.assert_array_equal(network.detect(IMAGE, None).xy[:100], features.xy)


@pytest.mark.parametrize("name", ["astronaut", "camera", "coffee"])  # none was trained on
def test_the_shipped_model_recovers_a_tilted_dim_and_blurred_view(network, name):
    image, rng = photo(name), np.random.default_rng(1)
    size = image.shape[::-1]
    truth = evaluation.random_homography(rng, size, rotation=(15, 15), tilt=(30, 30))
    view = evaluation.random_photometric(
        warp(image, truth, size), rng, gain=(0.5, 0.5), blur=(1, 1)
    )
    a, b = network.extract(image), network.extract(view)
    pairs = cs.match(a.descriptors, b.descriptors).pairs
    fit = cs.find_homography(a.xy[pairs[:, 0]], b.xy[pairs[:, 1]])
    assert len(pairs) > 80
    assert outline_error(fit.matrix, truth, image.shape) < 3


def test_the_shipped_model_is_small_and_carries_its_recipe(network):
    assert SHIPPED.stat().st_size <= 3_000_000
    assert network.recipe["start"]["start"]["stage"] == "magicpoint"
    assert "OpenCV" in network.recipe["credits"]


@pytest.mark.parametrize("shape", [(0, 0), (0, 9), (1, 1), (7, 3), (1, 900), (37, 45)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_flat_picture_of_any_size_has_no_features(network, shape, dtype):
    features = network.extract(np.full(shape, 90, dtype))
    assert (features.xy.shape, features.descriptors.shape) == ((0, 2), (0, 64))
    assert network.heat_map(np.zeros(shape, dtype)).shape == shape


@pytest.mark.parametrize("level", [0, 255])
def test_a_black_or_white_frame_has_no_features(level):
    assert not len(cs.SuperPoint().extract(np.full((130, 150), level, np.uint8)))


def test_tiles_leave_no_seams(network, monkeypatch):
    whole, heat = network.extract(IMAGE, 100), network.heat_map(IMAGE)
    monkeypatch.setattr("cornersmith.runtime.neural.inference.TILE", 7)
    tiled = network.extract(IMAGE, 100)
    np.testing.assert_allclose(network.heat_map(IMAGE), heat, atol=1e-5)
    np.testing.assert_allclose(tiled.descriptors, whole.descriptors, atol=1e-4)


def test_a_descriptor_at_a_cells_centre_is_that_cells():
    from cornersmith.runtime.neural.network import sample

    field = torch.eye(6).reshape(1, 6, 2, 3)
    found = sample(field, torch.tensor([[(19.5, 3.5), (7.5, 11.5), (0, 0)]]))[0]
    half = 0.5**0.5
    expected = [[0, 0, 1, 0, 0, 0], [0, 0, 0, half, half, 0], [1, 0, 0, 0, 0, 0]]
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_every_form_of_a_picture_gives_the_same(network):
    image = IMAGE.copy()
    image[0, :2] = 0, 255
    expected = network.extract(image)
    backwards, deep = image[::-1].copy()[::-1], image.astype(np.uint16) * 4 + 300
    for form in (np.asfortranarray(image), backwards, Image.fromarray(image), deep):
        assert_same(network.extract(form), expected)


def test_the_mask_applies_before_the_quota(network):
    mask = np.zeros(IMAGE.shape, bool)
    mask[:, :120] = True
    every = network.extract(IMAGE, None).xy
    np.testing.assert_array_equal(
        network.extract(IMAGE, 30, mask=mask).xy, every[every[:, 0] < 119.5][:30]
    )


def test_threads_share_it_and_it_pickles(network):
    images = [IMAGE[shift:] for shift in range(4)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(network.extract, images))
    copy = pickle.loads(pickle.dumps(network))
    for image, features in zip(images, results, strict=True):
        assert_same(features, copy.extract(image))


def test_auto_prefers_a_gpu(monkeypatch):
    from cornersmith.runtime.neural.network import choose_device

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert choose_device("auto").type == "cuda"


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu(network):
    on_gpu = cs.SuperPoint()
    np.testing.assert_allclose(on_gpu.heat_map(IMAGE), network.heat_map(IMAGE), atol=0.01)
    a, b = on_gpu.extract(IMAGE, 100), network.extract(IMAGE, 100)
    assert len(cs.match(a.descriptors, b.descriptors, max_distance=0.05)) > 90


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "abacus"}, "cannot use the device 'abacus'"),
        ({"device": "cuda:99"}, "cannot use the device"),
        ({"threshold": 20}, "from 0 to 1"),
        ({"distance": 0}, "distance"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        cs.SuperPoint(**options)


def test_bad_arguments_are_named(network):
    with pytest.raises(ValueError, match="to_gray"):
        network.extract(np.zeros((20, 20, 3), np.uint8))
    with pytest.raises(ValueError, match="max_features"):
        network.extract(IMAGE, -1)
