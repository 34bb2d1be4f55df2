"""The mark sheet. Whatever an instructor types into it is kept, and counted in the total."""

import csv
import io
import json
import math
from pathlib import Path
from typing import Any

from utils.course.grading.assignment import Assignment
from utils.course.grading.submissions import Submission
from utils.files import decode_text, escape_formula, write_file_atomically

MARKED, MISSING, NOT_MARKED = "marked", "nothing handed in", "not marked"
WRITTEN_PREFIX = "written: "

type Row = dict[str, str]
# Stored between runs for each student: "work" is the hash of the graded inputs, "errors" has the exception
# name for each task, "computed" the values computed for the sheet, and each written question its history.
type State = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    """Return the rows of the sheet at `path`, as saved by a spreadsheet in any locale."""
    text = decode_text(path.read_bytes()) if path.exists() else "student"
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, restval="")
    if "student" not in (reader.fieldnames or []):
        raise OSError(f"{path} has no column named 'student'. Restore it, or move the file to start again.")
    return [{name: value for name, value in row.items() if name} for row in reader if row["student"]]


def write_rows(path: Path, rows: list[Row]) -> None:
    """Write `rows` with a byte-order mark, by which Excel recognises UTF-8."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    try:
        write_file_atomically(path, text.getvalue().encode("utf-8-sig", errors="replace"))
    except PermissionError:
        raise OSError(f"{path} is open in another program. Close it and run this again.") from None


def pop_row(rows: list[Row], student: str, all_students: list[str]) -> Row:
    """Remove and return the row of `student`, whose id a spreadsheet may have stripped of leading zeros."""
    student, other_ids = escape_formula(student), set(map(escape_formula, all_students))
    exact = [row for row in rows if row["student"] == student]
    unclaimed, key = [row for row in rows if row["student"] not in other_ids], student.lstrip("'0").casefold()
    matches = exact or [row for row in unclaimed if row["student"].strip().lstrip("'0").casefold() == key]
    return rows.pop(rows.index(matches[0])) if matches else {}


def parse_mark(text: str) -> float:
    """Return the number in `text`, with a decimal point or comma, or NaN.

    >>> parse_mark("2,5"), parse_mark("")
    (2.5, nan)
    """
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def load_state(path: Path, assignment: Assignment) -> State:
    """Return the state stored at `path`. Release 0.2 did not store "computed", so that is reconstructed."""
    state: State = json.loads(path.read_bytes()) if path.exists() else {}
    errors = state.setdefault("errors", {})
    marks = {task: 0 if error else assignment.tasks.get(task, 0) for task, error in errors.items()}
    written = sum(parse_mark(state.get(question, {}).get("mark", "")) for question in assignment.written)
    totals = {"automatic": sum(marks.values()), "total": sum(marks.values()) + written} if marks else {}
    return {"computed": {column: _format_mark(value) for column, value in (marks | totals).items()}} | state


def build_row(assignment: Assignment, submission: Submission, state: State, previous: Row) -> Row:
    """Return the student's new row, keeping what was typed into `previous`, and update `state`."""
    errors, notes, last_computed = state["errors"], list(submission.notes), dict(state["computed"])
    if previous.get("status") == MARKED and not any(map(previous.get, assignment.tasks)):
        previous = previous | {"automatic": "", "total": ""}  # these were for another edition
    status = MARKED if errors else NOT_MARKED if submission.is_handed_in else MISSING
    row = {"student": escape_formula(submission.student), "status": status}

    def fill_cell(column: str, computed: float, minimum: float = 0, maximum: float = 1e6) -> float:
        """Write the typed value if there is one, or else `computed`, and return it if it is in range."""
        typed, text = previous.get(column, ""), _format_mark(computed)
        computed_texts = {text, last_computed.get(column)} - {""}
        is_typed = typed.strip() and _format_mark(parse_mark(typed)) not in computed_texts
        row[column], state["computed"][column] = typed if is_typed else text, text
        if is_typed and not minimum <= parse_mark(typed) <= maximum:
            notes.append(f"The mark in '{column}' is not a number from {minimum:g} to {maximum:g}.")
            return math.nan
        if is_typed and text:
            notes.append(f"Set by hand: {column}, computed as {text}.")
        return parse_mark(row[column])

    marks = [
        fill_cell(task, points * (not errors[task]) if errors else math.nan, maximum=points)
        for task, points in assignment.tasks.items()
    ]
    total = fill_cell("automatic", sum(marks), maximum=sum(assignment.tasks.values()))
    for question, points in assignment.written.items():
        total += fill_cell(WRITTEN_PREFIX + question, math.nan, maximum=points)
    max_total = sum((assignment.tasks | assignment.written).values())
    adjustment = fill_cell("adjustment", math.nan, -max_total, max_total)
    fill_cell("total", total + (adjustment if row["adjustment"] else 0))

    sections = assignment.split_sections(submission.cells)
    unanswered = [task for task in errors if errors[task] and not sections[task]]
    for question in assignment.written if errors else []:
        answer = "\n\n".join(cell["source"].strip() for cell in sections[question])
        unanswered += [] if answer else [question]
        if _has_changed(state.setdefault(question, {}), row[WRITTEN_PREFIX + question], answer):
            notes.append(f"The answer to {question} has changed since you marked it.")
    notes += [f"No answer for: {', '.join(unanswered)}."] if unanswered else []
    filename = escape_formula(submission.path.name) if submission.path else ""
    row |= {"comment": previous.get("comment", ""), "file": filename, "notes": " ".join(notes)}
    return row | {column: value for column, value in previous.items() if column not in row}


def _format_mark(value: float) -> str:
    return "" if math.isnan(value) else f"{value:g}"


def _has_changed(history: dict[str, str], mark: str, answer: str) -> bool:
    """Return whether `answer` differs from the one that was marked: a new `mark` is for the last run's answer."""
    if mark != history.get("mark"):
        history |= {"mark": mark, "marked": history.get("answer", answer)}
    history["answer"] = answer
    return bool(mark) and history["marked"] != answer
