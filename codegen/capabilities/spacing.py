"""Keeping points a least distance apart."""

from cornersmith.codegen.render import render

HEADERS = ("spacing.h",)


def sources() -> dict[str, str]:
    return {name: render(f"spacing/{name}.j2") for name in ("spacing.h", "spacing.c")}
