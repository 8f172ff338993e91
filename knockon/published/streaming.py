"""Climbing on more paths than are worth holding. Each pass finds them afresh, a few blocks at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from factorgraph import FactorGraph
from factorgraph.signed_or import SignedOr
from factorgraph.signed_or.moves import TIE
from jitkit import in_threads
from knockon.candidates import Finder
from knockon.pairs import Pairs
from knockon.progress import track
from knockon.published.model import PublishedModel

_FEWEST_PASSES = 10
_PASSES = 30  # at effort 1, unless they would look at more paths than this:
_WORK = 1.2e9
_BLOCKS_AT_ONCE = 4


@dataclass(frozen=True)
class Stream:
    """The factors of some pairs, a block at a time."""

    model: PublishedModel
    finder: Finder
    pairs: Pairs
    counts: np.ndarray

    def __iter__(self) -> Iterator[SignedOr]:
        return (self.model.factors(candidates) for _, candidates in self.finder.blocks(self.pairs, self.counts))


class Survey(NamedTuple):
    """An annotation, seen against every path."""

    state: np.ndarray
    score: float
    gains: np.ndarray  # flat: the change in score if one edge alone took that state


def survey(stream: Stream, edges: FactorGraph, state: np.ndarray) -> Survey:
    """One pass. `edges` is the graph of the edges alone."""

    def look(block: SignedOr) -> tuple[float, np.ndarray]:
        logs = np.zeros(len(edges.unary))
        block.add_conditionals(state, edges.starts, logs)
        return block.score(state), logs

    score, logs, blocks = edges.score(state), edges.unary, iter(stream)
    while batch := in_threads(look, islice(blocks, _BLOCKS_AT_ONCE)):
        for block_score, block_logs in batch:
            score, logs = score + block_score, logs + block_logs
    return Survey(state, score, logs - np.repeat(logs[edges.starts[:-1] + state], edges.cardinalities))


def climb(stream: Stream, edges: FactorGraph, state: np.ndarray) -> tuple[Survey, int]:
    """After each pass, move a random share of the edges that would gain. Returns the best annotation, and the passes.

    Edges that move together can undo each other's gain, so the share follows how much of the promised gain came true.
    """
    options = stream.finder.options
    rng, share, passes = np.random.default_rng(options.seed), 0.4, 1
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
