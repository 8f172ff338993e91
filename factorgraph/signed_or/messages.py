"""The message storage of a group of signed ORs, and what can be read from it."""

from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from factorgraph.arrays import even_chunks
from factorgraph.group import Messages, Semiring
from factorgraph.signed_or import kernels
from jitkit import in_threads

if TYPE_CHECKING:
    from factorgraph.signed_or.factor import SignedOr

CHUNK_PATHS = 30_000


def factor_chunks(offsets: np.ndarray, steps: int) -> list[tuple[int, int]]:
    """Ranges of factors for threads. Each has sums for every step, so it must have enough paths to be worth them."""
    return even_chunks(offsets, CHUNK_PATHS + 2 * steps)


class PathBeliefs(NamedTuple):
    """Probabilities under summing; under maximising, logs relative to the best."""

    valid: np.ndarray  # (paths,) that the path is valid
    on: np.ndarray  # (paths, plus or minus) that it is on with this sign
    signs: np.ndarray  # (factors, any plus on, any minus on), before the factor's own table is heard


class PathMessages(Messages):
    """Two numbers for each step of each path: its plus and its minus state, against any other state.

    Attributes:
        by_class: After a summing sweep, its `PathBeliefs` with the paths of each class added up, to learn weights by.
            A class with the weights (1, 0) for both signs changes nothing, so it costs little and counts as 0.
    """

    by_class: PathBeliefs

    def __init__(self, group: "SignedOr", starts: np.ndarray, semiring: Semiring) -> None:
        self._group, self._starts, self._maximise = group, starts, semiring is Semiring.MAX
        self._one, zero = (0, -np.inf) if self._maximise else (1, 0)
        self._stored = np.empty((*group.steps.shape, 2), np.float32)
        self._signs = np.empty((len(group), 2, 2), np.float32)

        steps = (int(group.steps.max(initial=-1)) | 1) + 1 if len(group.steps) else 0
        self._lanes = np.tile(np.array([self._one, zero, zero], float), (steps + 1, 1))
        plus = (starts[: steps // 2, None] + [1, 3]).ravel()
        self._real = np.flatnonzero(plus + 1 < np.repeat(starts[1 : steps // 2 + 1], 2))
        self._states = plus[self._real, None] + [0, 1]

        self._chunks = factor_chunks(group.offsets, steps)
        in_threads(lambda part: part.fill(self._one), np.array_split(self._stored, len(self._chunks)))
        places, width = group.steps.shape[1], kernels.TILE + int(np.diff(group.offsets).max(initial=0))
        shapes = [(*shape, width) for shape in [(places, 3), (places + 1, 3), (places, 2), (4,), (3,), (3,)]]
        shapes.append((width, 4))
        self._tiles = [
            kernels.Tile(np.empty(width, np.uint64), np.zeros(kernels.TILE + 1, np.int64), *map(np.empty, shapes))
            for _ in self._chunks
        ]
        for tile in self._tiles:
            tile.stretches[0] = self._lanes[0, :, None]

    def sweep(self, beliefs: np.ndarray, incoming: np.ndarray, damping: float) -> None:
        logs, found = (reduce(np.add, parts) for parts in zip(*self._run(beliefs, damping), strict=True))
        incoming[self._states] += logs[self._real]
        self.by_class = PathBeliefs(found[:, 0], found[:, 1:], self._signs)

    def settle(self, beliefs: np.ndarray, sweeps: int = 12) -> None:
        """Bring fresh messages into line with converged `beliefs`, which recovers what these factors had sent."""
        for _ in range(sweeps):
            self._run(beliefs, 0.5)

    def read(self, beliefs: np.ndarray) -> PathBeliefs:
        """What `beliefs` and the present messages say of each path and factor. The messages stay as they are."""
        found = np.zeros((len(self._stored), 3))
        self._run(beliefs, 1.0, found)
        return PathBeliefs(found[:, 0], found[:, 1:], self._signs.copy())

    def logs(self, paths: slice = slice(None)) -> np.ndarray:
        """(paths, steps, plus or minus): how far each path's message favours that state of that step over any other."""
        return self._stored[paths].copy() if self._maximise else np.log(self._stored[paths])

    def _run(
        self, beliefs: np.ndarray, damping: float, by_path: np.ndarray | None = None
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Sweep, and return each chunk's log messages to every step, and its beliefs by class or `by_path`."""
        factors, maximise = self._group.arrays(logs=self._maximise), self._maximise
        kernels.split_lanes(beliefs, self._starts, maximise, self._lanes[1:])
        idle = np.all(self._group.weights == [1, 0], axis=(1, 2)) & (by_path is None)

        def work(chunk: int) -> tuple[np.ndarray, np.ndarray]:
            shape, (first, stop) = (len(self._lanes) - 1, 2), self._chunks[chunk]
            found = np.zeros((len(factors.weights), 3)) if by_path is None else by_path
            sums = kernels.Sums(np.full(shape, self._one, float), np.zeros(shape), found)
            memory = self._tiles[chunk], self._stored, sums, self._signs
            kernels.sweep(factors, first, stop, idle, self._lanes, damping, maximise, *memory)
            return sums.products if maximise else np.log(sums.products) + sums.spilled, found

        return in_threads(work, range(len(self._tiles)))
