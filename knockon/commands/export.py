from typing import Any

import click

import knockon


@click.command("export", short_help="Write a result for another tool, or as a figure.")
@click.argument("result", metavar="DIR")
@click.option("--out", required=True, metavar="FILE", help="The file to write. Its suffix chooses the format.")
@click.option("--format", metavar="NAME", help="The format, if the suffix does not say.")
@click.option("--gene", metavar="GENE", help="Only this gene's neighbourhood.")
@click.option("--submodel", type=int, metavar="N", help="Only this submodel.")
@click.option("--called", is_flag=True, help="Only the edges that have a call.")
@click.option("--literal", is_flag=True, help="As UAI, the published model with every variable of its paper.")
def command(**arguments: Any) -> None:
    """Write a result for Cytoscape, networkx, CARNIVAL, a spreadsheet or a solver, or as a figure.

    \b
    cx2            Cytoscape and NDEx, laid out and styled
    sif            Cytoscape, with a node table and an edge table beside it
    graphml        networkx, igraph, Gephi
    carnival       source, interaction (1 or -1) and target
    xlsx           every table, with names kept as text
    uai            the factor graph, with a table of its edge variables beside it
    svg, pdf, png  the confident core, a gene's neighbourhood or a submodel
    """
    for file in knockon.export(**arguments):
        click.echo(f"Written {click.format_filename(file)}")
