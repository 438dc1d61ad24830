"""How often each method finds a target that is there, and whether it invents one that is not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

import cornersmith as cs
from benchmarks.footage import listed
from benchmarks.locating import peers
from benchmarks.locating.scenes import Conditions, Scene, crop
from benchmarks.locating.trial import Trial
from benchmarks.sequences import Matrix, outline_error, sequences
from benchmarks.timing import report
from cornersmith.runtime.io.gray import Pixels

OURS = "Cornersmith"
METHODS = (OURS, *peers.PEERS)
RIGHT = 5  # pixels of mean outline error
WRONG = 20  # a report this far from every copy is no longer just imprecise
_CORRELATION = 0.6
_ABSENT_FRAMES = 5000

USUAL = Conditions()
HARD = {
    "tilt of 55 degrees": replace(USUAL, tilt=(55, 55), across=(240, 460)),
    "a third hidden": replace(USUAL, hidden=(1 / 3, 1 / 3)),
    "blur": replace(USUAL, blur=(1.5, 2.5), shake=(3, 8), across=(240, 460)),
    "dim light": replace(USUAL, gain=(0.15, 0.3), noise=(1, 2), quality=(85, 95)),
    "uneven light": replace(USUAL, shade=(0.8, 0.95), noise=(1, 3)),
    "faint target in clutter": replace(USUAL, contrast=(0.2, 0.35), noise=(1, 3)),
    "three copies": replace(USUAL, size=(1280, 480), across=(180, 290), copies=3),
    "320x240": replace(USUAL, size=(320, 240), across=(110, 230)),
    "3840x2160": replace(USUAL, size=(3840, 2160), across=(300, 2000)),
}


def _all_answers(
    trial: Trial, name: str, reference: Pixels, frames: Sequence[Pixels]
) -> dict[str, list[list[Matrix]]]:
    theirs = {peer: peers.answers(peer, reference, frames) for peer in peers.PEERS}
    return {OURS: trial.answers(name, reference, frames), **theirs}


def errors(
    answers: Sequence[list[Matrix]], scenes: Sequence[Scene], shape: tuple[int, ...]
) -> tuple[list[float], int]:
    """Return each copy's outline error, and the number of reports that are wrong or repeated."""
    nearest, wrong = [], 0
    for reports, scene in zip(answers, scenes, strict=True):
        each = [
            min((outline_error(found, truth, shape) for found in reports), default=np.inf)
            for truth in scene.truths
        ]
        nearest += each
        wrong += max(0, len(reports) - sum(error < WRONG for error in each))
    return nearest, wrong


class _Tally:
    """Each method's outline errors over many scenes."""

    COLUMNS = ("Shown", *(f"{method} misses" for method in METHODS), "Wrong", "Median error, px")

    def __init__(self) -> None:
        self._errors: dict[str, list[float]] = defaultdict(list)
        self._wrong = 0

    def add(
        self, answers: dict[str, list[list[Matrix]]], scenes: list[Scene], reference: Pixels
    ) -> None:
        for method, found in answers.items():
            nearest, wrong = errors(found, scenes, reference.shape)
            self._errors[method] += nearest
            self._wrong += wrong if method == OURS else 0

    def misses(self, method: str) -> int:
        return sum(not error < RIGHT for error in self._errors[method])

    def row(self) -> list[object]:
        hits = ([error for error in self._errors[method] if error < RIGHT] for method in METHODS)
        medians = " / ".join(f"{np.median(each):.2f}" if each else "-" for each in hits)
        return [len(self._errors[OURS]), *map(self.misses, METHODS), self._wrong, medians]


def rendered(trial: Trial) -> None:
    rows, total = [], _Tally()
    for name, reference in trial.references.items():
        scenes, tally = trial.scenes(name, USUAL, trial.frames), _Tally()
        answers = _all_answers(trial, name, reference, [scene.frame for scene in scenes])
        for each in (tally, total):
            each.add(answers, scenes, reference)
        rows.append([name, trial.target(name, reference).rating, *tally.row(), ""])
    rows.append(["all", "", *total.row(), f"misses <= {total.misses('SIFT') // 2}"])
    report("Rendered 640x480 frames", ("Photo", "Rating", *_Tally.COLUMNS, "Target"), rows)


