"""Cache a notebook function's results until a value that it reads changes."""

import copy
import functools
import inspect
from collections.abc import Callable, Hashable
from typing import Any

from utils.lesson.fingerprint import Memo, compute_fingerprint, is_opaque

MAX_CACHED_RESULTS = 256


def remember[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Cache the results of `function`, and discard them when a global variable or function that it reads changes.

    `functools.cache` would return stale results after a cell is edited.

    Parameters
    ----------
    function : callable
        A slow, deterministic function. Its arguments need not be hashable.

    Returns
    -------
    callable
        The caching function. Each call returns its own copy of the result, which the caller may modify.

    Examples
    --------
    >>> @remember
    ... def add_up(numbers):
    ...     print("computing")
    ...     return sum(numbers)
    >>> add_up([1, 2]), add_up([1, 2])
    computing
    (3, 3)
    """
    signature = inspect.signature(function)
    caches: dict[Hashable, dict[Hashable, tuple[R, list[Any]]]] = {}

    @functools.wraps(function)
    def call_cached(*args: P.args, **kwargs: P.kwargs) -> R:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        memo: Memo = {}
        if (state := compute_fingerprint(function, memo)) not in caches:
            caches.clear()
        cache, key = caches.setdefault(state, {}), compute_fingerprint(call.arguments, memo)
        if key not in cache:
            if len(cache) >= MAX_CACHED_RESULTS:
                del cache[next(iter(cache))]
            result = function(*args, **kwargs)
            # The key holds the ids of opaque objects, so they are kept alive to prevent reuse of those ids.
            cache[key] = copy.deepcopy(result), [value for value, _ in memo.values() if is_opaque(value)]
            return result
        return copy.deepcopy(cache[key][0])

    return call_cached
