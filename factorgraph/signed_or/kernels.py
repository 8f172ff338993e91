"""The messages of signed ORs.

One recursion serves both semirings: with `m`, for maximise, it runs (max, +) on logs, and otherwise (+, x) on plain
numbers, which keeps exp and log out of the inner loops. A *triple* weighs plus, minus and neither. The four *outcomes*
of an OR are indexed as its table is: 0 nothing on, 1 minus, 2 plus, 3 both.

Paths are taken a tile at a time, laid out along the last axis, so that most passes over them are vectorised.
"""

from typing import NamedTuple

import numpy as np

from factorgraph.group import FLOOR
from jitkit import kernel

Triple = tuple[float, float, float]
Outcomes = tuple[float, float, float, float]

TILE = 128  # a tile takes whole factors until it has this many paths or factors
_RATIO = 1e30  # the largest ratio that a summed message keeps
_SPAN = 200.0  # and the largest log ratio that a summed table keeps to its first entry
_SPILL = 1e200  # where a running product moves into its log


class Factors(NamedTuple):
    offsets: np.ndarray
    steps: np.ndarray
    classes: np.ndarray
    weights: np.ndarray
    tables: np.ndarray


class Tile(NamedTuple):
    paths: np.ndarray  # which paths it holds
    offsets: np.ndarray  # and where each of its factors starts among them
    cavities: np.ndarray  # (places, triple, paths): each step's belief without this path's message
    stretches: np.ndarray  # (places + 1, triple, paths): the first so many steps, joined
    messages: np.ndarray  # (places, sign, paths)
    weights: np.ndarray  # (off plus, off minus, on plus, on minus; paths)
    switches: np.ndarray  # (triple, paths): on with each sign, or off
    values: np.ndarray  # (triple, paths): the OR's message to the switch, and then to the stretch so far
    later: np.ndarray  # (paths, outcomes): the value of each outcome once the path has had its turn


class Sums(NamedTuple):
    """What one chunk of factors adds up."""

    products: np.ndarray  # (steps, sign): of the messages to each step
    spilled: np.ndarray  # logs that were moved out of `products`
    paths: np.ndarray  # (classes or paths; valid, on plus, on minus)


@kernel
def _add(a: float, b: float, m: bool) -> float:
    return max(a, b) if m else a + b


@kernel
def _mul(a: float, b: float, m: bool) -> float:
    return a + b if m else a * b


@kernel
def _inverse(a: float, m: bool) -> float:
    return -a if m else 1 / a


@kernel
def _dot(a: Triple, b: Triple, m: bool) -> float:
    return _add(_add(_mul(a[0], b[0], m), _mul(a[1], b[1], m), m), _mul(a[2], b[2], m), m)


@kernel
def _normalised(plus: float, minus: float, neither: float, m: bool) -> Triple:
    scale = _inverse(_add(_add(plus, minus, m), neither, m), m)
    return _mul(plus, scale, m), _mul(minus, scale, m), _mul(neither, scale, m)


@kernel
def _outcomes(logs: Outcomes, m: bool) -> Outcomes:
    """A log table in the semiring's numbers, against its first entry, and bounded so that products stay finite."""
    if m:
        return logs
    top = max(logs[0], max(logs) - _SPAN)
    first = 1.0 if top == logs[0] else _bounded_exp(logs[0] - top)
    return first, _bounded_exp(logs[1] - top), _bounded_exp(logs[2] - top), _bounded_exp(logs[3] - top)


@kernel
def _bounded_exp(log: float) -> float:
    return np.exp(max(log, -_SPAN))


@kernel
def _back(a: Outcomes, switch: Triple, m: bool) -> Outcomes:
    """The value of each outcome before a path, from its value after it."""
    none, minus, plus, both = a
    return (
        _dot(switch, (plus, minus, none), m),
        _dot(switch, (both, minus, minus), m),
        _dot(switch, (plus, both, plus), m),
        both,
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
    idle: np.ndarray,
    lanes: np.ndarray,
    damping: float,
    m: bool,
    tile: Tile,
    stored: np.ndarray,
    sums: Sums,
    signs: np.ndarray,
) -> None:
    """Update the `stored` messages of factors `first` to `stop - 1`, and fill their `sums` and `signs`.

    With a `damping` of 1 the messages stay, and `sums.paths` has a row for each path rather than for each class.
    The paths of `idle` classes are passed over, and say nothing.
    """
    _, steps, classes, weights, tables = factors
    while first < stop:
        last, size = _choose(factors, first, stop, idle, 0.0 if m else 1.0, stored, tile)
        paths = tile.paths[:size]
        _gather(paths, steps, classes, stored, lanes, weights, tile)
        for place in range(steps.shape[1]):
            _extend(
                tile.cavities[place], tile.messages[place], tile.stretches[place], tile.stretches[place + 1], size, m
            )
        _switch(tile.stretches[-1], tile.weights, tile.switches, size, m)
        if m:  # Two copies, each of which knows its semiring: these loops are not vectorised.
            _combine(tables[first:last], tile, signs[first:last], True)
        else:
            _combine(tables[first:last], tile, signs[first:last], False)
        _weigh(tile.stretches[-1], tile.weights, tile.values, tile.switches, size, m)
        for i, path in enumerate(paths):
            row = path if damping == 1 else np.uint64(classes[path])
            for column in range(3):
                sums.paths[row, column] += tile.switches[column, i]
        if damping < 1:
            for place in range(steps.shape[1] - 1, -1, -1):
                _reply(tile.stretches[place], tile.cavities[place], tile.values, size, m)
                for sign in range(2):
                    _damp(tile.messages[place, sign], tile.cavities[place, sign], damping, size, m)
            _scatter(paths, steps, tile.messages, stored, sums, m)
        first = last


