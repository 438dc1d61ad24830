"""The third stage: trains the detector and the descriptor together, on labelled photos."""

from functools import lru_cache

import numpy as np
from torch import Tensor

from cornersmith.learner.neural.label_folder import LabelFolder
from cornersmith.learner.neural.losses import agreement_loss, descriptor_loss, detector_loss
from cornersmith.learner.neural.pairs import POINTS, ViewPair, random_pair
from cornersmith.learner.neural.schedule import Outcome, Progress, Schedule
from cornersmith.learner.neural.student import Student, random_tensors
from cornersmith.learner.neural.training import stacked, train
from cornersmith.runtime.io.atomic import StrPath, check_outputs
from cornersmith.runtime.neural.checkpoints import identify, load_weights, widths_of
from cornersmith.runtime.neural.layout import WIDTHS
from cornersmith.runtime.neural.network import choose_device, heat_maps, interpolate, sample

_CACHED_PHOTOS = 1024
_DESCRIBING = 0.5  # the descriptor learns sooner than the detector, and would crowd it out


def train_superpoint(
    labels: StrPath,
    start: StrPath,
    output: StrPath,
    schedule: Schedule,
    *,
    credits: str = "",
    device: str = "auto",
    progress: Progress | None = None,
) -> Outcome:
    """Train on a folder of labels from the MagicPoint or SuperPoint `start`, and write `output`.

    `credits`, the photos' authors and terms, are stored in the model with its recipe.
    """
    check_outputs([output], [start])
    photos = LabelFolder(labels)
    keys, survey = photos.keys(), photos.survey()
    if not sum(survey.counts):
        raise ValueError(f"{labels} holds no labelled points to learn from")
    # Photos with more to show are drawn more often, but no few of them take over.
    shares = np.sqrt(np.add(survey.counts, 1))
    shares /= shares.sum()
    read = lru_cache(_CACHED_PHOTOS)(photos.read)

    trained, its_recipe = load_weights(start)
    widths = widths_of(trained)
    if not widths.descriptor:
        like = next((w for w in WIDTHS.values() if w.stages == widths.stages), WIDTHS["full"])
        widths = widths._replace(descriptor_head=like.descriptor_head, descriptor=like.descriptor)
    student = Student(random_tensors(widths, schedule.seed), trained, choose_device(device))

    def batch_loss(rng: np.random.Generator) -> Tensor:
        drawn = rng.choice(len(keys), schedule.batch, p=shares)
        pairs = [random_pair(read(keys[index]), rng) for index in drawn]
        return _loss(student, pairs, np.unique(drawn, return_inverse=True)[1].tolist())

    origin, made = identify(trained, its_recipe), dict(photos.recipe)
    if made.get("detector") == origin:
        made["detector"] = "start"  # or the record would double with every round
    recipe = {
        "stage": "superpoint",
        "start": origin,
        "labels": {
            **made,
            "photos": len(keys),
            "points": sum(survey.counts),
            "sources": survey.sources,
            "sha256": survey.sha256,
        },
        "credits": credits,
    }
    return train(student, batch_loss, schedule, output, recipe, progress)


def _loss(student: Student, pairs: list[ViewPair], photos: list[int]) -> Tensor:
    """Return the loss of a batch. `photos` numbers the photo that each pair was cut from."""
    views = [pair.views[side] for side in range(2) for pair in pairs]
    shared = stacked([pair.shared for pair in pairs], student).bool()
    cells = student.encode(stacked([view.pixels for view in views], student) / 255)

    logits = student.detect(cells)
    detecting = detector_loss(logits, stacked([view.heat for view in views], student))
    windows = stacked([view.windows for view in views], student)
    heat = interpolate(heat_maps(logits)[:, None], windows, 1).reshape(len(views), POINTS, -1)
    agreeing = agreement_loss(*(side[shared] for side in heat.chunk(2)))

    found = sample(student.describe(cells), stacked([view.xy for view in views], student))
    first, second = (side[shared] for side in found.chunk(2))
    # A third coordinate parts the places of different photos.
    places = [np.insert(p.places, 2, 100 * z, axis=1) for p, z in zip(pairs, photos, strict=True)]
    describing = descriptor_loss(first, second, stacked(places, student)[shared])
    return detecting + agreeing + _DESCRIBING * describing
