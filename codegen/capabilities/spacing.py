"""Keeping points a least distance apart."""

from cornersmith.codegen.render import render

HEADERS = ("spacing.h",)
_STAMP_RADIUS = 16  # so that a row of the stamp is one 32-bit word


def _stamp() -> list[int]:
    """Return, as rows of bits, the cells that lie within the radius of all of the middle cell."""
    reaches = [abs(i - _STAMP_RADIUS) + 1 for i in range(2 * _STAMP_RADIUS)]
    return [
        sum(1 << i for i, dx in enumerate(reaches) if dx * dx + dy * dy < _STAMP_RADIUS**2)
        for dy in reaches
    ]


def sources() -> dict[str, str]:
    return {
        name: render(f"spacing/{name}.j2", stamp=_stamp()) for name in ("spacing.h", "spacing.c")
    }
