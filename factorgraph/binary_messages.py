"""Messages of tables over two binary variables, each held as one number: its log odds."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from factorgraph.arrays import in_ranges
from factorgraph.elementary import exp, log
from factorgraph.group import FLOOR, Messages, Semiring
from jitkit import kernel

if TYPE_CHECKING:
    from factorgraph.tables import Tables

_LANES = 224


class BinaryMessages(Messages):
    """Log odds `values[axis, factor]` to the variable whose beliefs start at `firsts[axis, factor]`."""

    def __init__(self, tables: "Tables", starts: np.ndarray, semiring: Semiring) -> None:
        self.tables, self.summing = tables, semiring is Semiring.SUM
        self.firsts = np.ascontiguousarray(starts[tables.variables].T, np.uint32)
        self.values = np.zeros(self.firsts.shape)

    def sweep(self, beliefs: np.ndarray, incoming: np.ndarray, damping: float) -> None:
        logs = self.tables.log_tables.ravel()
        logs = np.tile(logs, min(_LANES, len(self.tables))) if len(logs) == 4 else logs
        in_ranges(partial(_update, self.firsts, self.values, logs, beliefs, damping, self.summing), len(self.tables), 8)
        add_odds(self.firsts.ravel(), self.values.ravel(), incoming)

    def by_axis(self) -> list[np.ndarray]:
        """For each axis, the log messages with a row for each factor."""
        return [odds[:, None] * [0, 1] for odds in self.values]


@kernel
def _update(
    firsts: np.ndarray,
    values: np.ndarray,
    logs: np.ndarray,
    beliefs: np.ndarray,
    damping: float,
    summing: bool,
    low: int,
    high: int,
) -> None:
    """`logs` holds a table for each factor, or one block's worth of the table that they share."""
    cavity, gaps = np.empty((2, _LANES)), np.zeros(4 * _LANES)
    for first in range(low, high, _LANES):
        last, tables = min(first + _LANES, high), logs[4 * first :] if len(logs) == 4 * firsts.shape[1] else logs
        for axis in range(2):
            gather_odds(firsts[axis, first:last], values[axis, first:], beliefs, cavity[axis])
        _maximise(tables, cavity, values[0, first:last], values[1, first:last], gaps, damping)
        if summing:
            for gap in range(len(gaps)):
                gaps[gap] = 1 + exp(gaps[gap])
            for axis in range(2):
                messages, own = values[axis, first:last], gaps[2 * axis * _LANES :]
                for lane in range(len(messages)):
                    messages[lane] += (1 - damping) * log(own[_LANES + lane] / own[lane])


@kernel
def _maximise(
    tables: np.ndarray,
    cavity: np.ndarray,
    to_first: np.ndarray,
    to_second: np.ndarray,
    gaps: np.ndarray,
    damping: float,
) -> None:
    """Damp towards the max-product messages. A sum differs from each max by ln(1 + e^gap)."""
    for lane in range(len(to_first)):
        t00, t01 = max(tables[4 * lane], FLOOR), max(tables[4 * lane + 1], FLOOR)
        t10, t11 = max(tables[4 * lane + 2], FLOOR), max(tables[4 * lane + 3], FLOOR)
        first, gaps[lane], gaps[_LANES + lane] = _odds(t00, t01, t10, t11, cavity[1, lane])
        second, gaps[2 * _LANES + lane], gaps[3 * _LANES + lane] = _odds(t00, t10, t01, t11, cavity[0, lane])
        to_first[lane] = damping * to_first[lane] + (1 - damping) * first
        to_second[lane] = damping * to_second[lane] + (1 - damping) * second


@kernel(forceinline=True)
def _odds(t00: float, t01: float, t10: float, t11: float, cavity: float) -> tuple[float, float, float]:
    """max(t10, t11 + cavity) - max(t00, t01 + cavity), and the gap within each max. The cavity may be infinite."""
    off, on = min(-cavity, 0.0), min(cavity, 0.0)
    a0, a1, b0, b1 = t00 + off, t01 + on, t10 + off, t11 + on
    return max(b0, b1) - max(a0, a1), -abs(a0 - a1), -abs(b0 - b1)


@kernel
def gather_odds(firsts: np.ndarray, values: np.ndarray, beliefs: np.ndarray, cavity: np.ndarray) -> None:
    """The log odds of the variables that start at `firsts`, less their messages."""
    for link in range(len(firsts)):
        cavity[link] = beliefs[firsts[link] + 1] - beliefs[firsts[link]] - values[link]


@kernel
def add_odds(firsts: np.ndarray, values: np.ndarray, incoming: np.ndarray) -> None:
    """Add log odds to state 1 of the variables that start at `firsts`."""
    for link in range(len(firsts)):
        incoming[firsts[link] + 1] += values[link]
