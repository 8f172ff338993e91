import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose

import factorgraph as fg
from tests.factorgraph import oracles

TIGHT = {"tolerance": 1e-11}
CONDITIONS = pytest.mark.parametrize(("zeros", "scale"), [(0, 1), (0.25, 1), (0, 400), (0.25, 400)])


def check_answers(graph, joint, evidence, **options):
    best = fg.best_assignment(graph, evidence, **options)
    assert best.score == pytest.approx(joint.max()) == joint[tuple(best.assignment)]
    assert_allclose(fg.marginals(graph, evidence, **options).values, oracles.true_marginals(joint), atol=1e-5)
    assert_allclose(fg.max_marginals(graph, evidence, **options).values, oracles.true_max_marginals(joint), atol=1e-5)
    assert fg.log_partition(graph, evidence, **options).log_z == pytest.approx(oracles.true_log_z(joint), abs=1e-5)
    return best


@pytest.fixture
def narrow(monkeypatch):
    """Lets elimination solve only components whose tables have at most eight entries."""
    monkeypatch.setattr("factorgraph.planning.MOST_BITS", 3.0)


@CONDITIONS
def test_on_trees_loopy_propagation_equals_brute_force(zeros, scale):
    for seed in range(25):
        graph, joint = oracles.random_tree(np.random.default_rng(seed), zeros, scale)
        if joint.max() > -np.inf:
            best = check_answers(graph, joint, {}, method="loopy", max_sweeps=300, **TIGHT)
            assert best.converged and not best.exact


@CONDITIONS
def test_elimination_equals_brute_force_or_finds_the_contradiction(zeros, scale):
    for seed in range(30):
        random = np.random.default_rng(seed)
        model = oracles.random_loopy(random, zeros, scale)
        evidence = {int(variable): int(random.integers(2)) for variable in random.choice(6, seed % 3)}
        joint = oracles.observe(model, evidence)
        if joint.max() > -np.inf:
            assert check_answers(model.graph, joint, evidence).exact
            continue
        for solve in (fg.best_assignment, fg.marginals, fg.max_marginals, fg.log_partition):
            with pytest.raises(fg.ContradictionError) as error:
                solve(model.graph, evidence)
            assert error.value.variable in range(10)


@pytest.mark.parametrize("method", ["auto", "loopy"])
def test_an_inexact_assignment_is_possible_and_fits_the_evidence(narrow, method):
    best = []
    for seed in range(40):
        model = oracles.random_loopy(np.random.default_rng(seed), zeros=0.2)
        joint = oracles.observe(model, {0: 1})
        if joint.max() == -np.inf:
            with pytest.raises(fg.ContradictionError):
                fg.best_assignment(model.graph, {0: 1}, method=method, effort=0.01)
            continue
        result = fg.best_assignment(model.graph, {0: 1}, method=method, effort=0.01)
        assert -np.inf < joint[tuple(result.assignment)] == pytest.approx(result.score)
        best += [] if result.exact else [result.score == pytest.approx(joint.max())]
    assert len(best) > 10
    assert np.mean(best) >= (1 if method == "auto" else 0.7)


def test_search_finds_the_optimum_of_a_frustrated_grid(request):
    graph = oracles.grid(14, 2, np.random.default_rng(0), coupling=2)
    proven = fg.best_assignment(graph, method="exact")
    request.getfixturevalue("narrow")
    found, again = (fg.best_assignment(graph, effort=0.1) for _ in range(2))
    assert not found.exact
    assert found.score == pytest.approx(proven.score)
    assert found.assignment.tolist() == again.assignment.tolist()


def test_a_narrow_component_is_exact_beside_a_wide_one(narrow):
    random = np.random.default_rng(1)
    model = oracles.start_model(random, [2, 2, 2, 4, 4, 4, 2])
    for scope in [[0, 1], [1, 2], [0, 2], [3, 4], [4, 5], [5, 6], [2, 6]]:
        oracles.add_random_table(model, random, scope, scale=2)
    # The evidence cuts a triangle, on which propagation is wrong, from a chain of large tables, on which it is right.
    assert not check_answers(model.graph, oracles.observe(model, {6: 1}), {6: 1}, **TIGHT).exact
    with pytest.raises(fg.IntractableError):
        fg.marginals(model.graph, method="exact")


def test_a_lattice_too_wide_for_a_greedy_order_is_swept(monkeypatch):
    monkeypatch.setattr("factorgraph.planning.MOST_BITS", 17.0)
    assert fg.log_partition(oracles.grid(16, 2, np.random.default_rng(0))).exact


