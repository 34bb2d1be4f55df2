"""Defects injected into defect-free intervals of a well."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from utils.figures.outliers.layout import create_panels
from utils.lesson.style import COLORS, subplots
from utils.outliers import FEATURE_SUBSETS, FIVE_LOGS, IN_GAUGE, complete_rows, flag_bad_data
from utils.wells.curves import label
from utils.wells.depth import label_segments
from utils.wells.hole import compute_enlargement
from utils.wells.plots import plot_tracks, track_axis
from utils.wells.well import Well


def plot_outlier_types(well: Well, kinds: Mapping[str, str]) -> Figure:
    """Inject an outlier into each curve of `kinds`, which maps a mnemonic to a kind, and mark it."""
    logs = find_boundary_interval(well.logs)
    corrupted = pd.DataFrame({curve: inject_outlier(logs[curve], kind) for curve, kind in kinds.items()})
    title = f"{well.name}, with injected defects"
    figure = plot_tracks(corrupted, list(kinds), scales="fit", title=title, figsize=(9, 4.2))
    for curve, kind in kinds.items():
        ax, changed = track_axis(figure, curve), corrupted[curve][corrupted[curve] != logs[curve]]
        size = 90 if len(changed) == 1 else 6
        ax.scatter(changed, changed.index, s=size, color=COLORS["black"], facecolors="none", zorder=5)
        ax.set_title(f"A {kind} outlier", fontweight="bold")
    return figure


def find_boundary_interval(logs: pd.DataFrame, samples: int = 200) -> pd.DataFrame:
    """Find `samples` consecutive good samples that cross a boundary between two beds of different RHOB."""
    good = _select_good_rows(logs, FEATURE_SUBSETS["FS4"])
    halves = good["RHOB"].rolling(samples // 2)
    step, scatter = halves.mean().diff(samples // 2).abs(), halves.std() + halves.std().shift(samples // 2)
    return _select_best_interval(good, step / scatter, samples)


def find_uniform_interval(logs: pd.DataFrame, samples: int = 300) -> pd.DataFrame:
    """Find `samples` consecutive good samples whose middle has the lowest variance."""
    good = _select_good_rows(logs, FIVE_LOGS)
    variation = (good.rolling(samples // 4, center=True).std() / good.std()).max(axis=1)
    return _select_best_interval(good, -variation.shift(samples // 2), samples)


def _select_good_rows(logs: pd.DataFrame, curves: list[str]) -> pd.DataFrame:
    rows = complete_rows(logs, curves)
    return rows[(compute_enlargement(logs)[rows.index].abs() <= IN_GAUGE) & ~flag_bad_data(rows)["flag"]]


def _select_best_interval(good: pd.DataFrame, score: pd.Series, samples: int) -> pd.DataFrame:
    """`score` rates the interval that ends at each depth."""
    segment = pd.Series(label_segments(good.index))
    is_contiguous = (segment == segment.shift(samples - 1)).to_numpy()
    if not is_contiguous.any():
        raise ValueError(f"The well has no {samples} consecutive good samples with {', '.join(good)}.")
    stop = int(np.nanargmax(np.where(is_contiguous, score, np.nan))) + 1
    return good.iloc[stop - samples : stop]


def inject_outlier(curve: pd.Series, kind: str) -> pd.Series:
    """Copy `curve`, with a "point", "contextual" or "collective" outlier in its upper half."""
    corrupted, row = curve.copy(), len(curve) // 4
    if kind == "point":
        corrupted.iloc[row] = curve.max() + np.ptp(curve.to_numpy())
    elif kind == "contextual":
        lower_bed_values = curve.iloc[len(curve) // 2 :].quantile([0.2, 0.8])
        corrupted.iloc[row] = max(lower_bed_values, key=lambda value: abs(value - curve.iloc[row]))
    else:
        corrupted.iloc[row // 2 : row + row // 2] = curve.iloc[row // 2]
    return corrupted


def plot_defects(measured: pd.DataFrame, corrupted: pd.DataFrame, truth: pd.DataFrame) -> Figure:
    """Plot the first defect of each kind in `truth`, from `inject`, over the measured curve."""
    first = truth[truth["FAULT"] != ""].drop_duplicates("FAULT").sort_values("FAULT")
    figure, axes = subplots(1, len(first), figsize=(9, 3.6), squeeze=False)
    for ax, top, kind, name in zip(axes[0], first.index, first["FAULT"], first["FAULT_CURVE"], strict=True):
        before, after = (logs[name].loc[top - 4 : top + 8] for logs in (measured, corrupted))
        ax.plot(before, before.index, ":", color=COLORS["black"], lw=1, label="as measured")
        ax.plot(after, after.index, color=COLORS["vermilion"], lw=1.5, label="with the defect")
        ax.set(title=kind, xlabel=label(name), ylim=(top + 8, top - 4))
        ax.xaxis.set_inverted(name in ("NPHI", "DTC"))
    axes[0, 0].set_ylabel("Measured depth (m)")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def plot_stuck_run(curve: pd.Series, stuck_depths: pd.Index, flags: Mapping[str, pd.Series]) -> Figure:
    """Plot `curve`, which is stuck at `stuck_depths`, once for each rule in `flags`."""
    figure, axes = create_panels(len(flags), left=0.1, wspace=0.08)
    for ax, (rule, flag) in zip(axes, flags.items(), strict=True):
        ax.axhspan(*stuck_depths[[0, -1]], color=COLORS["sky"], alpha=0.35, lw=0, label="stuck")
        ax.plot(curve, curve.index, color=COLORS["black"], lw=0.6)
        ax.plot(curve[flag], curve.index[flag], ".", color=COLORS["vermilion"], ms=5, label="flagged")
        ax.set(title=f"{rule}: {flag.sum()} flags", xlabel=label(str(curve.name)))
        ax.set(ylabel="Measured depth (m)", ylim=curve.index[[-1, 0]])
        ax.locator_params(axis="x", nbins=5)
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="lower center", ncols=2)
    return figure
