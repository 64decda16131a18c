"""Every feature through Python: at its usual size, then with ten times the patients or the genes.

    python -m benchmarks.features [NAME...]

Figures are CPU seconds on one thread, with 9 permutations or other draws unless a row differs.
Time may grow by twice what the job needs, which allows for sorting and caches.
"""

import inspect
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from time import process_time
from timeit import Timer
from typing import NamedTuple

from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import netsurv as ns

from .harness import Targets, chosen, print_header, print_row
from .inputs import HORIZON, LEVEL, Study

_ALLOWANCE = 2
_SERIAL = {"n_jobs": 1, "progress": False}
_FEW = {"permutations": 9, **_SERIAL}
_MIRNAS, _LINES, _PANEL = (200, 500), (60, 2_000), (200, 20)


class Feature(NamedTuple):
    """The job's arguments name attributes of a `Study`, which are made before the clock starts.

    `patients` and `genes` are the powers of each that the job needs: 2 if it looks at every pair.
    """

    job: Callable
    size: tuple[int, int] = (200, 2_000)
    patients: int = 1
    genes: int = 1


def fit(make_model, **needs):
    return Feature(lambda x, y, network: make_model(network).fit(x, y).predict(x), **needs)


def of_score(function, *arguments):
    return Feature(lambda score, cohort: function(score, cohort, *arguments))


def of_classes(function, patients=1, **options):
    return Feature(lambda x, labels: function(x, labels, **options), patients=patients)


def control(function, **options):
    return Feature(lambda cohort: function(ns.FastCox(), cohort, **options))


def drug(classifier, lines):
    def job(x, activity, listed):
        classes = ns.response_classes(activity[["A"]], higher_is="sensitive")
        ns.drug_response(
            x, classes, listed, classifiers=[classifier], random_signatures=1, **_SERIAL
        )

    # Each line is left out in turn, and the others are learned from.
    return Feature(job, (lines, 2_000), patients=2)


def genet_steps(x, labels, hallmarks):
    specific = ns.specific_relations(ns.group_networks(x, labels, hallmarks, n_jobs=1))
    ns.hallmark_graph(specific, hallmarks, ns.hallmark_candidates(specific, hallmarks, 1)["gene"])


