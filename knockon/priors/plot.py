"""A picture of what `prior` found."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREY, PINK = "#0072b2", "#e69f00", "#aaaaaa", "#cc3377"
SHOWN = 15


def draw(table: pd.DataFrame, has_samples: bool) -> Figure:
    """The spread of the probabilities and, given matched samples, the strongest edges and the most prior-sensitive."""
    figure = Figure(figsize=(15 if has_samples else 5.5, 4.8), layout="constrained")
    panels = figure.subplots(1, 3 if has_samples else 1, squeeze=False)[0]
    bins = np.linspace(0, 1, 26).tolist()
    if has_samples:
        tested = table[table["samples"] > 0]
        _kinds(panels[0], table, bins)
        _strongest(panels[1], tested.nlargest(SHOWN, "log_bayes_factor")[::-1])
        _sensitive(panels[2], tested.loc[(tested["p_high"] - tested["p_low"]).nlargest(SHOWN).index[::-1]])
    else:
        panels[0].hist(table["probability"], bins, color=BLUE)
    panels[0].set(title=f"{len(table):,} edges", xlabel="probability that the edge exists", ylabel="edges")
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure


def _kinds(panel: Axes, table: pd.DataFrame, bins: list[float]) -> None:
    kind = np.select([table["samples"] == 0, table["outlier_sample"].notna(), table["prior_sensitive"] == 1], [3, 2, 1])
    groups = [table["probability"][kind == code] for code in range(4)]
    names = ["firm", "turns on the prior", "has an outlier", "not tested"]
    labels = [f"{name} ({len(group):,})" for name, group in zip(names, groups, strict=True)]
    panel.hist(groups, bins, stacked=True, color=[BLUE, ORANGE, PINK, GREY], label=labels)
    _legend(panel, 2)


def _strongest(panel: Axes, edges: pd.DataFrame) -> None:
    panel.errorbar(edges["coefficient"], _rows(panel, edges), xerr=2 * edges["coefficient_sd"], fmt="o", color=BLUE)
    panel.axvline(0, color=GREY, zorder=0)
    panel.set(title="Largest Bayes factors", xlabel="coefficient if the edge exists, \u00b1 2 sd")


def _sensitive(panel: Axes, edges: pd.DataFrame) -> None:
    rows = _rows(panel, edges)
    panel.hlines(rows, edges["p_low"], edges["p_high"], color=ORANGE, label="weaker and stronger priors")
    panel.plot(edges["probability"], rows, "o", color=BLUE, label="soft prior")
    panel.plot(edges["p_no_prior"], rows, "o", ms=9, color="black", fillstyle="none", label="no prior")
    panel.plot(edges["p_hard"], rows, "s", ms=4, color=GREY, label="hard constraint")
    panel.set(title="Most sensitive to the prior", xlabel="probability that the edge exists", xlim=(-0.04, 1.04))
    _legend(panel, 2)


def _rows(panel: Axes, edges: pd.DataFrame) -> np.ndarray:
    """Give each edge a labelled row."""
    joints = {"pd": "\u2192", "pp": "\u2013"}
    labels = [f"{edge.source[:20]} {joints[edge.type]} {edge.target[:20]}" for edge in edges.itertuples()]
    panel.set_yticks(range(len(edges)), labels, parse_math=False)
    return np.arange(len(edges))


def _legend(panel: Axes, columns: int) -> None:
    panel.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.13), ncols=columns, fontsize="small")
