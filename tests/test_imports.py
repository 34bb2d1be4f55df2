"""Imports run one way, and each part loads only what it needs."""

import ast
import subprocess
import sys

import pytest

from tests.support.notebooks import ROOT

LAYERS = {
    **dict.fromkeys(["__version__", "files"], -2),
    "lesson": 0,
    "wells": 1,
    "engines": 2,
    **dict.fromkeys(["figures", "workflow", "exercises", "course", "resume"], 4),
    "cli": 5,
}
# Any other module directly in utils is a chapter's.
CHAPTERS = [path for path in (ROOT / "utils").glob("[a-z]*.py") if path.stem not in LAYERS]
LAYERS |= {path.stem: 3 for path in CHAPTERS}
MODULES = [path for path in sorted((ROOT / "utils").rglob("*.py")) if path != ROOT / "utils" / "__init__.py"]


def list_imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def get_package(path):
    return path.relative_to(ROOT / "utils").with_suffix("").parts[0]


def test_imports_run_one_way():
    backward = [
        f"{path.relative_to(ROOT)} imports {'.'.join(name)}"
        for path in MODULES
        for name in list_imports(path)
        if name[0] == "utils"
        and name[1:3] != ["course", "workspace"]  # the list of lessons, which a kernel reads too
        and name[1] != get_package(path)
        and LAYERS[name[1]] >= LAYERS[get_package(path)]
    ]
    assert not backward


def test_a_chapters_module_is_small():
    assert CHAPTERS
    assert not [path.name for path in CHAPTERS if len(path.read_text(encoding="utf-8").splitlines()) > 300]


def test_computing_imports_no_plotting_or_widgets():
    computing = [
        path for path in MODULES if LAYERS[get_package(path)] in (1, 2, 3) and not path.stem.endswith("plots")
    ]
    mixed = [
        f"{path.relative_to(ROOT)} imports {'.'.join(name)}"
        for path in computing
        for name in list_imports(path)
        if any(part in ("matplotlib", "ipywidgets", "lesson") or part.endswith("plots") for part in name)
    ]
    assert computing
    assert not mixed


@pytest.mark.parametrize(
    ("modules", "excluded"),
    [
        ("utils.cli", {"numpy", "pandas", "jupyterlab"}),
        ("utils.wells", {"numba", "ipywidgets", "matplotlib", "sklearn"}),
        (
            "utils.workflow.batch, utils.exercises.outlier_detection, utils.exercises.sonic_log_synthesis",
            {"numba"},
        ),
    ],
)
def test_only_what_is_needed_is_loaded(modules, excluded):
    command = [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not excluded & set(loaded)
