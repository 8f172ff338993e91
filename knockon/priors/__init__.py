"""Edge probabilities from curated evidence and matched samples."""

from knockon.priors.pipeline import prior

__all__ = ["prior"]
