"""Tables of effects in every layout, as rows of an experiment, a gene, a log ratio and a p-value."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from knockon.errors import InputError
from knockon.progress import track
from knockon.read.columns import GAINS, MISSING, NUMBER, locate, plain
from knockon.read.names import Alias
from knockon.read.network import several
from knockon.read.sheet import ROW_NAMES, Sheet, Source, open_sheet
from knockon.read.table import Table, check_perturbations, missing_column, read_columns, read_table, refuse_short_rows
from knockon.wording import count, listing

Effects: TypeAlias = Source | Sequence[Source] | Mapping[str, Source]

SUFFIXES = {".csv", ".tsv", ".txt", ".tab", ".tabular", ".xlsx", ".xlsm", ".pvals", ".gz", ".bz2", ".xz", ".zip"}
_VALUES = ("log_ratio", "sign", "change")
_GENES = ("gene", "symbol", ROW_NAMES)


class Heading(NamedTuple):
    """What a table says about one of its experiments. Any part may be blank."""

    knockout: str = ""
    experiment: str = ""
    perturbation: str = ""


@dataclass(frozen=True)
class EffectFile:
    """One table's measurements. A missing value is NaN."""

    name: str
    format: str
    headings: list[Heading]
    heading: np.ndarray  # for each row, an index into `headings`
    gene: pd.Categorical
    log_ratio: np.ndarray
    p_value: np.ndarray | None
    aliases: list[Alias] = field(default_factory=list)
    signs: bool = False  # the log ratios come from a column of signs
    matrix: bool = False  # every column is an experiment of its own, and lists every gene


def read_effect_files(
    effects: Effects, is_gene: Callable[[str], bool], other_inputs: Collection[Path], notes: list[str]
) -> list[EffectFile]:
    """Read files, frames and folders. The keys of a mapping stand in for the names of files."""
    if isinstance(effects, Mapping):
        sheets = [replace(open_sheet(source, "effects"), name=str(name)) for name, source in effects.items()]
    else:
        sheets = [sheet for source in several(effects) for sheet in _sheets(source, other_inputs, notes)]
    if twice := [name for name, n in Counter(sheet.name for sheet in sheets).items() if n > 1 and Path(name).is_file()]:
        raise InputError(f"{twice[0]} is given twice, which would count its evidence twice. Give it once.")
    files = [_read(sheet, is_gene) for sheet in track(sheets, "Reading")]
    if not any(len(file.gene) for file in files):
        raise InputError(f"{listing(file.name for file in files) or 'The screen'} has no rows. Give measured effects.")
    if empty := [Path(file.name).name for file in files if not len(file.gene)]:
        notes.append(f"Left out {count(len(empty), 'table')} with no rows: {listing(empty)}.")
    files = [file for file in files if len(file.gene)]
    for layout in dict.fromkeys(file.format for file in files):
        alike = [file for file in files if file.format == layout]
        what = Path(alike[0].name).name if len(alike) == 1 else count(len(alike), "file")
        notes.append(f"Read {what}, {count(sum(len(file.gene) for file in alike), 'row')}, {layout}.")
    return files


def _sheets(source: Source, other_inputs: Collection[Path], notes: list[str]) -> list[Sheet]:
    """The table at a source, or a folder's tables that have a column of effects."""
    if not (isinstance(source, str | PathLike) and Path(source).is_dir()):
        return [open_sheet(source, "effects")]
    paths = [path for path in sorted(Path(source).iterdir()) if path.name[0] not in ".~"]
    paths = [path for path in paths if path.resolve() not in other_inputs]
    sheets = {path: open_sheet(path) for path in paths if path.is_file() and path.suffix.lower() in SUFFIXES}
    sheets = {path: sheet for path, sheet in sheets.items() if locate(sheet.header, _VALUES) or _is_pvals(sheet)}
    if not sheets:
        raise InputError(f"{source} holds no table with a log ratio or sign column. Name the files of effects.")
    if skipped := [path.name for path in paths if path not in sheets]:
        notes.append(f"Skipped in {Path(source).name}, having no log ratio or sign column: {listing(skipped)}.")
    return list(sheets.values())


