"""A group of signed ORs as small tables over auxiliary variables, with the same sums and the same maxima.

A *stretch* is the start of a path, shared by all that begin that way: it is broken, plus or minus. Each path has a
*switch*: off, or on with its sign. An *outcome* holds which signs a factor's paths have switched on so far.
"""

import numpy as np

from factorgraph import FactorGraph, Tables
from factorgraph.signed_or import SignedOr

STRETCH = ["broken", "plus", "minus"]
SWITCH = ["off", "plus", "minus"]
OUTCOME = ["none", "minus", "plus", "both"]  # in the order of a factor's table

_SIGN = np.array([0, 1, -1])  # of a stretch or a switch; a product of signs indexes back into their states
_SWITCHED = np.array([0, 2, 1])  # a switch as an outcome


def expand(group: SignedOr, graph: FactorGraph) -> None:
    """Add tables to `graph`, which has the group's variables, that stand for the group. Each factor needs a path."""
    whole = _add_stretches(group.steps, graph)
    switches = _add_named(graph, "switch", len(whole), SWITCH)
    weights = np.zeros((len(group.weights), 3, 3))
    weights[:, 0, 0] = 1
    weights[:, [1, 2], 0], weights[:, [1, 2], [1, 2]] = group.weights[..., 0], group.weights[..., 1]
    with np.errstate(divide="ignore"):
        graph.add(Tables(np.column_stack([whole, switches]), np.log(weights)[group.classes]))

    outcomes, first = _add_named(graph, "outcome", len(whole), OUTCOME), group.offsets[:-1]
    later = np.setdiff1d(np.arange(len(whole)), first)
    _define(graph, [switches[first]], outcomes[first], _SWITCHED)
    _define(graph, [outcomes[later - 1], switches[later]], outcomes[later], np.arange(4)[:, None] | _SWITCHED)
    graph.add_unary(outcomes[group.offsets[1:] - 1], group.tables.reshape(-1, 4))


def _add_named(graph: FactorGraph, kind: str, number: int, states: list[str]) -> np.ndarray:
    """Add variables that are called by their kind and their id."""
    ids = graph.add_variables(np.full(number, len(states)), [f"{kind} {len(graph) + i}" for i in range(number)])
    graph.state_names.update(dict.fromkeys(ids.tolist(), states))
    return ids


def _add_stretches(steps: np.ndarray, graph: FactorGraph) -> np.ndarray:
    """Add every stretch, and return each path's whole one."""
    stretch = np.full(len(steps), -1)
    for place, column in enumerate(steps.T):
        going = np.flatnonzero(column >= 0)
        distinct, index = np.unique(np.column_stack([stretch[going], column[going]]), axis=0, return_inverse=True)
        (before, step), ids = distinct.T, _add_named(graph, "stretch", len(distinct), STRETCH)
        sizes = graph.cardinalities[step >> 1]
        for size, lane in (3, 0), (5, 0), (5, 1):
            alike, signs = (sizes == size) & (step & 1 == lane), np.zeros(size, int)
            signs[[1 + 2 * lane, 2 + 2 * lane]] = 1, -1
            if place:
                _define(graph, [before[alike], step[alike] >> 1], ids[alike], np.outer(_SIGN, signs))
            else:
                _define(graph, [step[alike] >> 1], ids[alike], signs)
        stretch[going] = ids[index]
    return stretch


def _define(graph: FactorGraph, inputs: list[np.ndarray], outputs: np.ndarray, function: np.ndarray) -> None:
    """Make each output a function of its inputs: `function` has an axis for each, and holds the output's state."""
    if len(outputs):
        allowed = np.eye(graph.cardinalities[outputs[0]], dtype=bool)[function]
        graph.add(Tables(np.column_stack([*inputs, outputs]), np.where(allowed, 0, -np.inf)))
