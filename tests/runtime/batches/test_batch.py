import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.runtime.batches import jobs
from cornersmith.runtime.batches.batch import Batch, map_frames
from cornersmith.runtime.batches.workers import Workers
from cornersmith.runtime.frames import Footage
from support.batches import write_data_set
from support.clips import panning, write_clip


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_data_set(tmp_path_factory.mktemp("batch") / "data")


@pytest.fixture(params=["threads", "executor"])
def executor(request):
    with ThreadPoolExecutor(2) if request.param == "executor" else nullcontext() as executor:
        yield executor


def listed(results):
    return [(each.source, each.number, each.time, each.value.xy.tolist()) for each in results]


def serial(source):
    return [(f.source, f.number, f.time, cs.detect(f.pixels).xy.tolist()) for f in Footage(source)]


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("part", ["", "7.mp4"])
def test_results_equal_a_serial_run(folder, part, executor, workers):
    results = map_frames(cs.detect, folder / part, executor=executor, workers=workers)
    assert listed(results) == serial(folder / part)


def test_processes_in_another_folder_find_relative_paths(folder, monkeypatch):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(int).result()
        monkeypatch.chdir(folder.parent)
        results = map_frames(cs.Detector.named("fast9").detect, "data", executor=pool)
        assert listed(results) == serial("data")


def test_workers_run_at_the_same_time(folder):
    both = threading.Barrier(2, timeout=20)
    results = map_frames(lambda _: both.wait(), [folder / "0.png"] * 2, workers=2)
    assert sorted(each.value for each in results) == [0, 1]


class Numbering(jobs.Job):
    is_sequential = True

    def begin(self):
        numbers = iter(range(1000))
        return jobs.Job(lambda _: next(numbers))


def test_a_file_too_long_for_one_task_is_finished_here(folder, monkeypatch):
    monkeypatch.setattr(jobs, "PARCEL_BYTES", 20_000)
    with ThreadPoolExecutor(2) as pool:
        assert listed(map_frames(cs.detect, folder, executor=pool)) == serial(folder)
        batch = Batch([folder / "7.mp4"], Workers(pool))
        assert [each.value for each in batch.run(Numbering(None))] == list(range(70))


def test_no_frame_of_a_long_file_is_counted_twice(folder, monkeypatch):
    monkeypatch.setattr(jobs, "PARCEL_BYTES", 2000)
    seen = []
    with ThreadPoolExecutor(2) as pool:
        results = list(map_frames(seen.append, [folder / "7.mp4"] * 2, executor=pool))
    assert len(seen) == len(results) > 0


@pytest.mark.parametrize("workers", [1, 8])
def test_bad_files_are_reported_in_order_and_the_rest_are_done(folder, tmp_path, executor, workers):
    (tmp_path / "bad.png").write_text("not a picture")
    (tmp_path / "cut.mp4").write_bytes((folder / "7.mp4").read_bytes()[:3000])
    small = write_clip(tmp_path / "small.mp4", panning(150, 32, 32))
    bad = [tmp_path / "gone.png", tmp_path / "bad.png", tmp_path / "cut.mp4", small]
    function = partial(cs.detect, mask=np.ones((96, 128), bool))
    run = partial(map_frames, function, executor=executor, workers=workers)
    errors = {}
    results = run([*bad[:2], folder, *bad[2:]], on_error=errors.setdefault)
    assert listed(results) == serial(folder)
    assert list(errors) == bad
    assert all(str(path) in str(error) for path, error in errors.items())
    with pytest.raises(ValueError, match=r"bad\.png is not a picture"):
        list(run([folder, bad[1]]))


def test_a_bug_in_the_function_is_raised(folder, executor):
    with pytest.raises(ZeroDivisionError):
        list(map_frames(lambda _: 1 / 0, folder, executor=executor, on_error=print))


@pytest.mark.parametrize(("name", "copies"), [("0.png", 2000), ("7.mp4", 30)])
def test_a_slow_reader_holds_the_work_back_and_closing_ends_it(folder, name, copies):
    calls, threads = [], threading.active_count()

    def heavy(_):
        calls.append(None)
        return np.empty(1 << 20, np.uint8)

    results = map_frames(heavy, [folder / name] * copies, workers=2)
    next(results)
    time.sleep(0.2)
    results.close()
    assert len(calls) < 20
    assert threading.active_count() == threads


@pytest.mark.parametrize("copies", [1, 30])
def test_python_can_exit_with_results_unread(folder, copies):
    script = (
        "import sys, cornersmith as cs; "
        "results = cs.map_frames(lambda _: bytes(1 << 20), sys.argv[1:], workers=2); next(results)"
    )
    command = [sys.executable, "-c", script, *[folder / "7.mp4"] * copies]
    assert subprocess.run(command, capture_output=True, check=True, timeout=60).stderr == b""


def test_a_thread_that_outlives_the_main_one_gets_every_result(folder):
    script = (
        "import sys, threading, cornersmith as cs; "
        "results = cs.map_frames(lambda _: bytes(1 << 20), sys.argv[1:], workers=2); "
        "next(results); "
        "finish = lambda: (threading.main_thread().join(), print(1 + sum(1 for _ in results))); "
        "threading.Thread(target=finish).start()"
    )
    clips = [folder / "7.mp4"] * 30
    command = [sys.executable, "-c", script, *clips]
    done = subprocess.run(command, capture_output=True, check=True, timeout=60)
    assert int(done.stdout) == sum(1 for _ in cs.read_frames(clips))


def test_memory_does_not_grow_with_a_videos_length(tmp_path):
    def peak(count):
        clip = write_clip(tmp_path / f"{count}.mp4", panning(1, 32, 32) * count)
        tracemalloc.start()
        try:
            assert sum(1 for _ in map_frames(np.copy, clip, workers=2)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(3000) < peak(500) + 700_000  # keeping the frames would add 2,500,000


def test_bad_arguments_fail_at_once(folder):
    with pytest.raises(TypeError, match="get_executor"):
        map_frames(cs.detect, folder, executor="tcp://127.0.0.1:1")
    with pytest.raises(ValueError, match="workers must be 1 or more"):
        map_frames(cs.detect, folder, workers=0)
    with pytest.raises(FileNotFoundError):
        map_frames(cs.detect, Path("absent"))


@pytest.mark.parametrize("workers", [2, 7])
def test_training_gives_the_tree_of_one_thread(folder, executor, workers):
    sources = [folder / "7.mp4", folder / "1?.png", folder / "30.mkv"]
    tree = cs.train_tree(sources, 16, executor=executor, workers=workers)
    expected = cs.train_tree(cs.read_frames(sources), 16)
    assert tree.nodes == expected.nodes
    assert tree.training.questions_per_pixel == expected.training.questions_per_pixel
    assert tree.training.frames == 85


def test_a_file_too_large_for_memory_does_not_end_the_others(folder, executor):
    sizes, failed = iter([1, 1 << 60, 1]), {}
    files = [folder / f"{number}.png" for number in range(3)]
    options = {"executor": executor, "workers": 1, "on_error": failed.setdefault}
    results = list(map_frames(lambda _: np.empty(next(sizes), np.uint8), files, **options))
    assert len(results) == 2
    ((path, error),) = failed.items()
    assert (error.filename, error.strerror) == (str(path), "There is not enough memory for it")
