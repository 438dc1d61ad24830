import pickle
from functools import cache

import cv2
import numpy as np
import pytest

import cornersmith as cs
from cornersmith import evaluation as ev
from cornersmith.codegen.trees.ring import RING
from cornersmith.codegen.trees.walking import walk
from cornersmith.evaluation.baselines import harris
from cornersmith.evaluation.neighbours import close_pairs
from cornersmith.learner.detectors.examples import Pool
from cornersmith.learner.detectors.held_out import Strips, check, first_held_out
from cornersmith.learner.detectors.id3 import Examples
from cornersmith.learner.detectors.labels import Labels
from support.any_trees import run_scores
from support.pictures import photo

SMALL = photo("astronaut")[:120, 150:350]
QUICK = {"examples": 30_000, "max_nodes": 100}


def spots(seed, bright=200):
    """Return a noisy picture with bright and dark dots, and the places of each kind."""
    rng = np.random.default_rng(seed)
    image = rng.integers(118, 123, (90, 120), np.uint8)
    places = rng.permutation(np.indices((11, 8)).reshape(2, -1).T * 10 + 9)
    for xy, value in ((places[:30], bright), (places[30:60], 40)):
        image[xy[:, 1], xy[:, 0]] = value
    return image, places[:30], places[30:60]


def found(tree, image, threshold=65):
    """By default, above the score of the pixels beside a dot."""
    return {(x, y) for y, x in np.argwhere(walk(tree, image, threshold).is_corner).tolist()}


def as_set(*points):
    return set(map(tuple, np.concatenate(points).tolist()))


@cache
def taught_by_harris():
    pictures = [photo(name) for name in ("astronaut", "coffee", "coins")]
    return cs.teach_tree(pictures, "harris", examples=400_000, max_nodes=600)


def test_a_tree_taught_by_harris_hits_its_pixels_more_often_than_fast():
    image, detector = photo("camera"), cs.compile_tree(taught_by_harris().tree)

    def agreement(corners, radius):
        return len(set(close_pairs(corners.xy * 1.0, harris(image, 300), radius)[0])) / 300

    taught, fast = detector.detect(image, max_corners=300), cs.detect(image, max_corners=300)
    assert agreement(taught, 2) > 0.5
    assert 300 <= ev.speed(detector, [image], corners=300, rounds=1).corners[0] < 330
    assert agreement(taught, 0.5) > 1.2 * agreement(fast, 0.5)


def test_the_report_trades_recall_for_precision():
    report = pickle.loads(pickle.dumps(taught_by_harris())).report
    assert (np.diff(report.corners) < 0).all()
    assert (np.diff(report.recall) < 0).all()
    assert report.precision[-3] > 2 * report.precision[0]
    assert report.f1.max() > 0.5
    assert f"{report.labels:,} labels" in str(report)


def test_scores_rise_with_contrast():
    pictures = [spots(seed, bright) for seed, bright in enumerate((150, 180, 240))]
    tree = cs.teach_tree(
        [p[0] for p in pictures], [p[1] for p in pictures], invert=False, **QUICK
    ).tree
    scores = [run_scores(tree, np.pad([[v]], 3, constant_values=120), 10)[3, 3] for v in (145, 200)]
    assert scores == [24, 79]


@pytest.mark.parametrize("invert", [False, True])
def test_polarity_is_kept_or_not(invert):
    image, bright, _ = spots(0)
    taught = cs.teach_tree(image, bright, invert=invert, corner_weight=4, **QUICK)
    image, bright, dark = spots(1)
    assert found(taught.tree, image) == (as_set(bright, dark) if invert else as_set(bright))


@pytest.mark.parametrize(("rotate", "corners"), [(False, 1), (True, 4)])
def test_orientation_is_kept_or_not(rotate, corners):
    square = np.pad(np.full((20, 20), 200, np.uint8), 10)
    options = {"rotate": rotate, "corner_weight": 8, "threshold": 20, **QUICK}
    mask = np.zeros_like(square)
    mask[10, 10:12] = mask[11, 10] = 1
    assert len(found(cs.teach_tree(square, mask, **options).tree, square, 20)) == 3 * corners


def test_a_mask_at_a_threshold_teaches_the_segment_test():
    def segment_test(image):
        return Labels(cs.detect(image, 30, nonmax=False).xy).mask(image.shape)

    pictures = [photo("astronaut"), photo("coins")]
    options = {"offsets": RING, "threshold": 30, "corner_weight": 1, "examples": 400_000}
    taught = cs.teach_tree(pictures, segment_test, **options)
    assert taught.tree.offsets == RING
    assert taught.report.best_threshold == 30
    assert taught.report.f1.max() > 0.95


