"""Annotations for a notebook's `parameters` cell. The runner enforces them before it starts."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo

from ..data import geo
from ..data.examples import EXAMPLES
from ..data.formats.download import is_url, local_file
from ..data.formats.matrix import MAX_MATRIX_BYTES
from ..data.geo.site import platform_file, series_file
from ..data.network_names import LEARNED_NETWORKS


@dataclass(frozen=True)
class Origin:
    """The folder that a value's relative paths start from, and the files it turned out to name."""

    folder: Path
    names_platform: bool  # if so, a GEO series does not need its own
    files: list[Path] = field(default_factory=list)


def _locate_source(source: str, info: ValidationInfo) -> str:
    if source.startswith("example:"):
        known = [f"example:{name}" for name in EXAMPLES]
        if source not in known:
            raise ValueError(f"there is no {source}; choose from {', '.join(known)}")
        return source
    assert isinstance(info.context, Origin)
    if geo.is_accession(source):
        files = [series_file(source)] if info.context.names_platform else geo.files_of(source)
        info.context.files.extend(files)
        return source
    if not is_url(source) and (folder := info.context.folder / Path(source).expanduser()).is_dir():
        from ..data.affymetrix import cel_files  # It loads scikit-learn, which takes a second.

        info.context.files.extend(cel_files(folder.resolve()))
        return str(folder.resolve())
    return _locate_or_download(source, info)


def _locate_file(source: str, info: ValidationInfo) -> str:
    assert isinstance(info.context, Origin)
    path = info.context.folder / Path(source).expanduser()
    # A link keeps its own name, whose suffix tells the readers the format.
    path = path.parent.resolve() / path.name
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    info.context.files.append(path)
    return str(path)


def _locate_or_download(source: str, info: ValidationInfo) -> str:
    """An address stays an address; its cached copy is the file that gets a checksum."""
    if not is_url(source):
        return _locate_file(source, info)
    assert isinstance(info.context, Origin)
    info.context.files.append(local_file(source, max_bytes=MAX_MATRIX_BYTES))
    return source


def _locate_network(source: str, info: ValidationInfo) -> str:
    return source if source in LEARNED_NETWORKS else _locate_or_download(source, info)


def _locate_platform(source: str, info: ValidationInfo) -> str:
    if not re.fullmatch(r"(geo:)?GPL\d+", source, re.IGNORECASE):
        return _locate_or_download(source, info)
    assert isinstance(info.context, Origin)
    info.context.files.append(platform_file(source))
    return source


def _refuse_repeats(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError("name each model once")
    return names


def _refuse_zero(jobs: int) -> int:
    if jobs == 0:
        raise ValueError("give a number of workers, or -1 for all cores, not 0")
    return jobs


Source = Annotated[str, AfterValidator(_locate_source)]
Download = Annotated[str, AfterValidator(_locate_or_download)]
NetworkSource = Annotated[str, AfterValidator(_locate_network)]
Platform = Annotated[str, AfterValidator(_locate_platform)]
Labels = str | int | float | list[str | int | float]
Where = dict[str, Labels | dict[Literal["not"], Labels]]
ModelName = Literal["AutoCox", "NetCox", "AdaLnet", "FastCox"]
ModelNames = Annotated[list[ModelName], Field(min_length=1), AfterValidator(_refuse_repeats)]
Count = Annotated[int, Field(ge=1)]
Size = Annotated[int, Field(ge=0)]
Level = Annotated[float, Field(gt=0, lt=1)]
Folds = Annotated[int, Field(ge=2)]
Seed = Annotated[int, Field(ge=0)]
Jobs = Annotated[int, AfterValidator(_refuse_zero)]
