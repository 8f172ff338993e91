"""The cost of report.html: python -m benchmarks.report ../shared/data"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import knockon
from benchmarks.harness import heading, row
from knockon.report import report

SEARCH = """gene => new Promise(done => {
  const started = performance.now();
  addEventListener("hashchange", () => requestAnimationFrame(() => done(performance.now() - started)));
  document.querySelector("#search input").value = gene;
  document.querySelector("#search").requestSubmit();
})"""


def main(data: Path) -> None:
    names, table = data / "yeast/names.tsv.gz", "network.tsv.gz"
    cases = [
        ("pheromone", "network.tsv", "effects.tsv", "STE12", {"redundant": "FUS3,KSS1"}),
        ("galactose", "network.sif", "effects.tsv.gz", "GAL4", {"names": names}),
        ("yeast", table, "effects.tsv.gz", "GCN4", {"names": names}),
        ("human", table, "effects.tsv.gz", "TP53", {"max_length": 2}),
    ]
    heading("Data", "Effects", "Writing (CPU s)", "Size (MB)", "Opening (s)", "Search (s)")
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as folder:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name, network, effects, gene, options in cases:
            result = knockon.infer(data / name / network, data / name / effects, **options)
            total, file, page = len(result.effects), Path(folder, f"{name}.html"), browser.new_page()
            started = time.process_time()
            size = file.write_bytes(report(result).encode()) / 1e6
            writing = time.process_time() - started
            page.goto(file.as_uri())
            opening, searching = page.evaluate("performance.now()") / 1e3, page.evaluate(SEARCH, gene) / 1e3
            row(name, f"{total:,}", *(f"{figure:.2f}" for figure in (writing, size, opening, searching)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
