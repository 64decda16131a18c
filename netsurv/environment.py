"""What is installed, without the empty folders that a failed installation leaves."""

from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions


def versions(names: Iterable[str]) -> dict[str, str]:
    """Of those of the named packages that are installed."""
    first = {name: next(_installed(name), None) for name in names}
    return {name: found.version for name, found in first.items() if found}


def records() -> list[str]:
    """One text for each package. A RECORD has its version and a checksum of each file."""
    return sorted(found.read_text("RECORD") or found.version for found in _installed(None))


def _installed(name: str | None) -> Iterator[Distribution]:
    # The empty name reads an egg-info that is a single file.
    described = ("METADATA", "PKG-INFO", "")
    return (found for found in distributions(name=name) if any(map(found.read_text, described)))
