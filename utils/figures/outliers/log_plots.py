"""Outliers and flags on log tracks and crossplots."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from utils.figures.outliers.layout import create_panels
from utils.lesson.style import COLORS, subplots
from utils.outliers import CUTOFFS, caliper_labels, cutoff_labels, washouts
from utils.wells.plots import Track, crossplot, plot_tracks
from utils.wells.well import Well

GREY, RED = "#B5B5B5", COLORS["vermilion"]
MAX_BAR_COUNT = 20
KIND_COLORS = {"good": GREY, "noise": COLORS["blue"], "bad hole": RED, "other defects": COLORS["green"]}


def plot_fences(logs: pd.DataFrame, corrupted: pd.DataFrame, low: pd.Series, high: pd.Series) -> Figure:
    """Plot the limits `low` and `high` on a histogram and a crossplot of `corrupted`, a copy of `logs`."""
    density = corrupted["RHOB"]
    changed = density[density != logs["RHOB"]]
    figure, (histogram, ax) = create_panels(2)
    edges = np.linspace(1, 3.5, 101)
    for name, values, color in (("all samples", density, GREY), ("corrupted", changed, COLORS["brown"])):
        counts = np.append(np.histogram(values, edges)[0], 0)
        histogram.fill_between(
            edges, counts, step="post", color=color, lw=0, label=name
        )  # faster than stairs
    histogram.axvspan(*density.quantile([0.25, 0.75]), color=COLORS["sky"], alpha=0.3, lw=0, label="Q1 to Q3")
    for limit in (low["RHOB"], high["RHOB"]):
        histogram.axvline(limit, color=COLORS["black"], ls="--", lw=1)
    title = f"{(changed < low['RHOB']).mean():.0%} of the corrupted densities are flagged"
    histogram.set(xlabel="RHOB (g/cm³)", ylabel="samples", xlim=(0.9, 3.5), ylim=0)
    histogram.set_title("No sample is corrupted" if changed.empty else title)
    flag = ((corrupted < low) | (corrupted > high))[["RHOB", "NPHI"]].any(axis=1)
    _draw_flags(ax, corrupted, flag, "NPHI")
    size = (high - low)[["NPHI", "RHOB"]]
    ax.add_patch(Rectangle((low["NPHI"], low["RHOB"]), *size, fill=False, ls="--", label="limits"))
    ax.set(xlim=(-0.25, 0.95), ylim=(3.5, 0.9), title=f"{flag.mean():.1%} of all samples are flagged")
    figure.legend(loc="lower center", ncols=6, markerscale=2)
    return figure


def plot_scaling(well: Well, scaled: pd.DataFrame, flag: NDArray) -> Figure:
    """Plot each column's contribution to the squared distances between rows of `scaled`, and the flags."""
    logs, is_bad = well.logs.loc[scaled.index], caliper_labels(well.logs).loc[scaled.index].fillna(False)
    percent = 100 * scaled.var() / scaled.var().sum()  # mean squared distance = twice the total variance
    figure, (bars, ax) = create_panels(2, left=0.02, width_ratios=[1, 1.7])
    bars.bar_label(bars.bar(percent.index, percent, color=COLORS["blue"]), fmt="%.1f%%")
    bars.set(ylim=(0, 110), yticks=[], title="Contribution to squared distance")
    bars.spines["left"].set_visible(False)
    _draw_flags(ax, logs, pd.Series(flag, logs.index), "RDEP")
    rings: dict[str, Any] = {"s": 42, "facecolors": "none", "edgecolors": COLORS["black"], "linewidths": 0.6}
    crossplot(ax, logs[is_bad], "RDEP", "RHOB", label="washed-out hole", **rings)
    counts = f"{flag.sum()} flags find {is_bad[flag].sum()} of {is_bad.sum()} washed-out samples"
    ax.set_title(f"{well.name}: {counts}", parse_math=False)
    figure.legend(loc="lower center", ncols=3)
    return figure


def plot_flags(
    well: Well, flag: pd.Series, top: float | None, base: float | None, marks: Mapping[str, Any]
) -> Figure:
    """Plot `flag` on log tracks and on the density-neutron crossplot, from `top` to `base` (m)."""
    figure = Figure(figsize=(9.5, 4.5), layout="constrained")
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[1.45, 1])[0]
    top, base = flag.index.min() if top is None else top, flag.index.max() if base is None else base
    tracks: list[Track] = [("CALI", "BS"), "RHOB", "NPHI"]
    plot_tracks(well, tracks, top=top, base=base, shade={"flagged": flag}, marks=marks, title="", fig=left)
    ax = right.subplots()
    _draw_flags(ax, well.logs, flag.loc[top:base], "NPHI", color=COLORS["orange"])
    ax.set(xlim=(-0.05, 0.8), ylim=(3.1, 1.2))
    right.legend(loc="outside lower center", ncols=2, markerscale=2)
    figure.suptitle(f"{well.name}: {flag.name} flags {flag.mean():.1%} of the well", parse_math=False)
    return figure


