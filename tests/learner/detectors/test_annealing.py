import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith import evaluation as ev
from cornersmith.codegen.trees.offsets import disc
from cornersmith.codegen.trees.ring import RING, arcs, positions
from cornersmith.codegen.trees.smoothing import smoothed
from cornersmith.codegen.trees.walking import walk
from cornersmith.learner.detectors.distilling import distil, tree_size
from cornersmith.learner.detectors.judging import EPSILONS, Batch, Candidate
from cornersmith.learner.detectors.scenes import gather
from cornersmith.learner.detectors.search import Plan
from cornersmith.learner.detectors.shapes import Formula, fires_on_edges, mutated, segment_test
from support.commands import run
from support.pictures import photo, speckle
from support.segment_test import assert_corners

FAST9 = Formula.of([RING[pixel] for pixel in positions(arc)] for arc in arcs(9))
QUICK = {"steps": 30, "pairs": 2, "radius": 3.2}


@cache
def annealed(**options):
    return cs.anneal_tree(photo("camera"), **QUICK | options)


def wandered(seed):
    formula, rng = segment_test(2.9, 16), Random(seed)
    for _ in range(15):
        changed = mutated(formula, rng)
        formula = (
            changed if changed.is_allowed(disc(4)) and tree_size(changed, 2000) <= 2000 else formula
        )
    return formula


def test_the_uncompiled_detector_of_arcs_is_fast(backend):
    assert len(FAST9.terms) == 16
    for image in (photo("camera"), speckle(30, 7), speckle(30, 23), speckle(41, 135)):
        found = Candidate(FAST9).detector(image.shape[1]).detect(image, 2, backend=backend)
        assert_corners(found, cs.detect(image, 2))


@pytest.mark.parametrize("seed", range(3))
def test_the_distilled_tree_finds_what_its_formula_does_under_all_16_symmetries(seed):
    formula, image = wandered(seed), photo("camera")[100:200, 200:300].copy()
    assert formula != segment_test(2.9, 16)
    tree = distil(formula, [image], ())
    is_corner = walk(tree, image, 10).is_corner
    found = Candidate(formula).detector(100).detect(image, 10, nonmax=False)
    assert len(found) > 50
    np.testing.assert_array_equal(found.xy, np.argwhere(is_corner)[:, ::-1])
    np.testing.assert_array_equal(walk(tree, 255 - image, 10).is_corner, is_corner)
    for turn in (np.rot90, np.transpose):
        np.testing.assert_array_equal(walk(tree, turn(image), 10).is_corner, turn(is_corner))


def test_shapes_that_fit_beside_a_straight_edge_are_told_apart():
    assert fires_on_edges(RING[:8])
    assert fires_on_edges(((1, 0), (2, 0)))
    assert not fires_on_edges(RING[:9])
    assert not fires_on_edges(((2, 0), (-1, 2), (-1, -2)))


@pytest.mark.parametrize("degrees", range(0, 180, 13))
def test_fast_er_ignores_straight_edges(degrees):
    y, x = np.indices((40, 40)) - 19.7
    side = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    edge = (128 + 100 * np.tanh(side)).astype(np.uint8)
    assert len(cs.Detector.named("fast-er").detect(edge, 1)) == 0


def test_fast_er_keeps_all_16_symmetries_through_its_smoothing(backend):
    def scores(image):
        found = cs.Detector.named("fast-er").detect(image, 1, nonmax=False, backend=backend)
        plane = np.zeros(image.shape, int)
        plane[found.xy[:, 1], found.xy[:, 0]] = found.score
        return plane

    image = photo("gravel")[:150, :200]
    assert np.count_nonzero(scores(image)) > 1000
    np.testing.assert_array_equal(scores(255 - image), scores(image))
    for turn in (np.rot90, np.transpose):
        np.testing.assert_array_equal(scores(turn(image)), turn(scores(image)))


def test_fast_er_repeats_better_than_fast9():
    sequences = [ev.render_sequence(photo(name), views=3) for name in ("coins", "chelsea")]
    report = ev.repeatability(["fast9", "fast-er"], sequences, max_corners=1000)
    assert report.area("fast-er", 2) > 1.03 * report.area("fast9", 2)


def test_smoothing_is_the_default_and_leaves_room_in_the_border():
    assert annealed().smoothed
    assert not annealed(steps=0, smooth=False).smoothed
    far = Formula.of([[(7, 0), (-7, 0)]])
    assert [Plan(1, 7, 24, smooth, 0).allows(far) for smooth in (False, True)] == [True, False]


def test_the_judge_agrees_with_the_published_measure():
    sequence = ev.render_sequence(photo("camera"), views=3)
    report = ev.repeatability("fast9", sequence, max_corners=1200)
    expected = sum(weight * report.area("fast9", eps) / 1200 for eps, weight in EPSILONS.items())
    batch = Batch([sequence])
    first = batch.repeatability(Candidate(FAST9))
    assert first == pytest.approx(expected, abs=0.02)
    sparse = Candidate(Formula.of([disc(3)]))
    assert batch.repeatability(sparse) == Batch([sequence]).repeatability(sparse) < first


# On smoothed pictures the start is harder to beat, so that search gets more steps.
@pytest.mark.parametrize(("smooth", "steps"), [(False, 30), (True, 300)])
def test_annealing_improves_on_its_start(smooth, steps):
    def repeatability(tree):
        formula = Formula.of([tree.offsets[pixel] for pixel in term] for term in tree.terms)
        return Batch(pairs).repeatability(Candidate(formula))

    pairs = gather(photo("camera"), 2, 0)[0]
    if smooth:
        pairs = [replace(pair, images=tuple(map(smoothed, pair.images))) for pair in pairs]
    start, end = annealed(steps=0, smooth=smooth), annealed(steps=steps, smooth=smooth)
    assert repeatability(end) > repeatability(start)


def test_annealing_keeps_to_its_radius_and_follows_its_seed():
    assert annealed().radius <= 3
    assert cs.anneal_tree([photo("camera")], **QUICK) == annealed() != annealed(seed=1)


def test_an_interrupted_run_ends_as_an_unbroken_one(tmp_path):
    def interrupt(step, steps):
        if step == 17:
            raise KeyboardInterrupt

    options, seen = QUICK | {"checkpoint": tmp_path / "run.json"}, []
    with pytest.raises(KeyboardInterrupt):
        cs.anneal_tree(photo("camera"), progress=interrupt, **options)
    tree = cs.anneal_tree(photo("camera"), progress=lambda step, _: seen.append(step), **options)
    assert tree == annealed()
    assert seen == list(range(17, 31))
    with pytest.raises(ValueError, match="differs in its data"):
        cs.anneal_tree(photo("astronaut"), **options)
    saved = json.loads(options["checkpoint"].read_text())
    for damage in ({"step": 31}, {"best": [[[1, 0]]]}, {"current": [[]]}, {"best": 3}):
        options["checkpoint"].write_text(json.dumps(saved | damage))
        with pytest.raises(ValueError, match="damaged checkpoint"):
            cs.anneal_tree(photo("camera"), **options)


def test_it_learns_from_the_users_own_sequences(tmp_path):
    folder = tmp_path / "wall"
    folder.mkdir()
    for number, left in ((1, 0), (2, 9)):
        Image.fromarray(photo("camera")[:200, left : left + 300]).save(folder / f"img{number}.png")
    np.savetxt(folder / "H1to2p", [[1, 0, -9], [0, 1, 0], [0, 0, 1]])
    tree = cs.anneal_tree(tmp_path, steps=3)
    assert (tree.training.sources, tree.training.frames) == (("wall",), 2)
    assert cs.anneal_tree(ev.read_sequence(folder), steps=3) == tree


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        ([], {}, "no photos"),
        (np.zeros((30, 300), np.uint8), {}, "64 pixels a side"),
        (np.zeros((300, 300), np.uint8), {}, "blank"),
        (None, {"radius": 8}, "3 to 7"),
        (None, {"steps": -1}, "steps"),
        (None, {"seconds": 0}, "seconds"),
    ],
)
def test_bad_input_is_named(sources, options, message):
    with pytest.raises(ValueError, match=message):
        cs.anneal_tree(sources, **QUICK | options)


def test_the_command_stops_on_time_and_goes_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo("camera")).save("photo.png")
    line = "anneal photo.png --steps 30 --pairs 2 --radius 3.2 --checkpoint run.json -o er.json"
    said = run(f"{line} --seconds 0.000001")
    assert "Time ran out after 0 of 30 steps" in said.output
    assert cs.Tree.load("er.json").terms == annealed(steps=0).terms
    assert "Time ran out" not in run(line).output
    assert cs.Tree.load("er.json").nodes == annealed().nodes
    before = Path("photo.png").read_bytes()
    for option in ("-o", "--checkpoint"):
        assert run(f"{line} {option} photo.png").exit_code == 1
    assert Path("photo.png").read_bytes() == before
