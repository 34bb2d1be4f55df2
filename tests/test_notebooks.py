"""Each lesson, whole: it runs, its checks are fair, its claims hold, its controls work, and it survives edits."""

import json

import nbformat
import pytest

from tests.support import claims, notebooks
from tests.support.notebooks import LESSONS

pytestmark = pytest.mark.slow
# A lesson that opens no wells is the same on both fields.
RUNS = [
    (name, field)
    for name in LESSONS
    for field in ("real", "simulated")
    if field == "simulated" or notebooks.uses_wells(name)
]
PRINT_FADED = "print([bool(widget.message.value) for widget in _in_kernel.list_explorers()])"


def apply_edits(sources, edits):
    for old, new in edits:
        assert sum(old in source for source in sources) == 1, f"{old!r} must be in exactly one code cell"
        sources = [source.replace(old, new) for source in sources]
    return sources


def list_run_problems(cells):
    """A run from the top has no error, no warning, and nothing out of date."""
    return notebooks.list_errors(cells) + [
        notice for cell in cells if (notice := notebooks.get_notices(cell))
    ]


def check_edits(run_cell, cells, edits):
    """Run the first edit alone, which fades the widgets below it, then the whole edited lesson, which fades none."""
    sources = apply_edits([cell.source for cell in cells], edits)
    first = next(index for index, cell in enumerate(cells) if cell.source != sources[index])
    widget_indices = [
        index for index, cell in enumerate(cells) for _ in range(cell.source.count("lesson.explore("))
    ]
    run_cell(cells[first], sources[first])
    faded = eval(notebooks.get_printed_text(run_cell(PRINT_FADED)))
    if not notebooks.is_exercise(cells[first]):
        yield from (
            f"the widget of code cell {index} is not faded after an edit above it"
            for index, is_faded in zip(widget_indices, faded, strict=False)
            if index > first and not is_faded
        )
    yield from list_run_problems(
        [run_cell(*pair) for pair in zip(cells[first:], sources[first:], strict=True)]
    )
    if any(eval(notebooks.get_printed_text(run_cell(PRINT_FADED)))[len(faded) :]):
        yield "a widget is faded after the edited lesson has run"


def check_lesson(path, claims_path, directory, data_directory, is_real):
    """Return the problems found, and whether the lesson announced simulated wells."""
    cells = notebooks.get_code_cells(notebooks.read(path))
    with notebooks.start_kernel(directory, data_directory) as run_cell:
        executed = [run_cell(cell) for cell in cells]
        problems = list_run_problems(executed)
        report = run_cell(
            "import json as _json; from tests.support import in_kernel as _in_kernel\n"
            f"_json.dumps(list(_in_kernel.check_lesson({str(path)!r}, {str(claims_path)!r}, {is_real})))"
        )
        problems += notebooks.list_errors([report])
        for output in report.outputs:
            if output.output_type == "execute_result":
                problems += json.loads(eval(output.data["text/plain"]))
        if not is_real and (edits := claims.load(claims_path).get("EDITS")):
            problems += check_edits(run_cell, cells, edits)
    return problems, 'role=\\"alert\\"' in json.dumps(executed)


@pytest.mark.parametrize(("name", "field"), RUNS)
def test_lesson(name, field, tmp_path, request):
    is_real = field == "real"
    data_directory = request.getfixturevalue("real_data") if is_real else tmp_path / "no wells"
    problems, is_announced = check_lesson(
        LESSONS[name], claims.get_path(name), tmp_path, data_directory, is_real
    )
    assert not problems, "\n".join(problems)
    assert is_announced == (not is_real and notebooks.uses_wells(name))


def test_broken_lesson_is_caught(tmp_path):
    lesson_source = """
from types import SimpleNamespace
from utils import lesson
from utils.exercises.exercise import Exercise
lesson.setup()
exercises = SimpleNamespace(lax=Exercise(hint="", answer="x = 2", explanation="", verify=lambda answer: None))

def draw(size, ignored):
    figure, ax = lesson.subplots(figsize=(2, 1))
    ax.plot([0, 1 / size])
    return figure

lesson.explore(draw, size=lesson.slider(0, 4, value=2), ignored=lesson.toggle())
lesson.explore(draw, button="Go", size=lesson.choice([1, 0]), ignored=lesson.choice(["only"]))
"""
    cells = [
        nbformat.v4.new_code_cell(lesson_source),
        nbformat.v4.new_code_cell("x = ...\nexercises.lax.check(x)", metadata={"tags": ["exercise"]}),
        nbformat.v4.new_code_cell("top = 1"),
        nbformat.v4.new_markdown_cell("Nothing is drawn."),
    ]
    path, claims_path = tmp_path / "lesson.ipynb", tmp_path / "claims.py"
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    claims_path.write_text(
        "from tests.support.claims import quotes\nEDITS = [('top = 1', 'top = 1 / 0')]\nWRONG = {'lax': ['x = typo']}\n"
        "@quotes('Nothing is drawn')\ndef claim_that_is_false(nb):\n    assert nb.draw is None\n",
        encoding="utf-8",
    )
    report = "\n".join(check_lesson(path, claims_path, tmp_path, tmp_path, is_real=False)[0])
    assert "draw(size=0): raised ZeroDivisionError" in report
    assert "draw(ignored=True): the picture did not change" in report
    assert "These settings failed" in report
    assert "claim_that_is_false" in report
    assert "lax passes:\nx = 3" in report
    assert "lax never checks:\nx = typo" in report
    assert "top = 1 / 0 -> ZeroDivisionError" in report
    assert "size=4" not in report


@pytest.mark.parametrize("name", ["01_outlier_detection", "02_sonic_log_synthesis"])
def test_chapter_runs_on_a_users_wells_after_changing_one_cell(name, simulated_field, tmp_path):
    (tmp_path / "logs").mkdir()
    for index, well in enumerate(simulated_field.washout):
        well.logs.drop(columns=["PEF", "BS", "DRHO", "RMED", "TVD"]).to_csv(
            tmp_path / "logs" / f"A-{index}.csv"
        )
    notebook = notebooks.read(LESSONS[name])
    (cell,) = [cell for cell in notebooks.get_code_cells(notebook) if "wells.open_field()" in cell.source]
    cell.source = cell.source.replace("wells.open_field()", 'wells.field_from_folder("logs")')
    assert not notebooks.list_errors(notebooks.execute(notebook, tmp_path, tmp_path / "no wells").cells)
