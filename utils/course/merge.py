"""Merge a learner's answers, edits and added cells into a new edition of a notebook."""

import ast
import itertools
import json
import pkgutil
import re
from collections import Counter, defaultdict

from utils.course import workspace
from utils.course.renames import Renames, apply_renames, is_utils_import, parse_code, resolve_collisions
from utils.course.workspace import CHECK_CALL, Cell, Edition, find_exercise_names, hash_source, make_code_cell

type CellIds = list[str | None]  # for each of the learner's cells, the id of a lesson cell, if any

UNPLACED_HEADING = (
    "## Kept from your earlier copy\n\n"
    "The lesson has no place for these any more. That copy is whole, in the folder `earlier`."
)
UNPLACED_ANSWER = re.compile(r"Your answer to `(\w+)`:\n\n(`+)python\n(.*)\n\2", re.DOTALL)


def merge_cells(
    cells: list[Cell], base: Edition, lesson_cells: list[Cell], renames: Renames
) -> tuple[list[Cell], Counter[str]]:
    """Return `lesson_cells` with the learner's work from `cells`, and the count of each kind of work.

    `base` is the edition that `cells` came from. An answer goes to the exercise of the same name. An edit
    stays if the lesson has changed that cell by `renames` at most. Other changed cells are appended as text.
    """
    lesson, current = {cell["id"]: cell for cell in lesson_cells}, workspace.build_edition(lesson_cells)
    exercise_ids = {entry[1]: cell_id for cell_id, entry in current.items() if entry[1:]}
    known = current | base
    origins = _match_cells(cells, known)
    targets = [exercise_ids.get(known[key][1]) if key and known[key][1:] else key for key in origins]
    targets = [target if target in lesson else None for target in targets]
    base_hashes, lesson_hashes = ({key: entry[0] for key, entry in item.items()} for item in (known, current))
    is_changed = [
        hash_source(cell["source"]) not in (base_hashes.get(origin or ""), lesson_hashes.get(target or ""))
        for cell, origin, target in zip(cells, origins, targets, strict=True)
    ]
    inverse_renames = {new: old for old, new in renames.items()}
    code = [(cell["source"], is_changed[index]) for index, cell in enumerate(cells) if _is_code(cell)]
    edited = [source for source, changed in code if changed]
    renames = resolve_collisions(renames, edited, [source for source, changed in code if not changed])
    added: dict[str | None, list[Cell]] = defaultdict(list)
    unplaced, counts = [], Counter[str]()
    for index, cell in itertools.compress(enumerate(cells), is_changed):
        origin, target = origins[index], targets[index]
        source = apply_renames(cell["source"], renames) if _is_code(cell) else cell["source"]
        if origin is None:
            if source.strip():
                anchor = _find_anchor(index, origins, targets, list(lesson))
                added[anchor].append(_add_error_tag(cell | {"source": source}))
                counts["added cells carried over"] += 1
            continue
        base_hash, *exercise = known[origin]
        if target and cell["cell_type"] == (new_cell := lesson[target])["cell_type"]:
            if exercise:
                lesson[target] = fill_exercise(new_cell, cell["source"], renames)
                counts["answers carried over"] += 1
                continue
            new_source = new_cell["source"]
            if base_hash in (lesson_hashes[target], hash_source(apply_renames(new_source, inverse_renames))):
                lesson[target] = _replace_source(new_cell, source) | _get_attachments(cell)
                counts["edits carried over"] += 1
                continue
            if "lesson.setup(" in new_source and (extra := _extract_setup(source, new_source)):
                added[target].append(_add_error_tag(make_code_cell(extra)))
        # An answer stays verbatim, since it is renamed if it moves to another notebook.
        unplaced.append(_quote_cell(cell if exercise else cell | {"source": source}, exercise))
        counts["cells kept at the end"] += 1
    merged = added[None] + [cell for key in lesson for cell in [lesson[key], *added[key]]]
    if unplaced and all(cell["source"] != UNPLACED_HEADING for cell in merged):
        merged.append(_make_markdown(UNPLACED_HEADING))
    return _assign_ids(merged + unplaced, lesson), counts


def fill_exercise(stub: Cell, answer: str, renames: Renames) -> Cell:
    """Return `stub` holding `answer`, whose check receives the context arguments that the stub now passes."""
    source = apply_renames(answer, renames)
    old_call, call, stub_call = map(_find_check_call, (answer, source, stub["source"]))
    if old_call and call and stub_call:
        contexts = [[*map(ast.dump, node.args[1:])] for node in (stub_call, old_call, call)]
        if contexts[0] not in contexts[1:]:
            stub_call.args[:1] = call.args[:1]
            source = source.replace(ast.get_source_segment(source, call) or "", ast.unparse(stub_call))
    return _replace_source(stub, source)


