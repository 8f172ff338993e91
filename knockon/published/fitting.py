"""From the significant effects to a best annotation and its calls."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from factorgraph import FactorGraph, Result, best_assignment
from factorgraph.signed_or import SignedOr
from factorgraph.signed_or.moves import TIE
from factorgraph.signed_or.search import NEVER, Search
from factorgraph.signed_or.ties import best_of_small_components
from knockon.annotation import Fit
from knockon.candidates import Finder
from knockon.pairs import Pairs
from knockon.published.calls import Ties, annotate
from knockon.published.model import PublishedModel
from knockon.published.streaming import Stream, climb

HELD_PATHS = 300_000  # with more, streaming reaches as high a score in far less time


def fit(finder: Finder, pairs: Pairs, counts: np.ndarray) -> Fit:
    """Annotate the network from the significant `pairs`, which have `counts` paths."""
    model, short, short_counts = PublishedModel(finder.study, finder.options), finder, counts
    while short_counts.sum() > HELD_PATHS and short.max_length > 1:
        short = replace(short, max_length=short.max_length - 1)
        short_counts = short.count(pairs)
    graph = _edges(model)
    group = graph.add(model.factors(short.find(pairs[short_counts > 0], short_counts[short_counts > 0])))
    found = best_assignment(graph, method="loopy", effort=finder.options.effort, seed=finder.options.seed)

    blocks: Iterable[SignedOr]
    if short is finder:
        blocks, (ties, record) = [group], _held(model, graph, group, found)
    else:
        blocks, (ties, record) = _streamed(model, finder, pairs, short.max_length, found, counts)
    record |= {"converged": bool(found.converged), "sweeps": found.sweeps}
    return Fit(model, annotate(model, ties, blocks), record)


def restore(finder: Finder, arrays: dict[str, np.ndarray]) -> PublishedModel:
    """The model of a saved result. It learns nothing, so it needs no `arrays`."""
    return PublishedModel(finder.study, finder.options)


def _edges(model: PublishedModel) -> FactorGraph:
    """The edges' graph, less the states of no best annotation: a path never hurts, so a likely edge is present."""
    graph = model.edge_graph()
    absent = graph.starts[:-1]
    graph.unary[absent[graph.unary[absent + graph.best_states(graph.unary)] > TIE]] = -np.inf
    return graph


def _held(model: PublishedModel, graph: FactorGraph, group: SignedOr, found: Result) -> tuple[Ties, dict[str, Any]]:
    """Look for ties by forcing each edge into each other state, and try small components in full."""
    search = Search(group, graph.unary, graph.starts, found.assignment, model.options.seed)
    first_seen, state = search.wander(model.options.effort), search.states

    alone = np.ones(len(graph), bool)
    alone[group.steps[group.steps >= 0] >> 1] = False
    state[alone] = graph.best_states(graph.unary)[alone]
    level = graph.unary >= np.repeat(graph.unary[graph.starts[:-1] + state], graph.cardinalities) - TIE
    first_seen = np.where(np.repeat(alone, graph.cardinalities), np.where(level, 0, NEVER), first_seen)

    solved = list(best_of_small_components(group, graph.unary, graph.starts))
    for edges, best in solved:
        state[edges] = best[0]
    unproven = int(np.count_nonzero(~alone)) - sum(len(edges) for edges, _ in solved)
    record = {"score": graph.score(state), "calls_proven": not unproven, "unproven_edges": unproven}
    return Ties(state, first_seen, solved), record


def _streamed(
    model: PublishedModel, finder: Finder, pairs: Pairs, held_length: int, found: Result, counts: np.ndarray
) -> tuple[Stream, tuple[Ties, dict[str, Any]]]:
    """Climb on the paths of each greater length in turn. The only ties in sight are those of one edge alone."""
    state = found.assignment
    for length in range(held_length + 1, finder.max_length + 1):
        longer = replace(finder, max_length=length)
        paths = counts if length == finder.max_length else longer.count(pairs)
        stream = Stream(model, longer, pairs[paths > 0], paths[paths > 0])
        (state, score, gains), passes = climb(stream, _edges(model), state)
    record = {
        "score": score,
        "calls_proven": False,
        "passes": passes,
        "improvable_states": int(np.count_nonzero(gains > TIE)),
        "approximation": f"The full search ran on paths of up to {held_length} edges. Longer paths were streamed, and "
        "on those the search and the calls tried one edge at a time. The score is exact.",
    }
    return stream, (Ties(state, np.where(gains >= -TIE, np.arange(len(gains)), NEVER)), record)
