"""Several chains of the p1 model, run until ArviZ finds that they agree."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from jitkit import in_threads
from knockon.errors import needs_extra
from knockon.progress import log
from knockon.rewiring import gibbs

DRAWS = 1000  # kept of each chain, however long it runs
WARM_UP = 100
MAX_R_HAT = 1.01
MIN_ESS = 400
GENES_AT_ONCE = 100


class Posterior(NamedTuple):
    """Draws whose first two axes are chain and draw, and how far they can be trusted."""

    draws: gibbs.Draws
    sweeps: int  # of each chain, discarded ones included
    diagnostics: pd.DataFrame  # r_hat and ess of the shared parameters by name, then of each gene's alpha in A and in B

    @property
    def converged(self) -> bool:
        return _acceptable(self.diagnostics)


def arviz() -> Any:
    """ArviZ's diagnostics for plain arrays."""
    with needs_extra("rewire"):
        from arviz_stats.base import array_stats
    return array_stats


def sample(degree: np.ndarray, chains: int, max_sweeps: int, seed: int) -> Posterior:
    """Sample given the degrees (condition x gene), in ever longer rounds, until the chains agree or the sweeps run out.

    Each round is the warm-up of the next, which keeps as many draws twice as far apart, so memory does not grow.
    """
    rngs = np.random.default_rng([seed, 0]).spawn(chains)
    states = [gibbs.start(degree, rng) for rng in rngs]
    draws = gibbs.room_for((chains, DRAWS), degree.shape[1])

    def advance(warm_up: int, thin: int, chain: int) -> None:
        kept = gibbs.Draws(*(record[chain] for record in draws))
        gibbs.advance(states[chain], degree, warm_up, kept, thin, rngs[chain])

    warm_up, thin, sweeps = WARM_UP, 1, 0
    while True:
        sweeps += warm_up + thin * DRAWS
        log.info("Sampling %d chains to %s sweeps each.", chains, f"{sweeps:,}")
        in_threads(partial(advance, warm_up, thin), range(chains))
        warm_up, thin = 0, 2 * thin
        last = sweeps + thin * DRAWS > max_sweeps
        shared = shared_parameters(draws)
        diagnostics = diagnose(np.stack(list(shared.values()), axis=-1)).set_axis(list(shared))
        if last or _acceptable(diagnostics):  # The genes cost far more to check, and mix faster.
            blocks = (alpha(draws, c, genes) for c in range(2) for genes in gene_blocks(draws))
            diagnostics = pd.concat([diagnostics, *(diagnose(block, ranked=False) for block in blocks)])
            if last or _acceptable(diagnostics):
                return Posterior(draws, sweeps, diagnostics)


def rough_propensities(degree: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Posterior means from one short chain: enough to count rewired pairs, though not for intervals."""
    draws = gibbs.room_for((30,), degree.shape[1])
    gibbs.advance(gibbs.start(degree, rng), degree, 15, draws, 1, rng)
    return draws.propensity.mean(axis=0, dtype=np.float64)


def shared_parameters(draws: gibbs.Draws) -> dict[str, np.ndarray]:
    """The draws of the parameters that belong to no one gene."""
    sigma = np.linalg.inv(draws.precision)
    sd_a, sd_b = np.sqrt(sigma[..., 0, 0]), np.sqrt(sigma[..., 1, 1])
    return {
        "theta_a": draws.theta[..., 0],
        "theta_b": draws.theta[..., 1],
        "alpha_sd_a": sd_a,
        "alpha_sd_b": sd_b,
        "alpha_correlation": sigma[..., 0, 1] / (sd_a * sd_b),
        "tau": draws.tau[..., 0],
    }


def alpha(draws: gibbs.Draws, condition: int, genes: slice) -> np.ndarray:
    """The draws of some genes' effects in one condition."""
    return draws.propensity[..., condition, genes] - draws.theta[..., condition, None] / 2


def gene_blocks(draws: gibbs.Draws) -> Iterator[slice]:
    """The genes in blocks, whose draws are small enough to copy."""
    return (slice(first, first + GENES_AT_ONCE) for first in range(0, draws.propensity.shape[-1], GENES_AT_ONCE))


def diagnose(draws: np.ndarray, ranked: bool = True) -> pd.DataFrame:
    """Split R-hat and effective sample size, from draws of chain x draw x parameter.

    Ranking guards against heavy tails, at several times the cost. The genes' effects are nearly normal and do without.
    """
    draws = np.ascontiguousarray(np.moveaxis(draws, -1, 0), np.float64)
    r_hat = arviz().rhat(draws, method="rank" if ranked else "split")
    return pd.DataFrame({"r_hat": r_hat, "ess": arviz().ess(draws, method="bulk" if ranked else "mean")})


def _acceptable(diagnostics: pd.DataFrame) -> bool:
    return bool((diagnostics.r_hat <= MAX_R_HAT).all() and (diagnostics.ess >= MIN_ESS).all())
