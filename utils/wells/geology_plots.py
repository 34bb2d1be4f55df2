"""The annotations of a log plot: shaded intervals, the lithology column, formation tops and marked beds."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from numpy.typing import NDArray

from utils.lesson.style import COLORS
from utils.wells.depth import label_segments

Mark = float | tuple[float, float]

# The usual colours. Patterns tell apart those that look alike to a colour-blind reader.
ROCKS = {
    "sandstone": ("#FFE84D", "..."),
    "sandstone/shale": ("#D8CF8E", ""),
    "shale": ("#98A394", ""),
    "marl": ("#B5E0D6", "--"),
    "limestone": ("#56B4E9", "++"),
    "chalk": ("#DDF0FB", "++"),
    "dolomite": ("#8C7BD1", "//"),
    "halite": ("#FBE3EE", "xx"),
    "anhydrite": ("#CC79A7", "\\\\"),
    "tuff": ("#E69F00", ""),
    "coal": ("#111111", ""),
    "basement": ("#D55E00", "xx"),
}
FALLBACK_COLORS = ["blue", "green", "purple", "brown", "vermilion", "sky"]
LABEL_INCHES = 0.15
MARGIN_INCHES = 1.5  # about what the title, the scales and the legend take from the figure's height


def make_tint(color: str, strength: float) -> tuple[float, ...]:
    """Return the RGB of `COLORS[color]` mixed with white, where a `strength` of 1 is the pure colour."""
    return tuple(1 - strength * (1 - part) for part in to_rgb(COLORS[color]))


def draw_shading(
    axes: Sequence[Axes], shade: Mapping[str, pd.Series], colors: Sequence[str]
) -> dict[str, Any]:
    """Tint the depths of each mask across the tracks, and return the entries for a legend."""
    legend = {}
    for (name, mask), color in zip(shade.items(), cycle(colors)):
        values, tops, bases = _find_beds(mask.index, mask.to_numpy(dtype=bool, na_value=False))
        # An opaque tint with an edge keeps a one-sample interval visible on a plot of a whole well.
        style: dict[str, Any] = {"color": make_tint(color, 0.4), "linewidth": 0.5}
        for ax in axes:
            _draw_boxes(ax, tops[values], bases[values], zorder=0.5, **style)
        legend[name] = Patch(color=style["color"])
    return legend


def draw_lithology(ax: Axes, lithology: pd.Series) -> dict[str, Any]:
    """Fill the track with each bed's colour and pattern, and return the entries for a legend."""
    codes, names = lithology.factorize()
    rock, tops, bases = _find_beds(lithology.index, codes)
    legend, fallback_colors = {}, cycle(FALLBACK_COLORS)
    # The commonest rock goes down first, so that it hides no thin bed.
    for code in np.argsort(-np.bincount(codes[codes >= 0]))[: len(ROCKS)]:
        name = str(names[code])
        color, hatch = ROCKS.get(name.lower()) or (COLORS[next(fallback_colors)], "")
        style: dict[str, Any] = {"facecolor": color, "hatch": hatch, "edgecolor": "#555555", "linewidth": 0}
        _draw_boxes(ax, tops[rock == code], bases[rock == code], **style).set_hatch_linewidth(0.4)
        legend[name] = Patch(**style)
        legend[name].set_hatch_linewidth(0.4)
    ax.set(xticks=[], label="LITHOLOGY")
    ax.set_xlabel("Rock")
    ax.xaxis.set_label_position("top")
    return legend


def find_formation_tops(table: pd.DataFrame) -> list[tuple[str, float]]:
    """Return the name and top depth of each formation in `table`, or of its group where no formation is named."""
    units = [table[name].astype("string") for name in ("FORMATION", "GROUP") if name in table]
    if not units:
        return []
    codes, names = units[0].fillna(units[-1]).factorize()
    first = np.flatnonzero((np.diff(codes, prepend=-1) != 0) & (codes >= 0))
    return [(names[codes[row]], float(table.index[row])) for row in first]


