"""`lesson.remember` returns a cached result only while it is still correct."""

import numpy as np
import pytest

from utils import lesson, wells
from utils.lesson.fingerprint import compute_fingerprint
from utils.wells.well import LazyWells

IMPORTS = "import numpy as np, pandas as pd; from sklearn.tree import DecisionTreeRegressor; from utils import lesson"
EDITS = {
    "a number": ("k = 1", "k", "k = 2"),
    "an array, in place": ("a = np.arange(5)", "a[0]", "a[:] = a[::-1].copy()"),
    "a table, in place": (
        "t = pd.DataFrame({'GR': [1.0], 'rock': ['coal']})",
        "t.loc[0, 'rock']",
        "t.loc[0, 'rock'] = 'salt'",
    ),
    "a model, through another name": (
        "m = DecisionTreeRegressor(); both = {'m': m}",
        "both['m'].max_depth",
        "m.max_depth = 3",
    ),
    "a refit": ("m = DecisionTreeRegressor().fit([[0]], [1])", "m.predict([[0]])[0]", "m.fit([[0]], [2])"),
    "a function that it calls": ("def g(): return 1", "g()", "def g(): return 2"),
    "what a lambda in a dict reads": ("k = 1; d = {'g': lambda: k}", "d['g']()", "k = 2"),
    "a name in a comprehension": ("k = 1", "[k for _ in 'a']", "k = 2"),
    "minus one for minus two": ("k = -1", "k", "k = -2"),
}


@pytest.mark.parametrize(("setup", "expression", "edit"), EDITS.values(), ids=EDITS)
def test_result_is_cached_until_an_edit(setup, expression, edit, capsys):
    namespace = {"__name__": "__main__"}
    exec(f"{IMPORTS}\n{setup}\n@lesson.remember\ndef f(): print('call'); return {expression}", namespace)
    before = namespace["f"]()
    assert namespace["f"]() == before
    assert capsys.readouterr().out.count("call") == 1
    exec(edit, namespace)
    assert namespace["f"]() == eval(expression, namespace) != before


def test_mutating_a_result_does_not_change_the_cache():
    make_range = lesson.remember(lambda size: {"values": np.arange(size)})
    for _ in range(3):
        result = make_range(3)
        assert result["values"].tolist() == [0, 1, 2]
        result["values"] *= 10


def test_field_fingerprint_ignores_loading_but_not_modification(simulated_field):
    template = simulated_field.training[0]
    well = wells.Well("A-1", template.logs.copy(), template.extras)
    field = wells.Field(training=LazyWells(1, lambda: [well]))
    before = compute_fingerprint(field)
    assert field.training == [well]
    assert compute_fingerprint(field) == before
    well.logs["GR"] *= 2
    assert compute_fingerprint(field) != before
