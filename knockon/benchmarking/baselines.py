"""Rules that annotate edges with no paths. Their `p_` columns rank edges but are not probabilities."""

import numpy as np
import pandas as pd
from scipy.special import expit

from knockon.study import Study


def direct_effect(study: Study) -> pd.DataFrame:
    """A pd edge activates if deleting its source lowers its target. A significant change makes that a call."""
    drop, significant = _target_drops(study)
    return _signed(study, drop, significant, lean=drop)


def regulator_mean(study: Study) -> pd.DataFrame:
    """As `direct_effect`, but all of a regulator's pd edges take the sign of their targets' mean change."""
    drop, significant = _target_drops(study)
    mean = pd.Series(drop).groupby(study.network.source).transform("mean")
    return _signed(study, drop, significant, lean=np.where(study.network.is_pp, 0, mean))


def deleted_end(study: Study) -> pd.DataFrame:
    """A pp edge points away from the end that was deleted, if only one was."""
    network, deleted = study.network, study.perturbed().astype(int)
    way = (deleted[network.source] - deleted[network.target]) * network.is_pp
    return _undecided(study).assign(direction=pd.Series(way).map({1: "forward", -1: "reverse"}), p_forward=expit(way))


def _target_drops(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """For each pd edge, how far its target falls without its source (NaN if unknown), and whether significantly."""
    network, screen, genes = study.network, study.screen, np.int64(len(study.genes))
    source = np.array([each.genes[0] if len(each.genes) == 1 else -1 for each in screen.experiments], np.int64)
    flip = np.array([1 if each.gain else -1 for each in screen.experiments])
    pair = source[screen.experiment] * genes + screen.gene
    edge = np.where(network.is_pp, genes**2, network.source * genes + network.target)
    rows = np.flatnonzero(np.isin(pair, edge))
    seen = {"drop": screen.log_ratio[rows] * flip[screen.experiment[rows]], "hit": screen.significant[rows]}
    mean = pd.DataFrame(seen).groupby(pair[rows]).mean().reindex(edge)
    return mean["drop"].to_numpy(float), mean["hit"].to_numpy() > 0


def _signed(study: Study, drop: np.ndarray, significant: np.ndarray, lean: np.ndarray) -> pd.DataFrame:
    """An edge whose target was not measured ranks between those whose target moved and those whose target did not."""
    return _undecided(study).assign(
        sign=np.where(significant, np.sign(lean), np.nan),
        p_present=np.nan_to_num(0.8 * significant + 0.2 * np.tanh(np.abs(drop)), nan=0.5),
        p_activating=expit(np.nan_to_num(lean)),
    )


def _undecided(study: Study) -> pd.DataFrame:
    network = study.network
    ends = pd.DataFrame({"source": study.genes[network.source], "target": study.genes[network.target]})
    chances = dict.fromkeys(["p_present", "p_activating", "p_forward"], 0.5)
    return ends.assign(type=np.where(network.is_pp, "pp", "pd"), sign=np.nan, direction=None, **chances)