def _read(sheet: Sheet, is_gene: Callable[[str], bool]) -> EffectFile:
    if _is_pvals(sheet):
        file = _pvals(sheet)
    elif locate(sheet.header, _VALUES):
        file = _long(sheet, is_gene)
    elif locate(sheet.header[1:], ["knockout", "p_value", "p_adjusted", "target", "fold_change", "fc", "ratio"]):
        raise missing_column(sheet, "log_ratio")
    else:
        file = _matrix(sheet)
    if file.p_value is None or np.isnan(file.p_value).all():
        return replace(file, p_value=None)
    return file


def _long(sheet: Sheet, is_gene: Callable[[str], bool]) -> EffectFile:
    header = sheet.header
    if not locate(header, _GENES):
        raise missing_column(sheet, "gene")
    values = [column for column in _VALUES[:2] if locate(header, [column])] or ["change"]
    p_column = next(iter(locate(header, ["p_value", "p_adjusted"])), "p_value")
    wanted = [*Heading._fields, *_GENES, *values, p_column]
    table = read_table(sheet, optional=wanted, others=False)
    value = next((column for column in values if table.frame[column].notna().any()), values[0])
    gene = _gene_column(table, sheet, is_gene)
    nameless = table.frame[gene] == ""
    if gene == "symbol":
        table = table.where(~nameless)
    table.require(gene, *{"knockout"} & set(table.frame))
    headings, heading = _headings(table)

    found = locate(header, wanted)
    roles = {"knockout": "knockout", "experiment": "experiment", gene: "gene", value: value, p_column: "p_value"}
    used = [header[found[c]] + f" as {role}" * (header[found[c]] != role) for c, role in roles.items() if c in found]
    layout = f"with the columns {', '.join(used)}" + " (rows with a blank one are dropped)" * bool(nameless.any())
    p_value = table.frame[p_column].to_numpy() if p_column in found else None
    genes, ratios = table.frame[gene].array, table.frame[value].to_numpy()
    return EffectFile(sheet.name, layout, headings, heading, genes, ratios, p_value, signs=value != "log_ratio")


def _gene_column(table: Table, sheet: Sheet, is_gene: Callable[[str], bool]) -> str:
    """Of the columns that name genes, the one that names most of the network's. Row numbers name none."""
    names = {column: table.frame[column].cat.categories.tolist() for column in _GENES if column in table.frame}
    rows = names.get(ROW_NAMES)
    if rows and all(map(str.isdecimal, rows)) and (len(names) > 1 or max(map(int, rows)) <= len(table.frame)):
        del names[ROW_NAMES]
    if not names:
        raise missing_column(sheet, "gene")
    return max(names, key=lambda column: len(names) > 1 and sum(map(is_gene, names[column])))


