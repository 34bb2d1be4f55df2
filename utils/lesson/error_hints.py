"""Hints for common errors whose own message does not help a beginner."""

import re

HINTS = {
    r"truth value of an? (Series|DataFrame|array).* is ambiguous": (
        "`and`, `or`, `not` and `if` need one True or False, and here there is one for every row. Combine "
        "conditions with `&`, `|` and `~`, each in its own parentheses: `(x < low) | (x > high)`. For a choice "
        "in every row, use `np.where`."
    ),
    r"operand type\(s\) for \^|'r?xor_?'|bitwise_xor": "A power is written `x**2` in Python, not `x^2`.",
    r"Cannot perform 'r?(or|and)_'|operand type\(s\) for [&|]|ufunc 'bitwise_(or|and)'": (
        "`&` and `|` are evaluated before `<` and `>`, so each condition needs its own parentheses: "
        "`(x < low) | (x > high)`."
    ),
    r"(operand|supported between|must be).*'(builtin_function_or_)?method'|'(method|function)' object": (
        "A method or function was named but not called. Add parentheses: `x.mean()`, not `x.mean`."
    ),
    r"missing 1 required positional argument: '(self|X|y)'": (
        "Is a model missing its parentheses? Make one with `Model()`, and only then call `fit`."
    ),
    r"'ellipsis'": "There is still a `...` in the code. Replace each one with your own.",
    r"Expected (a )?2(D|-dimensional)": (
        'scikit-learn expects a 2-D table of features, even for one column. Use two pairs of brackets: `logs[["GR"]]`.'
    ),
    r"inconsistent numbers of samples": (
        "The two things that you paired have different numbers of rows. If only some rows have labels, make "
        "the other a Series with the table's index, and pick those rows: `scores.loc[labels.index]`."
    ),
    r"Invalid parameter '\w+' for estimator Pipeline": (
        'In a pipeline a hyperparameter is named by its step, two underscores and its own name: `"model__C"`.'
    ),
    r"NotFittedError": "The model is not fitted yet. Call its `fit` first.",
    r"leading zeros in decimal": "Write a number with no commas and no leading zeros: `5050`, not `5,050`.",
    r"was never closed|unmatched '|does not match opening": "The brackets on that line do not pair up.",
    r"Input \w+ contains NaN": (
        "scikit-learn's models mostly refuse missing values, in `predict` as well as in `fit`. Give them only the rows "
        "that have readings, with `dropna()`."
    ),
    r"NameError: name '(np|pd|plt|math)'": (
        "That library has not been imported. Put its line at the top of the cell: `import numpy as np`, "
        "`import pandas as pd`, `import matplotlib.pyplot as plt` or `import math`. After a restart, run the "
        "`%run` line at the top of this section instead."
    ),
    r"NameError: name '([A-Z][a-z]\w+|make_pipeline|\w+_(score|error))'": (
        "If that name is scikit-learn's, import it first, as in `from sklearn.pipeline import make_pipeline`. "
        "Otherwise check its spelling, and that text is in quotes."
    ),
    r"NameError": (
        "Check the spelling, and that text is in quotes. If the name comes from a cell above that has not run "
        "since the last restart, run the `%run` line at the top of this section, and then its cells in order."
    ),
}


def get_error_hint(error: BaseException) -> str:
    """Return the hint for `error` as Markdown, or "" if there is none.

    >>> get_error_hint(TypeError("unsupported operand type(s) for ^: 'float' and 'int'"))
    'A power is written `x**2` in Python, not `x^2`.'
    """
    message = f"{type(error).__name__}: {error}"
    return next((hint for pattern, hint in HINTS.items() if re.search(pattern, message)), "")
