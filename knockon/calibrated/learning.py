"""Expectation-maximisation: sum-product gives the beliefs, and the beliefs give the parameters."""

from typing import Any, cast

import numpy as np
from scipy.special import expit

from factorgraph import Propagation, Semiring
from factorgraph.signed_or import PathMessages, SignedOr
from knockon.annotation import STATES, possible
from knockon.calibrated import transmission
from knockon.calibrated.background import Background
from knockon.calibrated.edge_priors import Senders
from knockon.calibrated.flips import flip_chances, with_flips
from knockon.calibrated.knobs import K
from knockon.calibrated.levels import SIZES, pair_levels, row_levels
from knockon.calibrated.model import CalibratedModel
from knockon.calibrated.scores import scores
from knockon.candidates import Candidates, Finder
from knockon.pairs import Pairs
from knockon.progress import track

TOLERANCE = 1e-3


def learn(
    finder: Finder, pairs: Pairs, counts: np.ndarray, candidates: Candidates
) -> tuple[CalibratedModel, Propagation, dict[str, Any]]:
    """Fit the model to all `pairs`, of which the `candidates` have paths. Returns it, its beliefs and its parameters.

    Longer paths join in turn. Flipping every sign at one gene leaves the paths through it intact, so the short
    paths, which alone can tell the two apart, must be heard first.
    """
    model = _start(finder, candidates)
    network = finder.study.network
    levels = pair_levels(finder.study.screen, model.levels, pairs)
    factor = np.where(counts > 0, np.cumsum(counts > 0, dtype=np.int32) - 1, np.int32(-1))
    senders = {name: Senders(network, name == "pp", finder.options.hard_priors) for name in ("pd", "pp")}
    senders = {name: pool for name, pool in senders.items() if len(pool.edges)}
    kinds = model.classes(candidates)[0]
    traits, lengths = transmission.traits(kinds), transmission.lengths(kinds)
    graph = model.graph(candidates)
    group, run = cast(SignedOr, graph.groups[0]), Propagation(graph, Semiring.SUM)
    evidence, signs = np.ones((len(network), STATES)), np.tile(np.float32([[0.7, 0.15], [0.15, 0]]), (len(group), 1, 1))
    for _ in range(4):
        model.background = model.background.updated(pairs, levels, factor, signs)

    stage = int(K.get("stage", 3))
    for turn in track(range(stage * (finder.max_length - 1) + int(K.get("rounds", 14))), "Learning"):
        model.background = model.background.updated(pairs, levels, factor, signs)
        for pool in senders.values():
            model.priors[pool.edges] = pool.update(evidence)
        joined = turn >= stage * (lengths - 1)
        graph.unary[:] = model.unary()
        group.weights = transmission.weights(expit(traits @ model.coefficients) * joined)
        group.tables = model.background.tables(candidates.pairs, levels[counts > 0])
        run.run(int(K.get("sweeps", 2)), K.get("damp", .5), tolerance=TOLERANCE)
        evidence = _evidence(run, network.is_pp)
        if turn == stage - 1:
            direct = _probabilities(run, network.is_pp)
        valid, on, signs = cast(PathMessages, run.messages[0]).read(run.beliefs)
        tallies = (np.bincount(group.classes, each, len(kinds)) * joined for each in (valid, on[:, 0] + on[:, 1]))
        model.coefficients = transmission.refit(model.coefficients, traits, *tallies)
        if K.get("v") and turn % 4 == 0:
            print(turn, f"{run.residual:.3f}", model.coefficients.round(1), model.background.odds.round(3), model.background.sizes.round(2).tolist(), [(p.classes.sum(1).round(2).tolist(), p.classes.sum(0).round(2).tolist(), p.slope.round(2)) for p in senders.values()])
    group.weights = transmission.weights(expit(traits @ model.coefficients))
    visited: list[np.ndarray] = []
    run.run(int(K.get("final", 20)), K.get("damp", .5), TOLERANCE, lambda _: visited.append(_probabilities(run, network.is_pp)))
    probabilities = visited[-1] if run.converged or not K.get("avg", 1) else np.mean(visited, axis=0)
    flips = flip_chances(finder, probabilities, model.priors, group, cast(PathMessages, run.messages[0]), senders.values())
    if K.get("gauge", 1):
        probabilities = with_flips(network, probabilities, flips)
    return model, run, _parameters(model, senders), probabilities, direct


def _probabilities(run: Propagation, is_pp: np.ndarray) -> np.ndarray:
    found = np.zeros((len(is_pp), STATES))
    found[possible(is_pp)] = run.probabilities()
    return found


def _start(finder: Finder, candidates: Candidates) -> CalibratedModel:
    study, (offsets, steps) = finder.study, candidates.paths
    short = steps[:, int(K.get("near", 2))] < 0 if steps.shape[1] > K.get("near", 2) else np.ones(len(steps), bool)
    rows = candidates.pairs.row[np.logical_or.reduceat(short, offsets[:-1])]
    near = np.zeros(len(study.screen), bool)
    near[rows[rows >= 0]] = True
    levels = row_levels(study.screen, scores(study.screen, near))
    background = Background.prior(len(study.screen.experiments), len(study.genes))
    absent = np.tile(np.eye(STATES)[0], (len(study.network), 1))
    return CalibratedModel(finder, levels, background, transmission.MEAN, absent)


def _evidence(run: Propagation, is_pp: np.ndarray) -> np.ndarray:
    """What the screen says of each edge's states, with its prior taken out."""
    logs = np.full((len(is_pp), STATES), -np.inf)
    allowed = np.isfinite(run.graph.unary)
    logs[possible(is_pp)] = np.subtract(run.beliefs, run.graph.unary, where=allowed, out=np.full(len(allowed), -np.inf))
    return np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -40))


def _parameters(model: CalibratedModel, senders: dict[str, Senders]) -> dict[str, Any]:
    def rounded(values: Any) -> Any:
        return np.round(values, 4).tolist()

    return {
        "transmission_log_odds": dict(zip(transmission.PRIOR, rounded(model.coefficients), strict=True)),
        "background_odds": dict(zip(["down", "up"], rounded(model.background.odds), strict=True)),
        "change_sizes": dict(zip(["size", "background", "path"], rounded([SIZES, *model.background.sizes]), strict=True)),
        "senders": {name: {"classes": rounded(pool.classes), "slope": rounded(pool.slope)} for name, pool in senders.items()},
    }
