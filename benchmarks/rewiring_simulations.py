"""Data with a known answer, for the tests and the benchmark."""

import numpy as np
import pandas as pd
from scipy.special import expit


def p1_networks(genes, theta, sigma, rng):
    """Each gene's true effects (condition x gene), and the two networks that the p1 model then gives."""
    alpha = rng.multivariate_normal([0, 0], sigma, genes).T
    probability = expit(np.reshape(theta, (2, 1, 1)) + alpha[:, :, None] + alpha[:, None, :])
    upper = np.triu(rng.random(probability.shape) < probability, 1)
    return alpha, upper | upper.transpose(0, 2, 1)


def planted(genes, samples, hubs, rng):
    """Two expression tables in which half the genes follow one programme, and every gene's level differs.

    The first `hubs` genes follow it closely in one condition and not at all in the other: the even ones in B.
    """
    loading = np.tile(rng.uniform(0.3, 1.5, genes) * rng.choice([-1, 0, 0, 1], genes), (2, 1))
    loading[:, :hubs] = 2 * (np.arange(hubs) % 2 == np.array([[1], [0]]))
    names = pd.Index([f"G{gene:04}" for gene in range(genes)], name="gene")
    return [
        pd.DataFrame(
            rng.normal(8, 2, (genes, 1)) + np.outer(own, rng.normal(size=samples)) + rng.normal(size=(genes, samples)),
            names,
        ).add_prefix(condition)
        for condition, own in zip("ab", loading, strict=True)
    ]
