import csv

import networkx as nx
import pandas as pd
import pytest

from netsurv.data.read_network import read_network
from netsurv.errors import InputError


def pairs(rows):
    return {"-".join(sorted((a, b))): float(weight) for a, b, weight in rows}


def counts(network):
    return {note.text: note.count for note in network.audit.notes}


@pytest.fixture
def read(save):
    return lambda text, name="edges.txt", **options: read_network(save(text, name), **options)


@pytest.fixture
def edges(read):
    return lambda *given, **options: pairs(read(*given, **options).edges.to_numpy())


@pytest.mark.parametrize(
    "text",
    [
        "gene_a\tgene_b\tweight\nTP53\tNA\t0.5\n007\tTP53\t2\n",
        "TP53,NA,0.5\n007,TP53,2\n",
        "# from our screen\nTP53 NA 0.5\n007  TP53 2\n",
        "\ufeffOur network;;\n\nbait;prey;score\nTP53 ; NA;0,5\n007;TP53;2\n",
        "#node1\tnode2\tscore\nTP53\tNA\t-0.5\n007\tTP53\t2\nNA\tNA\t1\n",
        '"from" "to" "weight"\n"1" "TP53" "NA" 0.5\n"2" "007" "TP53" 2\n',
        "weight,type,to,from\n0.5,pp,TP53,NA\n2,pd,007,TP53\n",
        "id,source_id,target_id,source_name,target_name,score\n1,5,6,TP53,NA,.5\n2,7,5,007,TP53,2",
        "gene_a,gene_b,source,pubmed_id,lls\nTP53,NA,x,11,0.5\n007,TP53,y,12,2\n",
        "TP53,NA,0.5,physical\n\n# more\n,,,\n007,TP53,2,genetic\n",
        "from,to,weight\nTP53,NA,0.5\nfrom,to,weight\n007,TP53,2\n",
        ",from,to,weight\n0,TP53,NA,0.5\n1,007,TP53,2\n",
    ],
)
def test_weighted_edges(edges, text):
    assert edges(text) == {"NA-TP53": 0.5, "007-TP53": 2}


@pytest.mark.parametrize(
    "header", ["", "Source,Target\n", "Gene 1,Gene 2\n", "V1,V2\n", "0,1\n", "Kinase,Substrate\n"]
)
def test_a_header_is_not_an_edge_and_an_edge_is_not_a_header(edges, header):
    assert edges(header + "ID1,ID2\nTF,ID1\n") == {"ID1-ID2": 1, "ID1-TF": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,B,1\nA,C,high\n", "line 2, has the weight 'high'"),
        ("A,B,NA\nA,C,1\n", "line 1, has the weight 'NA'"),
        ("1,2,#DIV/0!\n1,3,0.5\n", "line 1, has the weight '#DIV/0!'"),
        ("gene,type,weight\nA,pp,1\n", "needs two columns of genes"),
        ("A,B,1\nA,,1\n", "line 2, lacks a gene"),
        ("A,0.5\nB,0.7\n", "weights where genes are expected"),
        ("A,B,1,2\n", "has 4 columns"),
        ("source,target\n", "no edges"),
        ("from,to,weight\nA,B,1\nA,C,1\nA,D,1\nB,C,0,5\n", "line 5, has 4 cells"),
        ("A pp B\nA pd C\n", r"must end in \.sif"),
        ("from,to,x,y\nA,B,1,2\n", "could be in 'x', 'y'"),
        ("A,A,1\nA,B,0\n", "only self-loops"),
        (",A,B\nA,0,1\nC,1,0\n", "'C', 'B' on one side only"),
        ("gene,A,B\nC,0,1\nD,1,0\n", "same genes on both sides"),
        ("gene,A,B\nA,0,1\nA,1,0\n", "repeats or lacks a name"),
    ],
)
def test_refusals_name_the_cause(edges, text, message):
    with pytest.raises(InputError, match=message):
        edges(text)


def test_real_network(real_data):
    network = read_network(real_data / "networks" / "humannet_v1_top10pct.tsv.gz")
    assert (len(network.genes), network.n_edges) == (7_939, 47_595)


@pytest.mark.parametrize("name", ["edges.xlsx", "edges.parquet"])
def test_excel_and_parquet(tmp_path, name):
    table = pd.DataFrame({"from": ["A", "B"], "to": ["B", "C"], "weight": [0.5, 2]})
    (table.to_excel if name.endswith("xlsx") else table.to_parquet)(tmp_path / name, index=False)
    assert pairs(read_network(tmp_path / name).edges.to_numpy()) == {"A-B": 0.5, "B-C": 2}


def test_p_values_are_no_weights(edges):
    assert edges("from,to,p.value\nA,B,0.01\n") == {"A-B": 1}


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("A,B,0,5", "line 1501, has more than 3 cells"),
        ('"A,B,1\nA,C,1', "line 1501, has a stray quotation mark"),
        ("A,B", "line 1501, has the weight ''"),
    ],
)
def test_faults_far_down_are_found_by_line(edges, monkeypatch, last, message):
    monkeypatch.setattr("netsurv.data.formats.long_tables._BATCH_CELLS", 1200)
    with pytest.raises(InputError, match=message):
        edges("A,B,1\n" * 1500 + last)


