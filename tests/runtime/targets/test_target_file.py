import pickle
from dataclasses import replace

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.runtime.targets import target_file
from support.staging import trained


@pytest.fixture
def path(tmp_path):
    trained("astronaut").save(path := tmp_path / "a.target")
    return path


def test_a_target_survives_its_file_and_pickling(path):
    content = path.read_bytes()
    assert len(content) < 1e6
    for copy in (cs.Target.load(path), pickle.loads(pickle.dumps(trained("astronaut")))):
        assert (copy.name, copy.size) == ("astronaut", (280, 220))
        assert target_file.encode(vars(copy)) == content


def test_every_truncation_and_flipped_bit_is_refused(path):
    content = path.read_bytes()
    places = [*range(300), *range(300, len(content), 9973), len(content) - 1]
    for place in places:
        flipped = content[:place] + bytes([content[place] ^ 1 << place % 8]) + content[place + 1 :]
        for damaged in (content[:place], flipped):
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match=r"a\.target"):
                cs.Target.load(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: b"", "empty"),
        (lambda content: b"\x89PNG" + content, "not a Cornersmith target"),
        (lambda content: content + b"\n", "checksum"),
        (lambda content: content.replace(b'"version": 1', b'"version": 2', 1), "upgrade"),
        (lambda content: content + bytes(16 << 20), "too large"),
    ],
)
def test_the_message_names_the_cause(path, change, cause):
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(ValueError, match=cause):
        cs.Target.load(path)


def test_a_target_changed_in_memory_does_not_reach_c(path):
    target = cs.Target.load(path)
    target.layers["block_count"][-1] += 1
    with pytest.raises(ValueError, match="layers"):
        cs.Locator([target])


def test_a_tree_is_named_as_such(path):
    path.write_text('{\n "format": "cornersmith-tree",\n "version": 1\n}\n')
    with pytest.raises(ValueError, match="not a Cornersmith target"):
        cs.Target.load(path)


@pytest.mark.parametrize(
    ("array", "field", "value"),
    [
        ("layers", "first_block", 7),
        ("layers", "block_count", 2**32 - 1),
        ("layers", "step", 0),
        ("features", "x", np.nan),
        ("features", "turn", 64),
        ("blocks", "filters", 65),
        ("blocks", "y", np.inf),
        ("blocks", "slopes", 0),
    ],
)
def test_bad_values_are_refused_even_under_a_right_checksum(path, array, field, value):
    changed = getattr(trained("astronaut"), array).copy()
    changed[field][-1] = value
    target_file.write(path, vars(trained("astronaut")) | {array: changed})
    with pytest.raises(ValueError, match=f"damaged: the target's {array}"):
        cs.Target.load(path)
    with pytest.raises(ValueError, match=array):
        replace(trained("astronaut"), **{array: changed})


@pytest.mark.parametrize(
    "notes",
    [{"name": "a\x1b[2J"}, {"name": 7}, {"size": [0, 9]}, {"rating": 101}, {"bounds": [0.0]}],
)
def test_bad_notes_are_refused(path, notes):
    target_file.write(path, vars(trained("astronaut")) | notes)
    with pytest.raises(ValueError, match="damaged"):
        cs.Target.load(path)