def draw_margin(axes: Sequence[Axes], tops: Sequence[tuple[str, float]], marks: Mapping[str, Mark]) -> None:
    """Label `marks` and `tops` to the right of the tracks. Where labels would overlap, omit the thinner formation."""
    last_ax, (base, top) = axes[-1], axes[-1].get_ylim()
    figure = last_ax.figure
    line_height = (base - top) * LABEL_INCHES / max(figure.bbox.height / figure.dpi - MARGIN_INCHES, 1)
    text_options: dict[str, Any] = {
        "xycoords": last_ax.get_yaxis_transform(),
        "va": "center",
        "parse_math": False,
    }

    spans = {
        name: np.clip([np.min(position), np.max(position)], top, base) for name, position in marks.items()
    }
    visible = [
        name for name, position in marks.items() if np.max(position) >= top and np.min(position) <= base
    ]
    label_depths: list[float] = []
    for name in sorted(visible, key=lambda name: spans[name].mean()):
        middle = spans[name].mean()
        label_depths.append(max([middle, *(depth + line_height for depth in label_depths[-1:])]))
        last_ax.annotate(
            name,
            (1, middle),
            (14, label_depths[-1]),
            textcoords=("offset points", "data"),
            arrowprops={
                "arrowstyle": "-",
                "linewidth": 0.8,
                "relpos": (0, 0.5),
                "shrinkB": 0,
                "patchA": None,
            },
            annotation_clip=False,
            fontweight="bold",
            fontsize=9,
            **text_options,
        )
        bracket = LineCollection(
            [[(1, depth) for depth in spans[name]]], colors=COLORS["black"], linewidths=4
        )
        last_ax.add_collection(bracket, autolim=False).set(transform=text_options["xycoords"], clip_on=False)

    tops = sorted((pair for pair in tops if top <= pair[1] <= base), key=lambda pair: pair[1])
    thickness = np.diff([depth for _, depth in tops], append=base)
    lines = []
    for name, depth in (tops[index] for index in np.argsort(-thickness)):
        position = depth + line_height / 2
        if all(abs(position - other) >= line_height for other in label_depths):
            label_depths.append(position)
            lines.append([(0, depth), (1, depth)])
            last_ax.annotate(
                name,
                (1, position),
                (4, 0),
                textcoords="offset points",
                fontsize=8,
                color="#555555",
                **text_options,
            )
    for ax in axes if lines else []:
        top_lines = LineCollection(lines, colors="#555555", linewidths=0.6, zorder=3, in_layout=False)
        ax.add_collection(top_lines, autolim=False).set_transform(ax.get_yaxis_transform())


def _find_beds(index: pd.Index, values: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Return the value, top and base of each run of equal `values`. A sample extends halfway to its neighbours."""
    depth = index.to_numpy(dtype=float)
    if not len(depth):
        return values, depth, depth
    gap = np.diff(label_segments(depth)) > 0
    half = np.pad(np.where(gap, np.nan, np.diff(depth) / 2), 1, constant_values=np.nan)
    above, below = half[:-1], half[1:]
    half_step = np.nan_to_num(np.fmax(above, below))
    tops, bases = depth - np.fmin(above, half_step), depth + np.fmin(below, half_step)
    starts = np.flatnonzero(np.append(True, (values[1:] != values[:-1]) | gap))
    return values[starts], tops[starts], bases[np.append(starts[1:], len(depth)) - 1]


def _draw_boxes(ax: Axes, tops: NDArray, bases: NDArray, **style: Any) -> PathPatch:
    """Draw boxes across the track as one compound path, which is much faster than a patch for each."""
    corners = np.stack(
        np.broadcast_arrays([0, 1, 1, 0], np.column_stack([tops, tops, bases, bases])), axis=-1
    )
    patch = PathPatch(
        Path.make_compound_path_from_polys(corners), transform=ax.get_yaxis_transform(), **style
    )
    ax.add_artist(patch).set_in_layout(False)
    return patch
