"""What each pair, and each path, says about the states of one edge."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_expit, logit

from factorgraph import Semiring
from knockon.annotation import DIRECTION, SIGN, STATES, Annotation, possible
from knockon.candidates import Finder
from knockon.pairs import Pairs, modelled_pairs, significant_pairs
from knockon.progress import track
from knockon.result import Result
from knockon.tracing import Trace

CERTAIN = 30  # log odds beyond which a probability is too near 1 to tell
UNDERFLOW = -745  # the log belief of a state that is allowed, but whose probability rounded to 0


class Votes(NamedTuple):
    """Natural logs in favour of each of the edge's states, against its absence."""

    pairs: Pairs  # those with a path through the edge
    of_pairs: np.ndarray  # (pairs, STATES)
    pair: np.ndarray  # for each path through the edge, its pair
    steps: np.ndarray
    of_paths: np.ndarray  # (paths, STATES), each given its pair's other paths
    carries: np.ndarray  # the probability that the path is on


def votes(result: Result, edge: int) -> Votes:
    """Under the calibrated model, the messages to the edge. Under the published one, changes of the score."""
    finder = result.finder
    pairs, counts = _pairs_through(finder, modelled_pairs(result.study, finder.options), edge)
    found = []
    for part, candidates in track(finder.blocks(pairs, counts), "Tracing paths"):
        offsets, steps = candidates.paths
        path, place = np.nonzero(steps >> 1 == edge)
        pair = np.searchsorted(offsets, path, "right") - 1
        traced, of_paths = result.trace(candidates), np.zeros((len(path), STATES))
        if result.model.semiring is Semiring.MAX:
            _hear_once(result, traced)
        lane = 1 + 2 * (steps[path, place, None] & 1) + np.arange(2)
        np.put_along_axis(of_paths, lane, traced.messages.logs()[path, place], axis=1)
        if result.model.semiring is Semiring.MAX:
            of_pairs = _score_changes(result, traced, edge)
        else:
            of_pairs = np.zeros((len(candidates.pairs), STATES))
            np.add.at(of_pairs, pair, of_paths)
        found.append((of_pairs, pair + part.start, steps[path], of_paths, traced.on[path].sum(axis=1, dtype=float)))
    return Votes(pairs, *map(np.concatenate, zip(*found, strict=True)))


def prior(result: Result, edge: int) -> np.ndarray:
    """The log weight of each state before any pair is heard."""
    graph = result.model.graph(result.finder.find(significant_pairs(result.study)[:0]))
    own = graph.unary[graph.slots(edge)]
    return np.pad(own, (0, STATES - len(own)), constant_values=-np.inf)


def reported(annotation: Annotation, edge: int, allowed: np.ndarray) -> np.ndarray:
    """Log beliefs that give the probabilities of edges.tsv. Where one is too near 0 or 1, propagation says how near."""
    beliefs = np.where(allowed, np.maximum(annotation.beliefs[edge], UNDERFLOW), -np.inf)
    logs = np.zeros(STATES)
    for yes, no, chance in [
        (SIGN > 0, SIGN < 0, annotation.p_activating[edge]),
        (DIRECTION > 0, DIRECTION < 0, annotation.p_forward[edge]),
        (SIGN != 0, SIGN == 0, annotation.p_present[edge]),
    ]:
        odds = logit(chance)
        if abs(odds) > CERTAIN:
            held = np.logaddexp.reduce(beliefs[yes]) - np.logaddexp.reduce(beliefs[no])
            odds = max(held, CERTAIN) if odds > 0 else min(held, -CERTAIN)
        logs[yes] += log_expit(odds)
        logs[no] += log_expit(-odds)
    return logs


def _hear_once(result: Result, traced: Trace) -> None:
    beliefs = result.annotation.beliefs[possible(result.study.network.is_pp)]
    traced.messages.sweep(beliefs, np.zeros(len(beliefs)), 0.0)


def _score_changes(result: Result, traced: Trace, edge: int) -> np.ndarray:
    """Each pair's score with the edge in each state and the other edges as annotated, less that with it absent."""
    assignment, scores = result.annotation.state.copy(), []
    for assignment[edge] in range(STATES):
        scores.append(traced.factors.scores(assignment))
    return np.column_stack(scores) - scores[0][:, None]


def _pairs_through(finder: Finder, pairs: Pairs, edge: int) -> tuple[Pairs, np.ndarray]:
    """The pairs that have a path through the edge, and their numbers of paths."""
    pairs = pairs[np.flatnonzero(_within_reach(finder, pairs, edge))]
    counts, crossing = finder.count(pairs), np.zeros(len(pairs), bool)
    for part, (offsets, steps) in ((part, found.paths) for part, found in finder.blocks(pairs, counts)):
        crossing[part][np.searchsorted(offsets, np.nonzero(steps >> 1 == edge)[0], "right") - 1] = True
    return pairs[crossing], counts[crossing]


def _within_reach(finder: Finder, pairs: Pairs, edge: int) -> np.ndarray:
    """Whether a walk of the allowed length crosses the edge on its way from each pair's perturbed genes to its gene."""
    graph, longest, is_pp = finder.graph, finder.max_length, finder.study.network.is_pp[edge]
    every, last = graph.leaving.steps, graph.ending.steps
    near = np.zeros(len(pairs), bool)
    for step in range(2 * edge, 2 * edge + 1 + is_pp):
        before = _distances(graph.nodes, graph.tail[step], graph.head[every], graph.tail[every], longest)
        onward = _distances(graph.nodes, graph.head[step], graph.tail[every], graph.head[every], longest)
        after = np.full(graph.nodes, longest, np.int8)
        after[graph.head[step]] = longest if is_pp else 0
        np.minimum.at(after, graph.head[last], onward[graph.tail[last]] + 1)
        origins = np.array([before[list(each.genes)].min() for each in pairs.experiments], np.int8)
        near |= origins[pairs.experiment] + after[pairs.gene] < longest
    return near


def _distances(nodes: int, start: int, tails: np.ndarray, heads: np.ndarray, longest: int) -> np.ndarray:
    """The fewest steps from `start` to each node, or `longest` if that is less."""
    distances = np.full(nodes, longest, np.int8)
    distances[start] = 0
    for distance in range(1, longest):
        np.minimum.at(distances, heads[distances[tails] == distance - 1], distance)
    return distances
