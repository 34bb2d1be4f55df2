"""The structure of every lesson, read from the stored notebook."""

import ast
import itertools
import re

import pytest

from tests.support import claims, notebooks
from tests.support.notebooks import LESSONS
from utils.lesson import cells

pytestmark = pytest.mark.parametrize("name", LESSONS)
FOLDED = re.compile(r"<details>\s*<summary><b>Explain</b></summary>\n\n.*\n\n</details>", re.DOTALL)
MUTATING_METHODS = {"append", "extend", "update", "insert", "pop", "remove", "add"}


@pytest.fixture
def notebook(name):
    return notebooks.read(LESSONS[name])


def count_minutes(notebook):
    """A minute for 130 words, ten seconds for a line of code, four for a widget, six for an exercise or a quiz."""
    code = "\n".join(cell.source for cell in notebooks.get_code_cells(notebook))
    words = sum(len(cell.source.split()) for cell in notebook.cells if cell.cell_type == "markdown")
    tasks = sum(map(notebooks.is_exercise, notebook.cells)) + code.count("quiz.show(")
    lines = sum(bool(line.strip()) for line in code.splitlines())
    return round(words / 130 + lines / 6 + 4 * code.count("explore(") + 6 * tasks)


def test_lesson_reads_well_without_a_kernel(name, notebook):
    path = LESSONS[name]
    text, code = path.read_text(encoding="utf-8"), notebooks.get_code_cells(notebook)
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not notebooks.list_errors(code)
    assert path.stat().st_size < 3_000_000
    assert "application/vnd.jupyter.widget" not in text
    assert 'role=\\"alert\\"' not in text, "refresh it on the real wells"
    assert not re.search(r"/(home|Users|tmp|root|work)/", re.sub(r'"image/\w+": ".*"|base64,.*', "", text))
    for cell in code:
        assert len(cell.source.splitlines()) <= 25, cell.source
        if any(kind.startswith("image/") for output in cell.outputs for kind in output.get("data", {})):
            assert cell.metadata.get("alt"), f"no alt text: {cell.source}"


def test_lesson_imports_from_utils_in_one_cell(notebook):
    importing = [cell.source for cell in notebooks.get_code_cells(notebook) if "from utils" in cell.source]
    assert len(importing) == 1
    assert "lesson.setup()" in importing[0]


def test_each_section_is_linked_and_opens_with_a_resume_line(name, notebook):
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    sections = 0
    for cell, following in itertools.pairwise(notebook.cells):
        for title, number in re.findall(
            r"^## ((\d+)\. .*)", cell.source * (cell.cell_type == "markdown"), re.M
        ):
            assert f"](#{title.replace(' ', '-')})" in prose
            assert following.source.startswith(f"{cells.RESUME_COMMAND} {name} {number}  #"), title
            sections += 1
    assert sections


def test_each_widget_stores_a_picture_and_folds_its_explanation(notebook):
    for cell, following in itertools.pairwise(notebook.cells):
        if cell.cell_type == "code" and "lesson.explore(" in cell.source:
            assert "nbval-ignore-output" in cell.metadata.tags
            assert "image/png" in cell.outputs[-1].data
            assert FOLDED.fullmatch(following.source.strip()), following.source


def test_error_in_an_exercise_does_not_stop_run_all(notebook):
    assert all(
        "raises-exception" in cell.metadata.tags for cell in filter(notebooks.is_exercise, notebook.cells)
    )


def test_each_cell_can_be_run_again(notebook):
    """No cell uses a cache that ignores edits, or mutates another cell's variable."""
    for cell in notebooks.get_code_cells(notebook):
        assert not re.search(r"functools\.cache|@cache|lru_cache", cell.source)
        own = cells.find_assigned_names(cell.source)
        for statement in ast.parse(cells.to_python(cell.source)).body:
            for node in [] if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ast.walk(statement):
                match node:
                    case ast.Subscript(ast.Name(target), ctx=ast.Store()):
                        assert target in own, cell.source
                    case ast.Expr(ast.Call(ast.Attribute(ast.Name(target), method))) if (
                        method in MUTATING_METHODS
                    ):
                        assert target in own, cell.source


def test_each_claim_quotes_the_prose_and_each_box_has_a_claim(name, notebook):
    boxes, outside = claims.split_prose(notebook)
    found = claims.select_claims(claims.load(claims.get_path(name)))
    assert found
    quoted = [quote for claim in found.values() for quote in claim.quotes]
    assert not [quote for quote in quoted if not any(quote in text for text in [outside, *boxes])]
    assert not [box for box in boxes if not any(quote in box for quote in quoted)]


def test_a_lesson_with_widgets_is_tried_with_edits(name, notebook):
    if any("lesson.explore(" in cell.source for cell in notebooks.get_code_cells(notebook)):
        assert claims.load(claims.get_path(name)).get("EDITS")


def test_lesson_fits_three_hours_and_states_no_less_than_it_takes(notebook):
    opening = notebook.cells[0].source
    by_section = re.findall(r"^\|.*\|\s*(\d+)\s*\|$", opening, re.MULTILINE)
    assert count_minutes(notebook) <= min(180, sum(map(int, by_section)))
