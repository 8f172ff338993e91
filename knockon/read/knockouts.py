"""What each experiment perturbed: from the manifest, the table, or the name of its file or column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knockon.read.columns import GAINS, locate, plain
from knockon.read.effects import SUFFIXES, EffectFile, Heading
from knockon.read.names import split_knockout
from knockon.read.sheet import Source, open_sheet
from knockon.read.table import check_perturbations, missing_column, read_table
from knockon.study import Experiment
from knockon.wording import count, listing

_CONTROL = r"non.?targeting|ntc?|(neg(ative)?.?)?(ctrl|control)|scrambled?|safe.?harbou?r|wt|wild.?type"
_NOISE = rf"{_CONTROL}|{'|'.join(GAINS)}|vs?|de|degs?|res|results?|all|sig|up|down|del|delta|mut|mutant|deseq2?|limma"
_HALF = re.compile(r"[-_. ]+(up|down)(-?regulated)?(?![^-_. ])", re.IGNORECASE)  # one direction of a split hit list
_CONTROL_FIRST = re.compile(rf"(?<![^-_. ])({_CONTROL})[-_. ]+vs?[-_. ]", re.IGNORECASE)


class Trial(NamedTuple):
    """One experiment of one table."""

    genes: tuple[str, ...]  # as spelled; none for a control
    gain: bool
    experiment: str  # the name that the user gave it, if any
    label: str  # what the table, or else the file's name, calls it
    file: str

    @property
    def control_first(self) -> bool:
        """Whether a label such as WT_vs_FUS3 suggests wild type over mutant."""
        return bool(self.genes and (_CONTROL_FIRST.search(self.label) or _CONTROL_FIRST.search(stem(self.file))))


def read_manifest(source: Source | None) -> dict[str, Heading]:
    """Read a table that says which knockout each file, guide or column is."""
    if source is None:
        return {}
    sheet = open_sheet(source, "manifest")
    knockout = next(iter(locate(sheet.header, ["knockout", "target", "gene", "symbol"])), None)
    key = next(iter(locate(sheet.header, ["label", "experiment"])), None)
    if not knockout or not key:
        raise missing_column(sheet, "label" if knockout else "knockout")
    table = read_table(sheet, [key], [c for c in (knockout, "experiment", "perturbation") if c != key], others=False)
    rows = table.frame.astype(str).rename(columns={key: "label", knockout: "knockout"})
    rows = rows.reindex(columns=["label", *Heading._fields], fill_value="")
    check_perturbations(table)
    table.refuse(rows["label"].duplicated() & ~rows.duplicated(), key, "'{}' is listed in two ways. Keep one.")
    return {label: Heading(*rest) for label, *rest in rows.to_numpy().tolist()}


@cache
def stem(name: str) -> str:
    """A file's name without its folder and the suffixes of tables.

    >>> stem("results/FUS3.1.csv.gz")
    'FUS3.1'
    """
    path = Path(name)
    while path.suffix.lower() in SUFFIXES:
        path = path.with_suffix("")
    return path.name


def read_trials(
    files: Sequence[EffectFile],
    manifest: Mapping[str, Heading],
    controls: Collection[str],
    is_gene: Callable[[str], bool],
    notes: list[str],
) -> list[Trial]:
    """One trial for each heading of each file."""
    trials, guessed, used = [], [], set()
    spellings = Counter(map(_loosely, manifest))
    loose = {_loosely(label): label for label in manifest if spellings[_loosely(label)] == 1}

    def is_control(name: str) -> bool:
        usual = re.fullmatch(rf"({_CONTROL})([-_ .].*)?", name, re.IGNORECASE) and not (
            name.isupper() and is_gene(name)
        )
        return not name or name in controls or bool(usual)

    for file in files:
        path = Path(file.name)
        file_keys = [file.name, f"{path.parent.name}/{path.name}", path.name, stem(file.name)]
        known = _or_measured(is_gene, file)
        for heading in file.headings:
            label = heading.knockout or heading.experiment or stem(file.name)
            keys = [heading.experiment, heading.knockout, *(() if heading.knockout else file_keys)]
            knockout, perturbation, experiment = heading.knockout, heading.perturbation, heading.experiment
            if key := next((key for key in [*keys, *map(loose.get, map(_loosely, keys))] if key in manifest), None):
                used.add(key)
                knockout = manifest[key].knockout
                perturbation = manifest[key].perturbation or perturbation
                experiment = manifest[key].experiment or experiment
            elif not knockout:
                guesses = (_guess(name, known, is_control) for name in (label, stem(file.name))[: 2 - file.matrix])
                knockout, implied = next(filter(None, guesses), (label, ""))
                perturbation = perturbation or implied
                if not experiment and _HALF.search(label):
                    experiment = _HALF.sub("", label)
                guessed += [f"{label} is {knockout}{' (gain)' * bool(implied)}"] * (knockout != label)
            parts = [knockout] if known(knockout) else split_knockout(knockout)
            genes = tuple(gene for gene in parts if not is_control(gene))
            if file.matrix and experiment == label:
                experiment = ""
            trials.append(Trial(genes, GAINS.get(plain(perturbation), False), experiment, label, file.name))

    if guessed:
        notes.append(f"Took the knockout from the name, where {listing(sorted(guessed))}; --manifest says otherwise.")
    if unused := sorted(set(manifest) - used):
        notes.append(f"The manifest has {count(len(unused), 'label')} that the screen lacks: {listing(unused)}.")
    if dropped := sorted({trial.label for trial in trials if not trial.genes}):
        notes.append(f"Dropped {count(len(dropped), 'control')}: {listing(dropped)}.")
    return trials


def _loosely(label: str) -> str:
    """Without letter case, and with accents in one form, because macOS stores a file's name in another."""
    return unicodedata.normalize("NFC", label).casefold()


