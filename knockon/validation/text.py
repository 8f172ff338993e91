"""The table of scores as a person reads it."""

import pandas as pd

from knockon.metrics import Interval

_TITLES = {"pairs": "Hidden pairs", "knockouts": "Hidden knockouts", "regulators": "Hidden regulators' known signs"}
_MEASURES = {
    "log_loss": ("Log loss", ".4f"),
    "excess_loss": ("Above your network's", "+.4f"),
    "sign": ("Sign right", ".1%"),
    "large_sign": ("Sign right, large effects", ".1%"),
    "auc": ("AUC", ".2f"),
}


def summary(scores: pd.DataFrame) -> str:
    """A block for each split, and then the verdict."""
    blocks = [_block(str(split), rows) for split, rows in scores.groupby("split", sort=False)]
    return "\n\n".join([*blocks, *filter(None, [scores.attrs["verdict"]])])


def _block(split: str, rows: pd.DataFrame) -> str:
    columns = [[_TITLES[split], "", *rows["method"].unique()]]
    for measure, found in rows[rows["cases"] > 0].groupby("measure", sort=False):
        title, spec = _MEASURES[str(measure)]
        intervals = map(Interval._make, found[["value", "low", "high"]].to_numpy())
        cells = [format(each.value if measure == "log_loss" else each, spec) for each in intervals]
        if measure == "excess_loss":
            columns.append([title, "", "", *cells[1:]])  # the first method is the one that the others are held against
        else:
            columns.append([title, f"n = {found['cases'].iloc[0]:,}", *cells])
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))
