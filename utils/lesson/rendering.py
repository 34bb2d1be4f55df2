"""Render a figure to PNG, reusing the text that earlier figures rendered."""

import contextlib
import functools
import io
import re
import threading
import zlib
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import FixedLocator, MaxNLocator
from numpy.typing import NDArray

from utils.lesson.style import DPI

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")  # Hebrew and Arabic scripts
FONT_RC_KEYS = [key for key in matplotlib.rcParams if key.startswith(("font.", "text.", "mathtext."))]


def render_png(figure: Figure) -> bytes:
    """Return `figure` as a PNG of exactly its own size, so that the page layout is stable between redraws."""
    canvas = _SharedRendererCanvas(figure)
    figure.set_dpi(DPI)
    png = io.BytesIO()
    with contextlib.ExitStack() as cleanup:
        if figure.get_layout_engine() is None:
            _freeze_ticks(figure, cleanup)
        # savefig would draw the figure twice.
        canvas.print_png(png, pil_kwargs={"compress_level": 1, "compress_type": zlib.Z_RLE})
    return png.getvalue()


def _freeze_ticks(figure: Figure, cleanup: contextlib.ExitStack) -> None:
    """Locate automatic ticks once. A draw locates them several times, and builds those beyond the limits too."""
    for ax in figure.axes:
        ax.apply_aspect()  # the number of ticks depends on the size of the axes
        for axis, limits in ((ax.xaxis, ax.get_xlim()), (ax.yaxis, ax.get_ylim())):
            if isinstance(locator := axis.get_major_locator(), MaxNLocator):
                ticks = np.asarray(locator())
                is_visible = np.abs(ticks - np.mean(limits)) <= (0.5 + 1e-9) * np.ptp(limits)
                axis.set_major_locator(FixedLocator(ticks[is_visible].tolist()))
                cleanup.callback(axis.set_major_locator, locator)


class _SharedRendererCanvas(FigureCanvasAgg):
    """A renderer caches text, so figures of one size share one."""

    def get_renderer(self) -> RendererAgg:
        font_settings = repr([matplotlib.rcParams[key] for key in FONT_RC_KEYS])
        size = self.get_width_height(physical=True)
        self.renderer = _get_renderer(*size, font_settings, threading.get_ident())
        return self.renderer


class _TextCachingRenderer(RendererAgg):
    """Composes a line of text from cached bitmaps, starting at the nearest pixel. Agg renders every glyph anew."""

    def __init__(self, width: int, height: int) -> None:
        super().__init__(width, height, DPI)
        self._measure_token = functools.lru_cache(1024)(super().get_text_width_height_descent)
        self._render_token = functools.lru_cache(512)(_render_token)

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> tuple[float, float, float]:
        if ismath or not s:
            return super().get_text_width_height_descent(s, prop, ismath)
        font = prop.copy()  # the caller may modify `prop`, so it cannot be a cache key
        widths, heights, descents = np.transpose(
            [self._measure_token(token, font, False) for token in _split_text(s)]
        )
        return widths.sum(), (heights - descents).max() + descents.max(), descents.max()

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        has_features = mtext is not None and (mtext.get_fontfeatures() or mtext.get_language())
        is_plain = gc.get_rgb()[3] == 1 and gc.get_antialiased() and gc.get_clip_rectangle() is None
        if ismath or has_features or not is_plain or angle not in (0, 90):
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        font, advance = prop.copy(), 0.0
        for token in _split_text(s):
            pixels, fraction = divmod(advance, 1)
            bitmap, left, bottom = self._render_token(token, font, angle, gc.get_rgb(), fraction)
            left, bottom = (left, bottom + int(pixels)) if angle else (left + int(pixels), bottom)
            self.draw_image(gc, round(x) + left, round(self.height - y) + bottom, bitmap)
            advance += self._measure_token(token, font, False)[0]


@functools.lru_cache(maxsize=16)
def _get_renderer(width: int, height: int, _font_settings: str, _thread_id: int) -> RendererAgg:
    return _TextCachingRenderer(width, height)


def _split_text(text: str) -> list[str]:
    """Split `text` at each digit, since it is the numbers that change between redraws."""
    return [text] if RIGHT_TO_LEFT.search(text) else re.findall(r"[0-9]|[^0-9]+", text)


def _render_token(
    text: str, font: FontProperties, angle: float, color: Any, offset: float
) -> tuple[NDArray, int, int]:
    """Return an RGBA bitmap of `text`, bottom row first, and its lower left corner relative to the origin.

    The text starts `offset` pixels from the origin, along its baseline.
    """
    margin = int(2 * font.get_size_in_points() * DPI / 72) + 1  # two ems: more than any glyph's extent
    length, thickness = margin * (len(text) + 2), 2 * margin
    width, height = (thickness, length) if angle else (length, thickness)
    renderer = RendererAgg(width, height, DPI)
    gc = renderer.new_gc()
    gc.set_foreground(color)
    x, y = (margin, margin + offset) if angle else (margin + offset, margin)
    renderer.draw_text(gc, x, height - y, text, font, angle)
    pixels = np.asarray(renderer.buffer_rgba())[::-1]
    rows, columns = (np.flatnonzero(pixels[..., 3].any(axis=axis)) for axis in (1, 0))
    if not rows.size:
        return pixels[:1, :1].copy(), 0, 0
    bitmap = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
    return bitmap, int(columns[0]) - margin, int(rows[0]) - margin
