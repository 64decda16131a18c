"""Where GEO keeps series and platforms, and how an accession becomes a cached file."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ..formats.download import NotOnServer, is_cached, local_file
from ..formats.files import FilePath

URL_VARIABLE = "NETSURV_GEO_URL"
MAX_GEO_BYTES = 2_000_000_000

_FILES = "https://ftp.ncbi.nlm.nih.gov/geo"
_QUERIES = "https://www.ncbi.nlm.nih.gov/geo"
_SERIES = re.compile(r"GEO:\s*((GSE\d+)(?:-GPL\d+)?)")
_PLATFORM = re.compile(r"(?:GEO:\s*)?(GPL\d+)")


def is_accession(source: object) -> bool:
    """Whether the source is written `geo:...`, or is a platform's accession such as GPL96."""
    text = source.strip().upper() if isinstance(source, str) else ""
    return text.startswith("GEO:") or _PLATFORM.fullmatch(text) is not None


def series_file(source: FilePath) -> Path:
    """The series matrix at a path, an address or a `geo:` accession."""
    if not is_accession(source):
        return local_file(source, max_bytes=MAX_GEO_BYTES)
    match = _SERIES.fullmatch(str(source).strip().upper())
    if not match:
        raise InputError(
            f"{source!r} is not a GEO series: write geo:GSE26712, or geo:GSE3494-GPL96 for one "
            "platform of several."
        )
    name, series = match.groups()
    folder = f"{_base(_FILES)}/series/{_range(series)}/{series}/matrix/"
    with suppress(NotOnServer):
        return local_file(f"{folder}{name}_series_matrix.txt.gz", max_bytes=MAX_GEO_BYTES)
    choices = ", ".join(f"geo:{part}" for part in _listed(folder, series))
    if name == series:
        raise InputError(f"{series} has one matrix for each platform: choose from {choices}.")
    raise InputError(f"GEO has no matrix {name}: choose from {choices}.")


def platform_file(source: FilePath) -> Path:
    """The platform table at a path, an address or a GPL accession."""
    if not is_accession(source):
        return local_file(source, max_bytes=MAX_GEO_BYTES)
    match = _PLATFORM.fullmatch(str(source).strip().upper())
    if not match:
        raise InputError(f"{source!r} is not a GEO platform: give one such as GPL96, or a file.")
    name = match[1]
    annotation = f"{_base(_FILES)}/platforms/{_range(name)}/{name}/annot/{name}.annot.gz"
    # Only some platforms have an annotation. The family file beside it holds every sample ever
    # run on the platform, so the submitter's table comes from the query service.
    submitted = f"{_base(_QUERIES)}/query/acc.cgi?targ=self&acc={name}&form=text&view=full"
    if not is_cached(submitted):
        with suppress(NotOnServer):
            return local_file(annotation, max_bytes=MAX_GEO_BYTES)
    return local_file(submitted, max_bytes=MAX_GEO_BYTES, check=_lacks_table)


def _base(default: str) -> str:
    return (os.environ.get(URL_VARIABLE) or default).rstrip("/")


def _range(accession: str) -> str:
    """GEO's folder for a thousand accessions: GSE26712 is in GSE26nnn, and GPL96 in GPLnnn."""
    return re.sub(r"\d{1,3}$", "nnn", accession)


def _listed(folder: str, series: str) -> list[str]:
    def names(page: Path) -> list[str]:
        pattern = rf"({series}(?:-GPL\d+)?)_series_matrix\.txt\.gz"
        return sorted(set(re.findall(pattern, page.read_text("utf-8", "replace"))))

    try:
        page = local_file(folder, check=lambda file: None if names(file) else "it lists no matrix")
    except NotOnServer:
        raise InputError(
            f"GEO has no series matrix for {series} (404 at {folder}): check the accession, and "
            "that the series is public."
        ) from None
    found = names(page)
    page.unlink(missing_ok=True)  # Unlike the files, the list may change.
    return found


def _lacks_table(file: Path) -> str | None:
    """The query service sends plain text of no stated length, and its errors as web pages."""
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - 1000, 0))
        whole = b"!platform_table_end" in stream.read().lower()
    return None if whole else "the answer is cut short or holds no platform table"
