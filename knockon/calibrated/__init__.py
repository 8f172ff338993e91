"""The calibrated model: every measured pair is evidence, and the parameters are learned from the screen."""

from collections.abc import Iterator

import numpy as np

from knockon.annotation import Fit
from knockon.calibrated.decoding import Solution, consensus, decode
from knockon.calibrated.learning import ROUNDS_PER_LENGTH, Learner
from knockon.calibrated.model import restore
from knockon.calibrated.pruning import paths_per_pair, pruned
from knockon.candidates import Finder
from knockon.pairs import Pairs
from knockon.progress import track

__all__ = ["fit", "restore"]

FEWEST_ROUNDS, MOST_ROUNDS = 9, 24
FULL_ROUNDS_PATHS = 1_000_000  # beyond this many, there are fewer rounds
MOST_LAST_SWEEPS, RESTART_LAST_SWEEPS = 20, 8
MOST_RESTARTS = 12
RESTART_PATHS = 500_000  # in all restarts together


def fit(finder: Finder, pairs: Pairs, counts: np.ndarray) -> Fit:
    """Annotate the network from all measured `pairs`, which have `counts` paths.

    Longer paths join in turn. Flipping every sign at a gene leaves the paths through it intact, so the short paths,
    which alone can tell the two versions apart, must be heard first. Of rival routes for the same effects,
    propagation picks one and is sure of it, so a small model is solved several times, and averaged.
    """
    connected, most = counts > 0, paths_per_pair(counts)
    held = int(np.minimum(counts, most).sum() if most else counts.sum())
    rounds = int(np.clip(MOST_ROUNDS * np.sqrt(FULL_ROUNDS_PATHS / (1 + held)), FEWEST_ROUNDS, MOST_ROUNDS))
    linked = pairs[connected], counts[connected]
    learner = Learner(finder, pairs, connected, pruned(finder, *linked, most) if most else finder.find(*linked))
    for _ in range(ROUNDS_PER_LENGTH):
        learner.round(1)
    direct = learner.edges(learner.run.probabilities())
    lengths = [*np.repeat(range(2, finder.max_length), ROUNDS_PER_LENGTH), *[finder.max_length] * rounds]
    for longest in track(lengths, "Learning"):
        learner.round(longest)
    learner.update_parameters()
    solutions = [Solution.of(learner, min(MOST_LAST_SWEEPS, rounds + 2))]
    record = {"converged": learner.run.converged, "parameters": learner.parameters()}
    solutions += _restarts(learner, min(MOST_RESTARTS, RESTART_PATHS // (1 + held)))
    mean, typical = consensus(finder.study.network, solutions)
    learner.model.priors, learner.model.detours = typical.priors, typical.detours
    annotation, score = decode(learner, mean, typical, direct)
    record |= {
        "score": score,
        "sweeps": learner.run.sweeps,
        "unsettled_edges": solutions[0].unsettled,
        "restarts": len(solutions) - 1,
    }
    if most:
        record["approximation"] = f"To bound memory, each pair kept its {most} most specific paths: {held:,} in all."
    return Fit(learner.model, annotation, record)


def _restarts(learner: Learner, count: int) -> Iterator[Solution]:
    random = np.random.default_rng(learner.model.finder.options.seed)
    if count:
        learner.doubt()
    for _ in range(count):
        learner.restart(random)
        yield Solution.of(learner, RESTART_LAST_SWEEPS)
