"""Figures for the unsupervised half of chapter 2."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import ArrayLike, NDArray
from scipy.cluster import hierarchy
from sklearn.base import BaseEstimator
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

from utils.engines.clustering import NOISE, MapThenKMeans
from utils.figures.synthesis.plots import HELD_OUT, TRAINING, WIDGET_SIZE, get_single_well
from utils.lesson.style import COLORS, subplots
from utils.synthesis import separation, window_means
from utils.wells.curves import label
from utils.wells.plots import crossplot

PALETTE = to_rgba_array([color for name, color in COLORS.items() if name != "grey"] + ["#C4C4C4"])
JITTER = 0.08  # most windows lie in one cluster, and would overlap at an integer


def get_cluster_colors(cluster: ArrayLike) -> NDArray:
    """Return a colour for each cluster label. Noise is grey, and the colours repeat after nine."""
    labels = np.asarray(cluster)
    return PALETTE[np.where(labels == NOISE, -1, labels % (len(PALETTE) - 1))]


def plot_pca(pca: PCA, scores: NDArray, names: Sequence[str], dtc: pd.Series) -> Figure:
    """Plot the explained variance, the first two components' loadings, and their `scores` coloured by `dtc`."""
    figure, (left, middle, right) = subplots(1, 3, figsize=(10, 3.3), width_ratios=[3, 3, 4])
    numbers = range(1, pca.n_components_ + 1)
    left.bar_label(left.bar(numbers, 100 * pca.explained_variance_ratio_, color=COLORS["grey"]), fmt="{:.0f}")
    left.set(xticks=numbers, xlabel="Principal component", ylabel="Explained variance (%)")
    pd.DataFrame(pca.components_[:2].T, list(names), ["PC1", "PC2"]).plot.barh(ax=middle, width=0.8)
    middle.set(xlim=(-1, 1), ylim=(len(names) - 0.5, -0.5), xlabel="Loading")
    middle.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2)
    figure.colorbar(right.scatter(*scores[:, :2].T, c=dtc, s=5, linewidths=0), label=label("DTC"))
    right.set(xlabel="PC1", ylabel="PC2")
    return figure


def plot_clusters(
    model: BaseEstimator, scaler: BaseEstimator, rows: pd.DataFrame, interval: pd.DataFrame
) -> Figure:
    """Plot a clustering fitted to `rows`: its diagnostic plot, a crossplot, and its labels along `interval`."""
    names, (well, logs) = list(scaler.feature_names_in_), get_single_well(interval)
    points = scaler.transform(rows[names])
    labels, well_labels = model.predict(points), model.predict(scaler.transform(logs[names]))
    figure, (left, middle, track) = subplots(1, 3, figsize=WIDGET_SIZE, layout=None, width_ratios=[4, 4, 2.6])
    figure.subplots_adjust(left=0.1, right=0.98, bottom=0.19, top=0.93, wspace=0.34)
    fractions = pd.Series(labels).value_counts(normalize=True)
    order = np.argsort(-fractions.loc[labels].to_numpy())  # small clusters on top
    x, y = ("NPHI", "RHOB") if {"NPHI", "RHOB"} <= set(names) else (names[0], names[-1])
    crossplot(middle, rows.iloc[order], x, y, s=7, c=get_cluster_colors(labels[order]))
    count = len(set(labels) - {NOISE})
    middle.set_title(f"Training samples: {count} cluster{'s' * (count != 1)}")
    prefix, handles = "cluster " * (len(fractions) <= 6), []
    for number, fraction in fractions.head(len(PALETTE)).sort_index().items():
        text = f"{'noise' if number == NOISE else f'{prefix}{number}'}: {_format_percent(fraction)}"
        handles.append(Patch(color=tuple(get_cluster_colors(number)), label=text))
    figure.legend(handles=handles, loc="lower center", ncols=len(handles), handlelength=1, columnspacing=1)
    depth, values = logs.index.to_numpy(), logs[names[0]].to_numpy()
    track.hlines(depth, values.min(), values, colors=get_cluster_colors(well_labels), linewidth=0.8)
    track.set(xlabel=label(names[0]), ylabel="Measured depth (m)", ylim=(depth.max(), depth.min()))
    track.set_title(f"Well {well}", parse_math=False)
    for ax in figure.axes:
        ax.locator_params(nbins=4)
    match getattr(model, "clustering_", model):
        case KMeans(cluster_centers_=centroids) | GaussianMixture(means_=centroids):
            _plot_centroids(left, centroids, names)
        case AgglomerativeClustering(distances_=_) as agglomerative:
            _plot_dendrogram(left, agglomerative)
        case DBSCAN(eps=eps, min_samples=min_samples):
            _plot_k_distances(left, points, eps, min_samples)
        case MapThenKMeans(neuron_labels_=neuron_labels, neurons_=neurons):
            left.imshow(get_cluster_colors(neuron_labels), alpha=0.75)
            contours = left.contour(neurons[..., names.index(y)], levels=5, colors="black", linewidths=0.7)
            left.clabel(contours, fontsize=8)
            left.set(xticks=[], yticks=[], xlabel=f"Contours: {y}, scaled", title="The map's neurons")
        case _:
            left.set_visible(False)
    return figure


