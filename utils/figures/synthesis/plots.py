"""Chapter 2's figures of logs, baselines and scores."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.metrics import root_mean_squared_error

from utils.engines.empirical_relations import Rule, score_rule
from utils.figures.mud import plot_window
from utils.lesson.style import COLORS, subplots
from utils.synthesis import SONIC, mud_window, score
from utils.wells import Well, drilling
from utils.wells.curves import label
from utils.wells.depth import compute_moving_average
from utils.wells.plots import Track, crossplot, plot_tracks, track_axis

WIDGET_SIZE = (9, 4.1)
TRAINING, HELD_OUT = COLORS["blue"], COLORS["vermilion"]
PROPERTIES = {
    "YOUNG": "Young's modulus",
    "SHEAR": "Shear modulus",
    "BULK": "Bulk modulus",
    "POISSON": "Poisson's ratio",
}


def plot_example_logs(wells: Sequence[Well], interval: pd.DataFrame) -> Figure:
    """Plot the standard tracks along `interval`, and mark its slowest and fastest beds."""
    name, logs = get_single_well(interval)
    dtc = compute_moving_average(logs[["DTC"]], metres=3)["DTC"]
    marks = {"slowest bed": dtc.idxmax(), "fastest bed": dtc.idxmin()}
    tracks: list[Track] = ["GR", ("RDEP", "RMED"), ("RHOB", "NPHI"), "DTC", "DTS", "LITHOLOGY"]
    well = next(well for well in wells if well.name == name)
    top, base = logs.index[[0, -1]]
    return plot_tracks(well, tracks, top=top, base=base, marks=marks, title=f"Well {name}", figsize=(10, 5.4))


def plot_elastic_tracks(logs: pd.DataFrame, title: str, synthetic: pd.DataFrame | None = None) -> Figure:
    """Plot the sonic logs and the four elastic properties along one well."""
    # A long log has dozens of samples to a pixel, and unsmoothed the top curve would hide those beneath.
    metres = np.ceil(np.ptp(logs.index.to_numpy()) / 200)
    overlays = {} if synthetic is None else {"synthetic": compute_moving_average(synthetic, metres)}
    smoothed, title = compute_moving_average(logs, metres), f"{title}, {metres:g}-m means"
    figure = plot_tracks(smoothed, [*SONIC, *PROPERTIES], overlays=overlays, title=title)
    for name, text in PROPERTIES.items():
        track_axis(figure, name).set_xlabel(text if name == "POISSON" else f"{text.split()[0]} (GPa)")
    return figure


def plot_property_errors(true: pd.DataFrame, perturbed: pd.DataFrame) -> Figure:
    """Plot the relative error of each elastic property of one rock."""
    error = 100 * (perturbed / true - 1).iloc[0][list(PROPERTIES)]
    figure, ax = subplots(figsize=(8, 2.8))
    ax.bar_label(ax.barh(list(PROPERTIES.values()), error, color=TRAINING), fmt="{:+z.1f}%", padding=3)
    ax.axvline(0, color=COLORS["black"], linewidth=0.8)
    ax.set(xlim=(-80, 80), ylim=(3.6, -0.6), xlabel="Error in the property (%)")
    return figure


def plot_split(rows: pd.DataFrame, folds: Sequence[tuple], y_pred: ArrayLike) -> Figure:
    """Plot the depths that the first of `folds` holds out, beside the out-of-fold predictions of DTS."""
    figure, (left, right) = subplots(1, 2, figsize=WIDGET_SIZE, layout=None, width_ratios=[3, 2])
    figure.subplots_adjust(left=0.075, right=0.98, bottom=0.115, top=0.92, wspace=0.2)
    well, names = rows.index.get_level_values("WELL").factorize()
    depth, is_test = rows.index.get_level_values("DEPTH"), np.isin(np.arange(len(rows)), folds[0][1])
    for name, mask, offset, color in [
        ("training samples", ~is_test, -0.17, TRAINING),
        ("held out in the first fold", is_test, 0.17, HELD_OUT),
    ]:
        left.plot(well[mask] + offset, depth[mask], "_", markersize=5, mew=0.4, color=color)
        left.plot([], [], "s", color=color, label=name)
    left.set(xticks=[], xlabel=f"{len(names)} wells, side by side", ylabel="Measured depth (m)")
    left.invert_yaxis()
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    limits = (0.9 * rows["DTS"].min(), 1.05 * rows["DTS"].max())
    right.plot(rows["DTS"], np.asarray(y_pred)[:, 1], ".", markersize=2, mew=0, alpha=0.5, color=HELD_OUT)
    right.plot(limits, limits, color=COLORS["black"], linewidth=0.8)
    right.set(xlim=limits, ylim=limits, xlabel=f"Measured {label('DTS')}", ylabel=f"Predicted {label('DTS')}")
    right.set_title("All folds: R² {R² DTS:.2f}, RMSE {RMSE DTS:.0f} µs/ft".format_map(score(rows, y_pred)))
    return figure


def plot_relation(rule: Rule, train: pd.DataFrame, valid: pd.DataFrame, interval: pd.DataFrame) -> Figure:
    """Plot an empirical relation as published and as refitted, over `train` and along `interval`."""
    constants = {"published": rule.published, "refitted": rule.refit(train)}
    overlays = {name: rule.predict(interval, values).to_frame() for name, values in constants.items()}
    figure, ax = create_widget_figure(interval, [rule.target], overlays)
    scores = score_rule(rule, constants["refitted"], train, valid)
    summary = ", ".join(f"{name} {rmse:.1f}" for name, rmse in scores.items())
    add_heading(figure, 0.5, f"Validation RMSE of {rule.target} (µs/ft): {summary}")
    feature, *fixed = rule.reads
    crossplot(ax, train, feature, rule.target, s=3, color=COLORS["grey"], alpha=0.4)
    grid = sweep_feature(train[rule.reads], feature)
    for (name, values), color in zip(constants.items(), [TRAINING, HELD_OUT], strict=True):
        text = ", ".join(f"{'abc'[i]} = {value:.{3 + (value >= 100)}g}" for i, value in enumerate(values))
        ax.plot(grid[feature], rule.predict(grid, values), color=color, label=f"{name}: {text}")
    ax.set_ylim(1.15 * train[rule.target].max(), 0.7 * train[rule.target].min())
    if feature == "BURIAL":
        ax.set_xlabel("Burial depth (m)")
    ax.set_title("Training wells" + "".join(f", with the lines at the median {name}" for name in fixed))
    ax.set_position((0.08, 0.23, 0.46, 0.63))
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16))
    return figure


def plot_model_comparison(by_row: pd.DataFrame, by_well: pd.DataFrame) -> Figure:
    """Plot each model's R² (rows) when random samples are held out, and when whole wells are."""
    figure, axes = subplots(1, 2, figsize=(9, 3.3), sharex=True, sharey=True)
    for ax, target in zip(axes, SONIC, strict=True):
        shuffled, grouped = by_row[f"R² {target}"], by_well[f"R² {target}"]
        ax.hlines(grouped.index, grouped, shuffled, color=COLORS["grey"])
        ax.plot(shuffled, shuffled.index, "o", color=TRAINING, mfc="white", label="random samples held out")
        ax.plot(grouped, grouped.index, "o", color=HELD_OUT, label="whole wells held out")
        ax.set_xlabel(f"R² of {target}")
        ax.grid(axis="x")
    axes[0].invert_yaxis()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def plot_model_tracks(interval: pd.DataFrame, predictions: pd.DataFrame) -> Figure:
    """Plot a DTS track for each model (column of `predictions`) along `interval`, with the residuals filled."""
    name, logs = get_single_well(interval)
    synthetic = predictions.loc[interval.index].droplevel("WELL")
    measured = pd.DataFrame(dict.fromkeys(synthetic, logs["DTS"]))
    errors = root_mean_squared_error(measured, synthetic, multioutput="raw_values")
    measured, synthetic = compute_moving_average(measured, 2), compute_moving_average(synthetic, 2)
    figure = plot_tracks(
        measured,
        list(synthetic),
        overlays={"synthetic": synthetic},
        scales=dict.fromkeys(synthetic, _get_track_limits(logs["DTS"])),
        title=f"DTS (µs/ft) in validation well {name}, 2-m means",
        figsize=(10, 5),
    )
    for model, rmse in zip(synthetic, errors, strict=True):
        ax = track_axis(figure, model)
        ax.fill_betweenx(logs.index, measured[model], synthetic[model], color=COLORS["sky"], alpha=0.45, lw=0)
        ax.set_xlabel(f"{model}\nRMSE here: {rmse:.0f}", labelpad=6)
    return figure


