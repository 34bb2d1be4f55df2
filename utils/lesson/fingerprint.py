"""Hash a notebook value by its content, so that a change in place is detected."""

import functools
import inspect
import pickle
import types
import weakref
import zlib
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from utils.lesson.cells import find_function_globals

# By object id: the object, which keeps that id from being reused, and its fingerprint.
type Memo = dict[int, tuple[Any, Hashable]]

SCALAR_TYPES = (int, float, complex, type(None), range, slice, np.generic)
# Objects of these libraries change whenever they are drawn, and no result is computed from them.
DISPLAY_MODULES = ("matplotlib", "ipywidgets", "IPython")
_initial_fingerprints: weakref.WeakKeyDictionary[Any, Hashable] = weakref.WeakKeyDictionary()


def compute_fingerprint(value: Any, memo: Memo | None = None) -> Hashable:
    """Return a hash of the content of `value`. That of a notebook function covers the globals that it reads.

    >>> original, copy, reverse = np.arange(3), np.arange(3), np.arange(3)[::-1]
    >>> compute_fingerprint(original) == compute_fingerprint(copy) != compute_fingerprint(reverse)
    True
    """
    if isinstance(value, str | bytes | types.CodeType):
        return value
    if isinstance(value, SCALAR_TYPES):
        return repr(value)  # hash(-1) == hash(-2)
    memo = {} if memo is None else memo
    if id(value) not in memo:
        memo[id(value)] = (value, "cycle")
        parts = tuple(compute_fingerprint(part, memo) for part in _list_parts(value, memo))
        memo[id(value)] = (value, hash((type(value).__name__, parts)))
    return memo[id(value)][1]


def is_opaque(value: Any) -> bool:
    """Return whether `value` is fingerprinted by its identity alone."""
    if inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value):
        return True
    has_content = hasattr(value, "__dict__") or isinstance(value, np.ndarray | list | tuple | dict | set)
    return not has_content or type(value).__module__.startswith(DISPLAY_MODULES)


def _list_parts(value: Any, memo: Memo) -> list[Any]:
    match value:
        case np.ndarray():
            flat = np.asarray(value).ravel()
            content = repr(flat.tolist()) if flat.dtype.hasobject else zlib.crc32(flat.view(np.uint8).data)
            return [value.shape, value.dtype.str, content]
        case pd.DataFrame():
            is_float = all(isinstance(dtype, np.dtype) and dtype.kind == "f" for dtype in value.dtypes)
            columns = [value.to_numpy().T] if is_float else [column.values for _, column in value.items()]
            return [value.index, value.columns, *columns]
        case pd.Series():
            return [value.index, value.name, value.values]
        case pd.MultiIndex():
            return [*value.names, *value.levels, *value.codes]
        case pd.Index():
            return [value.name, value.values]
        case pd.api.extensions.ExtensionArray():
            return [zlib.crc32(pickle.dumps(value))]
        case Mapping():
            return [*value, *value.values()]
        case list() | tuple() | set() | frozenset():
            return list(value)
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case types.MethodType():
            return [value.__func__, value.__self__]
        case types.FunctionType() if (function := inspect.unwrap(value)).__module__ == "__main__":
            closure = [cell.cell_contents for cell in function.__closure__ or ()]
            used = {name: function.__globals__.get(name) for name in sorted(find_function_globals(function))}
            return [function.__code__, function.__defaults__, function.__kwdefaults__, closure, used]
        case type() if value.__module__ == "__main__":
            return [id(value), *filter(inspect.isfunction, vars(value).values())]
    if hasattr(type(value), "loaded_wells"):
        # A Field loads its wells on first use, which is not a change. Only a well that was modified since counts.
        current = {well: compute_fingerprint(well, memo) for well in value.loaded_wells}
        modified = [
            now for well, now in current.items() if now != _initial_fingerprints.setdefault(well, now)
        ]
        return [id(value), *modified]
    return [id(value)] if is_opaque(value) else [type(value), vars(value)]
