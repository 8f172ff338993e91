"""What the rest of the matrix says of each cell. No cell's own value enters what is said of it."""

from typing import NamedTuple, Self

import numpy as np

from knockon.completion import complete
from knockon.prediction.matrix import Matrix
from knockon.prediction.regression import SIGNS, Term

RANK = 40
WORK = 8e9  # cells times the rank squared
ECHO_WORK = 5e10  # cells times the rows that are compared
PRETENDED_CELLS = 10  # of typical noise, in each line's spread


def completed(values: np.ndarray, seen: np.ndarray, rank: int) -> np.ndarray:
    """The low-rank completion, at a lower rank if the matrix is too large for that one."""
    return complete(values, seen, int(np.clip(np.sqrt(WORK / values.size), 8, rank))).fitted


class Programmes(NamedTuple):
    fitted: np.ndarray  # by the programmes that many experiments share
    echo: np.ndarray  # by experiments and genes whose residuals resemble this one's
    squares: np.ndarray  # of the residuals, over their mean
    noise: float  # their root mean
    seen: np.ndarray

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        seen = matrix.seen
        fitted = completed(matrix.scores, seen, RANK)
        residuals = (matrix.scores - fitted) * seen
        noise = float(np.sqrt((np.square(residuals).sum(dtype=float) + 1) / (seen.sum() + 1)))
        residuals /= noise
        return cls(fitted, _echo(residuals), np.square(residuals), noise, seen)

    def terms(self, row: np.ndarray, column: np.ndarray) -> list[Term]:
        """The expected score, the spread about it, and so the distance to significance."""
        own, seen = self.squares[row, column], self.seen[row, column]
        spreads = [
            np.log(
                (self.squares.sum(axis)[line] - own + PRETENDED_CELLS)
                / (self.seen.sum(axis)[line] - seen + PRETENDED_CELLS)
            )[:, None]
            / 2
            for axis, line in ((1, row), (0, column))
        ]
        spread = self.noise * np.exp(sum(spreads))
        score, echo = (each[row, column][:, None] * SIGNS for each in (self.fitted, self.echo))
        lean = np.arcsinh(score / spread)
        reach = np.arcsinh((score - 1) / spread) + np.arcsinh(1 / self.noise)
        echo = np.arcsinh(echo)
        return [Term(each) for each in (reach, lean, np.abs(lean), np.arcsinh(2 * score), echo, np.abs(echo), *spreads)]


def _echo(residuals: np.ndarray) -> np.ndarray:
    """The sum of r[i, l] r[k, l] r[k, j] over k != i and l != j, divided by its spread were the residuals noise.

    In a very large matrix, k takes only some of the rows.
    """
    if len(residuals) > residuals.shape[1]:
        return _echo(residuals.T).T
    heard = np.arange(0, len(residuals), int(np.ceil(len(residuals) * residuals.size / ECHO_WORK)))

    def total(values: np.ndarray) -> np.ndarray:
        others = values[heard]
        likeness, squares = values @ others.T, np.square(others)
        likeness[heard, np.arange(len(heard))] = 0
        found = likeness @ others - values * squares.sum(axis=0)
        found[heard] += others * squares
        return found

    return total(residuals) / np.sqrt(np.maximum(total(np.square(residuals)), 0) + 10)
