"""Gene pairs that are linked in one condition and not in another (Azad, Lawen and Keith, 2015)."""

from knockon.rewiring.pipeline import rewire
from knockon.rewiring.result import Rewiring

__all__ = ["Rewiring", "rewire"]
