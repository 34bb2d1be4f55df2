"""Display a widget with a static fallback, for readers who have no kernel."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets
from IPython.display import display

STYLE_SHEET = f"<style>{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>"
DISCONNECTED_MESSAGE = (
    "This widget has no kernel. Run the line at the top of its section, then the cells down to here."
)
DISCONNECTED_METADATA = {"workbook": "disconnected"}
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


class Panel(ipywidgets.VBox):
    """A container that carries the workbook's style sheet."""

    def __init__(self, children: Sequence[ipywidgets.Widget]) -> None:
        super().__init__([*children, ipywidgets.HTML(STYLE_SHEET, layout={"display": "none"})])
        self.add_class("workbook-panel")

    def show(self, fallback: bytes | str, caption: str = "") -> None:
        """Display the widget, with `fallback` (PNG bytes or HTML) in the same MIME bundle."""
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        bundle: dict[str, Any] = {WIDGET_MIME_TYPE: view, "text/plain": caption or repr(self)}
        if isinstance(fallback, bytes):
            bundle["image/png"] = base64.b64encode(fallback).decode()
            fallback = f'<img alt="" src="data:image/png;base64,{bundle["image/png"]}">'
        else:
            bundle["text/html"] = fallback
        display(bundle, raw=True)
        # Where JupyterLab would only say "model not found", the style sheet shows this output instead.
        hidden = f'<div class="workbook-fallback" style="display: none">{fallback}</div>'
        notice = f'{STYLE_SHEET}<div class="workbook-disconnected"><p><b>{DISCONNECTED_MESSAGE}</b></p>{hidden}</div>'
        display({"text/html": notice}, raw=True, metadata=DISCONNECTED_METADATA)