def conditions(trial: Trial) -> None:
    rows = []
    for title, hard in HARD.items():
        tally = _Tally()
        count = max(1, trial.frames // (30 if hard.size[0] > 2000 else 5))
        for name, reference in trial.references.items():
            scenes = trial.scenes(name, hard, count)
            frames = [scene.frame for scene in scenes]
            tally.add(_all_answers(trial, name, reference, frames), scenes, reference)
        rows.append([title, *tally.row()])
    title = "Hard conditions (the peers report one copy at most)"
    report(title, ("Condition", *_Tally.COLUMNS), rows)


def correlation(reference: Pixels, frame: Pixels, homography: Matrix) -> float:
    """Correlate the rectified frame with the reference, over the part that is in view.

    Both are band-passed, since shading alone would let a rough alignment pass.
    """
    size, flags = reference.shape[::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    in_view = cv2.warpPerspective(np.ones_like(frame), homography, size, flags=flags) > 0
    rectified = cv2.warpPerspective(
        frame, homography, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    if in_view.mean() < 0.25:
        return 0.0
    bands = [
        (cv2.GaussianBlur(picture, (0, 0), 2) - cv2.blur(picture, (31, 31)))[in_view]
        for picture in (reference.astype(np.float32), rectified.astype(np.float32))
    ]
    with np.errstate(invalid="ignore"):  # a flat region gives NaN, which passes no test
        return float(np.corrcoef(*bands)[0, 1])


def _real_targets(trial: Trial) -> Iterator[tuple[str, Pixels, list[Pixels]]]:
    for path in listed(trial.data, "targets/*/reference.png"):
        shots = sorted(set(path.parent.iterdir()) - {path})
        yield path.parent.name, cs.read_image(path), list(cs.read_frames(shots))


def clips(trial: Trial) -> None:
    rows = []
    for name, reference, frames in _real_targets(trial):
        verdicts = {
            method: [
                [correlation(reference, frame, found) > _CORRELATION for found in reports]
                for frame, reports in zip(frames, answers, strict=True)
            ]
            for method, answers in _all_answers(trial, name, reference, frames).items()
        }
        counts = [sum(map(any, verdicts[method])) for method in METHODS]
        doubtful = sum(each.count(False) for each in verdicts[OURS])
        rows.append([name, len(frames), *counts, doubtful, f">= {counts[1]}"])
    if rows:
        title = f"Real footage: frames that correlate above {_CORRELATION} once rectified"
        report(title, ("Footage", "Frames", *METHODS, "Reports below that", "Target"), rows)


def published(trial: Trial) -> None:
    rows, total = [], Counter[str]()
    for sequence in sequences(trial.data):
        pairs = zip(sequence.views, sequence.homographies, strict=True)
        scenes = [Scene(view, [truth]) for view, truth in pairs]
        row = [sequence.name]
        found = _all_answers(trial, sequence.name, sequence.first, sequence.views)
        for method, answers in found.items():
            nearest, _ = errors(answers, scenes, sequence.first.shape)
            total[method] += sum(error < RIGHT for error in nearest)
            row.append(" ".join(f"{error:.1f}" if error < 100 else "-" for error in nearest))
        rows.append([*row, ""])
    if rows:
        rows.append([f"within {RIGHT} px", *map(total.get, METHODS), f">= {total['SIFT']}"])
        title = "Published homographies: outline error of each view, px"
        report(title, ("Sequence", *METHODS, "Target"), rows)


def _real_frames(trial: Trial) -> Iterator[tuple[str, Pixels]]:
    """Yield every frame of all footage, then crops of the stills, each with its subject's name."""
    stills = list(trial.photos.items())
    stills += [(each.name, view) for each in sequences(trial.data) for view in each.views]
    yield from stills
    for name, _, frames in _real_targets(trial):
        yield from ((name, frame) for frame in frames)
    for path in listed(trial.data, "video/*"):
        yield from ((path.stem, frame) for frame in cs.read_frames(path))
    rng = np.random.default_rng(trial.seed)
    while True:
        for name, still in stills:
            yield name, crop(np.rot90(still, rng.integers(4)).copy(), (640, 480), rng)


def absent(trial: Trial) -> None:
    references = dict(trial.references)
    references |= {name: reference for name, reference, _ in _real_targets(trial)}
    targets = {name: trial.target(name, reference) for name, reference in references.items()}
    singles = {name: cs.Locator([target]) for name, target in targets.items()}
    together = cs.Locator(list(targets.values()))
    reports: dict[str, list[str]] = {"one, in turn": [], f"all {len(targets)}": []}
    for number, (subject, frame) in zip(range(_ABSENT_FRAMES), _real_frames(trial), strict=False):
        strangers = [name for name in targets if name != subject] or [subject]
        single = singles[strangers[number % len(strangers)]]
        for locator, seen in zip((single, together), reports.values(), strict=True):
            names = (found.name for found in locator.locate(frame) if found.name != subject)
            seen += [f"{name} in {subject} ({number})" for name in names]
    rows = [[loaded, len(seen), 0, ", ".join(seen[:4])] for loaded, seen in reports.items()]
    title = f"Reports of a target in {_ABSENT_FRAMES} real frames and crops that do not show it"
    report(title, ("Targets loaded", "Reports", "Target", "First few"), rows)
