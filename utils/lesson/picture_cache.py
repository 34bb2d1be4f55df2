"""Cache the pictures that a widget has drawn, for as long as nothing that they depend on changes."""

import contextlib
import io
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import ipywidgets
import matplotlib
import numpy as np
from IPython.utils.io import Tee
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from utils.lesson.fingerprint import Memo, compute_fingerprint
from utils.lesson.rendering import render_png
from utils.lesson.style import DPI

MAX_CACHED_PICTURES = 50  # for each widget; a lesson's picture is 20 to 200 kB


class Picture(NamedTuple):
    """A rendered figure, its width and height in pixels, and what its drawing function printed."""

    png: bytes
    size: tuple[float, float]
    printed_text: str


class PictureCache:
    """The least-recently-used cache of one widget, whose drawing function runs in `namespace`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._pictures: dict[Hashable, Picture] = {}
        self._state: object = None

    def clear(self) -> None:
        self._pictures.clear()

    def get_picture(
        self, draw: Callable[..., Figure], arguments: dict[str, Any], force_redraw: bool, **callbacks: Any
    ) -> Picture:
        """Return the picture of ``draw(**arguments, **callbacks)``. The `callbacks` must not affect it."""
        memo: Memo = {}
        inputs = compute_fingerprint(draw, memo)
        opaque_states = [_get_opaque_state(value) for value, _ in list(memo.values())]
        state = inputs, list(filter(None, opaque_states)), repr(list(matplotlib.rcParams.values()))
        if state != self._state:
            self._state = state
            self.clear()
        key = compute_fingerprint(arguments, memo)
        if (picture := self._pictures.pop(key, None)) and not force_redraw:
            print(picture.printed_text, end="")
        else:
            variables = dict(self._namespace)
            picture = _draw_picture(draw, arguments | callbacks)
            if any(value is not variables.get(name) for name, value in self._namespace.items()):
                self.clear()  # `draw` assigns a global variable, which a cache hit would skip
                return picture
        self._pictures[key] = picture
        if len(self._pictures) > MAX_CACHED_PICTURES:
            del self._pictures[next(iter(self._pictures))]
        return picture


def _get_opaque_state(value: Any) -> object:
    """Return the state of `value` that can change a picture and that its fingerprint omits, or None."""
    match value:
        case ipywidgets.ValueWidget():
            return [compute_fingerprint(value.value)]
        case np.random.Generator():
            return repr(value.bit_generator.state)
        case Artist():
            return object()  # the content of a global figure is unknown, so its state equals no other
    return None


def _draw_picture(draw: Callable[..., Figure], arguments: dict[str, Any]) -> Picture:
    with contextlib.closing(Tee(stdout := io.StringIO())):
        figure = draw(**arguments)
        printed_text = stdout.getvalue()
    pyplot.close(figure)
    return Picture(render_png(figure), tuple(figure.get_size_inches() * DPI), printed_text)
