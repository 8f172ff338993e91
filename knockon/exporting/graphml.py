"""The annotated network as GraphML. It is written a column at a time, which is much faster than through networkx."""

from html import escape
from pathlib import Path

import numpy as np
import pandas as pd

from knockon.exporting.networks import check_xml, edge_attributes, node_attributes
from knockon.files import whole_file
from knockon.result import Result

_TYPES = {"b": "boolean", "i": "long", "f": "double", "O": "string"}
_BREAKS = {code: f"&#{code};" for code in b"\t\n\r"}  # which a parser would otherwise normalise


def write_graphml(result: Result, edges: np.ndarray, out: Path) -> list[Path]:
    """The same graph as `to_networkx` gives."""
    check_xml(result, out)
    nodes, table = node_attributes(result, edges), edge_attributes(result, edges)
    ends = [_marked(table.pop(end), f' {end}="{{}}"') for end in ("source", "target")]
    with whole_file(out) as path, path.open("w", encoding="utf-8", newline="") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for element, attributes in ("node", nodes), ("edge", table):
            for name, dtype in attributes.dtypes.items():
                file.write(f'<key id="{name}" for="{element}" attr.name="{name}" attr.type="{_TYPES[dtype.kind]}"/>\n')
        file.write('<graph edgedefault="directed">\n')
        for name, data in zip(_marked(nodes["name"], "{}"), _data(nodes), strict=True):
            file.write(f'<node id="{name}">{data}</node>\n')
        for row, source, target, data in zip(edges.tolist(), *ends, _data(table), strict=True):
            file.write(f'<edge id="{row}"{source}{target}>{data}</edge>\n')
        file.write("</graph>\n</graphml>\n")
    return [out]


def _data(table: pd.DataFrame) -> list[str]:
    columns = [_marked(column, f'<data key="{name}">{{}}</data>') for name, column in table.items()]
    return list(map("".join, zip(*columns, strict=True)))


def _marked(column: pd.Series, markup: str) -> list[str]:
    """Each value inside the markup, or nothing where it is missing."""
    codes, values = pd.factorize(column)
    texts = (escape(v).translate(_BREAKS) if isinstance(v, str) else str(v).lower() for v in values.tolist())
    return np.array([*map(markup.format, texts), ""], object)[codes].tolist()
