"""The style of every figure."""

from typing import Any

from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette and a dark brown, which readers with any common colour blindness can tell apart.
COLORS = {
    "blue": "#0072B2",
    "orange": "#E69F00",
    "green": "#009E73",
    "vermilion": "#D55E00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "yellow": "#F0E442",
    "black": "#222222",
    "grey": "#999999",
    "brown": "#6B3E0E",
}

DPI = 100
STYLE: dict[Any, Any] = {
    "figure.figsize": (8, 3.8),
    "figure.dpi": DPI,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 11,
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.prop_cycle": cycler(color=list(COLORS.values())),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#E4E4E4",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "image.cmap": "viridis",
}


class _FixedTitleAxes(Axes):
    """Axes whose title stays at the top edge. To position it automatically, Matplotlib measures every tick label."""

    def set_title(self, *args: Any, y: float | None = 1.0, **options: Any) -> Any:
        return super().set_title(*args, y=y, **options)


def subplots(
    *grid: int, figsize: tuple[float, float] | None = None, layout: str | None = "constrained", **options: Any
) -> tuple[Figure, Any]:
    """Create a figure and its axes, like `pyplot.subplots`, but not managed by pyplot: it needs no closing.

    Parameters
    ----------
    *grid : int
        The numbers of rows and columns.
    figsize : (float, float), optional
        Width and height, in inches.
    layout : str or None
        The layout engine. None keeps fixed margins and title positions, and draws faster.
    **options
        Passed to `Figure.subplots`.

    Returns
    -------
    figure : matplotlib.figure.Figure
    axes : matplotlib.axes.Axes, or an array of them

    Examples
    --------
    >>> figure, axes = subplots(1, 2, sharey=True)
    >>> len(axes)
    2
    """
    figure = Figure(figsize=figsize, layout=layout or "none")  # type: ignore[arg-type]
    if layout is None:
        options.setdefault("subplot_kw", {"axes_class": _FixedTitleAxes})
    return figure, figure.subplots(*grid, **options)
