import csv
import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.runtime.batches.corner_files import corners_to
from cornersmith.runtime.frames import FrameResult

frame_at = partial(FrameResult, size=(6, 4), value=None)
ROWS = np.random.default_rng(0).integers(0, 65536, (20000, 3), np.int32)
ROWS[:4] = [[0, 9, 10], [99, 100, 999], [1000, 65535, 999_999], [10**6, 10**9 + 7, 2**31 - 1]]
RESULTS = [
    (frame_at(Path("a.mp4"), 0, 0.0, 25), ROWS),
    (frame_at(Path("a.mp4"), 1, 0.04, 25), ROWS[:0]),
    (frame_at(Path('é,"b"\n%d.png'), 0, None, None), ROWS[:1]),
]


def save(path, results=RESULTS):
    with corners_to(path) as write:
        for frame, rows in results:
            write(replace(frame, value=cs.Corners(rows[:, :2], rows[:, 2])))
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_csv(tmp_path):
    header, *rows = read_csv(save(tmp_path / "a.csv"))
    assert header == ["source", "frame", "x", "y", "score"]
    expected = [[frame.source, frame.number, *row] for frame, part in RESULTS for row in part]
    assert rows == [list(map(str, row)) for row in expected]


@pytest.mark.parametrize("name", ["=1+1.png", "+a.png", "-a.png", "@a.png", "\ta.png", " =a.png"])
def test_a_name_is_never_a_formula(tmp_path, name):
    path = save(tmp_path / "a.csv", [(frame_at(Path(name), 0, None, None), ROWS[:1])])
    assert read_csv(path)[1][0] == f"./{name}"


def test_json_lines(tmp_path):
    lines = save(tmp_path / "a.jsonl").read_text().splitlines()
    for line, (frame, rows) in zip(lines, RESULTS, strict=True):
        assert json.loads(line) == {
            "version": 1,
            "source": str(frame.source),
            "frame": frame.number,
            "time": frame.time,
            "width": 6,
            "height": 4,
            "xy": rows[:, :2].tolist(),
            "score": rows[:, 2].tolist(),
        }


def test_npz(tmp_path):
    with np.load(save(tmp_path / "a.npz")) as saved:
        rows = np.column_stack([saved["xy"], saved["score"]])
        assert np.array_equal(rows, np.vstack([ROWS, ROWS[:1]]))
        assert saved["offsets"].tolist() == [0, 20000, 20000, 20001]
        assert saved["sources"][saved["source"]].tolist() == [str(f.source) for f, _ in RESULTS]
        assert saved["frame"].tolist() == [0, 1, 0]
        assert np.array_equal(saved["time"], [0, 0.04, np.nan], equal_nan=True)
        assert saved["version"] == 1
    assert len(list(tmp_path.iterdir())) == 1


def test_the_longest_rows_stay_in_their_room(c_program):
    run = c_program(Path(__file__).with_name("rows_main.c"), ["decimal.c"])
    row = b",".join([b"2147483647"] * 3)
    assert run(b"") == b"".join((row + b";" * n) * count for count in (1, 2) for n in range(1, 70))
