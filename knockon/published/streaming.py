"""Climbing on more paths than are worth holding. Each pass finds them afresh, a few blocks at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from factorgraph import FactorGraph
from factorgraph.arrays import offsets_of, spans
from factorgraph.signed_or import SignedOr
from factorgraph.signed_or.moves import TIE
from factorgraph.signed_or.position import conditionals, position
from knockon.candidates import Candidates, Finder
from knockon.pairs import Pairs
from knockon.progress import track
from knockon.published.model import PublishedModel
from pathfinding import Paths

Value = TypeVar("Value")

_FEWEST_PASSES = 8
_PASSES = 30  # at effort 1, unless they would look at more paths than this:
_WORK = 5e8


@dataclass(frozen=True)
class Stream:
    """The factors of some pairs, which each have a path."""

    model: PublishedModel
    finder: Finder
    pairs: Pairs
    counts: np.ndarray

    def map(self, work: Callable[[SignedOr], Value]) -> Iterator[Value]:
        """One pass: the `work` on each block of factors, in order."""
        return self.finder.map(lambda _, found: work(self.model.factors(found)), self.pairs, self.counts)

    def sample(self, paths: int) -> SignedOr:
        """The factors with about this many paths in all: those that have the most keep only some, evenly spaced."""
        rising = np.sort(self.counts)
        most = np.ceil(((paths - offsets_of(rising)[:-1]) / np.arange(len(rising), 0, -1)).max())

        def thinned(block: SignedOr) -> np.ndarray:
            counts = np.diff(block.offsets)
            kept = np.minimum(counts, int(most))
            within = spans(0 * kept, kept) * counts.repeat(kept) // kept.repeat(kept)
            return block.steps.take(block.offsets[:-1].repeat(kept) + within, axis=0)

        found = Paths(offsets_of(np.minimum(self.counts, int(most))), np.concatenate(list(self.map(thinned))))
        return self.model.factors(Candidates(self.pairs, found))


class Survey(NamedTuple):
    """An annotation, seen against every path."""

    state: np.ndarray
    score: float
    gains: np.ndarray  # flat: the change in score if one edge alone took that state


def survey(stream: Stream, edges: FactorGraph, state: np.ndarray) -> Survey:
    """One pass. `edges` is the graph of the edges alone."""

    def look(block: SignedOr) -> tuple[float, np.ndarray]:
        land, at = position(block, np.zeros(len(edges.unary)), edges.starts, state)
        return at.values.sum(), conditionals(land, at)

    score, logs = edges.score(state), edges.unary
    for block_score, block_logs in stream.map(look):
        score, logs = score + block_score, logs + block_logs
    return Survey(state, float(score), logs - np.repeat(logs[edges.starts[:-1] + state], edges.cardinalities))


def climb(stream: Stream, edges: FactorGraph, state: np.ndarray) -> tuple[Survey, int]:
    """After each pass, move a random share of the edges that would gain. Returns the best annotation, and the passes.

    Edges that move together can undo each other's gain, so the share follows how much of the promised gain came true.
    """
    options = stream.finder.options
    rng, share, passes = np.random.default_rng(options.seed), 0.7, 1
    best = here = survey(stream, edges, state)
    allowed = max(_FEWEST_PASSES, round(options.effort * min(_PASSES, _WORK / stream.counts.sum())))
    for _ in track(range(allowed), "Passes"):
        better = edges.best_states(here.gains)
        gains = here.gains[edges.starts[:-1] + better]
        if gains.max() <= TIE:
            break
        moving = (gains > TIE) & (rng.random(len(gains)) < share)
        moving[gains.argmax()] |= not moving.any()
        there = survey(stream, edges, np.where(moving, better, here.state))
        share = min(1, share * 1.25) if there.score - here.score > 0.7 * gains[moving].sum() else share / 1.25
        here, best, passes = there, there if there.score >= best.score else best, passes + 1
    return best, passes
