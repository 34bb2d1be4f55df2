"""``workbook update`` loses no work, whatever the learner and the lesson have each done."""

import itertools
import json
import threading

import filelock
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from utils import cli
from utils.course import merge, renames, update, workspace
from utils.files import write_file_atomically

NAME, OTHER_NAME = "notebooks/01_lesson.ipynb", "chapters/01_topic/more.ipynb"
FIRST = {
    "title": "# Title",
    "setup": "seed = 0",
    "old-prose": "# Soon to go",
    "mean": "average = ...\nexercises.mean.check(average, logs)",
    "trivia": "fact = ...\nexercises.trivia.check(fact)",
    "plot": "plot(logs)",
}
SECOND = {
    "title": "# A better title",
    "setup": "seed = 0",
    "plot": "figures.plot(logs)",
    "mean-moved": "average = ...  # of GR\nexercises.mean.check(average, logs)",
    "recap": "# Recap",
}
ANSWER = "average = logs.mean()  # é\nexercises.mean.check(average, logs)"


def make_notebook(cells):
    nodes = [
        (new_markdown_cell if text.startswith("# ") else new_code_cell)(text) | {"id": key}
        for key, text in (cells.items() if isinstance(cells, dict) else cells)
    ]
    return json.dumps(new_notebook() | {"cells": nodes}).encode()


