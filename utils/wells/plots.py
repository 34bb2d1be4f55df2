"""Log tracks and crossplots, in the conventions of petrophysics."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from utils.wells.curves import RESISTIVITIES, label
from utils.wells.geology_plots import Mark, draw_lithology, draw_margin, draw_shading, find_formation_tops
from utils.wells.rock_physics import METRES_PER_FOOT
from utils.wells.scales import LOGARITHMIC
from utils.wells.track_plots import GRID_COLOR, Scales, draw_track, format_log_axis
from utils.wells.well import Well

Track = str | tuple[str, ...]

DEFAULT_TRACKS: list[Track] = [
    "GR",
    ("CALI", "BS"),
    RESISTIVITIES,
    ("RHOB", "NPHI"),
    ("DTC", "DTS"),
    "LITHOLOGY",
]
SHADE_COLORS = ["orange", "sky", "purple", "green", "yellow", "grey"]
LITHOLOGY_WIDTH = 0.3  # of a track
MIN_LABELLED_WIDTH = 2.5  # inches of crossplot, under which the matrix lines go unnamed
METRES_PER_UNIT = {"m": 1.0, "ft": METRES_PER_FOOT}
# Each mineral's density, and about how far a limestone-calibrated neutron reads from the porosity, at 0 and from 0.1.
MATRICES = {"sandstone": (2.65, -0.02, -0.04), "limestone": (2.71, 0.0, 0.0), "dolomite": (2.87, 0.01, 0.06)}


def plot_tracks(
    well: Well | pd.DataFrame,
    tracks: Sequence[Track] | None = None,
    *,
    top: float | None = None,
    base: float | None = None,
    shade: Mapping[str, pd.Series] | None = None,
    overlays: Mapping[str, pd.DataFrame] | None = None,
    marks: Mapping[str, Mark] | None = None,
    tops: bool | Mapping[str, float] | None = None,
    scales: Scales = None,
    depth_unit: Literal["m", "ft"] = "m",
    title: str | None = None,
    figsize: tuple[float, float] = (9, 5.2),
    fig: Figure | SubFigure | None = None,
) -> Figure:
    """Draw logs side by side, with depth running down.

    Gamma ray is shaded from sand to shale. In a shared track, the caliper is filled against bit size, and density
    against neutron. A small triangle at a track's edge marks a reading that is off its scale.

    Parameters
    ----------
    well
        A well, or a table indexed by depth.
    tracks
        For each track, a curve's name or a tuple of names. `"LITHOLOGY"` draws the rock column. Whatever the
        well lacks is left out.
    top, base
        The depths to show, in metres.
    shade
        For each label, the depths to tint across all tracks.
    overlays
        For each label, other versions of the same curves. `NAME_low` and `NAME_high` are drawn as a band.
    marks
        For each label, a bed to point out in the margin: its depth, or its top and base, in metres.
    tops
        Whether to draw the tops in the `FORMATION` and `GROUP` columns, or your own by name. By default they go
        with the rock column. Formations too thin to label are left out.
    scales
        The left and right ends for any curve, or `"fit"` to fit the data. By default a log has its conventional
        scale, widened in round steps where rock such as coal would run off it.
    depth_unit
        The unit in which depth is labelled. Arguments, and the axes' own coordinates, stay in metres.
    title
        By default the well's name.
    figsize
        Width and height, in inches.
    fig
        A figure or subfigure to draw in.

    Returns
    -------
    Figure
        Its first axes are the tracks, from left to right.

    Examples
    --------
    >>> logs = pd.DataFrame({"GR": [40.0, 90, 60], "RDEP": [20.0, 2, 5]}, index=[1000.0, 1000.5, 1001])
    >>> [ax.get_xlim() == (0, 150) for ax in plot_tracks(logs).axes]
    [True, False]
    """
    if depth_unit not in METRES_PER_UNIT:
        raise ValueError(f"depth_unit must be 'm' or 'ft', not {depth_unit!r}.")
    if isinstance(scales, str) and scales != "fit":
        raise ValueError(f"scales must be 'fit', or limits such as {{'GR': (0, 200)}}, not {scales!r}.")
    if top is not None and base is not None and top > base:
        raise ValueError(f"top is the shallower end of the depth range, but {top:g} m is below {base:g} m.")
    tracks = [tracks] if isinstance(tracks, str) else tracks
    tables = (well.logs, well.extras) if isinstance(well, Well) else (well, well)
    logs, geology = (_slice_depth(table, top, base) for table in tables)
    versions = {name: _slice_depth(frame, top, base) for name, frame in (overlays or {}).items()}
    grouped = [(track,) if isinstance(track, str) else track for track in tracks or DEFAULT_TRACKS]

    def has_values(name: str) -> bool:
        frames = [geology] if name == "LITHOLOGY" else [logs, *versions.values()]
        return any(name in frame and frame[name].notna().any() for frame in frames)

    visible_tracks = [names for track in grouped if (names := list(filter(has_values, track)))]
    if not visible_tracks:
        raise ValueError("None of the curves asked for has a value in this depth range.")

    fig = fig or Figure(figsize=figsize, layout="constrained")
    widths = [LITHOLOGY_WIDTH if names == ["LITHOLOGY"] else 1 for names in visible_tracks]
    axes = list(fig.subplots(1, len(visible_tracks), squeeze=False, width_ratios=widths)[0])
    depths = (logs.index.max() if base is None else base, logs.index.min() if top is None else top)
    _format_depth_axes(axes, depths, depth_unit)
    # An overlay's interval is pale blue, so beside one no tint may be.
    colors = [color for color in SHADE_COLORS if not (versions and color == "sky")]
    legend = draw_shading(axes, shade or {}, colors)
    for ax, names in zip(axes, visible_tracks, strict=True):
        if names == ["LITHOLOGY"]:
            legend |= draw_lithology(ax, geology["LITHOLOGY"])
        else:
            legend |= draw_track(ax, names, logs, versions, scales)
    if isinstance(tops, Mapping):
        draw_margin(axes, list(tops.items()), marks or {})
    else:
        show_tops = ("LITHOLOGY",) in grouped if tops is None else tops
        draw_margin(axes, find_formation_tops(geology) if show_tops else [], marks or {})
    if legend:
        _draw_legend(fig, legend)
    if title := (well.name if title is None and isinstance(well, Well) else title):
        fig.suptitle(title, parse_math=False)
    root = fig.get_figure(root=True)
    assert isinstance(root, Figure)
    return root


def track_axis(figure: Figure | SubFigure, curve: str) -> Axes:
    """Return the axes on which `plot_tracks` drew a curve.

    Parameters
    ----------
    figure
        A figure that `plot_tracks` drew in.
    curve
        The curve's name.

    Examples
    --------
    >>> logs = pd.DataFrame({"RHOB": [2.3, 2.4], "NPHI": [0.3, 0.2]}, index=[1000.0, 1000.5])
    >>> track_axis(plot_tracks(logs), "NPHI").get_xlabel()
    'NPHI (v/v)'
    """
    for ax in figure.axes:
        if curve in str(ax.get_label()).split("\t"):
            return ax
    raise KeyError(f"The figure has no track with {curve}.")


def crossplot(
    ax: Axes, logs: pd.DataFrame, x: str, y: str, *, matrix_lines: bool = True, **scatter: Any
) -> PathCollection:
    """Scatter one curve against another, and return the points. Resistivity is logarithmic; density increases down.

    Parameters
    ----------
    ax
        The axes to draw on.
    logs, x, y
        A table, and the names of two of its columns.
    matrix_lines
        On `RHOB` against `NPHI`, whether to draw where clean, water-filled rock plots, with a dot at each 10% of
        porosity. The lines are approximate, as each neutron tool has its own chart.
    **scatter
        Passed to `Axes.scatter`.

    Examples
    --------
    >>> ax = Figure().subplots()
    >>> points = crossplot(ax, pd.DataFrame({"NPHI": [0.2], "RHOB": [2.4]}), "NPHI", "RHOB")
    >>> ax.get_ylabel()
    'RHOB (g/cm³)'
    """
    scatter = {"s": 6, "linewidths": 0, **scatter}
    points = ax.scatter(logs[x], logs[y], **scatter)
    ax.set(xlabel=label(x), ylabel=label(y))
    if x in LOGARITHMIC:
        ax.set_xscale("log")
        format_log_axis(ax.xaxis)
    if y in LOGARITHMIC:
        ax.set_yscale("log")
        format_log_axis(ax.yaxis)
    if y in {"RHOB", "DTC", "DTS"}:
        ax.yaxis.set_inverted(True)
    if (
        matrix_lines
        and (x, y) == ("NPHI", "RHOB")
        and not any(line.get_gid() in MATRICES for line in ax.lines)
    ):
        _draw_matrix_lines(ax)
    return points


def _draw_matrix_lines(ax: Axes) -> None:
    porosity = np.linspace(0, 0.4, 5)
    for name, (grain, tight, porous) in MATRICES.items():
        neutron, density = porosity + np.where(porosity > 0, porous, tight), grain - porosity * (grain - 1)
        line = Line2D(neutron, density, color="#555555", linewidth=0.7, marker=".", markersize=4, gid=name)
        ax.add_line(line).set_in_layout(False)
        if ax.bbox.width / ax.figure.dpi >= MIN_LABELLED_WIDTH:
            offset, side = ((-4, 2), "right") if name == "sandstone" else ((4, 0), "left")
            text_options: dict[str, Any] = {"textcoords": "offset points", "ha": side, "in_layout": False}
            box = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.5}
            ax.annotate(name, (neutron[-1], density[-1]), offset, fontsize=8, bbox=box, **text_options)
    ax.update_datalim([(0.58, 2.0)])  # room for the names
    ax.autoscale_view()


def _slice_depth(table: pd.DataFrame, top: float | None, base: float | None) -> pd.DataFrame:
    return (table if table.index.is_monotonic_increasing else table.sort_index()).loc[top:base]


def _format_depth_axes(axes: Sequence[Axes], depths: tuple[float, float], unit: str) -> None:
    if depths[0] == depths[1]:
        depths = (depths[0] + 0.5, depths[1] - 0.5)
    low, high = np.sort(depths) / METRES_PER_UNIT[unit]
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
    ticks = ticks[(ticks >= low) & (ticks <= high)]
    tick_depths = ticks * METRES_PER_UNIT[unit]
    for ax in axes:
        ax.set_ylim(*depths)
        ax.spines[:].set(visible=True, in_layout=False)  # measuring a spine updates its axis's ticks
        # Ticks are the slowest part of a figure, so the other tracks get bare lines at the same depths.
        ax.set_yticks(tick_depths if ax is axes[0] else [])
        ax.yaxis.set_visible(ax is axes[0])
        grid = LineCollection(
            [[(0, y), (1, y)] for y in tick_depths], colors=GRID_COLOR, linewidths=0.8, zorder=0
        )
        ax.add_collection(grid, autolim=False).set(transform=ax.get_yaxis_transform(), in_layout=False)
    axes[0].yaxis.set_major_formatter(lambda metres, _: f"{metres / METRES_PER_UNIT[unit]:.8g}")
    axes[0].set_ylabel(f"Measured depth ({unit})")


def _draw_legend(fig: Figure | SubFigure, legend: Mapping[str, Any]) -> None:
    """Draw the legend below the tracks in as few rows as fit, at 15 characters to the inch and 6 for each handle."""
    max_width, widths = 15 * fig.bbox.width / fig.dpi, np.array([len(text) + 6 for text in legend])
    for rows in range(1, len(widths) + 1):
        columns = -(-len(widths) // rows)
        if sum(column.max() for column in np.array_split(widths, columns)) <= max_width:
            break
    options = {"columnspacing": 1.2, "handlelength": 1.4, "handletextpad": 0.5, "fontsize": 8.5}
    entries = fig.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=columns, **options)
    for text in entries.get_texts():
        text.set_parse_math(False)
