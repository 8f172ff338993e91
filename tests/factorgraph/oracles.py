"""Slow, obvious answers, and random graphs to ask them of."""

import itertools
from typing import NamedTuple

import numpy as np

from factorgraph import And, FactorGraph, Or, Pairwise, Parity, SoftOr, Tables


class Model(NamedTuple):
    """A graph, and the log value of each of its assignments, worked out without the engine."""

    graph: FactorGraph
    joint: np.ndarray


def start_model(random, sizes, scale=1.0):
    graph = FactorGraph()
    graph.add_variables(sizes)
    model = Model(graph, np.zeros(sizes))
    for variable, size in enumerate(sizes):
        add_table(model, [variable], random.normal(0, scale, size))
    return model


def add_table(model, scope, logs, group=None):
    """Add a factor to the joint, and to the graph either singly or as `group`."""
    model.joint[...] += logs[tuple(np.indices(model.joint.shape, sparse=True)[variable] for variable in scope)]
    if group is None:
        model.graph.add_factor(scope, logs, log=True)
    else:
        model.graph.add(group)


def add_random_table(model, random, scope, zeros=0.0, scale=1.0):
    logs = random.normal(0, scale, [model.joint.shape[variable] for variable in scope])
    logs[random.random(logs.shape) < zeros] = -np.inf
    kinds = [None, Tables([scope], logs[None]), (Pairwise if len(scope) == 2 else Tables)([scope], logs)]
    add_table(model, scope, logs, kinds[random.integers(3)])


def truth_table(arity, value):
    rows = itertools.product([0, 1], repeat=arity)
    return np.array([value(row) for row in rows], float).reshape((2,) * arity)


def gate(kind, scope, weight=-1.5):
    """A group of one gate, and its table by the definition."""
    group, value = {
        "or": lambda: (Or([scope[:-1]], scope[-1:]), lambda x: 0 if any(x[:-1]) == x[-1] else -np.inf),
        "and": lambda: (And([scope[:-1]], scope[-1:]), lambda x: 0 if all(x[:-1]) == x[-1] else -np.inf),
        "even": lambda: (Parity([scope]), lambda x: -np.inf if sum(x) % 2 else 0),
        "odd": lambda: (Parity([scope], odd=True), lambda x: 0 if sum(x) % 2 else -np.inf),
        "soft": lambda: (SoftOr([scope], weight), lambda x: 0 if any(x) else weight),
        "clause": lambda: (SoftOr([scope], -np.inf), lambda x: 0 if any(x) else -np.inf),
    }[kind]()
    return truth_table(len(scope), value), group


GATES = ["or", "and", "even", "odd", "soft", "clause"]


def random_tree(random, zeros=0.0, scale=1.0):
    count = random.integers(1, 8)
    model, joined = start_model(random, random.integers(1, 5, count), scale), 1
    while joined < count:
        new = min(count - joined, random.integers(1, 4))
        scope = random.permutation([random.integers(joined), *range(joined, joined + new)]).tolist()
        if random.random() < 0.9:
            add_random_table(model, random, scope, zeros, scale)
        joined += new
    return model


def random_loopy(random, zeros=0.0, scale=1.0):
    """Tables and gates on random scopes."""
    model = start_model(random, [*[2] * 6, *random.integers(1, 4, 4)], scale)
    for _ in range(random.integers(3, 14)):
        add_random_table(model, random, random.choice(10, random.integers(2, 4), replace=False).tolist(), zeros, scale)
    for kind in random.choice(GATES, random.integers(3)):
        scope = random.choice(6, random.integers(2, 7), replace=False).tolist()
        add_table(model, scope, *gate(kind, scope))
    return model


def observe(model, evidence):
    joint = model.joint.copy()
    for variable, state in evidence.items():
        np.moveaxis(joint, variable, 0)[np.arange(joint.shape[variable]) != state] = -np.inf
    return joint


def flat_beliefs(joint, combine):
    """Each state's log total under `combine`, less the total of all."""
    rows = [np.moveaxis(joint, axis, 0).reshape(size, -1) for axis, size in enumerate(joint.shape)]
    return np.concatenate([combine.reduce(row, axis=1) for row in rows]) - combine.reduce(joint.ravel())


def true_marginals(joint):
    return np.exp(flat_beliefs(joint, np.logaddexp))


def true_max_marginals(joint):
    return flat_beliefs(joint, np.maximum)


def true_log_z(joint):
    return np.logaddexp.reduce(joint.ravel())


def grid(side, states, random, coupling=1.0):
    """A lattice with a random table on each edge."""
    graph = FactorGraph()
    cells = graph.add_variables(np.full((side, side), states))
    graph.add_unary(cells, random.normal(size=(side, side, states)))
    pairs = np.concatenate([np.stack([c[:-1], c[1:]], -1).reshape(-1, 2) for c in (cells, cells.T)])
    graph.add(Tables(pairs, random.normal(0, coupling, (len(pairs), states, states))))
    return graph
