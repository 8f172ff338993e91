"""Annealing on a simpler score, in which each explaining path has a fixed worth. It is what turns the hubs."""

from typing import NamedTuple

import numpy as np

from factorgraph.signed_or.index import Index, index_of
from jitkit import in_threads, inner, kernel
from knockon.published.rough import LANES, STATE, Rough

_HEAT = 1.5  # the first temperature, over the square root of the worth of an edge's paths
_LEAST_HEAT = 8.0
# A path's word is its worth in units << 8, plus its code: twice its invalid steps, and 1 if its sign is wrong.
_UNIT, _MOST_UNITS, _CODE = 1 / 64, 2**22, 255


class _Graph(NamedTuple):
    logs: np.ndarray
    through: Index  # the paths of each step
    ending: Index  # the paths that start or end at each gene where any does
    edges: Index  # the edges of each such gene


def heat_bath(rough: Rough, starts: list[np.ndarray], effort: float, rng: np.random.Generator) -> np.ndarray:
    """Heat and cool each of these annotations, and return the one that ends best.

    A path is worth its own reward, plus a part of its effect's bonus that falls quickly with the effect's other paths.
    """
    graph, steps, counts = _graph(rough), rough.group.steps, np.diff(rough.group.offsets)
    worth = rough.per_path + rough.bonus / counts * 0.7 ** ((counts - 1) ** 0.7)
    blank = np.repeat(np.clip(worth / _UNIT, 1, _MOST_UNITS).astype(np.int32) << 8, counts) | rough.group.classes
    hot = max(_LEAST_HEAT, _HEAT * np.sqrt(counts @ worth * steps.shape[1] / len(rough.edges)))
    size = 2 * LANES * (len(rough.edges) + len(graph.edges.offsets))
    noise, shifts = rng.gumbel(size=2 * size), rng.integers(size, size=(len(starts), rough.sweeps(effort)))

    def chain(number: int) -> tuple[float, np.ndarray]:
        states, words = np.argmax(starts[number][:, None] == STATE, axis=1), blank.copy()
        _spell(graph.through, states, words)
        for shift, heat in zip(shifts[number], np.linspace(hot, 0, shifts.shape[1] + 1)[1:], strict=True):
            _sweep(graph, states, words, heat, noise[shift : shift + size].reshape(-1, 2 * LANES))
        return rough.score(states, words & _CODE == 0), states

    return STATE[max(in_threads(chain, range(len(starts))), key=lambda end: end[0])[1]]


def _graph(rough: Rough) -> _Graph:
    steps, offsets, tails = rough.group.steps, rough.group.offsets, rough.ends.ravel()
    ones = steps[offsets[:-1]]  # An effect's paths all end at the same gene.
    targets = tails[ones[np.arange(len(ones)), (ones >= 0).sum(axis=1) - 1] ^ 1]
    termini = np.column_stack([tails[steps[:, 0]], targets.repeat(np.diff(offsets))])
    used = np.zeros(tails.max() + 1, bool)
    used[termini] = True
    number = np.where(used, np.cumsum(used) - 1, -1).astype(np.int32)
    return _Graph(rough.logs, rough.through, *(index_of(number[each], used.sum()) for each in (termini, rough.ends)))


@inner
def _worth(paths: Index, key: int, words: np.ndarray, invalid: int) -> tuple[float, float]:
    """The worth of the paths with this many invalid steps: those whose sign is right, and those whose sign is wrong."""
    right = wrong = 0
    for index in range(np.uint64(paths.offsets[key]), np.uint64(paths.offsets[key + 1])):
        word = words[paths.rows[index]]
        right += word >> 8 if word & _CODE == 2 * invalid else 0
        wrong += word >> 8 if word & _CODE == 2 * invalid + 1 else 0
    return right * _UNIT, wrong * _UNIT


@inner
def _change(paths: Index, key: int, words: np.ndarray, flip: int, invalid: int) -> None:
    """Flip the paths' signs or not, and add to their invalid steps."""
    for index in range(np.uint64(paths.offsets[key]), np.uint64(paths.offsets[key + 1])):
        words[paths.rows[index]] = (words[paths.rows[index]] ^ flip) + 2 * invalid


@kernel(_nrt=False)
def _spell(through: Index, states: np.ndarray, words: np.ndarray) -> None:
    """Enter the edges' states in words that hold none yet."""
    for step in range(2 * len(states)):
        _change(through, step, words, states[step >> 1] & 1, int(states[step >> 1] >> 1 != step & 1))


@kernel(_nrt=False)
def _sweep(graph: _Graph, states: np.ndarray, words: np.ndarray, heat: float, noise: np.ndarray) -> None:
    """Draw each edge's state, and then whether to flip every sign at each gene, with weights exp(score / heat).

    The draw is the best score once Gumbel `noise` is added. A gene's flip leaves the paths through it as they are.
    """
    for edge in range(len(states)):
        old, new, top = states[edge], states[edge], -np.inf
        for lane in range(LANES):
            kept = flipped = 0.0
            if lane < 2:
                kept, flipped = _worth(graph.through, 2 * edge + lane, words, int(lane != old >> 1))
            for state, worth in (2 * lane + (old & 1), kept), (2 * lane + 1 - (old & 1), flipped):
                score = graph.logs[edge, state] + worth + heat * noise[edge, state]
                new, top = state if score > top else new, max(top, score)
        for lane in range(2 if new != old else 0):
            _change(graph.through, 2 * edge + lane, words, (new ^ old) & 1, (lane != new >> 1) - (lane != old >> 1))
        states[edge] = new
    for gene in range(len(graph.edges.offsets) - 1):
        kept, flipped = _worth(graph.ending, gene, words, 0)
        edges, draws = graph.edges.rows[graph.edges.offsets[gene] : graph.edges.offsets[gene + 1]], noise[-1 - gene]
        for edge in edges:
            flipped += graph.logs[edge, states[edge] ^ 1] - graph.logs[edge, states[edge]]
        if flipped + heat * draws[0] > kept + heat * draws[1]:
            _change(graph.ending, gene, words, 1, 0)
            for edge in edges:
                states[edge] ^= 1
