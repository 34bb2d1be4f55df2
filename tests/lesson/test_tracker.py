"""Notebook state, in a real kernel that runs Start here."""

import pytest

from tests.support import notebooks

pytestmark = pytest.mark.slow
CELLS = notebooks.get_code_cells(notebooks.read(notebooks.LESSONS["00_start_here"]))
SPLIT, FIT, SCORE, WIDGET = "sample(300", "LinearRegression()\n", "DummyRegressor()", "def draw_tree"


def find_cell(text):
    return next(cell for cell in CELLS if text in cell.source)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    directory = tmp_path_factory.mktemp("kernel")
    with notebooks.start_kernel(directory, directory) as run_cell:
        for cell in CELLS:
            run_cell(cell)
        yield run_cell


@pytest.fixture
def run_cell(kernel):
    """The kernel, with the last section run as written."""
    for cell in CELLS[CELLS.index(find_cell(SPLIT)) :]:
        assert not notebooks.get_notices(kernel(cell))
    kernel("from utils.lesson.session import observers; widget = observers[-1]")
    return kernel


def get_widget_message(run_cell):
    return notebooks.get_printed_text(run_cell("print(widget.message.value)"))


def edit_split(run_cell):
    return run_cell(find_cell(SPLIT), find_cell(SPLIT).source.replace("sample(300", "sample(30"))


def test_edit_makes_the_cells_below_stale_until_they_run_in_order(run_cell):
    assert not get_widget_message(run_cell)
    assert not notebooks.get_notices(edit_split(run_cell))
    assert "Run All Above Selected Cell" in get_widget_message(run_cell)
    assert "Run All Above Selected Cell" in notebooks.get_notices(run_cell(find_cell(SCORE)))
    assert not notebooks.get_notices(run_cell(find_cell(FIT)))
    assert "out of date" in notebooks.get_notices(run_cell(find_cell(WIDGET)))  # SCORE ran before FIT did
    assert not any(notebooks.get_notices(run_cell(find_cell(text))) for text in (SCORE, WIDGET))
    assert not notebooks.get_printed_text(run_cell("print(observers[-1].message.value)"))


def test_stale_widget_does_not_redraw(run_cell):
    edit_split(run_cell)
    move = "old = widget.picture.value; widget.controls['max_depth'].value = 9; print(widget.picture.value == old)"
    assert notebooks.get_printed_text(run_cell(move)) == "True"
    assert get_widget_message(run_cell)


def test_rerun_with_the_same_text_and_unrelated_names_change_nothing(run_cell):
    for cell in (find_cell(SPLIT), "unrelated = 5", "field.blind", find_cell(SCORE)):
        assert not notebooks.get_notices(run_cell(cell))
    assert not get_widget_message(run_cell)


@pytest.mark.parametrize(
    "source",
    [
        "y_train = 7",
        "alias = y_train\nalias.iloc[0] = 99",
        "%%time\ny_train.iloc[0] = 99",
        "del y_train",
        "y_train = y_train + 1\n1 / 0",
    ],
)
def test_change_to_a_lesson_variable_is_reported_and_not_reverted(run_cell, source):
    before = notebooks.get_printed_text(run_cell("print(globals().get('y_train'))"))
    notice = notebooks.get_notices(run_cell(source))
    assert "changed the lesson's `y_train`" in notice
    assert find_cell(SPLIT).source.splitlines()[0][:40] in notice
    assert notebooks.get_printed_text(run_cell("print(globals().get('y_train'))")) != before
    assert "<code>y_train</code>" in get_widget_message(run_cell)
    run_cell(find_cell(SPLIT))
    assert not get_widget_message(run_cell)


def test_lesson_cell_that_reads_a_changed_variable_says_so(run_cell):
    run_cell("y_train = y_train + 1")
    assert "A cell of yours changed `y_train`" in notebooks.get_notices(run_cell(find_cell(FIT)))


def test_slow_cell_shows_progress_and_a_common_error_gets_a_hint(kernel):
    assert [output.metadata for output in kernel("import time; time.sleep(3)").outputs] == [
        {"workbook": "progress"}
    ]
    assert (
        "own parentheses" in kernel("s = pd.Series([1, 2]); s > 1 or s < 0").outputs[-1].data["text/markdown"]
    )


def test_widget_outside_a_lesson_fades_when_its_input_changes_and_redraws_when_moved(tmp_path):
    with notebooks.start_kernel(tmp_path, tmp_path) as run_cell:
        run_cell(
            "from utils import lesson\nfrom utils.lesson.session import observers\nlesson.setup()\noffset = 1"
        )
        run_cell("def draw(k):\n    print(offset + k)\n    return lesson.subplots(figsize=(1, 1))[0]")
        run_cell("lesson.explore(draw, k=lesson.slider(0, 300, value=0))\n(widget,) = observers")
        run_cell("offset = 2")
        assert "<code>offset</code> changed" in get_widget_message(run_cell)
        assert notebooks.get_printed_text(run_cell("widget.controls['k'].value = 100")) == "102"
        assert not get_widget_message(run_cell)


def test_edit_is_recognised_without_cell_ids(tmp_path):
    notebook = notebooks.read(notebooks.LESSONS["00_start_here"])
    then = [find_cell(SPLIT).source.replace("sample(300", "sample(30"), find_cell(SCORE).source]
    cells = notebooks.get_code_cells(notebooks.execute(notebook, tmp_path, tmp_path, then=then))
    assert [bool(notebooks.get_notices(cell)) for cell in cells] == [False] * (len(cells) - 1) + [True]


def test_rewritten_cell_is_not_replaced_by_the_resume_line_without_cell_ids(tmp_path):
    notebook = notebooks.read(notebooks.LESSONS["00_start_here"])
    (cell,) = [cell for cell in notebook.cells if "find_varied_interval" in cell.source]
    cell.source = "well = field.blind[0]\nfirst_top = 2000"
    cells = notebooks.execute(notebook, tmp_path, tmp_path, then=["print(well is field.blind[0])"]).cells
    assert notebooks.get_printed_text(cells[-1]) == "True"
