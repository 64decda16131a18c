"""Turn a checked plan into a report folder."""

import json
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

import nbformat

from ..resampling.checkpoints import CHECKPOINTS_VARIABLE
from ..resampling.cluster import SCHEDULER_VARIABLE
from ..resampling.fingerprint import code_digest, fingerprint, libraries_digest
from .kernel import execute
from .page import render_page
from .parameters import Plan
from .publish import staged
from .summary import checksums, complete_summary, start_summary


def write_report(plan: Plan, folder: Path, scheduler: str | None = None) -> Path:
    """Run the notebook and return its page. A failure leaves `folder` as it was."""
    inputs = checksums(plan.inputs)
    with staged(folder) as staging:
        start_summary(staging, inputs)
        checkpoints = _checkpoint_folder(staging.parent, plan, inputs)
        if checkpoints.exists():
            print(f"Resuming {folder}", file=sys.stderr)
        variables = {CHECKPOINTS_VARIABLE: str(checkpoints), SCHEDULER_VARIABLE: scheduler or ""}
        notebook = execute(plan.notebook, plan.parameters, staging, variables)
        nbformat.write(notebook, staging / "report.ipynb")
        (staging / "report.html").write_text(render_page(notebook, plan.path), encoding="utf-8")
        complete_summary(staging, plan.path.stem, plan.parameters, inputs)
    return folder / "report.html"


def _checkpoint_folder(workspace: Path, plan: Plan, inputs: Mapping[str, str]) -> Path:
    """Named after all that decides the results. Those of any other run are removed."""
    cells = [cell.source for cell in plan.notebook.cells]
    run = json.dumps(
        [inputs, plan.parameters, cells, code_digest(), libraries_digest()], default=str
    )
    folder = workspace / f"checkpoints-{fingerprint(run)[:32]}"
    for other in set(workspace.glob("checkpoints-*")) - {folder}:
        shutil.rmtree(other)
    return folder
