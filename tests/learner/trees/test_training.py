import re
import weakref
from collections import Counter
from itertools import combinations
from math import log2

import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith.codegen.trees.ring import arcs
from cornersmith.learner.trees.growing import most_informative
from cornersmith.learner.trees.patterns import Tally
from cornersmith.learner.trees.sample import Sample
from support.clips import panning, write_clip
from support.pictures import photo, speckle
from support.ring_patterns import count_mistakes, is_corner, patterns_of

CROP = photo("camera")[100:200, 200:320]
QUICK = 16  # the arc length whose tree grows soonest


@pytest.fixture(scope="module")
def fast9():
    return cs.train_tree(photo("camera"))


@pytest.mark.parametrize("n", range(7, 17))
def test_every_arc_length_is_exact(n):
    tree = cs.train_tree(CROP[:40, :40], n)
    assert tree.n == n
    assert count_mistakes(tree) == 0


@pytest.mark.parametrize(
    "frame",
    [np.zeros((50, 50), np.uint8), CROP[:1, :1], CROP[:7, :7], speckle(60, 60)],
    ids=["blank", "1x1", "7x7", "noise"],
)
def test_poor_footage_gives_an_exact_small_and_usable_tree(frame):
    tree = cs.train_tree(frame)
    assert count_mistakes(tree) == 0
    assert tree.node_count <= 490
    assert cs.questions_per_pixel(tree, photo("camera")) < 3


def test_the_tree_fits_its_footage(fast9):
    noise = speckle(200, 200)
    for_noise = cs.train_tree(noise)
    camera = cs.questions_per_pixel(fast9, photo("camera"))
    assert camera < cs.questions_per_pixel(for_noise, photo("camera"))
    assert cs.questions_per_pixel(for_noise, noise) < cs.questions_per_pixel(fast9, noise)
    assert fast9.training.questions_per_pixel == round(camera, 4)


def test_id3_takes_the_pixel_that_leaves_least_entropy():
    patterns = patterns_of(CROP, 20)

    def entropy_left(pixel):
        joint, branches = Counter(), Counter()
        for pattern, count in patterns.items():
            joint[pattern[pixel], is_corner(pattern, 9)] += count
            branches[pattern[pixel]] += count
        return sum(count * log2(branches[answer] / count) for (answer, _), count in joint.items())

    tally = Tally()
    tally.add(CROP, 20)
    sample = Sample.of(tally.counts())
    pixels = list(range(16))
    for best in sorted(pixels, key=entropy_left):
        assert most_informative(arcs(9), sample, tuple(pixels)) == best
        pixels.remove(best)


def test_the_screen_is_the_best_two_clauses():
    image = speckle(30, 300).repeat(4, axis=0)
    patterns = patterns_of(image, 20)
    letters, counts = np.array(list(map(list, patterns))), np.array(list(patterns.values()))

    def survivors(screen):
        sides = [np.all([(letters[:, c] == side).any(1) for c in screen], 0) for side in "db"]
        return counts[np.any(sides, 0)].sum()

    screen = cs.train_tree(image).screen
    clauses = [(a, b) for a, b in combinations(range(16), 2) if b - a in (7, 8, 9)]
    assert survivors(screen) <= 1.01 * min(map(survivors, combinations(clauses, 2)))


def test_max_nodes_trades_questions_for_size(fast9):
    small = cs.train_tree(photo("camera"), max_nodes=250)
    assert small.node_count <= 250 < fast9.node_count
    assert count_mistakes(small) == 0
    assert 0 < small.training.questions_per_pixel - fast9.training.questions_per_pixel < 0.15


def test_an_impossible_max_nodes_names_one_that_works():
    with pytest.raises(ValueError, match="no exact FAST-15 tree within 20 nodes") as error:
        cs.train_tree(CROP, 15, max_nodes=20)
    smallest = int(re.search(r"the smallest has (\d+)", str(error.value))[1])
    assert cs.train_tree(CROP, 15, max_nodes=smallest).node_count == smallest


def test_training_is_deterministic_and_ignores_the_order_of_frames():
    frames = panning(3)
    assert cs.train_tree(frames, 14) == cs.train_tree(frames[::-1], 14)


def test_every_kind_of_source_gives_the_same_tree(tmp_path):
    frames = panning(3)
    paths = [tmp_path / f"{index}.png" for index in range(3)]
    for frame, path in zip(frames, paths, strict=True):
        Image.fromarray(frame).save(path)
    mixed = [frames[0], Image.fromarray(frames[1]), str(paths[2])]
    sources = [frames, iter(frames), np.stack(frames), paths, tmp_path, f"{tmp_path}/*.png", mixed]
    trees = [cs.train_tree(source, QUICK) for source in sources]
    assert len({(tree.nodes, tree.screen, tree.training.pixels) for tree in trees}) == 1
    for single in (frames[0], Image.fromarray(frames[0]), paths[0]):
        assert cs.train_tree(single, QUICK).training.frames == 1


def test_the_record_names_sources_without_their_paths(tmp_path):
    (tmp_path / "stills").mkdir()
    for name in ("stills/1.png", "stills/2.png", "one.png"):
        Image.fromarray(panning(1)[0]).save(tmp_path / name)
    clip = write_clip(tmp_path / "clip.mp4", panning(4))
    done = []
    sources = [clip, tmp_path / "stills", tmp_path / "one.png"]
    record = cs.train_tree(sources, QUICK, 30, progress=done.append).training
    assert record.sources == ("clip.mp4", "stills/", "one.png")
    assert (record.frames, record.pixels, record.threshold) == (7, 7 * 90 * 122, 30)
    assert done == list(range(1, 8))


def test_16_bit_frames_train_as_their_8_bit_likeness():
    shallow = cs.train_tree(photo("camera"), QUICK)
    for threshold in (None, 20 * 257):
        deep = cs.train_tree(photo("camera") * np.uint16(257), QUICK, threshold)
        assert (deep.nodes, deep.training.threshold) == (shallow.nodes, 20 * 257)


def test_frames_are_not_kept():
    seen = []

    def frames():
        for _ in range(10):
            assert sum(frame() is not None for frame in seen) <= 1
            fresh = CROP.copy()
            seen.append(weakref.ref(fresh))
            yield fresh

    assert cs.train_tree(frames(), QUICK).training.frames == 10


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"frames": []}, ValueError, "no frames"),
        ({"frames": None}, TypeError, "not NoneType"),
        ({"frames": "absent.mp4"}, FileNotFoundError, "absent.mp4"),
        ({"frames": np.zeros((20, 20, 3), np.uint8)}, ValueError, "to_gray"),
        ({"frames": np.zeros((2, 20, 20, 3), np.uint8)}, ValueError, "to_gray"),
        ({"frames": np.zeros((20, 20))}, TypeError, "to_gray"),
        ({"n": 6}, ValueError, "7 to 16"),
        ({"n": 17}, ValueError, "7 to 16"),
        ({"threshold": -1}, ValueError, "threshold"),
        ({"threshold": 256}, ValueError, "0 to 255"),
        ({"max_nodes": 0}, ValueError, "max_nodes"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        cs.train_tree(**{"frames": CROP} | arguments)
