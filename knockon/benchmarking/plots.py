"""A benchmark's figures. Each has a row of panels for each generator."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from knockon.benchmarking.scoring import QUESTIONS, pooled
from knockon.benchmarking.trial import METHODS

_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#777777"]
STYLES: dict[str, dict[str, Any]] = {
    name: {"color": c, "marker": m, "label": name} for name, c, m in zip(METHODS, _COLOURS, "os^vD", strict=True)
}
UNIT = (-0.04, 1.04)


def figures(
    scores: pd.DataFrame, calibration: pd.DataFrame, cost: pd.DataFrame, varied: list[str]
) -> Iterator[tuple[str, Figure]]:
    """Each figure with its name. A figure pools whatever it does not show apart."""
    yield "accuracy", _accuracy(scores)
    if len(calibration):
        yield "calibration", _calibration(calibration)
    for setting in varied:
        if setting != "generator":
            yield f"by_{setting}", _trend(scores[scores["subset"] == "all"], cost, setting)


def _accuracy(scores: pd.DataFrame) -> Figure:
    table = pooled(scores, ["generator", "question", "method", "subset"]).dropna(subset="precision")
    figure, panels = _grid(scores, QUESTIONS)
    for row in table.itertuples():
        hollow: dict[str, Any] = {"fillstyle": "none", "label": None} if row.subset == "undeleted" else {}
        panels[row.generator, row.question].plot(row.recall, row.precision, ls="", **STYLES[row.method] | hollow)
    for panel in panels.values():
        panel.set(xlabel="recall", ylabel="precision", xlim=UNIT, ylim=UNIT)
    return _with_legend(figure, "hollow: edges whose source was never deleted")


def _calibration(calibration: pd.DataFrame) -> Figure:
    tenths = calibration.groupby(["generator", "question", "tenth"])[["cases", "expected", "observed"]].sum()
    figure, panels = _grid(calibration, QUESTIONS)
    for (generator, question), panel in panels.items():
        counts = tenths.loc[generator, question].query("cases > 0")
        stated, true = counts["expected"] / counts["cases"], counts["observed"] / counts["cases"]
        panel.plot([0, 1], [0, 1], color="#bbbbbb", zorder=0)
        panel.scatter(stated, true, 4 + 200 * counts["cases"] / counts["cases"].sum(), **STYLES["calibrated"])
        panel.set(xlabel="stated probability", ylabel="share true", xlim=UNIT, ylim=UNIT)
    return _with_legend(figure, "area: share of the edges")


def _trend(scores: pd.DataFrame, cost: pd.DataFrame, setting: str) -> Figure:
    by = ["generator", "method", setting]
    table = pooled(scores, [*by, "question"]).query("question != 'presence' and calls > 0")
    wide = table.pivot(index=by, columns="question", values=["precision", "recall"])
    wide.columns = [f"{question} {measure}" for measure, question in wide.columns]
    shares = [f"{question} {measure}" for question in QUESTIONS[1:] for measure in ("precision", "recall")]
    costs = cost.groupby(by).agg(**{"seconds": ("seconds", "mean"), "peak MB": ("peak_mb", "max")})
    lines = costs.join(wide.reindex(columns=shares))
    figure, panels = _grid(scores, [*shares, *costs])
    for (generator, method), line in lines.groupby(["generator", "method"]):
        for measure in line:
            panels[generator, measure].plot(line.index.get_level_values(setting), line[measure], **STYLES[method])
    for (_, measure), panel in panels.items():
        panel.set(xlabel=setting.replace("_", " "), ylim=UNIT if measure in shares else (0, 1.1 * costs[measure].max()))
    return _with_legend(figure, None)


def _grid(table: pd.DataFrame, titles: list[str] | tuple[str, ...]) -> tuple[Figure, dict[tuple[str, str], Axes]]:
    generators = table["generator"].unique()
    figure = Figure((2.6 * len(titles) + 0.5, 2.5 * len(generators) + 0.7), dpi=90, layout="constrained")
    axes = figure.subplots(len(generators), len(titles), squeeze=False)
    panels = {(generators[row], titles[column]): panel for (row, column), panel in np.ndenumerate(axes)}
    for (generator, title), panel in panels.items():
        panel.set_title(f"{generator}: {title}", fontsize=10)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _with_legend(figure: Figure, note: str | None) -> Figure:
    found = {name: mark for axes in figure.axes for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)}
    names = [method for method in METHODS if method in found]
    if names:
        marks = [found[name] for name in names]
        figure.legend(marks, names, loc="outside lower center", ncols=len(names), frameon=False, title=note)
    return figure
