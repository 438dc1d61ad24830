"""Trained targets, and frames that show them, drawn by OpenCV alone."""

from functools import cache

import cv2
import numpy as np

import cornersmith as cs
from support.pictures import photo


@cache
def reference(name):
    return cv2.resize(photo(name), (280, 220), interpolation=cv2.INTER_AREA)


@cache
def trained(name):
    return cs.train_target(reference(name), name)


def corners(picture):
    return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (np.array(picture.shape[::-1]) - 1.0)


def placed(picture, centre=(320, 240), scale=1.0, turn=20, tilt=0):
    """Return the homography of a picture that is tilted, then turned. Angles are in degrees."""
    middle = corners(picture).mean(axis=0)
    tilt, turn = np.radians([tilt, turn])
    centred = np.array([[scale, 0, -scale * middle[0]], [0, scale, -scale * middle[1]], [0, 0, 1]])
    tilted = np.array([[np.cos(tilt), 0, 0], [0, 1, 0], [np.sin(tilt) / 700, 0, 1]])
    cos, sin = np.cos(turn), np.sin(turn)
    return np.array([[cos, -sin, centre[0]], [sin, cos, centre[1]], [0, 0, 1]]) @ tilted @ centred


def staged(*placements, size=(640, 480), blur=0.7, light=1.0, noise=2, seed=0):
    """Return a frame of clutter with each (picture, homography) laid on it in turn."""
    scene = cv2.resize(photo("gravel"), size).astype(np.float32)
    for picture, homography in placements:
        cover = cv2.warpPerspective(np.ones(picture.shape, np.float32), homography, size)
        layer = cv2.warpPerspective(picture.astype(np.float32), homography, size)
        scene = scene * (1 - cover) + layer
    scene = cv2.GaussianBlur(scene * np.float32(light), (0, 0), blur)
    scene += noise * np.random.default_rng(seed).standard_normal(scene.shape, np.float32)
    return scene.round().clip(0, 255).astype(np.uint8)


def error(found, picture, homography):
    """Return the mean distance of a sighting's outline from the true one."""
    truth = cv2.perspectiveTransform(corners(picture)[None], homography)[0]
    return np.linalg.norm(found.outline - truth, axis=1).mean()
