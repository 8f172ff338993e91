"""Which way round the log ratios are. They must be mutant over wild type, or every sign comes out wrong."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from knockon.errors import InputError
from knockon.read.knockouts import Trial, stem
from knockon.read.measurements import Pooled
from knockon.study import Experiment
from knockon.wording import count, listing

_REMEDY = "Give --contrast flip to turn every sign, --flip NAME to turn one file's, or --contrast accept to go on."


def choose_flips(
    trials: Sequence[Trial],
    experiments: Sequence[Experiment],
    experiment_of: np.ndarray,
    names: Collection[str | Path],
    everything: bool,
    notes: list[str],
) -> np.ndarray:
    """Which trials to flip: those with one of these names or, with `everything`, all the others."""
    flipped = np.zeros(len(trials), bool)
    for name in names:
        named = [
            i >= 0 and _is_called(trial, experiments[i], name) for trial, i in zip(trials, experiment_of, strict=True)
        ]
        if not any(named):
            choices = listing(experiment.name for experiment in experiments)
            raise InputError(f"--flip names '{name}', which is no file, experiment or knockout. Choose from {choices}.")
        flipped |= named
    flipped ^= everything
    if turned := len(set(experiment_of[flipped].tolist()) - {-1}):
        notes.append(f"Flipped the log ratios of {count(turned, 'experiment')}.")
    return flipped


def _is_called(trial: Trial, experiment: Experiment, name: str | Path) -> bool:
    file = Path(trial.file)
    names = (file.name, stem(trial.file), trial.label, experiment.name, experiment.knockout)
    return str(name).casefold() in map(str.casefold, names) or Path(name).absolute() == file.absolute()


def check_contrast(
    pooled: Pooled, experiments: Sequence[Experiment], suspects: Collection[int], flipped: bool, notes: list[str]
) -> None:
    """Refuse a screen in which most perturbed genes themselves move the wrong way.

    The `suspects` are experiments whose labels name the control first. Their own gene's response can clear them.
    """
    right: list[str] = []
    wrong: list[str] = []
    for experiment, places in zip(experiments, pooled.own, strict=True):
        if own := [place for place in places if pooled.rows.significant[place]]:
            (right if (pooled.rows.log_ratio[own].sum() > 0) == experiment.gain else wrong).append(experiment.name)
    total = len(right) + len(wrong)
    if total >= 3 and 3 * len(wrong) >= 2 * total:
        raise InputError(
            f"In {len(wrong)} of {total} experiments the deleted gene itself goes up, or the overexpressed one down "
            f"({listing(wrong, 5)}). The contrast looks reversed: log ratios must be mutant over wild type. "
            + ("Leave out --contrast flip." if flipped else _REMEDY)
        )
    if doubtful := sorted({experiments[i].name for i in suspects}.difference(right)):
        raise InputError(
            f"The label of {listing(doubtful)} names the control first, but log ratios must be mutant over wild type. "
            + _REMEDY
        )
    if wrong:
        notes.append(
            f"The deleted gene itself goes up, or the overexpressed one down, in {listing(wrong, 60)}. "
            "If such a contrast is reversed, turn it with --flip NAME."
        )
