"""From probabilities to calls, submodels and one joint annotation."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from factorgraph import best_assignment
from factorgraph.arrays import offsets_of
from knockon.annotation import DIRECTION, SIGN, Annotation, edge_graph, possible
from knockon.calibrated.flips import flip_chances, with_flips
from knockon.calibrated.learning import Learner
from knockon.parts import in_parts
from knockon.study import Network

DIRECT_VOTE = 0.3
PLAUSIBLE = 0.1  # the joint annotation uses only states that are at least this probable
FULL_SEARCH_PATHS = 2_000  # beyond this many plausible paths, its search is cut down
TINY = 1e-300


class Solution(NamedTuple):
    """Where one run of propagation ended."""

    beliefs: np.ndarray  # (edges, STATES) probabilities
    flips: np.ndarray  # for each gene, from `flip_chances`
    priors: np.ndarray  # (edges, STATES), pooled over each sender's edges in this solution
    detours: np.ndarray  # the rows of `Detours.reach`
    unsettled: int

    @classmethod
    def of(cls, learner: Learner, sweeps: int) -> Self:
        beliefs, detours, unsettled = learner.finish(sweeps)
        return cls(beliefs, flip_chances(learner, beliefs), learner.model.priors.copy(), detours, unsettled)


def consensus(network: Network, solutions: list[Solution]) -> tuple[np.ndarray, Solution]:
    """The solutions' mean probabilities, and the solution that is nearest to them.

    Rival routes and sign versions do not average into one picture, so questions about paths are put to that solution.
    """
    each = np.array([with_flips(network, solution.beliefs, solution.flips) for solution in solutions])
    mean = each.mean(axis=0)
    return mean, solutions[np.square(each - mean).sum(axis=(1, 2)).argmin()]


def decode(learner: Learner, mean: np.ndarray, typical: Solution, direct: np.ndarray) -> tuple[Annotation, float]:
    """The annotation and its joint score, from the `consensus` and the beliefs that `direct` paths alone gave."""
    network, needed = learner.model.finder.study.network, learner.model.finder.options.call_probability
    probabilities = _with_direct_vote(network, mean, direct)
    beliefs = with_flips(network, typical.beliefs, typical.flips.round())

    present, activating, forward = (
        probabilities[:, chosen].sum(axis=1) for chosen in (SIGN != 0, SIGN > 0, DIRECTION > 0)
    )
    sign, direction = (
        (share >= needed).astype(np.int8) - (present - share >= needed) for share in (activating, forward)
    )
    agrees = ((sign[:, None] == 0) | (sign[:, None] == SIGN)) & (
        (direction[:, None] == 0) | (direction[:, None] == DIRECTION)
    )
    state, score = _joint(
        learner, agrees & (probabilities >= PLAUSIBLE * (probabilities * agrees).max(axis=1, keepdims=True)), beliefs
    )
    with np.errstate(divide="ignore"):
        logs = np.log(beliefs / beliefs.max(axis=1, keepdims=True))
    annotation = Annotation(
        state=state,
        beliefs=logs,
        sign=sign,
        direction=np.where(network.is_pp, direction, np.int8(1)),
        p_present=np.minimum(present, 1),
        p_activating=(activating + TINY) / (present + 2 * TINY),
        p_forward=np.where(network.is_pp, (forward + TINY) / (present + 2 * TINY), 1),
        submodel=_submodels(network, typical.flips, (present >= needed) & (sign == 0), needed),
    )
    return annotation, score


def _with_direct_vote(network: Network, probabilities: np.ndarray, direct: np.ndarray) -> np.ndarray:
    """Let the model of direct paths alone have a say in each pd edge's sign.

    Longer paths give a last edge many votes that are really one: its target's co-expression with the regulon.
    """
    signs = (probabilities + DIRECT_VOTE * direct)[:, 1:] + TINY * possible(network.is_pp)[:, 1:]
    voted = probabilities[:, 1:].sum(axis=1, keepdims=True) * signs / signs.sum(axis=1, keepdims=True)
    return np.where(network.is_pp[:, None], probabilities, np.column_stack([probabilities[:, 0], voted]))


def _joint(learner: Learner, allowed: np.ndarray, beliefs: np.ndarray) -> tuple[np.ndarray, float]:
    """The best annotation that max-product finds among the `allowed` states."""
    finder, factors = learner.model.finder, learner.factors
    network = finder.study.network
    graph = edge_graph(network.is_pp, np.where(allowed, np.log(learner.model.priors + TINY), -np.inf))

    usable = np.zeros(2 * len(learner.run.graph) + 1, bool)  # by step, with no detour, and last the padding
    usable[: 2 * len(network)], usable[-1] = (allowed[:, 1::2] | allowed[:, 2::2]).ravel(), True

    def plausible(part: slice) -> np.ndarray:
        return part.start + np.flatnonzero(np.logical_and.reduce([usable[each] for each in factors.steps[part].T]))

    kept = np.concatenate([np.empty(0, int), *in_parts(plausible, len(factors.steps))])
    counts = np.diff(np.searchsorted(kept, factors.offsets))
    left = {"steps": factors.steps[kept], "classes": factors.classes[kept], "tables": factors.tables[counts > 0]}
    graph.add(replace(factors, offsets=offsets_of(counts[counts > 0]), **left))

    effort = 0.25 * finder.options.effort * min(1, np.sqrt(FULL_SEARCH_PATHS / max(1, len(kept))))
    start = np.where(allowed, beliefs + TINY, 0).argmax(axis=1)
    best = best_assignment(graph, method="loopy", start=start, effort=effort, seed=finder.options.seed, max_sweeps=8)
    return best.assignment, best.score


def _submodels(network: Network, flips: np.ndarray, undecided: np.ndarray, needed: float) -> np.ndarray:
    """Group the undecided edges by the gene whose flip leaves them so. Deleting that gene would settle the group."""
    doubt = np.minimum(flips, 1 - flips)
    gene = np.where(doubt[network.source] >= doubt[network.target], network.source, network.target)
    members = undecided & (doubt[gene] > (1 - needed) / 2)
    _, group, sizes = np.unique(gene[members], return_inverse=True, return_counts=True)
    submodel = np.zeros(len(network), np.int32)
    submodel[members] = 1 + np.argsort(np.argsort(-sizes, kind="stable"))[group]
    return submodel
