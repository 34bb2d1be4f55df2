"""Apply the renames listed in ``renamed/`` to a learner's code, leaving all other text unchanged."""

import ast
import contextlib
import io
import re
import tokenize
import tomllib
from collections.abc import Iterator
from pathlib import Path

RENAMES_DIRECTORY = Path(__file__).with_name("renamed")
PYTHON_MAGIC = re.compile(r"^( *)(%%?(?:timeit|time|capture|prun)\b)", re.MULTILINE)
OTHER_MAGIC = re.compile(r"^( *)([%!][a-z].*)", re.MULTILINE)

type Renames = dict[str, str]


def load_renames(short_name: str) -> Renames:
    """Return the new name for each old name, plain or dotted, that applies to lesson `short_name`."""
    paths = [RENAMES_DIRECTORY / f"{stem}.toml" for stem in ("all_lessons", short_name)]
    tables = [tomllib.loads(path.read_text("utf-8")) for path in paths if path.is_file()]
    return {old: new for table in tables for old, new in table.items()}


def resolve_collisions(renames: Renames, learner_sources: list[str], lesson_sources: list[str]) -> Renames:
    """Extend `renames` so that a learner's own variable, if it has one of the new names, gets the prefix ``my_``."""
    lesson_names = {token.string for source in lesson_sources for token in _list_tokens(source)}
    used_names = {token.string for source in learner_sources for token in _list_tokens(source)}
    bound_names = {name for source in learner_sources for name in _find_bound_names(parse_code(source))}
    renames = dict(renames)
    for name in sorted(bound_names & set(renames.values()) - lesson_names - set(renames)):
        renames[name] = f"my_{name}"
        while renames[name] in used_names | lesson_names | set(list(renames.values())[:-1]):
            renames[name] += "_"
    return renames


def apply_renames(source: str, renames: Renames) -> str:
    """Rename variables in `source`, but not strings, comments, parameters, keywords or other objects' attributes.

    >>> apply_renames("plot(guess, guess=row.guess, title=f'guess {guess}')", {"guess": "y_pred"})
    "plot(y_pred, guess=row.guess, title=f'guess {y_pred}')"
    """
    tree, lines = parse_code(source), source.split("\n")
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    external = {a.asname or a.name for node in imports if not is_utils_import(node) for a in node.names}
    renames = {old: new for old, new in renames.items() if old not in external}
    edits = {_get_span(node, lines): _rename_import(node, renames) for node in imports}
    local_starts = {_get_span(node, lines)[0] for node in _find_local_nodes(tree, renames)}
    tokens, brackets = _list_tokens(source), [""]
    texts = [token.string for token in tokens] + [""]
    for index, token in enumerate(tokens):
        if token.type == tokenize.OP and token.string in "([{":
            brackets.append(token.string)
        elif token.type == tokenize.OP and token.string in ")]}" and brackets[-1]:
            brackets.pop()
        is_method = texts[index - 1] == "def" and tokens[index - 1].start in local_starts
        if token.type != tokenize.NAME or token.start in local_starts or is_method:
            continue
        is_variable = texts[index - 1] != "." and (brackets[-1], texts[index + 1]) != ("(", "=")
        for length in (7, 5, 3, 1) if is_variable else (7, 5, 3):  # tokens in a dotted name, longest first
            old = "".join(texts[index : index + length])
            if old in renames and old.count(".") == length // 2:
                if not any(start <= token.start < end for start, end in edits):
                    edits[token.start, tokens[index + length - 1].end] = renames[old]
                break
    for ((first, start), (last, end)), text in sorted(edits.items(), reverse=True):
        if text:
            lines[first - 1 : last] = [lines[first - 1][:start] + text + lines[last - 1][end:]]
    return "\n".join(lines)


def parse_code(source: str) -> ast.Module:
    """Parse a code cell, ignoring IPython magics. A cell with a syntax error gives an empty module."""
    try:
        return ast.parse(_mask_magics(source))
    except SyntaxError, ValueError:
        return ast.Module([], [])


def is_utils_import(node: ast.AST) -> bool:
    """Return whether `node` is a statement of the form ``from utils… import …``."""
    return isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "utils"


def _mask_magics(source: str) -> str:
    """Replace IPython syntax by Python of the same length, so that positions are preserved."""
    source = PYTHON_MAGIC.sub(lambda match: match[1] + "0;".ljust(len(match[2])), source)
    if source.startswith("%%"):  # a cell in another language
        return ""
    return OTHER_MAGIC.sub(lambda match: match[1] + "0".ljust(len(match[2])), source)


def _list_tokens(source: str) -> list[tokenize.TokenInfo]:
    tokens = []
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # unfinished code: use the tokens so far
        for token in tokenize.generate_tokens(io.StringIO(_mask_magics(source)).readline):
            tokens.append(token)
    return tokens


def _get_span(node: ast.stmt | ast.expr | ast.arg, lines: list[str]) -> tuple[tuple[int, int], ...]:
    """Return the start and end of `node` in characters, as tokens have them; `ast` counts bytes."""
    ends = (node.lineno, node.col_offset), (node.end_lineno or node.lineno, node.end_col_offset)
    return tuple((row, len(lines[row - 1].encode()[:offset].decode())) for row, offset in ends)


def _find_bound_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name


def _find_local_nodes(tree: ast.AST, renames: Renames) -> Iterator[ast.stmt | ast.expr | ast.arg]:
    """Yield class members, and parameters with their uses: callers refer to these by keyword or attribute."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            yield from node.body
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            body = node.body if isinstance(node.body, list) else [node.body]
            uses = [child for part in body for child in ast.walk(part) if isinstance(child, ast.Name)]
            captured = {renames.get(use.id) for use in uses}  # these would shadow a renamed global
            for parameter in ast.iter_child_nodes(node.args):
                if isinstance(parameter, ast.arg) and parameter.arg not in captured:
                    yield parameter
                    yield from (use for use in uses if use.id == parameter.arg)


def _rename_import(node: ast.ImportFrom, renames: Renames) -> str:
    """Return the import statement with its new names, or an empty string if it has none."""
    module, statements, is_changed = node.module or "", [], False
    for alias in node.names:
        new_module, name = renames.get(module, module), alias.name
        if is_utils_import(node):
            keys = [f"{module}.{name}", *(f"{part}.{name}" for part in module.split(".")), name]
            name = next((renames[key] for key in keys if key in renames), name)
            parent, _, name = name.rpartition(".")
            new_module = parent if parent.startswith("utils") else new_module
        target = renames.get(alias.asname or alias.name, alias.asname or alias.name)
        is_changed |= (new_module, name, target) != (module, alias.name, alias.asname or alias.name)
        statements.append(f"from {new_module} import {name}" + f" as {target}" * (target != name))
    return "; ".join(statements) * is_changed
