import numpy as np
import pytest
from numpy.testing import assert_allclose

import factorgraph as fg
from factorgraph import elementary
from jitkit import thread_limit
from tests.factorgraph import oracles

COMBINE = {fg.Semiring.SUM: np.logaddexp, fg.Semiring.MAX: np.maximum}
SEMIRINGS = pytest.mark.parametrize("semiring", fg.Semiring)


def check_one_sweep(graph, joints, semiring):
    """Each joint is that of the next few variables, which share one factor, so one undamped sweep is exact."""
    beliefs = fg.Propagation(graph, semiring).run(1, damping=0).beliefs
    expected = [oracles.flat_beliefs(joint, COMBINE[semiring]) for joint in joints]
    expected = np.concatenate(expected)
    expected -= np.repeat(np.maximum.reduceat(expected, graph.starts[:-1]), graph.cardinalities)
    assert_allclose(np.maximum(beliefs, -1e6), np.maximum(expected, -1e6), atol=1e-5, equal_nan=False)


def with_unaries(graph, random, tables, scale, zeros):
    """Give the graph random unary potentials that leave each table's best entry possible. Returns the joints."""
    joints, variable = [], 0
    for table in tables:
        joint = table.copy()
        for axis, kept in enumerate(np.unravel_index(table.argmax(), table.shape)):
            logs = random.normal(0, scale, table.shape[axis])
            logs[(random.random(len(logs)) < zeros) & (np.arange(len(logs)) != kept)] = -np.inf
            graph.add_unary(variable, logs)
            joint += logs.reshape([-1] + [1] * (table.ndim - 1 - axis))
            variable += 1
        joints.append(joint)
    return joints


@SEMIRINGS
@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (30, 0.3), (1000, 0)])
@pytest.mark.parametrize("kind", oracles.GATES)
def test_every_gate_equals_its_full_table(kind, semiring, scale, zeros):
    random, graph = np.random.default_rng(0), fg.FactorGraph()
    arities = [*random.integers(2 if kind in ("or", "and") else 1, 8, 25), *[8] * 130]
    scopes = [graph.add_variables([2] * arity) for arity in arities]
    by_arity = {arity: oracles.gate(kind, list(range(arity)))[0] for arity in set(arities)}
    tables = [by_arity[arity] for arity in arities]
    if kind in ("or", "and"):
        group = (fg.Or if kind == "or" else fg.And)([scope[:-1] for scope in scopes], [scope[-1] for scope in scopes])
    elif kind in ("even", "odd"):
        group = fg.Parity(scopes, [kind == "odd"] * len(scopes))
    else:
        group = fg.SoftOr(scopes, -1.5 if kind == "soft" else -np.inf)
    graph.add(group)
    assert all(np.array_equal(group.table(f, graph.starts, semiring), table) for f, table in enumerate(tables))
    check_one_sweep(graph, with_unaries(graph, random, tables, scale, zeros), semiring)


@SEMIRINGS
@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (60, 0), (1, 0.3), (1000, 0)])
@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("shape", [(2, 2), (15, 5), (1, 3), (3,), (2, 1, 3, 2)])
def test_table_messages_equal_brute_force_in_every_lane(shape, shared, semiring, scale, zeros):
    random, graph, count = np.random.default_rng(0), fg.FactorGraph(), 260 if shape == (2, 2) else 131
    logs = random.normal(0, scale, shape if shared else (count, *shape))
    logs.reshape(-1, np.prod(shape))[:, 1:][
        random.random((1 if shared else count, np.prod(shape) - 1)) < zeros
    ] = -np.inf
    graph.add(fg.Tables(graph.add_variables(np.tile(shape, (count, 1))), logs))
    tables = np.broadcast_to(logs, (count, *shape))
    check_one_sweep(graph, with_unaries(graph, random, tables, scale, 0.1), semiring)


def test_a_gate_with_thousands_of_inputs_is_solved_exactly():
    graph = fg.FactorGraph()
    causes, effect = graph.add_variables([2] * 3000), graph.add_variable("effect")
    graph.add_unary(causes, np.log([1 - 1e-4, 1e-4]))
    graph.add(fg.Or([causes], [effect]))
    exact, loopy = (fg.marginals(graph, {"effect": 1}, method=method) for method in ("auto", "loopy"))
    assert exact.exact
    assert_allclose([exact[causes][:, 1], loopy[causes][:, 1]], 1e-4 / (1 - (1 - 1e-4) ** 3000), rtol=1e-4)


@pytest.mark.parametrize("shape", [(2, 2), (4, 3)])
def test_a_run_continues_after_potentials_change_in_place(shape):
    random, graph = np.random.default_rng(0), fg.FactorGraph()
    hub, leaves = graph.add_variables([shape[0]]), graph.add_variables([shape[1]] * 5)
    pairs = graph.add(fg.Pairwise(np.column_stack([hub.repeat(5), leaves]), np.zeros(shape)))
    propagation = fg.Propagation(graph, fg.Semiring.SUM).run()
    for scale in (1, 500, 1):
        pairs.log_table[:] = random.normal(0, scale, shape)
        graph.set_unary(leaves, random.normal(size=(5, shape[1])))
        assert_allclose(propagation.run().probabilities(), fg.marginals(graph).values, atol=1e-4)


def test_beliefs_do_not_depend_on_the_thread_count(monkeypatch):
    monkeypatch.setattr("factorgraph.arrays._CHUNK", 1000)
    random = np.random.default_rng(0)
    graphs = [oracles.grid(20, states, random) for states in (2, 3)]
    graphs[0].add(fg.SoftOr(np.arange(400).reshape(-1, 4), -1))
    for graph in graphs:
        beliefs = []
        for threads in (1, 3):
            with thread_limit(threads):
                beliefs.append(fg.Propagation(graph, fg.Semiring.SUM).run(5).beliefs.tobytes())
        assert beliefs[0] == beliefs[1]


def test_the_kernels_exp_and_log_agree_with_numpy():
    powers = np.linspace(-699, 699, 2001)
    assert_allclose([elementary.exp(x) for x in powers], np.exp(powers), rtol=1e-12)
    assert_allclose([elementary.log(x) for x in np.exp(powers)], powers, rtol=1e-13, atol=1e-14)
    assert (elementary.exp(-np.inf), elementary.exp(0.0), elementary.log(0.0), elementary.log(1.0)) == (
        0,
        1,
        -np.inf,
        0,
    )
