"""Two layers of measurements on the same samples, matched by name."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from knockon.errors import InputError
from knockon.expression import one_row_a_gene, read_finite, source_name, with_row_names
from knockon.progress import log
from knockon.read import Source, read_table
from knockon.read.columns import MISSING, NUMBER
from knockon.read.names import NameMap, unify
from knockon.wording import count, listing

MIN_SAMPLES = 4


class Layer(NamedTuple):
    name: str
    frame: pd.DataFrame  # sample x gene, or sample x covariate


class Matched(NamedTuple):
    """Both layers and the covariates over the same sorted samples, which are the last axis."""

    samples: np.ndarray
    regulators: pd.DataFrame
    targets: pd.DataFrame
    design: np.ndarray


def read_layer(source: Source, what: str, genes: Collection[str]) -> Layer:
    """Read a table with samples in rows, or in columns if it is the rows that name the network's genes."""
    frame = read_finite(source, what)
    known = {gene.casefold() for gene in genes}
    rows, columns = (axis.str.casefold().isin(known).sum() for axis in frame.axes)
    return Layer(source_name(source, what), frame.T if rows > columns else frame)


def read_covariates(source: Source) -> Layer:
    """Read a table of samples and their covariates. A column of words becomes one indicator for each word."""
    table = read_table(with_row_names(source))
    first, *names = table.frame
    if not names:
        raise InputError(f"{table.name} has one column. Give the sample first, then a column for each covariate.")
    columns, kinds = [], []
    for name in names:
        cells = table.frame[name].astype(object).fillna("").astype(str)
        words = cells.where(~cells.isin(MISSING))
        if 2 * words.dropna().map(NUMBER.fullmatch).count() > words.count():
            columns.append(pd.Series(table.numbers(name), cells.index).replace([np.inf, -np.inf], np.nan))
            kinds.append(f"{name} (a number)")
        else:
            columns.append(pd.get_dummies(words, dtype=float).where(words.notna(), axis=0))
            kinds.append(f"{name} ({count(words.nunique(), 'group')})")
    log.info("Adjusting for %s.", listing(kinds, 20))
    design = pd.concat(columns, axis=1).set_axis(table.frame[first].astype(str))
    return Layer(source_name(source, "covariates"), design)


def match(layers: list[Layer], genes: Mapping[str, str], scale: bool) -> Matched:
    """Match the regulators, the targets and perhaps the covariates, and say which samples are left out."""
    spellings = unify([layer.frame.index for layer in layers], NameMap(()), [])
    frames = [layer.frame.rename(index=spellings) for layer in layers]
    for layer, frame in zip(layers, frames, strict=True):
        if frame.index.has_duplicates:
            twice = listing(sorted(set(frame.index[frame.index.duplicated()])))
            raise InputError(f"{layer.name} names a sample twice: {twice}. Give each sample one row.")
    frames[2:] = [frame.dropna() for frame in frames[2:]]
    samples = sorted(set.intersection(*(set(frame.index) for frame in frames)))
    if len(samples) < MIN_SAMPLES:
        examples = "; ".join(f"{layer.name} has {listing(sorted(layer.frame.index), 3)}" for layer in layers)
        raise InputError(
            f"The tables share {count(len(samples), 'sample')}, and at least {MIN_SAMPLES} are needed: {examples}. "
            "Put the same sample names in the first column of each."
        )
    for layer in layers:
        if left := sorted(set(map(spellings.__getitem__, layer.frame.index)).difference(samples)):
            cause = "that another table lacks" + " or that lack a covariate" * (len(layers) > 2)
            log.warning("Left out %s of %s %s: %s.", count(len(left), "sample"), layer.name, cause, listing(left))
    log.info("Matched %s by name.", count(len(samples), "sample"))
    x, y = (one_row_a_gene(frames[i].loc[samples].T.rename(index=genes), layers[i].name) for i in range(2))
    if scale:
        x, y = (layer.div(layer.std(axis=1).replace(0, 1), axis=0) for layer in (x, y))
    design = frames[2].loc[samples].to_numpy(float).T if len(frames) > 2 else np.empty((0, len(samples)))
    return Matched(np.array(samples, object), x, y, design)
