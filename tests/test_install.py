"""Installing: the dependencies resolve to wheels, and the command works away from the clone."""

import os
import subprocess
import sys
import tomllib
import zipfile
from shutil import which

import pytest

from tests.support.notebooks import ROOT
from utils.course import workspace

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not which("uv"), reason="needs uv")]


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def build_wheel(directory):
    run("uv", "build", "--quiet", "--out-dir", directory, ROOT)  # by way of the source archive
    (built,) = directory.glob("*.whl")
    names = zipfile.ZipFile(built).namelist()
    assert not [
        name for name in names if "assignments" in name or "checkpoint" in name or "teaching.md" in name
    ]
    return built


def get_git_url(_directory):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("get_requirement", [build_wheel, get_git_url])
def test_an_installed_workbook_carries_its_lessons(get_requirement, tmp_path):
    site = tmp_path / "site"
    run(
        "uv",
        "pip",
        "install",
        "-q",
        "--python",
        sys.executable,
        "--no-deps",
        "--target",
        site,
        get_requirement(tmp_path),
    )
    # The installed copy comes first on the path, and this environment lends it the dependencies.
    installed = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    workbook = which("workbook", path=site / "bin") or which("workbook", path=site / "Scripts")
    originals_directory = run(
        sys.executable,
        "-c",
        "from utils.course import workspace; print(workspace.get_originals_directory())",
        **installed,
    )
    assert originals_directory.startswith(str(site))

    run(workbook, "init", "mine", **installed)
    assert all((tmp_path / "mine" / name).is_file() for name in workspace.list_original_files())
    assert "Ready." in run(workbook, "check", **installed)


@pytest.mark.parametrize(
    "platform",
    ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28", "aarch64-manylinux_2_28"],
)
def test_learners_dependencies_need_no_compiler(platform):
    """MiniSom is one pure-Python module, published only as a source archive."""
    options = [
        "--python-platform",
        platform,
        "--only-binary",
        ":all:",
        "--no-binary",
        "minisom",
        "--extra",
        "test",
    ]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    assert "numba==" in run(
        "uv", "pip", "compile", "--quiet", ROOT / "pyproject.toml", *options, env=environment
    )


TRACEBACK_SCRIPT = """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance(colors="neutral")
shell.run_cell("def add(x):\\n    return x + None\\nadd(1)", store_history=True)
"""


def has_raw_escape_codes(*python_command):
    traceback = run(*python_command, "-c", TRACEBACK_SCRIPT)
    assert "TypeError" in traceback
    return "^[[" in traceback


def test_tracebacks_are_readable():
    assert not has_raw_escape_codes(sys.executable)


def test_pygments_cap_is_still_needed():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"][
        "dependencies"
    ]
    assert "pygments>=2.21,<3" in dependencies
    latest = [
        "uv",
        "run",
        "--quiet",
        "--isolated",
        "--no-project",
        "--with",
        "ipython",
        "--with",
        "pygments>=3",
    ]
    assert has_raw_escape_codes(*latest, "--python", sys.executable, "python"), (
        "The latest IPython works with Pygments 3: remove the cap from pyproject.toml, and this test."
    )
