import pickle

import numpy as np
import pytest

import factorgraph as fg


@pytest.fixture
def graph():
    graph = fg.FactorGraph()
    graph.add_variables([2, 2, 3], ["a", ("b", 1), "c"])
    return graph


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda g: g.add_variable("a"), "Two variables"),
        (lambda g: g.add_variable(7), "taken for an id"),
        (lambda g: g.add_variables([2, 0]), "at least one state"),
        (lambda g: g.add_variables([2.5]), "whole numbers"),
        (lambda g: g.add_factor(["a", "z"], np.ones((2, 2))), "no variable 'z'"),
        (lambda g: g.add_factor(["a", "c"], np.ones((3, 2))), r"shape \(2, 3\)"),
        (lambda g: g.add_factor(["a", "a"], np.ones((2, 2))), "all different"),
        (lambda g: g.add_factor("a", [1, -1]), "negative"),
        (lambda g: g.add_unary("a", [0, np.nan]), "NaN"),
        (lambda g: g.add_unary(["a", "c"], [0, 0]), "differ in their number"),
        (lambda g: g.add(fg.Pairwise([[0, 2]], np.zeros((2, 2)))), "has 3 states"),
        (lambda g: g.add(fg.Pairwise([[0, -1]], np.zeros((2, 3)))), "no variable -1"),
        (lambda g: g.add(fg.Tables([[0, 1]], np.zeros((2, 2, 2)))), "do not fit"),
        (lambda g: g.add(fg.Or([[0, 1]], [1])), "twice"),
        (lambda g: g.add(fg.Parity([[0, 2]])), "binary"),
        (lambda g: g.add(fg.Parity([[0], []])), "one or more"),
        (lambda g: g.score([0, 0, 3]), "An assignment"),
        (lambda g: fg.marginals(g, {"a": 2}), "no state 2"),
        (lambda g: fg.marginals(g, method="fast"), "method"),
        (lambda g: fg.marginals(g, method="loopy", damping=1), "Damping"),
        (lambda g: fg.best_assignment(g, time_limit=0), "time limit"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(graph, mistake, cause):
    with pytest.raises(fg.GraphError, match=cause):
        mistake(graph)
    assert (len(graph), graph.groups, graph.unary.any()) == (3, [], False)


def test_names_and_ids_mix(graph):
    assert graph.ids([["a", ("b", 1)], [2, 0]]).tolist() == [[0, 1], [2, 0]]


def test_unary_potentials_add_up_and_survive_growth_and_pickling(graph):
    graph.add_unary(["a", "a"], [0, 1])
    for number in range(40):
        graph = pickle.loads(pickle.dumps(graph)) if number % 7 == 0 else graph
        graph.add_factor(graph.add_variable(f"x{number}"), [0, 1], log=True)
    assert graph.score([1] * 43) == 42


class Constant(fg.Group):
    def __len__(self):
        return 1

    def scopes(self):
        return np.zeros(2, int), np.zeros(0, int)

    def table(self, factor, starts, semiring):
        return np.array(5.0)

    def score(self, assignment):
        return 5.0

    messages = None


def test_a_factor_over_no_variables_is_a_constant(graph):
    graph.add(Constant())
    assert fg.log_partition(graph).log_z == pytest.approx(5 + np.log(12))
