"""Plots for chapter 3's going_further: features, learning curves, designs and estimated angles."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from utils.figures.fractures.delays import format_receiver_axis
from utils.figures.fractures.specimens import create_panel_pair, draw_specimen
from utils.lesson import COLORS, subplots


def plot_detour(steps: np.ndarray, delays: np.ndarray) -> Figure:
    """Plot a ray round a crack tip, beside its delay and root delay against the offset h."""
    figure, (sketch, plain, rooted) = subplots(1, 3, figsize=(9, 2.9))
    draw_specimen(sketch, [[75, 0, 75, 90]], receivers=[(150, 75)], axis=False)
    sketch.plot([0, 150], [75, 75], ":", color=COLORS["grey"])
    sketch.plot([0, 75, 150], [75, 90, 75], color=COLORS["vermilion"])
    sketch.text(78, 77.5, "h", style="italic")
    sketch.set_title("A detour of h = 15 mm")
    plain.plot(steps, delays)
    plain.set(xlabel="h (mm)", ylabel="Delay (µs)")
    rooted.plot(steps, np.sqrt(delays.clip(0)))
    rooted.set(xlabel="h (mm)", ylabel="Square root of the delay (√µs)")
    return figure


def plot_histograms(values: Mapping[str, np.ndarray], label: str, title: str) -> Figure:
    """Plot the distribution of one feature in each class."""
    margins = {"left": 0.09, "right": 0.86, "bottom": 0.16, "top": 0.9}
    figure, ax = subplots(figsize=(8, 3.2), layout=None, gridspec_kw=margins)
    edges = np.linspace(0, np.quantile(np.concatenate(list(values.values())), 0.99), 40)
    for name, samples in values.items():
        ax.hist(samples, edges, histtype="step", lw=1.5, label=name)
    ax.set(xlabel=label, ylabel="Specimens", title=title)
    ax.legend(title="Class", loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def plot_mirrored_specimen(cracks: Sequence[ArrayLike], delays: np.ndarray) -> Figure:
    """Plot a specimen and its mirror image beside their delays."""
    figure, (*pair, right) = subplots(1, 3, figsize=(9, 2.9), width_ratios=[2, 2, 3])
    for ax, name, specimen, row in zip(pair, ["Original", "Mirrored"], cracks, delays, strict=True):
        draw_specimen(ax, specimen, axis=False)
        ax.set_title(name)
        right.plot(row, label=name)
    format_receiver_axis(right, "Delay (µs)")
    figure.legend(*right.get_legend_handles_labels(), loc="outside lower right", ncols=2)
    return figure


def plot_learning_curves(accuracies: pd.DataFrame) -> Figure:
    """Plot each column of `accuracies` against its index, the training set size per class."""
    figure, ax = subplots(figsize=(8, 3.4))
    for name, curve in accuracies.items():
        ax.semilogx(curve, "o-", ms=4, label=name)
    ax.set(xlabel="Training specimens per class", ylabel="Validation accuracy", ylim=(None, 1))
    ax.set_xticks(accuracies.index, [f"{size:,}" for size in accuracies.index])
    ax.grid(axis="y")
    ax.minorticks_off()
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def plot_design(sources: Sequence, receivers: np.ndarray, recalls: pd.Series) -> Figure:
    """Plot a design's straight rays beside the recall of each class. The classes must be balanced."""
    figure, (left, right) = create_panel_pair(3.7, ratios=(2, 3))
    draw_specimen(left, source=sources, receivers=receivers, axis=False)
    rays = [(source, receiver) for source in sources for receiver in receivers]
    left.add_collection(LineCollection(rays, colors=COLORS["grey"], lw=0.4))
    left.set_title(f"{len(rays)} picks")
    right.bar_label(right.bar(recalls.index, recalls), fmt="%.2f")
    right.set(xlabel="True direction", ylabel="Recall", ylim=(0, 1.08))
    right.set_title(f"Accuracy {recalls.mean():.3f}")
    return figure


def plot_direction_estimates(true: np.ndarray, estimates: Mapping[str, np.ndarray]) -> Figure:
    """Plot each named set of estimated directions against the true ones."""
    figure, axes = subplots(1, len(estimates), figsize=(3.7 * len(estimates), 3.6), squeeze=False)
    for ax, (title, estimated) in zip(axes.flat, estimates.items(), strict=True):
        ax.plot([0, 180], [0, 180], color=COLORS["black"], lw=0.8)
        ax.plot(true, estimated, ".", ms=3, alpha=0.6)
        ax.set(title=title, xlabel="True direction (°)", ylabel="Estimated direction (°)")
        ax.set(xticks=range(0, 181, 45), yticks=range(0, 181, 45))
    return figure


def plot_velocity_shift(scores: pd.DataFrame) -> Figure:
    """Plot each column of `scores` against its index, the velocity change in percent."""
    margins = {"left": 0.09, "right": 0.8, "bottom": 0.15, "top": 0.95}
    figure, ax = subplots(figsize=(8, 3.4), layout=None, gridspec_kw=margins)
    for (name, curve), style in zip(scores.items(), ["o-", "s--", "^:"], strict=False):
        ax.plot(curve, style, ms=4, label=name)
    ax.set(xlabel="Change in the rock's velocity (%)", ylabel="Accuracy or confidence", ylim=(0, 1.02))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
