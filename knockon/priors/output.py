"""The result as a network table, in words, and in files."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd

from knockon.errors import InputError
from knockon.files import check_file, whole_file, write_table
from knockon.priors import curated
from knockon.progress import log
from knockon.read.network import EDGE, PRIORS
from knockon.wording import count


def check_outputs(out: str | Path | None, plot: str | Path | None, inputs: list[object]) -> None:
    """Refuse, before any work, a name that is no picture's or that would replace an input."""
    if plot is not None and Path(plot).suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"{plot} is no name for a plot. End it in .png, .pdf or .svg.")
    for path, other in (out, None), (plot, out):
        if path is not None:
            check_file(path, [*inputs, other])


def as_network(edges: pd.DataFrame, results: pd.DataFrame, consumed: list[str]) -> pd.DataFrame:
    """The edges with their results and the user's other columns. A directed `pp` edge points from its source."""
    others = edges.drop(columns=[*EDGE, *PRIORS, *curated.STANDARD, *consumed, *results], errors="ignore")
    table = pd.concat([edges[EDGE], results, others], axis=1)
    table = table.astype({name: object for name, kind in table.dtypes.items() if isinstance(kind, pd.CategoricalDtype)})
    if "directed" in table:
        turned = edges["p_forward"] == 0
        table.loc[turned, ["source", "target"]] = table.loc[turned, ["target", "source"]].to_numpy()
        table["directed"] = table["directed"].mask(table["type"] == "pp", edges["p_forward"].notna().astype(float))
    return table


def summarise(results: pd.DataFrame, p_activating: pd.Series) -> None:
    """Say what the samples showed."""
    tested = results["samples"] > 0
    log.info(
        "Tested %s, of which %s have a probability above 0.5; %s turn on the prior, and %s have an outlier.",
        count(tested.sum(), "edge"),
        *(f"{flag[tested].sum():,}" for flag in (results["probability"] > 0.5, results["prior_sensitive"])),
        f"{results['outlier_sample'].count():,}",
    )
    if untested := (~tested).sum():
        cause = "a gene is not in its table, is constant, or has too few samples"
        log.warning("The samples say nothing about %s of %s: %s.", f"{untested:,}", count(len(results), "edge"), cause)
    score = np.sign(p_activating - 0.5) * results["coefficient"] / results["coefficient_sd"]
    if opposed := (p_activating.isin([0, 1]) & (score < -3)).sum():
        log.warning("The coefficient clearly opposes the stated sign of %s. The sign is kept.", count(opposed, "edge"))


def write(table: pd.DataFrame, out: str | Path | None, plot: str | Path | None, has_samples: bool) -> None:
    """Write the table and the plot: both or neither."""
    with ExitStack() as files:
        if out is not None:
            write_table(table, files.enter_context(whole_file(out)))
        if plot is not None:
            from knockon.priors.plot import draw

            draw(table, has_samples).savefig(files.enter_context(whole_file(plot)), dpi=150)
