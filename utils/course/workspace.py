"""A learner's workspace: their copy of the lessons, with a record of the edition that each file came from."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from utils.course.renames import load_renames
from utils.files import write_file_atomically

NOTEBOOK_PATTERNS = ("notebooks/*.ipynb", "chapters/0*/*.ipynb")
PATTERNS = (*NOTEBOOK_PATTERNS, "chapters/0*/README.md", "docs/*.md", "docs/images/*")
RECORD_FILENAME = ".workbook.json"
# A record in format 1 lists no cells, so the editions of release 0.1 are stored here.
FORMAT_1_EDITIONS = Path(__file__).with_name("cells_of_format_1.json")
CHECK_CALL = re.compile(r"^exercises\.(\w+)\.check\(", re.MULTILINE)

type Cell = dict[str, Any]
# By cell id: the hash of the cell's source, followed by the name of its exercise if it has one.
type Edition = dict[str, list[str]]


def get_originals_directory() -> Path:
    """Return the root of the installed lessons: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).resolve().parents[1]
    return package / "originals" if (package / "originals").is_dir() else package.parent


def list_original_files(patterns: Iterable[str] = PATTERNS) -> dict[str, Path]:
    """Return each installed file that a workspace contains, by its relative path."""
    root = get_originals_directory()
    paths = [path for pattern in patterns for path in sorted(root.glob(pattern))]
    return {path.relative_to(root).as_posix(): path for path in paths}


def get_short_name(path: str | Path) -> str:
    """Return a notebook's stem, prefixed by its chapter's number if it is in a chapter's directory."""
    path = Path(path)
    return path.stem if path.parent.name == "notebooks" else f"{path.parent.name[:2]}_{path.stem}"


def list_lessons() -> dict[str, Path]:
    """Return each installed notebook except the slides, by its short name."""
    paths = list_original_files(NOTEBOOK_PATTERNS).values()
    return {get_short_name(path): path for path in paths if path.stem != "slides"}


class Workspace:
    """A learner's directory and its record.

    `copied_from` maps each file to the hash of its original. By that hash, `editions` holds a notebook's
    cells and `retired_names` the old names that the edition had already replaced.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        try:
            record = json.loads((directory / RECORD_FILENAME).read_bytes())
            record = {key: dict(value) for key, value in dict(record).items() if key != "format"}
        except FileNotFoundError, ValueError, TypeError:
            record = {}  # notebooks are then identified by their cells
        self.copied_from: dict[str, str] = record.get("copied_from", {})
        self.retired_names: dict[str, list[str]] = record.get("retired_names", {})
        self.editions: dict[str, dict[str, Edition]] = json.loads(FORMAT_1_EDITIONS.read_bytes())
        self.editions |= record.get("editions", {})

    @classmethod
    def find_enclosing(cls, directory: Path) -> Workspace | None:
        """Return the workspace that is or contains `directory`."""
        directory = directory.expanduser().resolve()
        candidates = [directory, *directory.parents]
        return next((cls(path) for path in candidates if (path / RECORD_FILENAME).is_file()), None)

    def copy_missing_files(self) -> list[str]:
        """Copy the originals that the workspace lacks, and return their names."""
        copied_names = []
        for name, original in list_original_files().items():
            content, path = original.read_bytes(), self.directory / name
            digest = hash_bytes(content)
            if not (path.exists() or path.is_symlink()):
                write_file_atomically(path, content)
                copied_names.append(name)
            if path.is_file() and path.read_bytes() == content:
                self.copied_from[name] = digest
            if original.suffix == ".ipynb":
                self.editions.setdefault(name, {})[digest] = build_edition(parse_cells(content))
                self.retired_names[digest] = sorted(load_renames(get_short_name(name)))
        self.save_record()
        return copied_names

    def list_outdated_files(self) -> list[str]:
        """Return the names of the files that are not of the installed edition."""
        originals = list_original_files()
        names = [name for name in originals if (self.directory / name).is_file()]
        return [name for name in names if self.find_origin(name) != hash_bytes(originals[name].read_bytes())]

    def find_origin(self, name: str) -> str:
        """Return the hash of the original that file `name` came from, or an empty string if unknown.

        A notebook's cells override the record: a tab left open during an update can save the old edition again.
        """
        recorded, editions = self.copied_from.get(name, ""), self.editions.get(name, {})
        cells = parse_cells((self.directory / name).read_bytes()) if editions else []
        hashes = {hash_source(cell["source"]) for cell in cells}
        counts = {key: len(hashes & {entry[0] for entry in editions[key].values()}) for key in editions}
        return max([recorded, *counts], key=lambda digest: counts.get(digest, 0))

    def format_update_notice(self) -> str:
        """Return the notice for an outdated workspace, with the exact command to type."""
        command = f'{"uv run " * ("UV" in os.environ)}workbook update "{self.directory.resolve()}"'
        return f"Your lessons are out of date: run `{command}` in a terminal, which keeps your answers."

    def save_record(self) -> None:
        """Write the record, if it has changed."""
        record = {key: getattr(self, key) for key in ("copied_from", "editions", "retired_names")}
        content = json.dumps(record | {"format": 2}, sort_keys=True).encode()
        path = self.directory / RECORD_FILENAME
        if not path.is_file() or path.read_bytes() != content:
            write_file_atomically(path, content)


def parse_cells(notebook: bytes) -> list[Cell]:
    """Return the cells of `notebook`, each with its source as one string; none if it is not valid."""
    try:
        return [
            {"metadata": {}, **cell, "cell_type": cell["cell_type"], "source": "".join(cell["source"])}
            for cell in json.loads(notebook)["cells"]
        ]
    except ValueError, KeyError, TypeError:
        return []


def make_code_cell(source: str) -> Cell:
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "execution_count": None}


def build_edition(cells: list[Cell]) -> Edition:
    """Summarize a lesson's `cells`, so that a learner's changes can be identified later."""
    return {cell["id"]: [hash_source(cell["source"]), *find_exercise_names(cell)] for cell in cells}


def find_exercise_names(cell: Cell) -> list[str]:
    """Return the name of the exercise that `cell` checks, as a list of at most one."""
    return CHECK_CALL.findall(cell["source"])[-1:] if cell["cell_type"] == "code" else []


def hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_source(source: str) -> str:
    return hash_bytes(source.strip().encode(errors="replace"))[:12]
