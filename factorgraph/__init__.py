"""Inference on discrete factor graphs."""

from factorgraph.errors import ContradictionError, GraphError, IntractableError
from factorgraph.graph import FactorGraph
from factorgraph.group import Group, Messages, Semiring
from factorgraph.pairwise import Pairwise
from factorgraph.propagation import Propagation
from factorgraph.tables import Tables

__all__ = [
    "ContradictionError",
    "FactorGraph",
    "GraphError",
    "Group",
    "IntractableError",
    "Messages",
    "Pairwise",
    "Propagation",
    "Semiring",
    "Tables",
]
