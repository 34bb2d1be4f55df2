"""``workbook mark``: grade a class with nbgrader, and write the mark sheet and the feedback pages."""

import functools
import importlib.util
import json
import os
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib

from utils import __version__
from utils.course.grading import feedback, sheet
from utils.course.grading.autograding import Autograder
from utils.course.grading.sheet import State
from utils.course.grading.submissions import Submission, collect_submissions
from utils.course.workspace import hash_bytes
from utils.files import write_file_atomically
lazy from utils.wells import sources


def mark_assignment(course_directory: Path, name: str) -> None:
    """Grade each new or changed submission of assignment `name`, and update ``marks/<name>``."""
    _check_course(course_directory, name)
    output_directory, submitted = course_directory / "marks" / name, course_directory / "submitted"
    sheet_path = output_directory / "marks.csv"
    sheet.read_rows(sheet_path)  # fail before grading if it is unreadable
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        autograder = Autograder(course_directory, name, Path(temporary_directory))
        submissions = collect_submissions(submitted, name, assignment := autograder.assignment)
        paths = [output_directory / "autograded" / f"{entry.student}.json" for entry in submissions]
        with ThreadPoolExecutor(min(joblib.cpu_count(), os.process_cpu_count() or 1)) as pool:
            results = pool.map(functools.partial(_grade_submission, autograder), submissions, paths)
            states = dict(zip(paths, results, strict=True))
    # Read again, since the instructor may have saved the sheet during grading.
    previous_rows, rows = sheet.read_rows(sheet_path), []
    for submission, (path, state) in zip(submissions, list(states.items()), strict=True):
        row = sheet.pop_row(previous_rows, submission.student, [entry.student for entry in submissions])
        if submission.is_other_edition and row.get("status") == sheet.MARKED:
            rows.append(row | {"notes": " ".join([*submission.notes, "Its earlier marks are kept."])})
            del states[path]
            continue
        rows.append(row := sheet.build_row(assignment, submission, state, row))
        page = feedback.render_page(name, row, assignment, submission, state["errors"])
        write_file_atomically(output_directory / "feedback" / f"{submission.student}.html", page)
    for row in previous_rows:
        status = row.get("status") or sheet.MISSING
        rows.append(row | {"status": status, "notes": "Has no folder in submitted."})
    sheet.write_rows(sheet_path, rows)
    for path, state in states.items():
        write_file_atomically(path, json.dumps(state).encode())
    for path in filter(Path.is_file, sorted(submitted.glob("[!.]*"))):
        print(f"submitted/{path.name} was skipped: move it into its student's folder.")
    if count := sum(submission.is_other_edition for submission in submissions):
        print(f"Not run, because they answer another edition of source/{name}: {count}.")
    counts = Counter(row["status"] for row in rows)
    print(", ".join(f"{count} {status}" for status, count in counts.items()) + f". See {sheet_path}.")


def _check_course(directory: Path, name: str) -> None:
    notebooks = {p.stem: p for p in sorted(directory.glob("source/*/*.ipynb")) if p.stem == p.parent.name}
    if not notebooks:
        raise FileNotFoundError("Run this in the assignments' folder: in a clone, chapters/assignments.")
    if name not in notebooks:
        raise FileNotFoundError(f"There is no assignment '{name}'. There are: {', '.join(notebooks)}.")
    if not any(directory.glob("submitted/*/")):
        raise FileNotFoundError(f"Put each student's notebook in submitted/<student id>/{name}/ first.")
    if not importlib.util.find_spec("nbgrader"):
        raise OSError(f"Marking needs nbgrader, the extra 'teach': uv run --extra teach workbook mark {name}")
    if b"coursework.load_real_wells(" in notebooks[name].read_bytes():
        try:
            sources.fetch_role("training")
        except OSError as error:
            raise OSError(f"Nothing was marked: '{name}' needs the real training wells. {error}") from None


def _grade_submission(autograder: Autograder, submission: Submission, state_path: Path) -> State:
    """Run `submission` unless it is unchanged, and return its state."""
    state = sheet.load_state(state_path, autograder.assignment)
    steps = autograder.assignment.extract_steps(submission.cells)
    modules = [path.read_bytes() for path in submission.list_modules()]
    inputs = [__version__, autograder.source, autograder.cell_timeout, submission.data_id, steps, modules]
    digest = hash_bytes(ascii(inputs).encode())
    if state.get("work") != digest:
        state |= {"work": None, "errors": {}}
        if submission.cells and not submission.is_other_edition:
            try:
                errors, notebook = autograder.grade(submission)
                write_file_atomically(state_path.with_suffix(".ipynb"), notebook)
                state |= {"work": digest, "errors": errors}
                write_file_atomically(state_path, json.dumps(state).encode())
                passed_count = sum(not error for error in errors.values())
                print(f"{submission.student}: {passed_count} of {len(errors)} tasks right", flush=True)
            except OSError as error:
                submission.notes.append(str(error))
    return state
