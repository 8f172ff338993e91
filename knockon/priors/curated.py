"""Curated evidence as the log odds that each edge exists."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from knockon.errors import InputError
from knockon.evidence import log_lr_from_p, log_odds, log_ratio, without_zeros
from knockon.read import Table
from knockon.wording import listing

STANDARD = ("probability", "likelihood_ratio", "p_value")


def column(tables: Sequence[Table], name: str) -> np.ndarray:
    """One column of numbers through all the network's files, NaN in those that lack it."""
    if name not in STANDARD and not any(name in table.frame for table in tables):
        header = dict.fromkeys(name for table in tables for name in table.frame)
        offered = [name for name in header if name not in ("log_lr", "p_activating", "p_forward")]
        raise InputError(f"{tables[0].name} has no column '{name}'. Name one of: {listing(offered, 20)}.")
    return np.concatenate(
        [table.numbers(name) if name in table.frame else np.full(len(table.frame), np.nan) for table in tables]
    )


def stated_log_odds(tables: Sequence[Table], baseline: float, ratios: Sequence[str]) -> np.ndarray:
    """Each row's own probability, or else the baseline, updated by its likelihood ratios and its p-value."""
    updates = [log_lr_from_p(without_zeros(column(tables, "p_value")))]
    for name in dict.fromkeys(["likelihood_ratio", *ratios]):
        remedy = "but a likelihood ratio is 0 or more. If this is a score, calibrate it with --calibration or --score."
        for table in tables:
            if name in table.frame:
                table.refuse(table.numbers(name) < 0, name, f"{name} is {{}}, {remedy}")
        updates.append(log_ratio(column(tables, name)))
    return np.nan_to_num(log_odds(column(tables, "probability")), nan=logit(baseline)) + np.nansum(updates, axis=0)
