"""A picture of what `rewire` found."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from knockon.rewiring.chance import p_value
from knockon.rewiring.result import Rewiring

BLUE, RED, GREY = "#0072b2", "#d55e00", "#aaaaaa"
LARGEST = 15


def draw(result: Rewiring) -> Figure:
    """The genes' effects in the two conditions, the largest changes, and the counts beside chance."""
    counts = {"pairs": "rewired pairs", "crosstalks": f"cross-talks of {result.record['options']['pathway']}"[:50]}
    counts = {
        name: label for name, label in counts.items() if result.permutations is not None and name in result.permutations
    }
    layout: list = [["effects", "changes", name] for name in counts] or [["effects", "changes"]]
    figure = Figure(figsize=(4.6 * len(layout[0]), 4.6), layout="constrained")
    panels = figure.subplot_mosaic(layout)
    _effects(panels["effects"], result.genes)
    _changes(panels["changes"], result.genes[:LARGEST][::-1], result.permutations)
    for name, label in counts.items():
        _count(panels[name], len(getattr(result, name)), getattr(result.permutations, name), label)
    for panel in panels.values():
        panel.spines[["top", "right"]].set_visible(False)
    if not result.converged:
        figure.suptitle("The chains have not converged", color=RED)
    return figure


def _effects(panel: Axes, genes: pd.DataFrame) -> None:
    panel.axline((0, 0), slope=1, color="black", lw=0.6)
    panel.plot(genes["alpha_a"], genes["alpha_b"], "o", ms=3, mew=0, color=GREY)
    panel.plot(genes["alpha_a"][:LARGEST], genes["alpha_b"][:LARGEST], "o", ms=5, mew=0, color=BLUE)
    panel.set(title=f"Readiness to link, {len(genes):,} genes", xlabel="effect in A", ylabel="effect in B")


def _changes(panel: Axes, genes: pd.DataFrame, permuted: pd.DataFrame | None) -> None:
    rows = np.arange(len(genes))
    if permuted is not None:
        reach = permuted["largest_change"].quantile(0.95)
        panel.axvspan(-reach, reach, color="#eeeeee", label="within reach of permuted labels")
        panel.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.12), fontsize="small")
    panel.axvline(0, color=GREY)
    panel.hlines(rows, genes["change_low"], genes["change_high"], color=BLUE)
    panel.plot(genes["change"], rows, "o", ms=5, color=BLUE)
    panel.set_yticks(rows, genes["gene"].str[:25], parse_math=False)
    panel.set(title="Largest changes", xlabel="effect in B minus A, with 95% interval")


def _count(panel: Axes, observed: int, permuted: pd.Series, label: str) -> None:
    panel.hist(permuted, 30, range=(0, max(30, observed, permuted.max())), color=GREY, label="permuted labels")
    panel.axvline(observed, color=RED, label="true labels")
    panel.set_title(f"{observed:,} found, p = {p_value(observed, permuted):.2g}")
    panel.set_xlabel(label, parse_math=False)
    panel.set_ylabel("permutations")
    panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    panel.legend(frameon=False, loc="upper right", fontsize="small")