@kernel
def _choose(
    factors: Factors, first: int, stop: int, idle: np.ndarray, one: float, stored: np.ndarray, tile: Tile
) -> tuple[int, int]:
    """Fill the tile with factors from `first` on. Returns the factor after its last, and its number of paths."""
    last, size, messages = first, 0, stored.reshape(len(stored), 2 * stored.shape[1])
    while last < stop and max(size, last - first) < TILE:
        for path in range(np.uint64(factors.offsets[last]), np.uint64(factors.offsets[last + 1])):
            if idle[factors.classes[path]]:
                for message in range(messages.shape[1]):
                    messages[path, message] = one
            else:
                tile.paths[size] = path
                size += 1
        last += 1
        tile.offsets[last - first] = size
    return last, size


@kernel
def _gather(
    paths: np.ndarray,
    steps: np.ndarray,
    classes: np.ndarray,
    stored: np.ndarray,
    lanes: np.ndarray,
    weights: np.ndarray,
    tile: Tile,
) -> None:
    """Copy the paths' beliefs, messages and weights into the tile. Padding gets lane 0, which is surely plus."""
    beliefs, messages, own = tile.cavities, tile.messages, tile.weights
    for place in range(steps.shape[1]):
        for i in range(len(paths)):
            path = paths[i]
            lane = np.uint32(steps[path, place] + 1)
            plus, minus, neither = lanes[lane, 0], lanes[lane, 1], lanes[lane, 2]
            beliefs[place, 0, i], beliefs[place, 1, i], beliefs[place, 2, i] = plus, minus, neither
            messages[place, 0, i], messages[place, 1, i] = stored[path, place, 0], stored[path, place, 1]
    for i in range(len(paths)):
        kind = classes[paths[i]]
        own[0, i], own[1, i] = weights[kind, 0, 0], weights[kind, 1, 0]
        own[2, i], own[3, i] = weights[kind, 0, 1], weights[kind, 1, 1]


@kernel
def _extend(step: np.ndarray, sent: np.ndarray, stretch: np.ndarray, longer: np.ndarray, size: int, m: bool) -> None:
    """Take its own message out of each `step`, and join it on: signs multiply, and a break in either breaks both."""
    for i in range(size):
        plus, minus = sent[0, i], sent[1, i]
        neither = _mul(step[2, i], _mul(plus, minus, m), m)
        step[0, i], step[1, i], step[2, i] = _normalised(
            _mul(step[0, i], minus, m), _mul(step[1, i], plus, m), neither, m
        )
    for i in range(size):
        plus, minus, broken, own = stretch[0, i], stretch[1, i], stretch[2, i], (step[0, i], step[1, i], step[2, i])
        longer[0, i] = _add(_mul(plus, own[0], m), _mul(minus, own[1], m), m)
        longer[1, i] = _add(_mul(plus, own[1], m), _mul(minus, own[0], m), m)
        longer[2, i] = _add(broken, _mul(_add(plus, minus, m), own[2], m), m)


@kernel
def _switch(whole: np.ndarray, weights: np.ndarray, switches: np.ndarray, size: int, m: bool) -> None:
    for i in range(size):
        plus, minus = whole[0, i], whole[1, i]
        off = _dot((plus, minus, whole[2, i]), (weights[0, i], weights[1, i], 0.0 if m else 1.0), m)
        on = _mul(plus, weights[2, i], m), _mul(minus, weights[3, i], m)
        switches[0, i], switches[1, i], switches[2, i] = _normalised(on[0], on[1], off, m)


