import pickle
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.learner.trees.patterns import PatternCounts, Tally
from cornersmith.learner.trees.sample import Sample
from support.c_programs import answers_by_backend
from support.pictures import photo, speckle
from support.ring_patterns import code_of, patterns_of, shipped_tree, walk

WIDTHS = [7, 8, *(lanes + 6 + step for lanes in (16, 32, 64, 1024) for step in (-1, 0, 1))]


def counted(*frames, threshold=20, backend="auto"):
    tally = Tally(backend)
    for frame in frames:
        tally.add(frame, threshold)
    return tally.counts()


def as_counter(patterns):
    assert (np.diff(patterns.codes.astype(int)) > 0).all()
    return +Counter(dict(zip(patterns.codes.tolist(), patterns.counts.tolist(), strict=True)))


def expected(image, threshold=20):
    return Counter({code_of(key): count for key, count in patterns_of(image, threshold).items()})


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_every_back_end_counts_as_the_definition_does(backend, dtype):
    frames = [speckle(8, width, width, dtype) for width in WIDTHS]
    top = np.iinfo(dtype).max
    for threshold in (0, 1, top // 3, top - 1, top):
        found = counted(*frames, threshold=threshold, backend=backend)
        assert as_counter(found) == sum((expected(frame, threshold) for frame in frames), Counter())


@pytest.mark.parametrize("view", [np.transpose, np.flipud, lambda a: a[5:70:2, 3:90]])
def test_any_strides(view):
    image = view(photo("camera")[100:180, 200:300])
    assert as_counter(counted(image)) == expected(image)


@pytest.mark.parametrize("repeats", [255, 256, 257, 512])
def test_counts_carry_past_a_byte(repeats):
    image = speckle(9, 9)
    once = expected(image)
    assert as_counter(counted(*[image] * repeats)) == {c: repeats * k for c, k in once.items()}


def test_a_long_stream_of_large_frames_loses_no_count():
    stripes = np.tile(np.array([0, 255], np.uint8), (2006, 1003))
    found = as_counter(counted(*[stripes] * 20))
    assert found == dict.fromkeys(expected(stripes[:8, :8]), 20 * 2000 * 1000)


def test_counts_merge_as_if_counted_together():
    first, second = photo("camera"), photo("coins")
    merged = pickle.loads(pickle.dumps(counted(first))) + counted(second) + counted()
    assert as_counter(merged) == as_counter(counted(first, second))
    assert merged.total == 506 * 506 + 297 * 378


def test_merged_counts_pass_32_bits():
    big = PatternCounts(np.array([5], np.uint32), np.array([2**32 - 1], np.uint32))
    assert (big + big).total == 2**33 - 2


def test_the_sample_keeps_each_patterns_share():
    codes = [0, code_of("d" + "s" * 15), code_of("sb" + "s" * 14)]
    counts = np.array([6 * 10**10, 3 * 10**10, 10**10], np.uint64)
    sample = Sample.of(PatternCounts(np.array(codes, np.uint32), counts))
    weights = [sample.flat, (sample.darker == 1).sum(), (sample.brighter == 2).sum()]
    assert np.array(weights) / sample.weight == pytest.approx([0.6, 0.3, 0.1], abs=1e-4)


@pytest.mark.parametrize("threshold", [0, 20, 255])
def test_questions_per_pixel_is_the_mean_length_of_a_walk(threshold):
    tree, image = shipped_tree(9), photo("camera")[100:180, 200:300]
    patterns = patterns_of(image, threshold)
    asked = sum(walk(tree, pattern)[1] * count for pattern, count in patterns.items())
    assert cs.questions_per_pixel(tree, image, threshold) == asked / patterns.total()


def test_questions_per_pixel_at_the_edges_of_its_input():
    tree, image = shipped_tree(9), photo("camera")
    assert cs.questions_per_pixel(tree, image[:6]) == 0
    deep = image * np.uint16(257)
    assert cs.questions_per_pixel(tree, deep) == cs.questions_per_pixel(tree, image, 20)
    with pytest.raises(ValueError, match="threshold"):
        cs.questions_per_pixel(tree, image, 256)
    with pytest.raises(TypeError, match="must be a Tree"):
        cs.questions_per_pixel(image, tree)


def test_the_c_agrees_on_exactly_sized_buffers(c_program, toolchain):
    run = c_program(Path(__file__).with_name("patterns_main.c"), ["core.c", "patterns*.c"])
    stdin, wanted = b"", []
    for width, dtype in product(WIDTHS, (np.uint8, np.uint16)):
        image, threshold = speckle(8, width, width, dtype), (0, 40, 254)[width % 3]
        header = np.array([*image.shape, 8 * image.itemsize, threshold], np.int32)
        stdin += header.tobytes() + image.tobytes()
        wanted.append([code for code in expected(image, threshold) if code])
    answers = answers_by_backend(run(stdin), toolchain, int)
    assert all(found == wanted for found in answers.values())
