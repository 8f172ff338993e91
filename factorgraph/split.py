"""A graph with its evidence, split into the components that elimination can solve and those that it cannot."""

import numpy as np

from factorgraph.budget import Budget
from factorgraph.consistency import Decimation, prune
from factorgraph.elimination import Elimination
from factorgraph.errors import ContradictionError, IntractableError
from factorgraph.flat import Stack, count_states, flatten, incidence_of, restrict, small_tables
from factorgraph.graph import FactorGraph
from factorgraph.group import Semiring
from factorgraph.planning import MOST_ENTRIES, exact_plan
from factorgraph.search import Search
from factorgraph.tables import Tables

_ENTRIES_PER_SECOND = 3e7
_USUAL_DECIMATION_WORK = 5e9


class Pruned:
    """A graph as small tables, less the states that zeros rule out. Arrays include the kinds' added variables.

    Attributes:
        allowed: The flat mask of the states that are left.
    """

    def __init__(self, graph: FactorGraph, evidence: np.ndarray, semiring: Semiring) -> None:
        self.graph = graph
        starts, self.stacks = small_tables(graph, semiring)
        self.flat = flatten(starts, graph.unary + evidence, self.stacks)
        self.incidence = incidence_of(self.flat)
        self.allowed, wiped = prune(self.flat, self.incidence)
        if wiped >= 0:
            raise self._contradiction(wiped)

    def tables(self) -> FactorGraph:
        """A graph of nothing but tables, with the same Z."""
        return _graph_of(self.flat.starts, np.where(self.allowed, self.flat.unary, -np.inf), self.stacks)

    def _contradiction(self, variable: int) -> ContradictionError:
        """Blames a variable of the graph: a kind's added variable passes the blame to one beside it."""
        for scopes, _ in self.stacks:
            if variable >= len(self.graph):
                variable = scopes[(scopes == variable).any(axis=1)].min(initial=variable)
        return ContradictionError(self.graph.name(variable))


class Split(Pruned):
    """Eliminates every component that fits.

    Attributes:
        hard, hard_states: Which variables, and which states, lie in components that are too wide.
        easy: The elimination of all the others.
    """

    def __init__(self, graph: FactorGraph, evidence: np.ndarray, semiring: Semiring, budget: Budget) -> None:
        super().__init__(graph, evidence, semiring)
        self.budget, flat = budget, self.flat
        most_entries = min(MOST_ENTRIES, _ENTRIES_PER_SECOND * max(budget.time_limit or np.inf, 0.1))
        plan, self.hard = exact_plan(flat, self.incidence, count_states(flat, self.allowed), most_entries)
        self.hard_states = np.repeat(self.hard, np.diff(flat.starts))
        self.easy = Elimination(flat, self.allowed & ~self.hard_states, plan, semiring)
        for impossible in self.easy.impossible:
            raise self._contradiction(impossible)

    def best_assignment(self, guides: list[np.ndarray], random: np.random.Generator) -> np.ndarray:
        """The easy components' best assignment, and a search of the hard ones that starts from flat beliefs."""
        flat, assignment = self.flat, self.easy.assignment()
        if self.hard.any():
            allowed = self.allowed & self.hard_states
            allowed[(flat.starts[:-1] + assignment)[~self.hard]] = True
            small, slots = restrict(flat, allowed)[0], np.flatnonzero(allowed)
            search = Search(small, self.budget, random)
            decimation = Decimation(small, search.incidence)
            starts = [
                self._possible(decimation, np.append(guide, np.zeros(len(allowed) - len(guide)))[slots], random)
                for guide in guides
            ]
            assignment = slots[small.starts[:-1] + search.best_from(starts)] - flat.starts[:-1]
        return assignment[: len(self.graph)]

    def hard_part(self) -> FactorGraph:
        """A graph of tables whose Z is what `easy.total` lacks. The other variables keep one state, of weight 1."""
        unary = np.where(self.hard_states & self.allowed, self.flat.unary, -np.inf)
        firsts = self.flat.starts[:-1]
        live = np.flatnonzero(self.allowed)
        unary[live[np.searchsorted(live, firsts[~self.hard])]] = 0
        stacks = []
        for scopes, logs in self.stacks:
            kept = self.hard[scopes].any(axis=1)
            stacks.append((scopes[kept], logs[kept] if logs.ndim > scopes.shape[1] else logs))
        return _graph_of(self.flat.starts, unary, stacks)

    def _possible(self, decimation: Decimation, beliefs: np.ndarray, random: np.random.Generator) -> np.ndarray:
        while (assignment := decimation.attempt(beliefs)) is None:
            if decimation.refuted >= 0:
                raise self._contradiction(decimation.refuted)
            if (
                self.budget.late()
                if self.budget.time_limit
                else decimation.work > _USUAL_DECIMATION_WORK * self.budget.effort
            ):
                raise IntractableError(
                    "No possible assignment was found, and there may be none. Allow more time or effort."
                )
            beliefs = np.maximum(beliefs, -10) + random.gumbel(size=len(beliefs))
        return assignment


def _graph_of(starts: np.ndarray, unary: np.ndarray, stacks: list[Stack]) -> FactorGraph:
    graph = FactorGraph()
    graph.add_variables(np.diff(starts))
    graph.unary[:] = unary
    graph.groups.extend(Tables(*stack) for stack in stacks)
    return graph
