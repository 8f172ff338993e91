"""To and from pgmpy models, and a networkx view. Each library is imported only when it is used."""

from collections.abc import Hashable
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from factorgraph.errors import GraphError
from factorgraph.graph import FactorGraph
from factorgraph.group import Semiring

if TYPE_CHECKING:
    import networkx as nx

# The largest log whose exponential, and its reciprocal, a float holds at full precision.
_LARGEST_LOG = 708
_MOST_ROOTS = 1000


def potentials(graph: FactorGraph) -> list[tuple[list[int], np.ndarray]]:
    """Variables and plain, full tables whose product is the graph's, with a unary table for every variable.

    A table too extreme for floats comes as several equal roots of itself.
    """
    plain = []
    for scope, logs in _log_tables(graph):
        roots = 1 + int(np.abs(logs).max(initial=0, where=logs > -np.inf) / _LARGEST_LOG)
        if roots > _MOST_ROOTS:
            raise GraphError(f"The factor over {scope} has logs too large to write as plain numbers.")
        plain += [(scope, np.exp(logs / roots))] * roots
    return plain


def from_pgmpy(model: Any) -> FactorGraph:
    """The graph of a discrete Bayesian network, Markov network or factor graph, with its names.

    A variable whose name is an integer is named by that integer as text.
    """
    factors = [cpd.to_factor() for cpd in model.get_cpds()] if hasattr(model, "get_cpds") else model.get_factors()
    graph, ids = FactorGraph(), {}
    for factor in factors:
        for name in factor.variables:
            if name not in ids:
                ids[name] = graph.add_variable(
                    str(name) if isinstance(name, Integral) else name, factor.state_names[name]
                )
        table = np.asarray(factor.values)
        for axis, name in enumerate(factor.variables):
            own, states = list(factor.state_names[name]), graph.state_names[ids[name]]
            if set(own) != set(states):
                raise GraphError(f"Variable {name!r} has the states {states} in one factor and {own} in another.")
            table = table.take([own.index(state) for state in states], axis)
        graph.add_factor([ids[name] for name in factor.variables], table)
    return graph


def to_pgmpy(graph: FactorGraph) -> Any:
    """A `DiscreteMarkovNetwork` with the same distribution and names. Variables with no name go by their id.

    A table too extreme for floats is divided by its largest entry.
    """
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.models import DiscreteMarkovNetwork

    # pgmpy keeps factors in sets, and so loses one of two that are equal: each scope gets a single factor.
    merged: dict[tuple[int, ...], np.ndarray] = {}
    for scope, logs in _log_tables(graph):
        key = tuple(sorted(scope))
        merged[key] = merged.get(key, 0) + logs.transpose(np.argsort(scope))
    model = DiscreteMarkovNetwork()
    model.add_nodes_from(map(graph.name, range(len(graph))))
    for key, logs in merged.items():
        top = logs.max(initial=0 if np.all(logs == -np.inf) else -np.inf)
        table = np.exp(logs - top if abs(top) > _LARGEST_LOG else logs)
        names = [graph.name(variable) for variable in key]
        states = {
            graph.name(v): graph.state_names.get(v, list(range(k))) for v, k in zip(key, table.shape, strict=True)
        }
        model.add_edges_from((a, b) for i, a in enumerate(names) for b in names[:i])
        model.factors.append(DiscreteFactor(names, table.shape, table, states))
    return model


def to_networkx(graph: FactorGraph) -> "nx.Graph":
    """The bipartite graph of variables, which go by name, and factors, which are `("factor", group, number)`.

    Variables have the attributes `bipartite=0` and `states`, and factors `bipartite=1` and `kind`.
    """
    import networkx as nx

    view = nx.Graph()
    names: list[Hashable] = [graph.name(variable) for variable in range(len(graph))]
    for name, states in zip(names, graph.cardinalities.tolist(), strict=True):
        view.add_node(name, bipartite=0, states=states)
    for position, group in enumerate(graph.groups):
        offsets, variables = group.scopes()
        for number, scope in enumerate(np.split(variables, offsets[1:])[:-1]):
            view.add_node(("factor", position, number), bipartite=1, kind=type(group).__name__)
            view.add_edges_from((("factor", position, number), names[variable]) for variable in scope)
    return view


def _log_tables(graph: FactorGraph) -> list[tuple[list[int], np.ndarray]]:
    factors = [([variable], logs) for variable, logs in enumerate(np.split(graph.unary, graph.starts[1:])[:-1])]
    for group in graph.groups:
        for variables, logs in group.full_tables(graph.starts, Semiring.SUM):
            stack = np.broadcast_to(logs, (len(variables), *logs.shape[-variables.shape[1] :]))
            factors += zip(variables.tolist(), stack, strict=True)
    return factors
