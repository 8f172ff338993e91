"""The choices that define a run of `infer`, checked once."""

from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Literal, get_args

from knockon.errors import InputError

ModelName = Literal["calibrated", "published"]
Intermediates = Literal["soft", "strict", "ignore"]

LONGEST = 8


def check_threads(threads: int | None) -> None:
    """None stands for every CPU."""
    if threads is not None and threads < 1:
        raise InputError("The number of threads must be at least 1.")


@dataclass(frozen=True)
class Options:
    """Each is described in docs/infer.md."""

    model: ModelName = "calibrated"
    max_length: int | None = None
    intermediates: Intermediates | None = None
    redundant: tuple[tuple[str, ...], ...] = ()
    seed: int = 0
    effort: float = 1.0
    call_probability: float = 0.8
    hard_priors: bool = False
    # The published model's constants.
    explaining_path: float = 0.7
    failing_path: float = 0.001
    unused_path: float = 0.299
    unexplained_effect: float = 0.001
    default_edge_ratio: float = 9.0

    def __post_init__(self) -> None:
        self._make_plain()
        constants = self.explaining_path, self.failing_path, self.unused_path, self.unexplained_effect
        for valid, rule in [
            (self.model in get_args(ModelName), "The model must be calibrated or published."),
            (self.rule in get_args(Intermediates), "The intermediates rule must be soft, strict or ignore."),
            (
                self.model != "published" or self.rule != "soft",
                "The published model has no soft rule: use strict or ignore.",
            ),
            (
                self.max_length in (None, *range(1, LONGEST + 1)),
                f"The maximum length must be from 1 to {LONGEST} edges.",
            ),
            (self.seed >= 0, "The seed must be 0 or more."),
            (0 < self.effort < float("inf"), "The effort must be above 0."),
            (0.5 < self.call_probability < 1, "The call probability must be above 0.5 and below 1."),
            (
                all(0 < value <= 1 for value in constants),
                "The path and effect constants must be above 0 and at most 1.",
            ),
            (self.failing_path <= self.unused_path < self.explaining_path, "Keep failing <= unused < explaining path."),
            (0 < self.default_edge_ratio < float("inf"), "The default edge ratio must be above 0."),
        ]:
            if not valid:
                raise InputError(rule)

    @property
    def rule(self) -> Intermediates:
        """The intermediates rule in force."""
        return self.intermediates or ("soft" if self.model == "calibrated" else "strict")

    def _make_plain(self) -> None:
        """Turn numbers of any kind, such as numpy's, into Python's own, and refuse what is no number."""
        for option in fields(self):
            value = getattr(self, option.name)
            plain: Any = int if option.name == "max_length" else option.type
            if plain is bool:
                object.__setattr__(self, option.name, bool(value))
            elif plain in (int, float) and value is not option.default:
                kind, noun = (Integral, "whole number") if plain is int else (Real, "number")
                if not isinstance(value, kind):
                    raise InputError(f"{option.name} is {value!r}. Give a {noun}.")
                object.__setattr__(self, option.name, plain(value))
