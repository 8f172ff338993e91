"""What changing variables does to signed ORs whose switches are at their best.

Such a factor is worth the sum of its valid paths' `off` logs, plus the best entry of its table once each sign that is
on has added its *gain*: the sum of its paths' positive `on - off`, or with none of those the least negative.
"""

from typing import NamedTuple

import numpy as np

from jitkit import inner, kernel

TIE = 1e-6  # scores this close are equal
INVALID = 2  # a path's sign is 0 for plus, 1 for minus, or this
BROKEN = 1 << 16  # a step's code is 0 for plus, 1 for minus, or this, so a path's sum tells its sign
OFF, PROFIT, GAIN, TENSION = range(4)  # the profit is the gain if positive; the tension is what the other sign adds
LOOK, RESTORE, MOVE = np.arange(3)  # numba would compile a kernel once for each plain literal
REACH, SLACK = (
    1.3,
    5,
)  # a repair may change variables with this many times the paths of the one held, and this many more
NEAR = 50  # a factor that falls short pulls on this many paths to either side of one that changed


class Landscape(NamedTuple):
    """A group and its variables' unary potentials."""

    offsets: np.ndarray
    steps: np.ndarray
    classes: np.ndarray
    worth: np.ndarray  # (classes, sign, OFF or PROFIT or GAIN or TENSION)
    tables: np.ndarray  # (factors, 4)
    reluctant: bool  # whether any path can be on without a profit
    unary: np.ndarray
    starts: np.ndarray


class Incidence(NamedTuple):
    """Variable `v` lies on `paths[offsets[v]:offsets[v + 1]]`, in rising order."""

    offsets: np.ndarray
    paths: np.ndarray
    factor: np.ndarray  # of each path


class Position(NamedTuple):
    """An assignment, and what follows from it."""

    states: np.ndarray
    codes: np.ndarray  # of each step, then a 0 for the padding
    signs: np.ndarray  # of each path
    profits: np.ndarray  # (factors, plus or minus)
    values: np.ndarray  # of each factor, less its `off` logs
    work: np.ndarray  # one number: the paths looked at so far


class Trail(NamedTuple):
    """Working memory for one move and its repair."""

    margins: np.ndarray  # flat: what each state would lose alone, when that was last worked out
    queue: np.ndarray  # a ring of the variables to look at again, its length a power of 2
    tail: np.ndarray  # one number: how many were ever queued
    queued: np.ndarray
    pulls: np.ndarray  # roughly how much each of them has come to gain by changing
    made: np.ndarray  # rows of a variable and the state that it left


@inner
def _code(steps: np.ndarray, codes: np.ndarray, path: int) -> int:
    total = 0
    for place in range(steps.shape[1]):
        total += codes[steps[path, place]]
    return total


@inner
def _sign(code: int) -> int:
    return min(code & (1 - BROKEN), INVALID)


@inner
def _value(land: Landscape, at: Position, factor: int, plus: float, minus: float) -> float:
    """max(none, plus + its gain, minus + its gain, both + their gains), given each sign's profit."""
    plus, minus = plus if plus > 0 else -np.inf, minus if minus > 0 else -np.inf
    if land.reluctant:
        at.work[0] += land.offsets[factor + 1] - land.offsets[factor]
        for path in range(land.offsets[factor], land.offsets[factor + 1]):
            code = _code(land.steps, at.codes, path)
            if code < BROKEN and code & 1:
                minus = max(minus, land.worth[land.classes[path], 1, GAIN])
            elif code < BROKEN:
                plus = max(plus, land.worth[land.classes[path], 0, GAIN])
    tables = land.tables
    return max(tables[factor, 0], tables[factor, 1] + minus, tables[factor, 2] + plus, tables[factor, 3] + plus + minus)


@inner
def _set(at: Position, variable: int, state: int) -> None:
    """Set a variable, but not yet its paths."""
    at.states[variable] = state
    for lane in range(2):
        at.codes[2 * variable + lane] = (state - 1) & 1 if (state - 1) >> 1 == lane else BROKEN


@inner
def _pull(land: Landscape, trail: Trail, path: int, amount: float) -> None:
    """Queue a path's variables, which may now gain this much more by changing."""
    for place in range(land.steps.shape[1]):
        variable = land.steps[path, place] >> 1
        if variable >= 0:
            trail.pulls[variable] += amount
            trail.queue[trail.tail[0] & (len(trail.queue) - 1)] = variable
            trail.tail[0] += not trail.queued[variable]
            trail.queued[variable] = True


