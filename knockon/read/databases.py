"""What is particular to each interaction database. Every reader gives the columns of the plain network table."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from knockon.errors import InputError
from knockon.read.columns import CODES, locate
from knockon.read.names import Alias
from knockon.read.sheet import Sheet, is_mitab
from knockon.read.table import Table, read_columns, read_table, refuse_short_rows
from knockon.wording import count, listing

EVIDENCE = ("probability", "likelihood_ratio", "p_value")
OPTIONAL = ("type", *EVIDENCE, "sign", "p_activating", "directed")
COMPLEXES = ("AP1", "NFKB")
_PARTICULAR = "combined_score is_stimulation is_inhibition dorothea_level sign_decision weight confidence"


@dataclass(frozen=True)
class EdgeFile:
    """One network file's rows, and what else it says."""

    table: Table
    format: str
    type: str | None = None  # of the edges that state none
    remarks: list[str] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)
    lone_genes: list[str] = field(default_factory=list)
    oriented: bool = True  # an undirected graph has forgotten which end is the source


def read_edge_table(sheet: Sheet, organism: str | None) -> EdgeFile:
    """Read a network that is a table, telling the database by its columns."""
    usual = {position: column for column, position in locate(sheet.header, _PARTICULAR.split()).items()}
    sheet = replace(sheet, header=[usual.get(position, name) for position, name in enumerate(sheet.header)])
    if locate(sheet.header, ["Official Symbol Interactor A"]):
        return _biogrid(sheet, organism)
    if any(map(is_mitab, sheet.sample)):
        return _mitab(sheet, organism)
    if locate(sheet.header, ["source_genesymbol"]):
        return _omnipath(sheet)
    table = read_table(sheet, ["source", "target"], OPTIONAL)
    if "combined_score" in table.frame and not locate(sheet.header, EVIDENCE):
        return _string(sheet, table)
    if "type" in table.frame and len(table.frame) and table.frame["type"].isin(["1", "+1", "-1"]).all():
        return carnival(table)
    if "sign_decision" in table.frame or locate(sheet.header, ["mor", "tf"]) or _has_signed_weights(table):
        return _regulons(table)
    return EdgeFile(table, "a table")


def carnival(table: Table) -> EdgeFile:
    """Signed, directed signalling edges, with the sign where the type would be."""
    frame = table.frame.drop(columns="type").assign(sign=table.numbers("type"), directed=1.0)
    return EdgeFile(replace(table, frame=frame), "a CARNIVAL network", "pp")


def _biogrid(sheet: Sheet, organism: str | None) -> EdgeFile:
    ends = {"symbol": "Official Symbol", "systematic": "Systematic Name", "taxon": "Organism ID"}
    headings = {f"{column} {end}": f"{heading} Interactor {end}" for column, heading in ends.items() for end in "AB"}
    headings |= {"system": "Experimental System", "kind": "Experimental System Type"}
    table = read_table(
        sheet, list(headings.values()), [f"Organism Name Interactor {end}" for end in "AB"], others=False
    )
    table = replace(table, frame=table.frame.rename(columns={new: old for old, new in headings.items()}))
    remarks: list[str] = []
    table = _drop(table, table.frame["kind"].str.casefold() != "physical", "genetic", remarks)
    table = _drop(table, table.frame["system"].str.contains("RNA"), "protein-RNA", remarks)
    taxa = [table.frame[f"taxon {end}"].astype(str) for end in "AB"]
    species = table.frame.get("Organism Name Interactor A", taxa[0])
    table = _one_organism(table, taxa, species, organism, remarks)
    aliases: set[Alias] = set()
    genes = {}
    for column, end in (("source", "A"), ("target", "B")):
        symbol, systematic = (table.frame[f"{kind} {end}"].astype(str) for kind in ("symbol", "systematic"))
        genes[column] = symbol.where(symbol != "-", systematic)
        aliases.update(zip(systematic, symbol, strict=True))
    table = replace(table, frame=pd.DataFrame(genes))
    table = _drop(table, (table.frame == "-").any(axis=1), "nameless", remarks)
    return EdgeFile(table, "BioGRID", "pp", remarks, sorted(pair for pair in aliases if "-" not in pair))


def _mitab(sheet: Sheet, organism: str | None) -> EdgeFile:
    columns = ["id A", "id B", "alias A", "alias B", "taxon A", "taxon B", "kind", "type A", "type B", "negative"]
    positions = dict(zip(columns, (0, 1, 4, 5, 9, 10, 11, 20, 21, 35), strict=True))
    table = read_columns(sheet, {column: i for column, i in positions.items() if i < len(sheet.header)})
    table = replace(table, frame=table.frame.astype(str).reindex(columns=columns, fill_value="-"))
    remarks: list[str] = []
    table = _drop(table, table.frame["negative"].str.casefold() == "true", "negative", remarks)
    table = _drop(table, table.frame["kind"].str.contains("genetic"), "genetic", remarks)
    proteins = [table.frame[f"type {end}"].str.contains(r"^-?$|MI:032[67]") for end in "AB"]
    named = [table.frame[f"id {end}"].str.contains(":") for end in "AB"]
    table = _drop(table, ~np.all(proteins + named, axis=0), "non-protein", remarks)
    taxa = [table.frame[f"taxon {end}"].str.extract(r"taxid:(-?\d+)")[0].fillna("-") for end in "AB"]
    species = table.frame["taxon A"].str.findall(r"\((.*?)\)(?:\||$)").str.join(", ")
    table = _one_organism(table, taxa, species, organism, remarks)
    aliases: set[Alias] = set()
    genes = {}
    for column, end in (("source", "A"), ("target", "B")):
        identifier = table.frame[f"id {end}"].str.extract(r':"?([^|"]+)')[0]
        name = table.frame[f"alias {end}"].str.extract(r':"?([^|"]+)"?\(gene\sname\)')[0]
        genes[column] = name.fillna(identifier)
        aliases.update(zip(identifier[name.notna()], name.dropna(), strict=True))
    return EdgeFile(replace(table, frame=pd.DataFrame(genes)), "PSI-MITAB", "pp", remarks, sorted(aliases))


