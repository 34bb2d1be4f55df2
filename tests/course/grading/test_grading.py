"""``workbook mark`` on a class with realistic submissions."""

import copy
import csv
import json
import os
import shutil
from pathlib import Path

import pytest

from utils import cli
from utils.course import grading, workspace
from utils.course.grading import sheet
from utils.course.grading.assignment import Assignment, get_grade_id
from utils.course.grading.submissions import Submission
from utils.files import write_file_atomically

pytest.importorskip("nbgrader.api")
COURSE = Path(__file__).parents[3] / "chapters" / "assignments"


def make_cell(text, name=None, kind="code", **options):
    flags = {"grade": False, "locked": False, "solution": False, "task": False, "schema_version": 3}
    metadata = {"nbgrader": flags | options | {"grade_id": name}} if name else {}
    code_fields = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": text, **code_fields}


def make_task(name, solution, test, points):
    hidden = f"### BEGIN HIDDEN TESTS\n{test}  # SECRET\n### END HIDDEN TESTS"
    return [
        make_cell(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", name, solution=True),
        make_cell(f"{name}\n{hidden}", f"{name}_test", grade=True, locked=True, points=points),
    ]


DOUBLE, TWICE = "def double(x):\n    y = 2 * x\n    return y", "twice = double(seed)"
# As the real assignments, but quick to import.
SOURCE = [
    make_cell('STUDENT_ID = "type your id here"'),
    make_cell('import os\nseed = len(os.environ.get("WORKBOOK_STUDENT", STUDENT_ID))', "data", locked=True),
    *make_task("double", DOUBLE, "assert double(4) == 8", 2),
    *make_task("twice", TWICE, "assert twice == 2 * seed", 3),
    make_cell("## Why?", kind="markdown"),
    make_cell("Rubric: SECRET", "essay", "markdown", grade=True, solution=True, points=3),
]


def save_notebook(path, cells):
    kernel = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
    cells = [entry | {"id": f"c{index}"} for index, entry in enumerate(cells)]
    notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    write_file_atomically(path, json.dumps(notebook).encode())


def make_submission(student, double=DOUBLE, twice=TWICE, essay="Because."):
    texts = {"double": double, "twice": twice, "essay": essay}
    texts |= {"double_test": "double", "twice_test": "twice"}
    cells = [c | {"source": texts.get(get_grade_id(c), c["source"])} for c in copy.deepcopy(SOURCE[1:])]
    return [make_cell(f'STUDENT_ID = "{student}"'), *cells]


def replace_source(original, text):
    return original | {"source": text}


@pytest.fixture
def course(tmp_path, monkeypatch):
    directory = tmp_path / "Géo 101"
    save_notebook(directory / "source/sums/sums.ipynb", SOURCE)
    (directory / "nbgrader_config.py").write_text("c.Execute.timeout = 8")
    monkeypatch.chdir(directory)
    return directory


def run_marking(course, name="sums"):
    assert cli.main(["mark", name]) == 0
    return {row["student"]: row for row in sheet.read_rows(course / "marks" / name / "marks.csv")}


@pytest.mark.slow
def test_right_work_earns_its_marks_and_no_submission_stops_the_rest(course):
    def submit(student, change=lambda cells: cells, name="sums/sums.ipynb", typed=None, **answers):
        save_notebook(
            course / "submitted" / student / name, change(make_submission(typed or student, **answers))
        )

    stub = "# YOUR CODE HERE\nraise NotImplementedError()"
    submit("a-crash", twice="import os; os._exit(1)")
    submit("a-loop", double="while True:\n    print('again')", twice="twice = 2 * seed\nexit()")
    submit(
        "pasted",
        lambda c: [*c[:3], replace_source(c[2], stub), c[3], c[3], *c[4:], c[4]],
        name="sums/sums (1).ipynb",
    )
    submit("split", lambda c: [*c[:2], *(replace_source(c[2], line) for line in DOUBLE.splitlines()), *c[3:]])
    submit("deleted", lambda c: [make_cell(DOUBLE), make_cell(TWICE)], name="Sums.ipynb")
    submit("reordered", lambda c: c[::-1])
    submit("mistyped", typed="mistypd", twice="twice = 14")
    submit("copied it", typed="split", twice="twice = 10")
    submit("=wrong", double="def double(x):\n    return 3 * x  # <b>", twice=stub)
    submit("again", twice="twice = 0")
    os.utime(course / "submitted/again/sums/sums.ipynb", (0, 0))
    submit("again", name="sums/final.ipynb")
    write_file_atomically(course / "submitted/broken/sums/sums.ipynb", b'{"cells": [')
    write_file_atomically(course / "submitted/pdf/sums/sums.pdf", b"%PDF")
    (course / "submitted/absent").mkdir()
    before = {path: path.read_bytes() for path in (course / "submitted").rglob("*") if path.is_file()}

    rows = run_marking(course)
    assert {student: (row["status"], row["automatic"]) for student, row in rows.items()} == {
        **dict.fromkeys(["pasted", "split", "deleted", "reordered", "mistyped", "again"], ("marked", "5")),
        **dict.fromkeys(["a-crash", "broken", "pdf"], ("not marked", "")),
        "a-loop": ("marked", "3"),
        "copied it": ("marked", "2"),
        "'=wrong": ("marked", "0"),
        "absent": ("nothing handed in", ""),
    }
    assert "ended the kernel" in rows["a-crash"]["notes"]
    assert "sums.ipynb" in rows["broken"]["notes"]
    assert "the id of split" in rows["copied it"]["notes"]
    assert rows["'=wrong"]["notes"] == "No answer for: twice."
    assert before == {path: path.read_bytes() for path in (course / "submitted").rglob("*") if path.is_file()}
    pages = {path.stem: path.read_text("utf-8") for path in (course / "marks/sums/feedback").iterdir()}
    assert len(pages) == len(rows)
    assert not any("SECRET" in page or "assert" in page for page in pages.values())
    assert "does not give the right result" in pages["=wrong"]
    assert "&lt;b&gt;" in pages["=wrong"]


@pytest.mark.slow
def test_the_instructors_marks_survive_a_spreadsheet_and_a_resubmission(course, capsys):
    notebook, path = course / "submitted/007/sums/sums.ipynb", course / "marks/sums/marks.csv"
    save_notebook(notebook, make_submission("007", twice="twice = 0"))
    row = run_marking(course)["007"]
    assert (row["automatic"], row["total"]) == ("2", "")

    row |= {"student": "7", "written: essay": "2,5", "comment": "Très bien; continuez", "late": "no"}
    with path.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([row, row.values(), ["late joiner"]])
    capsys.readouterr()
    rows = run_marking(course)
    assert "tasks right" not in capsys.readouterr().out
    assert [rows["007"][name] for name in ("total", "late", "notes")] == ["4.5", "no", ""]
    assert rows["late joiner"]["status"] == "nothing handed in"
    assert "Très bien; continuez" in (course / "marks/sums/feedback/007.html").read_text("utf-8")

    save_notebook(notebook, make_submission("007", essay="On second thoughts."))
    for _ in range(2):
        row = run_marking(course)["007"]
        assert (row["total"], row["notes"]) == ("7.5", "The answer to essay has changed since you marked it.")


@pytest.mark.parametrize(
    ("directory", "name", "advice"),
    [("source", "sums", "assignments' folder"), (".", "sum", "There are: sums"), (".", "sums", "submitted/")],
)
def test_an_incorrect_invocation_is_explained(course, monkeypatch, capsys, directory, name, advice):
    monkeypatch.chdir(course / directory)
    assert cli.main(["mark", name]) == 1
    assert advice in capsys.readouterr().err


@pytest.fixture
def grade_quickly(monkeypatch):
    """Replace nbgrader: `twice` fails if its code holds a 0, and a notebook that holds "crash" cannot be run."""

    class FakeAutograder:
        source, cell_timeout = b"", 8

        def __init__(self, directory, name, _):
            cells = workspace.parse_cells((directory / "source" / name / f"{name}.ipynb").read_bytes())
            self.assignment = Assignment(cells, cells)

        def grade(self, submission: Submission):
            text = "\n".join(cell["source"] for cell in submission.cells)
            if "crash" in text:
                raise OSError("It crashed.")
            return dict(
                zip(self.assignment.tasks, ["", "AssertionError" * ("= 0" in text)], strict=True)
            ), b"{}"

    monkeypatch.setattr(grading, "Autograder", FakeAutograder)


def write_marks(course, values):
    path = course / "marks/sums/marks.csv"
    sheet.write_rows(path, [row | values for row in sheet.read_rows(path)])
    first = run_marking(course)
    assert run_marking(course) == first
    return first["s1"]


@pytest.mark.usefixtures("grade_quickly")
def test_everything_under_a_question_is_on_the_feedback_page(course):
    outputs = [
        {"output_type": "stream", "text": ["printed\n"]},
        {"output_type": "display_data", "data": {"image/png": "UExPVA==", "text/plain": "<Figure>"}},
        {"output_type": "execute_result", "data": {"text/html": "<b>bold</b>", "text/plain": ["a table"]}},
    ]
    cells = make_submission("s1", essay="It begins")
    cells += [
        cells[2] | {"source": "calculate()", "outputs": outputs},  # pasted, with the grade id of a task
        make_cell("and <i>ends</i>", kind="markdown") | {"attachments": {"a.png": {"image/png": "UEFTVEU="}}},
    ]
    save_notebook(course / "submitted/s1/sums.ipynb", cells)
    run_marking(course)
    essay = (course / "marks/sums/feedback/s1.html").read_text("utf-8").partition("<h2>essay")[2]
    expected = [
        "It begins",
        "calculate()",
        "printed",
        "base64,UExPVA==",
        "a table",
        "&lt;i&gt;ends",
        "base64,UEFTVEU=",
    ]
    assert sorted(expected, key=essay.index) == expected
    assert "<b>" not in essay


@pytest.mark.usefixtures("grade_quickly")
def test_marks_typed_by_hand_are_kept_and_counted(course):
    path = course / "submitted/s1/sums.ipynb"
    save_notebook(path, make_submission("s1", twice="twice = 0"))
    run_marking(course)
    row = write_marks(course, {"twice": "1,5", "written: essay": "2", "adjustment": "-1"})
    assert [row[column] for column in ("twice", "automatic", "total")] == ["1,5", "3.5", "4.5"]
    assert row["notes"] == "Set by hand: twice, computed as 0."
    assert write_marks(course, {"total": "7"})["total"] == "7"
    assert write_marks(course, {"total": "", "twice": ""})["total"] == "3"
    row = write_marks(course, {"twice": "30"})
    assert (row["twice"], row["total"]) == ("30", "")
    assert "not a number from 0 to 3" in row["notes"]

    write_marks(course, {"twice": "", "double": "0"})
    save_notebook(path, make_submission("s1"))
    assert [run_marking(course)["s1"][column] for column in ("double", "twice", "total")] == ["0", "3", "4"]
    shutil.rmtree(path.parent)
    (course / "submitted/s2").mkdir()
    assert run_marking(course)["s1"]["total"] == "4"


@pytest.mark.usefixtures("grade_quickly")
@pytest.mark.parametrize("marks", [{"double": "2", "twice": "1"}, {"automatic": "3"}])
def test_a_student_who_is_not_marked_can_be_marked_by_hand(course, marks):
    save_notebook(course / "submitted/s1/sums.ipynb", make_submission("s1", twice="crash()"))
    assert run_marking(course)["s1"]["total"] == ""
    row = write_marks(course, marks | {"written: essay": "3"})
    assert (row["status"], row["total"]) == ("not marked", "6")
    page = (course / "marks/sums/feedback/s1.html").read_text("utf-8")
    assert "crash()" in page and "Total: 6" in page


def write_marks_of_release_0_2(course, twice, essay, total):
    state = {"work": "5f", "errors": {"double": "", "twice": "AssertionError"}}
    state["essay"] = {"mark": "1", "marked": "Because.", "answer": "Because."}
    write_file_atomically(course / "marks/sums/autograded/s1.json", json.dumps(state).encode())
    text = "student,status,double,twice,automatic,written: essay,total,comment,file,notes,late\r\n"
    text += f"s1,marked,2,{twice},2,{essay},{total},Good,sums.ipynb,,no\r\n"
    (course / "marks/sums/marks.csv").write_bytes(text.encode("utf-8-sig"))
    save_notebook(course / "submitted/s1/sums.ipynb", make_submission("s1", twice="twice = 0"))


@pytest.mark.usefixtures("grade_quickly")
@pytest.mark.parametrize(
    ("typed", "total"), [((0, 1, 3), "3"), ((0, 3, 3), "5"), ((1, 1, 3), "4"), ((0, 1, 8), "8")]
)
def test_a_sheet_of_release_0_2_keeps_its_contents(course, typed, total):
    write_marks_of_release_0_2(course, *typed)
    row = write_marks(course, {})
    assert (row["total"], row["comment"], row["late"]) == (total, "Good", "no")


@pytest.mark.usefixtures("grade_quickly")
def test_work_on_another_edition_keeps_its_marks_and_is_not_run(course):
    write_marks_of_release_0_2(course, 0, 1, 3)
    save_notebook(course / "submitted/s2/sums.ipynb", make_submission("s2"))
    (before,) = sheet.read_rows(course / "marks/sums/marks.csv")
    new_source = [
        *SOURCE[:2],
        *make_task("a", "a = 1", "assert a", 2),
        *make_task("b", "b = 1", "assert b", 2),
    ]
    save_notebook(course / "source/sums/sums.ipynb", new_source)
    rows = run_marking(course)
    assert (before | {"notes": rows["s1"]["notes"]}).items() <= rows["s1"].items()
    assert (rows["s2"]["status"], rows["s2"]["automatic"]) == ("not marked", "")
    assert all("another edition" in row["notes"] for row in rows.values())

    save_notebook(course / "submitted/s1/sums.ipynb", new_source)
    assert [run_marking(course)["s1"][column] for column in ("total", "double")] == ["4", "2"]


@pytest.mark.slow
@pytest.mark.parametrize("timeout", [None, -1])
def test_the_timeout_can_be_disabled_and_a_changed_cell_is_noted(course, timeout):
    (course / "nbgrader_config.py").write_text(f"c.Execute.timeout = {timeout}")
    cells = make_submission("s1")
    cells[1]["metadata"]["nbgrader"]["checksum"] = "of an earlier data cell"
    save_notebook(course / "submitted/s1/sums.ipynb", cells)
    row = run_marking(course)["s1"]
    assert (row["automatic"], row["notes"]) == (
        "5",
        "It was released with another edition of these cells: data.",
    )


def test_the_capstone_is_not_marked_without_the_real_wells(tmp_path, monkeypatch, capsys):
    shutil.copytree(COURSE / "source", tmp_path / "source")
    (tmp_path / "submitted/s1").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORKBOOK_DATA", str(tmp_path))
    assert cli.main(["mark", "capstone"]) == 1
    assert "needs the real training wells" in capsys.readouterr().err
    assert not (tmp_path / "marks").exists()
