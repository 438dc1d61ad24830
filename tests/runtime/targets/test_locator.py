import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith.generated._native import ffi
from cornersmith.runtime.targets import records
from support.pictures import photo, speckle
from support.staging import corners, error, placed, reference, staged, trained

PICTURE = reference("astronaut")
VIEW = placed(PICTURE, tilt=30)
FRAME = staged((PICTURE, VIEW))


@pytest.fixture(scope="module")
def locator():
    return cs.Locator([trained("astronaut")])


def assert_same(first, second):
    assert len(first) == len(second) > 0
    for a, b in zip(first, second, strict=True):
        assert all(np.array_equal(value, vars(b)[name]) for name, value in vars(a).items())


def test_a_sighting_is_precise_and_consistent(locator):
    (found,) = locator.locate(FRAME)
    assert (found.name, found.size) == ("astronaut", (280, 220))
    assert error(found, PICTURE, VIEW) < min(0.3, found.uncertainty)
    assert found.confidence > 0.95
    outline = cv2.perspectiveTransform(corners(PICTURE)[None], found.homography)[0]
    assert np.allclose(found.outline, outline)
    assert found.inliers == len(found.source_xy) > 50
    seen = cv2.perspectiveTransform(found.source_xy[None], VIEW)[0]
    assert np.median(np.linalg.norm(seen - found.seen_xy, axis=1)) < 0.3


@pytest.mark.parametrize("turn", range(0, 360, 40))
@pytest.mark.parametrize(("scale", "tilt"), [(0.5, 0), (0.8, 45), (1.2, 55), (2.6, 10)])
def test_any_turn_scale_and_tilt(locator, turn, scale, tilt):
    view = placed(PICTURE, scale=scale, turn=turn, tilt=tilt)
    (found,) = locator.locate(staged((PICTURE, view)))
    assert error(found, PICTURE, view) < 1


