"""Messages and values of signed ORs.

One recursion serves both semirings: with `maximise` it runs (max, +) on logs, otherwise (+, x) on plain numbers, which
keeps exp and log out of the inner loop. A *triple* weighs plus, minus and neither. The four *outcomes* of an OR are
indexed as its table is: 0 nothing on, 1 minus, 2 plus, 3 both.
"""

from typing import NamedTuple

import numpy as np

from factorgraph.group import FLOOR
from jitkit import kernel

Triple = tuple[float, float, float]
Outcomes = tuple[float, float, float, float]

_RATIO = 1e30  # the largest ratio that a summed message keeps
_SPILL = 1e200  # where a running product moves into its log


class Factors(NamedTuple):
    offsets: np.ndarray
    steps: np.ndarray
    classes: np.ndarray
    weights: np.ndarray
    tables: np.ndarray


@kernel
def _add(a: float, b: float, maximise: bool) -> float:
    return max(a, b) if maximise else a + b


@kernel
def _mul(a: float, b: float, maximise: bool) -> float:
    return a + b if maximise else a * b


@kernel
def _inverse(a: float, maximise: bool) -> float:
    return -a if maximise else 1 / a


@kernel
def _dot(a: Triple, b: Triple, m: bool) -> float:
    return _add(_add(_mul(a[0], b[0], m), _mul(a[1], b[1], m), m), _mul(a[2], b[2], m), m)


@kernel
def _normalised(a: Triple, m: bool) -> Triple:
    scale = _inverse(_add(_add(a[0], a[1], m), a[2], m), m)
    return _mul(a[0], scale, m), _mul(a[1], scale, m), _mul(a[2], scale, m)


@kernel
def _joined(a: Triple, b: Triple, m: bool) -> Triple:
    """Two normalised stretches end to end: signs multiply, and a break in either breaks both."""
    plus = _add(_mul(a[0], b[0], m), _mul(a[1], b[1], m), m)
    minus = _add(_mul(a[0], b[1], m), _mul(a[1], b[0], m), m)
    return plus, minus, _add(a[2], _mul(_add(a[0], a[1], m), b[2], m), m)


@kernel
def _back(a: Outcomes, switch: Triple, m: bool) -> Outcomes:
    """The value of each outcome before a path, from its value after it."""
    return (
        _dot(switch, (a[2], a[1], a[0]), m),
        _dot(switch, (a[3], a[1], a[1]), m),
        _dot(switch, (a[2], a[3], a[2]), m),
        a[3],
    )


@kernel
def _forth(a: Outcomes, switch: Triple, m: bool) -> Outcomes:
    """The weight of each outcome after a path, from its weight before it."""
    plus, minus, off = switch
    both = _add(_add(_mul(a[1], plus, m), _mul(a[2], minus, m), m), a[3], m)
    only_minus = _add(_mul(a[0], minus, m), _mul(a[1], _add(off, minus, m), m), m)
    only_plus = _add(_mul(a[0], plus, m), _mul(a[2], _add(off, plus, m), m), m)
    return _mul(a[0], off, m), only_minus, only_plus, both


@kernel
def sweep(
    factors: Factors,
    first: int,
    stop: int,
    lanes: np.ndarray,
    m: bool,
    damping: float,
    chain: np.ndarray,
    cavities: np.ndarray,
    stored: np.ndarray,
    totals: np.ndarray,
    valid: np.ndarray,
    on: np.ndarray,
    signs: np.ndarray,
) -> None:
    """Update the messages of factors `first` to `stop - 1`, or else fill `valid`, `on` and `signs` if they have room.

    A backward pass over a factor's paths gives the value of each outcome after each path, and a forward pass its
    weight before. Their product is the OR's message to the path, which goes on to each step through the other steps.
    """
    offsets, steps, classes, weights, tables = factors
    one, zero = (0.0, -np.inf) if m else (1.0, 0.0)
    for step in range(len(totals)):
        totals[step, 0, 0] = totals[step, 1, 0] = one
        totals[step, 0, 1] = totals[step, 1, 1] = 0.0
    for factor in range(first, stop):
        begin, end = offsets[factor], offsets[factor + 1]
        after = tables[factor, 0], tables[factor, 1], tables[factor, 2], tables[factor, 3]
        for path in range(end - 1, begin - 1, -1):
            row, kind, whole = path - begin, classes[path], (one, zero, zero)
            for place in range(steps.shape[1]):
                step = steps[path, place]
                if step >= 0:
                    plus, minus = np.float64(stored[path, place, 0]), np.float64(stored[path, place, 1])
                    other = _mul(lanes[step, 2], _mul(plus, minus, m), m)
                    cavity = _normalised((_mul(lanes[step, 0], minus, m), _mul(lanes[step, 1], plus, m), other), m)
                    cavities[row, place, 0], cavities[row, place, 1], cavities[row, place, 2] = cavity
                    whole = _joined(whole, cavity, m)
            off = _dot(whole, (weights[kind, 0, 0], weights[kind, 1, 0], one), m)
            switch = _normalised(
                (_mul(whole[0], weights[kind, 0, 1], m), _mul(whole[1], weights[kind, 1, 1], m), off), m
            )
            chain[row, 0], chain[row, 1], chain[row, 2], chain[row, 3] = after
            chain[row, 4], chain[row, 5], chain[row, 6] = switch
            after = _back(after, switch, m)

        before = one, zero, zero, zero
        for path in range(begin, end):
            row, kind = path - begin, classes[path]
            both = _mul(before[3], chain[row, 3], m)
            heard = before[0], before[1], before[2]
            off = _add(both, _dot(heard, (chain[row, 0], chain[row, 1], chain[row, 2]), m), m)
            plus = _add(both, _dot(heard, (chain[row, 2], chain[row, 3], chain[row, 2]), m), m)
            minus = _add(both, _dot(heard, (chain[row, 1], chain[row, 1], chain[row, 3]), m), m)
            before = _forth(before, (chain[row, 4], chain[row, 5], chain[row, 6]), m)
            scale = _inverse(off, m)
            on_plus = _mul(weights[kind, 0, 1], _mul(plus, scale, m), m)
            on_minus = _mul(weights[kind, 1, 1], _mul(minus, scale, m), m)
            value = _add(weights[kind, 0, 0], on_plus, m), _add(weights[kind, 1, 0], on_minus, m), one
            for place in range(1 if len(signs) else steps.shape[1]):
                step, rest = steps[path, place], (one, zero, zero)
                if step < 0:
                    break
                for peer in range(steps.shape[1]):
                    if steps[path, peer] >= 0 and (peer != place or len(signs)):
                        rest = _joined(
                            rest, (cavities[row, peer, 0], cavities[row, peer, 1], cavities[row, peer, 2]), m
                        )
                if len(signs):
                    scale = _inverse(_dot(rest, value, m), m)
                    valid[path] = _mul(_dot(rest, (value[0], value[1], zero), m), scale, m)
                    on[path, 0] = _mul(_mul(rest[0], on_plus, m), scale, m)
                    on[path, 1] = _mul(_mul(rest[1], on_minus, m), scale, m)
                    continue
                for sign in range(2):
                    fresh = _dot(rest, (value[sign], value[1 - sign], one), m)
                    stored[path, place, sign] = _damped(stored[path, place, sign], fresh, damping, m)
                    total = _mul(totals[step, sign, 0], np.float64(stored[path, place, sign]), m)
                    if not m and not 1 / _SPILL < total < _SPILL:
                        totals[step, sign, 1] += np.log(total)
                        total = 1.0
                    totals[step, sign, 0] = total
        if len(signs):
            signs[factor, 0, 0], signs[factor, 0, 1], signs[factor, 1, 0], signs[factor, 1, 1] = before


