"""Cornersmith learns corner detectors from video, compiles them to C and finds things with them.

Names load on first use, so that the generator runs without the compiled module and a detection
loads little more than NumPy. `__init__.pyi` lists them for type checkers.
"""

from importlib import import_module

_MODULES = {
    "codegen.trees.model": ("Tree",),
    "compiling": ("compile_tree",),
    "learner.detectors.annealing": ("anneal_tree",),
    "learner.detectors.teaching": ("teach_tree",),
    "learner.patterns.training": ("train_pattern",),
    "learner.targets.training": ("train_target",),
    "learner.trees.training": ("train_tree",),
    "learner.trees.questions": ("questions_per_pixel",),
    "runtime.detection.corners": ("Corners",),
    "runtime.detection.detector": ("Detector", "detect"),
    "runtime.detection.subpixel": ("refine",),
    "runtime.features.brief": ("brief",),
    "runtime.features.features": ("Features",),
    "runtime.features.patterns": ("Pattern",),
    "runtime.features.orb": ("orb",),
    "runtime.geometry.homography": ("HomographyFit", "find_homography"),
    "runtime.geometry.pose": ("Pose", "planar_pose"),
    "runtime.io.frames": ("read_frames",),
    "runtime.colour": ("to_gray",),
    "runtime.io.images": ("read_image",),
    "runtime.matching.hamming": ("Matches", "Neighbours", "match", "nearest"),
    "runtime.native": ("backends",),
    "runtime.neural.superpoint": ("SuperPoint",),
    "runtime.targets.found": ("Found",),
    "runtime.targets.locator": ("Locator",),
    "runtime.targets.target": ("Target",),
    "runtime.targets.tracker": ("Tracker",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
