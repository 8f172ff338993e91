"""A whole graph as ragged arrays of small tables, the form that elimination and search work on."""

import math
from typing import NamedTuple

import numpy as np

from factorgraph.arrays import offsets_of
from factorgraph.graph import FactorGraph
from factorgraph.group import Semiring
from jitkit import kernel

Stack = tuple[np.ndarray, np.ndarray]


class Flat(NamedTuple):
    """Factor `f` is over `variables[offsets[f]:offsets[f + 1]]`, and its table starts at `logs[places[f]]`.

    A link is a position in `variables`. The last variable of a table runs fastest.
    """

    starts: np.ndarray
    unary: np.ndarray
    offsets: np.ndarray
    variables: np.ndarray
    places: np.ndarray
    logs: np.ndarray


class Incidence(NamedTuple):
    """Variable `v` is in `factors[bounds[v]:bounds[v + 1]]`, and steps through their tables by the same `strides`."""

    bounds: np.ndarray
    factors: np.ndarray
    strides: np.ndarray


def small_tables(graph: FactorGraph, semiring: Semiring) -> tuple[np.ndarray, list[Stack]]:
    """Every factor as stacks of small tables, with the starts of the variables and of any that the kinds add."""
    starts, stacks = graph.starts, []
    for group in graph.groups:
        own = [stack for stack in group.as_tables(starts, semiring) if len(stack[0])]
        added = max((variables.max() for variables, _ in own), default=-1) + 2 - len(starts)
        starts = np.append(starts, starts[-1] + 2 * np.arange(1, added + 1))
        stacks += own
    return starts, stacks


def flatten(starts: np.ndarray, unary: np.ndarray, stacks: list[Stack]) -> Flat:
    """Lay stacks of tables end to end. Variables past the end of `unary` have uniform potentials."""
    arities, variables, places = ([np.zeros(0, np.int64)] for _ in range(3))
    logs, place = [np.zeros(0)], 0
    for scopes, tables in stacks:
        count, arity = scopes.shape
        arities.append(np.full(count, arity))
        variables.append(scopes.ravel())
        places.append(place + np.arange(count) * (math.prod(tables.shape[1:]) if tables.ndim > arity else 0))
        logs.append(tables.ravel())
        place += tables.size
    unary = np.append(unary, np.zeros(starts[-1] - len(unary)))
    offsets = offsets_of(np.concatenate(arities))
    return Flat(starts, unary, offsets, np.concatenate(variables), np.concatenate(places), np.concatenate(logs))


def incidence_of(flat: Flat) -> Incidence:
    """The factors of each variable."""
    bounds = offsets_of(np.bincount(flat.variables, minlength=len(flat.starts) - 1))
    incidence = Incidence(bounds, np.empty_like(flat.variables), np.empty_like(flat.variables))
    _fill_incidence(flat, incidence, bounds.copy())
    return incidence


def count_states(flat: Flat, allowed: np.ndarray) -> np.ndarray:
    """How many states of each variable the flat mask `allowed` leaves."""
    return np.diff(offsets_of(allowed)[flat.starts])


def only(flat: Flat, assignment: np.ndarray) -> np.ndarray:
    """The flat mask that allows just this assignment, and any state of the variables past its end."""
    allowed = np.arange(len(flat.unary)) >= flat.starts[len(assignment)]
    allowed[flat.starts[: len(assignment)] + assignment] = True
    return allowed


def restrict(flat: Flat, allowed: np.ndarray) -> tuple[Flat, float]:
    """The graph over the allowed states alone, and the log constant that it loses.

    A variable with one state leaves its factors. A variable with none takes its factors away with it.
    """
    slots = np.flatnonzero(allowed)
    starts = offsets_of(allowed)[flat.starts]
    states = slots - np.repeat(flat.starts[:-1], np.diff(starts))
    offsets, variables, places = (np.zeros_like(array) for array in (flat.offsets, flat.variables, flat.places))
    small = Flat(starts, flat.unary[slots], offsets, variables, places, np.empty(0))
    fates = np.empty_like(flat.places)
    count, entries, largest = _restrict_scopes(flat, small, fates)
    small = Flat(
        starts, small.unary, offsets[: count + 1], variables[: offsets[count]], places[:count], np.empty(entries)
    )
    constant = _restrict_tables(flat, small, fates, states, np.empty(largest, np.int64))
    return small, constant + small.unary[starts[:-1][np.diff(starts) == 1]].sum()


_DROPPED, _CONSTANT, _FOLDED, _SHARED, _COPIED = range(5)


@kernel
def _fill_incidence(flat: Flat, incidence: Incidence, ends: np.ndarray) -> None:
    for factor in range(len(flat.places)):
        stride = 1
        for link in range(flat.offsets[factor + 1] - 1, flat.offsets[factor] - 1, -1):
            variable = flat.variables[link]
            incidence.factors[ends[variable]], incidence.strides[ends[variable]] = factor, stride
            ends[variable] += 1
            stride *= flat.starts[variable + 1] - flat.starts[variable]


@kernel
def _restrict_scopes(flat: Flat, small: Flat, fates: np.ndarray) -> tuple[int, int, int]:
    """Fill in the scopes of `small` and each factor's fate. Returns counts: factors, entries, and entries in one."""
    count, entries, largest, shared, copy = 0, 0, 1, -1, 0
    for factor in range(len(flat.places)):
        end, size, whole = small.offsets[count], 1, True
        for link in range(flat.offsets[factor], flat.offsets[factor + 1]):
            variable = flat.variables[link]
            states = small.starts[variable + 1] - small.starts[variable]
            size *= states
            whole &= states == flat.starts[variable + 1] - flat.starts[variable]
            if states > 1:
                small.variables[end] = variable
                end += 1
        largest, free = max(largest, size), end - small.offsets[count]
        if size == 0 or free < 2:
            fates[factor] = _CONSTANT + free if size else _DROPPED
            continue
        if whole and flat.places[factor] == shared:
            fates[factor], small.places[count] = _SHARED, copy
        else:
            fates[factor], small.places[count] = _COPIED, entries
            if whole:
                shared, copy = flat.places[factor], entries
            entries += size
        count += 1
        small.offsets[count] = end
    return count, entries, largest


@kernel
def _restrict_tables(flat: Flat, small: Flat, fates: np.ndarray, states: np.ndarray, index: np.ndarray) -> float:
    constant, filled = 0.0, 0
    for factor in range(len(flat.places)):
        if fates[factor] == _DROPPED or fates[factor] == _SHARED:
            continue
        index[0], size, stride, free = flat.places[factor], 1, 1, 0
        for link in range(flat.offsets[factor + 1] - 1, flat.offsets[factor] - 1, -1):
            variable = flat.variables[link]
            first, count = small.starts[variable], small.starts[variable + 1] - small.starts[variable]
            for state in range(count - 1, -1, -1):
                for entry in range(size):
                    index[state * size + entry] = index[entry] + states[first + state] * stride
            size, stride = size * count, stride * (flat.starts[variable + 1] - flat.starts[variable])
            free = first if count > 1 else free
        for entry in range(size):
            if fates[factor] == _CONSTANT:
                constant += flat.logs[index[entry]]
            elif fates[factor] == _FOLDED:
                small.unary[free + entry] += flat.logs[index[entry]]
            else:
                small.logs[filled] = flat.logs[index[entry]]
                filled += 1
    return constant
