"""The manual is whole: its links lead somewhere, and its references leave nothing out."""

import inspect
import pkgutil
import re
import sys
from functools import cache

import nbformat
import pytest
from typer.main import get_command

import netsurv as ns
from netsurv.reporting import cli
from netsurv.reporting.schema import declared_parameters
from tests.docs.pages import PAGES, ROOT, text_of, tokens

DOCS = ROOT / "docs"


def links(page):
    """The file and anchor of each link or image within the repository."""
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [child.attrs.get("href") or child.attrs.get("src") for child in inline]
    local = [target.partition("#") for target in targets if target and "://" not in target]
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in local]


@cache
def anchors(page):
    parsed = tokens(page)
    titles = [
        parsed[k + 1].content for k, token in enumerate(parsed) if token.type == "heading_open"
    ]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def section(page, title):
    return text_of(page).split(f"\n## {title}\n")[1].split("\n## ")[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_exist(page):
    broken = [
        (file.name, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    assert set(PAGES[1:]) <= {file for file, _ in links(PAGES[0])}


def test_the_python_reference_leads_to_every_public_name():
    reference = DOCS / "python.md"
    listed = []
    for row in section(reference, "Every name").splitlines():
        if link := re.search(r"\]\(([\w.-]*)#?[\w-]*\)", row):
            names = re.findall(r"`(\w+)`", row)
            home = text_of(DOCS / link[1]) if link[1] else text_of(reference).replace(row, "")
            assert [name for name in names if not re.search(rf"\b{name}\b", home)] == []
            listed += names
    assert sorted(listed) == sorted(ns.__all__)


def test_jupyter_can_show_the_signature_of_every_public_function_and_method():
    public = [getattr(ns, name) for name in ns.__all__]
    modules = [module for name, module in sys.modules.items() if name.startswith("netsurv.")]
    classes = [
        found for module in modules for _, found in inspect.getmembers(module, inspect.isclass)
    ]
    methods = [
        member
        for found in classes
        if found.__module__.startswith("netsurv.")
        for name, member in vars(found).items()
        if inspect.isfunction(member) and not name.startswith("_")
    ]
    shown = [
        str(inspect.signature(each)) for each in [*filter(inspect.isfunction, public), *methods]
    ]
    assert any("Axes" in signature for signature in shown)


def test_the_manual_names_nothing_that_is_gone():
    text = "".join(map(text_of, PAGES))
    assert set(re.findall(r"\bns\.(\w+)", text)) <= set(ns.__all__)
    for name in re.findall(r"`(netsurv\.[\w.]+)", text):
        pkgutil.resolve_name(name)
    paths = re.findall(r"`((?:parameters|notebooks|benchmarks|tests|tools)/[\w./]+)`", text)
    modules = re.findall(r"python -m\s+((?:benchmarks|tools)\.\w+)", text)
    paths += [f"{module.replace('.', '/')}.py" for module in modules]
    inner = re.findall(r"`([\w/]+\.py|[\w/]+/)`", text_of(DOCS / "architecture.md"))
    assert [path for path in paths if not (ROOT / path).exists()] == []
    for path in inner:
        assert (ROOT / path).exists() or any((ROOT / "netsurv").rglob(path)), path


def test_the_command_line_reference_has_every_command_and_option():
    text = text_of(DOCS / "command-line.md")
    for name, command in get_command(cli.app).commands.items():
        options = [flag for option in command.params for flag in option.opts if flag[0] == "-"]
        words = [f"netsurv {name}", *options]
        assert [word for word in words if not re.search(rf"`{word}[` ]", text)] == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_each_notebook_is_listed_with_exactly_its_parameters(path):
    page = DOCS / "notebooks.md"

    def first_column(title):
        cells = re.findall(r"^\| ([^|]+)\|", section(page, title), re.MULTILINE)
        return set(re.findall(r"`(\w+)`", "".join(cells)))

    takes = re.search(r"^Shared: (.*?)\.$", section(page, f"`{path.stem}`"), re.M | re.S)[1]
    shared = set(re.findall(r"`(\w+)`", takes))
    assert shared <= first_column("Shared parameters")
    declared = declared_parameters(nbformat.read(path, as_version=4))
    assert shared | first_column(f"`{path.stem}`") == set(declared)
