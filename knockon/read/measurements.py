"""The rows of all tables as sorted arrays, with one row for each experiment and gene."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jitkit import in_threads
from knockon.evidence import noise_width, without_zeros
from knockon.read.effects import EffectFile
from knockon.read.wording import count, listing

NOISE_WIDTHS = 3
"""In a complete table of ratios alone, an effect is this many robust standard deviations from zero."""


class Rows(NamedTuple):
    """Measurements. A log ratio of NaN means that the pair is listed but was not measured."""

    experiment: np.ndarray
    gene: np.ndarray
    log_ratio: np.ndarray
    p_value: np.ndarray
    significant: np.ndarray

    def take(self, which: np.ndarray) -> "Rows":
        """The rows at these positions, or where this mask is true."""
        return self if which.dtype == bool and which.all() else Rows(*in_threads(lambda column: column[which], self))


class Pooled(NamedTuple):
    """Sorted rows, and for each experiment what its tables showed."""

    rows: Rows
    starts: np.ndarray  # where its rows begin; one more entry ends the last
    lengths: np.ndarray  # its number of rows before repeats were merged
    signs_only: np.ndarray
    complete: np.ndarray  # its table, though without p-values, lists unaffected genes too

    def own(self, position: int, genes: Sequence[int]) -> list[int]:
        """The rows in which an experiment measured these, its perturbed genes."""
        start, stop = self.starts[position : position + 2]
        places = start + np.searchsorted(self.rows.gene[start:stop], np.array(genes, np.int32))
        return [
            place
            for place, gene in zip(places.tolist(), genes, strict=True)
            if place < stop and self.rows.gene[place] == gene and not np.isnan(self.rows.log_ratio[place])
        ]


def pool_rows(
    files: list[EffectFile],
    experiment_of: np.ndarray,
    flipped: np.ndarray,
    codes: Mapping[str, int],
    significance: float,
    threshold: float | None,
    notes: list[str],
) -> Pooled:
    """Pool the tables, emptying the list to free their memory.

    The two arrays have an entry for each heading of each table. Experiment -1 is dropped.
    """
    size = experiment_of.max() + 1
    signs_only, complete = np.ones(size + 1, bool), np.zeros(size + 1, bool)
    columns: tuple[list[np.ndarray], ...] = [], [], [], []
    rules, bits = [], len(codes).bit_length()
    bounds = np.cumsum([len(file.headings) for file in files])[:-1]
    for experiments, flips in zip(np.split(experiment_of, bounds), np.split(flipped, bounds), strict=True):
        file = files.pop(0)
        ratio, significant, signs, whole, rule = _grade(file, significance, threshold)
        signs_only[experiments] &= signs
        complete[experiments] |= whole
        rules.append(rule)
        if flips.any():
            ratio[flips[file.heading]] *= -1
        p = np.full(len(ratio), np.nan) if file.p_value is None else without_zeros(file.p_value)
        pair = (experiments.astype(np.int64) << bits)[file.heading]
        pair |= np.array([codes[gene] for gene in file.gene.categories.tolist()], np.int32)[file.gene.codes]
        for column, values in zip(columns, (pair, ratio, p, significant), strict=True):
            column.append(values if experiments.min() >= 0 else values[pair >= 0])
        del file, pair, ratio, p, significant, values
    notes.append(f"An effect is significant if it has {listing(dict.fromkeys(rules), 3)}.")
    rows = _sorted(columns, bits)
    edges = np.arange(size + 1, dtype=np.int32)
    lengths = np.diff(np.searchsorted(rows.experiment, edges))
    rows = _without_repeats(rows, notes)
    return Pooled(rows, np.searchsorted(rows.experiment, edges), lengths, signs_only[:-1], complete[:-1])


def _grade(
    file: EffectFile, significance: float, threshold: float | None
) -> tuple[np.ndarray, np.ndarray, bool, bool, str]:
    """A table's log ratios, which are significant, whether they are signs, whether it is complete, and the rule."""
    ratio, p = _finite(file.log_ratio), file.p_value
    signs_only = file.signs or (p is None and bool((np.isin(ratio, (-1, 0, 1)) | np.isnan(ratio)).all()))
    complete = False
    if p is not None:
        ratio[np.isnan(p)] = np.nan
        significant, rule = p < significance, f"p < {significance:g}"
    elif signs_only:
        significant, rule = np.ones(len(ratio), bool), "a sign"
        complete = file.matrix or bool((ratio == 0).any())
    else:
        size = np.abs(ratio[~np.isnan(ratio)])
        middle = float(np.median(size))
        complete = file.matrix or bool(np.mean(size < max(middle / 4, 0.1)) >= 0.05)
        significant, rule = np.ones(len(ratio), bool), "a row in a hit list"
        if complete and threshold is None:
            cut = NOISE_WIDTHS * noise_width(size)
            significant = np.abs(ratio) >= cut
            rule = f"an absolute log ratio of at least {cut:.3g} ({NOISE_WIDTHS} robust deviations; see --threshold)"
    if threshold is not None and not signs_only:
        significant &= np.abs(ratio) >= np.float32(threshold)
        rule += f" and an absolute log ratio of at least {threshold:g}"
    significant &= (ratio < 0) | (ratio > 0)
    return ratio, significant, signs_only, complete, rule


