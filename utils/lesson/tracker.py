"""Track which of a lesson's cells have run in this kernel, and which are out of date."""

import difflib
import inspect
import time
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from utils.course import workspace
from utils.lesson import cells
from utils.lesson.cells import RESUME_COMMAND, CodeCell
from utils.lesson.fingerprint import Memo, compute_fingerprint

MIN_SIMILARITY = 0.7


class Execution(NamedTuple):
    """The latest run of a cell."""

    cell: CodeCell
    timestamp: float


class CellTracker:
    """The state of one lesson in one kernel. It reads `namespace`, and never changes it.

    A *lesson cell* is a code cell of the original notebook that is not an exercise. Every other cell is the
    learner's. Staleness follows cell order: a lesson cell that runs with new text makes those below it stale.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.cells: list[CodeCell] = []
        self.executions: dict[int, Execution] = {}
        self.stale: set[int] = set()
        # For each lesson variable that a learner's cell has changed: its fingerprint before that.
        self.modified: dict[str, Hashable] = {}
        # For each variable that another cell reads: the lesson cell that last assigned it.
        self.defining_cells: dict[str, int] = {}
        self.current_index: int | None = None
        self.is_resuming = False
        self._shared_names: set[str] = set()
        self._snapshot: dict[str, Hashable] = {}
        self._has_cell_ids = False

    def open_lesson(self, name: str) -> None:
        """Start to track the lesson with the short name `name`, unless one is tracked already."""
        if not self.cells:
            code_cells = cells.read_code_cells(workspace.list_lessons()[name])
            self.cells = [cell for cell in code_cells if not cell.source.startswith(RESUME_COMMAND)]
            self._shared_names = {name for cell in self.cells for name in cells.find_read_names(cell.source)}

    def find_index(self, cell: CodeCell) -> int | None:
        """Return the index of the original of `cell`, or None for a cell that the learner added."""
        ids = [original.id for original in self.cells]
        if cell.id in ids:
            return ids.index(cell.id)
        # A pasted cell has a new id, and some front ends send none, so compare the text.
        exercise_names = workspace.CHECK_CALL.findall(cell.source)[-1:]
        scores = [
            float(original.source == cell.source)
            or float(bool(exercise_names) and workspace.CHECK_CALL.findall(original.source) == exercise_names)
            or (0 if self._has_cell_ids else _measure_similarity(original.source, cell.source))
            for original in self.cells
        ]
        best = [index for index, score in enumerate(scores) if score == max(scores) >= MIN_SIMILARITY]
        if not best and not self._has_cell_ids:
            # A rewritten cell is the next one that is due to run, if it assigns the same variables.
            pending = sorted(set(filter(self.is_lesson_cell, range(len(ids)))) - self.executions.keys())
            assigned = cells.find_assigned_names(cell.source)
            best = [
                index
                for index in pending[:1]
                if assigned & cells.find_assigned_names(self.cells[index].source)
            ]
        return min(best, key=self.executions.__contains__, default=None)

    def is_lesson_cell(self, index: int | None) -> bool:
        return index is not None and not self.cells[index].is_exercise

    def is_current(self, index: int | None, source: str) -> bool:
        """Return whether cell `index` last ran with `source`, and has not become stale since."""
        if index not in self.executions or index in self.stale:
            return False
        return self.executions[index].cell.source == source

    def start_cell(self, cell: CodeCell) -> None:
        """Call before `cell` runs."""
        self._has_cell_ids |= not self.is_resuming and any(cell.id == original.id for original in self.cells)
        self.current_index = self.find_index(cell)
        self._snapshot = (
            {} if self.is_lesson_cell(self.current_index) else self.take_snapshot(self.defining_cells)
        )

    def finish_cell(self, cell: CodeCell, succeeded: bool) -> list[str]:
        """Call after `cell` has run. Return the notices to show under it, as Markdown."""
        index, self.current_index = self.current_index, None
        problem = self.describe_stale_inputs(index, cells.find_read_names(cell.source))
        notices = [f"**This output may be out of date.** {problem}"] if problem else []
        if index is None or self.cells[index].is_exercise:
            return notices + self._record_learner_cell()
        previous = self.executions[index].cell if index in self.executions else self.cells[index]
        if cell.source != previous.source:
            self.stale |= {other for other in self.executions if other > index}
        self.executions[index] = Execution(cell, time.time())
        (self.stale.add if problem or not succeeded else self.stale.discard)(index)
        if succeeded:
            for name in cells.find_assigned_names(cell.source) & self._shared_names:
                self.defining_cells[name] = index
                self.modified.pop(name, None)
        return notices

    def describe_stale_inputs(self, index: int | None, names: Iterable[str]) -> str:
        """Return why code at cell `index` that reads `names` cannot be trusted, with the remedy; or else ""."""
        if index is not None and (
            modified := self.modified.keys() & cells.add_function_globals(names, self.namespace)
        ):
            return f"A cell of yours changed {format_names(modified)}. {self._describe_restore(modified)}"
        if above := [other for other in self.stale if index is not None and other < index]:
            return (
                f"Cells above are out of date, starting at {self.executions[min(above)].cell.label}. Select this cell, "
                "choose *Run ▸ Run All Above Selected Cell*, and then run it again."
            )
        return ""

    def _record_learner_cell(self) -> list[str]:
        after = self.take_snapshot(self._snapshot)
        changed = {name for name, before in self._snapshot.items() if after[name] != before}
        originals = {name: self._snapshot[name] for name in changed} | self.modified
        self.modified = {
            name: original for name, original in originals.items() if after.get(name) != original
        }
        if not (changed := changed & self.modified.keys()):
            return []
        return [
            f"**This cell changed the lesson's {format_names(changed)}.** If you did not mean to, use another name or "
            f"a `.copy()`. {self._describe_restore(changed)}"
        ]

    def _describe_restore(self, names: Iterable[str]) -> str:
        cell = self.executions[min(self.defining_cells[name] for name in names)].cell
        return f"To restore the lesson's value, select {cell.label} and choose *Run ▸ Run Selected Cell and All Below*."

    def take_snapshot(self, names: Iterable[str]) -> dict[str, Hashable]:
        """Fingerprint each variable. A function counts by its code, and not by the globals that it reads."""
        memo: Memo = {}
        values = {name: self.namespace.get(name) for name in names}
        return {
            name: inspect.unwrap(value).__code__
            if inspect.isfunction(value)
            else compute_fingerprint(value, memo)
            for name, value in values.items()
        }


def identify_lesson(setup_source: str) -> str | None:
    """Return the short name of the lesson whose set-up cell has the same `exercises` import as `setup_source`."""
    imports = {line for line in setup_source.splitlines() if line.startswith("from utils.exercises import")}
    for name, path in workspace.list_lessons().items():
        if imports and any(imports & set(cell.source.splitlines()) for cell in cells.read_code_cells(path)):
            return name
    return None


def format_names(names: Iterable[str], max_count: int = 4) -> str:
    """Format the first `max_count` of `names` as Markdown code.

    >>> format_names("cab", max_count=2)
    '`a`, `b` and 1 more'
    """
    names = sorted(names)
    suffix = f" and {len(names) - max_count} more" if len(names) > max_count else ""
    return ", ".join(f"`{name}`" for name in names[:max_count]) + suffix


def _measure_similarity(first: str, second: str) -> float:
    matcher = difflib.SequenceMatcher(a=first, b=second, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= MIN_SIMILARITY else 0
