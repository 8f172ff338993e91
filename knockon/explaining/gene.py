"""Where a gene went: what the network, the screen and the result hold of it."""

import numpy as np
import pandas as pd

from knockon.errors import InputError
from knockon.explaining.edge import edge_title
from knockon.explaining.effect import left_out
from knockon.explaining.explanation import Explanation, aligned, facts, paragraphs
from knockon.pairs import Pairs
from knockon.read import find_genes
from knockon.result import Result
from knockon.wording import count, listing


def explain_gene(result: Result, name: str, top: int) -> Explanation:
    """A gene's edges and effects. For one that is nowhere, the similar names and how the inputs were read."""
    study, network, screen = result.study, result.study.network, result.study.screen
    try:
        (gene,) = find_genes(study, [name])
    except InputError as missing:
        return Explanation(
            "\n".join([str(missing), "", "How the inputs were read", *(f"  {note}" for note in study.notes)])
        )

    touching = np.flatnonzero((network.source == gene) | (network.target == gene))
    annotation = result.annotation
    called = annotation.calls(network.is_pp)
    touching = touching[np.lexsort([-annotation.p_present[touching], -called[touching]])]
    edges = result.edges.iloc[touching].reset_index(drop=True)
    experiments = [index for index, each in enumerate(screen.experiments) if gene in each.genes]
    caused = result.effects[np.isin(screen.experiment[screen.significant], experiments)]
    shown = result.effects[screen.gene[screen.significant] == gene]
    lines = {
        "Network": _in_network(result, gene, touching, len(edges[called[touching] > 0])),
        "Perturbed": _as_knockout(result, experiments, caused),
        "Measured": _as_target(result, gene, shown),
    }
    label, identifier = study.labels[gene], study.genes[gene]
    strongest = edges.head(top).assign(edge=[edge_title(result, edge) for edge in touching[:top]])
    strongest["sign"] = strongest["sign"].map({1: "activating", -1: "repressing"})
    text = [
        facts(f"Gene {label}" + f" ({identifier})" * (label != identifier), lines),
        aligned("Its edges", strongest[["edge", "sign", "p_present", "p_activating"]], len(edges)),
        _largest("Effects of perturbing it", caused, "gene", top),
        _largest("Effects on it", shown, "knockout", top),
    ]
    return Explanation(paragraphs(text), edges, effects=pd.concat([caused, shown], ignore_index=True))


def _in_network(result: Result, gene: int, edges: np.ndarray, called: int) -> str:
    network = result.study.network
    if not len(edges):
        return "it has no edge, so no path can use it. If it has another name there, give --names."
    binding = edges[~network.is_pp[edges] & (network.source[edges] != network.target[edges])]
    regulators, targets = (int(np.sum(end[binding] == gene)) for end in (network.target, network.source))
    text = f"{count(regulators, 'regulator')}, {count(targets, 'target')} and "
    text += f"{count(int(network.is_pp[edges].sum()), 'protein partner')}; {count(called, 'edge')} with a call."
    return text + " With no regulator, no effect on it can be explained." * (not regulators)


def _as_knockout(result: Result, indices: list[int], effects: pd.DataFrame) -> str:
    experiments = [result.study.screen.experiments[index] for index in indices]
    if not experiments:
        return "in no experiment."
    names = listing(each.name for each in experiments if each.name != each.knockout or len(each.genes) > 1)
    text = f"in {count(len(experiments), 'experiment')}" + f" ({names})" * bool(names) + ", "
    failed = [each.name for each in experiments if each.failed]
    return text + _statuses(effects) + f" The perturbation did not work in {listing(failed)}." * bool(failed)


def _as_target(result: Result, gene: int, effects: pd.DataFrame) -> str:
    screen = result.study.screen
    listed = screen.experiment[screen.gene == gene]
    of_others = np.flatnonzero([gene not in each.genes for each in screen.experiments])
    others = np.setdiff1d(of_others, listed)
    pairs = Pairs(screen.experiments, others, np.full(len(others), gene), np.full(len(others), -1))
    unlisted = int(left_out(result.study, pairs).sum())
    if not len(listed) and not unlisted:
        return (
            "in no experiment. Rows with missing values, and a gene's response to its own perturbation, do not count."
        )
    hit_lists = f" and left out of {count(unlisted, 'hit list')}" * bool(unlisted)
    return f"in {count(len(listed), 'experiment')}{hit_lists}, {_statuses(effects)}"


def _statuses(effects: pd.DataFrame) -> str:
    statuses = ", ".join(f"{number:,} {status}" for status, number in effects["status"].value_counts().items())
    return f"with {count(len(effects), 'significant effect')}{': ' * bool(statuses)}{statuses}."


def _largest(title: str, effects: pd.DataFrame, other: str, top: int) -> str:
    largest = effects.sort_values("log_ratio", key=np.abs, ascending=False, kind="stable").head(top)
    largest[other] = largest.get(f"{other}_name", largest[other])
    named = ["experiment"] * bool((largest["experiment"] != effects["knockout"][largest.index]).any())
    return aligned(title, largest[[other, *named, "log_ratio", "paths", "status"]], len(effects))
