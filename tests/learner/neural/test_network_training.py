import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith.learner.neural.labelling import label_photos
from cornersmith.learner.neural.schedule import Schedule
from cornersmith.runtime.neural.layout import WIDTHS
from cornersmith.runtime.neural.peaks import splat
from support.networks import random_weights, torch
from support.pictures import photo

losses, magicpoint, joint, student, training = (
    pytest.importorskip(f"cornersmith.learner.neural.{name}")
    for name in ("losses", "magicpoint", "joint", "student", "training")
)
CPU = torch.device("cpu")


def outputs(network, images):
    cells = network.encode(images)
    return network.detect(cells), network.describe(cells)


def test_batch_norm_goes_in_and_comes_out_without_changing_the_network():
    from cornersmith.runtime.neural.network import Network

    weights = random_weights(WIDTHS["slim"])
    images = torch.from_numpy(photo("camera")[:256, 200:264] / 255).float().reshape(4, 64, 64)
    learner, expected = student.Student({}, weights, CPU), outputs(Network(weights), images)
    torch.testing.assert_close(outputs(learner, images), expected, atol=1e-3, rtol=1e-3)
    learner.tensors["conv2b.gain"].detach().neg_()
    folded = outputs(Network(learner.folded()), images)
    torch.testing.assert_close(folded, expected, atol=0.01, rtol=0.01)


def test_the_detector_loss_is_least_when_the_heat_is_the_labels():
    from cornersmith.runtime.neural.network import heat_maps

    wanted = torch.from_numpy(splat(np.array([(7.5, 3.25), (20, 13)]), (16, 32)))[None]
    labels = wanted.clone()
    labels[0, 8, 0] = torch.nan
    logits = torch.zeros(1, 65, 2, 4, requires_grad=True)
    optimiser = torch.optim.Adam([logits], 0.3)
    for _ in range(150):
        optimiser.zero_grad()
        losses.detector_loss(logits, labels).backward()
        optimiser.step()
    wanted[0, 8:, :8] = 1 / 65  # the unknown cell is left alone
    torch.testing.assert_close(heat_maps(logits), wanted, atol=0.01, rtol=0)


def test_the_descriptor_loss_wants_partners_alike_and_distant_points_not():
    distinct, apart = torch.eye(4), 10 * torch.eye(4)
    alike = distinct[[0, 0, 2, 3]]
    assert losses.descriptor_loss(distinct, distinct, apart) < 1e-4
    assert losses.descriptor_loss(distinct, distinct.flip(0), apart) > 10
    assert losses.descriptor_loss(alike, alike, apart) == pytest.approx(np.log(2) / 2, abs=1e-3)
    assert losses.descriptor_loss(alike, alike, apart[[0, 0, 2, 3]]) < 1e-4
    assert losses.descriptor_loss(alike[:0], alike[:0], apart[:0]) == 0


def test_the_agreement_loss_prefers_one_spot_to_vagueness_and_that_to_two_spots():
    spots, vague = torch.eye(9), torch.ones(9, 9)
    same, other = (losses.agreement_loss(spots, spots.roll(n, 1)) for n in (0, 1))
    assert same < 0.01 < losses.agreement_loss(vague, vague) < other


def test_the_rate_warms_up_and_cools_down_by_steps_or_by_time():
    schedule = Schedule(steps=1000, batch=1, minutes=1)
    rates = [schedule.rate(step, 0) for step in (0, 100, 650, 999)]
    assert rates == pytest.approx([0.05, 1, 0.5, 0], abs=0.002)
    assert schedule.rate(10, 39) == pytest.approx(0.5)
    assert schedule.done(10, 60) == 1


def test_magicpoint_learns_to_find_corners(tmp_path):
    from cornersmith.learner.neural.precision import shapes_precision

    def detector(image):
        found = network.detect(image)
        return found.xy, found.score

    scores = []
    for steps in (1, 150):
        magicpoint.train_magicpoint(tmp_path / "model", Schedule(steps=steps, batch=6))
        network = cs.SuperPoint(tmp_path / "model")
        scores.append(np.mean([*shapes_precision(detector, noisy=False, pictures=10).values()]))
    assert scores[0] < 0.05 < 0.15 < scores[1]
    with pytest.raises(ValueError, match="no descriptors"):
        network.extract(photo("camera"))


@pytest.fixture(scope="module")
def materials(tmp_path_factory):
    folder = tmp_path_factory.mktemp("materials")
    Image.fromarray(photo("camera")).save(folder / "camera.png")
    label_photos(folder / "camera.png", "fast9", folder / "labels", homographies=3, sizes=[256])
    magicpoint.train_magicpoint(folder / "start", Schedule(steps=1, batch=1))
    return folder / "labels", folder / "start"


def test_joint_training_lowers_its_loss(materials, tmp_path):
    short, long = (
        joint.train_superpoint(*materials, tmp_path / "model", Schedule(steps=steps, batch=1))
        for steps in (3, 50)
    )
    assert long.loss < short.loss - 0.3
    assert cs.SuperPoint(tmp_path / "model").recipe["labels"]["sources"] == ["camera.png"]


def test_an_interrupted_run_gives_the_same_bytes(materials, tmp_path, monkeypatch):
    def run(name, seed=0, **options):
        schedule = Schedule(steps=5, batch=1, seed=seed)
        return joint.train_superpoint(
            *materials, tmp_path / name, schedule, device="cpu", **options
        )

    def interrupt(step, total):
        if step == 3:
            raise KeyboardInterrupt

    run("whole")
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        run("parts", progress=interrupt)
    assert cs.SuperPoint(tmp_path / "parts.checkpoint").recipe["stage"] == "superpoint"
    with pytest.raises(ValueError, match="unfinished run with another 'seed'"):
        run("parts", seed=1)
    assert run("parts").resumed_at == 3
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["parts", "whole"]


def test_the_start_is_never_overwritten(materials):
    with pytest.raises(ValueError, match="is an input"):
        joint.train_superpoint(*materials, materials[1], Schedule(steps=1, batch=1))
