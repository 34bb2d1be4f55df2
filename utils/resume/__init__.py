"""`%run -m utils.resume LESSON SECTION`: Run All Above, for the cells that have not run or are out of date."""

import sys
from pathlib import Path

from IPython.utils.capture import capture_output
from matplotlib import pyplot

from utils import lesson
from utils.course import workspace
from utils.lesson import cells, session
from utils.lesson.cells import RESUME_COMMAND, CodeCell
from utils.lesson.progress_bar import progress_bar
from utils.lesson.session import tracker


def main() -> None:
    """Resume the lesson and section that `sys.argv` names, and report what ran."""
    lesson_name, section = sys.argv[1:3]
    tracker.open_lesson(lesson_name)
    command = f"{RESUME_COMMAND} {lesson_name} {section}"
    original_path = workspace.list_lessons()[lesson_name]
    saved_path = _find_saved_notebook(original_path)
    if (originals := _read_cells_above(original_path, command)) is None:
        raise ValueError(
            f"{original_path.name} has no section that opens with `{command}`. Run `workbook update`."
        )
    saved = _read_cells_above(saved_path, command)
    progress_bar.start()
    tracker.is_resuming = True
    try:
        report = _run_cells(originals if saved is None else saved, originals, saved_path.stat().st_mtime)
    finally:
        tracker.is_resuming = False
        progress_bar.stop()
        session.notify_observers(compare_values=False)
    if report:
        session.notify_observers(compare_values=True)
        session.show_notice("\n\n".join(report))


def _run_cells(above: list[CodeCell], originals: list[CodeCell], saved_at: float) -> list[str]:
    """Run each lesson cell that is not current, and the learner's cells below the first such. Return a report."""
    above = [_get_latest_version(cell, saved_at) for cell in above]
    run_count, skipped, notices = 0, [], []
    for cell in lesson.progress(above, "Running the cells above"):
        index = tracker.find_index(cell)
        is_lesson_cell = tracker.is_lesson_cell(index)
        is_catching_up = run_count > 0 or not tracker.executions
        if tracker.is_current(index, cell.source) or not (is_lesson_cell or is_catching_up):
            continue
        error, cell_notices = _run_silently(cell)
        notices += [f"From {cell.label}: {notice}" for notice in cell_notices]
        if error is None:
            run_count += 1
        elif is_lesson_cell:
            summary = (
                f"**Stopped at {cell.label}**, which raised {_format_error(error)}. Fix it, save, and retry."
            )
            return [summary, *_describe_edits(above, originals), *notices]
        else:
            skipped.append(f"- {cell.label}, which raised {_format_error(error)}")
    if not run_count:
        return []
    summary = (
        f"Ran {run_count} of the {len(above)} code cells above, with your saved edits and answers. Their outputs and "
        "widgets were not redrawn; *Run ▸ Run All Above Selected Cell* does that too."
    )
    failures = ["**Skipped these cells of yours:**", "\n".join(skipped)] if skipped else []
    return [summary, *failures, *notices]


def _get_latest_version(cell: CodeCell, saved_at: float) -> CodeCell:
    """A cell that ran after the notebook was saved may hold an edit that the file lacks."""
    execution = None if (index := tracker.find_index(cell)) is None else tracker.executions.get(index)
    return execution.cell if execution and execution.timestamp > saved_at else cell


def _run_silently(cell: CodeCell) -> tuple[Exception | None, list[str]]:
    """Run `cell`, and display none of its output but notices. Return its exception and the tracker's notices."""
    error, succeeded = None, False
    tracker.start_cell(cell)
    try:
        with capture_output() as captured:
            exec(cells.to_python(cell.source), tracker.namespace)
        succeeded = True
    except Exception as raised:  # a learner's code can fail in any way
        error = raised
    finally:
        pyplot.close("all")
        notices = tracker.finish_cell(cell, succeeded)
    for output in captured.outputs:
        if output.metadata == session.NOTICE_METADATA:
            output.display()
    return error, notices


def _describe_edits(above: list[CodeCell], originals: list[CodeCell]) -> list[str]:
    """Give the original text of each lesson cell that the learner edited or deleted."""
    sources = {cell.source for cell in above}
    blocks = [
        f"```python\n{cell.source}\n```"
        for cell in originals
        if not cell.is_exercise and cell.source not in sources
    ]
    heading = "<details><summary>The lesson's version of each cell above that you edited or deleted</summary>"
    return [heading, *blocks, "</details>"] if blocks else []


def _format_error(error: Exception) -> str:
    return f"`{type(error).__name__}: {' '.join(str(error).replace('`', '').split())[:200]}`"


def _read_cells_above(path: Path, command: str) -> list[CodeCell] | None:
    """Return the code cells above `command`, other resume lines excepted, or None if the notebook lacks it."""
    code_cells = cells.read_code_cells(path)
    for index, cell in enumerate(code_cells):
        if cell.source.partition("#")[0].split() == command.split():
            return [above for above in code_cells[:index] if not above.source.startswith(RESUME_COMMAND)]
    return None


def _find_saved_notebook(original_path: Path) -> Path:
    """Return the notebook that JupyterLab or VS Code names, or else the one with the lesson's file name."""
    session_path = tracker.namespace.get("__session__") or tracker.namespace.get("__vsc_ipynb_file__") or ""
    candidates = [Path(Path(session_path).name), Path(original_path.name)]
    return next((path for path in candidates if path.suffix == ".ipynb" and path.is_file()), original_path)