def _or_measured(is_gene: Callable[[str], bool], file: EffectFile) -> Callable[[str], bool]:
    measured = cache(lambda: set(map(str.casefold, file.gene.categories.tolist())))
    return lambda name: is_gene(name) or name.casefold() in measured()


def _guess(name: str, known: Callable[[str], bool], is_control: Callable[[str], bool]) -> tuple[str, str] | None:
    """The knockout and perturbation in a name such as deseq2_FUS3_vs_WT, if it holds exactly one."""
    if all(map(known, split_knockout(name))):
        return name, ""
    edge = r"(?<![^-_. ])({})(?![^-_. ])"
    words = re.split(r"[_. Δ∆]", re.sub(edge.format(_NOISE), " ", name, flags=re.IGNORECASE))
    found = {word.strip("-") for word in words if not word.isdecimal() and any(map(known, word.strip("-").split("+")))}
    if len(found) != 1:
        return (name, "") if is_control(name) else None
    gain = re.search(edge.format("|".join(word for word in GAINS if GAINS[word])), name, re.IGNORECASE)
    return found.pop(), "gain" if gain else ""


def group_trials(
    trials: Sequence[Trial], genes: Sequence[str], codes: Mapping[str, int]
) -> tuple[list[Experiment], np.ndarray]:
    """The sorted experiments, and the position of each trial's among them, or -1 for a control."""
    kept = [i for i, trial in enumerate(trials) if trial.genes]
    perturbed = [tuple(sorted({codes[gene] for gene in trials[i].genes})) for i in kept]
    knockouts = ["+".join(genes[code] for code in group) for group in perturbed]
    names = _name_experiments([trials[i] for i in kept], knockouts)
    found = list(map(Experiment, names, knockouts, perturbed, (trials[i].gain for i in kept)))
    experiments = sorted(set(found), key=lambda experiment: (experiment.knockout, experiment.name))
    position = {experiment.name: i for i, experiment in enumerate(experiments)}
    experiment_of = np.full(len(trials), -1, np.int32)
    experiment_of[kept] = [position[name] for name in names]
    return experiments, experiment_of


def _name_experiments(trials: Sequence[Trial], knockouts: Sequence[str]) -> list[str]:
    """The shortest name that tells each experiment from the others. Trials that the user named alike share theirs."""
    identities = [
        (knockout, trial.gain, trial.experiment or position)
        for position, (trial, knockout) in enumerate(zip(trials, knockouts, strict=True))
    ]
    choices = {}
    for identity, trial, knockout in zip(identities, trials, knockouts, strict=True):
        label = trial.experiment or trial.label
        full = label if label == knockout else f"{knockout} {label}"
        kind = "gain" if trial.gain else "loss"
        choices[identity] = [trial.experiment or knockout, label, full, f"{full} {kind}", f"{full} {stem(trial.file)}"]
    names: dict[tuple, str] = {}
    for rank in range(5):
        claims = Counter(options[rank] for identity, options in choices.items() if identity not in names)
        claims.update(names.values())
        names |= {i: options[rank] for i, options in choices.items() if i not in names and claims[options[rank]] == 1}
    repeats: Counter[str] = Counter()
    for identity, options in choices.items():
        if identity not in names:
            repeats[options[2]] += 1
            names[identity] = f"{options[2]} #{repeats[options[2]]}"
    return [names[identity] for identity in identities]
