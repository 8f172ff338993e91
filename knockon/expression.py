"""Tables of abundances, as `prior` and `rewire` take them."""

import re
from os import PathLike

import numpy as np
import pandas as pd

from knockon.progress import log
from knockon.read import Source, read_matrix
from knockon.read.columns import plain
from knockon.wording import count, listing

NAME_HEADING = "(sample|patient|gene|entrez)(id|name)?|id|unnamed0"


def source_name(source: object, what: str) -> str:
    """What to call an input in a message."""
    return str(source) if isinstance(source, str | PathLike) else f"the {what} frame"


def with_row_names(source: Source) -> Source:
    """A frame of numbers names its rows by its index, unless its first column is headed as names are."""
    if not isinstance(source, pd.DataFrame) or not all(map(pd.api.types.is_any_real_numeric_dtype, source.dtypes)):
        return source
    if source.index.name is None and re.fullmatch(NAME_HEADING, plain(str(next(iter(source), "")))):
        source = source.set_index(source.columns[0])
    return source.set_axis(source.index.astype(str))


def read_finite(source: Source, what: str) -> pd.DataFrame:
    """Read a matrix. An infinite value, such as the logarithm of 0, counts as missing."""
    frame = read_matrix(with_row_names(source))
    infinite = np.isinf(frame.to_numpy())
    if infinite.any():
        log.warning("Read %s of %s as missing.", count(infinite.sum(), "infinite value"), source_name(source, what))
        return frame.mask(infinite)
    return frame


def one_row_a_gene(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """A gene x sample table with the rows of a repeated gene averaged."""
    if not frame.index.has_duplicates:
        return frame
    repeated = sorted(set(frame.index[frame.index.duplicated()]))
    log.info("Averaged the rows of %s in %s: %s.", count(len(repeated), "repeated gene"), name, listing(repeated))
    return frame.groupby(level=0).mean()