def _one_organism(
    table: Table, taxa: list[pd.Series], species: pd.Series, organism: str | None, remarks: list[str]
) -> Table:
    """Keep the rows with both ends in one organism, chosen by taxon number or by part of its name."""
    within = taxa[0] == taxa[1]
    names = dict(sorted(set(zip(taxa[0][within], species[within], strict=True))))
    asked = str(organism or "").strip().casefold()
    chosen = [asked] if asked in names else [taxon for taxon, name in names.items() if asked in name.casefold()]
    if names and len(chosen) != 1:
        sizes = taxa[0][within].value_counts()
        choices = [f"{t} ({names[t]}, {count(sizes[t], 'row')})" for t in sorted(names, key=lambda t: -sizes[t])]
        cause = "several organisms" if chosen else f"no organism '{organism}'"
        raise InputError(f"{table.name} has {cause}. Choose one with --organism: {listing(choices)}.")
    return _drop(table, ~(within & taxa[0].isin(chosen)), "other-organism", remarks)


def _drop(table: Table, unwanted: pd.Series | np.ndarray, kind: str, remarks: list[str]) -> Table:
    unwanted = np.asarray(unwanted, bool)
    if unwanted.any():
        remarks.append(f"dropped {count(unwanted.sum(), f'{kind} row')}")
    return table.where(~unwanted)


def _string(sheet: Sheet, table: Table) -> EdgeFile:
    score = table.numbers("combined_score")
    refuse_short_rows(sheet, table, np.isnan(score))
    table.refuse((score < 0) | (score > 1000), "combined_score", "combined_score is {}. It must be from 0 to 1000.")
    ends = {end: table.frame[end].astype(str) for end in ("source", "target")}
    prefixes = {match[0] if (match := re.match(r"\d+\.", gene)) else "" for genes in ends.values() for gene in {*genes}}
    start = len(prefixes.pop()) if len(prefixes) == 1 else 0
    frame = table.frame.assign(probability=score / 1000 if (score > 1).any() else score)
    frame = frame.assign(**{end: genes.str[start:] for end, genes in ends.items()})
    return EdgeFile(replace(table, frame=frame), "STRING", "pp", ["took combined_score as the edge's probability"])


def _omnipath(sheet: Sheet) -> EdgeFile:
    table = read_table(sheet, ["source_genesymbol", "target_genesymbol"], ["source", "target", *OPTIONAL])
    frame, ends = table.frame, ("source", "target")
    aliases = {
        pair for end in ends if end in frame for pair in zip(frame[end], frame[f"{end}_genesymbol"], strict=True)
    }
    frame = frame.drop(columns=list(ends), errors="ignore").rename(columns={f"{end}_genesymbol": end for end in ends})
    if {"is_stimulation", "is_inhibition"} <= set(frame):
        up, down = (table.numbers(flag, CODES["directed"]) for flag in ("is_stimulation", "is_inhibition"))
        frame = frame.assign(sign=up - down)
    complexes = {name for identifier, name in aliases if identifier.startswith("COMPLEX:")}
    kind = "pd" if {"dorothea_level", "sign_decision"} & set(frame) else "pp"
    return EdgeFile(replace(table, frame=frame), "OmniPath", kind, _complex_remark(complexes), sorted(aliases))


def _has_signed_weights(table: Table) -> bool:
    """A weight is a sign if it is 1 or -1, or if DoRothEA scaled it by confidence. Other weights are left alone."""
    if "weight" not in table.frame:
        return False
    weight = pd.to_numeric(table.frame["weight"].astype(str).str.replace(",", "."), errors="coerce")
    return bool((weight < 0).any() and ("confidence" in table.frame or (weight.abs() == 1).all()))


def _regulons(table: Table) -> EdgeFile:
    frame, remarks = table.frame, []
    if "sign" not in frame and "weight" in frame and ("sign_decision" in frame or _has_signed_weights(table)):
        frame = frame.assign(sign=np.sign(table.numbers("weight")))
    if "sign" in frame and "sign_decision" in frame:
        assumed = (frame["sign_decision"].str.casefold() == "default activation").to_numpy(bool)
        frame = frame.assign(sign=frame["sign"].mask(assumed))
        remarks.append(f"took {count(assumed.sum(), 'default activation')} as unknown")
    remarks += _complex_remark(set(COMPLEXES) & set(frame["source"]))
    return EdgeFile(replace(table, frame=frame), "regulons", "pd", remarks)


def _complex_remark(complexes: set[str]) -> list[str]:
    return [f"complexes match no knockout ({listing(sorted(complexes))})"] if complexes else []
