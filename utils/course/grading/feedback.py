"""A student's feedback page: all their work and their marks, with nothing of the hidden tests."""

import html
import re
from collections.abc import Iterator
from urllib.parse import quote

from utils.course.grading.assignment import Assignment
from utils.course.grading.sheet import MARKED, WRITTEN_PREFIX, Row
from utils.course.grading.submissions import Submission
from utils.course.workspace import Cell

OUTCOMES = {
    "": "The tests pass.",
    "AssertionError": "It runs, but does not give the right result on the test inputs.",
    "NotImplementedError": "It still raises NotImplementedError.",
    "CellTimeoutError": "It exceeded the time limit.",
    "KeyboardInterrupt": "It exceeded the time limit.",
}
STYLE = (
    "body{font-family:sans-serif;max-width:50em;margin:auto;padding:1em}img{max-width:100%}"
    "pre,samp,blockquote{display:block;white-space:pre-wrap;overflow-wrap:anywhere;margin:.6em 0;padding:.5em}"
    "pre{background:#eee}samp{max-height:30em;overflow:auto}blockquote{border-left:3px solid #0072b2}"
)
INLINE_IMAGE = re.compile(r"data:image/\w+;base64,[\w+/=]+")


def render_page(name: str, row: Row, assignment: Assignment, submission: Submission, errors: Row) -> bytes:
    """Return the HTML page for assignment `name`. Of a failed test, it gives only the exception's name."""
    title = f"{name}: {submission.student}"
    parts = [_render_text("h1", title), _render_text("p", row["comment"])]
    if row["status"] != MARKED:
        parts.append(_render_text("p", f"{row['status'].capitalize()}. {' '.join(submission.notes)}"))
    for task, cells in assignment.split_sections(submission.cells).items():
        if points := (assignment.tasks | assignment.written).get(task):
            mark = row[task if task in assignment.tasks else WRITTEN_PREFIX + task]
            score = f"{mark} of {points:g}" if mark else "not yet marked"
            parts.append(_render_text("h2", f"{task}: {score}"))
        if task in errors:
            parts.append(_render_text("p", OUTCOMES.get(errors[task], f"It raised {errors[task][:40]}.")))
        parts += [part for cell in cells for part in _render_cell(cell)]
    parts += [_render_text("h2", f"{key.title()}: {row[key]}") for key in ("adjustment", "total") if row[key]]
    head = f'<!doctype html><meta charset="utf-8">{_render_text("title", title)}<style>{STYLE}</style>'
    return "\n".join([head, *parts]).encode(errors="replace")


def _render_cell(cell: Cell) -> Iterator[str]:
    """Yield the source, images and saved outputs of `cell`. Text is escaped, and HTML output is not used."""
    source = INLINE_IMAGE.sub("image", cell["source"])
    yield _render_text("pre" if cell["cell_type"] == "code" else "blockquote", source)
    yield from map(_render_image, INLINE_IMAGE.findall(cell["source"]))
    outputs = [
        output.get("data") or {"text/plain": output.get("text") or output.get("ename", "")}
        for output in cell.get("outputs") or []
    ]
    for bundle in [*(cell.get("attachments") or {}).values(), *outputs]:
        if mime_type := next((key for key in bundle if key.startswith("image/")), None):
            content = "".join(bundle[mime_type])
            encoded = f",{quote(content)}" if content.lstrip().startswith("<") else f";base64,{content}"
            yield _render_image(f"data:{mime_type}{encoded}")
        else:
            yield _render_text("samp", "".join(bundle.get("text/plain", "")))


def _render_image(uri: str) -> str:
    return f'<img alt="Image from the notebook" src="{html.escape(uri)}">'


def _render_text(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(text)}</{tag}>" if text else ""
