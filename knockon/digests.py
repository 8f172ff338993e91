"""Which files a run read, and digests by which to recognise its inputs."""

import hashlib
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from knockon.study import Study


def input_files(network: Any, effects: Any, options: dict[str, Any]) -> list[Path]:
    """The files that these arguments of `read_study` name. A list of measured genes names none."""
    measured = options.get("measured")
    others = [options.get(name) for name in ("pd_network", "pp_network", "names", "manifest")]
    return list(_files([network, effects, *others, measured if isinstance(measured, str | PathLike) else None]))


def digests(study: Study, paths: list[Path]) -> dict[str, Any]:
    """SHA-256 of each file, and of the cleaned inputs, which also covers frames and graphs."""
    files = []
    for path in paths:
        with path.open("rb") as file:
            files.append({"name": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()})
    cleaned = hashlib.sha256(repr((study.genes.tolist(), study.screen.experiments)).encode())
    for array in (*vars(study.network).values(), *vars(study.screen).values()):
        if isinstance(array, np.ndarray):
            cleaned.update(np.ascontiguousarray(array).data)
    return {"files": files, "cleaned": cleaned.hexdigest()}


def _files(arguments: Any) -> Iterator[Path]:
    if isinstance(arguments, str | PathLike):
        path = Path(arguments)
        yield from filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() and str(arguments) else [path])
    elif isinstance(arguments, list | tuple | Mapping):
        for argument in arguments.values() if isinstance(arguments, Mapping) else arguments:
            yield from _files(argument)
