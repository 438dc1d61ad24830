"""SuperPoint's three stages, the shipped model beside ORB and SIFT, and its distilled tree."""

import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

import cornersmith as cs
from benchmarks import footage
from benchmarks.sequences import sequences
from benchmarks.timing import race, report
from cornersmith import evaluation
from cornersmith.evaluation import ImageSequence
from cornersmith.learner.neural.adaptation import adapt
from cornersmith.learner.neural.distillation import distil
from cornersmith.learner.neural.labelling import label_photos
from cornersmith.learner.neural.precision import shapes_precision
from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.neural.extra import require_extra
from cornersmith.runtime.neural.layout import WIDTHS
from cornersmith.runtime.neural.peaks import find_peaks, splat

# The first stage of the shipped model.
MAGICPOINT = Path(__file__).with_name("magicpoint.safetensors")
POINTS = 300
APART = 5  # as a suppression distance of 4 keeps them
UNSEEN = ("astronaut", "camera", "coffee", "motorcycle")


def run(data: Path | None) -> None:
    try:
        require_extra()
    except ImportError as error:
        print(f"Skipped. {error}")
        return
    import torch

    torch.set_num_threads(1)
    scenes = list(sequences(data)) or [
        evaluation.render_sequence(footage.bundled_photo(name), "planar", views=4)
        for name in UNSEEN
    ]
    shapes()
    adaptation([shrunk(scene, 240) for scene in scenes])
    matching([shrunk(scene, 480) for scene in scenes])
    speed()
    distillation([shrunk(scene, 240) for scene in scenes])


def shrunk(scene: ImageSequence, height: int) -> ImageSequence:
    """Resize a sequence to the height at which the paper measures."""
    images, resizes = [], []
    for image in scene.images:
        size = (round(image.shape[1] * height / len(image)), height)
        images.append(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
        x, y = np.divide(size, image.shape[::-1])
        resizes.append(np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]]))
    back = np.linalg.inv(resizes[0])
    matrices = [r @ h @ back for r, h in zip(resizes[1:], scene.homographies, strict=True)]
    return ImageSequence.planar(scene.name, images, matrices)


def classical(name: str, image: Pixels) -> tuple[Any, Any]:
    """Return a classical detector's points and scores, under the networks' suppression."""
    if name == "FAST":
        corners = cs.detect(image, 5)
        response = splat(corners.xy, image.shape, corners.score)
    elif name == "Harris":
        response = cv2.cornerHarris(image, 4, 3, 0.04)
    else:
        response = cv2.cornerMinEigenVal(image, 5)
    return find_peaks(np.where(response > 0, response, 0), 0, 4, 4, subpixel=False)


def network(weights: Path | None) -> cs.SuperPoint:
    return cs.SuperPoint(weights, device="cpu", threshold=1e-4)


def shapes() -> None:
    magicpoint = network(MAGICPOINT)

    def learned(image: Pixels) -> tuple[Any, Any]:
        found = magicpoint.detect(image, None)
        return found.xy, found.score

    rivals = [("MagicPoint", learned, "0.9, 0.85")]
    rivals += [(name, partial(classical, name), "") for name in ("FAST", "Harris", "Shi-Tomasi")]
    rows = []
    for name, detector, target in rivals:
        scores = (shapes_precision(detector, noisy=noisy).values() for noisy in (False, True))
        rows.append([name, *(f"{np.mean(list(each)):.3f}" for each in scores), target])
    report("mAP on unseen shapes, within 3 px", ["Detector", "Clean", "Noisy", "Target"], rows)


def repeatability(detect: Callable[[Pixels], Any], scenes: list[ImageSequence]) -> float:
    found = ([detect(image)[:POINTS] for image in scene.images] for scene in scenes)
    return float(np.mean([*map(partial(evaluation.repeat_rate, epsilon=3), scenes, found)]))


def adaptation(scenes: list[ImageSequence]) -> None:
    magicpoint, shipped = network(MAGICPOINT), network(None)
    rivals = {
        "MagicPoint": lambda image: magicpoint.detect(image).xy,
        "MagicPoint under 100 homographies": lambda image: adapt(image, magicpoint.detect).xy,
        "The shipped model, trained on such labels": lambda image: shipped.detect(image).xy,
    }
    rates = {name: repeatability(detect, scenes) for name, detect in rivals.items()}
    report(
        f"Homographic Adaptation: {POINTS} points, 240 rows, within 3 px (target: a gain)",
        ["Detector", "Repeatability", "Gain"],
        ([k, f"{rate:.3f}", f"{rate / rates['MagicPoint'] - 1:+.0%}"] for k, rate in rates.items()),
    )


