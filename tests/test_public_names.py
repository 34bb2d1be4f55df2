"""Every name that release 0.2 documents keeps its parameters, is in the API reference, and is fully documented."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

from tests.support.notebooks import ROOT

# A name, then its parameters. One that ends in = is keyword-only.
LINES = Path(__file__).with_name("released_names.txt").read_text(encoding="utf-8").splitlines()
API_REFERENCE = (ROOT / "docs" / "book" / "api.rst").read_text(encoding="utf-8")
pytestmark = pytest.mark.parametrize("line", LINES, ids=lambda line: line.split()[0])


def list_parameters(member):
    return [name for name in inspect.signature(member).parameters if name != "self"]


def test_name_keeps_its_parameters(line):
    name, *released = line.split()
    member = pkgutil.resolve_name(name)
    current = list_parameters(member) if released else []
    positional = [parameter for parameter in released if not parameter.endswith("=")]
    assert current[: len(positional)] == positional
    assert {parameter.rstrip("=") for parameter in released} <= set(current)


def test_api_reference_lists_the_name(line):
    module, name = re.match(r"([\w.]+):(\w+)", line).groups()
    members = re.search(rf"automodule:: {module}\n +:members:((?: +\S.*\n)+)", API_REFERENCE)[1]
    assert name in re.findall(r"\w+", members)


def test_function_documents_its_parameters_and_has_an_example(line):
    name = line.split()[0]
    member = pkgutil.resolve_name(name)
    if inspect.isfunction(member) and "." not in name.partition(":")[2]:
        _, _, parameter_section = member.__doc__.partition("Parameters\n")
        assert not [
            name for name in list_parameters(member) if not re.search(rf"\b{name}\b", parameter_section)
        ]
        assert ">>>" in member.__doc__
