"""Locating as a batch job, and its results as JSON Lines."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cornersmith.runtime.batches.corner_files import compact_json, frame_fields
from cornersmith.runtime.batches.jobs import Job
from cornersmith.runtime.frames import Frame, FrameResult
from cornersmith.runtime.geometry.pose import Pose, planar_pose
from cornersmith.runtime.io.atomic import is_stream, writing
from cornersmith.runtime.io.calibration import Calibration
from cornersmith.runtime.targets.found import Found
from cornersmith.runtime.targets.locator import Locator
from cornersmith.runtime.targets.tracker import Tracker

Sightings = list[tuple[Found, Pose | None]]
_VERSION = 1


@dataclass(frozen=True, eq=False)
class Rig:
    """A camera, and each target's real width by name."""

    camera: Calibration
    widths: Mapping[str, float]

    def __post_init__(self) -> None:
        for width in self.widths.values():  # a bad number is reported once, not for every file
            facing = self.camera.matrix @ [[1, 0, 0], [0, 1, 0], [0, 0, 100]]
            planar_pose(facing, (10, 10), self.camera.matrix, width, self.camera.distortion)

    def poses(self, frame: Frame, sightings: list[Found]) -> Sightings:
        height, width = frame.pixels.shape
        if (size := self.camera.size) not in (None, (width, height)):
            raise ValueError(
                "it is {}x{}, but the camera was calibrated at {}x{}".format(width, height, *size)
            )
        return [(found, self._pose(found)) for found in sightings]

    def _pose(self, found: Found) -> Pose | None:
        try:
            return found.pose(self.camera.matrix, self.widths[found.name], self.camera.distortion)
        except ValueError:
            return None  # this camera cannot have seen it so


class Locating(Job[Sightings]):
    """Locates targets in stills, and in videos too unless it is to track them."""

    def __init__(self, locator: Locator, rig: Rig | None, *, track: bool, keep_pixels: bool):
        self.is_sequential, self.keep_pixels = track, keep_pixels
        self._tracker, self._rig = Tracker(locator), rig

    def begin(self) -> "Locating":
        fresh = copy(self)
        fresh._tracker = Tracker(self._tracker.locator)
        return fresh

    def __call__(self, frame: Frame) -> Sightings:
        if frame.number == 0 or frame.time is None or not self.is_sequential:
            self._tracker.reset()
        found = self._tracker.track(frame.pixels)
        return self._rig.poses(frame, found) if self._rig else [(each, None) for each in found]


@contextmanager
def sightings_to(path: Path) -> Iterator[Callable[[FrameResult[Sightings]], None]]:
    """Yield a function that writes a frame's line. The file replaces `path` on success."""
    if not is_stream(path) and path.suffix.lower() not in (".jsonl", ".ndjson", ".json"):
        raise ValueError(f"cannot write sightings to {path}: use .jsonl")
    with writing(path) as add:

        def write(frame: FrameResult[Sightings]) -> None:
            found = [_fields(*sighting) for sighting in frame.value]
            line = {"version": _VERSION, **frame_fields(frame), "found": found}
            add([compact_json(line).encode(), b"\n"])

        yield write


def _fields(found: Found, pose: Pose | None) -> dict[str, object]:
    fields = {
        "name": found.name,
        "homography": found.homography.tolist(),
        "outline": np.round(found.outline, 3).tolist(),
        "inliers": found.inliers,
        "confidence": round(found.confidence, 4),
    }
    if pose is not None:
        arrays = {"rotation": pose.rotation, "rvec": pose.rvec, "translation": pose.translation}
        fields["pose"] = {name: array.tolist() for name, array in arrays.items()} | {
            "error": round(pose.error, 4)
        }
    return fields
