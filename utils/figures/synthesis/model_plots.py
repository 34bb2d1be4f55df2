"""Figures of what each of chapter 2's regressors has learned."""

from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import root_mean_squared_error

from utils.engines.network import ACTIVATIONS
from utils.figures.synthesis.plots import HELD_OUT, TRAINING, add_heading, create_widget_figure, sweep_feature
from utils.lesson.style import COLORS, subplots
from utils.synthesis import MARS, SONIC, Network, synthesize
from utils.wells.curves import label

MAX_SCATTER_POINTS = 3000


def plot_model_validation(
    model: BaseEstimator, train: pd.DataFrame, valid: pd.DataFrame, interval: pd.DataFrame
) -> tuple[Figure, Axes]:
    """Plot a fitted model's scores and its logs along `interval`. Return the figure and its empty left axes."""
    figure, ax = create_widget_figure(interval, SONIC, {"synthetic": synthesize(model, interval)})
    for x, name, rows in [(0.27, "Training", train), (0.76, "Validation", valid)]:
        dtc, dts = root_mean_squared_error(rows[SONIC], synthesize(model, rows), multioutput="raw_values")
        add_heading(figure, x, f"{name} RMSE: DTC {dtc:.1f}, DTS {dts:.1f} µs/ft")
    return figure, ax


def plot_coefficients(ax: Axes, values: pd.Series) -> None:
    """Plot a linear model's coefficients for DTC. NaN marks a feature that was left out."""
    labels = ["left out" if np.isnan(value) else f"{value:.1f}" if value else "zero" for value in values]
    ax.bar_label(ax.barh(values.index, values.fillna(0), color=TRAINING), labels, padding=3)
    ax.axvline(0, color=COLORS["black"], linewidth=0.8)
    limit = max(15, 1.35 * values.abs().max())
    ax.set(xlim=(-limit, limit), xlabel="Coefficient: µs/ft of DTC per standard deviation")
    ax.invert_yaxis()


def plot_validation_curve(ax: Axes, errors: pd.DataFrame, selected: int, xlabel: str) -> None:
    """Plot the training and validation RMSE of DTC (columns) against a hyperparameter (index)."""
    _plot_error_curves(ax, errors)
    ax.axvline(selected, color=COLORS["grey"], linestyle="--")
    ax.set(xticks=errors.index, xlabel=xlabel, ylabel="RMSE of DTC (µs/ft)")


def plot_loss_curves(ax: Axes, network: Network) -> None:
    """Plot the training and validation loss after each iteration."""
    losses = pd.DataFrame({"training": network.training_loss_, "validation": network.validation_loss_})
    _plot_error_curves(ax, losses.set_axis(losses.index + 1))
    ax.set(xlim=(0, network.max_iter), ylim=(0, 2 * losses.median().max()), xlabel="Iteration")
    ax.set_ylabel("Loss (mean squared error, scaled)")
    ax.set_title(f"{network.n_parameters_} parameters", loc="left")


def plot_boosting_curves(ax: Axes, model: BaseEstimator, train: pd.DataFrame, valid: pd.DataFrame) -> None:
    """Plot the training and validation RMSE of DTS after each tree of a multi-output boosting `model`."""
    errors = {}
    for name, rows in {"training": train, "validation": valid}.items():
        stages = np.transpose(list(model.estimators_[1].staged_predict(rows[model.feature_names_in_])))
        y_true = np.broadcast_to(rows[["DTS"]], stages.shape)
        errors[name] = root_mean_squared_error(y_true, stages, multioutput="raw_values")
    _plot_error_curves(ax, pd.DataFrame(errors, range(1, stages.shape[1] + 1)))
    ax.set(xlim=0, ylim=0, xlabel="Number of trees", ylabel="RMSE of DTS (µs/ft)")


def plot_hinges() -> Figure:
    """Plot two mirrored hinge functions, and their weighted sum."""
    x = np.linspace(0, 0.6, 61)
    above, below = np.maximum(x - 0.3, 0), np.maximum(0.3 - x, 0)
    figure, axes = subplots(1, 3, figsize=(9, 2.5))
    curves = {"a = max(0, NPHI − 0.3)": above, "b = max(0, 0.3 − NPHI)": below}
    curves["DTS = 190 + 800 a − 250 b"] = 190 + 800 * above - 250 * below
    for ax, (title, curve) in zip(axes, curves.items(), strict=True):
        ax.plot(x, curve, linewidth=2)
        ax.axvline(0.3, color=COLORS["grey"], linestyle="--")
        ax.set(title=title, xlabel=label("NPHI"))
    axes[0].set_ylabel("Value of the hinge")
    axes[-1].set_ylabel(label("DTS"))
    return figure


def plot_mars_response(ax: Axes, model: MARS, train: pd.DataFrame, feature: str) -> None:
    """Plot the predicted DTS against `feature`, with its knots, and the other features at their medians."""
    names = list(model.feature_names_in_)
    grid = _plot_samples(ax, train, names, feature)
    ax.plot(grid[feature], synthesize(model, grid)["DTS"], color=HELD_OUT, linewidth=2)
    for knot in {hinge.knot for term in model.terms_ for hinge in term if names[hinge.column] == feature}:
        ax.axvline(knot, color=COLORS["black"], linestyle=":", linewidth=0.9)
    ax.set_title(f"{len(model.terms_)} of {model.n_grown_} terms kept")


