"""The mud window beside the drilling record."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from utils.engines.geomechanics import PPG
from utils.lesson.style import COLORS, subplots
from utils.wells import Well
from utils.wells.drilling import Record
from utils.wells.geology_plots import make_tint
from utils.wells.hole import compute_enlargement

WEIGHT_LIMITS = (0.9, 2.35)
BIN_COUNT = 120
CURVE_STYLES = {
    "PORE": ("pore pressure", "blue"),
    "COLLAPSE": ("collapse gradient", "vermilion"),
    "FRACTURE": ("fracture gradient", "purple"),
    "OVERBURDEN": ("overburden, Sv", "grey"),
}


def plot_window(
    well: Well, windows: Mapping[str, pd.DataFrame], record: Record, mud: float | None = None
) -> Figure:
    """Plot mud windows side by side, each with the drilling record, and then the hole enlargement.

    Parameters
    ----------
    well : Well
        Supplies the name and the caliper.
    windows : mapping of str to DataFrame
        A table from `mud_window` for each title.
    record : Record
        Mud weights, shoes and tests. The test at a shoe caps the shaded window down to the next shoe.
    mud : float, optional
        A mud weight to mark, in g/cm3.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from utils import synthesis, wells
    >>> well = wells.simulated_field().training[0]
    >>> window = synthesis.mud_window(well.logs, None, water_depth=100, rig_floor=30)
    >>> figure = plot_window(well, {"Measured": window}, wells.drilling.record(well))
    """
    depths = pd.concat([window["COLLAPSE"].dropna() for window in windows.values()]).index
    if depths.empty:
        raise ValueError("windows has no depth with a COLLAPSE value to draw.")
    top, base = depths.min(), depths.max()
    ratios = [1] * len(windows) + [0.14 * len(windows) + 0.08]
    figure, (*axes, hole_ax) = subplots(1, len(ratios), figsize=(9.5, 4.8), layout=None, width_ratios=ratios)
    figure.subplots_adjust(0.075, 0.22, 0.985, 0.88, wspace=0.05)
    for ax, (title, window) in zip(axes, windows.items(), strict=True):
        _draw_window(ax, bin_by_depth(window.sort_index().loc[top:base]), record)
        draw_record(ax, record)
        if mud is not None:
            ax.axvline(mud, color=COLORS["black"], linewidth=2, label="your mud weight")
        format_weight_axis(ax)
        ax.set_title(title, y=1.07, fontweight="bold", parse_math=False)
    enlargement = bin_by_depth(compute_enlargement(well.logs).loc[top:base]).clip(lower=0)
    hole_ax.fill_betweenx(enlargement.index, 0, enlargement, color=make_tint("brown", 0.6), linewidth=0)
    hole_ax.set(xlim=(0, 5), xticks=[0, 2, 4], xlabel="Over gauge (in)")
    for ax in (*axes, hole_ax):
        ax.set_ylim(base + 0.03 * (base - top), top - 0.03 * (base - top))
        ax.yaxis.set_visible(ax is axes[0])
    axes[0].set_ylabel(f"Measured depth in {well.name} (m)", parse_math=False)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="lower center", ncols=6, fontsize=8.5)
    return figure


def bin_by_depth(table: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    """Average `table` in about `BIN_COUNT` depth bins, with NaN for an empty bin."""
    width = np.ceil((np.ptp(table.index) + 1) / BIN_COUNT)
    means = table.groupby((table.index // width).astype(int)).mean()
    means = means.reindex(range(means.index.min(), means.index.max() + 1))
    return means.set_axis((means.index + 0.5) * width)


def _draw_window(ax: Axes, window: pd.DataFrame, record: Record) -> None:
    depth, low, high = window.index, window["COLLAPSE"], record.cap_window(window)["FRACTURE"]
    ax.fill_betweenx(depth, low, np.maximum(low, high), color=make_tint("green", 0.22), lw=0, label="window")
    for name, (label, color) in CURVE_STYLES.items():
        ax.plot(window[name], depth, color=COLORS[color], linewidth=1.4, label=label)
        if (bounds := window.filter(like=f"{name}_")).size:
            ax.plot(bounds, depth, ":", color=COLORS[color], lw=1.2, label=["90% interval", "_high"])
    if (shoe_test := record.get_shoe_test(depth)).notna().any():
        ax.plot(shoe_test, depth, "k--", linewidth=1, drawstyle="steps", label="shoe test limit")


def draw_record(ax: Axes, record: Record) -> None:
    """Mark the mud weights, the shoe tests and the casing shoes."""
    lot_label = "LOT (or FIT)" if np.any(record.shoes.get("MAY_BE_FIT", False)) else "LOT"
    markers: dict[str, tuple[pd.Series, dict[str, Any]]] = {
        "mud weight used": (record.mud, {"marker": "o", "markersize": 3.5}),
        lot_label: (record.shoes["LEAK_OFF"], {"marker": "D", "markerfacecolor": COLORS["yellow"]}),
        "FIT": (record.shoes["INTEGRITY"], {"marker": ">", "markerfacecolor": "white"}),
        "casing shoe": (pd.Series(WEIGHT_LIMITS[0] + 0.02, record.shoes.index), {"marker": "v", "ms": 8}),
    }
    for label, (values, style) in markers.items():
        if values.notna().any():
            ax.plot(values, values.index, linestyle="", color=COLORS["black"], label=label, zorder=4, **style)


def format_weight_axis(ax: Axes) -> None:
    """Label the x axis in g/cm3 below, and in ppg above as text, which draws faster than a secondary axis."""
    ax.set(xlim=WEIGHT_LIMITS, xticks=np.arange(1, 2.3, 0.2), xlabel="Equivalent mud weight (g/cm³)")
    ticks, transform = np.arange(8, 20, 2), ax.get_xaxis_transform()
    for ppg in ticks:
        ax.text(ppg / PPG, 1.025, f"{ppg} ppg" if ppg == 18 else str(ppg), transform=transform, ha="center")
    ax.plot(ticks / PPG, np.ones(6), "k", marker=2, ms=4, ls="", clip_on=False, transform=transform)
    ax.spines[["top", "right"]].set_visible(True)
