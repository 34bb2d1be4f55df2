"""Plots of waveforms: snapshots, traces, picks and energy features."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from utils.engines.cracks.specimen import SIZE
from utils.engines.cracks.waves import DURATION, TIMES
from utils.figures.fractures.delays import format_receiver_axis
from utils.figures.fractures.specimens import create_panel_pair, draw_specimen
from utils.lesson import COLORS, subplots

RAY_COLOR = COLORS["green"]
PICK_STYLES = [(COLORS["vermilion"], "v"), (COLORS["blue"], "^"), (COLORS["purple"], "s")]


def _draw_field(ax: Axes, field: np.ndarray, cracks: ArrayLike, max_amplitude: float) -> None:
    draw_specimen(ax, cracks)
    norm = CenteredNorm(halfrange=max_amplitude)
    ax.imshow(field.T, "RdBu_r", norm, origin="lower", extent=(0, SIZE, 0, SIZE), interpolation="none")
    ax.set(xlim=(-6, SIZE + 6), ylim=(-6, SIZE + 6))


def _draw_traces(ax: Axes, traces: np.ndarray, rows: Sequence, row_amplitude: float) -> None:
    """Draw one trace per row, scaled so that `row_amplitude` spans one row."""
    lines = [np.column_stack([TIMES, row + trace / row_amplitude]) for row, trace in enumerate(traces)]
    ax.add_collection(LineCollection(lines, colors=COLORS["black"], lw=0.6))
    ticks = slice(None, None, 1 + len(rows) // 10)
    ax.set(xlim=(0, DURATION), ylim=(-1.5, len(rows) + 1.5), xlabel="Time (µs)", ylabel="Receiver")
    ax.set_yticks(np.arange(len(rows))[ticks], [str(row) for row in rows[ticks]])


def plot_snapshot(field: np.ndarray, cracks: ArrayLike) -> Figure:
    """Plot the displacement `field`, shaped (x, y), under the cracks."""
    figure, ax = subplots(figsize=(5.4, 4.1))
    _draw_field(ax, field, cracks, np.abs(field).max())
    figure.colorbar(ax.images[0], label="Displacement (arbitrary units)", shrink=0.9)
    return figure


def plot_snapshot_and_traces(
    field: np.ndarray, cracks: ArrayLike, traces: np.ndarray, ray_times: ArrayLike
) -> Figure:
    """Plot a snapshot beside the traces, with `ray_times` marked."""
    figure, (left, right) = create_panel_pair(4.4, gap=0.7)
    _draw_field(left, field, cracks, max_amplitude=0.08)
    left.set_title("Crests red, troughs blue")
    _draw_traces(right, traces, range(len(traces)), row_amplitude=0.06)
    right.plot(
        ray_times, range(len(traces)), "|", color=RAY_COLOR, ms=8, mew=2, label="peak time by ray theory"
    )
    right.legend(loc="lower center", bbox_to_anchor=(0.5, 0.99))
    return figure


def plot_delay_by_wavelength(
    wavelengths: ArrayLike, delays: ArrayLike, predictions: Mapping[str, float]
) -> Figure:
    """Plot the measured delay against wavelength, with a horizontal line for each prediction."""
    figure, ax = subplots(figsize=(8, 3.3))
    ax.semilogx(wavelengths, delays, "o-", color=COLORS["black"], label="waves")
    for (name, delay), color in zip(predictions.items(), [RAY_COLOR, COLORS["vermilion"]], strict=False):
        ax.axhline(delay, color=color, ls="--", label=name)
    ax.set(xlabel="Wavelength (mm)", ylabel="Delay at the far wall (µs)")
    ax.set_xticks([5, 10, 20, 50, 100], ["5", "10", "20", "50", "100"])
    figure.legend(loc="outside right center")
    return figure


def plot_picks(traces: np.ndarray, ray_times: np.ndarray, times: Mapping[str, np.ndarray]) -> Figure:
    """Plot the picks on some traces of the first specimen, beside each picker's error distribution."""
    figure, (left, right) = create_panel_pair(4.2, ratios=(3, 2), bottom=0.85)
    receivers = np.arange(1, traces.shape[1], 4)
    _draw_traces(left, traces[0, receivers], receivers.tolist(), row_amplitude=0.05)
    left.plot(
        ray_times[0, receivers], range(len(receivers)), "|", color=RAY_COLOR, ms=20, mew=2, label="ray time"
    )
    tolerances = np.linspace(0, 10, 51)
    for (name, picked), (color, marker) in zip(times.items(), PICK_STYLES, strict=False):
        offset = 0.2 if marker == "v" else -0.2
        rows = np.arange(len(receivers)) + offset
        left.plot(picked[0, receivers], rows, marker, color=color, label=name, clip_on=False)
        errors = np.sort(np.abs(picked - ray_times), axis=None)
        fractions = errors.searchsorted(tolerances) / errors.size
        right.plot(tolerances, fractions, color=color, marker=marker, markevery=[10])
    right.set(xlabel="Absolute picking error (µs)", ylabel="Cumulative fraction of picks", ylim=(0, 1))
    figure.legend(loc="lower center", ncols=4, markerscale=0.8)
    return figure


def plot_ray_and_picked_delays(
    ray_delays: np.ndarray, picked_delays: np.ndarray, y: np.ndarray, names: Sequence[str]
) -> Figure:
    """Plot the median ray and picked delays of up to three classes, on separate scales."""
    figure, axes = subplots(1, 2, figsize=(9, 3.5))
    for ax, delays, source in zip(axes, (ray_delays, picked_delays), ("by rays", "as picked"), strict=True):
        for label, marker in zip(range(0, len(names), -(-len(names) // 4)), "v^s", strict=False):
            ax.plot(np.median(delays[y == label], axis=0), marker=marker, ms=4, label=names[label])
        format_receiver_axis(ax, f"Median delay {source} (µs)")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center", title="Cracks at")
    return figure


def plot_energies(traces: np.ndarray, features: np.ndarray, accuracy: float) -> Figure:
    """Plot one specimen's traces beside their log energy in each window."""
    figure, (left, right) = create_panel_pair(4.2, ratios=(4, 5), gap=0.5, sharey=True)
    extent = (0, DURATION, -0.5, len(traces) - 0.5)
    image = right.imshow(features.reshape(len(traces), -1), aspect="auto", origin="lower", extent=extent)
    figure.colorbar(image, label="Logarithm of the mean squared amplitude")
    _draw_traces(left, traces, range(len(traces)), row_amplitude=0.06)
    left.set_title(f"{traces.size:,} samples")
    right.set(xlabel="Time (µs)", title=f"{features.size:,} features: accuracy {accuracy:.2f}")
    return figure


def plot_traces_and_accuracies(traces: np.ndarray, scores: Mapping[str, float], chance: float) -> Figure:
    """Plot some of one specimen's traces beside each model's accuracy."""
    figure, (left, right) = create_panel_pair(3.6, ratios=(5, 4))
    receivers = np.arange(1, len(traces), 4)
    _draw_traces(left, traces[receivers], receivers.tolist(), row_amplitude=0.05)
    names = [name.replace(" with ", " with\n") for name in scores]
    right.bar_label(right.bar(names, list(scores.values()), 0.6, color=COLORS["blue"]), fmt="%.2f")
    right.axhline(chance, color=COLORS["black"], ls=":")
    right.set(ylim=(0, 1.08), ylabel="Accuracy (dotted: chance)")
    return figure