@pytest.mark.parametrize(
    ("picture", "conditions"),
    [
        (PICTURE, {"blur": 3}),
        (PICTURE, {"light": 0.06, "noise": 0.5}),
        (PICTURE, {"light": np.linspace(0.05, 1, 640)}),
        (PICTURE, {"noise": 20}),
        (PICTURE // 8 + 100, {}),
    ],
    ids=["blurred", "dim", "unevenly lit", "noisy", "faint"],
)
def test_poor_conditions(locator, picture, conditions):
    (found,) = locator.locate(staged((picture, VIEW), **conditions))
    assert error(found, PICTURE, VIEW) < 1.5


@pytest.mark.parametrize("side", range(4))
def test_confidence_is_the_share_that_is_not_hidden(locator, side):
    worn = PICTURE.copy()
    edge = np.rot90(worn, side)
    edge[: len(edge) // 3] = photo("grass")[: len(edge) // 3, : edge.shape[1]]
    (found,) = locator.locate(staged((worn, VIEW)))
    assert error(found, PICTURE, VIEW) < 1
    assert 0.55 < found.confidence < 0.8


@pytest.mark.parametrize(
    ("size", "scale"), [((320, 240), 0.4), ((3840, 2160), 1), ((3840, 2160), 6)]
)
def test_small_and_large_frames(locator, size, scale):
    view = placed(PICTURE, np.divide(size, 2), scale)
    (found,) = locator.locate(staged((PICTURE, view), size=size))
    assert error(found, PICTURE, view) < 1


def test_small_targets_are_sought_on_request():
    view = placed(PICTURE, scale=0.2)
    shrunk = cv2.GaussianBlur(PICTURE, (0, 0), 2)
    frame = staged((shrunk, view), blur=0.4)
    (found,) = cs.Locator([trained("astronaut")], small_targets=True).locate(frame)
    assert error(found, PICTURE, view) < 1


def test_what_is_not_the_target_is_not_reported(locator):
    tiles = PICTURE.reshape(4, 55, 4, 70).swapaxes(1, 2).reshape(16, 55, 70)
    shuffled = np.block([list(row) for row in tiles[::-1].reshape(4, 4, 55, 70)])
    quarter = reference("coffee").copy()
    quarter[:110, :140] = PICTURE[:110, :140]
    pictures = (PICTURE[:, ::-1], 255 - PICTURE, shuffled, quarter)
    frames = [staged((picture, VIEW)) for picture in pictures]
    frames += [photo(name) for name in ("camera", "coffee", "brick", "text", "page")]
    frames += [speckle(480, 640), np.zeros((480, 640), np.uint8), np.zeros((50, 50), np.uint16)]
    frames += [speckle(*shape) for shape in ((0, 0), (0, 9), (1, 1), (21, 21), (21, 4000))]
    assert [locator.locate(frame) for frame in frames] == [[]] * len(frames)


def test_every_target_and_copy_is_found_once():
    names = ("astronaut", "coffee", "astronaut", "astronaut", "camera", "astronaut")
    views = [
        placed(PICTURE, (160 + 320 * (i % 3), 150 + 300 * (i // 3)), 0.7, 25 * (i // 2))
        for i in range(6)
    ]
    frame = staged(*zip(map(reference, names), views, strict=True), size=(960, 600))
    targets = [trained(name) for name in ("astronaut", "coffee", "camera")]
    found = cs.Locator(targets).locate(frame)
    assert len(found) == 6
    for name, view in zip(names, views, strict=True):
        assert min(error(each, PICTURE, view) for each in found if each.name == name) < 1
    confidences = [each.confidence for each in found]
    assert confidences == sorted(confidences, reverse=True)
    limited = cs.Locator(targets, max_copies=2).locate(frame)
    assert sorted(each.name for each in limited) == ["astronaut", "astronaut", "camera", "coffee"]


def test_a_sheet_of_copies_is_found_whole(locator):
    places = [(110 + 200 * x, 100 + 170 * y) for x in range(5) for y in range(4)]
    sheet = [(PICTURE, placed(PICTURE, place, 0.6, turn=5)) for place in places]
    assert len(locator.locate(staged(*sheet, size=(1040, 720)))) == 20


def test_a_4k_frame_is_searched_as_closely_as_a_smaller_one(locator):
    hd = staged(size=(1920, 1080), noise=8)
    assert locator.survey(np.tile(hd, (2, 2))).corners > 3.3 * locator.survey(hd).corners


def test_a_target_may_lie_on_another():
    small = placed(PICTURE, (250, 200), 0.6, turn=100)
    frame = staged((PICTURE, placed(PICTURE, scale=1.7, turn=0)), (reference("coffee"), small))
    found = cs.Locator([trained("astronaut"), trained("coffee")]).locate(frame)
    assert {each.name for each in found} == {"astronaut", "coffee"}


def test_look_alikes_are_warned_of_and_told_apart():
    sequel = PICTURE.copy()
    sequel[170:] = reference("coffee")[100:150]
    targets = [trained("astronaut"), trained("camera"), cs.train_target(sequel, "sequel")]
    with pytest.warns(UserWarning, match="look alike.*: 'astronaut' and 'sequel'$"):
        locator = cs.Locator(targets)
    for picture, name in ((PICTURE, "astronaut"), (sequel, "sequel")):
        assert [each.name for each in locator.locate(staged((picture, VIEW)))] == [name]
    with pytest.warns(UserWarning, match="share the name 'astronaut'"):
        cs.Locator([targets[0], replace(targets[1], name="astronaut")])


def test_a_tiled_target_is_not_reported_a_tile_away():
    tiled = np.tile(PICTURE[20:80, 90:160], (4, 4))
    locator = cs.Locator([cs.train_target(tiled)])
    views = [placed(tiled, turn=turn, tilt=25) for turn in range(0, 360, 45)]
    errors = [
        error(f, tiled, view) for view in views for f in locator.locate(staged((tiled, view)))
    ]
    assert len(errors) >= 6
    assert max(errors) < 1


def test_back_ends_agree(backend):
    target = trained("astronaut")
    for frame in (FRAME, FRAME[60:420, 130:531].astype(np.uint16) * 13):
        expected = cs.Locator([target], backend="tree").survey(frame)
        survey = cs.Locator([target], backend=backend).survey(frame)
        assert_same(survey.found, expected.found)
        assert (survey.comparisons, survey.matches) == (expected.comparisons, expected.matches)


def test_every_form_of_frame(locator, tmp_path):
    expected = locator.locate(FRAME)
    Image.fromarray(FRAME).save(path := tmp_path / "frame.png")
    upside_down, padded = FRAME[::-1].copy(), np.pad(FRAME, 5)
    for frame in (
        path,
        Image.fromarray(FRAME),
        FRAME.T.copy().T,
        upside_down[::-1],
        padded[5:-5, 5:-5],
    ):
        assert_same(locator.locate(frame), expected)
    wide = FRAME.astype(np.uint16) * 3 + 9000
    wide[0, 0], wide[100, 100] = 65535, 0  # faults of the sensor
    assert error(locator.locate(wide)[0], PICTURE, VIEW) < 0.3


@pytest.mark.parametrize("part", ["index", "pyramid", "voting"])
def test_each_part_can_be_switched_off(locator, part):
    survey = cs.Locator([trained("astronaut")], **{part: False}).survey(FRAME)
    assert error(survey.found[0], PICTURE, VIEW) < 0.5
    if part == "index":
        assert survey.comparisons == survey.corners * len(trained("astronaut").features)
        assert survey.comparisons > 50 * locator.survey(FRAME).comparisons


def test_threads_share_a_locator_and_it_pickles(locator):
    frames = [np.rot90(FRAME, turns) for turns in range(4)] * 8
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(locator.locate, frames))
    copy = pickle.loads(pickle.dumps(locator))
    for frame, result in zip(frames, results, strict=True):
        assert_same(pickle.loads(pickle.dumps(result)), copy.locate(frame))


def test_pose_recovers_the_tilt_and_distance(locator):
    (found,) = locator.locate(FRAME)
    pose = found.pose([[700, 0, 320], [0, 700, 240], [0, 0, 1]], width=0.28)
    assert np.allclose(pose.translation, (0, 0, 0.7), atol=0.002)
    assert np.degrees(np.arccos(pose.rotation[2, 2])) == pytest.approx(30, abs=0.3)


def test_bad_arguments_name_their_cause(locator):
    with pytest.raises(ValueError, match="1 to 4096 targets"):
        cs.Locator([])
    with pytest.raises(TypeError, match=r"Target\.load, not str"):
        cs.Locator("cover.target")
    with pytest.raises(ValueError, match="max_copies"):
        cs.Locator(locator.targets, max_copies=0)
    with pytest.raises(ValueError, match="backend"):
        cs.Locator(locator.targets, backend="mmx")
    with pytest.raises(ValueError, match="to_gray"):
        locator.locate(np.zeros((9, 9, 3), np.uint8))
    with pytest.raises(ValueError, match="number"):
        locator.follow(FRAME, [(np.eye(3), 1)])


@pytest.mark.parametrize(
    "name", ["patch", "feature", "block", "layer", "echo", "target", "guess", "found"]
)
def test_records_have_the_layout_of_their_structs(name):
    record, struct = getattr(records, name.upper()), ffi.typeof(f"cs_{name}")
    assert record.itemsize == ffi.sizeof(struct)
    offsets = {field: offset for field, (_, offset) in record.fields.items()}
    assert offsets == {field: each.offset for field, each in struct.fields}