@inner
def _change(
    land: Landscape, on: Incidence, at: Position, trail: Trail, variable: int, state: int, mode: np.integer
) -> float:
    """The gain if a variable takes a state. LOOK leaves all as it was, and only MOVE pulls on others."""
    before, index, stop = at.states[variable], on.offsets[variable], on.offsets[variable + 1]
    total = land.unary[land.starts[variable] + state] - land.unary[land.starts[variable] + before]
    at.work[0] += 2 + stop - index
    _set(at, variable, state)
    while index < stop:
        first = on.paths[index]
        factor, changed = on.factor[first], False
        plus, minus = at.profits[factor, 0], at.profits[factor, 1]
        while index < stop and on.paths[index] < land.offsets[factor + 1]:
            path = on.paths[index]
            code, kind = _code(land.steps, at.codes, path), land.classes[path]
            old, new = at.signs[path], _sign(code)
            if new != old:
                changed = True
                total += land.worth[kind, new, OFF] - land.worth[kind, old, OFF]
                plus += land.worth[kind, 0, PROFIT] * ((new == 0) - (old == 0))
                minus += land.worth[kind, 1, PROFIT] * ((new == 1) - (old == 1))
                if mode != LOOK:
                    at.signs[path] = new
                if mode == MOVE:
                    _pull(land, trail, path, land.worth[kind, new, TENSION] - land.worth[kind, old, TENSION])
            elif mode == MOVE and code < 2 * BROKEN and (state - 1) >> 1 != (before - 1) >> 1:
                _pull(land, trail, path, abs(land.worth[kind, 0, TENSION]))
            index += 1
        if changed:
            value = _value(land, at, factor, plus, minus)
            total += value - at.values[factor]
            if mode != LOOK:
                at.values[factor], at.profits[factor, 0], at.profits[factor, 1] = value, plus, minus
            if mode == MOVE:
                _seek_help(land, at, trail, factor, first)
    if mode == LOOK:
        _set(at, variable, before)
    return total


@inner
def _seek_help(land: Landscape, at: Position, trail: Trail, factor: int, changed: int) -> None:
    """If a factor falls short of its table's best entry, pull on the paths that one variable could put to use."""
    best = max(land.tables[factor, 0], land.tables[factor, 1], land.tables[factor, 2], land.tables[factor, 3])
    shortfall = best + at.profits[factor, 0] + at.profits[factor, 1] - at.values[factor]
    if shortfall > TIE:
        first, stop = max(changed - NEAR, land.offsets[factor]), min(changed + NEAR, land.offsets[factor + 1])
        at.work[0] += stop - first
        for path in range(first, stop):
            if _code(land.steps, at.codes, path) < 2 * BROKEN:
                _pull(land, trail, path, 2 * shortfall)


@inner
def _force(land: Landscape, on: Incidence, at: Position, trail: Trail, held: int, state: int) -> tuple[float, int]:
    """Hold a variable in a state, and give each smaller one that this pulls on its best state, until none changes.

    A state is tried only if the pull could make up its margin. Returns the gain and the length of the trail.
    """
    reach = SLACK + REACH * (on.offsets[held + 1] - on.offsets[held])
    total, length, head, variable, best = 0.0, 0, trail.tail[0], held, state
    trail.queued[held] = True
    while True:
        first, old = land.starts[variable], at.states[variable]
        if best != old:
            total += _change(land, on, at, trail, variable, best, MOVE)
            trail.made[length, 0], trail.made[length, 1] = variable, old
            length += 1
        trail.queued[variable], trail.pulls[variable] = variable == held, 0
        if head == trail.tail[0]:
            trail.queued[held], trail.pulls[held] = False, 0
            return total, length
        variable = trail.queue[head & (len(trail.queue) - 1)]
        first, best, most, head = land.starts[variable], at.states[variable], TIE, head + 1
        if on.offsets[variable + 1] - on.offsets[variable] <= reach and length < len(trail.made):
            for other in range(land.starts[variable + 1] - first):
                if other != at.states[variable] and trail.margins[first + other] < trail.pulls[variable] + TIE:
                    gain = _change(land, on, at, trail, variable, other, LOOK)
                    if gain > most:
                        best, most = other, gain


