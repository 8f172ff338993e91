import pytest

from knockon.errors import InputError
from knockon.read import find_genes, find_knockout, read_study
from tests.knockon.read.views import rows, said

EDGES, SIGNS = "source target type", "knockout gene sign"


def test_symbols_and_systematic_names_need_a_name_map(write):
    network = write("n.tsv", EDGES, "YPL248C YBR020W pd")
    effects = write("e.tsv", SIGNS, "GAL81 GAL1 -1", "SIN3 GAL1 1")
    with pytest.raises(InputError, match=r"knockouts .* GAL81.* YBR020W.* --names"):
        read_study(network, effects)
    with pytest.raises(InputError, match=r"measured genes .* GAL1"):
        read_study(network, write("f.tsv", SIGNS, "YPL248C GAL1 -1"))
    study = read_study(network, effects, names=write("names.tsv", "YPL248C GAL4", "YPL248C GAL81", "YBR020W GAL1"))
    assert rows(study) == {("SIN3", "YBR020W"): 1, ("YPL248C", "YBR020W"): -1}
    assert study.labels.tolist() == ["SIN3", "GAL1", "GAL4"]
    assert said(study, "lacks 1 of the 2 knockouts: SIN3")
    assert find_knockout(study, "gal4+sin3") == (0, 2)
    with pytest.raises(InputError, match="Did you mean GAL4"):
        find_genes(study, ["GAL44"])


def test_a_name_of_two_genes_matches_neither(write, network):
    names = write("names.tsv", "id name", "C X", "D X")
    study = read_study(network, write("e.tsv", SIGNS, "A X 1", "A E -1"), names=names)
    assert ("A", "X") in rows(study)
    assert said(study, "several genes")


def test_a_small_network_in_a_large_screen_is_normal(write, network):
    study = read_study(network, write("e.tsv", SIGNS, "A C 1", *(f"K{i} G{i} -1" for i in range(200))))
    assert len(study.screen) == 201


def test_letter_case_is_ignored_unless_one_file_has_both_spellings(write):
    network = write("n.tsv", EDGES, "STE12 dl pd", "STE12 Dl pd", "STE12 FUS1 pd")
    study = read_study(network, write("e.tsv", SIGNS, "ste12 Fus1 -1", "ste12 Dl 1", "ste12 DL 1"))
    assert set(rows(study)) == {("STE12", "FUS1"), ("STE12", "Dl"), ("STE12", "DL")}
    assert "dl" in study.genes


def test_odd_names_stay_text_as_knockouts_and_as_genes(write):
    odd = ["NA", "nan", "None", "7157", "YER087C-B", "ARG5,6", "MF(ALPHA)1", "IMP2'", "</script>", "=1+1"]
    pairs = list(zip(odd, odd[1:] + odd[:1], strict=True))
    network = write("n.tsv", EDGES, *(f"{a} {b} pd" for a, b in pairs))
    study = read_study(network, write("e.tsv", SIGNS, *(f"{a} {b} 1" for a, b in pairs)))
    assert (study.genes.tolist(), set(rows(study))) == (sorted(odd), set(pairs))
    assert study.genes[find_knockout(study, "=1+1")] == "=1+1"


def test_dates_are_reported_and_not_guessed(write, network):
    study = read_study(network, write("e.tsv", SIGNS, "A C 1", "A 1-Mar 1", "A 1-Oct -1"))
    assert said(study, "made dates of 2 gene names: 1-Mar, 1-Oct")
    assert ("A", "1-Mar") in rows(study)