@kernel
def _damped(old: float, fresh: float, damping: float, maximise: bool) -> float:
    """A weighted mean of the logs of two messages."""
    if maximise:
        return damping * old + (1 - damping) * max(fresh, FLOOR)
    fresh = min(max(fresh, 1 / _RATIO), _RATIO)
    if damping == 0.5:
        return np.sqrt(old * fresh)
    return fresh * (old / fresh) ** damping if damping else fresh


@kernel
def split_lanes(beliefs: np.ndarray, starts: np.ndarray, maximise: bool, lanes: np.ndarray) -> None:
    """Give each step the triple of its variable's beliefs: this lane's plus, this lane's minus, any other state."""
    for variable in range(len(lanes) // 2):
        for lane in range(2):
            for place in range(3):
                lanes[2 * variable + lane, place] = -np.inf if maximise else 0.0
        for state in range(starts[variable + 1] - starts[variable]):
            belief = beliefs[starts[variable] + state]
            weight = belief if maximise else np.exp(belief)
            for lane in range(2):
                place = state - 1 - 2 * lane if 0 < state - 2 * lane <= 2 else 2
                lanes[2 * variable + lane, place] = _add(lanes[2 * variable + lane, place], weight, maximise)


@kernel
def deliver(totals: np.ndarray, plus_state: np.ndarray, maximise: bool, incoming: np.ndarray) -> None:
    """Add the chunks' totals to the flat log messages. A lane that no path uses, or that is missing, has total one."""
    for chunk in range(len(totals)):
        for step in range(totals.shape[1]):
            for sign in range(2):
                total, spilled = totals[chunk, step, sign, 0], totals[chunk, step, sign, 1]
                if total != (0.0 if maximise else 1.0) or spilled:
                    incoming[plus_state[step] + sign] += spilled + (total if maximise else np.log(total))


@kernel
def sum_by_class(classes: np.ndarray, valid: np.ndarray, on: np.ndarray, totals: np.ndarray) -> None:
    for path in range(len(classes)):
        totals[0, classes[path]] += valid[path]
        totals[1, classes[path]] += on[path, 0] + on[path, 1]


@kernel
def _log_add(a: float, b: float, maximise: bool) -> float:
    return max(a, b) if maximise else np.logaddexp(a, b)


@kernel
def evaluate(factors: Factors, assignments: np.ndarray, m: bool, values: np.ndarray) -> None:
    """Each factor's log value at each assignment, from log weights and tables."""
    offsets, steps, classes, weights, tables = factors
    for row in range(len(assignments)):
        for factor in range(len(tables)):
            none, minus, plus, both = tables[factor, 0], tables[factor, 1], tables[factor, 2], tables[factor, 3]
            for path in range(offsets[factor], offsets[factor + 1]):
                valid, sign = True, 0
                for place in range(steps.shape[1]):
                    step = steps[path, place]
                    if step >= 0 and valid:
                        state = assignments[row, step >> 1] - 1
                        valid, sign = state >> 1 == step & 1, sign ^ (state & 1)
                if valid:
                    off, on = weights[classes[path], sign, 0], weights[classes[path], sign, 1]
                    none = _log_add(off + none, on + (minus if sign else plus), m)
                    minus = _log_add(off + minus, on + (minus if sign else both), m)
                    plus = _log_add(off + plus, on + (both if sign else plus), m)
                    both += _log_add(off, on, m)
            values[row, factor] = none
