"""What changing variables does to signed ORs whose switches are at their best.

Such a factor is worth the sum of its valid paths' `off` logs, plus the best entry of its table once each sign that is
on has added its *gain*: the sum of its paths' positive `on - off`, or with none of those the least negative.

A *move* sets one variable, or flips the sign of every variable at one node. Variable `v` is move `v`; nodes follow.
"""

from typing import NamedTuple

import numpy as np

from jitkit import kernel

TIE = 1e-6  # scores this close are equal
INVALID = 2  # a path's sign is 0 for plus, 1 for minus, or this
BROKEN = 1 << 16  # a step's code is 0 for plus, 1 for minus, or this, so a path's sum tells its sign
OFF, PROFIT, GAIN = range(3)
LOOK, KEEP = np.False_, np.True_  # numba would compile a kernel once for each plain literal
SLACK = 5  # a repair may change variables with this many more paths than the move that it repairs
NEAR = 50  # and looks for them in the same factors, up to this many paths away


class Landscape(NamedTuple):
    """A group and its variables' unary potentials."""

    offsets: np.ndarray
    steps: np.ndarray
    classes: np.ndarray
    worth: np.ndarray  # (classes, sign, OFF or PROFIT or GAIN); the profit is the gain if that is positive
    tables: np.ndarray  # (factors, 4)
    reluctant: bool  # whether any path can be on without a profit
    unary: np.ndarray
    starts: np.ndarray


class Moves(NamedTuple):
    """The variables that each move changes, and in rising order the paths that hold an odd number of them."""

    variable_offsets: np.ndarray
    variables: np.ndarray
    path_offsets: np.ndarray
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

    queue: np.ndarray  # a ring of the variables to look at again
    queued: np.ndarray
    made: np.ndarray  # rows of a move and the state that undoes it


@kernel
def index_paths(steps: np.ndarray, moves_of: np.ndarray, odd: np.ndarray, cursors: np.ndarray, out: np.ndarray) -> None:
    """Advance a move's cursor for each path with an odd number of its variables, and write it if `out` has room."""
    for path in range(len(steps)):
        for emit in range(2):
            for place in range(steps.shape[1]):
                for column in range(moves_of.shape[1] if steps[path, place] >= 0 else 0):
                    move = moves_of[steps[path, place] >> 1, column]
                    if emit and odd[move]:
                        if len(out):
                            out[cursors[move]] = path
                        cursors[move] += 1
                    odd[move] = not (emit or odd[move])


@kernel(forceinline=True)
def _code(steps: np.ndarray, codes: np.ndarray, path: int) -> int:
    total = 0
    for place in range(steps.shape[1]):
        total += codes[steps[path, place]]
    return total


@kernel(forceinline=True)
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


@kernel(forceinline=True)
def _set(land: Landscape, at: Position, variable: int, state: int) -> float:
    """Set a variable, but not yet its paths. Returns the change in its unary potential."""
    change = land.unary[land.starts[variable] + state] - land.unary[land.starts[variable] + at.states[variable]]
    at.states[variable] = state
    for lane in range(2):
        at.codes[2 * variable + lane] = (state - 1) & 1 if (state - 1) >> 1 == lane else BROKEN
    return change


@kernel(forceinline=True)
def _make(land: Landscape, moves: Moves, at: Position, move: int, state: int) -> float:
    """Set a variable to `state`, or flip a node's variables, but not yet their paths."""
    change = 0.0
    for index in range(moves.variable_offsets[move], moves.variable_offsets[move + 1]):
        variable = moves.variables[index]
        flipped = ((at.states[variable] - 1) ^ 1) + 1 if at.states[variable] else 0
        change += _set(land, at, variable, state if variable == move else flipped)
    return change


