"""Convert a stored lesson for the web book, whose readers have no kernel."""

import html
import importlib
import json
import re

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify

from utils.course import workspace
from utils.lesson.cells import RESUME_COMMAND

EXERCISES_IMPORT = re.compile(r"^from utils\.exercises import (\w+) as exercises$", re.MULTILINE)
# Calls that only a learner with a kernel can make.
HELP_COMMENT = re.compile(r"^#.*exercises\.\w+\.(hint|solution)\(\).*\n", re.MULTILINE)


def convert_notebook(text: str) -> str:
    notebook = nbformat.reads(text, as_version=4)
    module = EXERCISES_IMPORT.search("\n".join(cell.source for cell in notebook.cells))
    exercises = module and importlib.import_module(f"utils.exercises.{module[1]}")
    notebook.cells = [converted for cell in notebook.cells for converted in _convert_cell(cell, exercises)]
    return json.dumps(notebook)


def _convert_cell(cell, exercises):
    if cell.cell_type == "markdown":
        cell.source = re.sub(r"\]\(([\w./]+\.ipynb|)#([^)]+)\)", _rewrite_section_link, cell.source)
        return [cell]
    if cell.source.startswith(RESUME_COMMAND):
        return []
    cell.metadata["mystnb"] = {"image": {"alt": cell.metadata.get("alt", "")}}
    if "exercise" in cell.metadata.get("tags", []):
        cell.source, cell.outputs = HELP_COMMENT.sub("", cell.source), []
        exercise = getattr(exercises, workspace.find_exercise_names(cell)[0])
        return [cell, _fold_note("Hint", exercise.hint()), _fold_note("Solution", exercise.solution())]
    fallbacks = [
        output.data for output in cell.outputs if output.get("metadata", {}).get("workbook") == "fallback"
    ]
    captions = [fallback["text/plain"] for fallback in fallbacks if "image/png" in fallback]
    return [
        cell,
        *(_make_markdown_cell(f'<p class="workbook-caption">{html.escape(text)}</p>') for text in captions),
    ]


def _rewrite_section_link(link):
    """JupyterLab and the book name a heading's anchor differently."""
    return f"]({link[1]}#{default_slugify(link[2].replace('-', ' '))})"


def _fold_note(title, note):
    body = note.message.removeprefix(f"**{title}.**").strip()
    return _make_markdown_cell(f"<details>\n<summary><b>{title}</b></summary>\n\n{body}\n\n</details>")


def _make_markdown_cell(text):
    return nbformat.v4.new_markdown_cell(text)
