"""What related experiments did to a gene: those on the same genes, and those on their binding partners."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from knockon.pairs import Pairs
from knockon.prediction.matrix import Matrix
from knockon.prediction.regression import SIGNS, Term
from knockon.study import Experiment, Network

OPPOSITE = 0.3  # what a gain says of a loss, or a loss of a gain, with the sign flipped


def sibling_terms(matrix: Matrix, pairs: Pairs) -> list[Term]:
    """Other experiments on the same genes: repeats, other conditions, and the halves of a double mutant."""
    genes = len(matrix.study.genes)
    score, share, _ = _heard(matrix, pairs, diags_array(np.ones(genes)).tocsr(), pretended=0.25)
    return [Term(share, 4, 1), Term(share[:, ::-1]), Term(np.arcsinh(score), 0.5)]


def partner_terms(matrix: Matrix, network: Network, pairs: Pairs) -> list[Term]:
    """Experiments on protein partners. The members of a complex tend to have one profile.

    A partner's weight is (1 + the partners that the two share)^2 over the product of their degrees.
    """
    genes, pp = len(matrix.study.genes), network.is_pp & (network.source != network.target)
    ends = np.concatenate([[network.source[pp], network.target[pp]], [network.target[pp], network.source[pp]]], axis=1)
    links = csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(genes, genes))
    degree = links.sum(axis=1)
    perturbed = diags_array(1.0 * np.isin(np.arange(genes), _perturbed(list(pairs.experiments), genes).indices))
    shared = ((perturbed @ links) @ (links @ perturbed)).multiply(links) + links
    scale = diags_array(1 / np.sqrt(np.maximum(degree, 1)))
    likeness = (scale @ shared @ scale).power(2)
    score, share, weight = _heard(matrix, pairs, likeness, pretended=0.5)
    return [Term(np.sqrt(share)), Term(np.sqrt(share[:, ::-1])), Term(np.arcsinh(2 * score)), Term(weight)]


def _heard(matrix: Matrix, pairs: Pairs, likeness: csr_array, pretended: float) -> tuple[np.ndarray, ...]:
    """The relatives' mean score, their share of hits, and their part in those means beside `pretended` silent ones."""
    asked, which = np.unique(pairs.experiment, return_inverse=True)
    made = np.flatnonzero(matrix.row_of >= 0)
    left, right = (_perturbed([pairs.experiments[i] for i in each], likeness.shape[0]) for each in (asked, made))
    links = (left @ likeness @ right.T).tocoo()
    weights = links.data * np.where(links.data < 0, OPPOSITE, 1) * (asked[links.row] != made[links.col])
    related, place = np.unique(links.col, return_inverse=True)
    signed = csr_array((weights.astype(np.float32), (links.row, place)), shape=(len(asked), len(related)))
    column, (down, up) = matrix.column_of[pairs.gene], matrix.hits[:, related]

    def total(weights: csr_array, values: np.ndarray) -> np.ndarray:
        return (weights @ values)[which, column][:, None]

    weight = total(abs(signed), matrix.seen[related])
    hits, lean = total(abs(signed), down | up), total(signed, up.astype(np.int8) - down)
    share = np.maximum(hits + lean * SIGNS, 0) / 2
    return tuple(each / (weight + pretended) for each in (total(signed, matrix.scores[related]) * SIGNS, share, weight))


def _perturbed(experiments: list[Experiment], genes: int) -> csr_array:
    """A row for each experiment, with 1 at the genes that it deletes and -1 at those that it raises."""
    entries = [(-1 if each.gain else 1, row, gene) for row, each in enumerate(experiments) for gene in each.genes]
    sign, row, gene = np.array(entries, int).reshape(-1, 3).T
    return csr_array((sign, (row, gene)), shape=(len(experiments), genes))