@kernel(forceinline=True)
def _rescore(land: Landscape, moves: Moves, at: Position, move: int, keep: np.bool_) -> float:
    """The change in the factors once a move's paths follow its variables. Only with `keep` is it recorded."""
    change, index, stop = 0.0, moves.path_offsets[move], moves.path_offsets[move + 1]
    at.work[0] += 2 + stop - index
    while index < stop:
        factor = moves.factor[moves.paths[index]]
        profits, changed = (at.profits[factor, 0], at.profits[factor, 1]), False
        while index < stop and moves.paths[index] < land.offsets[factor + 1]:
            path = moves.paths[index]
            code = _code(land.steps, at.codes, path)
            old, new = at.signs[path], code & 1 if code < BROKEN else INVALID
            if new != old:
                kind, changed = land.classes[path], True
                change += land.worth[kind, new, OFF] - land.worth[kind, old, OFF]
                profits = (
                    profits[0] + land.worth[kind, 0, PROFIT] * ((new == 0) - (old == 0)),
                    profits[1] + land.worth[kind, 1, PROFIT] * ((new == 1) - (old == 1)),
                )
                if keep:
                    at.signs[path] = new
            index += 1
        if changed:
            value = _value(land, at, factor, profits[0], profits[1])
            change += value - at.values[factor]
            if keep:
                at.values[factor], at.profits[factor, 0], at.profits[factor, 1] = value, profits[0], profits[1]
    return change


@kernel(forceinline=True)
def _enqueue(
    land: Landscape, moves: Moves, at: Position, trail: Trail, move: int, reach: int, tail: np.int64
) -> np.int64:
    """Queue the variables of at most `reach` paths that lie near a move's paths. Returns the new tail."""
    stop = 0
    for index in range(moves.path_offsets[move], moves.path_offsets[move + 1]):
        own = moves.paths[index]
        first = max(stop, own - NEAR, land.offsets[moves.factor[own]])
        stop = min(own + NEAR + 1, land.offsets[moves.factor[own] + 1])
        at.work[0] += stop - first
        for path in range(first, stop):
            for place in range(land.steps.shape[1]):
                variable = land.steps[path, place] >> 1
                small = variable >= 0 and moves.path_offsets[variable + 1] - moves.path_offsets[variable] <= reach
                if small and not trail.queued[variable]:
                    trail.queued[variable], trail.queue[tail % len(trail.queue)] = True, variable
                    tail += 1
    return tail


@kernel(forceinline=True)
def _repair(land: Landscape, moves: Moves, at: Position, trail: Trail, patience: float) -> tuple[float, int]:
    """Hold the trail's first move, and set each smaller variable near it to its best state, until none changes.

    Returns the gain and the trail's length. The work is at most about `patience` times that of the move.
    """
    held = trail.made[0, 0]
    reach = SLACK + moves.path_offsets[held + 1] - moves.path_offsets[held]
    limit, total, length, head = at.work[0] + patience * reach, 0.0, 1, 0
    trail.queued[held] = True
    tail = _enqueue(land, moves, at, trail, held, reach, np.int64(0))
    while head < tail:
        variable = trail.queue[head % len(trail.queue)]
        old, best, gain = at.states[variable], at.states[variable], TIE
        if at.work[0] < limit and length < len(trail.made):
            for state in range(land.starts[variable + 1] - land.starts[variable]):
                if state != old and land.unary[land.starts[variable] + state] > -np.inf:
                    change = _set(land, at, variable, state) + _rescore(land, moves, at, variable, LOOK)
                    _set(land, at, variable, old)
                    if change > gain:
                        best, gain = state, change
        if best != old:
            total += _set(land, at, variable, best) + _rescore(land, moves, at, variable, KEEP)
            trail.made[length, 0], trail.made[length, 1] = variable, old
            length += 1
            tail = _enqueue(land, moves, at, trail, variable, reach, tail)
        trail.queued[variable] = False
        head += 1
    trail.queued[held] = False
    return total, length


