"""What every lesson uses inside a kernel: the figure style, widgets, a cache and a progress bar."""

# Lazy, so that code which only plots loads neither IPython nor ipywidgets.
lazy from utils.lesson.cache import remember
lazy from utils.lesson.controls import choice, slider, steps, toggle
lazy from utils.lesson.progress_bar import progress
lazy from utils.lesson.session import setup
lazy from utils.lesson.style import COLORS, subplots
lazy from utils.lesson.widgets import explore

__all__ = [
    "COLORS",
    "choice",
    "explore",
    "progress",
    "remember",
    "setup",
    "slider",
    "steps",
    "subplots",
    "toggle",
]
