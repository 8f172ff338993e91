import itertools
import math

import numpy as np
import pytest
from scipy.special import logsumexp

from factorgraph import FactorGraph, GraphError, Propagation, Semiring
from factorgraph.signed_or import SignedOr
from jitkit import thread_limit


def random_factor(rng, disjoint):
    sizes = rng.choice([3, 5], 5)
    if disjoint:
        paths = np.split(rng.permutation(5), sorted(rng.choice([1, 2, 3, 4], rng.integers(3), replace=False)))
    else:
        paths = [rng.permutation(5)[: rng.integers(1, 4)] for _ in range(3)]
    steps = np.full((len(paths), 5), -1, np.int32)
    for row, path in enumerate(paths):
        steps[row, : len(path)] = 2 * path + rng.integers(sizes[path] // 2)
    weights = rng.uniform(0.1, 2, (len(paths), 2, 2))
    weights[..., 1] *= rng.random((len(paths), 2)) < 0.8
    graph = FactorGraph()
    graph.add_variables(sizes)
    graph.unary[:] = rng.normal(size=sizes.sum())
    classes = np.arange(len(paths), dtype=np.uint16)
    return graph, graph.add(SignedOr(np.array([0, len(paths)]), steps, classes, weights, rng.normal(0, 3, (1, 2, 2))))


def settings(factor, states):
    """Each setting of the switches: its value, and for each path None if it is off, or else its sign."""
    choices = []
    for path, weights in zip(factor.steps, factor.weights, strict=True):
        within_lane = [states[step // 2] - 1 - 2 * (step % 2) for step in path if step >= 0]
        sign = sum(within_lane) % 2
        choices.append(
            [(weights[sign, 0], None), (weights[sign, 1], sign)] if {*within_lane} <= {0, 1} else [(1, None)]
        )
    for setting in itertools.product(*choices):
        weights, signs = zip(*setting, strict=True)
        yield math.prod(weights) * math.exp(factor.tables[0, int(0 in signs), int(1 in signs)]), signs


def full_table(graph, factor, semiring):
    combine = max if semiring is Semiring.MAX else sum
    values = [combine(value for value, _ in settings(factor, states)) for states in np.ndindex(*graph.cardinalities)]
    return np.log(values).reshape(graph.cardinalities)


def exact_beliefs(graph, factor, semiring):
    joint = full_table(graph, factor, semiring) + sum(np.ix_(*np.split(graph.unary, graph.starts[1:-1])))
    reduce = np.max if semiring is Semiring.MAX else logsumexp
    expected = [reduce(joint, tuple(set(range(5)) - {variable})) for variable in range(5)]
    return np.concatenate([logs - logs.max() for logs in expected])


@pytest.mark.parametrize("semiring", Semiring)
@pytest.mark.parametrize("seed", range(12))
def test_messages_equal_those_of_the_full_table_on_disjoint_paths(seed, semiring):
    graph, factor = random_factor(np.random.default_rng(seed), disjoint=True)

    beliefs = Propagation(graph, semiring).run(60, damping=[0, 0.3, 0.5][seed % 3], tolerance=1e-9).beliefs

    assert beliefs == pytest.approx(exact_beliefs(graph, factor, semiring), abs=1e-5)


@pytest.mark.parametrize("semiring", Semiring)
@pytest.mark.parametrize("seed", range(6))
def test_a_path_that_can_no_longer_be_on_takes_back_its_messages(seed, semiring):
    graph, factor = random_factor(np.random.default_rng(seed), disjoint=True)
    run = Propagation(graph, semiring).run(5)
    factor.weights[seed % len(factor.weights)] = [1, 0]
    run.run(60, tolerance=1e-9)
    assert run.beliefs == pytest.approx(exact_beliefs(graph, factor, semiring), abs=1e-5)


@pytest.mark.parametrize("semiring", Semiring)
@pytest.mark.parametrize("seed", range(6))
def test_tables_are_exact_when_paths_share_variables(seed, semiring):
    graph, factor = random_factor(np.random.default_rng(seed), disjoint=False)
    scope = factor.scopes()[1]
    expected = full_table(graph, factor, semiring)[tuple(slice(None) if v in scope else 0 for v in range(5))]
    assert factor.table(0, graph.starts, semiring) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_path_beliefs_are_the_exact_posterior_and_can_be_recovered_from_beliefs(seed):
    graph, factor = random_factor(np.random.default_rng(seed), disjoint=True)
    on, total = np.zeros((len(factor.steps), 2)), 0
    for states in np.ndindex(*graph.cardinalities):
        prior = np.exp(graph.unary[graph.starts[:-1] + states].sum())
        for value, signs in settings(factor, states):
            total += prior * value
            on += prior * value * (np.array(signs)[:, None] == [0, 1])
    solved = Propagation(graph, Semiring.SUM).run(damping=0)
    recovered = factor.messages(graph.starts, Semiring.SUM)
    recovered.settle(solved.beliefs, 500)

    assert solved.messages[0].read(solved.beliefs).on == pytest.approx(on / total, abs=1e-5)
    assert recovered.read(solved.beliefs).on == pytest.approx(on / total, abs=1e-3)


def test_many_strong_factors_neither_overflow_nor_depend_on_the_threads():
    count = 90_000
    tables = np.tile([[0.0, 0.0], [900.0, 0.0]], (count, 1, 1))
    graph = FactorGraph()
    graph.add_variables([3])
    steps, classes = np.zeros((count, 1), np.int32), np.zeros(count, np.uint16)
    graph.add(SignedOr(np.arange(count + 1), steps, classes, np.full((1, 2, 2), 0.5), tables))
    runs = []
    for threads in 1, 3:
        with thread_limit(threads):
            runs.append(Propagation(graph, Semiring.SUM).run(5).beliefs)
    assert np.array_equal(*runs)
    assert np.isfinite(runs[0]).all()
    assert runs[0].argmax() == 1


def test_a_step_on_a_missing_lane_is_refused():
    graph = FactorGraph()
    graph.add_variables([3])
    steps, classes = np.array([[1]], np.int32), np.zeros(1, np.uint16)
    with pytest.raises(GraphError, match="lane"):
        graph.add(SignedOr(np.array([0, 1]), steps, classes, np.ones((1, 2, 2)), np.zeros((1, 2, 2))))
