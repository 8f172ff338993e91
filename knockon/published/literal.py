"""The published model as its paper draws it, with every variable and potential spelled out."""

from collections import defaultdict

import numpy as np

from factorgraph import FactorGraph, SoftOr, Tables
from knockon.candidates import Candidates
from knockon.errors import TooLargeError
from knockon.options import Options
from knockon.published.model import NEEDS_PLUS, NO_EFFECT, PublishedModel

MOST_PATHS = 200_000
LONGEST = 5  # a path's table grows eightfold with each edge

_STATES = {
    "present": ["absent", "present"],
    "sign": ["activating", "repressing"],
    "direction": ["forward", "reverse"],
    "effect": ["down", "unchanged", "up"],
    "selector": ["off", "on"],
}
_PD = -1  # how a path crosses an edge: this, or a pp edge's direction


def literal_graph(model: PublishedModel, candidates: Candidates) -> FactorGraph:
    """The graph whose best score is the compact graph's plus ln(`unused_path`) for each path of a significant effect.

    Its variables are `("present" | "sign" | "direction", source, target, type)` for each edge, with a direction for
    pp edges only, `("effect", experiment, gene)` for each effect with a path, and `("selector", experiment, gene, n)`
    for its n-th path. Self-loops take no part.
    """
    pairs, (offsets, steps) = candidates.pairs, candidates.paths
    if len(steps) > MOST_PATHS or np.any(steps[:, LONGEST:] >= 0):
        raise TooLargeError(
            f"The literal graph holds at most {MOST_PATHS:,} paths of up to {LONGEST} edges, and there are "
            f"{len(steps):,} of up to {steps.shape[1]}. Lower --max-length, or use the compact graph."
        )
    graph, is_pp = FactorGraph(), model.study.network.is_pp
    variables_of = _add_edges(graph, model)
    evidence, classes = model.effects(pairs)
    selectors, scopes = [], defaultdict(list)
    for pair in np.flatnonzero((np.diff(offsets) > 0) & (classes != NO_EFFECT)):
        name = pairs.experiments[pairs.experiment[pair]].name, model.study.genes[pairs.gene[pair]]
        gain, paths = bool(pairs.gain[pair]), steps[offsets[pair] : offsets[pair + 1]].tolist()
        measured = [evidence[pair], 0, -np.inf]
        effect = _add(graph, ("effect", *name), measured if (classes[pair] == NEEDS_PLUS) != gain else measured[::-1])
        selectors.append([_add(graph, ("selector", *name, number), [0, 0]) for number in range(len(paths))])
        for selector, path in zip(selectors[-1], paths, strict=True):
            crossings = tuple(step & 1 if is_pp[step >> 1] else _PD for step in path if step >= 0)
            own = [variable for step in path if step >= 0 for variable in variables_of[step >> 1]]
            scopes[crossings, gain].append([selector, effect, *own])
    for (crossings, gain), rows in scopes.items():
        graph.add(Tables(rows, _path_table(crossings, gain, model.options)))
    if selectors:
        graph.add(SoftOr(selectors, np.log(model.options.unexplained_effect)))
    return graph


def _add(graph: FactorGraph, name: tuple, logs: list | np.ndarray) -> int:
    variable = graph.add_variable(name, _STATES[name[0]])
    graph.add_unary([variable], logs)
    return variable


def _add_edges(graph: FactorGraph, model: PublishedModel) -> dict[int, list[int]]:
    """Each edge's presence, sign and, if it is pp, direction."""
    network, genes = model.study.network, model.study.genes
    evidence, allowed = model.edge_evidence(), model.allowed()[:, 1:].reshape(-1, 2, 2)
    signs, directions = np.where(allowed.any(axis=1), 0, -np.inf), np.where(allowed.any(axis=2), 0, -np.inf)
    variables_of = {}
    for edge in np.flatnonzero(network.source != network.target).tolist():
        name = genes[network.source[edge]], genes[network.target[edge]], "pp" if network.is_pp[edge] else "pd"
        kinds = [("present", [0, evidence[edge]]), ("sign", signs[edge]), ("direction", directions[edge])]
        variables_of[edge] = [_add(graph, (kind, *name), logs) for kind, logs in kinds[: 2 + network.is_pp[edge]]]
    return variables_of


def _path_table(crossings: tuple[int, ...], gain: bool, options: Options) -> np.ndarray:
    """The log potential over a selector, an effect, and then each edge's variables."""
    sizes = [2, 3] + [2] * sum(2 if crossing == _PD else 3 for crossing in crossings)
    selected, effect, *others = np.indices(sizes, sparse=True)
    axes, valid, predicted = iter(others), np.array(True), np.array(1 if gain else -1)
    for crossing in crossings:
        valid, predicted = valid & (next(axes) == 1), predicted * (1 - 2 * next(axes))
        if crossing != _PD:
            valid = valid & (next(axes) == crossing)
    judged = np.where(valid & (predicted == effect - 1), options.explaining_path, options.failing_path)
    return np.log(np.where((selected == 1) & (effect != 1), judged, options.unused_path))
