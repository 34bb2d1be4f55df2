"""Each detector on the 25 demonstration points. The lesson fits the detector and passes it in."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray
from sklearn.cluster import DBSCAN
from sklearn.ensemble import IsolationForest
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import OneClassSVM

from utils.figures.outliers.layout import create_panels
from utils.lesson.style import COLORS, subplots
from utils.outliers import demo_points

POINTS, IS_OUTLIER = demo_points()
LIMITS = (0.6, 3.6)
RED, BLUE, BLACK = COLORS["vermilion"], COLORS["blue"], COLORS["black"]


def plot_predictions(flags: Mapping[str, NDArray]) -> Figure:
    """Plot a panel of flags for each title in `flags`, four to a row."""
    column_count, row_count = min(4, len(flags)), -(-len(flags) // 4)
    size = (max(4.2, 2.25 * column_count), 1.3 + 2.4 * row_count)
    figure, axes = subplots(row_count, column_count, figsize=size, squeeze=False)
    for ax, (title, flag) in zip(axes.flat, flags.items(), strict=False):
        _draw_points(ax, flag, size=40 if column_count == 1 else 14)
        ax.set_title(f"{title}\n{_format_counts(flag, '\n')}", fontsize=9.5)
        ax.label_outer(remove_inner_ticks=True)
    for unused in axes.flat[len(flags) :]:
        unused.remove()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def plot_two_lithologies(points: NDArray, is_outlier: NDArray) -> Figure:
    """Plot the points of the exercise on choosing a detector."""
    figure, ax = subplots(figsize=(6.5, 3.4))
    ax.scatter(*points[~is_outlier].T, s=14, color=BLUE, lw=0, label="inlier")
    ax.scatter(*points[is_outlier].T, s=36, color=RED, marker="X", lw=0, label="outlier")
    ax.set(xlabel="feature 1", ylabel="feature 2", aspect="equal")
    ax.set_title("A compact cluster of 14 shale points, and a scattered one of 60 sand points")
    figure.legend(loc="outside right center")
    return figure


def plot_isolation_splits(tree: int) -> Figure:
    """Plot the splits with which a random tree, seeded by `tree`, isolates an outlier and an inlier."""
    figure, axes = create_panels(2, left=0.04, bottom=0.13)
    for ax, target, name in zip(axes, (21, 17), ("outlier", "inlier"), strict=True):
        boxes = isolate_point(POINTS, target, np.random.default_rng(tree))
        for low, high in np.clip(boxes, *LIMITS):
            ax.add_patch(Rectangle(low, *(high - low), facecolor=(RED, 0.08), edgecolor=RED, lw=0.8))
        ax.patches[-1].set(edgecolor=BLACK, linewidth=1.5)
        _draw_points(ax, np.zeros(len(POINTS), dtype=bool), size=22)
        ax.scatter(*POINTS[target], s=90, facecolors="none", edgecolors=BLACK, lw=1, zorder=4)
        ax.set_title(f"An {name}: path length {len(boxes)}")
    axes[1].set(xticks=[1.6, 2, 2.4], yticks=[1.6, 2, 2.4], xlim=(1.55, 2.45), ylim=(1.55, 2.45))
    return figure


def isolate_point(points: NDArray, target: int, rng: np.random.Generator) -> list[NDArray]:
    """Split at random until ``points[target]`` is isolated. Return its box's two corners after each split."""
    box = np.array([[-np.inf], [np.inf]]).repeat(points.shape[1], axis=1)
    boxes, remaining = [], points
    while (splittable_features := np.flatnonzero(np.ptp(remaining, axis=0))).size:
        feature = rng.choice(splittable_features)
        threshold = rng.uniform(remaining[:, feature].min(), remaining[:, feature].max())
        is_below = points[target, feature] < threshold
        box[int(is_below), feature] = threshold
        boxes.append(box.copy())
        remaining = remaining[(remaining[:, feature] < threshold) == is_below]
    return boxes


def plot_forest(forest: IsolationForest) -> Figure:
    """Map the forest's anomaly score, and compare each point's score with the threshold."""
    return _plot_score_map(lambda X: -forest.score_samples(X), -forest.offset_, "anomaly score")


def plot_svm(svm: OneClassSVM) -> Figure:
    """Map the SVM's negated decision function, and compare each point's value with zero."""
    return _plot_score_map(lambda X: -svm.decision_function(X), 0.0, "anomaly score (−decision function)")


def plot_lof(lof: LocalOutlierFactor, point: int) -> Figure:
    """Plot the neighbourhood of the point with index `point`, and every point's local outlier factor."""
    factor = -lof.negative_outlier_factor_
    distances, neighbours = (array[point] for array in lof.kneighbors())
    figure, (plane, bars) = create_panels(2, left=0.04, width_ratios=[1, 1.3])
    outline = _compute_ball_outline(POINTS[point], distances[-1], lof.p)
    plane.fill(*outline, color=COLORS["orange"], alpha=0.2, lw=0, label="its neighbourhood")
    plane.add_collection(
        LineCollection([POINTS[[point, i]] for i in neighbours], color=COLORS["grey"], lw=0.7)
    )
    plane.scatter(*POINTS[point], s=170, facecolors="none", edgecolors=BLACK, lw=1.5, zorder=4)
    plane.set_title(f"Point {point} has a factor of {factor[point]:.2f}")
    _draw_scores(plane, bars, factor, -lof.offset_, "local outlier factor")
    figure.legend(loc="lower center", ncols=4)
    return figure


def plot_dbscan(dbscan: DBSCAN) -> Figure:
    """Plot core, border and noise points, and the size of each point's `eps`-neighbourhood."""
    is_noise, is_core = dbscan.labels_ == -1, np.isin(np.arange(len(POINTS)), dbscan.core_sample_indices_)
    neighbour_count = (pairwise_distances(POINTS) <= dbscan.eps).sum(axis=1)
    figure, (plane, bars) = create_panels(2, left=0.04, width_ratios=[1, 1.3])
    if balls := [_compute_ball_outline(centre, dbscan.eps, 2).T for centre in POINTS[is_core]]:
        plane.add_collection(PolyCollection(balls, color="#DCEEF9", lw=0, label="within eps of a core point"))
    roles = {"core": is_core, "border": ~is_core & ~is_noise, "noise": is_noise}
    for (role, mask), color, marker in zip(roles.items(), (BLUE, COLORS["orange"], RED), "osX", strict=True):
        plane.scatter(*POINTS[mask].T, s=36, color=color, marker=marker, lw=0, label=role, zorder=3)
        bars.vlines(np.flatnonzero(mask), 0, neighbour_count[mask], colors=color, lw=8)
    _format_plane(plane)
    plane.set_title(", ".join(f"{mask.sum()} {role}" for role, mask in roles.items()))
    bars.axhline(dbscan.min_samples, color=BLACK, ls="--", lw=1, label="min_samples")
    bars.set_ylim(0, 26)
    _format_bars(bars, is_noise, "points within eps, itself included")
    figure.legend(loc="lower center", ncols=5)
    return figure


def _plot_score_map(compute_score: Callable[[NDArray], NDArray], threshold: float, name: str) -> Figure:
    x, y = np.meshgrid(*[np.linspace(*LIMITS, 61)] * 2)
    scores = compute_score(np.vstack([POINTS, np.column_stack([x.ravel(), y.ravel()])]))
    grid = scores[len(POINTS) :].reshape(x.shape)
    figure, (plane, bars) = create_panels(2, left=0.04, width_ratios=[1, 1.3])
    plane.imshow(grid, extent=LIMITS * 2, origin="lower", cmap="Greys", alpha=0.35)
    if grid.min() < threshold < grid.max():
        plane.contour(x, y, grid, [threshold], colors=BLACK, linestyles="--", linewidths=1)
    plane.set_title("Darker means a higher anomaly score")
    _draw_scores(plane, bars, scores[: len(POINTS)], threshold, name)
    figure.legend(loc="lower center", ncols=3)
    return figure


def _draw_points(ax: Axes, flag: NDArray, size: float = 36) -> None:
    x, y = POINTS.T
    ax.scatter(x[~flag], y[~flag], s=size * 0.7, color=BLUE, lw=0, zorder=3, label="not flagged")
    ax.scatter(x[flag], y[flag], s=size * 1.4, color=RED, marker="X", lw=0, zorder=3, label="flagged")
    _format_plane(ax)


def _draw_scores(plane: Axes, bars: Axes, score: NDArray, threshold: float, name: str) -> None:
    flag = score > threshold
    _draw_points(plane, flag)
    bars.vlines(np.arange(len(score)), 0, score, colors=np.where(flag, RED, BLUE).tolist(), lw=8)
    bars.axhline(threshold, color=BLACK, ls="--", lw=1, label="threshold")
    _format_bars(bars, flag, name)


def _format_plane(ax: Axes) -> None:
    ax.set(xlim=LIMITS, ylim=LIMITS, xticks=[1, 2, 3], yticks=[1, 2, 3], aspect="equal")
    ax.set(xlabel="feature 1", ylabel="feature 2")


def _format_bars(ax: Axes, flag: NDArray, ylabel: str) -> None:
    ax.set(xticks=[0, 5, 10, 15, 20, 24], xlim=(-1, 25), xlabel="point (20 to 24 are the outliers)")
    ax.set(ylabel=ylabel, title=_format_counts(flag))


def _format_counts(flag: NDArray, separator: str = ", ") -> str:
    return (
        f"true positives: {flag[IS_OUTLIER].sum()} of 5{separator}false positives: {flag[~IS_OUTLIER].sum()}"
    )


def _compute_ball_outline(centre: NDArray, radius: float, p: float) -> NDArray:
    """Return the x and y coordinates of the points at Minkowski distance `radius` from `centre`."""
    angle = np.linspace(0, 2 * np.pi, 121)
    direction = np.array([np.cos(angle), np.sin(angle)])
    return centre[:, None] + radius * direction / np.linalg.norm(direction, ord=p, axis=0)
