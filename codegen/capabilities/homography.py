"""Homography estimation: PROSAC, refinement and 3×3 arithmetic."""

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("homography.h",)
_FILES = (
    "algebra.h",
    "homography.h",
    "homography.c",
    "homography_chance.c",
    "homography_deck.h",
    "homography_deck.c",
    "homography_fitting.h",
    "homography_fitting.c",
    "homography_spread.c",
    "homography_table.h",
    "homography_table.c",
    "prosac.c",
    "sampling.h",
)


def sources() -> dict[str, str]:
    plain = {name: render(f"homography/{name}.j2") for name in _FILES}
    return (
        plain
        | render_kernels("homography/homography_kernel.c.j2", "homography")
        | render_kernels("homography/homography_screen.c.j2", "homography_screen")
    )