def test_the_rules_are_counted(read):
    network = read("A,B,0.5\nB,A,-0.7\nA,A,1\nC,C,1\nA,C,0\nB,C,0.2\n")
    assert pairs(network.edges.to_numpy()) == {"A-B": 0.7, "B-C": 0.2}
    assert {text.split(",")[0]: n for text, n in counts(network).items() if n} == {
        "edges read from edges.txt": 6,
        "self-loops dropped": 2,
        "edges of weight 0 dropped": 1,
        "negative weights counted by their size": 1,
        "repeats of a pair": 1,
        "edges among 3 genes kept": 2,
    }


@pytest.mark.parametrize(
    ("header", "channels"),
    [("", ""), ("neighborhood fusion cooccurence coexpression ", "0 0 332 62 ")],
)
def test_string_download(edges, tmp_path, monkeypatch, header, channels):
    monkeypatch.setattr("netsurv.data.formats.long_tables._BATCH_CELLS", 6)
    links = [(1, 2, 999), (1, 3, 150), (2, 1, 999), (2, 3, 700), (3, 1, 150), (3, 2, 700)]
    text = f"protein1 protein2 {header}combined_score\n" + "".join(
        f"9606.ENSP{a:011} 9606.ENSP{b:011} {channels}{score}\n" for a, b, score in links
    )
    info = tmp_path / "9606.protein.info.txt"
    info.write_text(
        "#string_protein_id\tpreferred_name\tprotein_size\tannotation\n"
        + "".join(
            f"9606.ENSP{i:011}\t{g}\t180\tA factor; binds, too\n" for i, g in enumerate("ABC", 1)
        )
    )
    assert edges(text, "links.txt.gz", gene_map=info) == {"A-B": 0.999, "A-C": 0.15, "B-C": 0.7}
    assert edges(text, gene_map=info, min_weight=0.7) == {"A-B": 0.999, "B-C": 0.7}
    with pytest.raises(InputError, match=r"largest weight is 0\.999"):
        edges(text, min_weight=700)


@pytest.mark.parametrize("extra", ["", "\t0.217"])
def test_humanbase_with_two_ids_for_one_gene(edges, tmp_path, extra):
    (tmp_path / "map.tsv").write_text("1\tA\n2\tB\n9\tB\n")
    text = "".join(f"{row}{extra}\n" for row in ["1\t2\t0.3", "1\t9\t1", "2\t9\t0.5", "2\t10\t0.1"])
    assert edges(text, "blood_top.gz", gene_map=tmp_path / "map.tsv") == {"A-B": 1, "10-B": 0.1}


def test_limits_and_settings(edges, monkeypatch):
    monkeypatch.setattr("netsurv.data.networks.edges.MAX_EDGES", 1)
    with pytest.raises(InputError, match="limit of 1 edges"):
        edges("A,B,1\nA,C,2\n")
    assert edges("A,B,1\nA,C,-2\n", min_weight=2) == {"A-C": 2}
    with pytest.raises(InputError, match="min_weight must be"):
        edges("A,B,1\n", min_weight="high")


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,HLA-C\nA,1,0.5,0\nB,0.5,1,-2\nHLA-C,0,-2,1\n",
        "gene,HLA-C,A,B\nB,2,0.5,0\nA,0,0,0.5\nHLA-C,0,0,2\n",
        "A\tB\tHLA.C\nA\t0\t0.5\t0\nB\tNA\t0\t2\nHLA-C\tNA\tNA\t0\n",
        ",A,B,HLA-C\nA,1,,\nB,0.5,1,\nHLA-C,0,2,1\n",
        ",A,B,HLA-C\nA,0,0.1,0\nB,0.5,0,2\nHLA-C,0,1,0\n",
    ],
)
def test_adjacency_matrices(edges, text):
    assert edges(text) == {"A-B": 0.5, "B-HLA-C": 2}


def test_a_matrix_of_entrez_ids_reports_its_asymmetry(read):
    network = read(",1,2,9\n1,0,3,1\n2,2,0,0\n9,0,0,0\n")
    assert pairs(network.edges.to_numpy()) == {"1-2": 3, "1-9": 1}
    assert "1 pairs differ across" in repr(network.audit)
    assert "1 edges given on one side" in repr(network.audit)


@pytest.mark.parametrize(
    ("text", "lone"),
    [("A pp B  C\nD\n\nB pd A\n", "D"), ("lone D\nA\tbinds to\tB\tC\t\n", "lone D")],
)
def test_sif(read, text, lone):
    network = read(text, "net.sif.gz")
    assert pairs(network.edges.to_numpy()) == {"A-B": 1, "A-C": 1}
    assert set(network.genes) == {"A", "B", "C", lone}


