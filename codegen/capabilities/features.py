"""ORB features and BRIEF descriptors."""

import math
from pathlib import Path

from cornersmith import generated
from cornersmith.codegen.render import render, render_kernels
from cornersmith.runtime.io.stored import load_json

HEADERS = ("orb.h", "brief.h")

_ANGLE_STEPS = 128
_PATCH_SIDE = 32
_PATCH_CENTRE = 15
_LARGEST_WEIGHT = 63


def _moment_weights() -> list[list[int]]:
    """Return x times a window, for each pixel of a patch.

    The window falls to zero at the rim, where a change of scale or view moves pixels in and out.
    """
    span = range(-_PATCH_CENTRE, _PATCH_SIDE - _PATCH_CENTRE)
    rim = _PATCH_CENTRE + 1
    weights = [[x * max(0, rim**2 - x * x - y * y) for x in span] for y in span]
    largest = max(map(max, weights))
    return [[round(_LARGEST_WEIGHT * weight / largest) for weight in row] for row in weights]


def sources() -> dict[str, str]:
    weights = _moment_weights()
    shipped = load_json(Path(generated.__file__).with_name("orb_pattern.json"), "pattern", 1)
    context = {
        "tests": [[int(offset) for offset in test] for test in shipped["tests"]],
        "angle_steps": _ANGLE_STEPS,
        "cosines": [
            round(math.cos(2 * math.pi * step / _ANGLE_STEPS) * (1 << 14))
            for step in range(_ANGLE_STEPS)
        ],
        "moment_weights": (weights, list(zip(*weights, strict=True))),
    }
    plain = ("orb.h", "orb.c", "orb_stages.h", "orb_ranking.c", "orb_tables.c")
    brief = ("brief.h", "brief.c", "brief_smooth.h")
    files = {name: render(f"features/{name}.j2", **context) for name in (*plain, *brief)}
    for stem in ("orb_pyramid", "orb_locate", "orb_describe", "brief_smooth"):
        files |= render_kernels(f"features/{stem}.c.j2", stem)
    return files
