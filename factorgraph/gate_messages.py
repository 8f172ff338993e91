"""Messages of logic gates, as log odds. Factors of one arity are taken in blocks, one to a lane."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from factorgraph.arrays import in_ranges
from factorgraph.binary_messages import add_odds
from factorgraph.elementary import exp, log
from factorgraph.group import FLOOR, Messages, Semiring
from jitkit import kernel

if TYPE_CHECKING:
    from factorgraph.gates import Gate

_BLOCK_LINKS = 1024
# Log odds that stand for certainty, beyond any message.
_CERTAIN = -8 * FLOOR


class GateMessages(Messages):
    """For each arity, log odds `values[axis, factor]` to the variable whose beliefs start at `firsts[axis, factor]`."""

    def __init__(self, gate: "Gate", starts: np.ndarray, semiring: Semiring) -> None:
        self.gate, self.summing = gate, semiring is Semiring.SUM
        firsts = starts.astype(np.uint32)
        self.stacks = [(factors, firsts[columns], np.zeros(columns.shape)) for factors, columns in gate.by_arity()]

    def sweep(self, beliefs: np.ndarray, incoming: np.ndarray, damping: float) -> None:
        gate = self.gate
        odds = np.clip(gate.ends[:, 1] - gate.ends[:, 0], -_CERTAIN, _CERTAIN)
        # AND is OR with every variable negated.
        sign, parity = -1.0 if gate.reduction is np.bitwise_and else 1.0, gate.reduction is np.bitwise_xor
        for factors, firsts, values in self.stacks:
            ends = odds if gate.has_outputs else odds[factors]
            update = partial(_update, firsts, values, ends, beliefs, damping, sign, parity, self.summing)
            in_ranges(update, len(factors), 8 * len(firsts))
            add_odds(firsts.ravel(), values.ravel(), incoming)


@kernel
def _update(
    firsts: np.ndarray,
    values: np.ndarray,
    ends: np.ndarray,
    beliefs: np.ndarray,
    damping: float,
    sign: float,
    parity: bool,
    summing: bool,
    low: int,
    high: int,
) -> None:
    """Reduce the inputs before each one and those after it, so that nothing is ever subtracted back out.

    With r the odds of the other inputs' bit and e those of the end, an OR's input gets e + (0 (+) r) - (0 (+) e + r),
    and a parity's input gets the odds of r XOR e. The output gets the odds of the bit of all inputs.
    """
    inputs, width = len(firsts) - (len(ends) == 0), max(1, _BLOCK_LINKS // len(firsts))
    cavity, before, fresh = np.empty((inputs + 1, width)), np.empty((inputs + 1, width)), np.empty((inputs + 1, width))
    after = np.empty((1, width))
    for first in range(low, high, width):
        lanes = min(width, high - first)
        for axis in range(len(firsts)):
            slots, messages = firsts[axis, first:], values[axis, first:]
            for lane in range(lanes):
                odds = beliefs[slots[lane] + 1] - beliefs[slots[lane]] - messages[lane]
                cavity[axis, lane] = sign * min(max(odds, -_CERTAIN), _CERTAIN)
        for lane in range(lanes):
            before[0, lane], before[1, lane] = -_CERTAIN, cavity[0, lane]
            cavity[inputs, lane] = ends[first + lane] if len(ends) else cavity[inputs, lane]
            after[0, lane] = cavity[inputs - 1, lane]
        for axis in range(1, inputs):
            for lane in range(lanes):
                before[axis + 1, lane] = _combine(before[axis, lane], cavity[axis, lane], parity, summing)
        for lane in range(lanes):
            fresh[inputs, lane], fresh[inputs - 1, lane] = before[inputs, lane], before[inputs - 1, lane]
        for axis in range(inputs - 2, 0, -1):
            for lane in range(lanes):
                fresh[axis, lane] = _combine(before[axis, lane], after[0, lane], parity, summing)
                after[0, lane] = _combine(cavity[axis, lane], after[0, lane], parity, summing)
        for lane in range(lanes if inputs > 1 else 0):
            fresh[0, lane] = after[0, lane]
        for axis in range(len(firsts)):
            messages = values[axis, first:]
            for lane in range(lanes if axis < inputs else 0):
                r, e = fresh[axis, lane], cavity[inputs, lane]
                fresh[axis, lane] = _ratio(e, r if parity else e + r, e + r, summing)
            for lane in range(lanes):
                new = sign * min(max(fresh[axis, lane], FLOOR), -FLOOR)
                messages[lane] = damping * messages[lane] + (1 - damping) * new


@kernel(forceinline=True)
def _combine(u: float, v: float, parity: bool, summing: bool) -> float:
    """The log odds of the XOR, (u (+) v) - (0 (+) u + v), or of the OR, u (+) v (+) u + v, of two bits."""
    if parity:
        return _ratio(u, v, u + v, summing)
    top, low = max(u, v), min(u, v)
    if summing:
        return top + max(low, 0.0) + log(exp(-abs(low)) + 1 + exp(min(low, 0.0) - top))
    return top + max(low, 0.0)


@kernel(forceinline=True)
def _ratio(a: float, b: float, c: float, summing: bool) -> float:
    """(a (+) b) - (0 (+) c)."""
    odds = max(a, b) - max(c, 0.0)
    return odds + log((1 + exp(-abs(a - b))) / (1 + exp(-abs(c)))) if summing else odds
