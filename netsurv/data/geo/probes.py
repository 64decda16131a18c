"""The rule that turns probes into genes."""

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ..audit import Note, naming
from ..formats.files import FilePath
from .platform import SEVERAL, read_platform

_MIN_KNOWN = 0.9  # Related arrays share many probes: U133A has 41% of those on U133 Plus 2.


def collapse_probes(
    matrix: pd.DataFrame, platform: FilePath | pd.Series, accession: str | None = None
) -> tuple[pd.DataFrame, list[Note]]:
    """From probes x samples to genes x samples: each gene keeps its probe of highest mean.

    Probes with no gene or several are dropped. `accession` is the platform that the matrix is
    known to come from.
    """
    table = platform if isinstance(platform, pd.Series) else read_platform(platform)
    name = table.attrs.get("source", "the platform table")
    probes = matrix.index.astype(str)
    known = probes.isin(table.index)
    _refuse_wrong_platform(probes, known, table, name, accession)
    genes = pd.Index(table.reindex(probes).fillna("").astype(str))
    several = np.asarray(genes.str.contains(SEVERAL))
    single = ~several & (genes != "")
    if not single.any():
        raise InputError(f"{name} gives no probe of the matrix a single gene: check the platform.")
    kept = _best_probes(matrix, probes, genes, single)
    shared = {gene for listed in genes[several] for gene in listed.split(SEVERAL)}
    rivalled = genes[single][genes[single].duplicated()]
    chosen = [f"{genes[row]} = {probes[row]}" for row in kept[genes[kept].isin(rivalled)]]
    notes = [
        Note("Probes", f"read, and named by column {table.name!r} of {name}", len(probes)),
        *naming("Probes", "dropped for not being in the platform table", probes[~known]),
        *naming("Probes", "dropped for having no gene", probes[known & (genes == "")]),
        *naming("Probes", "dropped for matching several genes", probes[several]),
        *naming("Probes", "gene(s) lost with those", sorted(shared.difference(genes[kept]))),
        Note("Probes", "dropped for a better probe of the same gene", len(rivalled)),
        *naming("Probes", "gene(s) with several probes kept that of highest mean", chosen),
        Note("Probes", "kept, one for each gene", len(kept)),
    ]
    if np.mean(genes[kept].str.fullmatch(r"\d+|ENS[A-Z]*G[\d.]+")) > 0.5:
        notes.append(Note("Probes", "the platform has gene ids; set gene_map to get symbols"))
    return matrix.iloc[kept].set_axis(genes[kept].rename(None)), notes


def _best_probes(
    matrix: pd.DataFrame, probes: pd.Index, genes: pd.Index, usable: np.ndarray
) -> np.ndarray:
    # A weak spot is often recorded only where it is high, which inflates its mean.
    ranking = pd.DataFrame(
        {
            "patchy": 2 * matrix.count(axis=1).to_numpy() < matrix.shape[1],
            "weakness": -matrix.mean(axis=1).to_numpy(),
            "probe": probes,
            "gene": genes,
        }
    )[usable].sort_values(["patchy", "weakness", "probe"])
    return np.sort(ranking.drop_duplicates("gene").index)


def _refuse_wrong_platform(
    probes: pd.Index, known: np.ndarray, table: pd.Series, name: str, accession: str | None
) -> None:
    fix = f"set platform to {accession or 'the table of the array that was used'}"
    if known.sum() < _MIN_KNOWN * len(probes):
        raise InputError(
            f"{name} has only {known.sum():,} of the matrix's {len(probes):,} probes (it lists "
            f"{examples(table.index)} and lacks {examples(probes[~known])}): {fix}."
        )
    stated = table.attrs.get("accession")
    if accession and stated and stated != accession and np.mean(probes.str.isdigit()) > 0.5:
        raise InputError(
            f"{name} describes {stated}, whose numbered probes match those of {accession} only "
            f"by chance: {fix}."
        )
