"""What users stored must keep working: never train this file again; add one for a new version."""

from pathlib import Path

import numpy as np

import cornersmith as cs
from cornersmith.evaluation.showreel import film, poster_view
from cornersmith.runtime.geometry.warping import project


def test_a_target_of_the_first_format_is_still_found():
    target = cs.Target.load(Path(__file__).with_name("version1.target"))
    (found,) = cs.Locator([target]).locate(next(film(1)))
    expected = project(poster_view(0), [(0, 0), (239, 0), (239, 299), (0, 299)])
    assert found.name == "poster"
    assert np.abs(found.outline - expected).max() < 1
