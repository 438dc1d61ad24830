"""Ring patterns and trees, handled by brute force."""

from collections import Counter

import numpy as np

from cornersmith.codegen.trees import shipped
from cornersmith.codegen.trees.model import Leaf
from support.segment_test import ring_differences


def shipped_tree(n):
    return shipped.shipped_tree(f"fast{n}")


def patterns_of(image, threshold):
    """Count the patterns of an image, each as 16 letters: d(arker), s(imilar) or b(righter)."""
    rings = ring_differences(image)[:, 3:-3, 3:-3].reshape(16, -1).T
    letters = np.where(rings > threshold, "b", np.where(rings < -threshold, "d", "s"))
    return Counter(map("".join, letters))


def code_of(pattern):
    return sum("sdb".index(letter) * 3**pixel for pixel, letter in enumerate(pattern))


def is_corner(pattern, n):
    return "d" * n in pattern * 2 or "b" * n in pattern * 2


def walk(tree, pattern):
    """Return the tree's verdict, and the number of questions that it asked."""
    at, asked = 0, 0
    while not isinstance(at, Leaf):
        node = tree.nodes[at]
        at, asked = node.children["dsb".index(pattern[node.pixel])], asked + 1
    return at is Leaf.CORNER, asked


def count_mistakes(tree):
    """Try all 3^16 patterns on the tree and its screen, 3^11 at a time as the bits of integers."""
    digits = np.arange(3**11) // 3 ** np.arange(11)[:, None] % 3
    varying = [
        [
            int.from_bytes(np.packbits(row == digit, bitorder="little"), "little")
            for digit in range(3)
        ]
        for row in digits
    ]
    everything = (1 << 3**11) - 1
    mistakes = 0
    for fixed in np.ndindex(*[3] * 5):
        answers = varying + [[everything * (digit == own) for digit in range(3)] for own in fixed]
        corners = survivors = 0
        for digit in (0, 2):
            for start in range(16):
                arc = everything
                for pixel in range(start, start + tree.n):
                    arc &= answers[pixel % 16][digit]
                corners |= arc
            passing = everything
            for clause in tree.screen:
                touched = 0
                for pixel in clause:
                    touched |= answers[pixel][digit]
                passing &= touched
            survivors |= passing
        reach = {0: everything, Leaf.CORNER: 0}
        for index, node in enumerate(tree.nodes):
            if arrived := reach.pop(index, 0):
                for child, answer in zip(node.children, answers[node.pixel], strict=True):
                    if child is not Leaf.NOT_CORNER:
                        reach[child] = reach.get(child, 0) | arrived & answer
        mistakes += (corners ^ reach[Leaf.CORNER] | corners & ~survivors).bit_count()
    return mistakes
