"""An assignment's structure, and the repair of a submission whose cells were pasted, split, deleted or moved."""

import re
from typing import NamedTuple

from utils.course.workspace import Cell, make_code_cell
from utils.lesson.cells import find_assigned_names, is_valid_python

DATA = "data"  # the grade id of the locked cell that creates the student's data
TEST_SUFFIX = "_test"  # task NAME is tested by the cell NAME_test


class Step(NamedTuple):
    """A cell of the student's code or, if `code` is None, the position of the test of `task`."""

    task: str | None
    code: str | None


def get_grade_id(cell: Cell) -> str:
    """Return nbgrader's id of `cell`, which JupyterLab repeats in any copy or part of it."""
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))


class Assignment:
    """An assignment, from its `released` cells and its `source` cells, which hold solutions and hidden tests."""

    def __init__(self, released: list[Cell], source: list[Cell]) -> None:
        self.released = released
        self.released_ids = {cell["source"].strip(): get_grade_id(cell) for cell in released}
        cells = {get_grade_id(cell): cell for cell in source if get_grade_id(cell)}
        points = {name: cell["metadata"]["nbgrader"].get("points") for name, cell in cells.items()}
        tests = [name for name in cells if name.endswith(TEST_SUFFIX)]
        self.tasks = {name.removesuffix(TEST_SUFFIX): points[name] for name in tests}
        self.written = {name: n for name, n in points.items() if n and cells[name]["cell_type"] == "markdown"}
        self._tested_names = {
            task: find_assigned_names(cells[task]["source"])
            & set(re.findall(r"\w+", cells[task + TEST_SUFFIX]["source"]))
            for task in self.tasks
        }

    def split_sections(self, cells: list[Cell]) -> dict[str, list[Cell]]:
        """Return the student's own cells from each question to the next, and under "" those before the first."""
        sections: dict[str, list[Cell]] = {"": []}
        questions: dict[str | None, str] = {}
        prompt = None  # the last Markdown cell above an answer cell
        for cell in self.released:
            if (name := get_grade_id(cell)) in self.tasks | self.written:
                sections[name] = []
                questions |= {prompt["source"].strip(): name, prompt.get("id", ""): name} if prompt else {}
            prompt = cell if cell["cell_type"] == "markdown" and name not in self.written else None
        starts = [questions.get(cell["source"].strip()) or questions.get(cell.get("id")) for cell in cells]
        current, unstarted = "", sections.keys() - {"", *starts}  # these have lost their question
        for cell, start in zip(cells, starts, strict=True):
            name = get_grade_id(cell)
            current = start or (name if name in unstarted else current)
            unstarted.discard(name)
            if cell["source"].strip() not in {"", *self.released_ids}:
                sections[current].append(cell)
        return sections

    def extract_steps(self, cells: list[Cell]) -> list[Step]:
        """Return the student's code in order, each cell with the task that it answers, if any."""
        steps = []
        for name, code in _join_split_cells(cells):
            if code.strip() in self.released_ids:
                name = self.released_ids[code.strip()]
            elif code.strip():
                assigned = find_assigned_names(code)
                defined = (task for task, names in self._tested_names.items() if names & assigned)
                steps.append(Step(name if name in (DATA, *self.tasks) else next(defined, None), code))
            if name.endswith(TEST_SUFFIX) and name.removesuffix(TEST_SUFFIX) in self.tasks:
                steps.append(Step(name.removesuffix(TEST_SUFFIX), None))
        return steps

    def build_notebooks(self, cells: list[Cell]) -> list[list[Cell]]:
        """Return cells for nbgrader in the student's order and, if that differs, in the assignment's order."""
        steps, locked = self.extract_steps(cells), {get_grade_id(cell): cell for cell in self.released}
        notebooks = []
        for ordered in dict.fromkeys([self._order_as_submitted(steps), self._order_by_task(steps)]):
            setup, body = [make_code_cell('STUDENT_ID = ""')], list[Cell]()
            for task, code in ordered:
                cell = make_code_cell(code) if code else locked[f"{task}{TEST_SUFFIX}"]
                (setup if task == DATA else body).append(cell)
            # The locked data cell runs after any edited version of it.
            notebooks.append([c | {"id": f"cell-{i}"} for i, c in enumerate([*setup, locked[DATA], *body])])
        return notebooks

    def _order_as_submitted(self, steps: list[Step]) -> tuple[Step, ...]:
        """Keep each test at its first position after an answer, or else put it after the task's last cell."""
        test_indices = {}
        for task in self.tasks:
            answers = [index for index, step in enumerate(steps) if step.task == task and step.code]
            first_answer = min(answers, default=-1)
            tests = [i for i, step in enumerate(steps) if step == (task, None) and i > first_answer]
            test_indices[task] = min(tests, default=max(answers, default=len(steps) - 1))
        ordered = []
        for index, step in enumerate(steps[: max(test_indices.values()) + 1]):
            ordered += [step] if step.code else []
            ordered += [Step(task, None) for task in self.tasks if test_indices[task] == index]
        return tuple(ordered) or self._order_by_task(steps)

    def _order_by_task(self, steps: list[Step]) -> tuple[Step, ...]:
        """Group cells by task. A cell with no task joins the next that has one, as helpers precede their use."""
        groups: dict[str, list[Step]] = {task: [] for task in (DATA, *self.tasks)}
        pending = []
        for step in steps:
            pending += [step] if step.code else []
            if step.task:
                groups[step.task] += pending
                pending = []
        return (*groups[DATA], *(step for task in self.tasks for step in [*groups[task], Step(task, None)]))


def _join_split_cells(cells: list[Cell]) -> list[tuple[str, str]]:
    """Return the grade id and source of each code cell, joining those that were split within a statement."""
    joined: list[tuple[str, str]] = []
    for name, code in ((get_grade_id(cell), cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        previous = joined[-1][1] if joined and name in (joined[-1][0], "") else ""
        is_indented = code.lstrip("\n")[:1].isspace()
        is_split = previous and (is_indented or not (is_valid_python(previous) and is_valid_python(code)))
        if is_split and is_valid_python(f"{previous}\n{code}"):
            joined[-1] = (joined[-1][0], f"{previous}\n{code}")
        else:
            joined.append((name, code))
    return joined