@kernel(forceinline=True)
def _combine(tables: np.ndarray, tile: Tile, signs: np.ndarray, m: bool) -> None:
    """Each OR's messages to its switches: the weight of each outcome before a path, times its value after it."""
    one, zero = (0.0, -np.inf) if m else (1.0, 0.0)
    switches, later, values = tile.switches, tile.later, tile.values
    for factor in range(len(tables)):
        begin, end = tile.offsets[factor], tile.offsets[factor + 1]
        after = tables[factor, 0], tables[factor, 1], tables[factor, 2], tables[factor, 3]
        after = _outcomes(after, m) if begin < end else after
        for path in range(end - 1, begin - 1, -1):
            i = np.uint32(path)
            later[i, 0], later[i, 1], later[i, 2], later[i, 3] = after
            after = _back(after, (switches[0, i], switches[1, i], switches[2, i]), m)
        before = one, zero, zero, zero
        for path in range(begin, end):
            i, open_outcomes = np.uint32(path), (before[0], before[1], before[2])
            none, minus, plus, both = later[i, 0], later[i, 1], later[i, 2], later[i, 3]
            closed = _mul(before[3], both, m)
            values[0, i] = _add(closed, _dot(open_outcomes, (plus, both, plus), m), m)
            values[1, i] = _add(closed, _dot(open_outcomes, (minus, minus, both), m), m)
            values[2, i] = _add(closed, _dot(open_outcomes, (none, minus, plus), m), m)
            before = _forth(before, (switches[0, i], switches[1, i], switches[2, i]), m)
        signs[factor, 0, 0], signs[factor, 0, 1], signs[factor, 1, 0], signs[factor, 1, 1] = before


@kernel
def _weigh(whole: np.ndarray, weights: np.ndarray, values: np.ndarray, found: np.ndarray, size: int, m: bool) -> None:
    """Turn `values` into those of a valid path against a broken one, and find its beliefs: valid, on plus, on minus."""
    for i in range(size):
        scale = _inverse(values[2, i], m)
        found[1, i] = _mul(weights[2, i], _mul(values[0, i], scale, m), m)
        found[2, i] = _mul(weights[3, i], _mul(values[1, i], scale, m), m)
    for i in range(size):
        values[0, i], values[1, i] = _add(weights[0, i], found[1, i], m), _add(weights[1, i], found[2, i], m)
    for i in range(size):
        valid = _add(_mul(whole[0, i], values[0, i], m), _mul(whole[1, i], values[1, i], m), m)
        scale = _inverse(_add(valid, whole[2, i], m), m)
        found[0, i] = _mul(valid, scale, m)
        found[1, i] = _mul(_mul(whole[0, i], found[1, i], m), scale, m)
        found[2, i] = _mul(_mul(whole[1, i], found[2, i], m), scale, m)


@kernel
def _reply(stretch: np.ndarray, step: np.ndarray, values: np.ndarray, size: int, m: bool) -> None:
    """Carry `values` back over a `step`, and leave in its place the message to it, through the `stretch` before it."""
    one = 0.0 if m else 1.0
    for i in range(size):
        same, flipped = (values[0, i], values[1, i], one), (values[1, i], values[0, i], one)
        own, before = (step[0, i], step[1, i], step[2, i]), (stretch[0, i], stretch[1, i], stretch[2, i])
        values[0, i], values[1, i] = _dot(own, same, m), _dot(own, flipped, m)
        step[0, i], step[1, i] = _dot(before, same, m), _dot(before, flipped, m)


@kernel
def _damp(messages: np.ndarray, fresh: np.ndarray, damping: float, size: int, m: bool) -> None:
    """A weighted mean of the logs of the old and the fresh messages."""
    if m:
        for i in range(size):
            messages[i] = damping * messages[i] + (1 - damping) * max(fresh[i], FLOOR)
    elif damping == 0.5:
        for i in range(size):
            messages[i] = np.sqrt(messages[i] * min(max(fresh[i], 1 / _RATIO), _RATIO))
    else:
        for i in range(size):
            messages[i] = messages[i] ** damping * min(max(fresh[i], 1 / _RATIO), _RATIO) ** (1 - damping)


@kernel
def _scatter(
    paths: np.ndarray, steps: np.ndarray, messages: np.ndarray, stored: np.ndarray, sums: Sums, m: bool
) -> None:
    products, spilled, _ = sums
    for place in range(steps.shape[1]):
        for i in range(len(paths)):
            path = paths[i]
            if steps[path, place] >= 0:
                step = np.uint32(steps[path, place])
                for sign in range(2):
                    stored[path, place, sign] = message = np.float32(messages[place, sign, i])
                    product = _mul(products[step, sign], np.float64(message), m)
                    if not m and not 1 / _SPILL < product < _SPILL:
                        spilled[step, sign] += np.log(product)
                        product = 1.0
                    products[step, sign] = product


@kernel
def split_lanes(beliefs: np.ndarray, starts: np.ndarray, m: bool, lanes: np.ndarray) -> None:
    """Give each step the triple of its variable's beliefs: this lane's plus, this lane's minus, any other state."""
    for variable in range(len(lanes) // 2):
        for lane in range(2):
            for place in range(3):
                lanes[2 * variable + lane, place] = -np.inf if m else 0.0
        for state in range(starts[variable + 1] - starts[variable]):
            belief = beliefs[starts[variable] + state]
            weight = belief if m else np.exp(belief)
            for lane in range(2):
                place = state - 1 - 2 * lane if 0 < state - 2 * lane <= 2 else 2
                lanes[2 * variable + lane, place] = _add(lanes[2 * variable + lane, place], weight, m)
