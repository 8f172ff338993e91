"""Cross-validation of known signs. A regulator's edges often share one sign, so all of them are hidden together."""

from dataclasses import replace

import numpy as np
import pandas as pd

from knockon.benchmarking.baselines import direct_effect, regulator_mean
from knockon.errors import InputError
from knockon.inference import solve
from knockon.progress import log
from knockon.read import Source, match_genes, read_table
from knockon.study import Study
from knockon.validation.hiding import deal, without_signs
from knockon.validation.measurements import MAJORITY, REAL, SHUFFLED, Plan


def known_signs(study: Study, source: Source | None) -> np.ndarray:
    """1, -1 or 0 for each edge, from a table of source, target and sign, or else from the network.

    A row means the pd edge between its genes if there is one, and otherwise the pp edge. Rows that disagree cancel.
    """
    network = study.network
    no_loop = network.source != network.target
    if source is None:
        return no_loop * ((network.p_activating == 1).astype(int) - (network.p_activating == 0))
    table = read_table(source, ["source", "target", "sign"], others=False)
    edges = list(zip(network.source.tolist(), network.target.tolist(), strict=True))
    pp, regulatory = (np.flatnonzero(no_loop & kind) for kind in (network.is_pp, ~network.is_pp))
    place = {edges[edge][::way]: edge for edge in pp for way in (1, -1)} | {edges[edge]: edge for edge in regulatory}
    rows = zip(*(match_genes(study, table.frame[end]).tolist() for end in ("source", "target")), strict=True)
    stated = table.frame["sign"].groupby(np.array([place.get(row, -1) for row in rows], int)).mean()
    signs = stated.reindex(range(len(network))).fillna(0).to_numpy().astype(int)
    if not signs.any():
        raise InputError(f"{table.name} gives no sign to an edge of the network. Name the genes as the network does.")
    log.info(f"{table.name} has {len(table.frame):,} rows, which sign {np.count_nonzero(signs):,} edges.")
    return signs


def sign_fold_count(plan: Plan, signs: np.ndarray) -> int:
    """One fit serves all regulators if the network states none of their signs."""
    network = plan.study.network
    regulators = np.unique(network.source[signs != 0])
    stated = np.isin(network.source[~np.isnan(network.p_activating)], regulators).any()
    return min(len(regulators), plan.folds if stated else 1)


def run_sign_fold(plan: Plan, signs: np.ndarray, fold: int) -> pd.DataFrame:
    """Each method's lean towards activating, for each hidden edge. A shuffled edge keeps its source and its sign."""
    network, edges = plan.study.network, np.flatnonzero(signs)
    edges = edges[deal(network.source[edges], sign_fold_count(plan, signs), plan.options.seed) == fold]
    study = replace(plan.study, network=without_signs(network, network.source[edges]))
    result = solve(study, plan.options)
    options = replace(plan.options, max_length=result.finder.max_length)
    leans = {(REAL, 0): result.annotation.p_activating}
    for number in range(plan.shuffles):
        other, place = plan.shuffled(study, number)
        leans[SHUFFLED, number] = solve(other, options).annotation.p_activating[place]
    leans["direct effect", 0] = direct_effect(study)["p_activating"].to_numpy()
    leans["regulator's mean effect", 0] = regulator_mean(study)["p_activating"].to_numpy()
    leans[MAJORITY, 0] = np.full(len(network), float(signs.sum() >= 0))
    cases = pd.DataFrame({"group": network.source[edges], "activating": signs[edges] > 0})
    return pd.concat(cases.assign(method=name, draw=draw, lean=lean[edges]) for (name, draw), lean in leans.items())