@pytest.mark.parametrize("text", ["A B\n", "A\tpp\tB\nA pp C\n", "A B 0.5\n"])
def test_what_is_not_sif(read, text):
    with pytest.raises(InputError, match="a SIF line holds"):
        read(text, "net.sif")


CYTOSCAPE = """<?xml version="1.0" encoding="UTF-8"?>{doctype}
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key attr.name="name" for="node" id="name"/><key attr.name="name" for="edge" id="name"/>
<key attr.name="weight" for="edge" id="w"><default>0.25</default></key>
<graph edgedefault="directed"><data key="name">My network</data>
<edge source="71" target="72"><data key="name">A (pp) B</data><data key="w">0.5</data></edge>
<node id="71"><data key="name">{name}</data></node><node id="72"><data key="name">B</data></node>
<node id="73"><data key="name">C</data></node><edge source="73" target="72"/></graph></graphml>"""


def test_graphml_from_cytoscape(edges):
    text = CYTOSCAPE.format(doctype="", name="&lt;A&gt;")
    assert edges(text, "net.graphml") == {"<A>-B": 0.5, "B-C": 0.25}


def test_graphml_from_networkx(tmp_path):
    graph = nx.Graph([("A", "B", {"weight": 2}), ("B", "C", {"weight": 0.5, "score": 9})])
    graph.add_node("D")
    nx.set_node_attributes(graph, "gene", "label")
    nx.write_graphml(graph, tmp_path / "net.graphml")
    network = read_network(tmp_path / "net.graphml")
    assert nx.utils.edges_equal(
        network.to_networkx().edges(data="weight"), graph.edges(data="weight")
    )
    assert list(network.genes) == list("ABCD")


def test_graphml_refusals(edges, tmp_path):
    (tmp_path / "name.txt").write_text("A")
    clean = CYTOSCAPE.format(doctype="", name="A")
    cases = {
        clean[:-9]: "not valid XML",
        clean.replace("0.5", "high"): "no number as 'weight'",
        clean.replace('source="73"', 'source="9"'): "edges to '9'",
        "<graph/>": "not GraphML",
    }
    for entity in ['"A"', f'SYSTEM "{(tmp_path / "name.txt").as_uri()}"']:
        doctype = f"<!DOCTYPE graphml [<!ENTITY a {entity}>]>"
        cases[CYTOSCAPE.format(doctype=doctype, name="&a;")] = "declares XML entities"
    for text, message in cases.items():
        with pytest.raises(InputError, match=message):
            edges(text, "net.graphml")


def test_real_string_export(real_data):
    path = real_data / "formats" / "string" / "string_interactions.tsv"
    expected = pairs(pd.read_table(path)[["#node1", "node2", "combined_score"]].to_numpy())
    assert pairs(read_network(path).edges.to_numpy()) == pytest.approx(expected)


def test_real_sif(real_data):
    path = real_data / "formats" / "sif" / "galFiltered.sif"
    rows = list(csv.reader(path.read_text().splitlines(), delimiter=" "))
    network = read_network(path)
    expected = pairs((row[0], b, 1) for row in rows for b in row[2:] if b != row[0])
    assert pairs(network.edges.to_numpy()) == expected
    assert set(network.genes) == {gene for row in rows for gene in row[:1] + row[2:]}


@pytest.mark.parametrize(
    "heading",
    ["p.adjust", "adj.P.Val", "p_val_adj", "FDR q-val", "pearsonP", "Bonferroni", "pvalues", "BH"],
)
def test_p_values_are_not_weights(edges, heading):
    assert edges(f"gene1,gene2,{heading}\nA,B,0.001\nA,C,0.9\n") == {"A-B": 1, "A-C": 1}
    assert edges(f"gene1,gene2,{heading},rho\nA,B,0.001,0.5\n") == {"A-B": 0.5}


@pytest.mark.parametrize(
    ("name", "text"),
    [("e.csv", "from,to\nA,B\nA,-\n-,C\nD,?\n"), ("e.sif", "A pp B -\n- pp C\nD pp ?\n")],
)
def test_placeholders_are_not_genes(read, name, text):
    network = read(text, name)
    assert pairs(network.edges.to_numpy()) == {"A-B": 1}
    assert counts(network)["edges dropped for an unnamed gene"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\t"
        "Official Symbol Interactor A\tOfficial Symbol Interactor B\tScore\n"
        "103\t1\t2\tAATF\tBAX\t-\n117\t1\t3\tAATF\tMYC\t12.5\n",
        "AATF\tBAX\tRepression\t22909821\nAATF\tMYC\tUnknown\t20549547;17157788\n",
    ],
)
def test_biogrid_and_trrust_are_unweighted(edges, text):
    assert edges(text) == {"AATF-BAX": 1, "AATF-MYC": 1}


def test_a_matrix_s_header_may_differ_in_case(edges):
    assert edges("gene,tp53,hla.a\nTP53,0,0.5\nHLA-A,0.5,0\n") == {"HLA-A-TP53": 0.5}
