"""The calibrated model: every measured pair is evidence, and the parameters are learned from the screen."""

import numpy as np

from knockon.annotation import Fit
from knockon.calibrated.decoding import Solution, decode
from knockon.calibrated.flips import flip_chances
from knockon.calibrated.learning import Learner
from knockon.calibrated.model import restore
from knockon.calibrated.pruning import paths_per_pair, pruned
from knockon.candidates import Finder
from knockon.pairs import Pairs
from knockon.progress import track

__all__ = ["fit", "restore"]

ROUNDS_PER_LENGTH = 3
FEWEST_ROUNDS, MOST_ROUNDS = 9, 24
FULL_ROUNDS_PATHS = 1_000_000  # beyond this many, there are fewer rounds
MOST_LAST_SWEEPS = 20
MOST_RESTARTS = 12
RESTART_PATHS = 200_000  # in all restarts together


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
    beliefs, unsettled = learner.finish(min(MOST_LAST_SWEEPS, rounds + 2))
    solutions, random = [Solution(beliefs, flip_chances(learner, beliefs))], np.random.default_rng(finder.options.seed)
    for _ in range(min(MOST_RESTARTS, RESTART_PATHS // (1 + held))):
        learner.restart(random)
        for _ in range(ROUNDS_PER_LENGTH):
            learner.round(finder.max_length)
        beliefs, unsettled = learner.finish(rounds // 3)
        solutions.append(Solution(beliefs, flip_chances(learner, beliefs)))
    annotation, score = decode(learner, solutions, direct)
    record = {
        "score": score,
        "converged": learner.run.converged,
        "sweeps": learner.run.sweeps,
        "unsettled_edges": unsettled,
        "restarts": len(solutions) - 1,
        "parameters": learner.parameters(),
    }
    if most:
        record["approximation"] = f"To bound memory, each pair kept its {most} most specific paths: {held:,} in all."
    return Fit(learner.model, annotation, record)
