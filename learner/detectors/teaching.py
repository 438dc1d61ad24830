"""Teaches a tree to find what some labels mark, or what another detector finds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cornersmith.codegen.trees.model import Training, Tree
from cornersmith.codegen.trees.nodes import MAX_DEPTH, MAX_NODES, Leaf
from cornersmith.codegen.trees.offsets import Offset, checked_offsets, disc, reach
from cornersmith.codegen.trees.ring import RADIUS
from cornersmith.evaluation.photometric import eight_bit
from cornersmith.learner.detectors.examples import Pool, Sampler
from cornersmith.learner.detectors.held_out import HeldOut, Strips, check, first_held_out
from cornersmith.learner.detectors.id3 import grow
from cornersmith.learner.detectors.labels import as_labels
from cornersmith.learner.detectors.lessons import labelled_pictures
from cornersmith.learner.frames import listed_names
from cornersmith.learner.trees.questions import questions_per_pixel
from cornersmith.runtime.arguments import in_image_units, whole_number
from cornersmith.runtime.geometry.points import positive
from cornersmith.runtime.io.gray import ImageLike

_MAX_EXAMPLES = 50_000_000
_EXAMPLES_PER_PIXEL = 16  # more would only repeat a small picture
_QUESTION_PRICE = 0.02  # costs no measurable accuracy, whereas 0.15 does


@dataclass(frozen=True, eq=False)
class Taught:
    """A tree, and how it did on what was held out; `report` is None if nothing was."""

    tree: Tree
    report: HeldOut | None


def teach_tree(
    images: ImageLike | Iterable[ImageLike],
    labels: Any,
    *,
    radius: float = 3.5,
    offsets: Sequence[Offset] | None = None,
    max_nodes: int = 4000,
    max_depth: int = 24,
    corner_weight: float = 2,
    threshold: int | None = None,
    rotate: bool = True,
    invert: bool = True,
    held_out: float = 0.2,
    examples: int = 2_000_000,
    seed: int = 0,
    progress: Callable[[int], object] | None = None,
) -> Taught:
    """Learn a detector from labelled pictures, with ID3.

    Args:
        images: As for `train_tree`. They are read once, a frame at a time.
        labels: A teacher, which is anything that `evaluation.repeatability` takes as a detector;
            or a list with the labels of each picture; or, if `images` are files, a folder of label
            files or one table. Labels, and a teacher's answers, are an (H, W) mask or heat map,
            rows of x, y or of x, y, score, `Corners`, `Features`, or the path of a file.
        radius: The tree may ask about any pixel this near the centre, 1 to 7.
        offsets: The (dx, dy) that it may ask about, in place of that disc.
        max_nodes: The most questions in the tree.
        max_depth: The most questions about one pixel.
        corner_weight: The cost of a missed corner, against 1 for a false one.
        threshold: Teach at just this threshold, in 8-bit levels. None teaches at many, which
            follow the contrast of the labels, and so ranks and places corners better.
        rotate: Whether a corner is still one when turned or mirrored.
        invert: Whether a corner is still one when dark and bright change places.
        held_out: The share of each picture's labels, the rightmost, kept for the report.
        examples: The number of pixels to draw, each at its own threshold. Memory is about
            four bytes for each example and offset.
        seed: The same input and seed give the same tree.
        progress: Is called with the number of pictures read so far.
    """
    asked = disc(positive(radius, "radius")) if offsets is None else checked_offsets(offsets)
    max_nodes = whole_number("max_nodes", max_nodes, 1, MAX_NODES)
    max_depth = whole_number("max_depth", max_depth, 1, MAX_DEPTH)
    corner_weight = positive(corner_weight, "corner_weight")
    if threshold is not None:
        threshold = whole_number("threshold", threshold, 0, 254)
    if held_out != 0 and positive(held_out, "held_out") > 0.5:
        raise ValueError(f"held_out must be from 0 to 0.5, not {held_out}")
    sampler = Sampler(asked, threshold, bool(rotate), bool(invert))
    pool, strips = Pool(whole_number("examples", examples, 1, _MAX_EXAMPLES)), Strips()
    rng = np.random.default_rng(whole_number("seed", seed, 0))

    names: dict[str, None] = {}
    frames = pixels = spans = 0
    margin = max(RADIUS, reach(asked))
    for frames, (picture, name, given) in enumerate(labelled_pictures(images, labels), 1):
        image, width = eight_bit(picture), picture.shape[1]
        if min(len(image), width // 2) <= 2 * margin:
            raise ValueError(f"picture {frames} ({name}) is too small, at {width}x{len(image)}")
        marked = as_labels(given, picture, f"the labelling of picture {frames} ({name})")
        cut = first_held_out(marked, width, held_out, margin)
        taught = image[:, :cut]
        count = min(pool.share, _EXAMPLES_PER_PIXEL * taught.size)
        pool.add(sampler.draw(taught, marked.within(0, cut), count, rng))
        if cut < width:
            strips.add((image[:, cut:].copy(), marked.within(cut, width)))
        names[name], pixels = None, pixels + taught.size
        spans += in_image_units(255, picture)
        if progress:
            progress(frames)
    if not frames:
        raise ValueError("there are no labelled pictures to learn from")

    drawn = pool.examples()
    del pool
    if not drawn.is_corner.any():
        raise ValueError(
            "there is no corner to learn from: no label lies on any contrast, away from the borders"
        )
    nodes = grow(
        drawn,
        max_nodes=max_nodes,
        max_depth=max_depth,
        corner_weight=corner_weight,
        question_price=_QUESTION_PRICE,
    )
    tree = Tree.over(asked, nodes)
    if not any(Leaf.CORNER in node.children for node in tree.nodes):
        raise ValueError(
            "the tree found no pattern that is mostly a corner: raise the corner weight, the "
            "budget or the radius, or turn off a symmetry (rotate, invert) that the labels lack"
        )
    questions = round(questions_per_pixel(tree, image, threshold), 4)
    training = Training(listed_names(names), frames, pixels, threshold, questions)
    report = check(tree, strips.kept, threshold) if strips.kept else None
    if report:  # 16-bit pictures were stretched to 8 bits, but `detect` takes their own units
        in_units = (round(each * spans / (255 * frames)) for each in report.thresholds)
        report = replace(report, thresholds=tuple(in_units))
    return Taught(replace(tree, training=training), report)
