"""Simulated annealing, one variable at a time."""

import numpy as np

from factorgraph.flat import Flat, Incidence
from jitkit import kernel


def anneal(
    flat: Flat, incidence: Incidence, assignment: np.ndarray, temperatures: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Resample every variable of a possible assignment once at each temperature.

    Returns the new assignment, and the flat log of each state relative to the chosen one, given all the others.
    """
    states, conditionals = assignment.copy(), np.empty_like(flat.unary)
    entries = _entries(flat, incidence, states)
    _anneal(flat, incidence, states, entries, temperatures, random, conditionals)
    return states, conditionals - np.repeat(conditionals[flat.starts[:-1] + states], np.diff(flat.starts))


def flat_score(flat: Flat, incidence: Incidence, assignment: np.ndarray) -> float:
    """The sum of all log potentials."""
    return flat.unary[flat.starts[:-1] + assignment].sum() + flat.logs[_entries(flat, incidence, assignment)].sum()


def _entries(flat: Flat, incidence: Incidence, assignment: np.ndarray) -> np.ndarray:
    steps = np.repeat(assignment, np.diff(incidence.bounds)) * incidence.strides
    return flat.places + np.bincount(incidence.factors, steps, len(flat.places)).astype(np.int64)


@kernel
def _anneal(
    flat: Flat,
    incidence: Incidence,
    states: np.ndarray,
    entries: np.ndarray,
    temperatures: np.ndarray,
    random: np.random.Generator,
    conditionals: np.ndarray,
) -> None:
    """Draw x with weight exp(conditional(x) / T). `entries` is where each factor's table stands at `states`."""
    for temperature in temperatures:
        for variable in range(len(states)):
            first, old = flat.starts[variable], states[variable]
            count, top = flat.starts[variable + 1] - first, -np.inf
            low, high = incidence.bounds[variable], incidence.bounds[variable + 1]
            for state in range(count):
                value = flat.unary[first + state]
                for own in range(low, high):
                    value += flat.logs[entries[incidence.factors[own]] + (state - old) * incidence.strides[own]]
                conditionals[first + state], top = value, max(top, value)
            total, new = 0.0, old
            for state in range(count):
                gap = conditionals[first + state] - top
                if gap > -20 * temperature:
                    weight = np.exp(gap / temperature) if gap else 1.0
                    total += weight
                    if total == weight or random.random() * total < weight:
                        new = state
            if new != old:
                states[variable] = new
                for own in range(low, high):
                    entries[incidence.factors[own]] += (new - old) * incidence.strides[own]
