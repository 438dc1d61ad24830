"""Measures detectors and descriptors on pictures whose warps are known."""

from cornersmith.evaluation.curves import Noise, Repeatability, noise, repeatability
from cornersmith.evaluation.folders import read_sequence, read_sequences
from cornersmith.evaluation.matches import Matching, matching
from cornersmith.evaluation.photometric import add_noise, random_photometric
from cornersmith.evaluation.rendering import render_sequence
from cornersmith.evaluation.repeats import repeat_rate
from cornersmith.evaluation.sequences import ImageSequence, Pair
from cornersmith.evaluation.timing import Speed, speed
from cornersmith.evaluation.warps import PixelWarp, PlanarWarp, random_homography

__all__ = [
    "ImageSequence",
    "Matching",
    "Noise",
    "Pair",
    "PixelWarp",
    "PlanarWarp",
    "Repeatability",
    "Speed",
    "add_noise",
    "matching",
    "noise",
    "random_homography",
    "random_photometric",
    "read_sequence",
    "read_sequences",
    "render_sequence",
    "repeat_rate",
    "repeatability",
    "speed",
]
