import itertools

import networkx as nx
import numpy as np
import pytest

from factorgraph import FactorGraph, Semiring
from factorgraph.signed_or import SignedOr
from factorgraph.signed_or.parity import Parities
from factorgraph.signed_or.search import NEVER, Search
from factorgraph.signed_or.ties import best_of_small_components
from jitkit import thread_limit


def random_graph(seed, variables=6, factors=6, longest=3):
    """Any weights and tables, with some zero weights, some forbidden states, and a last variable on no path."""
    rng = np.random.default_rng(seed)
    sizes, counts = rng.choice([3, 5], variables), rng.integers(1, 4, factors)
    steps = np.full((counts.sum(), longest), -1, np.int32)
    for row in steps:
        path = rng.permutation(variables - 1)[: rng.integers(1, longest + 1)]
        row[: len(path)] = 2 * path + rng.integers(sizes[path] // 2)
    weights = rng.uniform(0.1, 2, (4, 2, 2))
    weights[0, 0, 1] = weights[1, 1, 0] = 0
    graph = FactorGraph()
    graph.add_variables(np.append(sizes, 2))
    graph.unary[:] = np.where(rng.random(len(graph.unary)) < 0.2, -np.inf, rng.normal(size=len(graph.unary)))
    graph.unary[graph.starts[:-1] + 1] = 0
    graph.unary[graph.starts[-3] :] = 0
    classes, tables = rng.integers(4, size=len(steps)).astype(np.uint16), rng.normal(0, 3, (factors, 2, 2))
    return graph, graph.add(SignedOr(np.append(0, counts.cumsum()), steps, classes, weights, tables))


def every_score(graph, group):
    states = np.indices(graph.cardinalities).reshape(len(graph), -1).T
    return states, group.evaluate(states, Semiring.MAX).sum(axis=1) + graph.unary[graph.starts[:-1] + states].sum(1)


@pytest.mark.parametrize("seed", range(30))
def test_the_search_finds_the_best_assignment_even_from_a_forbidden_one(seed):
    graph, group = random_graph(seed)
    found = group.improve(np.zeros(len(graph), int), graph.unary, graph.starts, 1.0, seed)
    assert graph.score(found) == pytest.approx(every_score(graph, group)[1].max())


@pytest.mark.parametrize("effort", [1e-9, 1e-3, 0.05])
def test_the_search_repeats_and_never_lowers_the_score(effort):
    graph, group = random_graph(1, variables=60, factors=200)
    start = group.improve(np.ones(len(graph), int), graph.unary, graph.starts, 0.1, 0)
    first, second = (group.improve(start, graph.unary, graph.starts, effort, 1) for _ in range(2))
    assert np.array_equal(first, second)
    assert graph.score(first) >= graph.score(start)


def assert_single_changes(graph, group, states, logs):
    for variable, own in enumerate(np.split(logs, graph.starts[1:-1])):
        changed = [group.score(np.where(np.arange(len(graph)) == variable, new, states)) for new in range(len(own))]
        assert own - own[0] == pytest.approx(np.array(changed) - changed[0], abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_conditionals_are_the_scores_of_single_changes(seed):
    graph, group = random_graph(seed)
    states, logs = np.random.default_rng(seed).integers(graph.cardinalities), np.zeros(len(graph.unary))
    group.add_conditionals(states, graph.starts, logs)
    assert_single_changes(graph, group, states, logs)


@pytest.mark.parametrize("reluctant", [False, True])
def test_conditionals_in_chunks_are_the_scores_of_single_changes_on_any_threads(monkeypatch, reluctant):
    monkeypatch.setattr("factorgraph.signed_or.messages.CHUNK_PATHS", 1)
    graph, group = random_graph(0, factors=300)
    if not reluctant:
        group = SignedOr(group.offsets, group.steps, group.classes, np.sort(group.weights + 0.1), group.tables)
    states, runs = np.random.default_rng(0).integers(graph.cardinalities), np.zeros((2, len(graph.unary)))
    for threads, logs in zip((1, 3), runs, strict=True):
        with thread_limit(threads):
            group.add_conditionals(states, graph.starts, logs)
    assert np.array_equal(*runs)
    assert_single_changes(graph, group, states, runs[0])


@pytest.mark.parametrize("seed", range(10))
def test_components_and_wandering_find_the_states_of_all_best_assignments(seed):
    graph, group = random_graph(seed, factors=3, longest=2)
    graph.unary[np.isfinite(graph.unary)] = 0
    states, scores = every_score(graph, group)
    best = states[scores > scores.max() - 1e-9]
    joined = nx.Graph()
    for steps in np.split(group.steps, group.offsets[1:-1]):
        nx.add_cycle(joined, steps[steps >= 0] >> 1)

    solved = list(best_of_small_components(group, graph.unary, graph.starts))
    held = np.split(Search(group, graph.unary, graph.starts, best[0], seed).wander(1) < NEVER, graph.starts[1:-1])

    assert sorted(scope.tolist() for scope, _ in solved) == sorted(map(sorted, nx.connected_components(joined)))
    for scope, rows in solved:
        assert {*map(tuple, rows)} == {*map(tuple, best[:, scope])}
        assert [{*np.flatnonzero(held[variable])} for variable in scope] == [{*column} for column in rows.T]


@pytest.mark.parametrize("seed", range(20))
def test_parities_fix_the_signs_that_no_harmless_flip_changes_and_group_the_others(seed):
    rng = np.random.default_rng(seed)
    paths = np.array([np.where(rng.random(4) < 0.8, rng.permutation(8)[:4], -1) for _ in range(rng.integers(3, 9))])
    paths = -np.sort(-paths)
    flips = np.array([(*flip, 0) for flip in itertools.product([0, 1], repeat=8)])
    flips = flips[(flips[:, paths].sum(axis=2) % 2 == 0).all(axis=1), :8]
    parities = Parities(8)
    parities.keep(paths[:2])
    parities.keep(paths[2:])
    choices = np.array([parities.last_choice(variable) for variable in range(8)])

    for choice in np.unique([-1, *choices]):
        flips = flips[flips[:, choice] == 0] if choice >= 0 else flips
        assert np.array_equal(~flips.any(axis=0), choices <= choice)


def test_a_group_with_no_paths_is_accepted_and_left_alone():
    graph = FactorGraph()
    graph.add_variables([3])
    nothing = np.empty((0, 2), np.int32), np.empty(0, np.uint16), np.empty((0, 2, 2))
    group = graph.add(SignedOr(np.zeros(2, int), *nothing, np.zeros((1, 2, 2))))
    assert group.improve(np.array([2]), graph.unary, graph.starts, 1.0, 0).tolist() == [2]
