"""A move back shows the cached picture, and never a stale one."""

import matplotlib
import pytest

from utils import lesson
from utils.lesson import picture_cache
from utils.lesson.session import tracker
from utils.lesson.widgets import Explorer

NOTEBOOK = """
import types
import numpy as np
from utils import lesson

heights, offset, first, second = np.array([0.2, 0.4]), lesson.slider(0, 5, value=0), [1.0], [0.5]
figures = types.ModuleType('figures')
figures.factor = 1

def draw(scale):
    print("scale", scale)
    record_call()
    figure, ax = lesson.subplots(figsize=(1, 1), layout=None)
    ax.plot(figures.factor * scale[0] * heights + 0.1 * offset.value)
    ax.set(ylim=(0, 1)), ax.axis("off")
    return figure
"""


@pytest.fixture
def calls():
    return []


@pytest.fixture
def namespace(monkeypatch, calls):
    namespace = {"__name__": "__main__", "record_call": lambda: calls.append(None)}
    monkeypatch.setattr(tracker, "namespace", namespace)
    exec(NOTEBOOK, namespace)
    with matplotlib.rc_context():
        yield namespace


def make_explorer(namespace, button=None):
    options = {"first": namespace["first"], "second": namespace["second"]}
    return Explorer(namespace["draw"], {"scale": lesson.choice(options)}, button)


def select_option(explorer, index):
    explorer.controls["scale"].index = index
    if explorer.button:
        explorer.button.click()
    return bytes(explorer.picture.value)


@pytest.mark.parametrize("button", [None, "Go"])
def test_move_back_repeats_the_picture_and_the_output_without_drawing(namespace, calls, button, capsys):
    explorer = make_explorer(namespace, button)
    default = bytes(explorer.picture.value)
    assert select_option(explorer, 1) != default
    assert select_option(explorer, 0) == default
    assert (len(calls), explorer.message.value) == (2, "")
    assert capsys.readouterr().out == "scale [1.0]\nscale [0.5]\nscale [1.0]\n"
    explorer.redraw()
    assert len(calls) == 3


@pytest.mark.parametrize(
    ("change", "is_cell"),
    [
        ("heights = heights * 2", False),
        ("heights[0] = 0.9", False),
        ("first[0] = 2.0", False),
        ("offset.value = 3", False),
        ("import matplotlib; matplotlib.style.use('dark_background')", False),
        ("def draw(scale): return lesson.subplots(figsize=(1, 1), layout=None)[0]", False),
        ("figures.factor = 2", True),
    ],
)
def test_move_back_after_a_change_draws_again(namespace, change, is_cell):
    """A change that is not a cell's comes from a callback or a thread, with no event to announce it."""
    explorer = make_explorer(namespace)
    default = bytes(explorer.picture.value)
    select_option(explorer, 1)
    exec(change, namespace)
    if is_cell:
        explorer.check_inputs({})
    picture = select_option(explorer, 0)
    explorer.redraw()
    assert default != picture == bytes(explorer.picture.value)


@pytest.mark.parametrize("statement", ["global latest; latest = [scale[0]]", "latest[0] = scale[0]"])
def test_side_effect_on_a_global_variable_is_not_skipped(namespace, statement):
    exec(f"latest = [1.0]\nplot = draw\ndef draw(scale):\n    {statement}\n    return plot(scale)", namespace)
    explorer = make_explorer(namespace)
    for index, expected in [(1, 0.5), (0, 1.0), (1, 0.5)]:
        select_option(explorer, index)
        assert namespace["latest"] == [expected]


def test_least_recently_used_picture_is_evicted(namespace, calls, monkeypatch):
    monkeypatch.setattr(picture_cache, "MAX_CACHED_PICTURES", 2)
    explorer = Explorer(namespace["draw"], {"scale": lesson.choice([[0.0], [1.0], [2.0]])}, None)
    call_counts = []
    for index in (1, 0, 2, 0, 1):
        select_option(explorer, index)
        call_counts.append(len(calls))
    assert call_counts == [2, 2, 3, 3, 4]


@pytest.mark.parametrize(
    ("setup", "statement"),
    [
        ("rng = np.random.default_rng(0)", "return plot([rng.random()])"),
        ("figure = plot([0])", "figure.axes[0].plot([0, scale[0]]); return figure"),
    ],
)
def test_function_with_a_stateful_global_draws_at_every_move(namespace, setup, statement):
    exec(f"plot = draw\n{setup}\ndef draw(scale):\n    {statement}", namespace)
    explorer = make_explorer(namespace)
    assert len({bytes(explorer.picture.value), select_option(explorer, 1), select_option(explorer, 0)}) == 3
