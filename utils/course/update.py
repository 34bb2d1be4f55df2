"""``workbook update``: bring a workspace up to the installed edition, keeping the learner's work."""

import datetime
import itertools
from collections.abc import Iterator
from pathlib import Path

lazy import filelock

from utils.course import merge, workspace
from utils.course.renames import load_renames, resolve_collisions
from utils.course.workspace import Workspace, get_short_name, parse_cells
from utils.files import write_file_atomically

BACKUP_DIRECTORY = "earlier"
LOCK_FILENAME = ".workbook.lock"


def update_workspace(directory: Path) -> Iterator[str]:
    """Back up and replace each outdated file in `directory`, and yield lines of a report.

    Every write is atomic, and a later run continues from wherever this one stopped.
    """
    with filelock.FileLock(directory / LOCK_FILENAME):
        space, backup_directory = Workspace(directory), _get_backup_directory(directory)
        if copied_names := space.copy_missing_files():
            yield f"New files: {len(copied_names)}."
        for name in space.list_outdated_files():
            original = workspace.list_original_files()[name].read_bytes()
            content, summary = _merge_file(space, name, original)
            _replace_file(directory, name, content, backup_directory)
            space.copied_from[name] = workspace.hash_bytes(original)
            space.save_record()
            if summary:
                yield f"{name}: {summary}"
        yield from _move_answers(directory, backup_directory)
    if backup_directory.exists():
        yield f"Your lessons are up to date. Each file that was replaced is kept as it was, in {backup_directory}."
        yield "If JupyterLab has one of them open, close its tab without saving, and open it again."
    else:
        yield f"{directory} is up to date."


def _merge_file(space: Workspace, name: str, original: bytes) -> tuple[bytes, str]:
    """Return the new content of file `name`, and a summary of the work that it keeps."""
    if not name.endswith(".ipynb"):
        return original, ""
    if not (cells := parse_cells((space.directory / name).read_bytes())):
        return original, "yours could not be read as a notebook, so nothing was carried over"
    origin = space.find_origin(name)
    renames, base = load_renames(get_short_name(name)), space.editions[name].get(origin, {})
    renames = {old: new for old, new in renames.items() if old not in space.retired_names.get(origin, [])}
    cells, counts = merge.merge_cells(cells, base, parse_cells(original), renames)
    summary = "; ".join(f"{kind}: {count}" for kind, count in counts.items())
    return merge.serialize_notebook(original, cells) if counts else original, summary


def _move_answers(directory: Path, backup_directory: Path) -> Iterator[str]:
    """Move each answer that is kept as text to its exercise in the same chapter, unless that is answered."""
    originals = workspace.list_original_files(workspace.NOTEBOOK_PATTERNS)
    names = [name for name in originals if (directory / name).is_file()]
    notebooks = {name: parse_cells((directory / name).read_bytes()) for name in names}
    stubs = {
        (get_short_name(name)[:2], exercise): (name, cell)
        for name in notebooks
        for cell in parse_cells(originals[name].read_bytes())
        for exercise in workspace.find_exercise_names(cell)
    }
    for name, cells in notebooks.items():
        for cell in cells:
            match = merge.UNPLACED_ANSWER.fullmatch(cell["source"])
            if not match or (key := (get_short_name(name)[:2], match[1])) not in stubs:
                continue
            target_name, stub = stubs[key]
            renames = load_renames(get_short_name(name)) | load_renames(get_short_name(target_name))
            answer = merge.fill_exercise(stub, match[3], resolve_collisions(renames, [match[3]], []))
            sources = stub["source"], answer["source"]  # the second, after an interrupted run
            if target := next((c for c in notebooks[target_name] if c["source"] in sources), None):
                target |= answer | {"id": target.get("id", stub["id"])}
                note = f"Your answer to `{match[1]}` has moved with its exercise to `{target_name}`."
                cell["source"] = note
                for changed in (target_name, name):  # in this order, so that the answer is always in one
                    content = merge.serialize_notebook((directory / changed).read_bytes(), notebooks[changed])
                    _replace_file(directory, changed, content, backup_directory)
                yield f"{name}: {note}"


def _replace_file(directory: Path, name: str, content: bytes, backup_directory: Path) -> None:
    if (previous := (directory / name).read_bytes()) != content:
        if not (backup_directory / name).exists():
            write_file_atomically(backup_directory / name, previous)
        write_file_atomically(directory / name, content)


def _get_backup_directory(directory: Path) -> Path:
    today = datetime.date.today().isoformat()
    names = itertools.chain([today], (f"{today}_{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := directory / BACKUP_DIRECTORY / name).exists())
