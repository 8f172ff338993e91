"""A finished run: its tables, and its folder."""

from knockon.result.folder import load
from knockon.result.result import Result

__all__ = ["Result", "load"]
