"""What deleting a gene inside an explaining path would teach about the edges before it.

An explained effect fixes the product of its path's signs. Deleting an inner gene measures the product of the rest of
the path, and so also of its beginning. Beliefs about single edges cannot show that.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import entr

from knockon.design.information import DETECTED
from knockon.design.lessons import Forecast, Lessons
from knockon.pairs import significant_pairs
from knockon.result import Result
from knockon.result.effects import LEAST_PROBABILITY


def broken_ties(result: Result, forecast: Forecast) -> Iterator[Lessons]:
    """An edge's sign is learned if the path carried the effect, the other early signs are known, and the rest not."""
    finder, annotation = result.finder, result.annotation
    sure = np.append((2 * annotation.p_activating - 1) ** 2, 1)  # The last entry serves the padding.
    sign_bits = annotation.p_present * (entr(annotation.p_activating) + entr(1 - annotation.p_activating)) / np.log(2)
    sign_share = np.divide(sign_bits, forecast.doubt, out=np.zeros(len(sign_bits)), where=forecast.doubt > 0)

    pairs = significant_pairs(result.study)
    pairs = pairs[np.isin(pairs.gene, forecast.genes)]
    for _, candidates in finder.blocks(pairs, finder.count(pairs)):
        carried = result.trace(candidates).on.sum(axis=1)
        gene = np.repeat(candidates.pairs.gene, np.diff(candidates.paths.offsets))
        for cut in range(1, finder.max_length):
            paths = np.flatnonzero((carried >= LEAST_PROBABILITY) & (candidates.paths.steps[:, cut] >= 0))
            steps = candidates.paths.steps[paths]
            early, late = np.split(steps >> 1, [cut], axis=1)
            news = DETECTED * np.minimum(carried[paths], 1) * (1 - sure[late].prod(axis=1))
            for place, edge in enumerate(early.T):
                share = news * np.delete(sure[early], place, axis=1).prod(axis=1) * sign_share[edge]
                yield Lessons(finder.graph.tail[steps[:, cut]], gene[paths], edge, share)