def _finite(log_ratio: np.ndarray) -> np.ndarray:
    """Single precision, with an infinite ratio as large as the table's largest finite one, and at least 1."""
    with np.errstate(over="ignore"):
        ratio = log_ratio.astype(np.float32)
    if (infinite := np.isinf(ratio)).any():
        ratio[infinite] = np.sign(ratio[infinite]) * np.abs(ratio).max(where=np.isfinite(ratio), initial=1)
    return ratio


def _sorted(columns: Sequence[list[np.ndarray]], bits: int) -> Rows:
    """Sort pieces of columns by the first: the experiment, above `bits` for the gene. Each is freed once copied."""
    for column in columns:
        column[:] = column if len(column) == 1 else [np.concatenate(column)]
    pair = columns[0].pop()
    in_order = (pair[1:] >= pair[:-1]).all()
    order = None if in_order else _sort_in_place(pair)
    experiment = np.right_shift(pair, bits, out=np.empty(len(pair), np.int32), casting="unsafe")
    gene = np.bitwise_and(pair, (1 << bits) - 1, out=np.empty_like(experiment), casting="unsafe")
    del pair
    return Rows(
        experiment, gene, *in_threads(lambda column: column.pop() if in_order else column.pop()[order], columns[1:])
    )


def _without_repeats(rows: Rows, notes: list[str]) -> Rows:
    """Of the rows for one pair the most significant stays. If significant ones disagree, the pair is missing."""
    again = (rows.gene[1:] == rows.gene[:-1]) & (rows.experiment[1:] == rows.experiment[:-1])
    if not again.any():
        return rows

    repeated = np.flatnonzero(np.append(again, False) | np.append(False, again))
    some = rows.take(repeated)
    first = ~np.append(False, again)[repeated]
    starts = np.flatnonzero(first)
    ranks = (some.log_ratio, -np.abs(some.log_ratio), some.p_value, ~some.significant, np.isnan(some.log_ratio))
    best = repeated[np.lexsort((*ranks, first.cumsum()))[starts]]
    up, down = (np.logical_or.reduceat(some.significant & (some.log_ratio * sign > 0), starts) for sign in (1, -1))
    rows.log_ratio[best[up & down]] = np.nan
    keep = np.ones(len(rows.gene), bool)
    keep[repeated], keep[best] = False, True
    note = f"Merged {count(int(again.sum()), 'repeated measurement')}, keeping the most significant of each"
    disputed = int((up & down).sum())
    notes.append(
        note + f"; {count(disputed, 'pair')} went both up and down, and count as missing" * bool(disputed) + "."
    )
    return rows.take(keep)


def _sort_in_place(keys: np.ndarray) -> np.ndarray:
    """Sort the keys and return their order. With the position in their low bits, that is much faster than argsort."""
    bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + bits > 63:
        order = np.argsort(keys)
        keys[:] = keys[order]
        return order
    order = np.arange(len(keys), dtype=np.min_scalar_type(-len(keys)))
    keys <<= bits
    keys |= order
    keys.sort()
    np.bitwise_and(keys, (1 << bits) - 1, out=order, casting="unsafe")
    keys >>= bits
    return order
