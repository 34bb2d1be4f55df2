"""Turn a function that draws a figure into a widget."""

import contextlib
import gc
import html
import inspect
import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import ipywidgets
from matplotlib.figure import Figure

from utils.lesson import cells, progress_bar
from utils.lesson.controls import get_control_value
from utils.lesson.fingerprint import Memo, compute_fingerprint
from utils.lesson.page import Panel
from utils.lesson.picture_cache import PictureCache
from utils.lesson.session import observers, tracker
from utils.lesson.tracker import format_names

STALE_CLASS, BUSY_CLASS = "workbook-out-of-date", "workbook-busy"
MISMATCH_MESSAGE = "The picture does not match these settings. Change one to redraw it."
STALE_CELL_MESSAGE = (
    "A cell above has changed. Select this cell, choose *Run ▸ Run All Above Selected Cell*, "
    "and then run it again."
)


class Explorer(Panel):
    """Controls above a picture, which is faded whenever it does not match them or the notebook."""

    def __init__(self, draw: Callable[..., Figure], controls: dict[str, Any], button: str | None) -> None:
        self._draw, self.controls = draw, controls
        self._is_global = tracker.namespace.get(getattr(draw, "__name__", "")) is draw
        self._cell_index = tracker.current_index
        self._is_cell_stale, self._control_message = False, ""
        self._changed_names: list[str] = []
        self._cache = PictureCache(tracker.namespace)
        self.picture = ipywidgets.Image(format="png")
        self.message = ipywidgets.HTML()
        self.button = ipywidgets.Button(description=button, button_style="primary") if button else None
        self.progress = ipywidgets.FloatProgress(max=1.0, layout={"visibility": "hidden", "width": "100px"})
        for name, control in controls.items():
            _set_control_layout(control, name)
            control.observe(self._on_control_change, names="value")
        if self.button:
            self.button.on_click(lambda _button: self._apply_settings())
        # The notice overlays the picture, so that the page's layout does not shift.
        notice = ipywidgets.VBox([self.message, self.progress]).add_class("workbook-notice")
        row = [*controls.values(), *filter(None, [self.button])]
        super().__init__(
            [
                ipywidgets.HBox(row, layout={"flex_flow": "row wrap"}),
                ipywidgets.Box([self.picture, notice]).add_class("workbook-picture"),
            ]
        )
        self.add_class("workbook-explorer")
        self._render(force_redraw=True)
        self._fingerprints = self._fingerprint_inputs({})
        observers.append(self)

    @property
    def draw(self) -> Callable[..., Figure]:
        """The latest definition of the drawing function."""
        return tracker.namespace.get(self._draw.__name__, self._draw) if self._is_global else self._draw

    @property
    def input_names(self) -> set[str]:
        """The notebook's global names that the picture depends on."""
        own_name = {self._draw.__name__} if self._is_global else set()
        return cells.add_function_globals(
            own_name | cells.find_function_globals(self.draw), tracker.namespace
        )

    def redraw(self) -> None:
        """Draw the picture for the controls' values, even if it is cached."""
        self._apply_settings(force_redraw=True)

    def _apply_settings(self, force_redraw: bool = False) -> None:
        """Show the picture for the controls' values, unless its inputs are stale. Show any exception, then raise it."""
        if self._describe_stale_inputs():
            self._set_control_message(MISMATCH_MESSAGE)
            return
        with self._show_busy():
            self._render(force_redraw)
            if self._changed_names:
                self._fingerprints, self._changed_names = self._fingerprint_inputs({}), []
        self._update_message()

    def check_inputs(self, memo: Memo | None) -> None:
        """Fade the picture if its cell is stale or, given `memo`, if a value that it reads has changed."""
        self._is_cell_stale |= self._cell_index in tracker.stale
        if memo is not None:
            self._cache.clear()  # a cell can change what no fingerprint covers, such as a module or a file
        if memo is not None and not self._is_cell_stale:
            current = self._fingerprint_inputs(memo)
            changed = [name for name in current if current[name] != self._fingerprints.get(name)]
            # A function's fingerprint changes with its globals, which are the names to report.
            variables = [name for name in changed if not inspect.isfunction(tracker.namespace.get(name))]
            self._changed_names = variables or changed
        self._update_message()

    def _update_message(self) -> None:
        message = self._control_message
        if self._is_cell_stale or self._changed_names:
            message = (
                self._describe_stale_inputs()
                or message
                or (f"{format_names(self._changed_names)} changed after this was drawn. Run this cell again.")
            )
        self._show_message(message)

    def _set_control_message(self, message: str) -> None:
        """Record why the picture does not match the controls, or "" if it does."""
        self._control_message = message
        self._show_message(self._describe_stale_inputs() or message)

    def _describe_stale_inputs(self) -> str:
        problem = tracker.describe_stale_inputs(self._cell_index, self.input_names)
        return problem or (STALE_CELL_MESSAGE if self._is_cell_stale else "")

    def _fingerprint_inputs(self, memo: Memo | None) -> dict[str, Hashable]:
        return {name: compute_fingerprint(tracker.namespace.get(name), memo) for name in self.input_names}

    def _on_control_change(self, _change: object) -> None:
        if self.button:
            self._set_control_message("Press the button to apply these settings.")
        else:
            self._apply_settings()

    def _render(self, force_redraw: bool) -> None:
        arguments = {name: get_control_value(control) for name, control in self.controls.items()}
        callbacks = {}
        if "progress" in inspect.signature(self.draw).parameters:
            report = progress_bar.get_reporter()
            callbacks["progress"] = lambda fraction: report("Working", fraction)
        picture = self._cache.get_picture(self.draw, arguments, force_redraw, **callbacks)
        for name, pixels in zip(("width", "height"), picture.size, strict=True):
            setattr(self.picture.layout, name, f"{pixels:.0f}px")
        self.picture.value = picture.png

    @contextlib.contextmanager
    def _show_busy(self) -> Iterator[None]:
        self._set_control_message("")
        self.add_class(BUSY_CLASS)
        was_gc_enabled = gc.isenabled()
        gc.disable()  # a figure allocates thousands of objects, which would trigger useless collections
        try:
            with progress_bar.reporter.set(self._show_progress):
                yield
        except (KeyboardInterrupt, Exception) as error:
            if not any(isinstance(cause, KeyboardInterrupt) for cause in (error, error.__context__)):
                self._set_control_message(f"These settings failed: {error!r}")
                raise
            self._set_control_message(f"Interrupted. {MISMATCH_MESSAGE}")
        finally:
            if was_gc_enabled:
                gc.enable()
            self.progress.layout.visibility = "hidden"
            self.remove_class(BUSY_CLASS)

    def _show_progress(self, _label: str, fraction: float) -> None:
        self.progress.value, self.progress.layout.visibility = fraction, "visible"

    def _show_message(self, markdown: str) -> None:
        """Fade the picture behind `markdown`, or restore it if `markdown` is empty."""
        text = re.sub(r"`(.*?)`", r"<code>\1</code>", html.escape(markdown, quote=False))
        self.message.value = re.sub(r"\*(Run ▸.*?)\*", r"<i>\1</i>", text)
        (self.add_class if markdown else self.remove_class)(STALE_CLASS)

    def __repr__(self) -> str:
        names = ", ".join(control.description for control in self.controls.values())
        return f"A widget with the controls: {names}."


