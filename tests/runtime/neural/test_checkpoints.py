import json
import pickle

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.runtime.neural.layout import WIDTHS, Widths
from support.networks import random_weights, torch
from support.pictures import photo

checkpoints = pytest.importorskip("cornersmith.runtime.neural.checkpoints")
save_file = pytest.importorskip("safetensors.torch").save_file
TINY = Widths((2, 3, 4, 5), 6, 7, 8)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """Hugging Face's SuperPoint at full width with random weights, and the folder that it saves."""
    transformers = pytest.importorskip("transformers")
    model = transformers.SuperPointForKeypointDetection(transformers.SuperPointConfig()).eval()
    # Both list the layers in the order in which they run, so this needs no table of names.
    weights = random_weights(WIDTHS["full"])
    model.load_state_dict(dict(zip(model.state_dict(), weights.values(), strict=True)))
    folder = tmp_path_factory.mktemp("hub")
    model.save_pretrained(folder)
    torch.save(weights, folder / "magic_leap.pth")
    return model, folder


@pytest.mark.parametrize("file", ["", "model.safetensors", "magic_leap.pth"])
def test_the_network_equals_that_of_transformers(reference, file):
    from cornersmith.runtime.neural.network import Network, heat_maps

    model, folder = reference
    image = torch.from_numpy(photo("camera")[100:196, 200:328] / 255).float()[None]
    network = Network(checkpoints.load_weights(folder / file)[0])
    assert sum(tensor.numel() for tensor in network.tensors.values()) == 1_300_865
    with torch.no_grad():
        theirs = model.encoder(image[None]).last_hidden_state
        points, describer = model.keypoint_decoder, model.descriptor_decoder
        field = describer.conv_descriptor_b(describer.conv_descriptor_a(theirs).relu())
        peaks = points._get_pixel_scores(theirs)
    cells = network.encode(image)
    torch.testing.assert_close(cells, theirs, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(network.describe(cells), field / field.norm(dim=1))
    assert (peaks > 0).sum() > 50
    torch.testing.assert_close(heat_maps(network.detect(cells))[peaks > 0], peaks[peaks > 0])


def test_the_features_are_those_of_transformers(reference):
    from cornersmith.runtime.neural.network import Network, sample

    model, folder = reference
    image = photo("camera")[100:196, 200:328]
    with torch.no_grad():
        theirs = model(torch.from_numpy(image / 255).float().expand(1, 3, -1, -1))
    places = (theirs.keypoints[0].numpy() * image.shape[::-1]).round().tolist()
    ours = cs.SuperPoint(folder, subpixel=False).extract(image, None)
    # They go on to add the peaks that are left once the first and their surroundings are gone.
    assert len(ours) > 0.5 * len(places)
    rows = [places.index(xy) for xy in ours.xy.tolist()]
    np.testing.assert_allclose(ours.score, theirs.scores[0, rows], atol=1e-5)
    # They stretch the grid of cells by up to half a cell, where ours keeps to the cells' centres.
    size = np.array(image.shape[::-1])
    stretched = torch.tensor((ours.xy - 3.5) * (size - 8) / (size - 4.5) + 3.5).float()
    network = Network(checkpoints.load_weights(folder)[0])
    field = network.describe(network.encode(torch.from_numpy(image / 255).float()[None]))
    for xy, expected in ((stretched, theirs.descriptors[0, rows]), (ours.xy, ours.descriptors)):
        np.testing.assert_allclose(sample(field, torch.as_tensor(xy)[None])[0], expected, atol=1e-4)


@pytest.mark.parametrize(
    "write",
    [
        lambda t, path: torch.save(t, path, _use_new_zipfile_serialization=False),
        lambda t, path: torch.save({"epoch": 3, "model_state_dict": t}, path),
        lambda t, path: torch.save({f"module.{k}": torch.nn.Parameter(t[k]) for k in t}, path),
        lambda t, path: save_file({k: t[k].double() for k in t}, path),
        lambda t, path: checkpoints.save_tensors(path, t, {}),
    ],
)
def test_any_widths_load_however_they_were_saved(write, tmp_path):
    weights = random_weights(TINY)
    write(weights, tmp_path / "model")
    loaded, recipe = checkpoints.load_weights(tmp_path / "model")
    torch.testing.assert_close(loaded, weights, atol=0, rtol=0)
    assert (checkpoints.widths_of(loaded), recipe) == (TINY, {})


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("write", [torch.save, lambda x, path: path.write_bytes(pickle.dumps(x))])
def test_a_pickle_is_never_run(write, tmp_path):
    write({**random_weights(TINY), "extra": Touches(tmp_path / "ran")}, tmp_path / "model.pth")
    with pytest.raises(ValueError, match="more than tensors"):
        cs.SuperPoint(tmp_path / "model.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"conv3b.weight": None}, "lacks conv3b.weight"),
        ({"convDb.bias": None}, "lacks convDb.bias"),
        ({"convPb.weight": torch.zeros(64, 6, 1, 1)}, r"convPb.weight has shape \(64, 6, 1, 1\)"),
        ({"conv1a.bias": torch.tensor([0, torch.nan])}, "conv1a.bias must hold finite floats"),
        ({"conv1a.bias": torch.tensor([0, 1])}, "conv1a.bias must hold finite floats"),
        ({"bn1a.running_mean": torch.zeros(2)}, "BatchNorm"),
    ],
)
def test_wrong_tensors_are_named(change, message, tmp_path):
    tensors = {k: v for k, v in (random_weights(TINY) | change).items() if v is not None}
    save_file(tensors, tmp_path / "model")
    with pytest.raises(ValueError, match=message):
        cs.SuperPoint(tmp_path / "model")


@pytest.mark.parametrize("write", [torch.save, save_file])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
def test_a_truncated_file_is_refused(write, share, tmp_path):
    write(random_weights(TINY), path := tmp_path / "model")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(ValueError, match=r"damaged|neither"):
        cs.SuperPoint(path)


def test_a_newer_format_and_a_missing_file_are_refused(tmp_path):
    header = json.dumps({"format": "cornersmith-superpoint", "version": 2})
    save_file(random_weights(TINY), tmp_path / "new", {"cornersmith": header})
    with pytest.raises(ValueError, match="upgrade Cornersmith"):
        cs.SuperPoint(tmp_path / "new")
    with pytest.raises(FileNotFoundError, match=r"model\.safetensors"):
        cs.SuperPoint(tmp_path)
