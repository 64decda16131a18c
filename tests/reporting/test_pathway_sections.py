import json

import networkx as nx
import pandas as pd
import pytest

import netsurv as ns
from netsurv.data.gene_sets import GeneSets
from netsurv.reporting import pathway_sections
from netsurv.reporting.report import Report
from netsurv.reporting.study import Study
from netsurv.reporting.summary import FOLDER_VARIABLE


@pytest.mark.parametrize("are_modules", [False, True])
def test_files_are_written_and_modules_get_no_p_values(tmp_path, monkeypatch, are_modules):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    genes = [f"g{i}" for i in range(60)]
    sets = GeneSets({"$P^$ <b>": genes[:5], "Q": genes[20:40]}, are_modules)
    lists = {"A": genes[:4], "Lonely": ["g50"], "Empty": []}
    pathway_sections.show_pathways(Report(), lists, sets, genes)
    assert set(nx.read_graphml(tmp_path / "graphs" / "A.graphml")) == set(genes[:4])
    table = pd.read_csv(tmp_path / "tables" / "enrichment-A.csv")
    assert table["overlap"].tolist() == [4, 0]
    assert ("fdr" in table) != are_modules
    recorded = json.loads((tmp_path / "summary.json").read_text())["results"]["pathways"]
    assert recorded["A"].get("over_represented") == (None if are_modules else ["$P^$ <b>"])


def test_the_answer_says_when_the_genes_predict_nothing(capsys):
    cohort, network, _ = ns.simulate(random_state=0, n=60, modules=10, effect_size=0)
    models = {"NetCox": ns.NetCox(network, alpha=0.5, lam=1.0)}
    comparison = ns.compare_models(models, cohort, permutations=19, n_jobs=1, progress=False)
    sets = pathway_sections.load_gene_sets(None, cohort, network)
    study = Study("Noise", cohort, network, comparison)
    pathway_sections.show_pathway_answer(Report(), study, sets, cohort.expression.columns)
    shown = capsys.readouterr().out
    assert "Not shown to predict survival: NetCox" in shown
    assert "circular" in shown


def test_a_graph_of_too_many_links_is_cut_but_its_genes_all_count(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(pathway_sections, "_GENES_WHEN_CUT", 4)
    genes = [f"g{i}" for i in range(1000)]
    pathway_sections.show_pathways(Report(), {"A": genes[:800]}, {"P": genes[:700]}, genes)
    assert set(nx.read_graphml(tmp_path / "graphs" / "A.graphml")) == set(genes[:4])
    assert "holds the first 4" in capsys.readouterr().out
    recorded = json.loads((tmp_path / "summary.json").read_text())["results"]["pathways"]
    assert recorded["A"]["not_isolated"] == genes[:700]
