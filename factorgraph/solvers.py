"""The four questions: best assignment, marginals, max-marginals and log Z.

All take the same options:

    evidence: Observed states, from variables to states, each by name or number.
    method: "auto" eliminates the components that are narrow enough and propagates in the rest; "exact" raises
        `IntractableError` instead; "loopy" propagates everywhere, and builds no table unless what it decodes
        is impossible.
    start: An earlier result on this graph, whose messages are taken over.
    time_limit: Seconds, checked between steps. Without one, work is counted, and results repeat exactly.
    max_sweeps, damping, tolerance: As in `Propagation.run`.
    progress: Called with no arguments after each step.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from factorgraph.bethe import bethe_log_z
from factorgraph.budget import Budget
from factorgraph.errors import GraphError, IntractableError
from factorgraph.graph import Evidence, FactorGraph
from factorgraph.group import FLOOR, Semiring
from factorgraph.loopy import polish, reinforce
from factorgraph.propagation import Propagation
from factorgraph.result import Result
from factorgraph.split import Pruned, Split

Method = Literal["auto", "exact", "loopy"]


class Options(TypedDict, total=False):
    """The keywords that every solver takes."""

    method: Method
    start: Result | ArrayLike | None
    time_limit: float | None
    max_sweeps: int
    damping: float
    tolerance: float
    progress: Callable[[], Any] | None


def best_assignment(
    graph: FactorGraph,
    evidence: Evidence | None = None,
    *,
    effort: float = 1.0,
    seed: int = 0,
    **options: Unpack[Options],
) -> Result:
    """The assignment with the highest score that can be found. It is never an impossible one.

    `effort` scales the search. `start` may also be an assignment, which the result is then at least as good as.
    """
    options.setdefault("max_sweeps", 50)
    job, random = _Job(graph, evidence, Semiring.MAX, effort, **options), np.random.default_rng(seed)
    split = job.split()
    if split and not split.hard.any():
        assignment = split.best_assignment([], random)
        return Result(graph, exact=True, assignment=assignment, score=graph.score(assignment))
    start = job.start.assignment if isinstance(job.start, Result) else job.start
    guides = [] if start is None or not np.size(start) else [_guide(graph, start) + job.observed]
    propagation = job.propagate(share=0.25)
    converged = propagation.converged
    guides += [propagation.beliefs.copy(), reinforce(propagation, job.budget, random)]
    if split:
        assignment = split.best_assignment(guides, random)
    else:
        assignment = max((graph.best_states(guide) for guide in guides), key=graph.score)
    assignment = polish(graph, job.observed, assignment, job.budget, random)
    if (score := graph.score(assignment)) == -np.inf:
        assignment = Split(graph, job.observed, Semiring.MAX, job.budget).best_assignment(guides, random)
        score = graph.score(assignment)
    return Result(graph, False, converged, propagation.sweeps, assignment, score, propagation=propagation)


def marginals(graph: FactorGraph, evidence: Evidence | None = None, **options: Unpack[Options]) -> Result:
    """The probability of each state of each variable."""
    result = _beliefs(_Job(graph, evidence, Semiring.SUM, **options))
    return replace(result, values=graph.normalised(result.values))


def max_marginals(graph: FactorGraph, evidence: Evidence | None = None, **options: Unpack[Options]) -> Result:
    """For each state of each variable, the best score with that state less the best score of all."""
    return _beliefs(_Job(graph, evidence, Semiring.MAX, **options))


def log_partition(graph: FactorGraph, evidence: Evidence | None = None, **options: Unpack[Options]) -> Result:
    """The natural log of the sum of the product of all factors. Where it is not exact, it is the Bethe estimate."""
    job = _Job(graph, evidence, Semiring.SUM, **options)
    split = job.split()
    if split and not split.hard.any():
        return Result(graph, exact=True, log_z=split.easy.total)
    rest, known = (
        (split.hard_part(), split.easy.total) if split else (Pruned(graph, job.observed, Semiring.SUM).tables(), 0.0)
    )
    propagation = job.settle(Propagation(rest, Semiring.SUM))
    return Result(graph, False, propagation.converged, propagation.sweeps, log_z=known + bethe_log_z(propagation))


def _guide(graph: FactorGraph, assignment: ArrayLike) -> np.ndarray:
    """Flat beliefs that prefer this assignment."""
    logs = np.full(len(graph.unary), -1.0)
    logs[graph.starts[:-1] + graph.checked(assignment)] = 0
    return np.where(graph.unary > -np.inf, logs, -np.inf)


def _beliefs(job: "_Job") -> Result:
    split, count = job.split(), len(job.observed)
    if split and not split.hard.any():
        return Result(job.graph, exact=True, values=split.easy.beliefs()[:count])
    propagation = job.propagate()
    beliefs = np.where(propagation.beliefs > FLOOR / 2, propagation.beliefs, -np.inf)
    if split:
        beliefs = np.where(split.hard_states[:count], beliefs, split.easy.beliefs()[:count])
    elif job.graph.score(propagation.decode()) == -np.inf:
        with suppress(IntractableError):  # Messages stay finite, so it takes pruning to prove a contradiction.
            Pruned(job.graph, job.observed, job.semiring)
    return Result(job.graph, False, propagation.converged, propagation.sweeps, values=beliefs, propagation=propagation)


class _Job:
    """One call's options, checked, and the steps that the solvers share."""

    def __init__(
        self,
        graph: FactorGraph,
        evidence: Evidence | None,
        semiring: Semiring,
        effort: float = 1.0,
        *,
        method: Method = "auto",
        start: Result | ArrayLike | None = None,
        time_limit: float | None = None,
        max_sweeps: int = 1000,
        damping: float = 0.5,
        tolerance: float = 1e-6,
        progress: Callable[[], Any] | None = None,
    ) -> None:
        if method not in ("auto", "exact", "loopy"):
            raise GraphError(f"The method must be 'auto', 'exact' or 'loopy', not {method!r}.")
        self.graph, self.semiring, self.method, self.start = graph, semiring, method, start
        self.max_sweeps, self.damping, self.tolerance = max_sweeps, damping, tolerance
        self.budget, self.observed = Budget(effort, time_limit, progress), graph.evidence_logs(evidence)

    def split(self) -> Split | None:
        """The exact part of the work, unless all is left to propagation."""
        if self.method == "loopy":
            return None
        try:
            split = Split(self.graph, self.observed, self.semiring, self.budget)
        except IntractableError:
            if self.method == "exact":
                raise
            return None
        if self.method == "exact" and split.hard.any():
            raise IntractableError("The graph is too wide for exact elimination. Use method='auto'.")
        self.observed = np.where(split.allowed[: len(self.observed)], 0, -np.inf)
        return split

    def propagate(self, share: float = 1.0) -> Propagation:
        """Propagate with the evidence, from the messages of `start` if they fit."""
        earlier = self.start.propagation if isinstance(self.start, Result) else None
        warm = earlier is not None and earlier.fits(self.graph, self.semiring)
        propagation = earlier if earlier and warm else Propagation(self.graph, self.semiring)
        propagation.bias[:], propagation.sweeps = self.observed, 0
        return self.settle(propagation, share)

    def settle(self, propagation: Propagation, share: float = 1.0) -> Propagation:
        """Sweep until the messages settle, or the sweeps or this share of the time run out."""
        for _ in propagation.sweeping(self.max_sweeps, self.damping, self.tolerance):
            self.budget.spend()
            if self.budget.late(share):
                break
        return propagation
