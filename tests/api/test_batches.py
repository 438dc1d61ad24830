"""The commands on a data set: bad files, a cluster on loopback, a camera and a full disk."""

import json
import resource
import signal
import socket
import subprocess
import sys
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from PIL import Image

import cornersmith as cs
from cornersmith.runtime.batches import cluster as clusters
from cornersmith.runtime.batches.batch import Batch, map_frames
from cornersmith.runtime.batches.jobs import Job
from cornersmith.runtime.io import camera
from cornersmith.runtime.io.sources import list_files
from support.batches import detect_or_die, write_data_set
from support.clips import panning, write_clip
from support.commands import heed_ctrl_c, refusal, run
from support.pictures import photo

# FFmpeg's test pattern stands in for a camera.
PATTERN = "testsrc=size=160x120:rate=30,realtime"
WITH_CAMERA = f"""
from cornersmith.cli import main
from cornersmith.runtime.io import camera
camera._FORMAT, camera._DEVICE = "lavfi", {PATTERN!r}
main()
"""
# A scheduler that dies once it has been given work.
DYING = """
import distributed, os, time
quiet = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
cluster = distributed.LocalCluster(n_workers=0, host="127.0.0.1", scheduler_kwargs=quiet)
print(cluster.scheduler_address, flush=True)
deadline = time.monotonic() + 60
while not cluster.scheduler.tasks and time.monotonic() < deadline:
    time.sleep(0.01)
os._exit(0)
"""


@pytest.fixture(autouse=True)
def _folder():
    write_data_set(Path("data"))


@pytest.fixture(scope="module")
def address():
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    quiet = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback, **quiet) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize("command", ["detect -o out.csv", "train -n 16 -o out.json"])
def test_bad_files_are_named_and_the_rest_are_finished(command, address):
    output = Path(command.split()[-1])
    assert run(f"{command} data --threads 1").exit_code == 0
    expected = output.read_bytes()
    Path("data/12.jpg").write_text("not a picture")
    Path("data/20.png.png").symlink_to("nowhere")
    for workers in ("--threads 3", f"--scheduler {address}"):
        output.unlink()
        result = run(f"{command} gone.mp4 data {workers}")
        assert result.exit_code == 1
        assert [line.split()[1] for line in result.stderr.splitlines()] == [
            "gone.mp4:",
            "data/12.jpg",
            "data/20.png.png:",
            "inputs",
        ]
        assert output.read_bytes() == expected


def test_targets_are_trained_and_tracked_as_on_one_machine(address):
    Image.fromarray(photo("astronaut")[30:190, 140:300]).save("face.png")
    views = [photo("astronaut")[i : i + 240, 60 + i : 380 + i] for i in range(8)]
    write_clip(Path("a.mp4"), views)
    for place, workers in (("here", "--threads 1"), ("there", f"--scheduler {address}")):
        assert run(f"train-target face.png -o {place}.target {workers}").exit_code == 0
        line = f"locate a.mp4 data a.mp4 --target {place}.target -o {place}.jsonl {workers}"
        assert "found in 16 of 131 frames" in run(line).stdout
    for suffix in ("target", "jsonl"):
        assert Path(f"here.{suffix}").read_bytes() == Path(f"there.{suffix}").read_bytes()


def test_a_cluster_draws_the_same_video(address):
    assert run("detect data/7.mp4 data/0.png --draw here.avi").exit_code == 0
    assert (
        run(f"detect data/7.mp4 data/0.png --draw there.avi --scheduler {address}").exit_code == 0
    )
    assert Path("here.avi").read_bytes() == Path("there.avi").read_bytes()


@pytest.mark.parametrize("as_the_commands_do", [False, True])
def test_a_worker_killed_part_way_changes_nothing(address, as_the_commands_do):
    marker = Path("killed").absolute()
    function = partial(detect_or_die, marker, panning(40)[20])
    if as_the_commands_do:
        with clusters.cluster(address) as workers:
            results = list(Batch(list_files("data"), workers).run(Job(function)))
    else:
        with Client(address, set_as_default=False) as client:
            results = list(map_frames(function, "data", executor=client.get_executor()))
    assert marker.exists()
    expected = [cs.detect(frame).xy.tolist() for frame in cs.read_frames("data")]
    assert [each.value.xy.tolist() for each in results] == expected