def plot_mud_windows(
    well: Well, sonic: Mapping[str, pd.DataFrame], water_depth: float, rig_floor: float
) -> Figure:
    """Plot the mud window from each version of the `sonic` logs or, if there is none, the reason."""
    record, windows = drilling.record(well), {}
    try:
        for source, logs in sonic.items():
            window = mud_window(well.logs.assign(**logs[SONIC]), None, water_depth, rig_floor)
            limits, _, caveat = describe_last_section(window, record).partition(", ")
            windows[f"{source}{caveat and ', no shoe test'}\n{limits}"] = window
    except ValueError as error:
        figure, ax = subplots(figsize=(9, 0.9))
        ax.set_axis_off()
        message = textwrap.fill(f"There is no mud window for {well.name}. {error}", 110)
        figure.text(0.01, 0.5, message, va="center", parse_math=False)
        return figure
    figure = plot_window(well, windows, record)
    figure.subplots_adjust(top=0.83)
    return figure


def describe_last_section(window: pd.DataFrame, record: drilling.Record) -> str:
    """State the mud weights that satisfy every logged depth below the last casing shoe, and that shoe's test."""
    logged = record.cap_window(window).dropna(subset=["COLLAPSE", "FRACTURE"]).sort_index()
    if logged.empty:
        raise ValueError("No depth has density, true vertical depth and both sonic logs.")
    shoes = record.shoes.index[record.shoes.index < logged.index[-1]]
    section = logged[logged.index > max(shoes, default=-np.inf)]
    low, high = np.ceil(100 * section["COLLAPSE"].max()), np.floor(100 * section["FRACTURE"].min() + 1e-6)
    limits = f"{low / 100:.2f} to {high / 100:.2f} g/cm³" if low <= high else "no window"
    caveat = ", untested" if record.get_shoe_test(section.index).isna().any() else ""
    return f"{section.index[0]:,.0f}–{section.index[-1]:,.0f} m: {limits}{caveat}"


