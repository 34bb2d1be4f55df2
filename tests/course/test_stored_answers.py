"""Answers that passed in an earlier release still pass after ``workbook update``.

Each archive in ``data`` is a workspace as that release made it, without outputs. Its ``answers.json`` lists,
for each exercise, the worked solution followed by the other answers that the release's tests accepted.
"""

import json
import os
import re
import tarfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from utils.course import update, workspace

ROOT = Path(__file__).parents[2]
LABEL = re.compile(r"# stored answer (\S+)")
# Runs an answer in a copy of the notebook's final namespace, so that answers cannot affect each other.
RUN_ANSWER = """\
# stored answer {label}
_body, _call = {source!r}.rsplit("\\nexercises.", 1)
_scope = dict(globals())
exec(_body, _scope)
eval("exercises." + _call, _scope)"""


def extract_solved_workspace(release, directory, index):
    """Extract a workspace with answer `index` in each exercise that has one, and return the answers' labels."""
    with tarfile.open(Path(__file__).with_name("data") / f"workspace_{release}.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    labels = {}
    for name, answers in json.loads((directory / "answers.json").read_bytes()).items():
        notebook = json.loads((directory / name).read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = source = "".join(cell["source"])
            for exercise in workspace.find_exercise_names(cell):
                for answer in answers[exercise][index : index + 1]:
                    label, start = (
                        f"{release}/{exercise}/{index}",
                        source.rindex(f"exercises.{exercise}.check("),
                    )
                    cell["source"] = f"# stored answer {label}\n{source[:start]}{answer}\n{source[start:]}"
                    labels.setdefault(name, []).append(label)
        (directory / name).write_text(json.dumps(notebook), encoding="utf-8")
    return labels


def find_answers(cells):
    return {
        match[1]: cell
        for cell in cells
        if cell["cell_type"] == "code" and (match := LABEL.match(cell["source"]))
    }


def test_every_exercise_of_release_0_2_receives_its_answer(tmp_path):
    labels = extract_solved_workspace("0.2", tmp_path, 0)
    list(update.update_workspace(tmp_path))
    paths = [tmp_path / name for name in workspace.list_original_files() if name.endswith(".ipynb")]
    actual = [label for path in paths for label in find_answers(workspace.parse_cells(path.read_bytes()))]
    assert sorted(actual) == sorted(label for values in labels.values() for label in values)
    assert not workspace.Workspace(tmp_path).list_outdated_files()


def test_a_workspace_of_release_0_1_keeps_every_answer_once(tmp_path):
    labels = extract_solved_workspace("0.1", tmp_path, 0)
    before = {name: (tmp_path / name).read_bytes() for name in labels}
    list(update.update_workspace(tmp_path))
    (backup_directory,) = (tmp_path / update.BACKUP_DIRECTORY).iterdir()
    assert {name: (backup_directory / name).read_bytes() for name in labels} == before
    paths = [tmp_path / name for name in workspace.list_original_files() if name.endswith(".ipynb")]
    cells = [cell for path in paths for cell in workspace.parse_cells(path.read_bytes())]
    actual = [label for cell in cells for label in LABEL.findall(cell["source"])]
    assert sorted(actual) == sorted(label for values in labels.values() for label in values)
    assert "0.1/lof/0" in find_answers(cells)


@pytest.mark.slow
@pytest.mark.parametrize("short_name", workspace.list_lessons())
def test_stored_answers_pass(short_name, tmp_path, monkeypatch):
    originals = {
        name: path
        for name, path in workspace.list_original_files().items()
        if path.suffix == ".ipynb" and workspace.get_short_name(name)[:2] == short_name[:2]
    }
    monkeypatch.setattr(workspace, "list_original_files", lambda patterns=None: originals)
    name = next(name for name in originals if workspace.get_short_name(name) == short_name)
    notebooks = []
    for release in ["0.2", "0.1"]:
        for index in range(100):
            directory = tmp_path / f"{release}-{index}"
            if not extract_solved_workspace(release, directory, index).keys() & originals:
                break
            list(update.update_workspace(directory))
            notebooks.append(nbformat.read(directory / name, as_version=4))
    notebook, *variants = notebooks
    for variant in variants:
        for label, cell in find_answers(variant.cells).items():
            notebook.cells.append(
                nbformat.v4.new_code_cell(RUN_ANSWER.format(label=label, source=cell.source))
            )
    (tmp_path / "no-wells").mkdir()
    NotebookClient(
        notebook, timeout=1200, kernel_name="python3", store_widget_state=False, allow_errors=True
    ).execute(
        cwd=(tmp_path / "0.2-0" / name).parent,
        env=os.environ | {"WORKBOOK_DATA": str(tmp_path / "no-wells"), "PYTHONPATH": str(ROOT)},
    )

    failures = []
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        errors = [f"{output.ename}: {output.evalue}" for output in outputs if output.output_type == "error"]
        feedback = "".join(output.get("data", {}).get("text/markdown", "") for output in outputs)
        if LABEL.match(cell.source):
            if "**Correct" not in feedback:
                failures.append(f"{cell.source}\n-> {errors or feedback}")
        elif errors and not workspace.find_exercise_names(cell):
            failures.append(f"{cell.source}\n-> {errors}")
    assert not failures, "\n\n".join(failures)
