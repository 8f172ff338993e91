"""The yeast pheromone pathway, as analysed by Yeang, Ideker and Jaakkola (2004).

The expression data are from Hughes et al. (2000) and the binding data from Lee et al. (2002).
"""

from pathlib import Path
from typing import Any

from knockon.inference import infer
from knockon.result import Result

NETWORK = Path(__file__).with_name("network.tsv")
EFFECTS = Path(__file__).with_name("effects.tsv")


def demo(out: str | Path | None = None, **options: Any) -> Result:
    """Run `infer` on the pheromone pathway, where the kinases FUS3 and KSS1 stand in for each other."""
    redundant = options.pop("redundant", None) or [("FUS3", "KSS1")]
    return infer(NETWORK, EFFECTS, out=out, redundant=redundant, **options)
