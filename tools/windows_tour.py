"""Use the installed workbook as someone on Windows does. The GitHub Actions workflow runs this.

Every path has spaces and letters beyond ASCII, some beyond cp1252 too, and all output goes through a pipe.
"""

import csv
import json
import locale
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from utils import wells
from utils.course import workspace

ASSIGNMENTS = Path(__file__).resolve().parents[1] / "chapters" / "assignments"
NAME = "Zoë Łęcka 井"


def run_module(*arguments: object, directory: Path) -> str:
    """Run a module, and stop the tour if it fails."""
    process = subprocess.run([sys.executable, "-m", *map(str, arguments)], cwd=directory, capture_output=True)
    output = (process.stdout + process.stderr).decode(locale.getencoding(), errors="replace")
    print(
        f"$ {arguments!a} -> {process.returncode}\n{output[-3000:]}".encode("ascii", "replace").decode(),
        flush=True,
    )
    if process.returncode or "Traceback" in output:
        raise SystemExit("The command failed.")
    return output


def run_commands(home_directory: Path, workspace_directory: Path) -> None:
    assert "Ready." in run_module("utils.cli", "check", directory=home_directory)

    lesson = workspace_directory / "notebooks" / "00_start_here.ipynb"
    answer = f'my_rock = \\"coal\\"  # {NAME}'
    lesson.write_text(lesson.read_text(encoding="utf-8").replace("my_rock = ...", answer), encoding="utf-8")
    record = json.loads((workspace_directory / workspace.RECORD_FILENAME).read_bytes())
    editions = record["editions"]["notebooks/00_start_here.ipynb"]
    editions["earlier"] = editions.pop(record["copied_from"]["notebooks/00_start_here.ipynb"])
    record["copied_from"]["notebooks/00_start_here.ipynb"] = "earlier"
    (workspace_directory / workspace.RECORD_FILENAME).write_text(json.dumps(record), encoding="utf-8")
    assert "answers carried over: 1" in run_module("utils.cli", "update", directory=lesson.parent)
    assert any(NAME in cell["source"] for cell in workspace.parse_cells(lesson.read_bytes()))

    (logs := home_directory / f"logs of {NAME}").mkdir()
    for index, well in enumerate(wells.simulated_field().training[:4]):
        well.logs.rename_axis("DEPTH (m)").to_csv(logs / f"Ørn {NAME} {index}.csv")
    run_module(
        "utils.cli", "process", logs, "--out", home_directory / "résultats 井", directory=home_directory
    )
    assert len(list((home_directory / "résultats 井").glob("*.las"))) == 4

    course = home_directory / "Géologie 101"
    shutil.copytree(ASSIGNMENTS / "source", course / "source", copy_function=shutil.copyfile)
    (submission := course / "submitted" / NAME / "outliers").mkdir(parents=True)
    shutil.copy(course / "source" / "outliers" / "outliers.ipynb", submission / "outliers (1).ipynb")
    run_module("utils.cli", "mark", "outliers", directory=course)
    with (course / "marks/outliers/marks.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["student"], row["status"]) for row in csv.DictReader(file)] == [(NAME, "marked")]


def run_lessons(workspace_directory: Path) -> None:
    run_module(
        "pytest",
        "--nbval-lax",
        "--nbval-current-env",
        "-q",
        "-n2",
        "--dist=loadfile",
        "notebooks",
        "chapters",
        directory=workspace_directory,
    )


def main() -> None:
    print(sys.platform, sys.version.split()[0], locale.getencoding())
    with tempfile.TemporaryDirectory(suffix=f" {NAME}", ignore_cleanup_errors=True) as directory:
        home_directory, workspace_directory = Path(directory), Path(directory) / "mon cahier é"
        run_module("utils.cli", "init", workspace_directory, directory=home_directory)
        run_commands(home_directory, workspace_directory)
        if "--commands-only" not in sys.argv:
            run_lessons(workspace_directory)
    print("The tour passed.")


if __name__ == "__main__":
    main()