def test_what_is_held_out_does_not_teach():
    image, bright, _ = spots(0)
    other = image.copy()
    other[:, np.sort(bright[:, 0])[23] + 4 :] = 0
    first, second = (cs.teach_tree(each, bright, invert=False, **QUICK) for each in (image, other))
    assert first.tree.nodes == second.tree.nodes
    assert (first.report.recall.max(), second.report.recall.max()) == (1, 0)
    assert cs.teach_tree(image, bright, invert=False, held_out=0, **QUICK).report is None


@pytest.mark.parametrize(
    ("columns", "cut"), [([], 80), ([95], 99), ([9], 50), (range(30, 80, 5), 69), ([70] * 9, 74)]
)
def test_the_strip_follows_the_labels(columns, cut):
    labels = Labels(np.array([(x, 0) for x in columns]))
    assert first_held_out(labels, 100, 0.2, 3) == cut


def test_the_report_by_hand():
    image, bright, dark = spots(0)
    tree = cs.teach_tree(image, bright, invert=False, **QUICK).tree
    labels = np.concatenate([bright[:15] + 1, dark[:5]])
    for exact, expected in [(False, (30, 0.5, 0.75)), (True, (30, 0, 0))]:
        report = check(tree, [(image, Labels(labels, exact=exact))], 65)
        row = report.thresholds.index(65)
        assert (report.corners[row], report.precision[row], report.recall[row]) == expected


def test_seed_and_budgets(tmp_path):
    def teach(image=SMALL, **options):
        return cs.teach_tree(image, "fast9", **QUICK | options).tree

    assert teach() == teach() != teach(seed=1)
    assert teach(max_nodes=30).node_count <= 30
    assert teach(max_depth=6).depth == 6
    assert teach(radius=7).radius == 7
    teach().save(tmp_path / "t.json")
    assert cs.Tree.load(tmp_path / "t.json") == teach()


def test_sixteen_bits_teach_as_eight_do():
    image, bright, _ = spots(0)
    image[0, :2] = 0, 255
    narrow, wide = (
        cs.teach_tree(x, bright, invert=False, **QUICK) for x in (image, image * np.uint16(16))
    )
    assert narrow.tree == wide.tree


def test_memory_is_bounded_however_many_pictures_come():
    pool, strips, held = Pool(1000), Strips(), []
    for number in range(100):
        share = pool.share
        pool.add(
            Examples(np.full((share, 1), number, np.int8), np.ones(share, bool), np.ones(share))
        )
        strips.add((np.full((300, 300), number, np.uint8), None))
        held.append(sum(len(part[0]) for part in pool._parts))
    assert max(held) < 2000
    assert (np.bincount(pool.examples().answers[:, 0]) == 10).all()
    assert [image[0, 0] for image, _ in strips.kept] == list(range(0, 100, 16))


@pytest.mark.parametrize(
    ("images", "labels", "options", "message"),
    [
        ([], "fast9", {}, "no labelled pictures"),
        ([SMALL, SMALL], [[(9, 9)]], {}, "equally many"),
        (SMALL, [[(9, 9)], [(9, 9)]], {}, "equally many"),
        (SMALL, [[]], {}, "no corner to learn"),
        (SMALL * 0, [[(9, 9)]], {}, "no corner to learn"),
        (SMALL[:6], "fast9", {}, "too small"),
        (SMALL, SMALL.T > 9, {}, "has shape"),
        (SMALL, [[(9, 150)]], {}, r"not \(row, column\)"),
        (SMALL, "fast9", {"max_nodes": 1}, "raise the corner weight"),
        (SMALL, "fast9", {"radius": 8}, "radius"),
        (SMALL, "fast9", {"held_out": 0.9}, "held_out"),
        (SMALL, "fast9", {"corner_weight": 0}, "corner_weight"),
        (np.dstack([SMALL] * 3), "fast9", {}, "to_gray"),
    ],
)
def test_bad_input_is_named(images, labels, options, message):
    with pytest.raises(ValueError, match=message):
        cs.teach_tree(images, labels, **QUICK | options)


def test_the_report_on_16_bit_pictures_gives_thresholds_in_their_units():
    full = SMALL.copy()
    full[0, :2] = 0, 255
    shallow, deep = (
        cs.teach_tree(image, "fast9", **QUICK).report for image in (full, full * np.uint16(16))
    )
    assert deep.thresholds == tuple(16 * each for each in shallow.thresholds)


def test_the_points_of_one_picture_need_no_list_around_them(tmp_path):
    xy, tiny = cs.detect(SMALL).xy, {"examples": 5000, "max_nodes": 20}
    np.savetxt(tmp_path / "points.txt", xy)
    key_points = [cv2.KeyPoint(x, y, 7) for x, y in xy.tolist()]
    expected = cs.teach_tree(SMALL, [xy], **tiny).tree
    for given in (xy.tolist(), list(xy), xy[:, None], key_points, tmp_path / "points.txt"):
        assert cs.teach_tree(SMALL, given, **tiny).tree == expected
    with pytest.raises(OSError, match=r"haris is no file.*harris"):
        cs.teach_tree(SMALL, "haris")
