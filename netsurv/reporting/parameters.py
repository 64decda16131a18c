"""From a parameter file and `--set` options to a notebook with checked values."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import nbformat
import yaml

from ..errors import InputError
from .schema import REQUIRED, Parameter, declared_parameters

FORMAT = 1

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the notebooks inside the package, a checkout beside it.
_BUNDLE = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent
BUNDLED_NOTEBOOKS = _BUNDLE / "notebooks"
BUNDLED_PARAMETERS = _BUNDLE / "parameters"


@dataclass(frozen=True)
class Plan:
    """A notebook, a value for each of its parameters, and the files that those name."""

    path: Path
    notebook: nbformat.NotebookNode
    parameters: dict[str, object]
    inputs: list[Path]


class _Loader(yaml.SafeLoader):
    """Refuses repeated keys, of which PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for key in keys:
            if keys.count(key) > 1:
                raise InputError(f"{key} is given twice")
        return super().construct_mapping(node, deep)


# PyYAML follows YAML 1.1, in which 1e-3 is text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


def plan_from_file(file: Path, settings: Iterable[str] = ()) -> Plan:
    """Check a parameter file, overridden by `KEY=VALUE` settings."""
    try:
        with file.open("rb") as stream:
            values = yaml.load(stream, _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise InputError("expected `name: value` lines, one of them `notebook: NAME`")
    version = values.pop("format", FORMAT)
    if type(version) is not int or version < 1:
        raise InputError(f"format: should be {FORMAT}, got {version!r}")
    if version > FORMAT:
        raise InputError(f"format {version} needs a newer netsurv; this one reads format {FORMAT}")
    notebook = values.pop("notebook", None)
    if not isinstance(notebook, str):
        raise InputError("add `notebook: NAME`, naming a bundled notebook or an .ipynb file")
    return plan_report(notebook, values, file.parent, settings)


def plan_report(
    notebook_name: str, values: Mapping[str, object], folder: Path, settings: Iterable[str] = ()
) -> Plan:
    """Check values, whose paths start from `folder`, against what the notebook declares."""
    path = _find_notebook(notebook_name, folder)
    try:
        notebook = nbformat.read(path, as_version=4)
        declared = declared_parameters(notebook)
    except Exception as error:  # The notebook's own code can raise anything.
        raise InputError(f"cannot read the parameters of {path.name}: {error}") from error

    given = {name: ([value], folder) for name, value in values.items()}
    given |= {name: (_readings(text), Path()) for name, text in _split(settings).items()}
    for name in given:
        if name not in declared:
            raise InputError(f"{path.name} has no parameter {name!r}; {_suggest(name, declared)}")

    names_platform = "platform" in given and given["platform"][0][0] is not None
    parameters, inputs = {}, []
    for name, parameter in declared.items():
        readings, origin = given.get(name) or _default(parameter, path)
        parameters[name], files = parameter.check(readings, origin, names_platform)
        inputs += files
    return Plan(path, notebook, parameters, inputs)


def _default(parameter: Parameter, notebook: Path) -> tuple[list[object], Path]:
    if parameter.default is REQUIRED:
        raise InputError(f"{notebook.name} needs a value for {parameter.name}")
    return [parameter.default], notebook.parent


def _find_notebook(name: str, folder: Path) -> Path:
    if name.endswith(".ipynb"):
        path = (folder / Path(name).expanduser()).resolve()
        if not path.is_file():
            raise InputError(f"notebook: there is no file {path}")
        return path
    bundled = {path.stem: path for path in sorted(BUNDLED_NOTEBOOKS.glob("*.ipynb"))}
    if name not in bundled:
        raise InputError(f"no bundled notebook is named {name!r}; {_suggest(name, bundled)}")
    return bundled[name]


def _suggest(name: object, known: Iterable[str]) -> str:
    nearest = get_close_matches(str(name), list(known), n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from [{', '.join(known)}]"


def _split(settings: Iterable[str]) -> dict[str, str]:
    texts = {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, got {setting!r}")
        if name in texts:
            raise InputError(f"{name} is given twice")
        texts[name] = text
    return texts


def _readings(text: str) -> list[object]:
    """What a command-line value may mean; the parameter's type chooses among the readings."""
    try:
        # Scalars are read as JSON, because YAML would make `no` false and cut text at a `#`.
        parsed = yaml.load(text, _Loader) if text.startswith(("[", "{")) else json.loads(text)
    except yaml.YAMLError, json.JSONDecodeError:
        return [text]
    return [text] if isinstance(parsed, str) else [parsed, text]
