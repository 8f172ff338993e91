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

_LANES = 256


class BinaryMessages(Messages):
    """Log odds `values[axis, factor]` to the variable whose beliefs start at `firsts[axis, factor]`."""

    def __init__(self, tables: "Tables", starts: np.ndarray, semiring: Semiring) -> None:
        self.tables, self.summing = tables, semiring is Semiring.SUM
        self.firsts = np.ascontiguousarray(starts[tables.variables].T, np.uint32)
        self.values = np.zeros(self.firsts.shape)

    def sweep(self, beliefs: np.ndarray, incoming: np.ndarray, damping: float) -> None:
        logs = self.tables.log_tables.ravel()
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
    """m = (t01 (+) t11 + c) - (t00 (+) t10 + c), for the other variable's cavity c, where (+) is max or log-sum-exp."""
    cavity, table = np.empty((2, _LANES)), np.empty((4, _LANES))
    for first in range(low, high, _LANES):
        lanes = min(_LANES, high - first)
        if len(logs) > 4:
            own_logs = logs[4 * first :]
            for lane in range(lanes):
                for entry in range(4):
                    table[entry, lane] = max(own_logs[4 * lane + entry], FLOOR)
        elif first == low:
            for entry in range(4):
                for lane in range(lanes):
                    table[entry, lane] = max(logs[entry], FLOOR)
        for axis in range(2):
            slots, messages = firsts[axis, first:], values[axis, first:]
            for lane in range(lanes):
                cavity[axis, lane] = beliefs[slots[lane] + 1] - beliefs[slots[lane]] - messages[lane]
        for axis in range(2):
            messages = values[axis, first:]
            for lane in range(lanes):
                c = cavity[1 - axis, lane]
                off, on = min(-c, 0.0), min(c, 0.0)
                a0, a1 = table[0, lane] + off, table[1 + axis, lane] + on
                b0, b1 = table[2 - axis, lane] + off, table[3, lane] + on
                new = max(b0, b1) - max(a0, a1)
                if summing:
                    new += log((1 + exp(-abs(b0 - b1))) / (1 + exp(-abs(a0 - a1))))
                messages[lane] = damping * messages[lane] + (1 - damping) * new


@kernel
def add_odds(firsts: np.ndarray, values: np.ndarray, incoming: np.ndarray) -> None:
    """Add log odds to state 1 of the variables that start at `firsts`."""
    for link in range(len(firsts)):
        incoming[firsts[link] + 1] += values[link]
