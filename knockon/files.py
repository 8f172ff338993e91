"""Writing results. A file or folder appears whole or not at all."""

import ctypes
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from knockon.errors import InputError

RECORD = "run.json"
_AT_CWD, _RENAME_EXCHANGE = -100, 2


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a tab-separated table: text verbatim, numbers to six significant digits, missing values blank."""
    table.to_csv(path, sep="\t", index=False, float_format="%.6g", lineterminator="\n")


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if the block succeeds."""
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    target = Path(path).resolve()
    with _scratch_beside(target) as scratch:
        yield scratch / target.name
        (scratch / target.name).replace(target)


@contextmanager
def whole_folder(path: str | Path, command: str, record: dict[str, Any]) -> Iterator[Path]:
    """Yield a folder to fill, which takes the place of `path` if the block succeeds, with `record` as its run.json.

    Files that the user added to an earlier result are carried over.
    """
    check_folder(path, command)
    target = Path(path).resolve()
    with _scratch_beside(target) as scratch:
        fresh = scratch / "new"
        fresh.mkdir()
        yield fresh
        written = sorted(file.name for file in fresh.iterdir())
        text = json.dumps({"knockon": command, **record, "files": written}, indent=2, allow_nan=False)
        (fresh / RECORD).write_text(text + "\n", encoding="utf-8")
        if target.exists():
            ours = {RECORD, *written, *read_record(target).get("files", [])}
            for file in target.iterdir():
                if file.name not in ours:
                    _copy(file, fresh / file.name)
            _swap(fresh, target)
        else:
            fresh.rename(target)


def check_folder(path: str | Path, command: str) -> None:
    """Refuse an output folder unless it is new, empty, or an earlier result of `command`. Call before long work."""
    path = Path(path)
    if path.exists() and not (
        path.is_dir() and (not any(path.iterdir()) or read_record(path).get("knockon") == command)
    ):
        raise InputError(f"{path} exists and is not an earlier result of knockon {command}. Choose a new folder.")


def read_record(folder: Path) -> dict[str, Any]:
    """A folder's run.json, or nothing if it has none that can be read."""
    try:
        return dict(json.loads((folder / RECORD).read_text(encoding="utf-8")))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return {}


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def _swap(fresh: Path, target: Path) -> None:
    """Put one folder in another's place: in one step on Linux, so that not even a kill can come between."""
    exchange = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if exchange and exchange(_AT_CWD, bytes(fresh), _AT_CWD, bytes(target), _RENAME_EXCHANGE) == 0:
        return
    try:
        target.rename(fresh.with_name("old"))
        fresh.rename(target)
    finally:
        if not target.exists():
            fresh.with_name("old").rename(target)


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
        yield Path(scratch)