def serialize_notebook(template: bytes, cells: list[Cell]) -> bytes:
    """Return the notebook `template` with its cells replaced by `cells`."""
    cells = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in cells]
    return json.dumps(json.loads(template) | {"cells": cells}, indent=1, sort_keys=True).encode() + b"\n"


def _match_cells(cells: list[Cell], edition: Edition) -> CellIds:
    """Return each cell's id in `edition`. Some editors drop ids, and some repeat them in pasted cells."""
    by_hash = {entry[0]: cell_id for cell_id, entry in edition.items()}
    by_exercise = {entry[1]: cell_id for cell_id, entry in edition.items() if entry[1:]}
    origins: CellIds = [None] * len(cells)
    for candidates in (
        [cell.get("id") for cell in cells],
        [by_hash.get(hash_source(cell["source"])) for cell in cells],
        [by_exercise.get("".join(find_exercise_names(cell))) for cell in cells],
    ):
        for index, cell_id in enumerate(candidates):
            if origins[index] is None and cell_id in edition and cell_id not in origins:
                origins[index] = cell_id
    return origins


def _find_anchor(index: int, origins: CellIds, targets: CellIds, ids: list[str]) -> str | None:
    """Return the id of the lesson cell that added cell `index` follows, or None for the top.

    It stays after its predecessor, or else before its successor, or else after the nearest remaining cell above.
    """
    above = list(itertools.compress(targets[:index], origins[:index]))
    below = list(itertools.compress(targets[index:], origins[index:]))
    if not above:
        return None if below else ids[-1]
    if not above[-1] and below and below[0]:
        return [None, *ids][ids.index(below[0])]
    return next(filter(None, reversed(above)), ids[-1])


def _extract_setup(source: str, lesson_source: str) -> str:
    """Return the statements of an edited set-up cell that the new one lacks, without obsolete imports."""
    lesson_tree, statements = parse_code(lesson_source), []
    imported = {node.asname or node.name for node in ast.walk(lesson_tree) if isinstance(node, ast.alias)}
    for node in parse_code(source).body:
        text = ast.get_source_segment(source, node) or ""
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [
                alias
                for alias in node.names
                if (alias.asname or alias.name) not in imported
                and not (is_utils_import(node) and _is_missing(f"{getattr(node, 'module', '')}.{alias.name}"))
            ]
            text = ast.unparse(node) if node.names else ""
        elif text.startswith(("%", "!")):  # only the first character of a magic is parsed
            text = source.split("\n")[node.lineno - 1]
        if text not in lesson_source:
            statements.append(text)
    return "\n".join(["# From your earlier set-up cell", *statements]) if statements else ""


def _is_missing(qualified_name: str) -> bool:
    try:
        pkgutil.resolve_name(qualified_name)
    except ImportError, AttributeError, ValueError:
        return True
    return False


def _find_check_call(source: str) -> ast.Call | None:
    values = [node.value for node in reversed(parse_code(source).body) if isinstance(node, ast.Expr)]
    return next((v for v in values if isinstance(v, ast.Call) and CHECK_CALL.match(ast.unparse(v))), None)


def _is_code(cell: Cell) -> bool:
    return bool(cell["cell_type"] == "code")


def _get_attachments(cell: Cell) -> Cell:
    return {"attachments": cell["attachments"]} if cell.get("attachments") else {}


def _replace_source(cell: Cell, source: str) -> Cell:
    return cell | {"source": source} | ({"outputs": [], "execution_count": None} if _is_code(cell) else {})


def _add_error_tag(cell: Cell) -> Cell:
    """Tag a code cell so that a name which the lesson has dropped cannot stop Run All."""
    tags = sorted({*cell["metadata"].get("tags", []), "raises-exception"})
    return cell | {"metadata": cell["metadata"] | {"tags": tags}} if _is_code(cell) else cell


def _quote_cell(cell: Cell, exercise: list[str]) -> Cell:
    """Return `cell` as Markdown: code in a fenced block, and prose as a quotation with its images."""
    title = f"Your answer to `{exercise[0]}`" if exercise else "Your version of a cell that has since changed"
    source = cell["source"]
    fence = "```" + max(re.findall("`*", source), key=len)
    body = f"{fence}python\n{source}\n{fence}" if _is_code(cell) else "> " + source.replace("\n", "\n> ")
    return _make_markdown(f"{title}:\n\n{body}") | _get_attachments(cell)


def _make_markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _assign_ids(cells: list[Cell], lesson: dict[str, Cell]) -> list[Cell]:
    """Give each cell that is not in `lesson` a unique id, keeping its own where possible."""
    used_ids = {"", *lesson}
    for cell in cells:
        if lesson.get(cell.get("id", "")) is not cell:
            candidates = itertools.chain([cell.get("id", "")], (f"mine-{n}" for n in itertools.count(1)))
            cell["id"] = next(cell_id for cell_id in candidates if cell_id not in used_ids)
            used_ids.add(cell["id"])
    return cells