def test_backtracking_solves_a_hard_sudoku():
    clues = "800000000003600000070090200050007000000045700000100030001000068008500010090000400"
    graph = fg.FactorGraph()
    cells = graph.add_variables(np.full((9, 9), 9))
    houses = np.concatenate([cells, cells.T, cells.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)])
    pairs = np.unique(houses[:, np.transpose(np.triu_indices(9, 1))].reshape(-1, 2), axis=0)
    graph.add(fg.Pairwise(pairs, np.where(np.eye(9), -np.inf, 0)))
    evidence = {cell: int(clue) - 1 for cell, clue in enumerate(clues) if clue != "0"}
    result = fg.best_assignment(graph, evidence, effort=0.2)
    assert np.all(np.sort(result[houses]) == np.arange(9))
    assert all(result[cell] == state for cell, state in evidence.items())


@pytest.mark.parametrize("method", ["auto", "loopy"])
@pytest.mark.parametrize("solve", [fg.best_assignment, fg.marginals, fg.max_marginals, fg.log_partition])
def test_a_contradiction_names_its_variable(solve, method):
    graph = fg.FactorGraph()
    graph.add_variables([2, 2, 2], ["idle", "switch", "lamp"])
    graph.add_factor(["switch", "lamp"], np.eye(2))
    with pytest.raises(fg.ContradictionError, match=r"'switch'|'lamp'"):
        solve(graph, {"switch": 0, "lamp": 1}, method=method)


@pytest.mark.parametrize("method", ["auto", "loopy"])
def test_an_empty_graph_and_empty_groups_have_answers(method):
    graph = fg.FactorGraph()
    for group in [fg.Pairwise([], np.zeros((2, 3))), fg.Pairwise([], np.zeros((2, 2))), fg.Or([], []), fg.Parity([])]:
        graph.add(group)
    assert fg.best_assignment(graph, method=method).score == fg.log_partition(graph, method=method).log_z == 0
    graph.add_variables([1, 4])
    assert fg.marginals(graph, method=method).values.tolist() == pytest.approx([1, 0.25, 0.25, 0.25, 0.25])


def test_a_warm_start_saves_sweeps_and_forgets_the_old_evidence():
    graph = oracles.grid(6, 3, np.random.default_rng(0), coupling=0.5)
    graph.add_factor([0, 35], np.eye(3))
    first = fg.marginals(graph, {0: 1}, method="loopy")
    kept = first.values.copy()
    again = fg.marginals(graph, {0: 1}, method="loopy", start=first)
    assert again.sweeps < 3 < first.sweeps
    changed = fg.marginals(graph, {0: 2}, method="loopy", start=again)
    assert_allclose(changed.values, fg.marginals(graph, {0: 2}, method="loopy").values, atol=1e-4)
    assert changed[35].tolist() == [0, 0, 1]
    assert np.array_equal(first.values, kept)


def test_a_best_assignment_is_no_worse_than_its_start():
    graph = oracles.grid(10, 2, np.random.default_rng(3), coupling=4)
    proven = fg.best_assignment(graph)
    assert fg.best_assignment(graph, method="loopy").score < proven.score
    assert fg.best_assignment(graph, method="loopy", start=proven).score == proven.score


def test_a_result_is_frozen_and_admits_not_converging():
    result = fg.marginals(oracles.grid(6, 2, np.random.default_rng(0)), method="loopy", max_sweeps=2)
    assert (result.exact, result.converged, result.sweeps) == (False, False, 2)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.exact = True
    with pytest.raises(ValueError, match="read-only"):
        result.values[0] = 1


class Opaque(fg.SoftOr):
    """A kind that cannot be tabulated, and whose own search proposes a fixed assignment."""

    as_tables = fg.Group.as_tables
    proposal = None

    def table(self, *_):
        raise AssertionError

    def improve(self, assignment, unary, starts, effort, seed):
        self.unary = unary
        return self.proposal


@pytest.mark.parametrize("method", ["auto", "loopy"])
@pytest.mark.parametrize("proposal", [0, 1])
def test_a_kinds_own_search_sees_the_other_groups_and_is_kept_only_if_no_worse(method, proposal):
    graph = fg.FactorGraph()
    variables = graph.add_variables([2] * 200)
    graph.add(fg.Pairwise(variables.reshape(-1, 2), [[0, 0], [0, 3]]))
    kind = graph.add(Opaque([variables], -1))
    kind.proposal = np.full(200, proposal)
    assert fg.best_assignment(graph, method=method).score == 300
    assert kind.unary.tolist() == [0, 3] * 200