def explore(draw: Callable[..., Figure], button: str | None = None, **controls: ipywidgets.Widget) -> None:
    """Display the figure that `draw` returns, under one control for each of its arguments.

    A move back to earlier settings shows the cached picture, so `draw` should seed its random numbers.

    Parameters
    ----------
    draw : callable
        A function from the controls' values to a figure. If it has a `progress` parameter, that receives a
        function to call with the fraction of the work that is done.
    button : str, optional
        For slow work, the label of a button. The picture is then redrawn only when the button is pressed.
    **controls : ipywidgets.Widget
        A `slider`, `steps`, `choice` or `toggle` for each argument of `draw`.

    Examples
    --------
    >>> from utils import lesson
    >>> def draw_line(slope):
    ...     figure, ax = lesson.subplots(figsize=(2, 2))
    ...     ax.axline((0, 0), slope=slope)
    ...     return figure
    >>> explore(draw_line, slope=lesson.slider(0, 5, value=1))  # doctest: +ELLIPSIS
    {...The widget's picture with slope: 1...}
    """
    if not tracker.is_resuming:
        explorer = Explorer(draw, controls, button)
        explorer.show(bytes(explorer.picture.value), _format_caption(controls))


def _format_caption(controls: dict[str, Any]) -> str:
    values = [
        f"{control.description}: {getattr(control, 'label', control.value)}" for control in controls.values()
    ]
    return f"The widget's picture with {'; '.join(values)}." if values else ""


def _set_control_layout(control: Any, name: str) -> None:
    """Show the whole label, and keep a slider's track long enough to drag."""
    control.description = control.description or name
    control.style.description_width = "initial"
    width = 7 * len(control.description) + (40 if isinstance(control, ipywidgets.Checkbox) else 215)
    control.layout = ipywidgets.Layout(
        width="auto", flex=f"1 1 {width}px", max_width=f"{width + 170}px", margin="2px 14px 2px 0"
    )
