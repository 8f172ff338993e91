"""report.html: one file that works offline and runs no code but its own."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from knockon.drawing.arcs import Arcs
from knockon.drawing.style import COLOURS, FONTS
from knockon.report.data import page_data
from knockon.report.prose import prose
from knockon.result import Result

PAGE = Path(__file__).with_name("page")
SCRIPTS = "data.js", "picture.js", "tables.js", "details.js", "main.js"


def report(result: Result) -> str:
    """The whole page."""
    run = result.run
    return (
        _templates()
        .get_template("report.html")
        .render(
            run=run,
            prose=prose(result, run),
            data=page_data(result, Arcs.of(result)),
            colours=COLOURS,
            fonts=FONTS,
            style=(PAGE / "report.css").read_text(encoding="utf-8"),
            script="".join((PAGE / name).read_text(encoding="utf-8") for name in SCRIPTS),
        )
    )


def notebook(result: Result) -> str:
    """The findings and the picture of the core, as a fragment with no script."""
    from knockon.drawing import plot
    from knockon.drawing.figure import svg_address

    template = _templates().get_template("notebook.html")
    return template.render(prose=prose(result, result.run), picture=svg_address(plot(result)))


@cache
def _templates() -> Environment:
    templates = Environment(loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates
