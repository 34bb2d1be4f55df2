"""Plots of one value per receiver: delays, anisotropy and permutation importance."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from utils.engines.cracks.specimen import RECEIVERS, SIZE, SOURCE, WALLS
from utils.figures.fractures.specimens import (
    ROCK_COLOR,
    create_panel_pair,
    draw_rays,
    draw_receiver_numbers,
    draw_specimen,
)
from utils.lesson import COLORS, subplots


def format_receiver_axis(ax: Axes, ylabel: str) -> None:
    """Label the x axis by receiver, and mark the three walls."""
    far = WALLS["right"]
    ax.axvspan(far.start - 0.5, far.stop - 0.5, color=ROCK_COLOR, zorder=-1)
    ax.set(xlim=(-0.5, len(RECEIVERS) - 0.5), xlabel="Receiver", ylabel=ylabel, xticks=range(0, 28, 3))
    for name, wall in zip(("bottom wall", "far wall", "top wall"), WALLS.values(), strict=True):
        middle = (wall.start + wall.stop - 1) / 2
        ax.text(middle, 1.01, name, transform=ax.get_xaxis_transform(), ha="center", va="bottom", size=9)


def plot_rays_and_delays(cracks: ArrayLike | None, delays: np.ndarray) -> Figure:
    """Plot the rays of one specimen beside `delays` (its own in row 0). `cracks=None` draws a protractor."""
    figure, (left, right) = create_panel_pair(4, ratios=(4, 5), bottom=0.85)
    draw_specimen(left, cracks)
    if cracks is None:
        draw_receiver_numbers(left)
        for angle in range(-75, 76, 15):
            cosine, sine = np.cos(np.radians(angle)), np.sin(np.radians(angle))
            x, y = (SOURCE + np.outer([0, 0.85, 1], [cosine, sine]) * SIZE / max(cosine, 2 * abs(sine))).T
            left.plot(x, y, ":", color=COLORS["grey"], lw=1)
            left.text(x[1], y[1], f"{angle}°", ha="center", va="center", size=8, backgroundcolor=ROCK_COLOR)
        right.set_yscale("symlog", linthresh=0.001)
    else:
        draw_rays(left, cracks)
    right.plot(delays[0], "o-", ms=4, color=COLORS["blue"], zorder=3, label="this specimen")
    if len(delays) > 1:
        right.plot(delays[1:].T, color="#CCCCCC", lw=0.7)[0].set_label("same class")
        mean = f"mean ({delays.mean():.2g} µs overall)"
        right.plot(delays.mean(axis=0), "--", color=COLORS["black"], label=mean)
        figure.legend(*right.get_legend_handles_labels(), loc="lower right", ncols=3)
    format_receiver_axis(right, "Delay (µs)")
    return figure


def plot_anisotropy(times: np.ndarray, relative_delays: np.ndarray, coefficients: ArrayLike) -> Figure:
    """Plot apparent velocity by ray direction, and `relative_delays` with the fit a + b cos 2θ + c sin 2θ."""
    x, y = (RECEIVERS - SOURCE).T
    angles, grid = np.degrees(np.arctan2(y, x)), np.arange(-90, 90.1, 0.5)
    curve = np.ravel(coefficients) @ [grid**0, np.cos(np.radians(2 * grid)), np.sin(np.radians(2 * grid))]
    figure, (left, right) = create_panel_pair(3.4, sharex=True)
    left.plot(angles, 1000 * np.hypot(x, y) / np.ravel(times), "o", ms=4)
    left.set(title="Velocity depends on direction", ylabel="Apparent velocity (m/s)")
    right.plot(angles, np.ravel(relative_delays), "o", ms=4)
    right.plot(grid, curve, color=COLORS["vermilion"])
    right.axvline(minimum := grid[curve.argmin()], color=COLORS["black"], ls=":")
    right.set(title=f"The fitted curve has its minimum at {minimum:.0f}°", ylabel="√(relative delay)")
    for ax in (left, right):
        ax.set(xlabel="Direction of the ray, θ (°)", xticks=range(-90, 91, 45))
    return figure


def plot_class_means(X: np.ndarray, y: np.ndarray, intact_times: np.ndarray, names: Sequence[str]) -> Figure:
    """Plot the mean arrival times and mean delays of up to four classes."""
    figure, (left, right) = subplots(1, 2, figsize=(9, 3.4))
    for label in range(0, len(names), -(-len(names) // 4)):
        times = X[y == label].mean(axis=0)
        left.plot(times)
        right.plot(times - intact_times, label=names[label])
    format_receiver_axis(left, "Mean arrival time (µs)")
    format_receiver_axis(right, "Mean delay (µs)")
    right.legend(title="Class", loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def plot_group_importance(groups: Sequence, importances: np.ndarray, individual: np.ndarray) -> Figure:
    """Plot each group's permutation importance beside the sum of its receivers' `individual` importances."""
    figure, (left, right) = create_panel_pair(4, ratios=(4, 5), bottom=0.85)
    indices = [np.arange(len(RECEIVERS))[group] for group in groups]
    sizes, centres = np.array([[len(group), group.mean()] for group in indices]).T
    draw_specimen(left)
    for group, weight in zip(indices, importances.clip(0) / max(importances.max(), 0.001), strict=True):
        rays = [(SOURCE, receiver) for receiver in RECEIVERS[group]]
        left.add_collection(LineCollection(rays, colors=COLORS["blue"], lw=0.2 + 2.5 * weight, alpha=0.7))
    left.set_title("Thicker rays: more important groups")
    right.bar(centres, importances, sizes - 0.2, label="permuted together")
    sums = [individual[group].sum() for group in indices]
    right.bar(centres, sums, 0.4 * sizes, color=COLORS["orange"], label="permuted singly, then summed")
    right.set_ylim(top=max(0.55, 1.05 * importances.max()))
    format_receiver_axis(right, "Decrease in accuracy")
    figure.legend(*right.get_legend_handles_labels(), loc="lower right", ncols=2)
    return figure
