"""Cross-validation beside baselines and shuffled networks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knockon import files
from knockon.digests import input_files
from knockon.errors import InputError
from knockon.inference import read_inputs
from knockon.jobs import run_jobs
from knockon.options import check_threads
from knockon.pairs import measured_pairs
from knockon.progress import log
from knockon.read import Source
from knockon.study import Screen
from knockon.validation import scoring
from knockon.validation.measurements import ENOUGH_PAIRS, Plan, fold_count, knockout_numbers, run_fold
from knockon.validation.signs import known_signs, run_sign_fold, sign_fold_count

_NEEDS = {
    "pairs": "two or more measured pairs. Give a larger screen",
    "knockouts": "two or more of them. Use --split pairs",
    "regulators": "known signs. Give --signs, or a sign column in the network",
}
SPLITS = tuple(_NEEDS)


def validate(
    network: Any,
    effects: Any,
    *,
    splits: str | Sequence[str] = (),
    signs: Source | None = None,
    folds: int = 5,
    shuffles: int | None = None,
    large: float | None = None,
    out: str | Path | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Test whether `network` predicts hidden parts of the screen better than shuffled networks and no network do.

    Args:
        network: As for `infer`.
        effects: As for `infer`.
        splits: What to hide: "pairs", "knockouts" or "regulators". By default, all that the input allows.
        signs: Known signs of edges, as source, target and sign. By default, those that `network` states.
        folds: Into how many parts to divide what is hidden.
        shuffles: How many shuffled networks to fit: by default 9, or 3 for more than 100,000 pairs.
        large: The least absolute log ratio of a large effect. By default, the significant effects' median.
        out: A file to write the table to.
        scheduler: The address of a Dask scheduler to run the folds on.
        threads: The most folds to run here at once. The result does not depend on it.
        options: The other options of `infer`.

    Returns:
        A row for each split, method and measure, with a 95% interval. `attrs["verdict"]` is the answer in a sentence.
    """
    splits = [splits] if isinstance(splits, str) else list(splits)
    for valid, rule in [
        (set(splits) <= set(SPLITS), "A split must be pairs, knockouts or regulators."),
        (folds >= 2, "The number of folds must be at least 2."),
        (shuffles is None or shuffles >= 2, "The number of shuffled networks must be at least 2."),
        (large is None or large > 0, "The size of a large effect must be above 0."),
    ]:
        if not valid:
            raise InputError(rule)
    check_threads(threads)
    if out is not None:
        files.check_file(out, [signs, *input_files(network, effects, options)])
    study, chosen = read_inputs(network, effects, options)
    if not study.screen.significant.any():
        raise InputError("Nothing in the screen is significant, so there is nothing to predict. See --significance.")
    plan = Plan(study, chosen, folds, shuffles or (9 if len(measured_pairs(study)) <= ENOUGH_PAIRS else 3))
    known = known_signs(study, signs)
    jobs = _jobs(plan, known, splits)
    log.info(f"Fitting your network and {plan.shuffles} shuffled ones in each of {len(jobs)} folds.")
    work = partial(_run, plan, known, large or _median_effect(study.screen))
    done = dict(run_jobs(work, jobs, "Folds", scheduler=scheduler, threads=threads))
    scores = _scores(plan, {split: [done[job] for job in jobs if job[0] == split] for split, _ in jobs})
    if out is not None:
        files.save_table(scores, out)
    return scores


def _jobs(plan: Plan, signs: np.ndarray, splits: list[str]) -> list[tuple[str, int]]:
    counts = {split: fold_count(plan, split) for split in SPLITS[:2]} | {"regulators": sign_fold_count(plan, signs)}
    for split in splits or ["pairs"]:
        if not counts[split]:
            raise InputError(f"Hiding {split} takes {_NEEDS[split]}.")
    return [(split, fold) for split in SPLITS if split in (splits or SPLITS) for fold in range(counts[split])]


def _run(plan: Plan, signs: np.ndarray, large: float, job: tuple[str, int]) -> pd.DataFrame:
    split, fold = job
    return run_sign_fold(plan, signs, fold) if split == "regulators" else run_fold(plan, split, fold, large)


def _median_effect(screen: Screen) -> float:
    """Infinite if the screen has only signs."""
    sized = screen.significant & ~np.array([each.signs_only for each in screen.experiments])[screen.experiment]
    return float(np.median(np.abs(screen.log_ratio[sized]))) if sized.any() else np.inf


def _scores(plan: Plan, folds: dict[str, list[pd.DataFrame]]) -> pd.DataFrame:
    tables, wins, seed = [], {}, plan.options.seed
    for split, parts in folds.items():
        found = pd.concat(parts, ignore_index=True)
        if split == "regulators":
            tables.append(pd.DataFrame(scoring.sign_scores(found, seed), columns=scoring.COLUMNS))
        else:
            tables.append(pd.DataFrame(scoring.measurement_scores(split, found, seed), columns=scoring.COLUMNS))
            wins[split] = scoring.beats_chance(found, tables[-1], plan.rival)
    scores = pd.concat(tables, ignore_index=True)
    scores.attrs["verdict"] = scoring.verdict(wins, knockout_numbers(plan.study.screen).max() + 1) if wins else ""
    return scores
