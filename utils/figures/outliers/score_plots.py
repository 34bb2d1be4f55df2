"""Scores, thresholds and comparisons between detectors."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn import metrics

from utils.figures.outliers.layout import create_panels
from utils.lesson.style import COLORS, subplots
from utils.outliers import scored_labels, washouts
from utils.wells.well import Well


def plot_threshold(is_bad: pd.Series, score: pd.Series, fraction: float) -> Figure:
    """Flag the top `fraction` of `score`, and mark that threshold on the ROC and precision-recall curves."""
    threshold = score.quantile(1 - fraction)
    flag = score > threshold
    recall_here, fpr_here, precision_here = flag[is_bad].mean(), flag[~is_bad].mean(), is_bad[flag].mean()
    figure, (histogram, roc, pr) = create_panels(3, top=0.84, wspace=0.3)

    edges = np.linspace(score.min(), score.quantile(0.999), 41)
    good, bad = (np.histogram(score[mask].clip(upper=edges[-1]), edges)[0] for mask in (~is_bad, is_bad))
    histogram.stairs(good, edges, color=COLORS["sky"], fill=True, label="in gauge")
    histogram.stairs(bad, edges, color=COLORS["vermilion"], lw=1.8, label="washed out")
    histogram.axvline(threshold, color=COLORS["black"], ls="--", lw=1, label="threshold")
    histogram.set(yscale="log", ylim=(0.7, None), xlabel="anomaly score", ylabel="samples (log scale)")
    histogram.set_yticks([1, 10, 100, 1000], ["1", "10", "100", "1,000"])
    histogram.minorticks_off()
    histogram.locator_params(axis="x", nbins=4)
    histogram.set_title(f"TP = {flag[is_bad].sum()}, FP = {flag[~is_bad].sum():,}")

    fpr, tpr, _ = metrics.roc_curve(is_bad, score)
    roc.plot(fpr, tpr, color=COLORS["green"])
    roc.plot([0, 1], [0, 1], color=COLORS["grey"], ls=":", label="chance level")
    roc.plot(fpr_here, recall_here, "o", color=COLORS["black"], label="this threshold")
    roc.set(xlabel="false positive rate", ylabel="true positive rate (recall)")
    roc.set_title(f"ROC-AUC {metrics.auc(fpr, tpr):.2f}")

    precision, recall, _ = metrics.precision_recall_curve(is_bad, score)
    pr.plot(recall[:-1], precision[:-1], color=COLORS["green"], drawstyle="steps-post")
    pr.axhline(is_bad.mean(), color=COLORS["grey"], ls=":")
    pr.plot(recall_here, precision_here, "o", color=COLORS["black"])
    pr.set(xlabel="recall", ylabel="precision")
    pr.set_title(f"PR-AUC {metrics.average_precision_score(is_bad, score):.2f}")
    for ax in (roc, pr):
        ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    accuracy, f1 = (recall_here + 1 - fpr_here) / 2, 2 * flag[is_bad].sum() / (flag.sum() + is_bad.sum())
    figure.suptitle(f"{score.name}: balanced accuracy {accuracy:.2f}, F1 {f1:.2f}", parse_math=False)
    figure.legend(loc="lower center", ncols=5)
    return figure


def plot_score_table(table: pd.DataFrame, title: str) -> Figure:
    """Plot a table of scores between 0 and 1 as an annotated heat map."""
    figure, ax = subplots(figsize=(8, 1.1 + 0.35 * max(len(table), 4)))
    ax.imshow(table, cmap="Blues", vmin=0, vmax=1.8, aspect="auto")
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        ax.text(column, row, "no score" if np.isnan(value) else f"{value:.2f}", ha="center", va="center")
    ax.set_xticks(range(table.shape[1]), table.columns)
    ax.set_yticks(range(table.shape[0]), table.index, parse_math=False)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    ax.set_title(title[0].upper() + title[1:], parse_math=False)
    return figure


def plot_confidence_intervals(resampled: pd.DataFrame, measured: pd.Series) -> Figure:
    """Plot each method's `measured` ROC-AUC, and the 5th to 95th percentile of its `resampled` values."""
    measured = measured.sort_values()
    low, high = (resampled.quantile(level)[measured.index] for level in (0.05, 0.95))
    figure, ax = subplots(figsize=(8, 1.3 + 0.35 * len(measured)))
    ax.hlines(measured.index, low, high, color=COLORS["sky"], lw=7, label="90% confidence interval")
    ax.plot(measured, measured.index, "o", color=COLORS["black"], label="measured")
    ax.axvline(0.5, color=COLORS["grey"], ls=":", label="chance level")
    for name in measured.index:
        text = f"{measured[name]:.2f}  ({low[name]:.2f} to {high[name]:.2f})"
        ax.annotate(text, (1.02, name), xycoords=ax.get_yaxis_transform(), va="center")
    ax.set(xlabel="ROC-AUC against the caliper", xlim=(min(0.3, low.min()), 1.01), ymargin=0.15)
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def plot_auc_by_well(aucs: pd.DataFrame, wells: list[Well]) -> Figure:
    """Plot the ROC-AUC of each method (column) in each well (row), sorted by the well's washout count."""
    counts = pd.Series({well.name: len(washouts(scored_labels(well))) for well in wells})
    counts = counts[aucs.index].sort_values(kind="stable")
    figure, ax = subplots(figsize=(9, 1.6 + 0.27 * max(len(aucs), 4)))
    rows, offsets = np.arange(len(aucs)), np.linspace(0.18, -0.18, aucs.shape[1])
    for name, marker, offset in zip(aucs, cycle("osD^vPX"), offsets):
        ax.plot(aucs.loc[counts.index, name], rows + offset, marker, label=f"{name}: {aucs[name].mean():.2f}")
    for row in rows[::2]:
        ax.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", zorder=0)
    ax.axvline(0.5, color=COLORS["grey"], ls=":", label="chance level")
    ax.set_yticks(rows, [f"{name} ({count})" for name, count in counts.items()], parse_math=False)
    ax.set(xlabel="ROC-AUC against the caliper", ylabel="Well (number of washouts)")
    ax.set(xlim=(0, 1.02), ylim=(-0.5, len(aucs) - 0.5))
    figure.legend(loc="outside right center", title="Mean over the wells", alignment="left")
    return figure


def plot_feature_separation(feature: pd.Series, is_bad: pd.Series, aucs: pd.Series) -> Figure:
    """Plot histograms of `feature` in one well's good and bad hole, and `aucs`, its ROC-AUC in each well."""
    figure, (left, right) = create_panels(2, left=0.05, wspace=0.3)
    values = feature[is_bad.index].dropna()
    edges = np.histogram_bin_edges(values, 20)
    for name, mask, color in (("in gauge", ~is_bad, "sky"), ("washed out", is_bad, "vermilion")):
        counts = np.histogram(values[mask], edges)[0]
        left.stairs(counts / (counts.sum() or 1), edges, fill=True, alpha=0.6, fc=COLORS[color], label=name)
    left.set(title="In our well", xlabel=str(feature.name), ylabel="Fraction of each class", yticks=[])
    right.hlines(aucs.index, 0, aucs.fillna(0), color=COLORS["grey"], lw=10)
    right.axvline(0.5, color=COLORS["black"], ls=":", label="chance level")
    right.set(xlabel="ROC-AUC (no bar if the well lacks the log)", xlim=(0, 1))
    right.set_title(f"Mean over the wells: {aucs.mean():.2f}")
    figure.legend(loc="lower center", ncols=3)
    return figure
