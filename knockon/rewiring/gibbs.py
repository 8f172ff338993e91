"""Gibbs sweeps for the p1 model of two networks over the same genes.

    logit P(i and j are linked in c) = theta_c + alpha_ic + alpha_jc
    theta_c ~ N(0, 1/tau)                   tau ~ Gamma(0.001, 0.001)
    (alpha_iA, alpha_iB) ~ N(0, Sigma)      inverse(Sigma) ~ Wishart(I, 2)

The chain holds each gene's *propensity*, alpha + theta / 2, which is all that the likelihood sees. Drawing theta given
the propensities is then an exact draw along the ridge (theta + 2d, every alpha - d).

A gene's likelihood sums a smooth function over all other genes. They are spread on a grid by cubic interpolation, which
is right to 2e-6 in the log likelihood of a pair, and makes a sweep linear in the number of genes.
"""

from typing import NamedTuple

import numpy as np

from jitkit import kernel

LIMIT = 60.0  # Propensities stay within this. Only networks that their degrees fix exactly come near it.
PER_UNIT = 8
CENTRE = int(LIMIT) * PER_UNIT + 2  # Grid node k lies at (k - CENTRE) / PER_UNIT.
NODES = 2 * CENTRE + 1
SOFTPLUS = np.logaddexp(0, (np.arange(2 * NODES) - 2 * CENTRE) / PER_UNIT)  # ln(1 + e^x) at the sum of two nodes
TAU_PRIOR = 0.001


class Chain(NamedTuple):
    """The state of one chain, which sweeps change in place."""

    propensity: np.ndarray  # condition x gene
    theta: np.ndarray  # for each condition
    precision: np.ndarray  # 2 x 2, the inverse of Sigma
    tau: np.ndarray  # one number


class Draws(NamedTuple):
    """What is kept of a chain. The draw is the first axis; several chains add one more before it."""

    propensity: np.ndarray  # float32
    theta: np.ndarray
    precision: np.ndarray
    tau: np.ndarray


@kernel
def _stencil(x: float) -> tuple[int, float, float, float, float]:
    """The first of the four nodes around x, and their Lagrange weights."""
    position = x * PER_UNIT + CENTRE
    t = position - int(position)
    outer, inner = t * (t - 1) / 6, (t + 1) * (t - 2) / 2
    return int(position) - 1, outer * (2 - t), inner * (t - 1), -inner * t, outer * (t + 1)


@kernel
def spread(mass: np.ndarray, x: float, amount: float) -> int:
    """Add `amount` genes of propensity x to the grid, and return the first node touched."""
    node, a, b, c, d = _stencil(x)
    mass[node] += amount * a
    mass[node + 1] += amount * b
    mass[node + 2] += amount * c
    mass[node + 3] += amount * d
    return node


@kernel(fastmath={"reassoc", "contract"})
def log_partition(x: float, mass: np.ndarray, low: int, high: int) -> float:
    """The sum of ln(1 + exp(x + y)) over the genes y on the grid, all of which lie on nodes low to high - 1."""
    node, a, b, c, d = _stencil(x)
    genes, values = mass[low:high], SOFTPLUS[node + low :]
    total = 0.0
    for k in range(len(genes)):
        total += genes[k] * (a * values[k] + b * values[k + 1] + c * values[k + 2] + d * values[k + 3])
    return total


@kernel
def _draw_propensities(chain: Chain, c: int, degree: np.ndarray, mass: np.ndarray, rng: np.random.Generator) -> None:
    """Slice-sample each gene's propensity x in condition c (Neal 2003, stepping out and shrinking), from

    ln p(x) = degree x - sum over other genes of ln(1 + exp(x + y)) - precision (x - mean)^2 / 2
    """
    own, other, precision = chain.propensity[c], chain.propensity[1 - c], chain.precision[c, c]
    low, high = NODES, 0
    mass[:] = 0
    for x in own:
        node = spread(mass, x, 1.0)
        low, high = min(low, node), max(high, node + 4)

    def log_density(x: float, links: float, mean: float, low: int, high: int) -> float:
        return links * x - log_partition(x, mass, low, high) - precision * (x - mean) ** 2 / 2

    for gene in range(len(own)):
        x, links = own[gene], degree[gene]
        spread(mass, x, -1.0)
        mean = chain.theta[c] / 2 - chain.precision[0, 1] / precision * (other[gene] - chain.theta[1 - c] / 2)
        level = log_density(x, links, mean, low, high) + np.log(1 - rng.random())
        width = 6 / np.sqrt(precision + links * (1 - links / (len(own) - 1)))
        left = x - width * rng.random()
        right = left + width
        while left > -LIMIT and log_density(left, links, mean, low, high) > level:
            left -= width
        while right < LIMIT and log_density(right, links, mean, low, high) > level:
            right += width
        while True:
            trial = left + (right - left) * rng.random()
            if abs(trial) < LIMIT and log_density(trial, links, mean, low, high) >= level:
                break
            left, right = (trial, right) if trial < x else (left, trial)
        own[gene] = trial
        node = spread(mass, trial, 1.0)
        low, high = min(low, node), max(high, node + 4)


