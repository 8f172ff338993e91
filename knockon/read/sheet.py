"""Recognising a table from its first lines: the separator, the header row and the row names."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import IO, TypeAlias

import pandas as pd

from knockon.errors import InputError
from knockon.read.columns import KNOWN, MISSING, NUMBER, plain
from knockon.read.delimited import Delimited, Kind, open_bytes, open_text, reading

Source: TypeAlias = str | PathLike[str] | pd.DataFrame

ROW_NAMES = "row.names"
SEPARATORS = "\t;,| "
FIRST_LINES = 100


@dataclass(frozen=True)
class Sheet:
    """A table whose layout is known and whose body is yet to be read."""

    name: str
    header: list[str]  # "1", "2" and so on where the table has none
    headed: bool
    load: Callable[[Mapping[int, Kind]], pd.DataFrame]  # the columns at these positions, indexed by row number
    sample: list[list[str]]  # the first rows below the header
    spaced: bool = False  # separated by runs of spaces, so that it cannot leave a cell blank


def open_sheet(source: Source, what: str = "table") -> Sheet:
    """Recognise a delimited file (compressed or not), a workbook or a frame, which messages call `what`."""
    if isinstance(source, pd.DataFrame):
        return _frame_sheet(source, f"the {what} frame")
    if not isinstance(source, str | PathLike):
        raise InputError(f"The {what} is a {type(source).__name__}. Give the path of a file, or a pandas frame.")
    path = Path(source)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _workbook_sheet(path)
    with open_text(path) as file:
        return _text_sheet(str(path), _first_lines(file), partial(open_bytes, path))


def _first_lines(file: IO[str]) -> list[str]:
    """A hundred lines, or as few as ten long ones."""
    return [*islice(file, 10), *file.readlines(100_000)][:FIRST_LINES]


def _frame_sheet(frame: pd.DataFrame, name: str) -> Sheet:
    if any(level is not None for level in frame.index.names):
        if not set(frame.index.names) & set(frame.columns):
            frame = frame.reset_index()
    elif frame.index.nlevels == 1 and not pd.api.types.is_numeric_dtype(frame.index):
        frame = frame.reset_index(names=ROW_NAMES)
    header = [str(column).strip() for column in frame.columns]
    header = [ROW_NAMES if column == "Unnamed: 0" else column for column in header]
    body = frame.set_axis(range(len(header)), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
    sample = [[str(cell) for cell in row] for row in body.head(10).to_numpy(object)]
    return Sheet(name, header, True, lambda kinds: body[list(kinds)], sample)


def _workbook_sheet(path: Path) -> Sheet:
    with reading(path), warnings.catch_warnings(action="ignore"):
        grids = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    texts = {title: grid.to_csv(sep="\t", header=False, index=False) for title, grid in grids.items() if grid.size}
    sheets = {
        title: _text_sheet(str(path), _first_lines(io.StringIO(text)), partial(io.BytesIO, text.encode()))
        for title, text in texts.items()
    }
    tables = [title for title, sheet in sheets.items() if _is_known(sheet.header)] or list(sheets)
    if len(tables) != 1:
        raise InputError(
            f"{path} has {len(tables)} sheets with a table ({', '.join(tables) or 'it is empty'}). "
            "Save each table as a file of its own."
        )
    return sheets[tables[0]]


def _text_sheet(name: str, lines: list[str], content: Callable[[], AbstractContextManager[IO[bytes]]]) -> Sheet:
    if any("\0" in line for line in lines):
        raise InputError(f"{name} is not UTF-8 text. Save it as 'CSV UTF-8' or .xlsx.")
    splits = [split for separator in SEPARATORS if (split := _split(lines, separator))]
    if not splits:
        raise InputError(f"{name} is empty. Give a table with a header row and data.")
    splits = [split for split in splits if split.width > 1] or splits
    split = next(filter(_Split.known_header, splits), splits[0])
    top = split.known_header() or split.first_full_row()
    body = {number: row for number, row in split.items() if number > top and not _is_comment(row)}
    headed = _is_header(split[top], list(body.values()))
    if not headed:
        body = {top: split[top], **body}
        above = split.get(top - 1, [])
        if len(above) == split.width and _is_comment(above):
            top, headed = top - 1, True
    header = _column_names(split[top], list(body.values())) if headed else [str(i + 1) for i in range(split.width)]
    width = max([len(header), *(len(row) for number, row in split.items() if number >= top)])
    start = top if headed else top - 1
    # BioGRID and MITAB files are not quoted, and a stray quote in their free text would swallow rows.
    unquoted = any(re.search(r'\t(BIOGRID\t|psi-mi:"MI)', line) for line in lines)
    body_rows = Delimited(name, content, split.separator, not unquoted, start, len(header), width)
    return Sheet(name, header, headed, body_rows.load, list(body.values()), split.separator == " ")


class _Split(dict[int, list[str]]):
    """The cells of a file's first non-empty rows, by row number, if this is the separator."""

    separator: str

    @property
    def width(self) -> int:
        return _usual([len(row) for row in self.values() if not _is_comment(row)])

    def known_header(self) -> int | None:
        least = self.width - 1
        likelier = set(SEPARATORS.partition(self.separator)[0])
        rows = {number: row for number, row in self.items() if len(row) >= least and likelier.isdisjoint("".join(row))}
        by_promise = sorted(rows, key=lambda number: _is_comment(self[number]) or len(self[number]) > least + 2)
        return next((number for number in by_promise if _is_known(self[number])), None)

    def first_full_row(self) -> int:
        """The first row that is no title. A header may lack only the cell above the row names."""
        filled = {number: sum(map(bool, row)) for number, row in self.items() if not _is_comment(row)}
        usual = _usual(list(filled.values()))
        return next((number for number, count in filled.items() if count >= max(usual - 1, min(usual, 2))), min(self))


