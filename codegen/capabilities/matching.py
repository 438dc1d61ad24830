"""Nearest neighbours among binary and float descriptors."""

from typing import NamedTuple

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("matching.h",)
# Bits in a distance. Each gets its own copy of the inner loop, which keeps them in registers.
_DEPTHS = (9, 10, 12)
_ROUND_LEVELS = 4


class Adder(NamedTuple):
    """`carry = full_add(&total, first, second)`, after `total = start` if there is a start."""

    total: str
    start: str | None
    first: str
    second: str
    carry: str


def _adders(levels: int) -> list[Adder]:
    """Return carry-save adders that add 2**levels planes to `d[1]`, ..., leaving one carry.

    The running distance joins each level last, so one round need not wait for the one before.
    Adders are listed as soon as their inputs exist, which keeps few vectors alive.
    """
    adders: list[Adder] = []
    waiting: list[list[str]] = [[] for _ in range(levels + 1)]
    arrived = [0] * (levels + 1)

    def add(level: int, plane: str) -> None:
        queue = waiting[level]
        queue.append(plane)
        arrived[level] += 1
        if level == levels:
            return
        carry = f"carry{len(adders)}"
        if arrived[level] == 2 ** (levels - level):
            adders.append(Adder(f"d[{level + 1}]", None, queue[0], queue[1], carry))
        elif len(queue) == 3:
            total = f"sum{level}"
            start = None if queue[0] == total else queue[0]
            adders.append(Adder(total, start, queue[1], queue[2], carry))
            queue[:] = [total]
        else:
            return
        add(level + 1, carry)

    for index in range(2**levels):
        add(0, f"plane(tile, list[{index}])")
    return adders


def sources() -> dict[str, str]:
    context = {"depths": _DEPTHS, "levels": _ROUND_LEVELS, "adders": _adders(_ROUND_LEVELS)}
    stems = ("matching", "hamming", "euclidean")
    plain = ("neighbours.h", *(f"{stem}.{kind}" for stem in stems for kind in "hc"))
    return (
        {name: render(f"matching/{name}.j2", **context) for name in plain}
        | render_kernels("matching/sliced.c.j2", "hamming_sliced", **context)
        | render_kernels("matching/pairwise.c.j2", "hamming_pairwise")
        | render_kernels("matching/euclidean_kernel.c.j2", "euclidean")
    )
