"""Transposition, for images that are stored by columns."""

from cornersmith.codegen.render import render

HEADERS = ("transpose.h",)


def sources() -> dict[str, str]:
    return {name: render(f"transpose/{name}.j2") for name in ("transpose.h", "transpose.c")}