@kernel
def _draw_precision(chain: Chain, rng: np.random.Generator) -> None:
    """inverse(Sigma) ~ Wishart(inverse(I + sum of alpha alpha'), 2 + genes), by Bartlett's decomposition."""
    genes = chain.propensity.shape[1]
    aa, ab, bb = 1.0, 0.0, 1.0
    for gene in range(genes):
        a, b = chain.propensity[0, gene] - chain.theta[0] / 2, chain.propensity[1, gene] - chain.theta[1] / 2
        aa, ab, bb = aa + a * a, ab + a * b, bb + b * b
    first = 2 * rng.standard_gamma((genes + 2) / 2) / (aa - ab * ab / bb)
    slope = rng.standard_normal() / np.sqrt(first * bb) - ab / bb
    chain.precision[0, 0] = first
    chain.precision[0, 1] = chain.precision[1, 0] = first * slope
    chain.precision[1, 1] = first * slope * slope + 2 * rng.standard_gamma((genes + 1) / 2) / bb


@kernel
def _draw_densities(chain: Chain, rng: np.random.Generator) -> None:
    """Draw tau, then both thetas at once, from N(inverse(Q) h, inverse(Q)), where

    Q = tau I + genes inverse(Sigma) / 4        h = inverse(Sigma) (sum of propensities) / 2
    """
    theta, precision, quarter = chain.theta, chain.precision, chain.propensity.shape[1] / 4
    tau = chain.tau[0] = rng.standard_gamma(TAU_PRIOR + 1) / (TAU_PRIOR + (theta[0] ** 2 + theta[1] ** 2) / 2)
    a, b = chain.propensity[0].sum() / 2, chain.propensity[1].sum() / 2
    ha, hb = precision[0, 0] * a + precision[0, 1] * b, precision[0, 1] * a + precision[1, 1] * b
    aa, ab, bb = tau + quarter * precision[0, 0], quarter * precision[0, 1], tau + quarter * precision[1, 1]
    marginal = aa - ab * ab / bb
    theta[0] = (ha - ab * hb / bb) / marginal + rng.standard_normal() / np.sqrt(marginal)
    theta[1] = (hb - ab * theta[0]) / bb + rng.standard_normal() / np.sqrt(bb)


@kernel
def _sweep(chain: Chain, degree: np.ndarray, mass: np.ndarray, sweeps: int, rng: np.random.Generator) -> None:
    for _ in range(sweeps):
        for c in range(2):
            _draw_propensities(chain, c, degree[c], mass, rng)
        _draw_precision(chain, rng)
        _draw_densities(chain, rng)


def start(degree: np.ndarray, rng: np.random.Generator) -> Chain:
    """A chain scattered about a rough fit to the degrees (condition x gene)."""
    log_odds = np.log((degree + 0.5) / (degree.shape[1] - 0.5 - degree))
    propensity = log_odds - log_odds.mean(axis=1, keepdims=True) / 2 + rng.normal(0, 0.5, degree.shape)
    return Chain(propensity, 2 * propensity.mean(axis=1) + rng.normal(size=2), np.eye(2), np.ones(1))


def advance(chain: Chain, degree: np.ndarray, warm_up: int, kept: Draws, thin: int, rng: np.random.Generator) -> None:
    """Discard `warm_up` sweeps, then fill `kept` with every `thin`th sweep."""
    degree, mass = np.ascontiguousarray(degree, np.float64), np.zeros(NODES)
    _sweep(chain, degree, mass, warm_up, rng)
    for draw in range(len(kept.theta)):
        _sweep(chain, degree, mass, thin, rng)
        for record, value in zip(kept, chain, strict=True):
            record[draw] = value


def room_for(shape: tuple[int, ...], genes: int) -> Draws:
    """Empty draws, with `shape` as their leading axes."""
    return Draws(np.empty((*shape, 2, genes), np.float32), *(np.empty(shape + end) for end in [(2,), (2, 2), (1,)]))