def matching(scenes: list[ImageSequence]) -> None:
    result = evaluation.matching(["superpoint", "opencv-orb", "orb", "sift"], scenes)
    print(f"480 rows (target: superpoint above opencv-orb at 3 px). {result}\n")
    names = np.array([name for name, *_ in result.pairs])
    report(
        "Homographies right within 3 px, by sequence",
        ["Method", *(scene.name for scene in scenes)],
        (
            [method, *(f"{(e[names == s.name] <= 3).sum()} of {len(s.views)}" for s in scenes)]
            for method, e in zip(result.methods, result.outline_errors, strict=True)
        ),
    )


def frames() -> list[Pixels]:
    return [footage.fitted(photo, 640, 480) for _, photo in footage.photos(None)]


def speed() -> None:
    from cornersmith.learner.neural.student import random_tensors
    from cornersmith.runtime.neural.checkpoints import save_tensors

    with tempfile.TemporaryDirectory() as folder:
        save_tensors(path := Path(folder, "full"), random_tensors(WIDTHS["full"], 0), {})
        full = cs.SuperPoint(path, device="cpu", threshold=0)
    rivals = {"Full width": full.extract, "Shipped": cs.SuperPoint(device="cpu").extract}
    seconds = race(rivals, frames()[:3], rounds=3)
    report(
        "500 features at 640x480, on one thread (target: 8x)",
        ["Network", "ms", "Speed"],
        ([k, f"{1e3 * s:.1f}", f"{seconds['Full width'] / s:.1f}x"] for k, s in seconds.items()),
    )


def distilled(teachers: Mapping[str, Any]) -> dict[str, cs.Detector]:
    trees = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, photo in footage.photos(None):
            Image.fromarray(photo).save(Path(folder, f"{name}.png"))
        photos = list(Path(folder).iterdir())
        for name, teacher in teachers.items():
            label_photos(photos, teacher, Path(folder, name), homographies=40, sizes=[400])
            trees[name] = cs.compile_tree(distil(Path(folder, name)))
    return trees


def shared(these: list[Any], those: list[Any]) -> float:
    """Return the share of the points of some pictures that lie within 2 px of another set's."""
    gaps = (np.linalg.norm(a[:, None] - b, axis=2) for a, b in zip(these, those, strict=True))
    return float(np.mean([(gap.min(axis=1) <= 2).mean() for gap in gaps]))


def distillation(scenes: list[ImageSequence]) -> None:
    def harris(image: Pixels, count: int) -> Any:
        return classical("Harris", image)[0][:count]

    def spaced(detector: cs.Detector, image: Pixels, count: int) -> Any:
        return detector.detect(image, max_corners=count, min_distance=APART).xy

    shipped = network(None)
    teachers = {"SuperPoint": lambda image, count: shipped.detect(image, count).xy}
    teachers["Harris"] = harris
    rivals = {}
    for name, tree in distilled(teachers).items():
        rivals |= {name: teachers[name], f"{name}'s tree": partial(spaced, tree)}
    rivals["FAST-9"] = partial(spaced, cs.Detector.named("fast9"))
    rivals = {name: partial(detect, count=POINTS) for name, detect in rivals.items()}
    rates = {name: repeatability(detect, scenes) for name, detect in rivals.items()}
    seconds, rows = race(rivals, frames(), rounds=3), []
    found = {name: [detect(scene.first) for scene in scenes] for name, detect in rivals.items()}
    for name, rate in rates.items():
        teacher = name.removesuffix("'s tree")
        kept = [f"{rate / rates[teacher]:.0%}", f"{seconds[teacher] / seconds[name]:.1f}x"]
        alike = [f"{shared(found[name], found[other]):.0%}" for other in teachers]
        figures = [f"{rate:.3f}", f"{1e3 * seconds[name]:.2f}", *alike]
        rows.append([name, *figures, *kept * (name != teacher)])
    report(
        f"Distillation: repeatability as above, and the time for {POINTS} points at 640x480",
        [
            "Detector",
            "Repeatability",
            "ms",
            *(f"On {t}'s points" for t in teachers),
            "Kept",
            "Speed",
        ],
        rows,
    )
