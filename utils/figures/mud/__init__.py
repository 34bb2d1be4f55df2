"""The figures of the mud-window lesson."""

from utils.figures.mud.steps import (
    plot_fluids,
    plot_overburden,
    plot_pore,
    plot_sensitivity,
    plot_strength,
    plot_tests,
    plot_wall,
)
from utils.figures.mud.window import plot_window

__all__ = [
    "plot_fluids", "plot_overburden", "plot_pore", "plot_sensitivity",
    "plot_strength", "plot_tests", "plot_wall", "plot_window",
]  # fmt: skip
