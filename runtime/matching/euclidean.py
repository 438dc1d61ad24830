"""Nearest neighbours among float descriptors.

A matrix product ranks the candidates, a block of queries at a time. Its rounding differs between
machines, so all that it cannot tell apart are measured again, and the answer is the same anywhere.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]

MAX_VALUE = 1e15  # a sum of squares stays finite
_BLOCK = 1 << 20  # elements
_ROUNDING = float(np.finfo(np.float32).eps)


@dataclass(frozen=True, eq=False)
class Search:
    """Queries and candidates. With a radius, a pair counts only if its positions are that close."""

    queries: Floats
    candidates: Floats
    places: tuple[NDArray[np.float64], NDArray[np.float64], float] | None = None

    def nearest(self) -> tuple[Indices, Floats]:
        """Return two indices and two distances for each query, with -1 where there is none."""
        index = np.full((len(self.queries), 2), -1, np.int32)
        distance = np.full(index.shape, -1, np.float32)
        if len(self.candidates):
            norms = np.einsum("ij,ij->i", self.candidates, self.candidates)
            step = max(16, _BLOCK // max(self.candidates.shape))
            for start in range(0, len(index), step):
                rows, columns = self._shortlist(slice(start, start + step), norms)
                rows += start
                apart = self._measure(rows, columns)
                order = np.lexsort((columns, apart, rows))
                rank = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
                best, rank = order[rank < 2], rank[rank < 2]
                index[rows[best], rank], distance[rows[best], rank] = columns[best], apart[best]
        return index, distance

    def match(self, ratio: float | None, mutual: bool, limit: float) -> tuple[Indices, Floats]:
        """Return the pairs that pass the tests and their distances, best first."""
        index, distance = self.nearest()
        first, second = distance.T.astype(float)
        passes = (first >= 0) & (first <= limit)
        if ratio is not None:
            passes &= (second < 0) | (first < ratio * second)
        rows = np.flatnonzero(passes).astype(np.int32)
        if mutual:
            chosen, which = np.unique(index[rows, 0], return_inverse=True)
            places = self.places and (self.places[1][chosen], self.places[0], self.places[2])
            back, _ = Search(self.candidates[chosen], self.queries, places).nearest()
            rows = rows[back[which, 0] == rows]
        rows = rows[np.argsort(first[rows], kind="stable")]
        return np.column_stack([rows, index[rows, 0]]), distance[rows, 0]

    def _shortlist(self, part: slice, norms: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """List the pairs that may be among a query's nearest two. Rows count from the part."""
        queries = self.queries[part]
        cost = (-2 * queries) @ self.candidates.T
        cost += norms
        if self.places:
            predicted, positions, radius = self.places
            dx, dy = (predicted[part, axis, None] - positions[:, axis] for axis in (0, 1))
            cost[dx * dx + dy * dy > radius * radius] = np.inf
        each = np.arange(len(cost))
        pairs = []
        for _ in range(2):
            columns = cost.argmin(axis=1)
            least = cost[each, columns]
            cost[each, columns] = np.inf
            pairs.append((each[least < np.inf], columns[least < np.inf]))
        longest = np.linalg.norm(queries, axis=1) + np.sqrt(norms.max())
        bound = least + (queries.shape[1] + 4) * _ROUNDING * longest**2
        doubtful = np.flatnonzero(cost.min(axis=1) < bound)
        rows, columns = np.nonzero(cost[doubtful] < bound[doubtful, None])
        rows, columns = np.hstack([*pairs, (doubtful[rows], columns)])
        return rows, columns

    def _measure(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
        apart = np.empty(len(rows), np.float32)
        step = max(1, _BLOCK // 32 // self.queries.shape[1])
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            offsets = self.queries[rows[part]].astype(float) - self.candidates[columns[part]]
            apart[part] = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        return apart
