"""The published model by brute force, straight from its tables."""

import itertools
import math
import random
from statistics import NormalDist

import numpy as np
import pandas as pd

SIGNS = np.array([0, 1, -1, 1, -1])
WAYS = np.array([0, 1, 1, -1, -1])


def random_problem(seed, genes=5, edges=7, effects=7):
    """Few distinct strengths, so that ties are common. Edges are sorted as a study sorts them."""
    rng = random.Random(seed)
    names = "ABCDEFGHIJKL"[:genes]
    possible = [(a, b, kind) for a, b in itertools.permutations(names, 2) for kind in ("pd", "pp")[: 1 + (a < b)]]
    rows = [
        (*edge, rng.choice([9, 9, 9, 9, 1, 0.5, 0.01]), rng.choice([None, None, None, 1, -1]))
        for edge in sorted(rng.sample(possible, edges))
    ]
    network = pd.DataFrame(rows, columns=["source", "target", "type", "likelihood_ratio", "sign"])
    gain = {name: rng.choice(["loss", "loss", "gain"]) for name in names}
    rows = [
        (a, b, rng.choice([-1.5, 1.5]), rng.choice([1e-2, 1e-2, 1e-6]), gain[a])
        for a, b in rng.sample(list(itertools.permutations(names, 2)), effects)
    ]
    return network, pd.DataFrame(rows, columns=["knockout", "gene", "log_ratio", "p_value", "perturbation"])


def paths_between(network, start, end, longest):
    """Lists of (edge, way)."""
    arcs = [(a, b, edge, 1) for edge, (a, b) in enumerate(zip(network.source, network.target, strict=True))]
    arcs += [(b, a, edge, -1) for a, b, edge, _ in arcs if network.type[edge] == "pp"]
    routes = [([start], [])]
    for _ in range(longest):
        routes = [
            ([*genes, b], [*path, (edge, way)])
            for genes, path in routes
            for a, b, edge, way in arcs
            if a == genes[-1] and b not in genes
        ]
        yield from (path for genes, path in routes if genes[-1] == end and network.type[path[-1][0]] == "pd")


def scores(network, effects, longest, states, hard=False, constants=(0.7, 0.001, 0.299, 0.001)):
    """The score of each row of edge states."""
    explaining, failing, unused, unexplained = constants
    total = (states > 0) @ np.log(network.likelihood_ratio.to_numpy(float))
    if hard:
        total[(SIGNS[states] == -network.sign.to_numpy(float)).any(axis=1)] = -np.inf
    for effect in effects.itertuples():
        paths = list(paths_between(network, effect.knockout, effect.gene, longest))
        wanted = np.sign(effect.log_ratio) * (1 if effect.perturbation == "gain" else -1)
        count = sum(
            math.prod(SIGNS[states[:, edge]] * (WAYS[states[:, edge]] == way) for edge, way in path) == wanted
            for path in paths
        )
        evidence = (NormalDist().inv_cdf(effect.p_value / 2) ** 2 - math.log(3)) / 2
        otherwise = math.log(max(failing / unused, unexplained))
        if paths:
            total += np.maximum(0, evidence + np.where(count, count * math.log(explaining / unused), otherwise))
    return total


def brute_force(network, effects, longest, **options):
    """The best score, and the sign and direction calls."""
    states = np.indices(np.where(network.type == "pp", 5, 3)).reshape(len(network), -1).T
    values = scores(network, effects, longest, states, **options)
    best = states[values > values.max() - 1e-9]
    sign, direction = (np.where(np.ptp(kind[best], axis=0) == 0, kind[best[0]], 0) for kind in (SIGNS, WAYS))
    return values.max(), sign.tolist(), np.where(network.type == "pd", 1, direction).tolist()
