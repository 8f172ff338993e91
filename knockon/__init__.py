"""Signed, directed edges from a physical network and a knockout screen. Each command is a function here."""

from importlib import import_module
from typing import Any

# Imported on first use, because pandas and numba take most of a second.
_HOMES = {
    "InputError": "errors",
    "Result": "result",
    "benchmark": "benchmarking",
    "demo": "example",
    "explain": "explaining",
    "export": "exporting",
    "infer": "inference",
    "load": "result",
    "predict": "prediction",
    "prior": "priors",
    "read_study": "read",
    "rewire": "rewiring",
    "simulate": "simulation",
    "suggest": "design",
    "uai": "solving",
    "validate": "validation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'knockon' has no attribute {name!r}")
    return getattr(import_module(f"knockon.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
