"""From the folds' tallies to figures with intervals, and to the verdict."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from knockon.metrics import Interval, auc, bootstrap, share
from knockon.validation.measurements import NO_NETWORK, PATHS, REAL, SHUFFLED

COLUMNS = ["split", "method", "measure", "value", "low", "high", "cases"]
FEWEST_KNOCKOUTS = 5
_HIDDEN = {"pairs": "hidden pairs", "knockouts": "hidden knockouts"}


def measurement_scores(split: str, tallies: pd.DataFrame, seed: int) -> Iterator[tuple[Any, ...]]:
    """Rows of the table. Knockouts are resampled whole, and the shuffled networks are averaged."""
    draws = tallies.groupby(["method", "draw", "group"], sort=False).sum()
    means = draws.groupby(["method", "group"], sort=False).mean()
    real = means.loc[REAL].sort_index()
    for method in tallies["method"].unique():
        found = means.loc[method].sort_index()
        found = found.assign(excess_loss=found["log_loss"] - real["log_loss"], excess_loss_cases=real["log_loss_cases"])
        for measure in ["log_loss", "excess_loss", "sign", "large_sign"]:
            cases = found[f"{measure}_cases"]
            yield split, method, measure, *bootstrap(_ratio, found[measure], cases, seed=seed), round(cases.sum())


def sign_scores(leans: pd.DataFrame, seed: int) -> Iterator[tuple[Any, ...]]:
    """Rows of the table. Regulators are resampled whole, and the shuffled networks are pooled."""
    for method, found in leans.groupby("method", sort=False):
        right = (1 + np.sign(found["lean"] - 0.5) * np.where(found["activating"], 1, -1)) / 2
        for measure, statistic, columns in ("auc", auc, (found["lean"], found["activating"])), ("sign", share, [right]):
            interval = bootstrap(statistic, *columns, groups=found["group"], draws=400, seed=seed)
            yield "regulators", method, measure, *interval, len(found) // found["draw"].nunique()


def beats_chance(tallies: pd.DataFrame, scores: pd.DataFrame) -> bool:
    """Whether the network's gain over the shuffled ones holds across knockouts, and is more than theirs differ by.

    A calibrated model must also do better than with no network, or shuffling merely did harm.
    """
    excess = scores[scores["measure"] == "excess_loss"].set_index("method")
    excess = {method: Interval(*row) for method, *row in excess[["value", "low", "high"]].itertuples()}
    losses = tallies.groupby(["method", "draw"])["log_loss"].sum() / scores["cases"].iloc[0]
    others = losses[SHUFFLED]
    luck = stdtrit(len(others) - 1, 0.95) * others.std() * np.sqrt(1 + 1 / len(others))
    helps = PATHS not in excess or excess[NO_NETWORK].value > 0
    return bool(helps and excess[SHUFFLED].low > 0 and excess[SHUFFLED].value > luck)


def verdict(wins: dict[str, bool], knockouts: int) -> str:
    """One sentence."""
    if knockouts < FEWEST_KNOCKOUTS:
        return f"No verdict: it takes {FEWEST_KNOCKOUTS} knockouts to tell a network from chance, and there are {knockouts}."
    if won := [_HIDDEN[split] for split in wins if wins[split]]:
        return (
            f"Yes, your network explains this screen better than chance: it predicts {' and '.join(won)} better than "
            "shuffled networks do."
        )
    return (
        f"No, your network does not explain this screen better than chance: on {' and '.join(map(_HIDDEN.__getitem__, wins))} "
        "it cannot be told from shuffled networks, or from none."
    )


def _ratio(totals: np.ndarray, cases: np.ndarray) -> float:
    return totals.sum() / cases.sum() if cases.any() else np.nan
