"""A rendered figure has the pixels that Matplotlib gives it."""

import io

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, IdentityTransform
from PIL import Image

from utils.lesson.rendering import render_png
from utils.lesson.style import DPI, subplots


def assert_renders_like_agg(text, **options):
    figure = Figure(figsize=(3, 2), dpi=DPI, facecolor="#E69F00")
    figure.text(60, 40, text, transform=IdentityTransform(), rotation_mode="anchor", **options)
    actual = np.asarray(Image.open(io.BytesIO(render_png(figure))), dtype=int)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    assert np.abs(actual - np.asarray(canvas.buffer_rgba())).max() <= 2


@pytest.mark.parametrize(
    "text", ["Ångström, jy (g/cm³) −1", "WWW‱‱", " ", "$x^2$", "Training RMSE: 17.4, AV 2²", "באר 12 אב"]
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"color": "white"},
        {"size": 19, "weight": "bold", "style": "italic"},
        {"rotation": 90},
        {"rotation": 30},
        {"va": "top", "ha": "right", "alpha": 0.9},
        {"alpha": 0.4},
        {"antialiased": False},
        {"fontfeatures": ["-kern"]},
        {"clip_on": True, "clip_box": Bbox([[0, 0], [80, 44]])},
    ],
)
def test_text_at_a_whole_pixel_matches_agg(text, options):
    assert_renders_like_agg(text, **options)


@pytest.mark.parametrize("settings", [{"font.sans-serif": "DejaVu Serif"}, {"text.hinting": "no_hinting"}])
def test_text_follows_the_font_settings(settings):
    assert_renders_like_agg("Depth")
    with matplotlib.rc_context(settings):
        assert_renders_like_agg("Depth")


@pytest.mark.parametrize("limits", [(0.03, 0.97), (2.5, -10), (0, 3e7)])
def test_fixed_margins_render_the_automatic_ticks_of_the_current_limits(limits):
    figures = [subplots(figsize=(4, 2), layout=None)[0] for _ in range(2)]
    render_png(figures[0])
    for figure in figures:
        figure.axes[0].set(xlim=limits, ylim=limits, aspect="equal")
        figure.axes[0].tick_params(labelbottom=False, labelleft=False)
    canvas = FigureCanvasAgg(figures[1])
    canvas.draw()
    assert np.array_equal(Image.open(io.BytesIO(render_png(figures[0]))), canvas.buffer_rgba())