FEATURES = {
    "read_cohort": Feature(lambda files: ns.read_cohort(files["expression"], files["clinical"])),
    "read_cell_lines": Feature(lambda files: ns.read_cell_lines(files["expression"]), _LINES),
    "read_network": Feature(lambda files: ns.read_network(files["network"])),
    "read_gene_sets": Feature(lambda files: ns.read_gene_sets(files["sets"])),
    "read_gene_scores": Feature(lambda files: ns.read_gene_scores(files["scores"])),
    "read_cel": Feature(lambda arrays: ns.read_cel(*arrays), (20, 2_000)),
    "QuantileNormaliser": Feature(lambda x: ns.QuantileNormaliser().fit_transform(x)),
    "simulate": Feature(lambda patients, width: ns.simulate(n=patients, modules=width // 11)),
    "coexpression_network": Feature(lambda x: ns.coexpression_network(x), genes=2),
    "cox_path": Feature(lambda x, y: ns.cox_path(x, y)),
    "FastCox": fit(lambda _: ns.FastCox()),
    "AdaLnet": fit(ns.AdaLnet),
    "NetCox": fit(ns.NetCox),
    "AutoCox": fit(ns.AutoCox),
    "Screen": fit(lambda _: make_pipeline(ns.Screen(top=100), ns.FastCox())),
    "Signature": Feature(lambda signature, x: signature.predict(x, scaling="training")),
    "cross_validated_km": control(ns.cross_validated_km, **_FEW),
    "compare_models": Feature(
        lambda cohort: ns.compare_models(
            {"lasso": ns.FastCox(alpha=1), "net": ns.FastCox(alpha=0.5)}, cohort, **_FEW
        )
    ),
    "added_value": control(ns.added_value, covariates=["age", "stage"], **_FEW),
    "network_control": Feature(
        lambda cohort, network: ns.network_control(
            ns.AdaLnet(network), cohort, rewirings=1, folds=2, **_SERIAL
        ),
        (100, 2_000),
    ),
    "random_gene_control": control(ns.random_gene_control, sets=9, **_SERIAL),
    "repeated_cross_validation": control(ns.repeated_cross_validation, repeats=2, **_SERIAL),
    "stability_selection": control(ns.stability_selection, pairs=9, **_SERIAL),
    "validate_external": Feature(
        lambda cohort, test: ns.validate_external(ns.FastCox(), cohort, test)
    ),
    "gene_recovery": Feature(
        lambda patients, width: ns.gene_recovery(
            replicates=1, n=patients, modules=width // 11, **_SERIAL
        ),
        (200, 1_100),
    ),
    "univariate_cox": Feature(lambda x, y: ns.univariate_cox(x, y)),
    "t_test": of_classes(ns.t_test),
    "fold_changes": of_classes(ns.fold_changes),
    "sam": of_classes(ns.sam, permutations=9),
    "relieff": of_classes(ns.relieff, patients=2),
    "forward_selection": of_classes(ns.forward_selection),
    "HybridSignature": fit(lambda _: ns.HybridSignature(HORIZON, permutations=9), patients=2),
    "ReliefCox": fit(lambda _: ns.ReliefCox(HORIZON), patients=2),
    "BayesScore": fit(lambda _: ns.BayesScore(HORIZON)),
    "CoxScore": Feature(lambda x, y, listed: ns.CoxScore(listed).fit(x, y).predict(x)),
    "multivariable_cox": of_score(ns.multivariable_cox, ["age", "stage"]),
    "concordance_probability": of_score(ns.concordance_probability)._replace(patients=2),
    "sensitivity_specificity": of_score(ns.sensitivity_specificity, [HORIZON], LEVEL),
    "risk_by_score": of_score(ns.risk_by_score, HORIZON),
    "subgroup_survival": of_score(ns.subgroup_survival, "stage", LEVEL),
    "compare_signatures": Feature(
        lambda listed, test, cohort: ns.compare_signatures({"a": listed}, test, cohort, HORIZON),
        patients=2,
    ),
    "scan_singles": Feature(lambda cohort: ns.scan_singles(cohort, threshold=0.1, **_FEW), _MIRNAS),
    # Ten times this is the usual 500 miRNAs. Ten times those would take minutes.
    "scan_pairs": Feature(
        lambda cohort: ns.scan_pairs(cohort, threshold=0.1, **_FEW), (200, 50), genes=2
    ),
    "scan_subsets": Feature(
        lambda cohort, hallmarks: ns.scan_subsets(cohort, hallmarks, threshold=0.1, **_FEW), _MIRNAS
    ),
    # Ten times the genes are cut to max_genes, 1,000.
    "BestPair": fit(lambda _: ns.BestPair(), size=_MIRNAS, genes=2),
    "implication_network": Feature(lambda x: ns.implication_network(x, n_jobs=1), genes=2),
    "infer_network-boolean": Feature(lambda x: ns.infer_network(x, "boolean"), genes=2),
    "infer_network-pearson": Feature(lambda x: ns.infer_network(x, "pearson"), genes=2),
    "group_networks": Feature(genet_steps),
    "rank_candidates": Feature(lambda x, y: ns.rank_candidates(x, y, "forest", HORIZON)),
    "Genet": Feature(
        lambda x, y, hallmarks: ns.Genet(hallmarks, HORIZON, min_hallmarks=1).fit(x, y)
    ),
    "specificity_control": Feature(
        lambda x, labels, hallmarks: ns.specificity_control(x, labels, hallmarks, **_FEW)
    ),
    "gsea": Feature(
        lambda x, labels, sets: ns.gsea(x, labels, sets, permutations=9, progress=False)
    ),
    "over_representation": Feature(
        lambda listed, sets, genes: ns.over_representation(listed, sets, genes)
    ),
    "pathway_graph": Feature(lambda listed, sets: ns.pathway_graph(listed, sets)),
    "network_modules": Feature(lambda network: ns.network_modules(network)),
    "hallmark_links": Feature(
        lambda listed, network, hallmarks: ns.hallmark_links(listed, network, hallmarks, draws=100)
    ),
    "mirna_pathways": Feature(
        lambda files, sets: ns.mirna_pathways(
            ["hsa-miR-1"], ns.read_mirna_targets(files["targets"]), sets
        )
    ),
    "relative_expression": Feature(
        lambda ct: ns.relative_expression(ct, housekeeping="G0"), (40, 96)
    ),
    "confirm_by_rtpcr": Feature(
        lambda ct, labels, x: ns.confirm_by_rtpcr(ct, labels, x, labels, housekeeping="G0"),
        (40, 96),
    ),
    "drug_fold_changes": Feature(
        lambda x, activity, listed: ns.drug_fold_changes(
            x, ns.response_classes(activity, higher_is="sensitive"), listed
        ),
        _LINES,
    ),
    "drug_response": drug("nearest neighbour", 60),
    # These would take minutes on 600 lines.
    "drug_response-adaboost": drug("AdaBoost", 25),
    "drug_response-decorate": drug("DECORATE", 25),
    "drug_response-network": drug("neural network", 25),
    "rank_triples": Feature(lambda cohort: ns.rank_triples(cohort, **_SERIAL), _PANEL, genes=3),
    # The Bayesian network takes at most 60 genes.
    "infer_network-bayesian": Feature(lambda x: ns.infer_network(x, "bayesian"), (200, 6), genes=3),
    "compare_networks": Feature(
        lambda x, labels, sets: ns.compare_networks(x, labels, sets, **_FEW), _PANEL, genes=2
    ),
    "recurring_relations": Feature(
        lambda x, labels, test, sets: ns.recurring_relations(
            {
                "train": (x, labels),
                "test": (test.expression, ns.risk_classes(test.survival, HORIZON)),
            },
            sets,
            **_FEW,
        ),
        _PANEL,
        genes=2,
    ),
}


def prepared(job, study):
    return partial(job, *(getattr(study, name) for name in inspect.signature(job).parameters))


def cpu_seconds(job):
    """One run, or of a quick job the best of five."""
    timer = Timer(job, timer=process_time)
    first = timer.timeit(1)
    return first if first > 0.1 else min(first, *timer.repeat(4, 1))


def main(folder, targets):
    @cache
    def study(patients, genes):
        return Study(patients, genes, Path(tempfile.mkdtemp(dir=folder)))

    growth = []
    print_header("feature", "patients x genes", "seconds", "10 x patients", "10 x genes")
    for name, feature in chosen(FEATURES).items():
        patients, genes = feature.size
        sizes = feature.size, (10 * patients, genes), (patients, 10 * genes)
        jobs = [prepared(feature.job, study(*size)) for size in sizes]
        jobs[0]()  # Imports and compilation are not timed.
        usual, tall, wide = map(cpu_seconds, jobs)
        print_row(
            f"`{name}`", f"{patients} x {genes:,}", *(f"{s:.3f}" for s in (usual, tall, wide))
        )
        growth.append((f"{name}, growth with patients", tall / usual, feature.patients))
        growth.append((f"{name}, growth with genes", wide / usual, feature.genes))
    print()
    for label, ratio, power in growth:
        targets.check(label, ratio, at_most=_ALLOWANCE * 10**power)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1), Targets() as checks:
        main(scratch, checks)
