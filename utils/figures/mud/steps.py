"""One figure for each step of a mechanical earth model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import NDArray

from utils.figures.mud.window import bin_by_depth, draw_record, format_weight_axis
from utils.lesson.style import COLORS, subplots
from utils.wells.curves import label
from utils.wells.drilling import Record
from utils.wells.geology_plots import make_tint
from utils.wells.rock_physics import dynamic_moduli, velocity


def plot_overburden(measured: pd.Series, trend: pd.Series, overburden: pd.Series) -> Figure:
    """Plot logged and assumed density, and Sv as a mud weight. All are indexed by metres below the sea bed."""
    figure, (left, right) = subplots(1, 2, figsize=(8.5, 4), sharey=True)
    logged = bin_by_depth(measured)
    left.plot(trend, trend.index, color=COLORS["grey"], linestyle="--", label="trend")
    left.plot(logged, logged.index, color=COLORS["vermilion"], label="logged")
    left.set(xlabel=label("RHOB"), ylabel="Burial depth (m below the sea bed)", ylim=(trend.index.max(), 0))
    left.legend(loc="lower left")
    right.plot(overburden, overburden.index, color=COLORS["black"])
    format_weight_axis(right)
    right.set_xlabel("Sv as an equivalent mud weight (g/cm³)")
    return figure


def plot_pore(shale: pd.Series, normal: pd.Series, pore: pd.Series, record: Record) -> Figure:
    """Plot shale DTC against its normal compaction trend, and pore pressure against the mud weights used."""
    figure, (left, right) = _make_axes_pair()
    shale, normal, pore = map(bin_by_depth, (shale, normal, pore))
    left.plot(shale, shale.index, ".", color=COLORS["black"], markersize=4, label="shale")
    left.plot(normal, normal.index, color=COLORS["green"], label="normal trend")
    fill_style = {"color": make_tint("blue", 0.25), "linewidth": 0, "label": "slower than normal"}
    left.fill_betweenx(normal.index, normal, np.maximum(shale.interpolate(), normal), **fill_style)
    margin = 0.03 * np.ptp(pore.index)
    depth_limits = pore.index.max() + margin, pore.index.min() - margin
    left.set(xlim=(shale.max() + 20, 50), ylim=depth_limits, xlabel=label("DTC"), ylabel="Measured depth (m)")
    right.plot(pore, pore.index, color=COLORS["blue"], label="pore pressure")
    draw_record(right, record)
    format_weight_axis(right)
    right.set(ylim=depth_limits, yticks=[])
    return _add_legend(figure)


def plot_strength(dtc: pd.Series, correlations: Mapping[str, Any], core: pd.Series) -> Figure:
    """Plot each correlation's UCS against DTC, with the range of `dtc` and `core`, a UCS indexed by DTC."""
    figure, ax = subplots(figsize=(7.5, 3.6))
    grid = np.linspace(60, 150, 60)
    ax.axvspan(*dtc.quantile([0.05, 0.95]), color="#EEEEEE", label="90% of this well")
    for name, correlation in correlations.items():
        ax.plot(grid, correlation(grid), label=name)
    ax.plot(core.index, core, "o", color=COLORS["black"], label="core plugs (invented)")
    ax.set(xlabel=label("DTC"), ylabel="UCS (MPa)", xlim=(60, 150), ylim=(0, 120))
    figure.legend(loc="outside right upper")
    return figure


def plot_wall(angle: NDArray, hoop: NDArray, strength: float, title: str, axial: Any = np.nan) -> Figure:
    """Plot the failed arcs of a hole, and the effective stresses at its wall by `angle` from SHmax."""
    figure, (hole, ax) = _make_axes_pair(wspace=0.2, width_ratios=[1, 1.7])
    hole.add_patch(Circle((0, 0), 1, facecolor=make_tint("sky", 0.5), edgecolor=COLORS["black"]))
    hole.set(xlim=(-1.9, 1.9), ylim=(-1.9, 1.9), aspect="equal", facecolor="#E9E2CF", xticks=[], yticks=[])
    hole.spines[:].set_visible(False)
    hole.text(0, 1.6, "↓  SHmax  ↓", ha="center")
    hole.text(-1.65, 0, "↓  Shmin  ↓", rotation=90, ha="center", va="center")
    ax.plot(angle, hoop, color=COLORS["black"], label="hoop stress")
    ax.plot(angle, np.broadcast_to(axial, angle.shape), color=COLORS["blue"], label="axial stress")
    east, north, peak = np.sin(np.radians(angle)), np.cos(np.radians(angle)), np.fmax(hoop, axial)
    for name, limit, stress, fails, color in [
        ("shear failure (breakout)", strength, peak, peak > strength, "vermilion"),
        ("tensile failure (fracture)", 0, hoop, hoop < 0, "purple"),
    ]:
        ax.axhline(limit, color=COLORS[color], linestyle="--")
        ax.fill_between(angle, limit, stress, where=fails, color=make_tint(color, 0.6), label=name)
        radius = np.where(fails, 1.08, np.nan)
        hole.plot(radius * east, radius * north, color=COLORS[color], linewidth=9, solid_capstyle="butt")
    ax.set(xticks=range(0, 361, 90), xlabel="Angle from SHmax (°)", ylabel="Effective stress (MPa)")
    figure.suptitle(title)
    return _add_legend(figure)


