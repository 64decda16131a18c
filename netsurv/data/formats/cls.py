"""Class labels in GSEA's CLS format."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ...errors import InputError, examples
from .files import FilePath, open_lines


def read_cls(path: FilePath, samples: Iterable[str]) -> pd.Series:
    """Each sample's class. A CLS file names no samples, so give them in the GCT file's order.

    Labels are the class names, or numbers from 0 that count along them. Other labels stand for
    the classes in order of first appearance.
    """
    with open_lines(path) as stream:
        lines = [line.strip() for line in stream if line.strip()]
    name, index = Path(path).name, pd.Index(list(samples), name="sample")
    sizes = lines[0].split() if lines else []
    if len(lines) < 3 or len(sizes) != 3 or not lines[1].startswith("#"):
        raise InputError(
            f"{name} is not a CLS file of classes: it needs a line such as '48 2 1', then '#' and "
            "the class names, then one label for each sample."
        )
    classes, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    if sizes[:2] != [str(len(labels)), str(len(classes))]:
        raise InputError(
            f"{name} announces {sizes[0]} samples in {sizes[1]} classes, but has {len(labels)} "
            f"labels and {len(classes)} class names: correct it, with no spaces within names."
        )
    if len(labels) != len(index):
        raise InputError(
            f"{name} has {len(labels)} labels for {len(index)} samples: give every sample of the "
            "matrix, in its order."
        )
    meanings = _meanings(name, classes, list(dict.fromkeys(labels)))
    return pd.Series([meanings[label] for label in labels], index, name="class")


def _meanings(name: str, classes: list[str], used: list[str]) -> dict[str, str]:
    for codes in (classes, [str(number) for number in range(len(classes))]):
        if set(used) <= set(codes):
            return dict(zip(codes, classes, strict=True))
    if len(used) != len(classes) or set(used) & set(classes):
        raise InputError(
            f"{name} has the labels {examples(used, 6)} for the classes {examples(classes, 6)}: "
            "use the class names as labels."
        )
    return dict(zip(used, classes, strict=True))