def create_widget_figure(
    interval: pd.DataFrame, tracks: Sequence[str], overlays: Mapping[str, pd.DataFrame]
) -> tuple[Figure, Axes]:
    """Return a figure with log tracks along `interval` on the right, and its empty axes on the left."""
    # Fixed margins keep the axes still as a slider moves, and are much faster than an automatic layout.
    figure = Figure(figsize=WIDGET_SIZE, layout="none")  # type: ignore[arg-type]
    figure.subplots_adjust(left=0.17, right=0.96, bottom=0.09, top=0.79, wspace=0.14)
    right = figure.add_subfigure(figure.add_gridspec(2, 2, width_ratios=[5, 4], height_ratios=[1, 15])[1, 1])
    name, logs = get_single_well(interval)
    smoothed = {key: compute_moving_average(frame.droplevel("WELL"), 1) for key, frame in overlays.items()}
    logs, title = compute_moving_average(logs[list(tracks)], 1), f"Validation well {name}, 1-m means"
    scales = {track: _get_track_limits(logs[track]) for track in tracks}
    plot_tracks(logs, tracks, overlays=smoothed, scales=scales, title=title, fig=right)
    return figure, figure.add_axes((0.095, 0.12, 0.44, 0.74))


def add_heading(figure: Figure, x: float, text: str) -> None:
    """Write `text` in bold at the top of `figure`, centred on `x`."""
    figure.text(x, 0.985, text, ha="center", va="top", size=10, weight="bold")


def get_single_well(interval: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """Return the name of the one well in `interval`, and its rows indexed by depth alone."""
    (name,) = interval.index.unique("WELL")
    return name, interval.droplevel("WELL")


def sweep_feature(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return a grid over the range of the column `name`, with the other columns at their medians."""
    low, high = rows[name].quantile([0.002, 0.998])
    return pd.DataFrame({**rows.median(), name: np.linspace(low, high, 300)})


def _get_track_limits(slowness: pd.Series) -> tuple[float, float]:
    return 20 * np.ceil(1.05 * slowness.max() / 20), 20 * np.floor(0.8 * slowness.min() / 20)