def plot_washouts(well: Well, is_bad: pd.Series) -> Figure:
    """Plot the depths of the bad samples, and the number in each washout."""
    events, depths = washouts(is_bad), {"top": is_bad.index.min() - 20, "base": is_bad.index.max()}
    figure = Figure(figsize=(9, 5), layout="constrained")
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[1.5, 1])[0]
    plot_tracks(well, [("CALI", "BS"), "RHOB"], shade={"washed out": is_bad}, title="", fig=left, **depths)
    largest, ax = events.nlargest(MAX_BAR_COUNT, "samples").sort_index(), right.subplots()
    ax.bar_label(ax.barh(range(len(largest)), largest["samples"], color=COLORS["orange"]), padding=2)
    ax.set_yticks(range(len(largest)), [f"{depth:,.0f}" for depth in largest["top"]])
    ax.set(xlabel="bad samples", ylabel="Top of the washout (m)", ylim=(max(len(largest), 8) - 0.4, -0.6))
    ax.set_title(f"The {MAX_BAR_COUNT} largest" if len(events) > MAX_BAR_COUNT else "")
    figure.suptitle(f"{well.name}: {is_bad.sum():,} bad samples, in {len(events)} washouts", parse_math=False)
    return figure


def plot_flag_crossplots(well: Well, flags: pd.DataFrame) -> Figure:
    """Plot each column of `flags` on its own density-neutron crossplot."""
    figure, axes = subplots(1, flags.shape[1], figsize=(9.5, 3.1), sharex=True, sharey=True)
    for ax, name in zip(axes, flags, strict=True):
        _draw_flags(ax, well.logs, flags[name], "NPHI", size=3, matrix_lines=False)
        ax.set_title(f"{name}\n{flags[name].sum():,} flags")
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2, markerscale=3)
    figure.suptitle(well.name, parse_math=False)
    return figure


def plot_validation_sets(sets: Mapping[str, pd.DataFrame]) -> Figure:
    """Plot each validation set on its own density-neutron crossplot."""
    figure, axes = subplots(1, len(sets), figsize=(9, 3.2), sharex=True, sharey=True)
    for ax, (name, table) in zip(axes, sets.items(), strict=True):
        kinds = table["KIND"].where(table["KIND"].isin(KIND_COLORS), "other defects")
        for kind, color in KIND_COLORS.items():
            crossplot(
                ax, table[kinds == kind], "NPHI", "RHOB", color=color, s=5, label=kind, matrix_lines=False
            )
        ax.set_title(f"{name}\n{(kinds != 'good').sum()} outliers in {len(table):,}")
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4, markerscale=2.5)
    return figure


def plot_cutoff_failures(wells: list[Well], curves: tuple[str, ...] = ("GR", "PEF")) -> Figure:
    """For each curve, plot the well in which the book's cut-off rejects the most in-gauge samples."""
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    in_gauge = {well: cutoff_labels(well.logs)[~caliper_labels(well.logs).fillna(True)] for well in wells}
    for panel, curve in zip(figure.subfigures(1, len(curves), squeeze=False)[0], curves, strict=True):
        well = wells[np.argmax([labels[curve].sum() for labels in in_gauge.values()])]
        depth, rule = in_gauge[well].query(curve).index, f"{curve} > {CUTOFFS[curve]:g}"
        top, base = (None, None) if depth.empty else np.quantile(depth, [0.02, 0.98]) + np.array([-100, 100])
        title = f"{well.name}: {rule} in {len(depth):,} in-gauge samples"
        shade, scales = {rule: cutoff_labels(well.logs)[curve]}, {curve: (0, 2 * CUTOFFS[curve])}
        tracks: list[Track] = [curve, ("CALI", "BS"), "RHOB"]
        plot_tracks(well, tracks, top=top, base=base, shade=shade, scales=scales, title=title, fig=panel)
    return figure


def _draw_flags(
    ax: Axes, logs: pd.DataFrame, flag: pd.Series, x: str, size: float = 6, color: str = RED, **options: Any
) -> None:
    crossplot(ax, logs.loc[flag.index[~flag]], x, "RHOB", color=GREY, s=size, label="not flagged", **options)
    crossplot(
        ax, logs.loc[flag.index[flag]], x, "RHOB", color=color, s=1.7 * size, label="flagged", **options
    )
