"""The time to locate and to train."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import cornersmith as cs
from benchmarks.locating.accuracy import HARD, USUAL
from benchmarks.locating.peers import Pipeline
from benchmarks.locating.scenes import clutter, crop, photograph
from benchmarks.locating.trial import Trial
from benchmarks.timing import race, report
from cornersmith.runtime.io.gray import Pixels

_FRAMES = 8
_MANY = 50


def _cases(trial: Trial, name: str) -> dict[str, list[Pixels]]:
    rng = np.random.default_rng(trial.seed)
    backdrops = (clutter(trial.others(name), USUAL.size, rng) for _ in range(_FRAMES))
    return {
        "present": [scene.frame for scene in trial.scenes(name, USUAL, _FRAMES)],
        "absent": [photograph(backdrop, USUAL, rng) for backdrop in backdrops],
    }


def _row(case: str, times: list[dict[str, float]], target: str) -> list[object]:
    ours, orb = (np.array([each[name] for each in times]) for name in ("ours", "ORB"))
    sift = [each["SIFT"] for each in times if "SIFT" in each]
    return [
        case,
        f"{ours.mean() * 1e3:.3f}",
        f"{orb.mean() * 1e3:.1f}",
        f"{np.mean(sift) * 1e3:.0f}" if sift else "",
        f"{orb.sum() / ours.sum():.1f}x",
        f"{(orb / ours).min():.1f}x",
        target,
    ]


def speed(trial: Trial) -> None:
    times: dict[str, list[dict[str, float]]] = {}
    for number, (name, reference) in enumerate(trial.references.items()):
        locator = cs.Locator([trial.target(name, reference)])
        rivals = {"ours": locator.locate, "ORB": Pipeline("ORB", reference)}
        cases = {f"640x480, {case}": frames for case, frames in _cases(trial, name).items()}
        if number % 4 == 1:
            for size, count in (("320x240", _FRAMES), ("3840x2160", 2)):
                cases[size] = [scene.frame for scene in trial.scenes(name, HARD[size], count)]
        for case, frames in cases.items():
            seconds = race(rivals, frames, rounds=3)
            if case.startswith("640"):
                seconds |= race({"SIFT": Pipeline("SIFT", reference)}, frames[:1], rounds=1)
            times.setdefault(case, []).append(seconds)
    rows = [
        _row(case, each, ">= 20x, aiming for 40x" if case.startswith("640") else "")
        for case, each in times.items()
    ]
    columns = ("Frames", "Cornersmith", "ORB", "SIFT", "Against ORB", "Worst target", "Target")
    report("Time per frame, ms", columns, rows)


def many(trial: Trial) -> None:
    rng = np.random.default_rng(trial.seed)
    targets = [trial.target(name, reference) for name, reference in trial.references.items()]
    # The rest are parts of mirrored photos, which no frame shows.
    photos = [photo[:, ::-1].copy() for photo in trial.photos.values()]
    for number in range(_MANY - len(targets)):
        part = crop(photos[number % len(photos)], (400, 300), rng)
        targets.append(trial.target(f"part{number}", part))
    everything, times = cs.Locator(targets), {}
    hits = {"one": 0, "many": 0}
    for name, target in zip(trial.references, targets, strict=False):
        rivals = {"one": cs.Locator([target]).locate, "many": everything.locate}
        frames = _cases(trial, name)["present"]
        times.setdefault("present", []).append(race(rivals, frames))
        for key, locate in rivals.items():
            hits[key] += sum(any(each.name == name for each in locate(frame)) for frame in frames)
    rows = []
    for case, each in times.items():
        one, all_ = (np.mean([seconds[key] for seconds in each]) * 1e3 for key in hits)
        found = f"{hits['one']} and {hits['many']}"
        rows.append([case, f"{one:.3f}", f"{all_:.3f}", f"{all_ / one:.2f}x", "<= 3x", found])
    columns = ("Frames", "One, ms", f"{_MANY}, ms", "Ratio", "Target", "Frames found")
    report(f"{_MANY} targets loaded", columns, rows)


def training(trial: Trial) -> None:
    largest = max(trial.photos.values(), key=np.size)
    groups = {
        f"up to {trial.side} px": list(trial.references.values())[::2],
        f"{largest.shape[1]}x{largest.shape[0]}": [largest],
    }
    rows = []
    for title, references in groups.items():
        seconds, sizes = [], []
        for reference in references:
            start = time.perf_counter()
            target = cs.train_target(reference, name="target")
            seconds.append(time.perf_counter() - start)
            with tempfile.TemporaryDirectory() as folder:
                target.save(path := Path(folder, "a.target"))
                sizes.append(path.stat().st_size / 1e6)
        times = (f"{statistics.median(seconds):.2f}", f"{max(seconds):.2f}")
        rows.append([title, *times, "<= 2", f"{max(sizes):.2f}", "<= 1"])
    columns = ("References", "Median, s", "Longest, s", "Target", "Largest file, MB", "Target")
    report("Training one target, on all cores", columns, rows)
