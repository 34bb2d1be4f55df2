"""Find each student's notebook, under any file name, and check its student id and its edition."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from utils.course.grading.assignment import Assignment, get_grade_id
from utils.course.workspace import Cell, parse_cells

MAX_SIZE_MB = 100
MTIME_TOLERANCE_SECONDS = 2  # for files that were copied or unzipped together
TYPED_ID = re.compile(r"""^STUDENT_ID\s*=\s*[^\w\s]?([^"'”’#\n]*)""", re.MULTILINE)


@dataclass
class Submission:
    """A student's notebook, if one is readable. `data_id` is the id that seeds the data for grading."""

    student: str
    data_id: str
    is_handed_in: bool = False
    is_other_edition: bool = False
    path: Path | None = None
    cells: list[Cell] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def list_modules(self) -> list[Path]:
        """Return the Python files beside the notebook, which it may import."""
        return sorted(self.path.parent.glob("*.py")) if self.path else []


def collect_submissions(directory: Path, name: str, assignment: Assignment) -> list[Submission]:
    """Return a submission of assignment `name` for each student's subdirectory of `directory`."""
    paths = [path for path in sorted(directory.glob("*/")) if not _is_system_file(path.name)]
    submissions = [_find_latest(path, name, assignment) for path in paths]
    for submission in submissions:
        _check_edition(submission, assignment)
        code = "\n".join(cell["source"] for cell in submission.cells if cell["cell_type"] == "code")
        typed_id = "".join(TYPED_ID.findall(code)[-1:]).strip()
        if submission.is_other_edition or typed_id.casefold() in ("", submission.student.casefold()):
            continue
        if typed_id.casefold() in (path.name.casefold() for path in paths):
            submission.notes.append(f"Typed the id of {typed_id}, so was marked on their own data.")
        else:  # a typing error: the answers are right or wrong for the data of the typed id
            submission.data_id = typed_id
            submission.notes.append(f"Typed the id '{typed_id[:40]}', and was marked on the data of that id.")
    return submissions


def _check_edition(submission: Submission, assignment: Assignment) -> None:
    """Compare the ids and checksums that nbgrader stored in the cells on release. Editing a cell changes neither."""
    expected, actual = (
        {get_grade_id(c): c["metadata"]["nbgrader"].get("checksum") for c in cells if get_grade_id(c)}
        for cells in (assignment.released, submission.cells)
    )
    changed = [name for name, checksum in actual.items() if checksum and checksum != expected.get(name)]
    if len(actual.keys() - expected) > len(actual) / 2:
        submission.is_other_edition = True
        submission.notes.append("It answers another edition of the assignment, so it was not run.")
    elif changed:
        submission.notes.append(f"It was released with another edition of these cells: {', '.join(changed)}.")
    elif submission.cells and not actual:
        submission.notes.append("It has no nbgrader metadata, so check that it answers this edition.")


def _find_latest(directory: Path, name: str, assignment: Assignment) -> Submission:
    """Choose the newest notebook that holds any work and, of those saved together, the highest ``(number)``."""
    submission = Submission(directory.name, directory.name)
    grade_ids = set(assignment.released_ids.values()) - {""}
    notebooks, unreadable = {}, []
    for path in sorted(directory.rglob("*")):
        relative_path = path.relative_to(directory)
        if path.is_dir() or any(map(_is_system_file, relative_path.parts)):
            continue
        cells, has_name = _read_cells(path), name.casefold() in str(relative_path).casefold()
        if cells and (has_name or len(grade_ids & set(map(get_grade_id, cells))) > len(grade_ids) / 2):
            notebooks[path] = cells
        elif has_name:
            unreadable.append(relative_path.as_posix())
    submission.is_handed_in = bool(notebooks or unreadable)
    if damaged := [filename for filename in unreadable if ".ipynb" in filename.lower() or not notebooks]:
        submission.notes.append(f"Not a readable notebook of under {MAX_SIZE_MB} MB: {', '.join(damaged)}.")
    if notebooks:
        edited = [path for path, cells in notebooks.items() if any(assignment.split_sections(cells).values())]
        mtimes = {path: path.stat().st_mtime for path in edited or notebooks}
        newest = [path for path in mtimes if mtimes[path] > max(mtimes.values()) - MTIME_TOLERANCE_SECONDS]
        submission.path = max(newest, key=lambda p: ([*map(int, re.findall(r"\d+", p.stem))], mtimes[p]))
        submission.cells = notebooks[submission.path]
    if (count := len(notebooks)) > 1:
        submission.notes.append(f"Handed in {count} notebooks; the latest with work in it was marked.")
    return submission


def _read_cells(path: Path) -> list[Cell]:
    try:  # browsers and mail clients append .json or .txt to the name
        is_notebook = ".ipynb" in path.name.lower() and path.stat().st_size < MAX_SIZE_MB * 1e6
        return parse_cells(path.read_bytes()) if is_notebook else []
    except OSError:
        return []


def _is_system_file(name: str) -> bool:
    return name.startswith((".", "__")) or name.lower() in ("thumbs.db", "desktop.ini")
