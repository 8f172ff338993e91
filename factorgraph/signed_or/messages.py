"""The message storage of a group of signed ORs, and what can be read from it."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from factorgraph.group import Messages, Semiring
from factorgraph.signed_or import kernels
from jitkit import in_threads

if TYPE_CHECKING:
    from factorgraph.signed_or.factor import SignedOr

CHUNK_PATHS = 30_000
MOST_CHUNKS = 8


class PathBeliefs(NamedTuple):
    """Probabilities under summing; under maximising, logs relative to the best."""

    valid: np.ndarray  # (paths,) that the path is valid
    on: np.ndarray  # (paths, plus or minus) that it is on with this sign
    signs: np.ndarray  # (factors, any plus on, any minus on), before the factor's own table is heard


class PathMessages(Messages):
    """Two numbers for each step of each path: its plus and its minus state, against any other state."""

    def __init__(self, group: "SignedOr", starts: np.ndarray, semiring: Semiring) -> None:
        self._group, self._starts, self._maximise = group, starts, semiring is Semiring.MAX
        self._stored = np.full((*group.steps.shape, 2), 0 if self._maximise else 1, np.float32)
        self._parameters: tuple[np.ndarray | None, np.ndarray | None] = None, None
        self._longest = int(np.diff(group.offsets).max(initial=0))
        self._lanes = np.empty(((group.steps.max(initial=-1) | 1) + 1, 3))
        self._plus_state = (starts[: len(self._lanes) // 2, None] + [1, 3]).ravel()
        chunks = int(np.clip(len(group.steps) // CHUNK_PATHS, 1, MOST_CHUNKS))
        self._bounds = np.searchsorted(group.offsets, np.linspace(0, len(group.steps), chunks + 1))
        self._bounds[-1] = len(group)
        self._totals = np.empty((chunks, len(self._lanes), 2, 2))

    def sweep(self, beliefs: np.ndarray, incoming: np.ndarray, damping: float) -> None:
        self._run(beliefs, damping, PathBeliefs(*_empty(0, 0)))
        kernels.deliver(self._totals, self._plus_state, self._maximise, incoming)

    def settle(self, beliefs: np.ndarray, sweeps: int = 12) -> None:
        """Bring fresh messages into line with converged `beliefs`, which recovers what these factors had sent."""
        for _ in range(sweeps):
            self._run(beliefs, 0.5, PathBeliefs(*_empty(0, 0)))

    def read(self, beliefs: np.ndarray) -> PathBeliefs:
        """What `beliefs` and the present messages say of each path and factor. The messages stay as they are."""
        found = PathBeliefs(*_empty(len(self._group.steps), len(self._group)))
        self._run(beliefs, 1.0, found)
        return found

    def tally(self, beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For learning the weights: how many paths of each class should be valid, how many on, and `read`'s signs."""
        valid, on, signs = self.read(beliefs)
        totals = np.zeros((2, len(self._group.weights)))
        kernels.sum_by_class(self._group.classes, valid, on, totals)
        return totals[0], totals[1], signs

    def logs(self, place: int | slice = slice(None)) -> np.ndarray:
        """(paths, steps, plus or minus): how far each path's message favours that state of that step over any other."""
        return self._stored[:, place].copy() if self._maximise else np.log(self._stored[:, place])

    def _run(self, beliefs: np.ndarray, damping: float, found: PathBeliefs) -> None:
        group = self._group
        if self._parameters[0] is not group.weights or self._parameters[1] is not group.tables:
            self._parameters, self._factors = (group.weights, group.tables), group.arrays(logs=self._maximise)
        kernels.split_lanes(beliefs, self._starts, self._maximise, self._lanes)

        def work(chunk: int) -> None:
            first, stop = self._bounds[chunk : chunk + 2]
            scratch = np.empty((self._longest + 1, 7)), np.empty((self._longest + 1, group.steps.shape[1], 3))
            outputs = self._stored, self._totals[chunk], *found
            kernels.sweep(self._factors, first, stop, self._lanes, self._maximise, damping, *scratch, *outputs)

        in_threads(work, range(len(self._totals)))


def _empty(paths: int, factors: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.empty(paths, np.float32), np.empty((paths, 2), np.float32), np.empty((factors, 2, 2), np.float32)
