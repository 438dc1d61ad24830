"""What the index, the pyramid and voting each contribute, and what tracking adds."""

from collections import Counter

import numpy as np

import cornersmith as cs
from benchmarks.locating.accuracy import RIGHT, USUAL, errors
from benchmarks.locating.scenes import clutter, film, photograph
from benchmarks.locating.trial import Trial
from benchmarks.sequences import outline
from benchmarks.timing import race, report

_VARIANTS = {
    "everything": {},
    "no index": {"index": False},
    "no pyramid": {"pyramid": False},
    "no voting": {"voting": False},
}
_FRAMES = 40


def parts(trial: Trial) -> None:
    sums = {variant: Counter[str]() for variant in _VARIANTS}
    for name, reference in trial.references.items():
        target = trial.target(name, reference)
        scenes = trial.scenes(name, USUAL, max(8, trial.frames // 2))
        frames = [scene.frame for scene in scenes]
        locators = {key: cs.Locator([target], **options) for key, options in _VARIANTS.items()}
        seconds = race({key: each.locate for key, each in locators.items()}, frames, rounds=3)
        for variant, locator in locators.items():
            surveys = [locator.survey(frame) for frame in frames]
            answers = [[found.homography for found in survey.found] for survey in surveys]
            nearest, _ = errors(answers, scenes, reference.shape)
            sums[variant].update(
                frames=len(frames),
                misses=sum(not error < RIGHT for error in nearest),
                micros=seconds[variant] * len(frames) * 1e6,
                corners=sum(survey.corners for survey in surveys),
                comparisons=sum(survey.comparisons for survey in surveys),
            )
    rows = [
        [
            variant,
            f"{total['misses']} of {total['frames']}",
            *(f"{total[key] / total['frames']:.0f}" for key in ("micros", "corners")),
            f"{total['comparisons'] / total['corners']:.0f}",
            f"{total['micros'] / total['corners']:.2f}",
        ]
        for variant, total in sums.items()
    ]
    columns = ("Locator", "Misses", "µs a frame", "Features", "Comparisons each", "µs each")
    report("The whole frame's time, per feature matched (the paper: 2.3 µs)", columns, rows)


def _outlines(locate, scenes, shape) -> np.ndarray:
    """Return the first outline found in each scene, as (N, 4, 2), with NaN for a miss."""
    answers = (locate(scene.frame) for scene in scenes)
    missed = np.full((4, 2), np.nan)
    return np.array([outline(each[0].homography, shape) if each else missed for each in answers])


def _length(offsets: np.ndarray) -> np.ndarray:
    return np.linalg.norm(offsets, axis=-1).mean(axis=-1)


def tracking(trial: Trial) -> None:
    """Jitter is the outline's step between frames of a still scene. Lag is how far it trails a
    moving one. Recovery is the first frame after a gap, with the target somewhere else."""
    samples = {
        key: {"jitter": [], "error": [], "lag": [], "ms": []} for key in ("alone", "tracked")
    }
    counts = {key: Counter[str]() for key in samples}
    rng = np.random.default_rng(trial.seed)
    for name, reference in list(trial.references.items())[::2]:
        others, shape, seed = trial.others(name), reference.shape, rng.integers(1 << 30)
        still = list(film(reference, others, [0] * (_FRAMES // 2), seed))
        moving = list(film(reference, others, range(_FRAMES), seed))
        returns = list(film(reference, others, range(100, 500, 80), seed))
        gap = photograph(clutter(others, USUAL.size, rng), USUAL, rng)
        truth = np.array([outline(scene.truths[0], shape) for scene in moving])
        velocity = np.gradient(truth, axis=0)

        locator = cs.Locator([trial.target(name, reference)])
        rivals = {"alone": locator.locate, "tracked": cs.Tracker(locator).track}
        for key, locate in rivals.items():
            samples[key]["jitter"] += list(
                _length(np.diff(_outlines(locate, still, shape), axis=0))
            )
            offsets = _outlines(locate, moving, shape) - truth
            good = _length(offsets) < RIGHT
            lag = -(offsets * velocity).sum(axis=(1, 2)) / (velocity**2).sum(axis=(1, 2))
            samples[key]["error"] += list(_length(offsets)[good])
            samples[key]["lag"] += list(lag[good])
            counts[key].update(shown=len(good), held=good.sum(), returns=len(returns))
            for scene in returns:
                counts[key]["ghosts"] += len(locate(gap))
                answers = [[found.homography for found in locate(scene.frame)]]
                counts[key]["recovered"] += errors(answers, [scene], shape)[0][0] < RIGHT
        for key, seconds in race(rivals, [scene.frame for scene in moving], rounds=3).items():
            samples[key]["ms"].append(seconds * 1e3)
    rows = [
        [
            key,
            f"{count['held']} of {count['shown']}",
            *(f"{np.nanmean(values):.3f}" for values in samples[key].values()),
            f"{count['recovered']} of {count['returns']}",
            count["ghosts"],
        ]
        for key, count in counts.items()
    ]
    columns = ("Frames", "Found", "Jitter, px", "Error, px", "Lag, frames", "ms")
    report("Tracking a hand-held shot", (*columns, "Found after a gap", "Reports in gaps"), rows)
