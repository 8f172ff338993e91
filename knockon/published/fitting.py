"""From the significant effects to a best annotation and its calls."""

from dataclasses import replace
from typing import Any

import numpy as np

from factorgraph import FactorGraph, best_assignment
from factorgraph.signed_or import SignedOr
from factorgraph.signed_or.moves import TIE
from factorgraph.signed_or.search import NEVER, Search
from factorgraph.signed_or.ties import best_of_small_components
from knockon.annotation import Fit
from knockon.candidates import Finder
from knockon.options import Options
from knockon.pairs import Pairs
from knockon.published.calls import Ties, annotate
from knockon.published.model import PublishedModel
from knockon.published.streaming import Stream, climb

HELD_PATHS = 300_000  # with more, streaming gives up a little score for much time


def fit(finder: Finder, pairs: Pairs, counts: np.ndarray) -> Fit:
    """Annotate the network from the significant `pairs`, which have `counts` paths.

    The engine solves the longest paths that are few enough to hold. Any longer ones are streamed, a length at a time.
    """
    options, model = finder.options, PublishedModel(finder.study, finder.options)
    streams: list[Stream] = []
    while counts.sum() > HELD_PATHS and finder.max_length > 1:
        streams.insert(0, Stream(model, finder, pairs[counts > 0], counts[counts > 0]))
        finder = replace(finder, max_length=finder.max_length - 1)
        counts = finder.count(pairs)
    graph = _edges(model)
    group = graph.add(model.factors(finder.find(pairs[counts > 0], counts[counts > 0])))
    found = best_assignment(graph, method="loopy", effort=options.effort, seed=options.seed)

    state = found.assignment
    ties, record = _stream(streams, _edges(model), state) if streams else _find_ties(graph, group, state, options)
    annotation = annotate(model, ties, streams[-1] if streams else [group])
    return Fit(model, annotation, record | {"converged": bool(found.converged), "sweeps": found.sweeps})


def restore(finder: Finder, arrays: dict[str, np.ndarray]) -> PublishedModel:
    """The model of a saved result. It learns nothing, so it needs no `arrays`."""
    return PublishedModel(finder.study, finder.options)


def _edges(model: PublishedModel) -> FactorGraph:
    """The edges' graph, less some states of no best annotation: a path never hurts, so a likely edge is present."""
    graph = model.edge_graph()
    absent = graph.starts[:-1]
    graph.unary[absent[graph.unary[absent + graph.best_states(graph.unary)] > TIE]] = -np.inf
    return graph


def _find_ties(graph: FactorGraph, group: SignedOr, state: np.ndarray, options: Options) -> tuple[Ties, dict[str, Any]]:
    """Force each edge into each other state, and try small components in full. An edge on no path stands alone."""
    search = Search(group, graph.unary, graph.starts, state, options.seed)
    first_seen, state = search.wander(options.effort), search.states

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


def _stream(streams: list[Stream], edges: FactorGraph, state: np.ndarray) -> tuple[Ties, dict[str, Any]]:
    """Climb on each stream in turn. The only ties in sight are those of one edge alone."""
    for stream in streams:
        (state, score, gains), passes = climb(stream, edges, state)
    record = {
        "score": score,
        "calls_proven": False,
        "passes": passes,
        "improvable_edges": int(np.count_nonzero(np.maximum.reduceat(gains, edges.starts[:-1]) > TIE)),
        "approximation": f"Paths of {streams[0].finder.max_length} or more edges were streamed: on them the search "
        "and the calls tried one edge at a time. The score is exact.",
    }
    return Ties(state, np.where(gains >= -TIE, np.arange(len(gains)), NEVER), []), record
