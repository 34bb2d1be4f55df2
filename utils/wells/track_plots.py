"""One track of a log plot: its curves, fills, intervals and scales."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PolyCollection, QuadMesh
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LinearLocator, LogLocator, MaxNLocator, NullLocator
from numpy.typing import NDArray

from utils.lesson.style import COLORS
from utils.wells.curves import CURVES, label
from utils.wells.depth import label_segments
from utils.wells.geology_plots import make_tint
from utils.wells.scales import (
    CONVENTIONAL,
    LOGARITHMIC,
    Limits,
    fit_limits,
    get_conventional_limits,
    get_density_neutron_limits,
)

Scales = Mapping[str, Limits] | Literal["fit"] | None

CURVE_COLORS = {
    "GR": "green",
    "RHOB": "vermilion",
    "NPHI": "blue",
    "DTS": "purple",
    "DTC": "blue",
    "CALI": "black",
    "BS": "grey",
    "RDEP": "brown",
    "RMED": "orange",
    "RSHA": "sky",
}
VERSION_COLORS = ["blue", "vermilion", "green", "purple"]
SAND_TO_SHALE = LinearSegmentedColormap.from_list("sand to shale", ["#FFEE70", "#DDD9A0", "#A3AD9C"], N=32)
GRID_COLOR = "#E4E4E4"
DEPTH_BIN_COUNT = 600  # a little over one to a row of pixels
# M of empty rows that a line may cross, in a curve sampled more coarsely than its table.
MAX_BRIDGED_METRES = 3.0
HEADER_POINTS = 30  # the height of one scale above a track


class Trace(NamedTuple):
    """The samples that one or more curves have in common, with a row of NaN in each gap."""

    depth: NDArray
    values: NDArray


def extract_trace(frame: pd.DataFrame, *names: str) -> Trace:
    """Return the rows in which all of `names` have values, with a row of NaN in each gap so that lines break."""
    values = np.column_stack([frame[name].to_numpy(dtype=float, na_value=np.nan) for name in names])
    rows = np.flatnonzero(np.isfinite(values).all(axis=1))
    depth = frame.index.to_numpy(dtype=float)[rows]
    long_and_empty = (np.diff(rows) > 1) & (np.diff(depth) > MAX_BRIDGED_METRES)
    gaps = np.flatnonzero((np.diff(label_segments(depth)) > 0) | long_and_empty) + 1
    return Trace(np.insert(depth, gaps, depth[gaps]), np.insert(values[rows], gaps, np.nan, axis=0))


def draw_track(
    ax: Axes, names: list[str], logs: pd.DataFrame, versions: Mapping[str, pd.DataFrame], scales: Scales
) -> dict[str, Any]:
    """Draw the curves in `names`, with one scale for each unit, and return their legend handles."""
    frames = [logs, *versions.values()]
    values = {name: _get_columns(frames, [name]) for name in names}
    given_limits = dict(scales) if isinstance(scales, Mapping) else {}
    is_density_neutron = set(names) == {"RHOB", "NPHI"} and not set(names) & set(given_limits)
    if is_density_neutron:
        given_limits |= get_density_neutron_limits(values["RHOB"], values["NPHI"])
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(CURVES[name].unit if name in CURVES else "", []).append(name)

    legend: dict[str, Any] = {}
    fallback_colors = cycle(["black", "orange", "sky", "green", "purple", "vermilion"])
    axes = [ax, *(ax.twiny() for _ in range(len(groups) - 1))]
    for index, (scale, group) in enumerate(zip(axes, groups.values(), strict=True)):
        curves = {name: values[name] for name in group}
        limits = next((given_limits[name] for name in group if name in given_limits), None)
        is_fixed = limits is not None or (scales != "fit" and set(group) <= set(CONVENTIONAL))
        bands = _get_columns(frames, [f"{name}_{end}" for name in group for end in ("low", "high")])
        limits = limits or (get_conventional_limits(curves) if is_fixed else fit_limits(curves, bands))
        _format_value_axis(scale, group, limits, is_fixed, index)
        for name in group:
            has_versions = any(name in frame for frame in versions.values())
            is_only_curve = has_versions and len(names) == 1
            color = COLORS["black" if is_only_curve else CURVE_COLORS.get(name) or next(fallback_colors)]
            if name in logs and logs[name].notna().any():
                # A prediction must not hide a measurement, nor the shallower resistivities the deep one.
                line = _draw_curve(scale, logs, name, color, on_top=has_versions or name == "RDEP")
                if has_versions or len(group) > 1:
                    legend["measured" if is_only_curve else name] = line
                if names == ["GR"] and not has_versions:
                    _shade_gamma_ray(scale, logs)
            legend |= _draw_versions(scale, name, versions)
        if len(groups) > 1 and len(group) == 1:
            scale.xaxis.label.set_color(color)
    if is_density_neutron and {"RHOB", "NPHI"} <= set(logs):
        legend |= _fill_crossover(ax, logs, given_limits)
    if {"CALI", "BS"} <= set(logs) & set(next(iter(groups.values()))):
        depth, hole = _average_bins(ax, extract_trace(logs, "CALI", "BS"))
        legend["hole wider than bit"] = _fill(
            ax, depth, hole[:, 1], hole.max(axis=1), make_tint("brown", 0.45)
        )
    return legend


def format_log_axis(axis: Axis) -> None:
    """Label a logarithmic axis 1, 10, 100."""
    axis.set_major_locator(LogLocator(numticks=4))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def _get_columns(frames: Sequence[pd.DataFrame], names: Sequence[str]) -> list[NDArray]:
    return [
        frame[name].to_numpy(dtype=float, na_value=np.nan)
        for frame in frames
        for name in names
        if name in frame
    ]


def _draw_versions(ax: Axes, name: str, versions: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    legend: dict[str, Any] = {}
    opacity = 1.0  # the first band hides any tint behind it, with which it would mix into grey
    for (version, frame), color in zip(versions.items(), cycle(VERSION_COLORS)):
        if name in frame:
            legend[version] = _draw_curve(ax, frame, name, COLORS[color])
        if f"{name}_low" in frame and f"{name}_high" in frame:
            depth, ends = _average_bins(ax, extract_trace(frame, f"{name}_low", f"{name}_high"))
            legend[f"{version}: interval"] = _fill(
                ax, depth, ends[:, 0], ends[:, 1], (*make_tint(color, 0.27), opacity)
            )
            opacity = 0.6
    return legend


def _draw_curve(ax: Axes, frame: pd.DataFrame, name: str, color: str, on_top: bool = False) -> Line2D:
    """Draw the curve, and return its legend handle."""
    depth, values = _decimate_to_extremes(ax, extract_trace(frame, name))
    zorder = 2.5 if on_top else 2
    ax.add_line(Line2D(values, depth, color=color, linewidth=0.7, zorder=zorder)).set_in_layout(False)
    (left, right), gap = ax.get_xlim(), np.isnan(np.pad(values, 1, constant_values=np.nan))
    clipped = np.clip(values, min(left, right), max(left, right))
    overshoot = (values - clipped) * (right - left)
    # A sample that is off the scale, or has no neighbour to be joined to, would otherwise go unseen.
    for marker, rows in {
        "<": overshoot < 0,
        ">": overshoot > 0,
        ".": gap[:-2] & gap[2:] & ~gap[1:-1],
    }.items():
        if rows.any():
            marks = Line2D(clipped[rows], depth[rows], color=color, linestyle="", marker=marker, zorder=3)
            ax.add_line(marks).set(markersize=4, markeredgewidth=0, clip_on=False, in_layout=False)
    return Line2D([], [], color=color, linewidth=1.8)


def _find_bin_starts(ax: Axes, curves: Trace) -> NDArray | None:
    """Return the first row of each depth bin, or None if there are few enough samples to draw them all."""
    if len(curves.depth) <= 2 * DEPTH_BIN_COUNT:
        return None
    index = curves.depth // (np.ptp(ax.get_ylim()) / DEPTH_BIN_COUNT)
    changes = (np.diff(index) != 0) | np.diff(np.isnan(curves.values[:, 0]))
    return np.flatnonzero(np.append(True, changes))


def _decimate_to_extremes(ax: Axes, curve: Trace) -> tuple[NDArray, NDArray]:
    """Keep the minimum and maximum of each bin, which render like the full curve and preserve spikes."""
    depth, values, starts = curve.depth, curve.values[:, 0], _find_bin_starts(ax, curve)
    if starts is None:
        return depth, values
    sizes, kept_rows = np.diff(starts, append=len(depth)), [starts[np.isnan(values[starts])]]
    for extreme in (np.minimum, np.maximum):
        is_extreme = values == np.repeat(extreme.reduceat(values, starts), sizes)
        kept_rows.append(np.maximum.reduceat(np.where(is_extreme, np.arange(len(depth)), 0), starts))
    rows = np.unique(np.concatenate([*kept_rows, [len(depth) - 1]]))
    return depth[rows], values[rows]


def _average_bins(ax: Axes, curves: Trace) -> Trace:
    if (starts := _find_bin_starts(ax, curves)) is None:
        return curves
    sizes = np.diff(starts, append=len(curves.depth))
    depth, values = (np.add.reduceat(array, starts) for array in curves)
    return Trace(depth / sizes, values / sizes[:, None])


def _fill(ax: Axes, depth: NDArray, left: NDArray, right: NDArray, color: Any) -> Patch:
    segments = np.split(np.arange(len(depth)), np.flatnonzero(np.isnan(left)))
    outlines = [
        np.column_stack([np.append(left[rows], right[rows[::-1]]), np.append(depth[rows], depth[rows[::-1]])])
        for rows in (segment[np.isfinite(left[segment])] for segment in segments)
    ]
    fill = PolyCollection(outlines, facecolors=[color], linewidths=0, zorder=1, in_layout=False)
    ax.add_collection(fill, autolim=False)
    return Patch(facecolor=color)


def _shade_gamma_ray(ax: Axes, logs: pd.DataFrame) -> None:
    depth, values = _average_bins(ax, extract_trace(logs, "GR"))
    if len(depth) > 1:
        x_corners = np.nan_to_num(values) * [0, 1]
        corners = np.stack([x_corners, np.column_stack([depth, depth])], axis=-1)
        mesh = QuadMesh(corners, antialiased=False, cmap=SAND_TO_SHALE, norm=Normalize(30, 120), zorder=1)
        mesh.set(array=np.ma.masked_invalid((values[1:] + values[:-1]) / 2), linewidth=0, rasterized=True)
        ax.add_collection(mesh, autolim=False).set_in_layout(False)


def _fill_crossover(ax: Axes, logs: pd.DataFrame, limits: Mapping[str, Limits]) -> dict[str, Any]:
    depth, values = _average_bins(ax, extract_trace(logs, "RHOB", "NPHI"))
    left, right = ax.get_xlim()
    density, neutron = (
        (curve - limits[name][0]) / (limits[name][1] - limits[name][0])
        for name, curve in zip(["RHOB", "NPHI"], values.T, strict=True)
    )
    fills = {
        "crossover": (np.maximum, make_tint("yellow", 0.85)),
        "shale separation": (np.minimum, "#D9DCD6"),
    }
    start, width = left + (right - left) * density, right - left
    return {
        name: _fill(ax, depth, start, left + width * edge(density, neutron), color)
        for name, (edge, color) in fills.items()
    }


def _format_value_axis(ax: Axes, names: list[str], limits: Limits, is_fixed: bool, row: int) -> None:
    first, axis = names[0], ax.xaxis
    text = "Resistivity" if len(names) > 2 and first in LOGARITHMIC else ", ".join(names)
    ax.set_label("\t".join(names))
    ax.set_xlabel(text + label(first).removeprefix(first), parse_math=False, labelpad=4)
    axis.set_label_position("top")
    axis.set_tick_params(top=True, labeltop=True, bottom=False, labelbottom=False, labelsize=8.5, pad=1)
    if row:
        ax.spines["top"].set(position=("outward", HEADER_POINTS * row), visible=True)
    if first in LOGARITHMIC:
        ax.set_xscale("log")
        format_log_axis(axis)
    ax.set_xlim(limits)
    if is_fixed:
        # As on a printed log, the ends are labelled, and the labels stay within the track's width.
        axis.set_major_locator(LinearLocator(2 if first in LOGARITHMIC else 3))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 9):g}"))
        ticks = axis.get_major_ticks()[:: 1 if limits[0] < limits[1] else -1]
        ticks[0].label2.set_horizontalalignment("left")
        ticks[-1].label2.set_horizontalalignment("right")
    elif first not in LOGARITHMIC:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    if row == 0 and is_fixed:
        ends = np.log10(sorted(limits)) if first in LOGARITHMIC else None
        positions = np.linspace(*limits, 5) if ends is None else 10 ** np.arange(np.ceil(ends[0]), ends[1])
        grid = LineCollection(
            [[(x, 0), (x, 1)] for x in positions], colors=GRID_COLOR, linewidths=0.8, zorder=0
        )
        ax.add_collection(grid, autolim=False).set(transform=ax.get_xaxis_transform(), in_layout=False)
