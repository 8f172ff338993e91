"""Best assignments by reinforced max-product and the kinds' own local searches. No table is ever built here."""

import numpy as np

from factorgraph.budget import Budget
from factorgraph.graph import FactorGraph
from factorgraph.group import FLOOR, Group
from factorgraph.propagation import Propagation

_SWEEPS = 40
# Over all its sweeps, reinforcement multiplies a lasting preference by e to this power.
_GROWTH = 10.0
_GREEDY_ROUNDS = 8


def reinforce(propagation: Propagation, budget: Budget, random: np.random.Generator) -> np.ndarray:
    """Feed beliefs back as potentials, ever more strongly, so that variables commit together. Returns the last beliefs.

    A little noise breaks ties. The bias is put back afterwards.
    """
    sweeps, evidence = max(10, round(_SWEEPS * budget.effort)), propagation.bias.copy()
    gaps = -propagation.beliefs[(propagation.beliefs < -1e-6) & (propagation.beliefs > FLOOR / 2)]
    propagation.bias += random.random(len(evidence)) * 0.01 * gaps.sum() / max(
        len(gaps), gaps.sum(), 1
    ) + 1e-4 * random.random(len(evidence))
    for sweep in range(sweeps):
        propagation.bias += np.maximum(propagation.beliefs, FLOOR / 1e3) * (2 * _GROWTH * (sweep + 1) / sweeps**2)
        propagation.run(1, damping=0.3)
        budget.spend()
        if budget.late(0.5):
            break
    propagation.bias[:] = evidence
    return propagation.beliefs.copy()


def polish(
    graph: FactorGraph, evidence: np.ndarray, assignment: np.ndarray, budget: Budget, random: np.random.Generator
) -> np.ndarray:
    """Run each kind's own search, then move single variables if some kind has none. The score never falls."""
    searching = [group for group in graph.groups if type(group).improve is not Group.improve]
    score = graph.score(assignment)
    for group in searching:
        unary = _conditionals(graph, evidence, assignment, without=group)
        moved = group.improve(assignment.copy(), unary, graph.starts, budget.effort, int(random.integers(2**31)))
        assignment, score = _better(graph, evidence, moved, assignment, score)
        budget.spend()
    if len(searching) == len(graph.groups):
        return assignment
    firsts, share = graph.starts[:-1], 1.0
    for _ in range(_GREEDY_ROUNDS):
        logs = _conditionals(graph, evidence, assignment)
        best = graph.best_states(logs)
        gaining = logs[firsts + best] > logs[firsts + assignment] + 1e-9
        if not gaining.any() or budget.late():
            break
        moved = np.where(gaining & (random.random(len(graph)) < share), best, assignment)
        before, (assignment, score) = score, _better(graph, evidence, moved, assignment, score)
        share /= 1 if score > before else 2  # Neighbours that move at once can undo each other's gain.
        budget.spend()
    return assignment


def _conditionals(
    graph: FactorGraph, evidence: np.ndarray, assignment: np.ndarray, without: Group | None = None
) -> np.ndarray:
    logs = np.zeros(len(evidence))
    for group in graph.groups:
        if group is not without:
            group.add_conditionals(assignment, graph.starts, logs)
    return np.maximum(logs, FLOOR) + graph.unary + evidence


def _better(
    graph: FactorGraph, evidence: np.ndarray, new: np.ndarray, old: np.ndarray, score: float
) -> tuple[np.ndarray, float]:
    if np.any(evidence[graph.starts[:-1] + new] < 0):
        return old, score
    fresh = graph.score(new)
    return (new, fresh) if fresh >= score else (old, score)