def test_an_unreachable_scheduler_is_one_line(monkeypatch):
    monkeypatch.setattr(clusters, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:  # bound, so that nothing else can be there, but not listening
        ours.bind(("127.0.0.1", 0))
        line = refusal(f"detect data -o out.csv --scheduler 127.0.0.1:{ours.getsockname()[1]}")
    assert "cannot reach a Dask scheduler" in line


def test_a_lost_scheduler_is_one_line():
    Path("old.csv").write_text("old")
    with subprocess.Popen([sys.executable, "-c", DYING], stdout=subprocess.PIPE, text=True) as ours:
        line = f"detect data -o old.csv --scheduler {ours.stdout.readline()}"
        result = subprocess.run(
            [sys.executable, "-m", "cornersmith", *line.split()], capture_output=True, text=True
        )
    (error,) = result.stderr.splitlines()
    assert "was lost" in error
    assert Path("old.csv").read_text() == "old"


def test_a_task_that_dask_has_forgotten_is_not_waited_for(address, monkeypatch):
    def run_until_lost():
        with clusters.cluster(address) as workers:

            def submit(*_):
                workers._client.close()
                return Future()

            monkeypatch.setattr(workers._executor, "submit", submit)
            list(Batch([Path("data/0.png")], workers).run(Job(len)))

    with pytest.raises(OSError, match="was lost"):
        run_until_lost()


def test_an_entry_that_cannot_be_examined_does_not_end_its_folder():
    expected = run("detect data").stdout
    Path("data/00.png").symlink_to("x" * 300)  # even root is refused this
    for source in ("data", "data/*"):
        result = run(f"detect {source}")
        assert (result.exit_code, result.stdout) == (1, expected)
        assert "data/00.png: File name too long" in result.stderr


def test_a_camera_is_a_source(monkeypatch):
    monkeypatch.setattr(camera, "_FORMAT", "lavfi")
    monkeypatch.setattr(camera, "_DEVICE", PATTERN)
    assert next(cs.read_frames("camera:0")).shape == (120, 160)
    assert run("detect camera:0 --max-frames 3 -o out.jsonl").exit_code == 0
    times = [json.loads(line)["time"] for line in Path("out.jsonl").read_text().splitlines()]
    assert times == pytest.approx([0, 1 / 30, 2 / 30], abs=1e-5)
    assert "3 frames" in run("train camera:0 --max-frames 3 -n 16").stdout


def test_a_cameras_garbled_frame_is_passed_over(monkeypatch):
    monkeypatch.setattr(camera, "_FORMAT", "mjpeg")
    monkeypatch.setattr(camera, "_DEVICE", "feed")
    Image.fromarray(photo("coins")).save("good.jpg")
    good = Path("good.jpg").read_bytes()
    Path("feed").write_bytes(good + good[:20] + good[-2:] + good)
    assert len(list(cs.read_frames("camera:0"))) == 2


def test_a_missing_camera_and_a_wrong_setting_are_named(monkeypatch):
    monkeypatch.setattr(camera, "_DEVICE", "absent{}")
    assert "camera:3" in run("detect camera:3").stderr
    assert "use video_size" in run("detect camera:0?size=1").stderr


def test_ctrl_c_ends_a_camera_and_keeps_its_results():
    with subprocess.Popen(
        [sys.executable, "-c", WITH_CAMERA, "detect", "camera:0", "--format=jsonl", "--draw=a.mp4"],
        stdout=subprocess.PIPE,
        preexec_fn=heed_ctrl_c,
    ) as process:
        lines = [process.stdout.readline(), process.stdout.readline()]
        process.send_signal(signal.SIGINT)
        lines += process.stdout.readlines()
    assert process.returncode == 0
    assert json.loads(lines[-1])["frame"] + 1 == len(lines) == len(list(cs.read_frames("a.mp4")))


@pytest.mark.parametrize(
    "line",
    ["detect -o old.csv", "detect -o old.npz", "detect --draw old.mp4", "train -n 16 -o old.json"],
)
def test_a_full_disk_leaves_the_old_output_and_nothing_else(line):
    output = Path(line.split()[-1])
    output.write_text("old")
    result = subprocess.run(
        [sys.executable, "-B", "-m", "cornersmith", *line.split(), "data"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (1, f"Error: {output}: File too large\n")
    assert output.read_text() == "old"
    assert sorted(Path().iterdir()) == [Path("data"), output]
