"""From a file to columns, once its layout is known."""

import codecs
import csv
import ctypes
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from lzma import LZMAError
from pathlib import Path
from typing import IO, Literal
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from pandas.io.common import get_handle

from jitkit import in_threads
from knockon.errors import InputError
from knockon.read.columns import MISSING

Kind = Literal["text", "number"]
Coded = tuple[np.ndarray, np.ndarray]
"""Each cell's code, and the distinct cells as bytes."""

BLOCK_BYTES = 2 << 20
BLOCKS_AT_ONCE = 16
SHORT = 24  # bytes, a multiple of 8
_DAMAGED = (OSError, EOFError, ValueError, KeyError, SyntaxError, zlib.error, LZMAError, BadZipFile)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the ways in which a file cannot be read into messages."""
    if not path.is_file():
        cause = "is a folder or a pipe" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}. Give the path of a file.")
    try:
        yield
    except InputError:
        raise
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or .xlsx; a gzip file's name must end in .gz."
        ) from error
    except _DAMAGED as error:
        raise InputError(f"{path} cannot be read ({str(error).strip()}). Save or download it again.") from error


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, decompressed as its suffix says."""
    with reading(path), get_handle(path, "rb", compression="infer", is_text=False) as handles:
        yield handles.handle


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Open a UTF-8 file, decompressed as its suffix says."""
    with open_bytes(path) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
        yield text


@dataclass(frozen=True)
class Delimited:
    """The body of a delimited table."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    separator: str  # a space stands for any run of them
    quoted: bool
    skip: int  # the rows above the body
    columns: int
    width: int  # more than `columns` if rows end in separators

    def load(self, kinds: Mapping[int, Kind]) -> pd.DataFrame:
        """The columns at these positions, indexed by row number. Text is categorical."""
        types = {i: f"S{SHORT}" for i, kind in kinds.items() if kind == "text"}
        parts: list[tuple[pd.DataFrame, dict[int, Coded]]] = []
        np.empty(30 << 20, np.uint8)  # Once it has freed this much, glibc reuses the parser's buffers between blocks.
        with self.open() as file:
            blocks = self._blocks(file)
            work = partial(self._columns, [i for i in kinds if i not in types], types)
            while more := in_threads(work, islice(blocks, BLOCKS_AT_ONCE)):
                parts += more
            texts = {i: _join_text([coded.pop(i) for _, coded in parts]) for i in types}
        frame = pd.concat([numbers for numbers, _ in parts], ignore_index=True)
        if len(parts) > BLOCKS_AT_ONCE:
            parts.clear()
            _return_freed_memory()
        for i, column in texts.items():
            frame.insert(list(kinds).index(i), i, column)
        return frame.set_axis(pd.RangeIndex(self.skip + 1, self.skip + 1 + len(frame)))

    def _blocks(self, file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
        """Runs of whole rows, each with the number of lines before it."""
        # pandas cuts a first row that is too long without complaint, so each block starts with a spare one.
        before, spare = 0, self.separator.join("0" * self.width).encode() + b"\n"
        while block := file.read(max(BLOCK_BYTES, self.width << 14)):
            pieces = [block, file.readline()]
            in_quotes = self.quoted and sum(piece.count(b'"') for piece in pieces if b'"' in piece) % 2
            while in_quotes and (line := file.readline()):
                pieces.append(line)
                in_quotes ^= line.count(b'"') % 2
            if not before:  # pandas miscounts the rows to skip if they end in a lone carriage return
                pieces = [re.sub(rb"\r(?!\n)", b"\n", b"".join(pieces).removeprefix(codecs.BOM_UTF8))]
            yield before, b"".join([spare, *pieces])
            before += sum(int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n"))) for piece in pieces)

    def _columns(
        self, numbers: list[int], types: dict[int, str], block: tuple[int, bytes]
    ) -> tuple[pd.DataFrame, dict[int, Coded]]:
        """A block's numbers and texts. Text is parsed as fixed-width bytes, twice as fast, until a cell is too long."""
        tried = dict(types)
        frame = self._parse(numbers, tried, *block)
        cells = {i: np.ascontiguousarray(frame[i], kind) for i, kind in tried.items()}
        if long := [i for i in cells if tried[i] != "O" and cells[i].view(np.uint8)[SHORT - 1 :: SHORT].any()]:
            types.update(dict.fromkeys(long, "O"))
            return self._columns(numbers, types, block)
        return frame[numbers].copy(), {i: _code(column) for i, column in cells.items()}

    def _parse(self, numbers: list[int], texts: dict[int, str], before: int, content: bytes) -> pd.DataFrame:
        try:
            frame = pd.read_csv(
                io.BytesIO(content),
                sep=self.separator.replace(" ", r"\s+"),
                skiprows=None if before else range(1, self.skip + 1),
                names=range(self.width),
                index_col=False,
                # Unwanted columns are cut to a byte and not skipped, because `usecols` hides rows that are too long.
                dtype={i: texts.get(i, "S1") for i in set(range(self.width)).difference(numbers)},
                na_values=dict.fromkeys(numbers, MISSING) if "O" in texts.values() else MISSING,  # bytes are never NA
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=b" " in content,  # it slows the parser by half
                quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            if long_row := re.search(r"Expected \d+ fields in line (\d+)", str(error)):
                raise self._too_long(before + int(long_row[1]) - 1) from error
            if quote := re.search(r"EOF inside string starting at row (\d+)", str(error)):
                row = before + int(quote[1])
                raise InputError(f"{self.name}, row {row}: a quote is never closed. Remove it.") from error
            raise
        frame = frame.iloc[1:]
        for spare in range(self.columns, self.width):
            if (filled := np.asarray(frame[spare], "S1") > b" ").any():
                raise self._too_long((before or self.skip) + int(filled.argmax()) + 1)
        return frame

    def _too_long(self, row: int) -> InputError:
        return InputError(
            f"{self.name}, row {row}: there are more cells than columns. "
            "Put quotes round a cell that holds the separator, or add the missing heading."
        )


def _return_freed_memory() -> None:
    """glibc would keep the blocks' memory, about 20 bytes a row, to the end of the run."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _code(cells: np.ndarray) -> Coded:
    """Fixed-width cells are compared eight bytes at a time."""
    if cells.dtype == object:
        codes, distinct = pd.factorize(cells)
        return _narrow(codes, len(distinct)), np.array([cell.encode() for cell in distinct], object)
    words = cells.view(np.uint64).reshape(-1, SHORT // 8).T
    codes, distinct = pd.factorize(words[0], size_hint=1 << 14)
    for word in filter(np.any, words[1:]):
        more, endings = pd.factorize(word, size_hint=1 << 14)
        codes, distinct = pd.factorize(codes * len(endings) + more, size_hint=1 << 14)
    example = np.empty(len(distinct), np.intp)
    example[codes] = np.arange(len(codes))
    return _narrow(codes, len(distinct)), cells[example]


def _join_text(parts: list[Coded]) -> pd.Categorical:
    cells = np.concatenate([distinct for _, distinct in parts])
    merged, distinct = pd.factorize(cells) if cells.dtype == object else _code(cells)
    texts = pd.Index(list(map(bytes.decode, distinct.tolist())), object)
    recodings = np.split(_narrow(merged, len(distinct)), np.cumsum([len(distinct) for _, distinct in parts])[:-1])
    codes = np.concatenate([recoding.take(codes) for recoding, (codes, _) in zip(recodings, parts, strict=True)])
    return pd.Categorical.from_codes(codes, texts, validate=False)


def _narrow(codes: np.ndarray, size: int) -> np.ndarray:
    return codes.astype(np.min_scalar_type(-size - 1))