def read_sources(path):
    stored = json.loads(path.read_bytes())
    assert len({cell["id"] for cell in stored["cells"]}) == len(stored["cells"])
    nbformat.validate(stored)
    return ["".join(cell["source"]) for cell in stored["cells"]]


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A copy of the first edition, with the second installed."""
    monkeypatch.setattr(workspace, "get_originals_directory", lambda: tmp_path / "originals")
    monkeypatch.setattr(renames, "RENAMES_DIRECTORY", tmp_path)
    monkeypatch.chdir(tmp_path)
    write_file_atomically(tmp_path / "originals" / NAME, make_notebook(FIRST))
    write_file_atomically(tmp_path / "originals/docs/page.md", b"old page")
    cli.main(["init", "my-workbook"])
    (tmp_path / "originals" / NAME).write_bytes(make_notebook(SECOND))
    (tmp_path / "originals/docs/page.md").write_bytes(b"new page")
    return tmp_path / "my-workbook"


def run_update(course, cells):
    (course / NAME).write_bytes(before := make_notebook(cells))
    assert cli.main(["update"]) == 0
    assert before in read_files(course / update.BACKUP_DIRECTORY).values()
    after = read_files(course)
    assert cli.main(["update", str(course / "notebooks")]) == 0
    assert read_files(course) == after
    return read_sources(course / NAME)


def test_an_untouched_lesson_becomes_the_new_one(course):
    assert run_update(course, FIRST) == list(SECOND.values())
    assert (course / "docs/page.md").read_bytes() == b"new page"


def test_answers_added_cells_and_edits_keep_their_positions(course):
    cells = list((FIRST | {"mean": ANSWER, "setup": "seed = 7"}).items())
    cells[4:4] = [("a", "average * 2"), ("b", "# My note"), ("empty", "")]
    cells[3:3] = [("c", "logs.head()")]
    assert run_update(course, [("d", "# Mine"), *cells]) == [
        *["# Mine", "# A better title", "seed = 7", "figures.plot(logs)", "logs.head()"],
        *[ANSWER, "average * 2", "# My note", "# Recap"],
    ]


def test_unplaced_work_is_kept_at_the_end_as_text(course):
    actual = run_update(course, FIRST | {"trivia": "fact = '```'", "plot": "plot(logs, top=5)"})
    assert actual[:-2] == [*SECOND.values(), merge.UNPLACED_HEADING]
    assert actual[-2] == "Your answer to `trivia`:\n\n``````python\nfact = '```'\n``````"
    assert "plot(logs, top=5)" in actual[-1]


def test_cells_are_known_when_an_editor_has_changed_their_ids(course):
    cells = {f"colab{number}": text for number, text in enumerate((FIRST | {"mean": ANSWER}).values())}
    assert run_update(course, cells) == list((SECOND | {"mean-moved": ANSWER}).values())


@pytest.mark.parametrize(
    "parts",
    [
        [("mean", ANSWER), ("mean", ANSWER.replace("mean()", "median()"))],
        [("half", "average = logs.mean()"), ("mean", "exercises.mean.check(average, logs)")],
        [("mean", "average = (logs.mean("), ("half", "exercises.mean.check(average, logs)")],
    ],
    ids=["pasted", "split", "split and broken"],
)
def test_every_part_of_an_answer_survives_in_order(course, parts):
    cells = list(FIRST.items())
    cells[3:4] = parts
    expected = [text for _, text in parts]
    actual = run_update(course, cells)
    assert actual[actual.index(expected[0]) :][:2] == expected


def test_a_carried_answer_is_checked_as_the_lesson_now_checks_it(course, tmp_path):
    stub = "mean = ...\nexercises.mean.check(mean, well.logs)"
    (tmp_path / "originals" / NAME).write_bytes(make_notebook(SECOND | {"mean-moved": stub}))
    assert ANSWER.replace("average, logs", "average, well.logs") in run_update(
        course, FIRST | {"mean": ANSWER}
    )


def test_a_tab_that_saves_the_old_edition_again_is_updated_again(course):
    run_update(course, FIRST)
    assert run_update(course, FIRST | {"mean": ANSWER}) == list((SECOND | {"mean-moved": ANSWER}).values())


def test_work_survives_a_second_new_edition(course, tmp_path):
    actual = run_update(course, FIRST | {"mean": ANSWER, "trivia": "fact = 1", "mine": "print(1)"})
    (tmp_path / "originals" / NAME).write_bytes(make_notebook(SECOND | {"title": "# Third"}))
    cli.main(["update"])
    assert read_sources(course / NAME) == ["# Third", *actual[1:]]


def test_a_damaged_notebook_is_kept_and_named(course, capsys):
    (course / NAME).write_bytes(damaged := make_notebook(FIRST)[:-30])
    assert cli.main(["update"]) == 0
    assert f"{NAME}: yours could not be read" in capsys.readouterr().out
    assert damaged in read_files(course / update.BACKUP_DIRECTORY).values()


def test_an_interruption_at_any_step_loses_nothing(course, tmp_path, monkeypatch):
    write_file_atomically(tmp_path / "originals" / OTHER_NAME, make_notebook({"moved": FIRST["trivia"]}))
    learner_cells = FIRST | {"mean": ANSWER, "trivia": "fact = 1", "mine": "print(1)"}
    start, write = read_files(course) | {course / NAME: make_notebook(learner_cells)}, write_file_atomically
    uninterrupted = run_update(course, learner_cells)
    for stop in itertools.count():
        for path in read_files(course):
            path.unlink()
        for path, content in start.items():
            path.write_bytes(content)

        def write_or_interrupt(path, content, countdown=itertools.count(stop, -1)):  # noqa: B008
            if not next(countdown):
                raise KeyboardInterrupt
            write(path, content)

        with monkeypatch.context() as patch:
            patch.setattr(workspace, "write_file_atomically", write_or_interrupt)
            patch.setattr(update, "write_file_atomically", write_or_interrupt)
            if cli.main(["update"]) == 0:
                break
        assert cli.main(["update"]) == 0
        assert read_sources(course / NAME) == uninterrupted
        assert read_sources(course / OTHER_NAME) == ["fact = 1"]
        assert make_notebook(learner_cells) in read_files(course / update.BACKUP_DIRECTORY).values()
    assert stop >= 5


def install(tmp_path, cells, table=""):
    (tmp_path / "originals" / NAME).write_bytes(make_notebook(cells))
    (tmp_path / "01_lesson.toml").write_text(table)


def test_renames_reach_answers_edits_and_added_cells_once(course, tmp_path):
    table = 'logs = "X"\naverage = "mean"'
    second = FIRST | {"mean": "mean = ...\nexercises.mean.check(mean, X)", "plot": "plot(X)"}
    install(tmp_path, second, table)
    actual = run_update(course, FIRST | {"mean": ANSWER, "plot": "plot(logs, top=5)", "own": "X = logs[:5]"})
    assert actual[3] == "mean = X.mean()  # é\nexercises.mean.check(mean, X)"
    assert actual[-2:] == ["plot(X, top=5)", "my_X = X[:5]"]

    install(tmp_path, second | {"title": "# Third"}, table)
    cells = dict(zip([*FIRST, "own"], actual, strict=True)) | {"new": "logs = X"}
    assert run_update(course, cells) == ["# Third", *actual[1:], "logs = X"]


def test_additions_to_the_setup_cell_still_run(course, tmp_path):
    setup = "from utils import lesson\nfrom utils.exercises import start_here as exercises\nlesson.setup()"
    install(tmp_path, SECOND | {"setup": setup})
    edited = (
        "import math\nfrom utils import lesson, removed, files\nfrom utils.exercises import primer as exercises\n"
        "%precision 2\nlesson.setup()\nSCALE = 2"
    )
    assert run_update(course, FIRST | {"setup": edited})[1:3] == [
        setup,
        "# From your earlier set-up cell\nimport math\nfrom utils import files\n%precision 2\nSCALE = 2",
    ]


@pytest.mark.parametrize("cell_id", ["title", "old-prose", "added"])
def test_pasted_images_survive(course, tmp_path, cell_id):
    install(tmp_path, SECOND | {"title": FIRST["title"]})
    notebook = json.loads(make_notebook(FIRST | {cell_id: "# See ![it](attachment:a.png)"}))
    attachments = {"a.png": {"image/png": "AAAA"}}
    next(cell for cell in notebook["cells"] if cell["id"] == cell_id)["attachments"] = attachments
    (course / NAME).write_text(json.dumps(notebook))
    assert cli.main(["update"]) == 0
    (cell,) = [cell for cell in nbformat.read(course / NAME, 4).cells if "attachment:a.png" in cell.source]
    assert cell.attachments == attachments
    assert "```" not in cell.source


@pytest.mark.parametrize("was_kept_as_text", [False, True])
def test_an_answer_follows_its_exercise_to_another_notebook(course, tmp_path, was_kept_as_text):
    cells = FIRST | {"trivia": "fact = logs\nexercises.trivia.check(fact)"}
    if was_kept_as_text:
        run_update(course, cells)
    else:
        (course / NAME).write_bytes(make_notebook(cells))
    for name in (OTHER_NAME, OTHER_NAME.replace("01", "02")):
        write_file_atomically(tmp_path / "originals" / name, make_notebook({"moved": FIRST["trivia"]}))
    (tmp_path / "01_more.toml").write_text('logs = "X"')
    assert cli.main(["update"]) == 0
    assert read_sources(course / OTHER_NAME) == ["fact = X\nexercises.trivia.check(fact)"]
    assert read_sources(course / OTHER_NAME.replace("01", "02")) == [FIRST["trivia"]]
    assert OTHER_NAME in read_sources(course / NAME)[-1]


def test_a_moved_answer_never_replaces_a_newer_one(course, tmp_path):
    write_file_atomically(tmp_path / "originals" / OTHER_NAME, make_notebook({"moved": FIRST["trivia"]}))
    cli.main(["init", "my-workbook"])
    (course / OTHER_NAME).write_bytes(make_notebook({"moved": "fact = 2"}))
    assert "fact = 1" in run_update(course, FIRST | {"trivia": "fact = 1"})[-1]
    assert read_sources(course / OTHER_NAME) == ["fact = 2"]


def test_an_update_waits_for_another_to_finish(course):
    thread = threading.Thread(target=cli.main, args=[["update"]])
    with filelock.FileLock(course / update.LOCK_FILENAME):
        thread.start()
        thread.join(0.5)
        assert read_sources(course / NAME) == list(FIRST.values())
    thread.join()
    assert read_sources(course / NAME) == list(SECOND.values())
