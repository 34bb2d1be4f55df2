"""Plots of classifiers: decision regions, scores, confusion matrices and voting."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.metrics import confusion_matrix

from utils.figures.fractures.delays import format_receiver_axis
from utils.figures.fractures.specimens import create_panel_pair, draw_specimen
from utils.lesson import COLORS, subplots

MARKERS = "os^Dv<>P"
REGION_PIXELS = 90  # along each axis of a decision-region plot


def draw_regions(ax: Axes, model: Any, X: pd.DataFrame, y: np.ndarray, names: Sequence[str]) -> None:
    """Draw the decision regions of `model` under the samples. The two columns of `X` name the axes."""
    low, high = X.min().to_numpy() - 0.06, X.quantile(0.8).to_numpy()  # the classes meet at small delays
    grid = np.meshgrid(*np.linspace(low, high, REGION_PIXELS).T)
    points = pd.DataFrame(np.reshape(grid, (2, -1)).T, columns=X.columns)
    y_pred = model.predict(points).reshape(REGION_PIXELS, -1)
    colors = [color for name, color in COLORS.items() if name != "vermilion"]  # too like orange when pale
    extent = (low[0], high[0], low[1], high[1])
    ax.imshow(to_rgba_array(colors, 0.22)[y_pred], origin="lower", extent=extent, aspect="auto")
    for label, (name, marker) in enumerate(zip(names, cycle(MARKERS), strict=False)):
        ax.contour(*grid, y_pred == label, [0.5], colors=COLORS["black"], linewidths=0.6)
        ax.plot(*X[y == label].to_numpy().T, marker, ms=3, mew=0, color=colors[label], label=name)
    ax.set(xlim=extent[:2], ylim=extent[2:], xlabel=X.columns[0], ylabel=X.columns[1])


def plot_decision_regions(
    models: Mapping[str, Any], X: pd.DataFrame, y: np.ndarray, names: Sequence[str]
) -> Figure:
    """Plot the decision regions of each fitted model, side by side."""
    figure, axes = subplots(1, len(models), figsize=(3 * len(models), 3.5), sharey=True, squeeze=False)
    for ax, (title, model) in zip(axes.flat, models.items(), strict=True):
        draw_regions(ax, model, X, y, names)
        ax.set_title(title)
        ax.label_outer()
    handles = ax.get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=len(names), markerscale=2.5, title="Class")
    return figure


def plot_validation_curve(
    model: Any, X: pd.DataFrame, y: np.ndarray, names: Sequence[str], scores: pd.DataFrame, index: int
) -> Figure:
    """Plot the regions of `model` beside `scores`, whose row `index` has its hyperparameter value."""
    figure, (left, right) = create_panel_pair(4, bottom=0.85)
    draw_regions(left, model, X, y, names)
    left.set_title(f"{scores.index.name} = {scores.index[index]}")
    for (name, curve), marker in zip(scores.items(), MARKERS, strict=False):
        right.plot(curve.index, curve, marker=marker, label=name)
    right.axvspan(index - 0.2, index + 0.2, color="#EEEEEE", zorder=0)
    right.set(xlabel=scores.index.name, ylabel="Accuracy", title="Validation curve")
    figure.legend(*left.get_legend_handles_labels(), loc="lower left", ncols=len(names), markerscale=2)
    figure.legend(*right.get_legend_handles_labels(), loc="lower right", ncols=2)
    return figure


def draw_accuracies(ax: Axes, predictions: pd.DataFrame, y_true: np.ndarray) -> None:
    """Draw the accuracy of each column of `predictions`, with its 95% confidence interval."""
    ranked = predictions.eq(y_true, axis=0).mean().sort_values()
    margin = 1.96 * np.sqrt(ranked * (1 - ranked) / len(y_true))
    bars = ax.barh(ranked.index, ranked, xerr=margin, color=COLORS["sky"], error_kw={"lw": 1, "capsize": 2})
    ax.bar_label(bars, fmt="%.3f", padding=3, size=8.5)
    chance = 1 / len(np.unique(y_true))
    ax.axvline(chance, color=COLORS["black"], ls=":", lw=1)
    ax.text(chance, 1, "chance", transform=ax.get_xaxis_transform(), ha="center", va="bottom")
    ax.set(xlim=(0, 1.14), xticks=np.linspace(0, 1, 6), xlabel="Accuracy")


def plot_classifier_comparison(
    predictions: pd.DataFrame, y_true: np.ndarray, names: Sequence[str], selected: str
) -> Figure:
    """Plot the accuracy of each classifier beside the confusion matrix of `selected`."""
    figure, (left, right) = create_panel_pair(3.8, ratios=(5, 7), gap=1.1, left=1.5)
    draw_accuracies(left, predictions, y_true)
    draw_confusion_matrix(right, y_true, predictions[selected], names)
    right.set_title(selected)
    return figure


def plot_delays_and_accuracies(
    delays: Mapping[str, ArrayLike], predictions: pd.DataFrame, y_true: np.ndarray
) -> Figure:
    """Plot named rows of `delays` beside the accuracy of each column of `predictions`."""
    figure, (left, right) = create_panel_pair(3.6, gap=1.5, bottom=0.85)
    for (name, row), marker in zip(delays.items(), MARKERS, strict=False):
        left.plot(row, marker=marker, ms=3, lw=1.2, label=name)
    format_receiver_axis(left, "Delay (µs)")
    figure.legend(loc="lower left", ncols=len(delays))
    draw_accuracies(right, predictions, y_true)
    return figure


def plot_probabilities(cracks: ArrayLike, probabilities: ArrayLike, names: Sequence[str]) -> Figure:
    """Plot a specimen beside its predicted class probabilities."""
    figure, (left, right) = create_panel_pair(3.5, ratios=(2, 3))
    draw_specimen(left, cracks)
    right.bar_label(right.bar(names, np.ravel(probabilities)), fmt="%.2f")
    right.set(ylim=(0, 1.08), xlabel="Class", ylabel="Probability")
    return figure


def draw_table(ax: Axes, table: pd.DataFrame, template: str = "{:.2f}", **limits: Any) -> None:
    """Draw `table` as an annotated heat map, omitting values that round to zero."""
    image = ax.imshow(table, cmap="Blues", aspect="auto", **limits)
    threshold = np.average(image.get_clim(), weights=[2, 3])
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        if template.format(value) != template.format(0):
            color = "white" if value > threshold else COLORS["black"]
            text = ax.text(
                column, row, template.format(value), ha="center", va="center", size=8.5, color=color
            )
            text.set_in_layout(False)
    ax.set_xticks(range(table.shape[1]), map(str, table.columns), size=8.5)
    ax.set_yticks(range(table.shape[0]), map(str, table.index), size=8.5)
    ax.set(xlabel=table.columns.name, ylabel=table.index.name)


def plot_grid_scores(search: Any) -> Figure:
    """Plot the mean score of each candidate in `search`, with its last hyperparameter on the x axis."""
    candidates = pd.DataFrame(search.cv_results_["params"]).map(str)
    *row_names, column_name = (name.split("__")[-1] for name in candidates)
    rows, columns = pd.Series([", ".join(row[:-1]) for row in candidates.to_numpy()]), candidates.iloc[:, -1]
    table = pd.crosstab(rows, columns, search.cv_results_["mean_test_score"], aggfunc="mean")
    table = table.loc[rows.unique(), columns.unique()]
    table.index.name, table.columns.name = ", ".join(row_names), column_name
    figure, ax = subplots(figsize=(min(9, 2 + table.shape[1]), 1.2 + 0.4 * len(table)))
    draw_table(ax, table, "{:.3f}")
    ax.set_title("Mean cross-validated accuracy")
    return figure


def draw_confusion_matrix(ax: Axes, y_true: ArrayLike, y_pred: ArrayLike, names: Sequence[str]) -> None:
    """Draw counts by true class (rows) and predicted class (columns)."""
    counts = confusion_matrix(y_true, y_pred, labels=range(len(names)))
    table = pd.DataFrame(counts, pd.Index(names, name="True class"), pd.Index(names, name="Predicted class"))
    draw_table(ax, table, "{:d}", vmin=0)
    ax.set_title(f"Accuracy {np.trace(counts) / counts.sum():.3f}")


def plot_voting(probabilities: np.ndarray, weights: Sequence[float], hard: float, soft: float) -> Figure:
    """Plot three classifiers' probabilities of Y beside the results of hard and soft voting."""
    figure, (left, right) = create_panel_pair(3.2, ratios=(3, 2), gap=0.4, sharey=True)
    names = [f"{name}\nweight {weight:g}" for name, weight in zip("ABC", weights, strict=True)]
    label_box = {"fc": "white", "lw": 0, "pad": 1}
    for ax, labels, values in (
        (left, names, probabilities),
        (right, ["Hard voting", "Soft voting"], [hard, soft]),
    ):
        percents = np.round(100 * np.array(values), 6)
        sides = np.sign(percents - 50).astype(int)
        colors = np.array([COLORS["grey"], COLORS["blue"], COLORS["orange"]])[sides]
        winners = np.array(["tie", "Y", "N"])[sides]
        texts = [f"{percent:.0f}% → {winner}" for percent, winner in zip(percents, winners, strict=True)]
        ax.bar_label(ax.bar(labels, percents, 0.6, color=colors), texts, padding=3, bbox=label_box)
        ax.axhline(50, color=COLORS["black"], ls=":", lw=1, zorder=0)
    left.set(title="Base classifiers", ylabel="Support for Y (%)", ylim=(0, 112))
    right.set_title("Ensemble")
    return figure
