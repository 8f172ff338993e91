"""Simple predictors that use no network."""

from functools import cache

import numpy as np

from knockon.pairs import Pairs
from knockon.prediction.matrix import Matrix
from knockon.prediction.predictor import Known, Predictor, margin_terms
from knockon.prediction.programmes import completed
from knockon.prediction.regression import SIGNS, Term

RANK = 25


def from_margins(matrix: Matrix) -> Predictor:
    """How often the experiment and the gene show each sign."""
    return Predictor(matrix, lambda pairs, known: margin_terms(matrix, pairs, known))


def from_low_rank(matrix: Matrix) -> Predictor:
    """The completed matrix of log ratios; for a knockout never made, the gene's mean. Its sign is the call."""
    ratios = matrix.spread(matrix.study.screen.log_ratio)
    ratios /= np.sqrt(np.square(ratios).sum(dtype=float) / max(1, len(matrix.pairs))) or 1
    fitted = cache(lambda: completed(ratios, matrix.seen, RANK))

    def terms(pairs: Pairs, known: Known) -> list[Term]:
        row, column = matrix.cells(pairs)
        if known.experiment:
            guess = fitted()[row, column]
        else:
            others = matrix.seen.sum(axis=0)[column] - matrix.seen[row, column]
            guess = (ratios.sum(axis=0)[column] - ratios[row, column]) / (others + 1)
        lean = np.arcsinh(guess[:, None] * SIGNS)
        return [
            Term(np.ones(2), np.log(matrix.rates[::2].mean() / matrix.rates[1]), 3),
            Term(lean, 1, 1),
            Term(abs(lean)),
        ]

    return Predictor(matrix, terms)
