"""A widget's picture matches its controls, or is faded."""

import gc
import warnings

import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from utils import lesson
from utils.lesson.interrupts import install_interrupt_filter
from utils.lesson.widgets import STALE_CLASS, Explorer


def draw_line(slope):
    figure, ax = lesson.subplots(figsize=(1.5, 1), layout=None)
    ax.axis("off")
    ax.plot([0, 1 / slope])
    ax.set_ylim(0, 1)
    return figure


def test_button_defers_the_redraw():
    calls = []

    def draw(slope, progress):
        progress(0.5)
        calls.append(slope)
        return draw_line(slope)

    explorer = Explorer(draw, {"slope": lesson.slider(1, 5, value=1)}, button="Go")
    explorer.controls["slope"].value = 3
    assert (calls, "Press" in explorer.message.value) == ([1], True)
    explorer.button.click()
    assert (calls, explorer.message.value) == ([1, 3], "")


def test_exception_fades_the_previous_picture():
    explorer = Explorer(draw_line, {"slope": lesson.slider(0, 5, value=1)}, button=None)
    with pytest.raises(ZeroDivisionError):
        explorer.controls["slope"].value = 0
    assert STALE_CLASS in explorer._dom_classes
    explorer.controls["slope"].value = 2
    assert (STALE_CLASS in explorer._dom_classes, explorer.message.value) == (False, "")


def test_two_hundred_moves_leak_no_figures():
    def count_figures():
        gc.collect()
        return sum(type(item) is Figure for item in gc.get_objects())

    explorer = Explorer(draw_line, {"slope": lesson.slider(1, 201, value=1)}, button=None)
    before = count_figures()
    for slope in range(2, 202):
        explorer.controls["slope"].value = slope
    assert count_figures() <= before
    assert not pyplot.get_fignums()


@pytest.mark.parametrize("control", [lesson.choice, lesson.steps])
def test_none_is_an_option_like_any_other(control):
    values = []

    def draw(max_depth):
        values.append(max_depth)
        return lesson.subplots(figsize=(1, 1))[0]

    explorer = Explorer(draw, {"max_depth": control([None, 3])}, button=None)
    for index in (1, 0):
        explorer.controls["max_depth"].index = index
    explorer.redraw()
    assert (values, explorer.controls["max_depth"].label) == ([None, 3, None], "None")


@pytest.mark.parametrize("is_caught_by_library", [False, True])
def test_interrupt_fades_the_previous_picture(is_caught_by_library):
    def draw(slow):
        try:
            if slow:
                raise KeyboardInterrupt
        except KeyboardInterrupt:
            if not is_caught_by_library:
                raise
            warnings.warn("Training interrupted by user.", stacklevel=1)
        return lesson.subplots(figsize=(1, 1))[0]

    explorer = Explorer(draw, {"slow": lesson.toggle()}, button=None)
    with warnings.catch_warnings(action="ignore"):
        install_interrupt_filter()
        explorer.controls["slow"].value = True
    assert explorer.message.value.startswith("Interrupted")
    assert STALE_CLASS in explorer._dom_classes
