"""Which signs are fixed by the signs of some paths: elimination over GF(2)."""

from functools import reduce

import numpy as np

_BATCH, _MOST_BATCHES = 1024, 64


class _Singletons(dict[int, set[int]]):
    def __missing__(self, key: int) -> set[int]:
        return self.setdefault(key, {key})


class Parities:
    """The ways to flip signs that leave every given path's sign as it is.

    Each variable's flip is kept as a sum of free flips, and each path that says something new removes a free one. A
    random 64-bit fingerprint of each sum passes over the other paths in bulk.

    >>> parities = Parities(4)
    >>> parities.keep(np.array([[0, 1, 2], [0, 1, -1]]))
    >>> [parities.last_choice(variable) for variable in range(4)]
    [1, 1, -1, 3]
    """

    def __init__(self, variables: int) -> None:
        self._sums, self._users = _Singletons(), _Singletons()
        self._prints = np.append(np.random.default_rng(0).integers(2**63, size=variables), 0)

    def keep(self, paths: np.ndarray) -> None:
        """Hold the sign of each path: a row of variables, padded at the end with -1."""
        lengths = sum(column >= 0 for column in paths.T)
        for length in range(1, paths.shape[1] + 1):  # Short paths first keep the sums short.
            same = np.compress(lengths == length, paths[:, :length], axis=0)
            batches = min(_MOST_BATCHES, 1 + len(same) // _BATCH)
            for batch in range(batches):  # Neighbours tend to say the same, so they go to different batches.
                for path in self.news(same[batch::batches]).tolist():
                    self._eliminate(path)

    def news(self, paths: np.ndarray) -> np.ndarray:
        """Those of the paths whose signs are not yet held."""
        return np.compress(reduce(np.bitwise_xor, (self._prints[column] for column in paths.T)), paths, axis=0)

    def last_choice(self, variable: int) -> int:
        """If the free signs are chosen in rising order, the one that decides this sign; -1 if it is fixed already."""
        return max(self._sums[variable], default=-1)

    def _eliminate(self, path: list[int]) -> None:
        total, fingerprint = set[int](), 0
        prints = self._prints.data  # gives Python's integers, which are quicker one at a time
        for variable in path:
            total ^= self._sums[variable]
            fingerprint ^= prints[variable]
        if total:
            users = self._users[min(total, key=lambda free: (len(self._users[free]), free))].copy()
            for variable in users:
                self._sums[variable] ^= total
                prints[variable] ^= fingerprint
            for free in total:
                self._users[free] ^= users
