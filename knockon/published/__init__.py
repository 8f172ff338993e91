"""The published model: its best annotation, and the calls that all best annotations agree on."""

import numpy as np
from scipy.special import expit

from factorgraph import Propagation, Semiring
from knockon.annotation import STATES, Annotation, Fit
from knockon.candidates import Finder
from knockon.pairs import Pairs
from knockon.published.model import PublishedModel


def fit(finder: Finder, pairs: Pairs, counts: np.ndarray) -> Fit:
    """Annotate the network from the significant `pairs`, which have `counts` paths."""
    model = PublishedModel(finder.study, finder.options)
    graph = model.graph(finder.find(pairs, counts))
    run = Propagation(graph, Semiring.MAX)
    run.bias[:] = np.random.default_rng(finder.options.seed).random(len(run.bias)) * 1e-3
    for _ in range(50):
        run.run(1)
        run.bias += 0.05 * np.maximum(run.beliefs, -50)
    state = run.decode()
    beliefs = np.where(np.arange(STATES) == state[:, None], 0, -np.inf)
    none, half = np.zeros(len(state), np.int8), np.full(len(state), 0.5)
    forward = (~finder.study.network.is_pp).astype(np.int8)
    annotation = Annotation(state, beliefs, none, forward, expit(model.edge_evidence()), half, half + forward / 2, none)
    record = {"score": graph.score(state), "converged": run.converged, "sweeps": run.sweeps, "calls_proven": False}
    return Fit(model, annotation, record)


def restore(finder: Finder, arrays: dict[str, np.ndarray]) -> PublishedModel:
    """The model of a saved result."""
    return PublishedModel(finder.study, finder.options)
