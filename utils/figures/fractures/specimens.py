"""Plots of a specimen: its cracks, sensors, rays and wavefronts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from numpy.typing import ArrayLike

from utils.engines.cracks.marching import fast_march, rasterise
from utils.engines.cracks.rays import ray_paths
from utils.engines.cracks.specimen import RECEIVERS, SIZE, SOURCE
from utils.lesson import COLORS, subplots

ROCK_COLOR = "#F3EEE4"
WAVEFRONT_INTERVAL = 2.0  # µs
WAVEFRONT_GRID = 0.5  # mm: coarse enough for a widget to redraw quickly


def create_panel_pair(
    height: float,
    ratios: tuple[int, int] = (1, 1),
    gap: float = 0.9,
    bottom: float = 0.55,
    left: float = 0.75,
    **options: Any,
) -> tuple[Figure, Any]:
    """Create two axes with fixed margins in inches, which render twice as fast as constrained layout."""
    width, right, top = 9, 0.15, 0.35
    margins = {"left": left / width, "right": 1 - right / width, "bottom": bottom / height}
    margins |= {"top": 1 - top / height, "wspace": 2 * gap / (width - left - right - gap)}
    options["gridspec_kw"] = margins
    return subplots(1, 2, figsize=(width, height), layout=None, width_ratios=ratios, **options)


def draw_specimen(
    ax: Axes,
    cracks: ArrayLike | None = None,
    source: ArrayLike = SOURCE,
    receivers: ArrayLike = RECEIVERS,
    *,
    axis: bool = True,
) -> None:
    """Draw `cracks`, shaped (cracks, 4), and the sensors. `axis=False` omits the axes."""
    rock = ax.add_patch(Rectangle((0, 0), SIZE, SIZE, fc=ROCK_COLOR, ec=COLORS["grey"], zorder=0))
    if cracks is not None:
        lines = LineCollection(list(np.reshape(cracks, (-1, 2, 2))), colors=COLORS["black"], lw=1, zorder=3)
        ax.add_collection(lines).set_clip_path(rock)
    sensors: dict[str, Any] = {"ls": "", "zorder": 4, "mec": "white", "mew": 0.5, "clip_on": False}
    ax.plot(*np.reshape(receivers, (-1, 2)).T, "o", ms=5, color=COLORS["blue"], label="receiver", **sensors)
    ax.plot(*np.reshape(source, (-1, 2)).T, "*", ms=15, color=COLORS["vermilion"], label="source", **sensors)
    ax.set(xlim=(-6, SIZE + 6), ylim=(-6, SIZE + 6), aspect="equal", frame_on=False)
    if axis:
        ticks = np.linspace(0, SIZE, 4)
        ax.set(xlabel="x (mm)", ylabel="y (mm)", xticks=ticks, yticks=ticks)
    else:
        ax.set_axis_off()


def draw_receiver_numbers(ax: Axes) -> None:
    """Label each receiver with its column index in `X`."""
    outward = (RECEIVERS == SIZE).astype(float) - (RECEIVERS == 0)
    for number, (x, y) in enumerate(RECEIVERS + 8 * outward):
        ax.text(x, y, str(number), ha="center", va="center", size=8, color=COLORS["blue"])
    ax.set(xlim=(-6, SIZE + 13), ylim=(-13, SIZE + 13))


def draw_rays(ax: Axes, cracks: ArrayLike) -> None:
    """Draw the minimum-time path to each receiver, over fast-marching wavefronts."""
    times = fast_march(rasterise(cracks, WAVEFRONT_GRID), WAVEFRONT_GRID, SOURCE)
    coordinates = np.arange(len(times)) * WAVEFRONT_GRID
    levels = np.arange(WAVEFRONT_INTERVAL, times.max(), WAVEFRONT_INTERVAL)
    style: dict[str, Any] = {"colors": COLORS["sky"], "linewidths": 1, "zorder": 1}
    ax.contour(
        coordinates, coordinates, times.T, levels, algorithm="serial", **style
    )  # the fastest algorithm
    ax.add_collection(LineCollection(ray_paths(cracks), colors=COLORS["vermilion"], lw=0.8, zorder=2))


def plot_specimen(cracks: ArrayLike) -> Figure:
    """Plot one specimen with its source and numbered receivers."""
    figure, ax = subplots(figsize=(5.8, 4.4))
    draw_specimen(ax, cracks)
    draw_receiver_numbers(ax)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def plot_rose_diagrams(specimens: Mapping[str, ArrayLike]) -> Figure:
    """Plot each named specimen above its equal-area rose diagram."""
    figure = Figure(figsize=(2.8 * len(specimens), 5), layout="constrained")
    grid = figure.add_gridspec(2, len(specimens), height_ratios=[4, 3])
    for column, (title, cracks) in enumerate(specimens.items()):
        ax = figure.add_subplot(grid[0, column], title=title)
        draw_specimen(ax, cracks, axis=False)
        x0, y0, x1, y1 = np.reshape(cracks, (-1, 4)).T
        bins = np.round(np.degrees(np.arctan2(y1 - y0, x1 - x0)) / 10).astype(int) % 18
        radii = np.tile(np.sqrt(np.bincount(bins, minlength=18)), 2)  # axial data: θ equals θ + 180°
        rose = figure.add_subplot(grid[1, column], projection="polar")
        rose.bar(np.radians(np.arange(0, 360, 10)), radii, np.radians(10), fc=COLORS["blue"], ec="w", lw=0.4)
        rose.set_yticks([])
    return figure


def plot_rays(specimens: Mapping[str, ArrayLike]) -> Figure:
    """Plot each named specimen with its wavefronts and rays."""
    figure, axes = subplots(1, len(specimens), figsize=(3 * len(specimens), 3.3), squeeze=False)
    for ax, (title, cracks) in zip(axes.flat, specimens.items(), strict=True):
        draw_specimen(ax, cracks, axis=False)
        draw_rays(ax, cracks)
        ax.set_title(title)
    return figure


def plot_marching_grid(step_time: np.ndarray, accepted: dict, trial: dict) -> Figure:
    """Plot a fast-marching state. `accepted` and `trial` map a node (i, j) to its time in µs."""
    margins = {"left": 0.01, "right": 0.76, "bottom": 0.02, "top": 0.92}
    figure, ax = subplots(figsize=(8, 4.1), layout=None, gridspec_kw=margins)
    state = np.zeros(step_time.shape)
    for node, time in (accepted | trial).items():
        state[node] = 1 if node in accepted else 2
        ax.text(node[0], node[1], f"{time:.1f}", ha="center", va="center")
    state_colors = {"far": "white", "accepted": "#B5DCF4", "trial": "#F9DFA6"}
    edges = [np.arange(size + 1) - 0.5 for size in step_time.shape]
    colors = ListedColormap(list(state_colors.values()))
    ax.pcolormesh(*edges, state.T, cmap=colors, vmin=0, vmax=2, ec="#CCCCCC", lw=0.5)
    outlines: dict[str, tuple[Any, str]] = {
        "crack": (np.argwhere(step_time > step_time.min()), COLORS["black"]),
        "next to be accepted": (sorted(trial, key=trial.__getitem__)[:1], COLORS["vermilion"]),
    }
    handles = [Patch(fc=color, ec="#CCCCCC", label=name) for name, color in state_colors.items()]
    for name, (nodes, color) in outlines.items():
        handles.append(Patch(fill=False, ec=color, lw=2, label=name))
        for i, j in nodes:
            ax.add_patch(Rectangle((i - 0.45, j - 0.45), 0.9, 0.9, fill=False, ec=color, lw=2))
    figure.legend(handles=handles, loc="center right")
    ax.set(title="Arrival time at each node (µs)", xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="#CCCCCC")
    return figure
