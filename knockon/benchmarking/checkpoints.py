"""The finished trials of an unfinished benchmark, kept beside its folder so that the same command resumes."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from knockon.benchmarking.trial import Rows, Trial
from knockon.files import whole_file

SUFFIX = ".trial.json"


class Checkpoints:
    """A file for each trial, named by everything that decides its result."""

    def __init__(self, out: str | Path, network: pd.DataFrame | None) -> None:
        self.folder = Path(f"{Path(out).resolve()}.partial")
        self._context = hashlib.sha256(repr((version("knockon"), network is None or network.to_csv())).encode())

    def load(self, trial: Trial) -> Rows | None:
        file = self._file(trial)
        return json.loads(file.read_text(encoding="utf-8")) if file.exists() else None

    def save(self, trial: Trial, rows: Rows) -> None:
        with whole_file(self._file(trial)) as file:
            file.write_text(json.dumps(rows), encoding="utf-8")

    def remove(self) -> None:
        """Delete the trials, and the folder unless it holds something else."""
        for file in self.folder.glob(f"*{SUFFIX}"):
            file.unlink()
        if not any(self.folder.iterdir()):
            self.folder.rmdir()

    def _file(self, trial: Trial) -> Path:
        digest = self._context.copy()
        digest.update(json.dumps(trial, sort_keys=True).encode())
        return self.folder / f"{digest.hexdigest()[:24]}{SUFFIX}"
