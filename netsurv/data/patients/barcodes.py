"""TCGA barcodes, which name a patient, then a kind of tissue, a vial and an aliquot."""

import re
from typing import NamedTuple

_BARCODE = re.compile(
    r"TCGA[-._](\w\w)[-._](\w{4})(?:[-._](\d\d)([A-Z]?(?:[-._].*)?))?", re.IGNORECASE
)
# Solid tumour, then blood cancer from peripheral blood and from bone marrow.
_PRIMARY = ("01", "03", "09")


class Barcode(NamedTuple):
    patient: str
    tissue: str
    """The two-digit sample type; empty in a patient's barcode."""
    rest: str

    @property
    def is_normal(self) -> bool:
        return "10" <= self.tissue <= "20"

    @property
    def is_primary(self) -> bool:
        return self.tissue in _PRIMARY

    def distance(self, other: Barcode) -> int | None:
        """For one patient's barcodes: 0 if equal, more if less alike, None for other tissue."""
        if self == other:
            return 0
        if not (self.tissue and other.tissue):
            return 5 if self.is_normal or other.is_normal else 4 - (other.is_primary)
        if self.tissue != other.tissue:
            return None
        return 1 if self.rest.startswith(other.rest) or other.rest.startswith(self.rest) else 2


def parse_barcode(name: str) -> Barcode | None:
    if not (found := _BARCODE.fullmatch(name)):
        return None
    site, participant, tissue, rest = (part.upper() for part in found.groups(""))
    return Barcode(f"TCGA-{site}-{participant}", tissue, re.sub("[._]", "-", rest))