def plot_bias_variance(models: Mapping[str, BaseEstimator], train: pd.DataFrame, feature: str) -> Figure:
    """Plot each model's DTS against `feature` alone, fitted to each of five random subsets of `train`."""
    figure, axes = subplots(1, len(models), figsize=(9.5, 3), sharey=True)
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        grid = _plot_samples(ax, train, [feature], feature)
        for seed in range(5):
            subset = train.sample(200, replace=True, random_state=seed)
            ax.plot(grid, clone(model).fit(subset[[feature]], subset["DTS"]).predict(grid), linewidth=1.1)
        ax.set_title(name)
        ax.label_outer()
    return figure


def label_partial_dependence(figure: Figure, names: Sequence[str]) -> Figure:
    """Add units, a colour for each model and one legend to scikit-learn's partial dependence plots."""
    for ax, name in zip(figure.axes, names, strict=True):
        ax.set(xlabel=label(name), ylabel="")
        ax.legend().remove()
        for line, color in zip(ax.lines, cycle(COLORS.values())):
            line.set(color=color, linewidth=2)
    dts = np.concatenate([line.get_ydata() for ax in figure.axes for line in ax.lines])
    figure.axes[0].set(ylabel=f"Mean predicted {label('DTS')}", ylim=(0.93 * dts.min(), 1.03 * dts.max()))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def plot_activations() -> Figure:
    """Plot three activation functions and their derivatives."""
    z = np.linspace(-3, 3, 241)
    figure, axes = subplots(1, 3, figsize=(9, 2.2))
    for ax, name in zip(axes, ["tanh", "logistic", "relu"], strict=True):
        function, derivative = ACTIVATIONS[name]
        ax.plot(z, function(z), linewidth=2, label="activation")
        ax.plot(z, derivative(function(z)), "--", color=HELD_OUT, label="derivative")
        ax.set(title=name, xlabel="Weighted sum, plus bias")
    ax.legend()
    return figure


def plot_network(inputs: Sequence[str], hidden_layers: Sequence[int]) -> Figure:
    """Draw a network's neurons as circles and its weights as lines."""
    sizes = [len(inputs), *hidden_layers, len(SONIC)]
    layers = [[(x, (size - 1) / 2 - row) for row in range(size)] for x, size in enumerate(sizes)]
    figure, ax = subplots(figsize=(8, 3.8))
    links = [(start, end) for left, right in pairwise(layers) for start in left for end in right]
    ax.add_collection(LineCollection(links, color=COLORS["grey"], linewidth=0.4, zorder=0))
    for layer, color in zip(layers, ["green", *["blue"] * len(hidden_layers), "vermilion"], strict=True):
        ax.scatter(*np.transpose(layer), s=130, color=COLORS[color])
    for name, (x, y) in zip([*inputs, *SONIC], layers[0] + layers[-1], strict=True):
        ax.text(x + (0.08 if x else -0.08), y, name, ha="left" if x else "right", va="center")
    kinds = ["inputs", *["hidden neurons"] * len(hidden_layers), "outputs"]
    ax.set_xticks(range(len(sizes)), [f"{size} {kind}" for size, kind in zip(sizes, kinds, strict=True)])
    ax.set(xlim=(-0.5, len(sizes) - 0.6), yticks=[], frame_on=False)
    ax.tick_params(length=0)
    return figure


def plot_boosting_stages() -> Figure:
    """Plot boosting on synthetic data: the first tree, the second fitted to its residuals, and the sum of thirty."""
    x = np.linspace(0.05, 0.55, 120)[:, None]
    y = 110 + 1000 * x[:, 0] ** 2 + np.random.default_rng(0).normal(0, 12, len(x))
    model = GradientBoostingRegressor(n_estimators=30, max_depth=1, learning_rate=1.0).fit(x, y)
    first, second, *_, last = model.staged_predict(x)
    panels = {
        "Tree 1 makes one split": (y, first, label("DTS")),
        "Tree 2 fits the residuals": (y - first, second - first, "Residual (µs/ft)"),
        "The sum of thirty trees": (y, last, label("DTS")),
    }
    figure, axes = subplots(1, 3, figsize=(9, 2.6))
    for ax, (title, (target, y_pred, ylabel)) in zip(axes, panels.items(), strict=True):
        ax.plot(x, target, ".", markersize=4, color=COLORS["grey"])
        ax.step(x, y_pred, where="mid", linewidth=2, color=HELD_OUT)
        ax.set(title=title, xlabel=label("NPHI"), ylabel=ylabel)
    return figure


def _plot_error_curves(ax: Axes, errors: pd.DataFrame) -> None:
    for name, color in zip(errors, [TRAINING, HELD_OUT], strict=True):
        ax.plot(errors[name], color=color, label=name)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2)


def _plot_samples(ax: Axes, train: pd.DataFrame, names: list[str], feature: str) -> pd.DataFrame:
    """Scatter DTS against `feature`, and return a grid of the columns `names` that spans the axis."""
    grid, subset = sweep_feature(train[names], feature), train.iloc[:: len(train) // MAX_SCATTER_POINTS + 1]
    ax.plot(subset[feature], subset["DTS"], ".", markersize=3, mew=0, alpha=0.5, color=COLORS["grey"])
    ax.set(xlim=grid[feature].iloc[[0, -1]], ylim=(0, 1.05 * train["DTS"].max()))
    ax.set(xlabel=label(feature), ylabel=label("DTS"))
    return grid
