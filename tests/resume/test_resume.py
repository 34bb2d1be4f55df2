"""Resuming a lesson at a section."""

import json

import nbformat
import pytest

from tests.support import notebooks
from utils.lesson.cells import RESUME_COMMAND

pytestmark = pytest.mark.slow


def get_last_section(notebook):
    cells = notebooks.get_code_cells(notebook)
    return cells[max(index for index, cell in enumerate(cells) if cell.source.startswith(RESUME_COMMAND)) :]


def find_cell(notebook, text):
    return next(cell for cell in notebooks.get_code_cells(notebook) if text in cell.source)


def save(notebook, directory, name="00_start_here"):
    nbformat.write(notebook, directory / notebooks.LESSONS[name].name)


@pytest.fixture
def notebook():
    return notebooks.read(notebooks.LESSONS["00_start_here"])


@pytest.fixture
def run_cell(tmp_path):
    with notebooks.start_kernel(tmp_path, tmp_path / "no wells") as run_cell:
        yield run_cell


@pytest.mark.parametrize("name", notebooks.LESSONS)
def test_last_section_runs_in_a_new_kernel(name, run_cell, tmp_path):
    notebook = notebooks.read(notebooks.LESSONS[name])
    notebook.cells.insert(2, nbformat.v4.new_code_cell("added_cell / 0"))
    save(notebook, tmp_path, name)
    resume_cell, *cells = [run_cell(cell) for cell in get_last_section(notebook)]
    assert not notebooks.list_errors([resume_cell, *cells])
    assert not any(map(notebooks.get_notices, cells))
    report = notebooks.get_notices(resume_cell)
    assert "Ran " in report
    assert report.count("\n- ") == 1 and "`added_cell / 0`, which raised `NameError" in report
    assert not notebooks.get_notices(run_cell(get_last_section(notebook)[0]))


def test_saved_edits_answers_and_added_cells_run(notebook, run_cell, tmp_path):
    find_cell(notebook, "lesson.setup()").source += "\nedited = 1"
    notebook.cells.insert(2, nbformat.v4.new_code_cell("added = edited + 1"))
    exercise = next(filter(notebooks.is_exercise, notebook.cells))
    exercise.source = f"answer = added + 1\n{exercise.source}"
    save(notebook, tmp_path)
    resume_cell = run_cell(get_last_section(notebook)[0])
    assert "SIMULATED" in json.dumps(resume_cell.outputs)
    assert notebooks.get_printed_text(run_cell("print(edited, added, answer)")) == "1 2 3"


def test_answer_with_a_syntax_error_is_skipped_and_listed(notebook, run_cell, tmp_path):
    next(filter(notebooks.is_exercise, notebook.cells)).source = "answer = (1 +"
    save(notebook, tmp_path)
    report = notebooks.get_notices(run_cell(get_last_section(notebook)[0]))
    assert "Ran " in report
    assert "`answer = (1 +`, which raised `SyntaxError" in report


def test_edit_that_drops_a_variable_stops_with_the_original_text(notebook, run_cell, tmp_path):
    cell = find_cell(notebook, "field = wells.open_field()")
    cell.source = cell.source.replace("field = wells.open_field()\nfield", "renamed = wells.open_field()")
    save(notebook, tmp_path)
    resume_cell = run_cell(get_last_section(notebook)[0])
    assert not notebooks.list_errors([resume_cell])
    report = notebooks.get_notices(resume_cell)
    assert "Stopped at" in report and "'field' is not defined" in report
    assert "field = wells.open_field()" in report


def test_cells_made_stale_by_an_unsaved_edit_run_again(notebook, run_cell, tmp_path):
    save(notebook, tmp_path)
    for cell in notebooks.get_code_cells(notebook):
        run_cell(cell)
    run_cell("before = well")
    setup_cell = find_cell(notebook, "wells.open_field()")
    run_cell(setup_cell, setup_cell.source.replace("wells.open_field()", "wells.simulated_field(seed=5)"))
    assert "Ran " in notebooks.get_notices(run_cell(get_last_section(notebook)[0]))
    assert (
        notebooks.get_printed_text(run_cell("print(well is before, well in field.training)")) == "False True"
    )
