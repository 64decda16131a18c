"""Loading what a report's parameters name, and saying what was read."""

from collections.abc import Iterator, Mapping
from inspect import signature
from typing import Any

from ..data.audit import Audit, Note, naming
from ..data.clinical_columns import Names, column_names
from ..data.cohort import Cohort
from ..data.covariate_coding import CovariateCoding
from ..data.covariates import Covariates
from ..data.gene_scores import GeneScores, read_gene_scores
from ..data.gene_sets import GeneSets, read_gene_sets
from ..data.network import GeneNetwork
from ..data.network_names import LEARNED_NETWORKS
from ..data.read_cohort import read_cohort
from ..data.read_network import read_network
from ..validation.accuracy import outcome_of
from ..validation.plan import require_events


def load_network(source: str, gene_map: str | None = None) -> GeneNetwork | str:
    return source if source in LEARNED_NETWORKS else read_network(source, gene_map)


def load_scores(source: str | None, gene_map: str | None = None) -> GeneScores | None:
    return read_gene_scores(source, gene_map=gene_map) if source else None


def reload_cohorts(parameters: Mapping[str, Any]) -> dict[str, Cohort]:
    """The cohorts of an analyze, ovarian or breast report, by title."""
    if "cohorts" in parameters:
        cohorts = {
            title: read_cohort(source, parameters["clinical"].get(title))
            for title, source in parameters["cohorts"].items()
        }
    else:
        arguments = signature(read_cohort).parameters.keys() & parameters.keys()
        cohorts = {"Cohort": read_cohort(**{name: parameters[name] for name in arguments})}
    top = parameters["top_genes"]
    return {
        title: cohort.most_variable(top) if top else cohort for title, cohort in cohorts.items()
    }


def full_audit(cohort: Cohort, network: GeneNetwork | str, gene_sets: GeneSets | None) -> Audit:
    """The cohort's audit, with how the network and the gene sets meet its genes."""
    return Audit((*cohort.audit.notes, *_overlap_notes(cohort, network, gene_sets)))


def _overlap_notes(
    cohort: Cohort, network: GeneNetwork | str, gene_sets: GeneSets | None
) -> tuple[Note, ...]:
    genes, notes = cohort.expression.columns, []
    if isinstance(network, str):
        notes.append(Note("Network", f"{LEARNED_NETWORKS[network]}, within each training set"))
    else:
        notes += [*network.audit.notes, *network.overlap(genes)]
    if gene_sets is not None:
        notes += gene_sets.overlap(genes)
    return tuple(notes)


def clinical_audit(cohort: Cohort, covariates: Names, strata: Names) -> Audit:
    """How the named clinical columns are read. Those that cannot be used are refused."""
    read = Covariates.read(cohort.clinical, covariates, strata, outcome_of(cohort.survival))
    coding = CovariateCoding.of(read)
    notes = [
        Note("Covariates", f"{name} is a number, with one hazard ratio for each unit")
        for name, levels in coding.levels.items()
        if levels is None
    ]
    notes += [Note("Covariates", text) for text in coding.notes]
    if read.strata is not None:
        columns = " and ".join(column_names(strata, "strata"))
        notes += naming("Strata", f"by {columns}", sorted(set(read.strata)))
    return Audit(tuple(notes))


def describe_inputs(parameters: Mapping[str, Any]) -> Iterator[str]:
    """What `netsurv check` prints, piece by piece, so that a later refusal hides nothing."""
    (cohort,) = reload_cohorts(parameters).values()
    patients, genes = cohort.expression.shape
    events = int(cohort.survival["event"].sum())
    yield f"{patients:,} patients, {events:,} events, {genes:,} genes\n\n{cohort.audit}"
    if parameters["covariates"] or parameters["strata"]:
        yield str(clinical_audit(cohort, parameters["covariates"], parameters["strata"]))
    gene_map, source = parameters["gene_map"], parameters["gene_sets"]
    network = load_network(parameters["network"], gene_map)
    gene_sets = read_gene_sets(source, gene_map=gene_map) if source else None
    yield str(Audit(_overlap_notes(cohort, network, gene_sets)))
    require_events(cohort, "the cohort")
