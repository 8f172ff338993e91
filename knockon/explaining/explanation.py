"""An answer of `explain`: text to read, and the frames behind it."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields

import pandas as pd

MOST_PATHS_KEPT = 1000
_WIDTH, _MARGIN = 110, 11


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """It prints as `text`. The frames are described in docs/explain.md; those that do not apply are empty."""

    text: str
    edges: pd.DataFrame = field(default_factory=pd.DataFrame)
    evidence: pd.DataFrame = field(default_factory=pd.DataFrame)
    edge_paths: pd.DataFrame = field(default_factory=pd.DataFrame)
    effects: pd.DataFrame = field(default_factory=pd.DataFrame)
    paths: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        return self.text


def joined(parts: Sequence[Explanation]) -> Explanation:
    """Several explanations, one after another."""
    frames = {}
    for name in (each.name for each in fields(Explanation)[1:]):
        if found := [frame for part in parts if len((frame := getattr(part, name)).columns)]:
            frames[name] = pd.concat(found, ignore_index=True)
    return Explanation(paragraphs(part.text for part in parts), **frames)


def paragraphs(texts: Iterable[str]) -> str:
    """The texts that are not empty, with a blank line between them."""
    return "\n\n".join(filter(None, texts))


def facts(title: str, lines: dict[str, str]) -> str:
    """A title, then each line that is not empty beside its label."""
    wrapper = textwrap.TextWrapper(_WIDTH, " " * _MARGIN, " " * _MARGIN, break_long_words=False, break_on_hyphens=False)
    return "\n".join(
        [title, *(f"{label:<{_MARGIN}}{wrapper.fill(text).lstrip()}" for label, text in lines.items() if text)]
    )


def aligned(title: str, table: pd.DataFrame, total: int | None = None) -> str:
    """A table as text, with numbers on the right and words on the left, or nothing if it has no rows."""
    if table.empty:
        return ""
    columns = []
    for name, column in table.items():
        cells = [str(name), *("" if pd.isna(value) else _shown(value) for value in column)]
        justify = str.rjust if pd.api.types.is_numeric_dtype(column) else str.ljust
        columns.append([justify(cell, max(map(len, cells))) for cell in cells])
    heading = f"{title} (the first {len(table):,} of {total:,})" if total and total > len(table) else title
    return "\n".join([heading, *(("  " + "  ".join(row)).rstrip() for row in zip(*columns, strict=True))])


def _shown(value: object) -> str:
    return f"{round(value, 2) + 0:.2f}" if isinstance(value, float) else str(value)
