"""From the files people have to a `Study`."""

from typing import Any

import numpy as np
import pandas as pd

from knockon.evidence import log_lr_from_p
from knockon.study import Experiment, Network, Screen, Study

TEXT = ("source", "target", "type", "knockout", "gene", "experiment", "perturbation")
NUMBERS = ("p_value", "log_ratio", "sign", "probability", "likelihood_ratio", "p_activating")


def _frame(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source.astype({c: str for c in TEXT if c in source})
    if hasattr(source, "edges"):
        return _frame(pd.DataFrame([{"source": a, "target": b, **d} for a, b, d in source.edges(data=True)]))
    if str(source).endswith(".sif"):
        return pd.read_csv(source, sep=r"\s+", names=["source", "type", "target"], dtype=str, na_filter=False)
    missing = {c: ["", "NA"] for c in NUMBERS}
    return pd.read_csv(source, sep="\t", dtype=dict.fromkeys(TEXT, str), keep_default_na=False, na_values=missing)


def _column(frame: pd.DataFrame, name: str) -> pd.Series:
    values = frame[name].astype(float) if name in frame else pd.Series(np.nan, frame.index)
    return values.clip(lower=values[values > 0].min()) if name == "p_value" else values


def read_study(network: Any, effects: Any, *, names: Any = None, significance: float = 0.02) -> Study:
    """Read a network and a screen."""
    edges, rows = _frame(network), _frame(effects)
    label: dict[str, str] = {}
    if names is not None:
        pairs = names if isinstance(names, pd.DataFrame) else pd.read_csv(names, sep="\t", dtype=str, na_filter=False)
        label = dict(pairs.iloc[::-1, :2].to_numpy().tolist())
    known = {*edges["source"], *edges["target"]}
    alias = {name: gene for gene, name in label.items() if name not in known}
    rows = rows.assign(experiment=rows.get("experiment", rows["knockout"]), gain=rows.get("perturbation", "") == "gain")
    rows["gene"] = rows["gene"].map({g: alias.get(g, g) for g in rows["gene"].unique()})
    parts = {k: sorted(alias.get(g, g) for g in k.split("+")) for k in rows["knockout"].unique()}
    rows["knockout"] = rows["knockout"].map({k: "+".join(v) for k, v in parts.items()})
    genes = pd.Index(sorted(known.union(rows["gene"].unique(), *parts.values())), dtype=object)

    r = _column(edges, "probability").clip(1e-9, 1 - 1e-9)
    log_lr = pd.Series(log_lr_from_p(_column(edges, "p_value")), edges.index).fillna(np.log(r / (1 - r)))
    e = pd.DataFrame({"a": genes.get_indexer(edges["source"]), "b": genes.get_indexer(edges["target"])}, edges.index)
    e["pp"], e["lr"] = edges["type"] == "pp", log_lr.fillna(np.log(_column(edges, "likelihood_ratio")))
    e["act"] = _column(edges, "p_activating").fillna((_column(edges, "sign") + 1) / 2)
    code = e.a * len(genes) + e.b
    swap = e.pp & (e.a > e.b) & (e.b * len(genes) + e.a).isin(code[e.pp])
    e.loc[swap, ["a", "b"]] = e.loc[swap, ["b", "a"]].to_numpy()
    e = e.groupby(["a", "b", "pp"]).max().reset_index()
    a, b = e.a.to_numpy(np.int32), e.b.to_numpy(np.int32)
    net = Network(a, b, e.pp.to_numpy(), e.lr.to_numpy(), e.act.to_numpy(), np.full(len(e), np.nan))

    signs_only = "log_ratio" not in rows
    groups = rows.groupby(["knockout", "experiment", "gain"])
    m = pd.DataFrame({"x": groups.ngroup(), "g": genes.get_indexer(rows["gene"]), "p": _column(rows, "p_value")})
    m["r"] = _column(rows, "sign" if signs_only else "log_ratio")
    m = m.sort_values(["x", "g"]).drop_duplicates(["x", "g", "r"] if signs_only else ["x", "g"])
    hit_list = ~(m.groupby("x").p.max() > 0.1).to_numpy()
    cut = hit_list.all() and len(hit_list) > 2 and groups.size().nunique() == 1
    m = m.drop_duplicates(["x", "g"], keep=False)
    measured = np.zeros(len(genes), bool)
    measured[m.g] = True
    experiments, own = [], np.zeros(len(m), bool)
    x, g, ratio, p = m.x.to_numpy(np.int32), m.g.to_numpy(np.int32), m.r.to_numpy(np.float32), m.p.to_numpy()
    starts = np.searchsorted(x, np.arange(len(hit_list) + 1))
    for i, (knockout, name, gain) in enumerate(groups.size().index):
        codes = tuple(genes.get_loc(gene) for gene in knockout.split("+"))
        span = slice(starts[i], starts[i + 1])
        own[span] = np.isin(g[span], codes)
        mine = float(ratio[span][own[span]].mean()) if own[span].any() else None
        unlisted: Any = "cut-off" if cut else "unaffected" if hit_list[i] else "unmeasured"
        experiments.append(Experiment(name, knockout, codes, bool(gain), unlisted, signs_only, mine))
    hits = (ratio != 0) & ~(p >= significance)
    screen = Screen(tuple(experiments), x[~own], g[~own], ratio[~own], p[~own], hits[~own], measured)
    return Study(genes.to_numpy(), np.array([label.get(g, g) for g in genes], object), net, screen)