def _headings(table: Table) -> tuple[list[Heading], np.ndarray]:
    """The distinct experiments of a table, and each row's."""
    frame = table.frame
    columns = {name: frame[name].array for name in Heading._fields if name in frame}
    words = columns["perturbation"].categories if "perturbation" in columns else ()
    if "knockout" not in columns and any(word and plain(word) not in GAINS for word in words):
        columns["knockout"] = columns.pop("perturbation")  # Perturb-seq tools name the target so
    else:
        check_perturbations(table)
    headings, heading = [Heading()], np.zeros(len(frame), np.int8)
    for name, column in columns.items():
        cells = column.categories.tolist()
        if len(headings) == 1:
            heading, pairs = column.codes, range(len(cells))
        else:
            heading, pairs = pd.factorize(heading.astype(np.int64) * len(cells) + column.codes)
        headings = [headings[pair // len(cells)]._replace(**{name: cells[pair % len(cells)]}) for pair in pairs]
    return headings, heading


def _matrix(sheet: Sheet) -> EffectFile:
    """Columns of numbers, beside one of names. Other columns of text, and other kinds of identifier, are left out."""
    named = locate(sheet.header, ["knockout", "gene", "symbol"])
    columns = [i for i in range(len(sheet.header)) if _has_numbers(sheet, i)]
    first = min(named.values(), default=0) if _has_numbers(sheet, 0) or sheet.header[0] != ROW_NAMES else 0
    columns = [i for i in columns if i not in (first, *named.values())]
    if not sheet.headed or not columns:
        raise missing_column(sheet, "log_ratio")
    table, ratios = _block(sheet, columns, gene=first)
    refuse_short_rows(sheet, table, np.isnan(ratios).any(axis=1))
    if (ratios > 0).any() and not (ratios < 0).any():
        raise InputError(
            f"{sheet.name} has no log_ratio column, and as a matrix it has no negative value. "
            "Give log ratios of mutant over wild type, not counts or fold changes."
        )
    genes, labels = table.frame["gene"].astype(str).tolist(), [sheet.header[i] for i in columns]
    if first == named.get("knockout"):
        return _stacked(sheet, "as a matrix with a row for each knockout", labels, genes, ratios.T, None)
    return _stacked(sheet, "as a matrix with a column for each knockout", genes, labels, ratios, None)


def _has_numbers(sheet: Sheet, position: int) -> bool:
    cells = [row[position] for row in sheet.sample if position < len(row) and row[position] not in MISSING]
    return not cells or any(map(NUMBER.fullmatch, cells))


def _is_pvals(sheet: Sheet) -> bool:
    return ".pvals" in Path(sheet.name.lower()).suffixes or (
        [plain(name) for name in sheet.header[:2]] == ["gene", "common"] and len(set(sheet.header)) < len(sheet.header)
    )


def _pvals(sheet: Sheet) -> EffectFile:
    """Cytoscape's layout: gene, common name, N ratios, then N p-values under the same headings."""
    size = (len(sheet.header) - 2) // 2
    labels = sheet.header[2 : 2 + size]
    if not labels or labels != sheet.header[2 + size : 2 + 2 * size]:
        raise InputError(f"{sheet.name} needs the header GENE, COMMON, the conditions, and the conditions again.")
    table, values = _block(sheet, range(2, 2 + 2 * size), gene=0, symbol=1)
    body = ~table.frame["gene"].str.startswith("NumSig").to_numpy(bool)
    table, ratios, p_values = table.where(body), values[body, :size], values[body, size:]
    refuse_short_rows(sheet, table, np.isnan(p_values).any(axis=1))
    outside = ((p_values < 0) | (p_values > 1)).any(axis=1)
    table.refuse(outside, "gene", "a p-value of {} is not between 0 and 1. Give p-values, not lambda scores.")
    genes = table.frame["gene"].astype(str).tolist()
    file = _stacked(sheet, "as Cytoscape ratios and p-values", genes, labels, ratios, p_values.ravel("F"))
    return replace(file, aliases=sorted({pair for pair in zip(genes, table.frame["symbol"], strict=True) if pair[1]}))


def _block(sheet: Sheet, positions: Sequence[int], **texts: int) -> tuple[Table, np.ndarray]:
    columns = {f"log_ratio {i + 1} ({sheet.header[i]})": i for i in positions}
    table = read_columns(sheet, {**texts, **columns}, columns)
    table.require("gene")
    return table, table.frame[list(columns)].to_numpy(float)


def _stacked(
    sheet: Sheet, layout: str, genes: list[str], labels: list[str], ratios: np.ndarray, p_value: np.ndarray | None
) -> EffectFile:
    """A gene-by-experiment matrix, one column after another."""
    if {"", ROW_NAMES} & set(labels):
        raise InputError(f"{sheet.name} has a column with no heading. Name it or delete it.")
    codes, distinct = pd.factorize(np.array(genes, object))
    gene = pd.Categorical.from_codes(np.tile(codes.astype(np.int32), len(labels)), distinct)
    heading = np.repeat(np.arange(len(labels), dtype=np.int32), len(genes))
    headings = [Heading(experiment=label) for label in labels]
    return EffectFile(sheet.name, layout, headings, heading, gene, ratios.ravel("F"), p_value, matrix=True)
