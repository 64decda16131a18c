"""The cell lines, classes and signature that the drug-response notebook's parameters name."""

from typing import NamedTuple

import pandas as pd

from ..data.cell_lines import read_cell_lines
from ..data.drug_activity import Repeats, read_drug_activity
from ..data.formats.download import local_file
from ..data.formats.matrix import MAX_MATRIX_BYTES
from ..data.published import WAN_12_CAUTION, WAN_12_GENES, wan_12_genes
from ..data.simulated_panel import simulate_panel
from ..errors import InputError
from ..validation.drugs.classes import Direction, response_classes

_MOST_UNNAMED_DRUGS = 20
_SIMULATED = (
    "This panel is simulated, and says nothing of real cells or drugs. Its signature was made to "
    "predict drugs A and B, and not C."
)


class Panel(NamedTuple):
    expression: pd.DataFrame
    classes: pd.DataFrame
    genes: list[str]
    cautions: list[str]
    notes: list[str]


def load_panel(
    expression: str | None,
    activity: str | None,
    higher_is: Direction | None,
    genes: list[str] | None,
    drugs: list[str] | None,
    repeats: Repeats,
    seed: int,
) -> Panel:
    if expression is None or activity is None:
        if any([expression, activity, higher_is, genes, drugs]):
            raise InputError(
                "Give both expression and activity; the simulated panel takes neither, and no "
                "higher_is, genes or drugs."
            )
        values, simulated, signature = simulate_panel(seed)
        classes = response_classes(simulated, higher_is="sensitive")
        return Panel(values, classes, signature, [_SIMULATED], [])

    measured = read_drug_activity(
        local_file(activity, max_bytes=MAX_MATRIX_BYTES), drugs, repeats=repeats
    )
    if drugs is None and measured.shape[1] > _MOST_UNNAMED_DRUGS:
        raise InputError(
            f"The activity file has {measured.shape[1]:,} drugs, and each can take minutes: list "
            "the ones to test in drugs."
        )
    # A direction that was left out is refused there, with the choices explained.
    classes = response_classes(measured, higher_is=higher_is)  # type: ignore[arg-type]
    values = read_cell_lines(expression)
    notes = f"{values.attrs['notes']}\n{measured.attrs['notes']}".strip().splitlines()
    notes.append(f"Higher activity was read as more {higher_is}.")
    if genes is not None:
        return Panel(values, classes, genes, [], notes)
    found = wan_12_genes(values.columns) or [gene.symbol for gene in WAN_12_GENES]
    return Panel(values, classes, found, [WAN_12_CAUTION], notes)
