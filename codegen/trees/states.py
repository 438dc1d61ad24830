"""What is left of a test once some questions have been answered.

The test is whether all the pixels of some term, such as an arc, are darker, or all brighter.
A state is two sets of needs, one for dark terms and one for bright: a need is the mask of pixels
that a still possible term lacks. Needs that contain another are dropped, so two paths have the same
state just when the same test remains, and then they can share a subtree. A state is a verdict only
when the answers settle the test, which makes every tree over these states exact.
"""

from collections.abc import Sequence

from cornersmith.codegen.trees.ring import positions

NOT_CORNER, CORNER = VERDICTS = range(2)
_NO_TERM, _WHOLE_TERM = range(2)


class _Side:
    """Numbers the sets of needs of one polarity, and steps between them."""

    def __init__(self) -> None:
        self.needs: list[frozenset[int]] = []
        self.open_pixels: list[int] = []
        self._numbers: dict[frozenset[int], int] = {}
        self._steps: dict[tuple[int, int], tuple[int, int]] = {}
        self.number(frozenset())
        self.number(frozenset([0]))

    def number(self, needs: frozenset[int]) -> int:
        if needs not in self._numbers:
            self._numbers[needs] = len(self.needs)
            self.needs.append(needs)
            union = 0
            for need in needs:
                union |= need
            self.open_pixels.append(union)
        return self._numbers[needs]

    def step(self, side: int, pixel: int) -> tuple[int, int]:
        """Return what follows if `pixel` has this polarity, and if it has not."""
        if (side, pixel) not in self._steps:
            bit = 1 << pixel
            helped = [need ^ bit for need in self.needs[side] if need & bit]
            spared = [need for need in self.needs[side] if not need & bit]
            minimal = spared
            for less in helped:
                minimal = [need for need in minimal if need & less != less]
            self._steps[side, pixel] = (
                self.number(frozenset(helped + minimal)),
                self.number(frozenset(spared)),
            )
        return self._steps[side, pixel]


class States:
    """Numbers the states of the test for some terms, given as masks, as they are met."""

    def __init__(self, terms: Sequence[int]) -> None:
        self.terms = terms
        self._side = _Side()
        self._sides = [(_NO_TERM, _NO_TERM), (_WHOLE_TERM, _WHOLE_TERM)]
        self._numbers = {sides: state for state, sides in enumerate(self._sides)}
        self._children: dict[tuple[int, int], tuple[int, int, int]] = {}
        self.open_pixels: list[tuple[int, ...]] = [(), ()]  # those whose answer still matters
        needs = [t for t in terms if not any(less != t and t & less == less for less in terms)]
        every_term = self._side.number(frozenset(needs))
        self.root = self._number(every_term, every_term)

    def children(self, state: int, pixel: int) -> tuple[int, int, int]:
        """Return the states after `pixel` proves darker, similar and brighter."""
        if (state, pixel) not in self._children:
            dark, bright = self._sides[state]
            darker, not_darker = self._side.step(dark, pixel)
            brighter, not_brighter = self._side.step(bright, pixel)
            self._children[state, pixel] = (
                self._number(darker, not_brighter),
                self._number(not_darker, not_brighter),
                self._number(not_darker, brighter),
            )
        return self._children[state, pixel]

    def completion(self, state: int) -> tuple[int, int]:
        """Return the pixels, darker and brighter, that would make a corner of a possible one."""
        dark, bright = (self._side.needs[side] for side in self._sides[state])
        return (min(dark), 0) if dark else (0, min(bright))

    def most_needed(self, state: int) -> int:
        """Return the pixel that the most terms lack. Always asking it gives a small tree."""
        votes = [0] * (self.open_pixels[state][-1] + 1)
        for side in self._sides[state]:
            for need in self._side.needs[side]:
                for pixel in positions(need):
                    votes[pixel] += 1
        return votes.index(max(votes))

    def _number(self, dark: int, bright: int) -> int:
        if _WHOLE_TERM in (dark, bright):
            return CORNER
        if (dark, bright) not in self._numbers:
            self._numbers[dark, bright] = len(self._sides)
            self._sides.append((dark, bright))
            self.open_pixels.append(
                positions(self._side.open_pixels[dark] | self._side.open_pixels[bright])
            )
        return self._numbers[dark, bright]
