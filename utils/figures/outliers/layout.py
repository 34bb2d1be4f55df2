"""The layout of chapter 1's widget figures."""

from typing import Any

from matplotlib.figure import Figure

from utils.lesson.style import subplots


def create_panels(count: int, **gridspec: Any) -> tuple[Figure, Any]:
    """Create a row of axes above room for a legend. Fixed margins redraw faster than constrained layout."""
    margins = {"left": 0.08, "right": 0.98, "bottom": 0.22, "top": 0.92, "wspace": 0.22}
    return subplots(1, count, figsize=(9, 3.9), layout=None, gridspec_kw=margins | gridspec)