def plot_label_correlation(cluster: NDArray, numbers: Sequence[int], error: pd.Series) -> Figure:
    """Plot each window's mean error against its mean label, with cluster ``i`` relabelled as ``numbers[i]``."""
    numbers = [*numbers, *range(len(numbers), np.max(cluster) + 1)]
    windows = window_means(np.array(numbers)[cluster], error)
    fractions = [window_means(np.equal(cluster, index), error)["cluster"] for index in range(len(numbers))]
    x = windows["cluster"] + np.random.default_rng(0).uniform(-JITTER, JITTER, len(windows))
    figure, ax = subplots(figsize=(8, 3.8), layout=None)
    figure.subplots_adjust(left=0.08, right=0.76, bottom=0.13, top=0.9)
    for index, number in enumerate(numbers):
        mask = np.argmax(fractions, axis=0) == index
        text = f"mostly cluster {chr(ord('A') + index)},\nnow labelled {number}"
        ax.plot(x[mask], windows["error"][mask], ".", color=get_cluster_colors(index), alpha=0.7, label=text)
    slope = windows.cov().loc["cluster", "error"] / max(windows["cluster"].var(), 1e-12)
    ax.axline(tuple(windows.mean()), slope=slope, color=COLORS["black"], label="least-squares line")
    ax.set(xlabel="Mean cluster label in a 50-ft window", xticks=sorted(numbers), ylim=0)
    ax.set(xlim=(-0.2, len(numbers) - 0.8), ylabel="Mean relative error (%)")
    ax.set_title(f"r = {windows.corr().iloc[0, 1]:+.2f}", weight="bold", pad=9)
    ax.legend(loc="center left", bbox_to_anchor=(1.02, 0.5), labelspacing=0.9)
    return figure


def plot_error_calibration(cluster: ArrayLike, expected: ArrayLike, error: pd.Series, title: str) -> Figure:
    """Plot each cluster's expected error beside its observed error."""
    groups = pd.DataFrame({"expected": expected, "observed": error}).groupby(np.asarray(cluster))
    means = groups.mean().assign(fraction=groups.size() / len(error)).sort_values("expected")
    figure, ax = subplots(figsize=(8, 3.6), layout=None)
    figure.subplots_adjust(left=0.075, right=0.99, bottom=0.22, top=0.92)
    x = np.arange(len(means))
    ax.bar(x - 0.2, means["expected"], 0.4, color=TRAINING, label="expected, from other wells")
    ax.bar(x + 0.2, means["observed"], 0.4, color=HELD_OUT, label="observed")
    ax.set_xticks(x, means["fraction"].map(_format_percent))
    ax.set(xlabel="Clusters in order of expected error, with their share of the samples")
    ax.set(ylabel="Mean relative error (%)", title=f"{title}: separation {separation(expected, error):.2f}")
    figure.legend(loc="lower center", ncols=2)
    return figure


def plot_separations(table: pd.DataFrame) -> Figure:
    """Plot each clustering's separation (rows) in each fold (columns)."""
    figure, ax = subplots(figsize=(8, 2.9))
    for name, marker in zip(table, "os^Dv<>", strict=False):
        ax.plot(table[name], table.index, marker, alpha=0.85, label=name)
    ax.axvline(1, color=COLORS["black"], linewidth=0.8)
    ax.axvline(2, color=COLORS["grey"], linestyle="--")
    ax.set(xlabel="Separation (1 is no better than chance; 2 would be useful)", ylim=(len(table) - 0.5, -0.5))
    figure.legend(loc="outside right center")
    return figure


def _plot_centroids(ax: Axes, centroids: NDArray, names: list[str]) -> None:
    ax.axvline(0, color=COLORS["grey"], linewidth=0.8)
    for number, centroid in enumerate(centroids):
        ax.plot(centroid, range(len(names)), "o-", color=get_cluster_colors(number))
    ax.set_yticks(range(len(names)), names)
    ax.set(ylim=(len(names) - 0.5, -0.5), xlabel="Scaled value (0 is the median)", title="Cluster means")


def _plot_dendrogram(ax: Axes, model: AgglomerativeClustering) -> None:
    # SciPy's last column is the size of each merged cluster, which only the leaf labels would use.
    linkage = np.column_stack([model.children_, model.distances_, np.ones(len(model.children_))])
    tree = hierarchy.dendrogram(linkage, p=25, truncate_mode="lastp", no_plot=True)
    ax.plot(np.transpose(tree["icoord"]), np.transpose(tree["dcoord"]), color=COLORS["black"], linewidth=1)
    ax.axhline(linkage[[-model.n_clusters_, 1 - model.n_clusters_], 2].mean(), color=HELD_OUT, linestyle="--")
    ax.set(xticks=[], ylim=0, xlabel="The last 25 clusters", ylabel="Linkage distance", title="Dendrogram")


def _plot_k_distances(ax: Axes, points: NDArray, eps: float, min_samples: int) -> None:
    distances = NearestNeighbors(n_neighbors=min_samples).fit(points).kneighbors(points)[0][:, -1]
    ax.plot(np.linspace(0, 100, len(points)), np.sort(distances), color=COLORS["black"])
    ax.axhline(eps, color=HELD_OUT, linestyle="--")
    ax.text(0, eps + 0.05, "eps", color=HELD_OUT)
    ax.set(ylim=(0, 3), xlabel="Samples, densest first (%)", ylabel=f"Radius holding {min_samples} samples")
    ax.set_title(f"{np.mean(distances <= eps):.0%} are core points")


def _format_percent(fraction: float) -> str:
    return f"{fraction:.0%}" if fraction >= 0.01 else "<1%"
