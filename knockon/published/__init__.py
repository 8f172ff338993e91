"""The published model: its best annotation, and the calls that all best annotations agree on."""

from knockon.published.fitting import fit, restore
from knockon.published.literal import literal_graph
from knockon.published.model import PublishedModel

__all__ = ["PublishedModel", "fit", "literal_graph", "restore"]
