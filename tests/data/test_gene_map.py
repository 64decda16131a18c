import pandas as pd
import pytest

import netsurv as ns
from netsurv.data.gene_sets import GeneSets

# Symbol, status, aliases, previous symbols, Entrez id, Ensembl id.
GENES = [
    ("TP53", "Approved", ["p53", "LFS1"], [], "7157", "ENSG00000141510"),
    ("KMT2D", "Approved", ["MLL4", "ALR"], ["MLL2"], "8085", "ENSG00000167548"),
    ("KMT2B", "Approved", ["MLL4", "MLL2"], [], "9757", "ENSG00000272333"),
    ("GLYAT", "Approved", ["CAT"], [], "10249", "ENSG00000149124"),
    ("CAT", "Approved", [], [], "847", "ENSG00000121691"),
    ("ALR", "Symbol Withdrawn", [], [], "", ""),
]
EXPECTED = {
    "ENSG00000141510.17": "TP53",
    "7157": "TP53",
    "tp53": "TP53",
    "P53": "TP53",
    "?|9757": "KMT2B",
    "MLL4|9757": "KMT2B",
    "MLL2": "KMT2D",
    "ALR": "KMT2D",
    "cat": "CAT",
    "CAT": "CAT",
    "MLL4": "MLL4",
    "191170": "191170",
}


def complete_set():
    names = "hgnc_id symbol name status alias_symbol prev_symbol entrez_id ensembl_gene_id omim_id"
    yield names.replace(" ", "\t")
    for i, (symbol, status, aliases, previous, *ids) in enumerate(GENES):
        lists = [f'"{"|".join(names)}"' for names in (aliases, previous)]
        yield "\t".join([f"HGNC:{i}", symbol, "a, b", status, *lists, *ids, "191170"])


def custom_download():
    yield (
        "Approved symbol\tStatus\tAlias symbols\tPrevious symbols\t"
        "NCBI Gene ID(supplied by NCBI)\tEnsembl ID(supplied by Ensembl)"
    )
    for symbol, status, aliases, previous, *ids in GENES:
        yield "\t".join([symbol, status, ", ".join(aliases), ", ".join(previous), *ids])


def string_aliases():
    yield "#string_protein_id\talias\tsource"
    for i, (symbol, _, aliases, previous, entrez, ensembl) in enumerate(GENES[:-1]):
        sources = {
            "alias_symbol": aliases,
            "ensembl_gene_id": [ensembl],
            "entrez_id": [entrez],
            "name": ['5" protein'],
            "omim_id": ["191170"],
            "prev_symbol": previous,
            "symbol": [symbol],
        }
        for source, names in sources.items():
            yield from (f"9606.ENSP{i:011}\t{name}\tEnsembl_HGNC_{source}" for name in names)


@pytest.mark.parametrize("lines", [complete_set, custom_download, string_aliases])
def test_every_kind_of_name(save, lines):
    names, notes = ns.read_gene_map(save("\n".join(lines()))).rename(pd.Index(EXPECTED))
    assert list(names) == list(EXPECTED.values())
    assert [note.count for note in notes] == [9, 1, 1]
    assert "MLL2 → KMT2D" in notes[0].names
    assert (notes[1].names, notes[2].names) == (("MLL4",), ("191170",))


def test_string_proteins_with_or_without_the_species(save):
    lines = [*string_aliases(), *["1\tx\tUniProt_AC"] * 100, '1\t"open\tUniProt_DE_RecName']
    gene_map = ns.read_gene_map(save("\n".join(lines)))
    names, _ = gene_map.rename(pd.Index(["9606.ENSP00000000000", "ENSP00000000004.2"]))
    assert list(names) == ["TP53", "CAT"]
    assert ns.read_gene_map(gene_map) is gene_map


@pytest.mark.parametrize(
    "text",
    [
        "7157\tTP53\n847\tCAT\n5\t\n",
        "TP53,7157\nCAT,847\n",
        "from;to\n7157;TP53\n847;CAT\n5;NA\n",
        "symbol,id\nTP53,7157.0\nCAT,847.0\n",
        ",id,symbol\n0,7157,TP53\n1,847,CAT\n",
        "Gene name,NCBI gene (formerly Entrezgene) ID\nTP53,7157\nCAT,847\n,5\n",
    ],
)
def test_two_columns(save, text):
    names, _ = ns.read_gene_map(save(text)).rename(pd.Index([7157, 847, 5]))
    assert list(names) == ["TP53", "CAT", "5"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\nA,B,C\n", "a gene map is an HGNC table"),
        ("gene,score\nA,0.5\nB,0.7\n", "column of gene symbols"),
        ("ENSG01,1\nENSG02,2\n", "column of gene symbols"),
        ("symbol,entrez_id\n", "no gene symbols"),
    ],
)
def test_what_is_no_gene_map(save, text, message):
    with pytest.raises(ns.InputError, match=message):
        ns.read_gene_map(save(text))


def test_sets_and_scores_take_a_gene_map(save):
    gene_map = save("\n".join(complete_set()))
    sets = ns.read_gene_sets(save("S\tna\t7157\tp53\tMLL2\tX\n", "s.gmt"), gene_map=gene_map)
    assert sets == {"S": {"TP53", "KMT2D", "X"}}
    assert [note.count for note in sets.audit.notes] == [3, 1]
    scores = ns.read_gene_scores(save("gene,p\n7157,0.2\np53,0.1\n", "p.csv"), gene_map=gene_map)
    assert scores.values.to_dict() == {"TP53": 0.1}


NETWORK = ns.GeneNetwork.from_edges(["A", "B", "C"], ["B", "C", "D"])
SETS = GeneSets({"one": ["A", "B"], "two": ["C"], "three": ["D"]})
SCORES = ns.GeneScores(pd.Series({"A": 1, "B": 2, "C": 3, "D": 4}), "score")


def test_letter_case_matches_unless_it_is_ambiguous():
    assert list(NETWORK.locate(pd.Index(["b", "A", "a", "x"]))) == [1, 0, -1, -1]
    assert "only in letter case" in NETWORK.overlap(["b", "A", "a"])[2].text
    assert SETS.within(["a", "b"]) == {"one": {"a", "b"}}
    assert SCORES.within(["b"]).values.to_dict() == {"b": 2}
    assert ns.network_modules(NETWORK, genes=["b", "a"], min_size=2) == {"a module": {"a", "b"}}


def test_overlap():
    def facts(source):
        return [(note.count, *note.names) for note in source.overlap(["A", "b", "D", "X"])]

    genes = [(3,), (1, "b = B"), (1, "X"), (1, "C")]
    assert facts(SCORES) == genes
    assert facts(NETWORK) == [*genes, (1,), (1, "D")]
    assert facts(SETS) == [*genes, (2,), (1, "two")]


@pytest.mark.parametrize("source", [NETWORK, SETS, SCORES])
def test_other_identifiers_are_refused(source):
    with pytest.raises(ns.InputError, match=r"it has 'A'.* matrix has '7157'.*gene_map"):
        source.overlap(["7157", "847"])


@pytest.mark.parametrize("header", ["id,name", "entrez_id,symbol"])
@pytest.mark.parametrize("nothing", ["#N/A", "N/A", "NaN", "NULL", "---"])
def test_a_failed_lookup_is_no_symbol(save, header, nothing):
    gene_map = ns.read_gene_map(save(f"{header}\n7157,TP53\n11,{nothing}\n12,{nothing}\n"))
    assert list(gene_map.rename(pd.Index(["7157", "11", "12"]))[0]) == ["TP53", "11", "12"]
