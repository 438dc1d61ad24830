"""A tree under construction: one question for each state that can be reached."""

from collections import defaultdict
from collections.abc import Iterator

from cornersmith.codegen.trees.model import Child, Leaf, Question
from cornersmith.codegen.trees.states import CORNER, NOT_CORNER, States
from cornersmith.learner.trees.sample import Bitsets, Sample


class Graph:
    """Is an exact tree at every moment. A state that nobody has chosen for is built for size."""

    def __init__(self, states: States) -> None:
        self.states = states
        self.size = 0
        self._choices: dict[int, tuple[int, tuple[int, int, int]]] = {}
        self._parents: dict[int, int] = defaultdict(int)
        self._link((states.root,))

    def choice(self, state: int) -> tuple[int, tuple[int, int, int]]:
        """Return the pixel asked about in a state, and the states that follow."""
        if state not in self._choices:
            pixel = self.states.most_needed(state)
            self._choices[state] = pixel, self.states.children(state, pixel)
        return self._choices[state]

    def ask(self, state: int, pixel: int) -> None:
        """Change the question in a reachable state, and keep `size` true."""
        _, former = self._choices[state]
        children = self.states.children(state, pixel)
        self._choices[state] = pixel, children
        self._link(children)
        self._unlink(former)

    def descend(self, sample: Sample) -> Iterator[tuple[int, Sample]]:
        """Yield each state, parents first, with the patterns that reach it by any path.

        The caller may change a state's question before it takes the next.
        """
        depth = len(self.states.open_pixels[self.states.root])
        levels: list[dict[int, list[Sample]]] = [defaultdict(list) for _ in range(depth + 1)]
        levels[-1][self.states.root].append(sample)
        for level in reversed(levels[1:]):
            for state, parts in level.items():
                arrived = Sample.joined(parts)
                yield state, arrived
                pixel, children = self.choice(state)
                for child, part in zip(children, arrived.split(pixel), strict=True):
                    levels[len(self.states.open_pixels[child])][child].append(part)

    def questions(self, start: int, bitsets: Bitsets, limit: float = float("inf")) -> float:
        """Return the questions asked from `start` down, or give up once they pass `limit`."""
        open_pixels = self.states.open_pixels
        levels: list[dict[int, int]] = [{} for _ in open_pixels[start]]
        levels[-1][start] = bitsets.all
        total = 0.0
        for level in reversed(levels):
            for state, patterns in level.items():
                total += bitsets.weigh(patterns)
                if total > limit:
                    return total
                pixel, children = self._choices[state]
                for child, answer in zip(children, bitsets.answers[pixel], strict=True):
                    if child > CORNER and (part := patterns & answer):
                        below = levels[len(open_pixels[child]) - 1]
                        below[child] = below[child] | part if child in below else part
        return total

    def nodes(self) -> tuple[Question, ...]:
        reachable = [state for state, parents in self._parents.items() if parents]
        reachable.sort(key=lambda state: -len(self.states.open_pixels[state]))
        names: dict[int, Child] = {NOT_CORNER: Leaf.NOT_CORNER, CORNER: Leaf.CORNER}
        names |= {state: index for index, state in enumerate(reachable)}
        return tuple(
            Question(pixel, *(names[child] for child in children))
            for pixel, children in map(self.choice, reachable)
        )

    def _link(self, states: tuple[int, ...]) -> None:
        for state in states:
            if state > CORNER:
                self._parents[state] += 1
                if self._parents[state] == 1:
                    self.size += 1
                    self._link(self.choice(state)[1])

    def _unlink(self, states: tuple[int, ...]) -> None:
        for state in states:
            if state > CORNER:
                self._parents[state] -= 1
                if not self._parents[state]:
                    self.size -= 1
                    self._unlink(self._choices[state][1])
