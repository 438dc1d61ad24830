"""Reads what a detector returns, in any of the forms that detectors use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.warps import Points, in_view, size_of
from cornersmith.runtime.geometry.points import real_array
from cornersmith.runtime.io.gray import Pixels

Scores = NDArray[np.float64]


def scored_points(found: Any, image: Pixels, name: str) -> tuple[Points, Scores | None]:
    """Return (N, 2) positions, and their scores if there are any.

    `found` is an object with `xy` and perhaps `score`, a list of OpenCV's key points, rows of x
    and y, or rows of x, y and score.
    """
    score = None
    if hasattr(found, "xy"):
        found, score = found.xy, getattr(found, "score", None)
    elif isinstance(found, list | tuple) and found and hasattr(found[0], "pt"):
        found = [(*point.pt, point.response) for point in found]
    rows = real_array([] if found is None else found, f"the points of {name}")
    if not rows.size:
        return np.empty((0, 2)), None
    if rows.shape[1:] not in ((2,), (3,), (1, 2)):
        raise ValueError(f"{name} must give rows of x, y or of x, y, score, not shape {rows.shape}")
    rows = rows.reshape(len(rows), -1)
    if rows.shape[1] == 3:
        rows, score = rows[:, :2], rows[:, 2]
    width, height = size_of(image)
    outside = rows[~in_view(rows + 1, (width + 2, height + 2))]  # with a pixel of slack
    if len(outside):
        raise ValueError(
            f"{name} has the point ({outside[0, 0]:g}, {outside[0, 1]:g}), outside the "
            f"{width}x{height} picture: points are (x, y), not (row, column)"
        )
    if score is None:
        return rows, None
    scores = real_array(score, f"the scores of {name}")
    if scores.shape != (len(rows),) or np.isnan(scores).any():
        raise ValueError(f"{name} must give one score for each point, and none may be NaN")
    return rows, scores


def ranked_points(found: Any, image: Pixels, name: str) -> tuple[Points, Scores | None]:
    """Do as `scored_points` does, best first. Points without scores are taken to be in order."""
    xy, scores = scored_points(found, image, name)
    if scores is None:
        return xy, None
    order = np.argsort(-scores, kind="stable")
    return xy[order], scores[order]
