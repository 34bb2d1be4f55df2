"""Figures for the synthesizer's lesson: rare rock and the calibration of intervals."""

import pandas as pd
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from numpy.typing import NDArray

from utils.engines.sonic.evaluation import RARE_ROCKS, compute_percent_error, compute_rmse, is_covered
from utils.lesson import COLORS, subplots
from utils.wells.curves import SONIC

SIZE = (9, 3.8)
BLUE, GREY, RED = COLORS["blue"], COLORS["grey"], COLORS["vermilion"]
DASHED = {"color": COLORS["black"], "linestyle": "--", "linewidth": 1}


def _create_two_panels(ratios: tuple[int, int] = (1, 1)) -> tuple[Figure, NDArray]:
    """Use fixed margins, since constrained layout takes longer than a widget's drawing."""
    margins = {"left": 0.08, "right": 0.98, "bottom": 0.15, "top": 0.91, "wspace": 0.26}
    return subplots(1, 2, figsize=SIZE, width_ratios=ratios, layout=None, gridspec_kw=margins)


def _decimate(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    return rows.iloc[:: max(1, len(rows) // count)]


def average_by_quintile(values: pd.Series | pd.DataFrame, ranked_by: pd.Series) -> pd.Series:
    """Return the mean of `values` in each quintile of `ranked_by`, from the lowest (1) to the highest (5)."""
    return values.groupby(pd.qcut(ranked_by.rank(method="first"), 5, labels=False).to_numpy() + 1).mean()


def plot_errors_by_rock(errors: pd.Series, rock: pd.Series) -> Figure:
    """Draw box plots of the `errors` in DTC by `rock` type, with whiskers at the 5th and 95th percentiles."""
    groups = [errors[rock == name].rename(name) for name in ["ordinary", *RARE_ROCKS] if (rock == name).any()]
    labels = [f"{group.name} ({len(group) / len(errors):.1%})" for group in groups]
    figure, ax = subplots(figsize=(8, 1.1 + 0.42 * len(groups)))
    style = {"patch_artist": True, "boxprops": {"facecolor": BLUE}, "medianprops": {"color": "white"}}
    ax.boxplot(groups, tick_labels=labels, orientation="horizontal", whis=(5, 95), showfliers=False, **style)
    ax.axvline(0, **DASHED)
    ax.set_xlabel("← too fast      Predicted − measured DTC (µs/ft)      too slow →")
    ax.set(ylabel="Rock (% of depths)", yinverted=True)
    return figure


def plot_gas_crossplots(training: pd.DataFrame, gas: pd.DataFrame) -> Figure:
    """Plot DTC against resistivity and against neutron porosity, in the training set and in gas sand."""
    figure, axes = subplots(1, 2, figsize=SIZE, sharey=True)
    for ax, curve in zip(axes, ["RDEP", "NPHI"], strict=True):
        style = {"x": curve, "y": "DTC_measured", "s": 7, "linewidth": 0}
        ax.scatter(data=_decimate(training, 2500), color=GREY, label="training set", **style)
        ax.scatter(data=_decimate(gas, 600), color=RED, marker="^", label="gas sand", **style)
    axes[0].set(xscale="log", xlabel="Deep resistivity (ohm·m)", ylabel="Measured DTC (µs/ft)")
    axes[1].set(xlabel="Neutron porosity (v/v)", xlim=(0, 0.6), ylim=(45, 185))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, markerscale=2.5)
    return figure


def plot_gas_predictions(rows: pd.DataFrame, predicted: NDArray) -> Figure:
    """Plot predicted against measured DTC, in ordinary rock and in gas sand."""
    figure, axes = _create_two_panels()
    for ax, rock, color in zip(axes, ["ordinary", "gas sand"], [GREY, RED], strict=True):
        table, limits = rows.assign(DTC=predicted)[rows["ROCK"] == rock], (50, 180)
        ax.plot("DTC_measured", "DTC", ".", data=_decimate(table, 1200), markersize=3, color=color)
        ax.plot(limits, limits, **DASHED)
        ax.set(xlim=limits, ylim=limits, xlabel="Measured DTC (µs/ft)", ylabel="Predicted DTC (µs/ft)")
        bias, rmse = (table["DTC"] - table["DTC_measured"]).mean(), compute_rmse(table, ["DTC"])
        ax.set_title(f"{rock.capitalize()}: bias {bias:+.1f}, RMSE {rmse:.1f} µs/ft")
    return figure


def plot_neutron_response(scores: dict[str, float], response: pd.DataFrame) -> Figure:
    """Plot a model's RMSE, and the change in its DTC for several samples (columns) as NPHI shifts (index)."""
    figure, (bars, curves) = _create_two_panels((2, 3))
    bars.bar_label(bars.bar(list(scores), list(scores.values()), color=[GREY, BLUE]), fmt="%.2f")
    bars.set(ylabel="RMSE of DTC (µs/ft)", ylim=(0, max(10, 1.15 * max(scores.values()))), title="Error")
    curves.plot(response, color=BLUE, linewidth=1, alpha=0.7)
    curves.set(xlabel="Change in NPHI (v/v)", ylabel="Change in DTC (µs/ft)", ylim=(-25, 25))
    curves.set_title(f"ICE curves of {response.shape[1]} validation samples")
    curves.axhline(0, **DASHED)
    return figure


def plot_conditional_coverage(errors: pd.Series, width: pd.Series, rank: pd.Series, nominal: float) -> Figure:
    """Plot relative `errors` and the interval's half-`width` in order of `rank`, and the coverage by quintile."""
    figure, (ax, bars) = _create_two_panels((3, 2))
    table = 100 * pd.DataFrame({"error": errors, "width": width, "percentile": rank.rank(pct=True)})
    covered, rows = errors.abs() <= width, _decimate(table.sort_values("percentile"), 2000)
    colors = to_rgba_array([RED, GREY])[(rows["error"].abs() <= rows["width"]).astype(int)]
    ax.scatter(rows["percentile"], rows["error"], s=3, color=colors, linewidth=0)
    ax.fill_between(rows["percentile"], -rows["width"], rows["width"], color=BLUE, alpha=0.2, linewidth=0)
    ax.set(xlabel="Percentile of expected error", ylabel="Error in DTS (%)", ylim=(-60, 60))
    ax.set_title(f"Marginal coverage {covered.mean():.0%}")
    coverage = 100 * average_by_quintile(covered, rank)
    bars.bar_label(bars.bar(coverage.index, coverage, color=BLUE), fmt="%.0f", label_type="center", color="w")
    bars.axhline(nominal, **DASHED)
    bars.set(xlabel="Quintile of expected error", ylabel="Coverage (%)", ylim=(0, 100))
    bars.set_title(f"Nominal {nominal:.0f}% (dashed)")
    return figure


def plot_error_calibration(table: pd.DataFrame) -> Figure:
    """Plot expected and actual error in each quintile of the expected error, and the coverage in each well."""
    figure, (quintiles, wells) = subplots(1, 2, figsize=SIZE)
    errors = pd.DataFrame({"expected": 100 * table["expected_error"], "actual": compute_percent_error(table)})
    average_by_quintile(errors, errors["expected"]).plot.bar(ax=quintiles, rot=0, color=[GREY, BLUE])
    quintiles.set(xlabel="Quintile of expected error", ylabel="Mean relative error (%)")
    coverage = 100 * pd.DataFrame({name: is_covered(table, name) for name in SONIC}).groupby("WELL").mean()
    coverage.plot.barh(ax=wells, width=0.8, color=[BLUE, COLORS["purple"]])
    wells.axvline(90, **DASHED)
    wells.set(xlabel="Coverage of the 90% interval (%)", ylabel="", xlim=(0, 100), yinverted=True)
    wells.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return figure
