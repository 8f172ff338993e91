"""A run in figures, and in a few lines of text."""

from typing import Any

import pandas as pd

from knockon.result.effects import EXPLAINED, STATUSES
from knockon.study import Study


def counts(study: Study, edges: pd.DataFrame, effects: pd.DataFrame) -> dict[str, Any]:
    """The counts of run.json."""
    signs, statuses = edges["sign"].value_counts(), effects["status"].value_counts()
    return {
        "edges": len(edges),
        "pp_edges": int(study.network.is_pp.sum()),
        "experiments": len(study.screen.experiments),
        "measurements": len(study.screen),
        "effects": len(effects),
        "statuses": {status: int(statuses.get(status, 0)) for status in STATUSES},
        "activating": int(signs.get(1, 0)),
        "repressing": int(signs.get(-1, 0)),
        "directed": int(edges["direction"][study.network.is_pp].count()),
        "submodels": edges["submodel"].nunique(),
        "overturned": int(edges["overturned"].count()),
    }


def summary(run: dict[str, Any]) -> str:
    """The text that `infer` prints."""
    count, fit = run["counts"], run["fit"]
    rest = ", ".join(f"{n:,} {status}" for status, n in count["statuses"].items() if n and status != EXPLAINED)
    lines = {
        "Input": f"{count['edges']:,} edges, {count['experiments']:,} experiments, {count['effects']:,} effects",
        "Model": f"{run['options']['model']}, {run['paths']:,} paths of up to {run['max_length']} edges",
        "Signs": f"{count['activating']:,} activating, {count['repressing']:,} repressing",
        "Directions": f"{count['directed']:,} of {count['pp_edges']:,} protein-protein edges",
        "Effects": f"{count['statuses'][EXPLAINED]:,} explained" + (f"; the rest: {rest}" if rest else ""),
        "Submodels": count["submodels"] and f"{count['submodels']:,} open questions, in submodels.tsv",
        "Overturned": count["overturned"] and f"{count['overturned']:,} prior signs or directions, marked in edges.tsv",
        "Note": " ".join(cautions(run)),
    }
    if run["options"]["model"] == "published":
        lines["Model"] += f", score {fit['score']:,.3f}"
    return "\n".join(f"{label:<11}{text}" for label, text in lines.items() if text)


def cautions(run: dict[str, Any]) -> list[str]:
    """Sentences on why a result is empty, or how far it is approximate."""
    count, fit = run["counts"], run["fit"]
    found = {
        "Nothing in the screen is significant.": not count["effects"],
        f"No effect has a path of up to {run['max_length']} edges that ends in a protein-DNA edge.": count["effects"]
        and count["effects"] == count["statuses"]["no path"] + count["statuses"]["not in network"],
        "The calls were checked by local search, not proven.": fit.get("calls_proven") is False,
        fit.get("approximation", ""): fit.get("approximation"),
    }
    return [sentence for sentence, holds in found.items() if holds]
