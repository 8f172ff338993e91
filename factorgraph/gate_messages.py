"""Messages of logic gates, as log odds. Factors of one arity are taken in blocks, one to a lane."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from factorgraph.arrays import in_ranges
from factorgraph.binary_messages import add_odds, gather_odds
from factorgraph.elementary import exp, log
from factorgraph.group import FLOOR, Messages, Semiring
from jitkit import kernel

if TYPE_CHECKING:
    from factorgraph.gates import Gate

_LANES = 128
# Log odds that add up to less than this can leave the log domain with no loss to underflow.
_LINEAR_RANGE = 600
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
    """The last row of `cavity` is the gate's end: the output's cavity, or else the fixed odds `ends`."""
    rows, width = len(firsts) + (len(ends) > 0), min(_LANES, high - low)
    cavity, fresh, scratch = np.zeros((rows, width)), np.zeros((rows, width)), np.zeros((4, rows, width))
    for first in range(low, high, width):
        lanes = min(width, high - first)
        for axis in range(len(firsts)):
            gather_odds(firsts[axis, first : first + lanes], values[axis, first:], beliefs, cavity[axis])
        for lane in range(lanes if len(ends) else 0):
            cavity[rows - 1, lane] = ends[first + lane]
        for axis in range(rows):
            for lane in range(lanes):
                cavity[axis, lane] = sign * min(max(cavity[axis, lane], -_CERTAIN), _CERTAIN)
        if summing and not parity and _is_moderate(cavity, lanes, fresh[0]):
            _or_by_weights(cavity, fresh, lanes, scratch)
        else:
            _by_log_odds(cavity, fresh, lanes, scratch[0, 0], parity, summing)
        for axis in range(len(firsts)):
            messages = values[axis, first:]
            for lane in range(lanes):
                new = sign * min(max(fresh[axis, lane], FLOOR), -FLOOR)
                messages[lane] = damping * messages[lane] + (1 - damping) * new


@kernel
def _by_log_odds(
    cavity: np.ndarray, fresh: np.ndarray, lanes: int, running: np.ndarray, parity: bool, summing: bool
) -> None:
    """Reduce the inputs before each one and those after it, so that nothing is ever subtracted back out.

    With r the odds of the other inputs' bit and e those of the end, an OR's input gets (e (+) e + r) - (0 (+) e + r),
    and a parity's gets the odds of r XOR e. The output gets the odds of the bit of all inputs.
    """
    end = len(cavity) - 1
    for lane in range(lanes):
        fresh[0, lane], running[lane] = -_CERTAIN, cavity[0, lane]
    for axis in range(1, end + 1):
        for lane in range(lanes):
            fresh[axis, lane] = running[lane]
        _combine(running, cavity[axis], lanes if axis < end else 0, parity, summing)
    for lane in range(lanes):
        running[lane] = cavity[end - 1, lane]
    for axis in range(end - 2, 0, -1):
        _combine(fresh[axis], running, lanes, parity, summing)
        _combine(running, cavity[axis], lanes, parity, summing)
    for lane in range(lanes if end > 1 else 0):
        fresh[0, lane] = running[lane]
    for axis in range(end):
        for lane in range(lanes):
            r, e = fresh[axis, lane], cavity[end, lane]
            fresh[axis, lane] = _ratio(e, r if parity else e + r, e + r, summing)


@kernel
def _combine(us: np.ndarray, vs: np.ndarray, lanes: int, parity: bool, summing: bool) -> None:
    """u = the log odds of the XOR, (u (+) v) - (0 (+) u + v), or of the OR, u (+) v (+) u + v, of two bits."""
    if parity:
        for lane in range(lanes):
            us[lane] = _ratio(us[lane], vs[lane], us[lane] + vs[lane], summing)
    else:
        for lane in range(lanes):
            top, low = max(us[lane], vs[lane]), min(us[lane], vs[lane])
            us[lane] = top + max(low, 0.0) + (log(exp(-abs(low)) + 1 + exp(min(low, 0.0) - top)) if summing else 0.0)


@kernel(forceinline=True)
def _ratio(a: float, b: float, c: float, summing: bool) -> float:
    """(a (+) b) - (0 (+) c), where (+) is max or log-sum-exp."""
    odds = max(a, b) - max(c, 0.0)
    return odds + log((1 + exp(-abs(a - b))) / (1 + exp(-abs(c)))) if summing else odds


@kernel
def _is_moderate(cavity: np.ndarray, lanes: int, totals: np.ndarray) -> bool:
    """Whether no product of a factor's weights can underflow, unless one of them is truly 0."""
    extreme = False
    for axis in range(len(cavity)):
        for lane in range(lanes):
            size = abs(cavity[axis, lane])
            totals[lane] = (totals[lane] if axis else 0.0) + (size + 1 if size < -FLOOR / 4 else 0.0)
            extreme |= totals[lane] > _LINEAR_RANGE
    return not extreme


@kernel(fastmath={"contract"})
def _or_by_weights(cavity: np.ndarray, fresh: np.ndarray, lanes: int, scratch: np.ndarray) -> None:
    """An input gets ln(on every / (on some + off none)), where `on` and `off` are the weights of the end.

    `some`, `none` and `every` are the weights of some other input being on, of none, and their sum.
    """
    end = len(cavity) - 1
    on, off, some_before, none_before = scratch[0], scratch[1], scratch[2], scratch[3]
    some, none = some_before[end], none_before[end]
    for axis in range(end + 1):
        for lane in range(lanes):
            minor, likely = exp(-abs(cavity[axis, lane])), cavity[axis, lane] > 0
            on[axis, lane], off[axis, lane] = 1.0 if likely else minor, minor if likely else 1.0
    for lane in range(lanes):
        some[lane], none[lane] = 0, 1
    for axis in range(end):
        for lane in range(lanes):
            some_before[axis, lane], none_before[axis, lane] = some[lane], none[lane]
        _include(on[axis], off[axis], some, none, lanes)
    for lane in range(lanes):
        fresh[end, lane], some[lane], none[lane] = some[lane] / none[lane], 0, 1
    for axis in range(end - 1, -1, -1):
        for lane in range(lanes):
            others = some_before[axis, lane] * (some[lane] + none[lane]) + none_before[axis, lane] * some[lane]
            others, nobody = on[end, lane] * others, none_before[axis, lane] * none[lane]
            fresh[axis, lane] = (others + on[end, lane] * nobody) / (others + off[end, lane] * nobody)
        _include(on[axis], off[axis], some, none, lanes if axis else 0)
    for axis in range(end + 1):
        for lane in range(lanes):
            fresh[axis, lane] = log(fresh[axis, lane]) if fresh[axis, lane] != np.inf else np.inf


@kernel(fastmath={"contract"}, forceinline=True)
def _include(on: np.ndarray, off: np.ndarray, some: np.ndarray, none: np.ndarray, lanes: int) -> None:
    for lane in range(lanes):
        some[lane], none[lane] = some[lane] * (on[lane] + off[lane]) + none[lane] * on[lane], none[lane] * off[lane]
