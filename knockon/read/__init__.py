"""From the files people have to a `Study`."""

from knockon.read.names import find_genes, find_knockout, match_genes, split_knockout
from knockon.read.network import read_network
from knockon.read.sheet import Source
from knockon.read.study import read_study
from knockon.read.table import Table, read_matrix, read_table

__all__ = [
    "Source",
    "Table",
    "find_genes",
    "find_knockout",
    "match_genes",
    "read_matrix",
    "read_network",
    "read_study",
    "read_table",
    "split_knockout",
]
