"""The soft OR over signed paths."""

from factorgraph.signed_or.factor import SignedOr
from factorgraph.signed_or.messages import PathBeliefs, PathMessages

__all__ = ["PathBeliefs", "PathMessages", "SignedOr"]
