"""From the user's rows to the distinct pairs that answer them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from knockon.errors import InputError
from knockon.pairs import Pairs
from knockon.progress import log
from knockon.read import Table, find_genes, match_genes, split_knockout
from knockon.read.columns import GAINS, plain
from knockon.read.table import check_perturbations
from knockon.study import Experiment, Study
from knockon.wording import count, listing


class Questions(NamedTuple):
    """A row has one link for each experiment that it could mean. A gene that the study does not know is -1."""

    pairs: Pairs
    link_row: np.ndarray
    link_pair: np.ndarray
    unknown_knockout: np.ndarray  # for each row; also true if just one gene of a double mutant is unknown
    unknown_gene: np.ndarray

    def mean(self, values: np.ndarray) -> np.ndarray:
        """For each row, the mean of its pairs' values."""
        return np.bincount(self.link_row, values[self.link_pair]) / np.bincount(self.link_row)


def ask(study: Study, table: Table) -> Questions:
    """Match the rows of a table with `knockout` and `gene`, and perhaps `perturbation` and `experiment`."""
    frame = table.frame.reindex(columns=["knockout", "perturbation", "experiment", "gene"], fill_value="")
    check_perturbations(table)
    heading, headings = pd.MultiIndex.from_frame(frame.iloc[:, :3]).factorize()
    parts = _knockout_codes(study, frame["knockout"].cat.categories.tolist())
    unknown_knockout = np.array([-1 in parts[label] for label, *_ in headings])[heading]
    gene = match_genes(study, frame["gene"].cat.categories)[frame["gene"].cat.codes]
    _report_unknown(study, table, parts, unknown_knockout, gene < 0)

    experiments, meant = _experiments(study, [(parts[label], word, name) for label, word, name in headings])
    links = pd.Series(meant).explode()
    links = pd.Series(heading, name="heading").to_frame().join(links.astype(np.int64).rename("meant"), on="heading")
    link_row, width = links.index.to_numpy(), len(study.genes) + 1
    keys, link_pair = np.unique(links["meant"].to_numpy() * width + gene[link_row] + 1, return_inverse=True)
    screen = study.screen
    row = pd.Index(screen.experiment.astype(np.int64) * width + screen.gene + 1).get_indexer(keys)
    pairs = Pairs(experiments, (keys // width).astype(np.int32), (keys % width - 1).astype(np.int32), row)
    return Questions(pairs, link_row, link_pair, unknown_knockout, gene < 0)


def _knockout_codes(study: Study, labels: list[str]) -> dict[str, list[int]]:
    """A label that is itself a gene's name is not split."""
    names = [*labels, *(name for label in labels for name in split_knockout(label))]
    code = dict(zip(names, match_genes(study, names).tolist(), strict=True))
    return {
        label: [code[name] for name in ([label] if code[label] >= 0 else split_knockout(label))] for label in labels
    }


def _experiments(
    study: Study, headings: list[tuple[list[int], str, str]]
) -> tuple[tuple[Experiment, ...], list[list[int]]]:
    """The screen's experiments, then those never made; and which of them each heading means."""
    experiments, made = list(study.screen.experiments), defaultdict(list)
    for index, each in enumerate(experiments):
        made[tuple(sorted(each.genes))].append(index)
    meant, strangers = [], set()
    for codes, word, name in headings:
        genes, gain = tuple(sorted(set(codes) - {-1})), GAINS.get(plain(word), False)
        same = [] if -1 in codes else made[genes]
        alike = [index for index in same if experiments[index].gain == gain]
        named = [index for index in (alike if word else same) if experiments[index].name == name]
        if name and alike and not named:
            strangers.add(name)
        meant.append(named or alike or [len(experiments)])
        if not (named or alike):
            experiments.append(Experiment("", "", genes, gain))
    if strangers:
        log.warning(
            f"The screen has no experiment called {listing(sorted(strangers))} on that knockout, "
            "so those rows get the mean over the experiments that it has."
        )
    return tuple(experiments), meant


def _report_unknown(
    study: Study, table: Table, parts: dict[str, list[int]], knockout: np.ndarray, gene: np.ndarray
) -> None:
    """Warn of unknown names, or refuse the table if every row has one."""
    frame = table.frame
    if (knockout | gene).all():
        label = frame["knockout"].iloc[0]
        try:
            find_genes(study, split_knockout(label) if -1 in parts[label] else [frame["gene"].iloc[0]])
        except InputError as error:
            raise table.error(0, str(error)) from None
    for column, unknown in ("knockout", knockout), ("gene", gene):
        if unknown.any():
            log.warning(
                f"{table.name}: the {column} is in neither the network nor the screen in "
                f"{count(int(unknown.sum()), 'row')}: {listing(frame[column][unknown].unique().tolist())}. "
                f"Those rows get the rates of a typical {column}, and say so under `basis`."
            )
