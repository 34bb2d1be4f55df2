"""Set up a kernel for a lesson, and observe its cells through IPython's events."""

import sys
from pathlib import Path
from typing import Protocol

import matplotlib
from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult
from IPython.display import Markdown, display

from utils.course.workspace import Workspace
from utils.lesson.cells import RESUME_COMMAND, CodeCell
from utils.lesson.error_hints import get_error_hint
from utils.lesson.fingerprint import Memo
from utils.lesson.interrupts import install_interrupt_filter
from utils.lesson.progress_bar import progress_bar
from utils.lesson.style import STYLE
from utils.lesson.tracker import CellTracker, identify_lesson

# Output with this metadata is shown even when the resume line runs its cell.
NOTICE_METADATA = {"workbook": "notice"}


class CellObserver(Protocol):
    """Output that stays on the page, and depends on the notebook's variables."""

    def check_inputs(self, memo: Memo | None) -> None:
        """Mark the output if it is stale. Compare fingerprints only if `memo` is given."""


tracker = CellTracker(getattr(get_ipython(), "user_ns", vars(sys.modules["__main__"])))
observers: list[CellObserver] = []


def setup() -> None:
    """Apply the workbook's figure style and, in a notebook, start to report cells that are out of date.

    Examples
    --------
    >>> with matplotlib.rc_context():
    ...     setup()
    ...     matplotlib.rcParams["figure.dpi"]
    100.0
    """
    if (shell := get_ipython()) is not None:
        shell.run_line_magic("matplotlib", "inline")
        shell.events.register("pre_run_cell", _on_cell_start)  # IPython ignores a second registration
        shell.events.register("post_run_cell", _on_cell_end)
        if (workspace := Workspace.find_enclosing(Path())) and workspace.list_outdated_files():
            show_notice(f"**{workspace.format_update_notice()}**")
        install_interrupt_filter()
    matplotlib.rcParams.update(STYLE)


def show_notice(markdown: str) -> None:
    """Display `markdown` under the running cell."""
    display(Markdown(markdown), metadata=NOTICE_METADATA)


def notify_observers(compare_values: bool) -> None:
    memo: Memo | None = {} if compare_values else None
    for observer in observers:
        observer.check_inputs(memo)


def _to_cell(info: ExecutionInfo) -> CodeCell | None:
    source = (info.raw_cell or "").strip()
    return CodeCell(info.cell_id or "", source) if source and not source.startswith(RESUME_COMMAND) else None


def _on_cell_start(info: ExecutionInfo) -> None:
    if cell := _to_cell(info):
        tracker.start_cell(cell)
    progress_bar.start()


def _on_cell_end(result: ExecutionResult | None) -> None:
    progress_bar.stop()
    if result is None or result.info is None or not (cell := _to_cell(result.info)):
        return
    if not tracker.cells and (lesson_name := identify_lesson(cell.source)):
        tracker.open_lesson(lesson_name)
        tracker.start_cell(cell)  # the set-up cell began before its handlers were registered
    if (error := result.error_before_exec or result.error_in_exec) and (hint := get_error_hint(error)):
        display(Markdown(f"**What to try.** {hint}"))
    if result.error_before_exec:
        return
    # An unedited lesson cell's first run changes nothing that a widget reads, so fingerprinting is skipped.
    index = tracker.current_index
    is_first_run = (
        index is not None and index not in tracker.executions and tracker.cells[index].source == cell.source
    )
    for notice in tracker.finish_cell(cell, result.success):
        show_notice(notice)
    notify_observers(compare_values=not is_first_run)
