import pytest

import netsurv as ns


@pytest.mark.parametrize(
    "text",
    [
        "p_value,gene\n0.01,TP53\n0.25,MYC\n",
        "gene,log2FC,p_value,remarks\nTP53,2,0.01,checked\nMYC,-1,0.25,\n",
        "gene,p_value\nTP53,0.01\nMYC,0.25\nTotal,0.26\n",
    ],
)
def test_untidy_tables_give_the_same_scores(save, text):
    scores = ns.read_gene_scores(save(text))
    assert (scores.kind, scores.values.to_dict()) == ("p", {"TP53": 0.01, "MYC": 0.25})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,p_value,FDR\nTP53,0.01,0.02\n", "needs two columns"),
        ("gene,p_value\nTP53,NA\nMYC,NA\n", "no gene with a value"),
    ],
)
def test_refusals(save, text, message):
    with pytest.raises(ns.InputError, match=message):
        ns.read_gene_scores(save(text))
