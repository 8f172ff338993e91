"""A picture of what `prior` found."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREY, PINK = "#0072b2", "#e69f00", "#aaaaaa", "#cc3377"
STRONGEST = 15
MOST_POINTS = 30_000


def draw(table: pd.DataFrame) -> Figure:
    """The spread of the probabilities and, given matched samples, the evidence and the strongest edges."""
    tested = table[table["samples"] > 0] if "p_curated" in table else table[:0]
    figure = Figure(figsize=(14, 4.4) if len(tested) else (5.5, 4.4), layout="constrained")
    panels = figure.subplots(1, 3 if len(tested) else 1, squeeze=False)[0]
    _probabilities(panels[0], table)
    if len(tested):
        _evidence(panels[1], tested)
        _strongest(panels[2], tested.nlargest(STRONGEST, "log_bayes_factor")[::-1])
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure


def _probabilities(panel: Axes, table: pd.DataFrame) -> None:
    bins = np.linspace(0, 1, 26).tolist()
    panel.hist(table["probability"], bins, color=BLUE, label="with the samples")
    if "p_curated" in table:
        panel.hist(table["p_curated"], bins, color="black", histtype="step", label="curated evidence alone")
        panel.legend(frameon=False)
    panel.set(title=f"{len(table):,} edges", xlabel="probability that the edge exists", ylabel="edges")


def _evidence(panel: Axes, tested: pd.DataFrame) -> None:
    kind = np.select(
        [tested["outlier_sample"].notna(), tested["prior_sensitive"] == 1, tested["probability"] > 0.5], [0, 1, 2], 3
    )
    styles = [("has an outlier", PINK), ("turns on the prior", ORANGE), ("probable", BLUE), ("improbable", GREY)]
    for code, (label, colour) in enumerate(styles):
        edges = tested[kind == code]
        shown = edges.sort_values("log_bayes_factor", ascending=False)[:: 1 + len(edges) // MOST_POINTS]
        x, y = shown["coefficient"], shown["log_bayes_factor"] / np.log(10)
        size = 2 if len(tested) > 1000 else 5
        panel.plot(x, y, "o", ms=size, mew=0, color=colour, label=f"{label} ({len(edges):,})", rasterized=True)
    panel.set_yscale("symlog", linthresh=2)
    panel.yaxis.set_major_formatter("{x:g}")
    panel.set(title="Evidence from the samples", xlabel="coefficient, if the edge exists", ylabel="log10 Bayes factor")
    panel.legend(frameon=False, loc="upper center", markerscale=6 / size, handletextpad=0, fontsize="small")


def _strongest(panel: Axes, edges: pd.DataFrame) -> None:
    rows = np.arange(len(edges))
    panel.errorbar(edges["coefficient"], rows, xerr=2 * edges["coefficient_sd"], fmt="o", color=BLUE)
    panel.axvline(0, color=GREY, zorder=0)
    arrows = edges["type"].map({"pd": " \u2192 ", "pp": " \u2013 "})
    panel.set_yticks(rows, edges["source"].str[:20] + arrows + edges["target"].str[:20], parse_math=False)
    panel.set(title="Largest Bayes factors", xlabel="coefficient \u00b1 2 sd")