def plot_tests(tests: pd.DataFrame, predictions: Mapping[str, Any]) -> Figure:
    """Plot each prediction against ``LEAK_OFF``, titled with its bias and mean absolute error."""
    figure, axes = subplots(1, len(predictions), figsize=(9, 3.5), sharex=True, sharey=True, squeeze=False)
    for ax, (name, predicted) in zip(axes[0], predictions.items(), strict=True):
        error = np.asarray(predicted) - tests["LEAK_OFF"]
        ax.axline((1.5, 1.5), slope=1, color=COLORS["grey"], linewidth=0.8)
        ax.plot(tests["LEAK_OFF"], predicted, "D", color=COLORS["black"], markerfacecolor=COLORS["yellow"])
        ax.set_title(f"{name}\nbias {error.mean():+z.2f}, mean absolute error {error.abs().mean():.2f}")
        ax.set(xlabel="Measured LOT (g/cm³)", xlim=(1.1, 2.3), ylim=(1.1, 2.3))
    axes[0, 0].set_ylabel("Predicted (g/cm³)")
    return figure


def plot_fluids(rocks: Mapping[str, pd.DataFrame]) -> Figure:
    """Plot Vp/Vs against impedance for three rocks, and each one's median uniaxial-strain stress ratio."""
    figure, (scatter, bars) = _make_axes_pair(wspace=0.25, width_ratios=[1.6, 1])
    for (name, rock), color in zip(rocks.items(), ["grey", "blue", "vermilion", "green"], strict=False):
        moduli = dynamic_moduli(rock["DTC"], rock["DTS"], rock["RHOB"])
        impedance, poisson = rock["RHOB"] * velocity(rock["DTC"]), moduli["POISSON"].median()
        scatter.plot(impedance, moduli["VPVS"], ".", color=COLORS[color], markersize=3.5, label=name)
        bars.bar_label(bars.bar(name, poisson / (1 - poisson), color=COLORS[color]), fmt="%.2f")
    scatter.set(xlim=(3, 13), ylim=(1.3, 3), xlabel="Acoustic impedance (g/cm³ × km/s)", ylabel="Vp/Vs")
    bars.set(xticks=[], ylim=(0, 0.8), xlabel="Median by rock", ylabel="Effective stress ratio, ν / (1 − ν)")
    return _add_legend(figure, markerscale=3)


def plot_sensitivity(shifts: Mapping[str, Sequence[pd.Series]]) -> Figure:
    """Plot a tornado chart: the range of each input's `shifts` in each limit, in orange for synthetic logs."""
    by_input = pd.concat({name: pd.DataFrame(list(rows)) for name, rows in shifts.items()}).groupby(level=0)
    low, high = by_input.min().clip(upper=0), by_input.max().clip(lower=0)
    order = (high - low).sum(axis=1).sort_values().index
    colors = [COLORS["orange" if "synthetic" in name.lower() else "blue"] for name in order]
    figure, axes = subplots(1, low.shape[1], figsize=(9.5, 3.7), sharex=True, sharey=True)
    axes[0].set_xlim(1.1 * max(high.max(axis=None), -low.min(axis=None)) * np.array([-1, 1]))
    for ax, limit, title in zip(axes, low, ["Collapse gradient", "Fracture gradient"], strict=True):
        ax.barh(order, (high - low).loc[order, limit], left=low.loc[order, limit], color=colors)
        ax.axvline(0, color=COLORS["black"], linewidth=0.8)
        ax.grid(axis="x")
        ax.set(title=title, xlabel="Shift (g/cm³)")
    return figure


def _make_axes_pair(wspace: float = 0.06, **options: Any) -> tuple[Figure, Any]:
    """Create two axes with fixed margins, which a widget redraws quickly."""
    figure, axes = subplots(1, 2, figsize=(9, 4.1), layout=None, **options)
    figure.subplots_adjust(0.08, 0.2, 0.98, 0.92, wspace=wspace)
    return figure, axes


def _add_legend(figure: Figure, **options: Any) -> Figure:
    figure.legend(loc="lower center", ncols=8, fontsize=8.5, borderaxespad=0.2, columnspacing=1.2, **options)
    return figure
