"""The Bethe estimate of log Z, which is exact on trees."""

import numpy as np

from factorgraph.propagation import Propagation
from factorgraph.tables import Tables

_BLOCK_ENTRIES = 2**20


def bethe_log_z(propagation: Propagation) -> float:
    """Sum over factors and variables of ln Z_f and ln Z_v, less ln Z_fv for each link, on a graph of tables.

    Each Z is the sum of the product of all the potentials and messages that meet there.
    """
    graph, beliefs = propagation.graph, propagation.beliefs
    firsts = graph.starts[:-1]
    norms, gathered, total = np.logaddexp.reduceat(beliefs, firsts), graph.unary + propagation.bias, 0.0
    for tables, messages in zip(graph.groups, propagation.messages, strict=True):
        assert isinstance(tables, Tables)
        cavities = []
        for variables, logs in zip(tables.variables.T, messages.by_axis(), strict=True):  # type: ignore[attr-defined]
            slots = firsts[variables, None] + np.arange(logs.shape[1])
            np.add.at(gathered, slots, logs)
            cavities.append(beliefs[slots] - logs)
            total -= norms[variables].sum()
        step = max(1, _BLOCK_ENTRIES // int(np.prod(tables.shape)))
        for low in range(0, len(tables), step):
            joint = tables.stack()[low : low + step]
            for cavity in reversed(cavities):
                joint = joint + np.expand_dims(cavity[low : low + step], tuple(range(1, joint.ndim - 1)))
                joint = np.logaddexp.reduce(joint, axis=-1)
            total += joint.sum()
    return float(total + np.logaddexp.reduceat(gathered, firsts).sum())