@kernel(_nrt=False)
def walk(
    land: Landscape,
    on: Incidence,
    at: Position,
    trail: Trail,
    proposals: np.ndarray,
    losses: np.ndarray,
    budget: float,
    first_seen: np.ndarray,
) -> float:
    """Force each proposed variable and state, and keep it unless, once repaired, it loses over its entry of `losses`.

    Past the `budget` of work, only states with no margin are tried. Returns the change in score. `first_seen` gets, for
    each state that is new, the work done when it was reached.
    """
    total = 0.0
    for row in range(len(proposals)):
        held, state = proposals[row, 0], proposals[row, 1]
        if at.states[held] == state or (at.work[0] > budget and trail.margins[land.starts[held] + state] > TIE):
            continue
        change, length = _force(land, on, at, trail, held, state)
        kept = change >= -losses[row]
        total += change if kept else 0.0
        for step in range(length - 1, -1, -1):
            variable = trail.made[step, 0]
            if kept:
                slot = land.starts[variable] + at.states[variable]
                first_seen[slot] = min(first_seen[slot], at.work[0])
            else:
                _change(land, on, at, trail, variable, trail.made[step, 1], RESTORE)
    return total


@kernel(_nrt=False)
def tally(land: Landscape, at: Position) -> None:
    """Work out a new position's signs, profits and values from its codes."""
    for factor in range(len(land.tables)):
        plus = minus = 0.0
        for path in range(land.offsets[factor], land.offsets[factor + 1]):
            at.signs[path] = sign = _sign(_code(land.steps, at.codes, path))
            plus += land.worth[land.classes[path], sign, PROFIT] * (1 - (sign & 1))
            minus += land.worth[land.classes[path], sign, PROFIT] * (sign & 1)
        at.profits[factor, 0], at.profits[factor, 1] = plus, minus
        at.values[factor] = _value(land, at, factor, plus, minus)


@inner
def _gather(
    land: Landscape, at: Position, factor: int, through: np.ndarray, touched: np.ndarray, heard: np.ndarray
) -> int:
    """List the steps of a factor that have a path whose other steps are valid, and return how many they are.

    `through[step, own]` gets the plus profit, the minus profit and the `off` logs of those paths if the step has that
    sign.
    """
    count = 0
    for path in range(land.offsets[factor], land.offsets[factor + 1]):
        code, worth = _code(land.steps, at.codes, path), land.worth[land.classes[path]]
        for place in range(land.steps.shape[1] if code < 2 * BROKEN else 0):
            step = land.steps[path, place]
            rest = code - at.codes[step]
            if step >= 0 and rest < BROKEN:
                touched[count] = step
                count += heard[step] != factor
                heard[step] = factor
                for sign in range(2):
                    through[step, sign ^ (rest & 1), sign] += worth[sign, PROFIT]
                    through[step, sign ^ (rest & 1), 2] += worth[sign, OFF]
    return count


@kernel(_nrt=False)
def add_conditionals(
    land: Landscape,
    at: Position,
    first: int,
    stop: int,
    through: np.ndarray,
    touched: np.ndarray,
    heard: np.ndarray,
    logs: np.ndarray,
) -> None:
    """Add to each present state's log what these factors gain by it over absence, other variables as they are."""
    for factor in range(first, stop):
        count = _gather(land, at, factor, through, touched, heard)
        for index in range(count):
            step, variable = touched[index], touched[index] >> 1
            old = at.states[variable]
            held = through[2 * variable + ((old - 1) >> 1) if old else -1, (old - 1) & 1]
            plus, minus = at.profits[factor, 0] - held[0], at.profits[factor, 1] - held[1]
            if land.reluctant:
                _set(at, variable, 0)
            absent = _value(land, at, factor, plus, minus)
            for own in range(2):
                state, added = 1 + 2 * (step & 1) + own, through[step, own]
                if land.reluctant:
                    _set(at, variable, state)
                value = _value(land, at, factor, plus + added[0], minus + added[1])
                logs[land.starts[variable] + state] += value + added[2] - absent
            if land.reluctant:
                _set(at, variable, old)
        for index in range(count):
            for own in range(2):
                for column in range(3):
                    through[touched[index], own, column] = 0
