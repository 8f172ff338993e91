"""The calibrated model: every measured pair is evidence, and the parameters are learned from the screen."""

import numpy as np

from knockon.annotation import STATES, Annotation, Fit, possible
from knockon.calibrated.knobs import K
from knockon.calibrated.learning import learn
from knockon.calibrated.model import restore
from knockon.candidates import Finder
from knockon.pairs import Pairs

__all__ = ["fit", "restore"]


def fit(finder: Finder, pairs: Pairs, counts: np.ndarray) -> Fit:
    """Annotate the network from all measured `pairs`, which have `counts` paths."""
    candidates = finder.find(pairs[counts > 0], counts[counts > 0])
    model, run, parameters, p, direct = learn(finder, pairs, counts, candidates)
    is_pp = finder.study.network.is_pp
    beliefs = np.full((len(is_pp), STATES), -np.inf)
    beliefs[possible(is_pp)] = run.beliefs
    mixed = p + K.get("mix", .3) * direct * ~is_pp[:, None]
    p = p.copy()
    p[~is_pp, 1:3] = (p[:, 1:3].sum(1, keepdims=True) * mixed[:, 1:3] / (mixed[:, 1:3].sum(1, keepdims=True) + 1e-300))[~is_pp]
    present = p[:, 1:].sum(axis=1)
    plus, fwd = p[:, 1] + p[:, 3], p[:, 1] + p[:, 2]
    c = finder.options.call_probability
    sign = (plus >= c) * 1 - (present - plus >= c)
    direction = np.where(is_pp, (fwd >= c) * 1 - (present - fwd >= c), 1)
    annotation = Annotation(p.argmax(1), beliefs, sign, direction, present, (plus + 1e-300) / (present + 2e-300), np.where(is_pp, (fwd + 1e-300) / (present + 2e-300), 1), np.zeros(len(p), int))
    return Fit(model, annotation, {"score": 0.0, "converged": run.converged, "sweeps": run.sweeps, "parameters": parameters})