def _split(lines: list[str], separator: str) -> _Split:
    lines = [line.strip() for line in lines] if separator == " " else lines
    split = _Split()
    split.separator = separator
    with suppress(csv.Error):  # a wide line is one oversized cell under the wrong separator
        for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
            if any(cells := [cell.strip() for cell in row]):
                split[number] = cells
    return split


def _usual(counts: list[int]) -> int:
    return max(Counter(counts).items(), key=lambda item: item[::-1], default=(0, 0))[0]


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("#")


def _is_known(row: list[str]) -> bool:
    return sum(plain(cell) in KNOWN for cell in row[:100]) >= 2 or plain(row[0]) == "biogridinteractionid"


def is_mitab(row: list[str]) -> bool:
    """Whether a row is data in PSI-MITAB, which often has no header."""
    return len(row) >= 15 and ":" in row[0] and any("MI:" in cell or "taxid:" in cell for cell in row[6:12])


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    """A row of numbers is data, unless they are whole and stand above fractions, as gene numbers do."""
    if is_mitab(row):
        return False
    cells = [cell for cell in row[1:] if cell not in MISSING]
    if not cells or not row[0] or plain(row[0]) in KNOWN or not all(map(NUMBER.fullmatch, cells)):
        return True
    fractions = any(re.search(r"\d[.,]\d", cell) for row in below for cell in row[1:])
    return fractions and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells) > 1


def _column_names(row: list[str], below: list[list[str]]) -> list[str]:
    """R leaves the header of the row names empty, or leaves it out."""
    header = list(row)
    while not header[-1] and not any(any(cells[len(header) - 1 :]) for cells in below):
        header.pop()
    longer = [cells for cells in below if len(cells) > len(header)]
    if len(longer) == len(below) and any(cells[len(header)] for cells in longer):
        header.insert(0, "")
    if "" in header:
        header[header.index("")] = ROW_NAMES
    return header