@kernel
def walk(
    land: Landscape,
    moves: Moves,
    at: Position,
    trail: Trail,
    proposals: np.ndarray,
    losses: np.ndarray,
    patience: float,
    budget: float,
    first_seen: np.ndarray,
) -> float:
    """Try each proposed move and state, and keep it unless it loses more than its entry of `losses` even once repaired.

    Returns the change in score. `first_seen` gets, for each state that is new, the work done when it was reached.
    """
    total = 0.0
    for row in range(len(proposals)):
        move, state = proposals[row, 0], proposals[row, 1]
        old = at.states[move] if move < len(at.states) else -1
        if old == state or at.work[0] > budget:
            continue
        trail.made[0, 0], trail.made[0, 1], length = move, old, 1
        change = _make(land, moves, at, move, state) + _rescore(land, moves, at, move, LOOK)
        if change == -np.inf or (change < -losses[row] and not patience):
            _make(land, moves, at, move, old)
            continue
        _rescore(land, moves, at, move, KEEP)
        if change < -TIE and patience:
            gain, length = _repair(land, moves, at, trail, patience)
            change += gain
        kept = change >= -losses[row]
        total += change if kept else 0.0
        for step in range(length - 1, -1, -1):
            move = trail.made[step, 0]
            if not kept:
                _make(land, moves, at, move, trail.made[step, 1])
                _rescore(land, moves, at, move, KEEP)
            for index in range(moves.variable_offsets[move], moves.variable_offsets[move + 1] if kept else 0):
                slot = land.starts[moves.variables[index]] + at.states[moves.variables[index]]
                first_seen[slot] = min(first_seen[slot], at.work[0])
    return total


@kernel
def tally(land: Landscape, at: Position) -> None:
    """Work out a new position's signs, profits and values from its codes."""
    for factor in range(len(land.tables)):
        for path in range(land.offsets[factor], land.offsets[factor + 1]):
            code = _code(land.steps, at.codes, path)
            at.signs[path] = code & 1 if code < BROKEN else INVALID
            if code < BROKEN:
                at.profits[factor, code & 1] += land.worth[land.classes[path], code & 1, PROFIT]
        at.values[factor] = _value(land, at, factor, at.profits[factor, 0], at.profits[factor, 1])


@kernel
def add_conditionals(
    land: Landscape, at: Position, through: np.ndarray, touched: np.ndarray, heard: np.ndarray, logs: np.ndarray
) -> None:
    """Add to each present state's log what the factors gain by it over absence, with other variables as they are.

    `through[step, a, b]` gathers one factor's profit of sign b, over the paths that are valid if the step has sign a.
    """
    for factor in range(len(land.tables)):
        count = 0
        for path in range(land.offsets[factor], land.offsets[factor + 1]):
            code, kind = _code(land.steps, at.codes, path), land.classes[path]
            for place in range(land.steps.shape[1] if code < 2 * BROKEN else 0):
                step = land.steps[path, place]
                rest, variable = code - at.codes[step], step >> 1
                if step < 0 or rest >= BROKEN:
                    continue
                if heard[variable] != factor:
                    heard[variable], touched[count] = factor, variable
                    count += 1
                for own in range(2):
                    sign = own ^ (rest & 1)
                    through[step, own, sign] += land.worth[kind, sign, PROFIT]
                    logs[land.starts[variable] + 1 + 2 * (step & 1) + own] += land.worth[kind, sign, OFF]
        for index in range(count):
            variable, absent = touched[index], 0.0
            old, plus, minus = at.states[variable], at.profits[factor, 0], at.profits[factor, 1]
            if old:
                step, own = 2 * variable + ((old - 1) >> 1), (old - 1) & 1
                plus, minus = plus - through[step, own, 0], minus - through[step, own, 1]
            for state in range(land.starts[variable + 1] - land.starts[variable]):
                step, own = 2 * variable + ((state - 1) >> 1), (state - 1) & 1
                _set(land, at, variable, state)
                if state:
                    value = _value(land, at, factor, plus + through[step, own, 0], minus + through[step, own, 1])
                    logs[land.starts[variable] + state] += value - absent
                    through[step, own, 0] = through[step, own, 1] = 0
                else:
                    absent = _value(land, at, factor, plus, minus)
            _set(land, at, variable, old)
