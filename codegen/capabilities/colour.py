"""Conversion of colour to gray."""

from cornersmith.codegen.render import render, render_kernels
from cornersmith.runtime.io.gray import RGB_WEIGHTS

HEADERS = ("colour.h",)


def sources() -> dict[str, str]:
    weights = dict(zip(("red", "green", "blue"), RGB_WEIGHTS, strict=True))
    plain = {name: render(f"colour/{name}.j2") for name in ("colour.h", "colour.c")}
    return plain | render_kernels("colour/colour_kernel.c.j2", "colour", **weights)
