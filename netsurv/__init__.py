"""Prognostic genes from tumour expression data, and an honest test of what they predict."""

from importlib import import_module
from importlib.metadata import version
from typing import Any

__version__ = version("netsurv")

# Names load on first use, so that the command line starts without Numba and scikit-learn.
_HOMES = {
    "AdaLnet": "models.adalnet",
    "AutoCox": "models.autocox",
    "BayesScore": "models.hybrid",
    "BestPair": "models.best_pair",
    "Cohort": "data.cohort",
    "ConvergenceError": "errors",
    "CoxScore": "models.hybrid",
    "FastCox": "models.fastcox",
    "GeneNetwork": "data.network",
    "GeneScores": "data.gene_scores",
    "Genet": "models.genet",
    "HybridSignature": "models.hybrid",
    "InputError": "errors",
    "NaiveBayes": "models.hybrid",
    "NetCox": "models.netcox",
    "QuantileNormaliser": "data.quantiles",
    "ReliefCox": "models.hybrid",
    "Screen": "discovery.screening",
    "Signature": "models.signature",
    "added_value": "validation.added_value",
    "coexpression_network": "data.coexpression",
    "compare_models": "validation.comparison",
    "compare_networks": "validation.networks",
    "compare_signatures": "validation.scores.signatures",
    "concordance_probability": "validation.scores.probability",
    "confirm_by_rtpcr": "validation.rtpcr",
    "cox_path": "models.path",
    "cross_validated_km": "validation.procedure",
    "delta_ct": "validation.rtpcr",
    "drug_fold_changes": "validation.drugs.fold_changes",
    "drug_response": "validation.drugs.response",
    "fold_changes": "discovery.fold_changes",
    "forward_selection": "models.hybrid",
    "gene_recovery": "validation.recovery",
    "group_networks": "models.genet",
    "gsea": "pathways.gsea",
    "hallmark_candidates": "models.genet",
    "hallmark_graph": "pathways.hallmark_graph",
    "hallmark_links": "pathways.hallmarks",
    "implication_network": "discovery.implications",
    "infer_network": "discovery.networks",
    "mirna_pathways": "pathways.mirna",
    "multivariable_cox": "validation.multivariable",
    "network_control": "validation.controls.network",
    "network_modules": "pathways.modules",
    "over_representation": "pathways.enrichment",
    "pathway_graph": "pathways.graph",
    "plot_hallmark_graph": "plots.genet",
    "plot_pathway_graph": "plots.pathways",
    "random_gene_control": "validation.controls.random_genes",
    "rank_candidates": "models.genet",
    "rank_triples": "discovery.pairs",
    "read_cel": "data.affymetrix",
    "read_cell_lines": "data.cell_lines",
    "read_cls": "data.formats.cls",
    "read_cohort": "data.read_cohort",
    "read_ct": "data.ct_table",
    "read_drug_activity": "data.drug_activity",
    "read_expression": "data.read_expression",
    "read_gene_map": "data.gene_map",
    "read_gene_scores": "data.gene_scores",
    "read_gene_sets": "data.gene_sets",
    "read_mirna_targets": "data.mirna_targets",
    "read_network": "data.read_network",
    "read_platform": "data.geo.platform",
    "read_signature": "models.signature_file",
    "recurring_relations": "validation.networks",
    "relative_expression": "validation.rtpcr",
    "relieff": "discovery.filters",
    "repeated_cross_validation": "validation.controls.repeats",
    "response_classes": "validation.drugs.classes",
    "risk_by_score": "validation.scores.distribution",
    "risk_classes": "models.hybrid",
    "sam": "discovery.filters",
    "scan_pairs": "discovery.pairs",
    "scan_singles": "discovery.pairs",
    "scan_subsets": "discovery.pairs",
    "sensitivity_specificity": "validation.scores.sensitivity",
    "simulate": "data.simulation",
    "simulate_panel": "data.simulated_panel",
    "specific_relations": "models.genet",
    "specificity_control": "models.genet",
    "stability_selection": "validation.controls.stability",
    "subgroup_survival": "validation.scores.subgroups",
    "t_test": "discovery.filters",
    "univariate_cox": "discovery.univariate",
    "validate_external": "validation.external",
    "write_graphml": "pathways.graph",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'netsurv' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
