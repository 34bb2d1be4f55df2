"""A notebook's code cells, and the global names that their code assigns and reads."""

import ast
import dis
import functools
import inspect
import types
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

from utils.course.workspace import parse_cells

RESUME_COMMAND = "%run -m utils.resume"


class CodeCell(NamedTuple):
    """A code cell, with surrounding white space stripped from its `source`."""

    id: str
    source: str
    is_exercise: bool = False

    @property
    def label(self) -> str:
        """Markdown that identifies the cell by its first line."""
        first_line = self.source.partition("\n")[0].replace("`", "'")
        return f"the cell that begins `{first_line[:60].strip()}`"


def read_code_cells(path: Path) -> list[CodeCell]:
    """Return the non-empty code cells of the notebook at `path`."""
    return [
        CodeCell(cell.get("id", ""), cell["source"].strip(), "exercise" in cell["metadata"].get("tags", []))
        for cell in parse_cells(path.read_bytes())
        if cell["cell_type"] == "code" and cell["source"].strip()
    ]


def to_python(source: str) -> str:
    """Translate the IPython magics in `source` to Python."""
    return str(TransformerManager().transform_cell(source))


def is_valid_python(source: str) -> bool:
    """Return whether `source` compiles, and holds at least one statement."""
    return _compile_cell(source).co_code != _compile_cell("").co_code


def find_assigned_names(source: str) -> set[str]:
    """Return the global names that `source` binds.

    >>> sorted(find_assigned_names("import os.path; total = sum([k for k in sizes])"))
    ['os', 'total']
    """
    return _find_names(_compile_cell(source), ("STORE_NAME", "STORE_GLOBAL"))


def find_read_names(source: str) -> set[str]:
    """Return the global names that `source` reads and does not bind, including those in its functions.

    >>> sorted(find_read_names("def draw(ax): return ax.plot(X)\\ndraw(axes)"))
    ['X', 'axes']
    """
    return _find_loaded_names(_compile_cell(source)) - find_assigned_names(source)


def find_function_globals(function: Any) -> set[str]:
    """Return the global names that `function` reads, or none unless a notebook defined it."""
    function = inspect.unwrap(function) if inspect.isfunction(function) else None
    if not inspect.isfunction(function) or function.__module__ != "__main__":
        return set()
    return _find_loaded_names(function.__code__)


def add_function_globals(names: Iterable[str], namespace: Mapping[str, Any]) -> set[str]:
    """Return `names` and, recursively, the globals read by those that are notebook functions."""
    found, pending = set(), set(names)
    while pending:
        found.add(name := pending.pop())
        pending |= find_function_globals(namespace.get(name)) - found
    return found


@functools.lru_cache(maxsize=1024)
def _compile_cell(source: str) -> types.CodeType:
    try:
        return compile(to_python(source), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError:
        return compile("", "<cell>", "exec")


def _find_loaded_names(code: types.CodeType) -> set[str]:
    return _find_names(code, ("LOAD_NAME", "LOAD_GLOBAL"))


@functools.lru_cache(maxsize=4096)
def _find_names(code: types.CodeType, opnames: tuple[str, ...]) -> set[str]:
    names = {
        instruction.argval for instruction in dis.get_instructions(code) if instruction.opname in opnames
    }
    nested = [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return names.union(*(_find_names(inner, opnames) for inner in nested))
