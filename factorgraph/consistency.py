"""Reasoning about zeros: pruning states that no table supports, and decimation with backtracking."""

from typing import NamedTuple

import numpy as np

from factorgraph.flat import Flat, Incidence, count_states
from jitkit import kernel


class Domains(NamedTuple):
    """The states still `allowed` and their number for each variable; a `trail` of (variable, slot) removed, to undo.

    `queue` holds the factors to look at again. `ends` is the length of the trail and of the queue, then the work done.
    `settled` marks the factors that are in the queue already, or have no zeros and so never need to be.
    """

    allowed: np.ndarray
    sizes: np.ndarray
    trail: np.ndarray
    queue: np.ndarray
    settled: np.ndarray
    ends: np.ndarray
    supported: np.ndarray
    at: np.ndarray


def prune(flat: Flat, incidence: Incidence) -> tuple[np.ndarray, int]:
    """The flat mask of arc-consistent states, and a variable that has none left or -1."""
    allowed = flat.unary > -np.inf
    for empty in np.flatnonzero(count_states(flat, allowed) == 0):
        return allowed, int(empty)
    if flat.logs.min(initial=0) > -np.inf:
        return allowed, -1
    domains = _domains(flat, allowed)
    return domains.allowed, _propagate(flat, incidence, domains)


class Decimation:
    """Fixes variables in turn, the surest first, and backtracks from zeros. Those that fail go first the next time.

    Attributes:
        refuted: A variable to blame once it is proven that nothing is possible, and until then -1.
        work: The number of table entries visited.
    """

    def __init__(self, flat: Flat, incidence: Incidence) -> None:
        self._flat, self._incidence = flat, incidence
        self._failures, self._patience = np.zeros(len(flat.starts) - 1), 100
        self.refuted, self.work = -1, 0

    def attempt(self, beliefs: np.ndarray) -> np.ndarray | None:
        """A possible assignment that follows flat `beliefs`, or None if this attempt's patience runs out."""
        flat, firsts = self._flat, self._flat.starts[:-1]
        domains, beliefs = _domains(flat, flat.unary > -np.inf), np.maximum(beliefs, -1e12)
        weights = np.exp(beliefs - np.repeat(np.maximum.reduceat(beliefs, firsts), np.diff(flat.starts)))
        order = np.lexsort([np.add.reduceat(weights, firsts), -self._failures])
        outcome = _backtrack(flat, self._incidence, domains, beliefs, order, self._failures, self._patience)
        self.work += int(domains.ends[2])
        if outcome > 0:
            return np.flatnonzero(domains.allowed) - firsts
        self._patience += self._patience // 2
        self.refuted = int(self._failures.argmax()) if outcome else -1
        return None


def _domains(flat: Flat, allowed: np.ndarray) -> Domains:
    """Domains with every factor that has a zero in the queue."""
    places = np.unique(flat.places)
    settled = (np.minimum.reduceat(flat.logs, places) > -np.inf)[np.searchsorted(places, flat.places)]
    queue, sizes = np.flatnonzero(~settled), count_states(flat, allowed)
    trail, ends = np.zeros((len(allowed), 2), np.int64), np.array([0, len(queue), 0])
    return Domains(
        allowed.copy(), sizes, trail, queue, np.ones_like(settled), ends, np.zeros_like(allowed), sizes.copy()
    )


@kernel
def _remove(incidence: Incidence, domains: Domains, variable: int, slot: int) -> None:
    domains.allowed[slot] = False
    domains.sizes[variable] -= 1
    domains.trail[domains.ends[0], 0], domains.trail[domains.ends[0], 1] = variable, slot
    domains.ends[0] += 1
    for own in range(incidence.bounds[variable], incidence.bounds[variable + 1]):
        factor = incidence.factors[own]
        if not domains.settled[factor]:
            domains.settled[factor], domains.queue[domains.ends[1]] = True, factor
            domains.ends[1] += 1


@kernel
def _propagate(flat: Flat, incidence: Incidence, domains: Domains) -> int:
    """Empty the queue, removing states that are in no possible entry of a table. Returns a wiped-out variable or -1."""
    starts, at, wiped = flat.starts, domains.at, -1
    while domains.ends[1]:
        domains.ends[1] -= 1
        factor = domains.queue[domains.ends[1]]
        scope, size = flat.variables[flat.offsets[factor] : flat.offsets[factor + 1]], int(wiped < 0)
        for variable in scope:
            at[variable], size = starts[variable], size * (starts[variable + 1] - starts[variable])
        domains.ends[2] += size * len(scope)
        for entry in range(flat.places[factor], flat.places[factor] + size):
            possible, carry = flat.logs[entry] > -np.inf, True
            for variable in scope:
                possible &= domains.allowed[at[variable]]
            for axis in range(len(scope) - 1, -1, -1):
                variable = scope[axis]
                domains.supported[at[variable]] |= possible
                at[variable] += carry
                carry = at[variable] == starts[variable + 1]
                at[variable] = starts[variable] if carry else at[variable]
        for variable in scope:
            for slot in range(starts[variable], starts[variable + 1]):
                if wiped < 0 and domains.allowed[slot] and not domains.supported[slot]:
                    _remove(incidence, domains, variable, slot)
                    wiped = -1 if domains.sizes[variable] else variable
                domains.supported[slot] = False
        domains.settled[factor] = False
    return wiped


@kernel
def _backtrack(
    flat: Flat,
    incidence: Incidence,
    domains: Domains,
    beliefs: np.ndarray,
    order: np.ndarray,
    failures: np.ndarray,
    patience: int,
) -> int:
    """Depth-first search. Returns 1 with one state left for each variable, -1 if none can be, 0 on giving up."""
    choices = np.zeros((len(order), 4), np.int64)
    depth, position, culprit = 0, 0, -1
    while True:
        wiped = _propagate(flat, incidence, domains)
        if wiped >= 0:
            failures[wiped] += 1
            patience, depth = patience - 1, depth - 1
            if depth < 0 or patience < 0:
                return -1 if depth < 0 else 0
            variable, best, position, mark = choices[depth, 0], choices[depth, 1], choices[depth, 2], choices[depth, 3]
            for undone in range(mark, domains.ends[0]):
                domains.sizes[domains.trail[undone, 0]] += 1
                domains.allowed[domains.trail[undone, 1]] = True
            domains.ends[0], culprit = mark, variable if culprit < 0 else culprit
            _remove(incidence, domains, variable, best)
            continue
        while position < len(order) and domains.sizes[order[position]] == 1:
            position += 1
        if position == len(order):
            return 1
        culprit = culprit if culprit >= 0 and domains.sizes[culprit] > 1 else -1
        variable, best = order[position] if culprit < 0 else culprit, -1
        for slot in range(flat.starts[variable], flat.starts[variable + 1]):
            if domains.allowed[slot] and (best < 0 or beliefs[slot] > beliefs[best]):
                best = slot
        choices[depth, 0], choices[depth, 1], choices[depth, 2], choices[depth, 3] = (
            variable,
            best,
            position,
            domains.ends[0],
        )
        depth += 1
        for slot in range(flat.starts[variable], flat.starts[variable + 1]):
            if domains.allowed[slot] and slot != best:
                _remove(incidence, domains, variable, slot)
