"""Which paths are wanted, as plain data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Query(NamedTuple):
    """Pairs of an origin and a target. An origin is a set of nodes: its paths start at any and cross none."""

    start_offsets: np.ndarray  # origin `o` is the nodes `starts[start_offsets[o]:start_offsets[o + 1]]`
    starts: np.ndarray
    pair_offsets: np.ndarray  # and its pairs are `pair_offsets[o]:pair_offsets[o + 1]`
    targets: np.ndarray
    max_length: int
    barred_row: np.ndarray  # a path to `t` may not pass through `n` if `barred[barred_row[n], t]`; -1 for no row
    barred: np.ndarray

    @classmethod
    def of(
        cls,
        nodes: int,
        origins: Sequence[Sequence[int]],
        origin: np.ndarray,
        target: np.ndarray,
        max_length: int,
        barred: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> "Query":
        """Ask for the paths of at most `max_length` edges from `origins[origin[i]]` to `target[i]`, for each `i`.

        The pairs must be distinct, and sorted by origin and then target. `barred` is some nodes and a boolean matrix
        with a row for each, which marks the targets whose paths may not pass through that node.
        """
        starts = np.array([node for group in origins for node in group], np.int32)
        through, matrix = barred or (np.empty(0, np.int32), np.empty((0, nodes), bool))
        if max_length < 1:
            raise ValueError("max_length must be at least 1.")
        if len(origin) != len(target) or matrix.shape != (len(through), nodes):
            raise ValueError("Give one target for each origin, and a barred matrix with one column for each node.")
        for values, size in (starts, nodes), (target, nodes), (origin, len(origins)):
            if len(values) and not 0 <= values.min() <= values.max() < size:
                raise ValueError("A node or an origin is out of range.")
        if np.any((origin[1:] < origin[:-1]) | ((origin[1:] == origin[:-1]) & (target[1:] <= target[:-1]))):
            raise ValueError("The pairs must be distinct, and sorted by origin and then target.")
        barred_row = np.full(nodes, -1, np.int32)
        barred_row[through] = np.arange(len(through))
        return cls(
            np.cumsum([0, *map(len, origins)]),
            starts,
            np.searchsorted(origin, np.arange(len(origins) + 1, dtype=origin.dtype)),
            np.require(target, np.int32, ["C", "W"]),
            int(max_length),
            barred_row,
            np.require(matrix, bool, ["C", "W"]),
        )

    @property
    def origins(self) -> int:
        return len(self.start_offsets) - 1

    def block(self, first: int, stop: int) -> "Query":
        """The same question for origins `first` to `stop - 1` only, to take the paths a block at a time."""
        offsets = self.pair_offsets[first : stop + 1]
        return self._replace(
            start_offsets=self.start_offsets[first : stop + 1],
            pair_offsets=offsets - offsets[0],
            targets=self.targets[offsets[0] : offsets[-1]],
        )
