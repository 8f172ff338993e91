"""Search for a best assignment where elimination alone is too wide: decimation, restarts and exact neighbourhoods."""

import numpy as np

from factorgraph.annealing import anneal, flat_score
from factorgraph.budget import Budget
from factorgraph.elimination import Elimination
from factorgraph.flat import Flat, count_states, incidence_of, only
from factorgraph.group import Semiring
from factorgraph.ordering import greedy_plan

_USUAL_WORK = 5e8
_WORK_PER_LINK = 400


class Search:
    """Improves possible assignments of a graph, and keeps them possible."""

    def __init__(self, flat: Flat, budget: Budget, random: np.random.Generator) -> None:
        self.flat, self.budget, self.random = flat, budget, random
        self.incidence, self.sizes = incidence_of(flat), np.diff(flat.starts)
        self._step_work = _WORK_PER_LINK * (int(flat.offsets[-1]) + 1000)
        self._sweep_work = 2 * int(self.sizes @ (5 + np.diff(self.incidence.bounds)))

    def best_from(self, starts: list[np.ndarray]) -> np.ndarray:
        """Descend from each start; then shake, descend again, and keep the best parts of old and new, to the end."""
        best = starts[0]
        for start in starts[1:]:
            best = self._fuse(best, start)
        best = current = self._descend(best)
        gap, failures = self._typical_gap(best), 0
        while not self._over():
            before = self._score(current)
            current = self._fuse(current, self._descend(self._shake(current, gap * 10 ** self.random.uniform(-1, 0))))
            failures = 0 if self._score(current) > before + 1e-9 else failures + 1
            if failures > 8:
                best = self._fuse(best, current)
                current, failures = self._descend(self._shake(best, 2 * gap)), 0
        return self._fuse(best, current)

    def _over(self) -> bool:
        return self.budget.over(_USUAL_WORK + 10 * self._step_work)

    def _score(self, assignment: np.ndarray) -> float:
        return flat_score(self.flat, self.incidence, assignment)

    def _conditionals(self, assignment: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return anneal(self.flat, self.incidence, assignment, np.zeros(1), self.random)

    def _typical_gap(self, assignment: np.ndarray) -> float:
        """The median cost of a variable's cheapest change, which sets the scale of temperatures."""
        logs = self._conditionals(assignment)[1]
        gaps = -np.maximum.reduceat(np.where(logs < -1e-9, logs, -np.inf), self.flat.starts[:-1])
        return float(np.median(gaps[gaps < np.inf])) if gaps.min() < np.inf else 1.0

    def _shake(self, assignment: np.ndarray, temperature: float) -> np.ndarray:
        """Anneal from this temperature, or, since zeros can trap single moves, re-solve under noise of that size."""
        if self.random.random() < 0.5:
            return self._resolve(assignment, np.ones(len(self.flat.unary), bool), temperature)
        sweeps = max(10, 4 * self._step_work // self._sweep_work)
        self.budget.spend(sweeps * self._sweep_work)
        return anneal(self.flat, self.incidence, assignment, np.linspace(temperature, 0, sweeps), self.random)[0]

    def _descend(self, assignment: np.ndarray) -> np.ndarray:
        """Re-solve neighbourhoods until two in a row bring nothing."""
        score, failures = self._score(assignment), 0
        while failures < 2 and not self._over():
            assignment = self._resolve(*self._shortlist(assignment))
            before, score = score, self._score(assignment)
            failures = 0 if score > before + 1e-9 else failures + 1
        return assignment

    def _shortlist(self, assignment: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A few promising states for each variable, so that variables with many states fit in a neighbourhood."""
        length = 2 ** self.random.integers(1, 5)
        if length >= self.sizes.max():
            return assignment, np.ones(len(self.flat.unary), bool)
        assignment, logs = self._conditionals(assignment)
        order = np.lexsort(
            [-logs * self.random.uniform(0.1, 1, len(logs)), np.repeat(self.flat.starts[:-1], self.sizes)]
        )
        allowed = only(self.flat, assignment)
        allowed[order[np.arange(len(logs)) - np.repeat(self.flat.starts[:-1], self.sizes) < length]] = True
        return assignment, allowed

    def _fuse(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The best mixture of two assignments."""
        return self._resolve(max(one, other, key=self._score), only(self.flat, one) | only(self.flat, other), bits=14)

    def _resolve(self, assignment: np.ndarray, allowed: np.ndarray, noise: float = 1e-12, bits: int = 9) -> np.ndarray:
        """Hold a random cutset at `assignment`, and give all the other variables their best allowed states."""
        flat, count = self.flat, len(assignment)
        sizes = count_states(flat, allowed)
        bits = max(bits, int(sizes.max()).bit_length())
        cut = self.random.random(count) * np.diff(self.incidence.bounds).clip(1) ** self.random.integers(3)
        plan = greedy_plan(flat, sizes, bits, self.random.random(count), cut)
        allowed = np.where(np.repeat(plan.ranks >= 0, self.sizes), allowed, only(flat, assignment))
        shaken = flat._replace(unary=flat.unary + noise * self.random.gumbel(size=len(flat.unary)))
        elimination = Elimination(shaken, allowed, plan, Semiring.MAX)
        self.budget.spend(self._step_work + elimination.work)
        return elimination.assignment()
