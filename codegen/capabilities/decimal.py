"""Rows of whole numbers as text."""

from cornersmith.codegen.render import render

HEADERS = ("decimal.h",)


def sources() -> dict[str, str]:
    return {name: render(f"decimal/{name}.j2") for name in ("decimal.h", "decimal.c")}
