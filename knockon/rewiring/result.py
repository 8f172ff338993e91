"""What `rewire` returns and writes."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from knockon.files import whole_folder, write_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLES = ("pairs", "genes", "parameters", "crosstalks", "permutations")


@dataclass(frozen=True, repr=False)
class Rewiring:
    """How two conditions' networks differ. Printing it gives the findings in words."""

    pairs: pd.DataFrame
    genes: pd.DataFrame
    parameters: pd.DataFrame
    crosstalks: pd.DataFrame | None  # given a pathway
    permutations: pd.DataFrame | None  # given expression tables
    converged: bool
    summary: str
    record: dict[str, Any]

    def __repr__(self) -> str:
        return self.summary

    def plot(self) -> "Figure":
        """The genes' effects in the two conditions, the largest changes, and the counts beside chance."""
        from knockon.rewiring.plot import draw

        return draw(self)

    def save(self, out: str | Path) -> None:
        """Write the tables, summary.txt, rewiring.png and run.json to a folder."""
        with whole_folder(out, "rewire", self.record) as folder:
            for name in TABLES:
                if (table := getattr(self, name)) is not None:
                    write_table(table, folder / f"{name}.tsv")
            (folder / "summary.txt").write_text(self.summary + "\n", encoding="utf-8")
            self.plot().savefig(folder / "rewiring.png", dpi=150)
