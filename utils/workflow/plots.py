"""Plot a user's wells and the results of processing them."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from utils.engines.sonic.synthesizer import SonicSynthesizer
from utils.lesson.style import COLORS, subplots
from utils.wells import CURVES, Well
from utils.wells.curves import RESISTIVITIES, SONIC, label, mask_impossible_values
from utils.wells.depth import compute_moving_average, find_runs
from utils.wells.plots import Track, plot_tracks, track_axis
from utils.wells.tops import Zone
from utils.workflow.results import MODULI, Result
from utils.workflow.screening import convert_depth, get_unique_names
from utils.workflow.training import Training

LOG_TRACKS: list[Track] = ["GR", ("CALI", "BS"), RESISTIVITIES, ("RHOB", "NPHI"), "DTC", "DTS"]
MODULUS_TRACKS = ["YOUNG", "SHEAR", "POISSON", "VPVS"]
MAX_PANEL_COLUMNS = 6
# A modulus's scale spans these quantiles of its curve, and this much of their range again on either side.
SCALE_QUANTILES, SCALE_MARGIN = [0.01, 0.99], 0.2


def plot_coverage(wells: Sequence[Well]) -> Figure:
    """Plot a panel for each well, with a bar wherever each curve has readings."""
    names = [name for name in CURVES if any(name in well.logs for well in wells)]
    rows = -(-len(wells) // MAX_PANEL_COLUMNS)
    columns = -(-len(wells) // rows)
    size = (min(9, 1.5 + 2.5 * columns), 1 + 2.8 * rows)
    figure, axes = subplots(rows, columns, figsize=size, sharey=True, squeeze=False)
    unit = _get_depth_unit(wells)
    for ax, well, title in zip(axes.flat, wells, get_unique_names(wells), strict=False):
        depth = well.logs.index.to_numpy()
        for position, (name, curve) in enumerate(well.logs.reindex(columns=names).items()):
            known = depth[curve.notna()]
            starts, stops = find_runs(np.ones(len(known), bool), known)
            top, base = convert_depth(unit, [known[starts], known[stops - 1]])
            color = COLORS["vermilion" if name in SONIC else "blue"]
            ax.vlines(np.full(len(starts), position), top, base, color, linewidth=6)
        ax.set_xticks(range(len(names)), names, rotation=90)
        ax.set_xlim(-0.7, len(names) - 0.3)
        ax.set_title(_format_label(title, 24), parse_math=False)
    for ax in axes.flat[len(wells) :]:
        ax.set_visible(False)
    for ax in axes[:, 0]:
        _format_depth_axis(ax, unit)
    return figure


def plot_levels(wells: Sequence[Well], curve: str = "GR", metres: float = 60) -> Figure:
    """Overlay `curve` of every well, averaged over `metres`, to reveal a well that reads high or low."""
    figure, ax = subplots(figsize=(7, 4.2))
    unit, names = _get_depth_unit(wells), []
    for index, (well, name) in enumerate(zip(wells, get_unique_names(wells), strict=True)):
        if curve in well.logs:
            smooth = compute_moving_average(mask_impossible_values(well.logs[[curve]]), metres=metres)[curve]
            style = ["-", "--", ":"][index // len(COLORS) % 3]
            ax.plot(smooth, convert_depth(unit, smooth.index), linestyle=style)
            names.append(_format_label(name, 24).replace("$", r"\$"))
    ax.set_xlabel(f"{label(curve)}, mean over {metres:g} m")
    ax.set_xscale("log" if curve in RESISTIVITIES else "linear")
    _format_depth_axis(ax, unit)
    if names:
        figure.legend(ax.lines, names, loc="outside right upper", ncols=1 + len(names) // 20)
    else:
        ax.set_title(f"None of these wells has {curve}")
    return figure


def plot_errors(trainings: Mapping[str, Training]) -> Figure:
    """Plot each well's held-out RMSE in the three tasks, for each of the named `trainings`."""
    errors = {name: training.errors for name, training in trainings.items()}
    tested = pd.concat(errors, axis=1).dropna(how="all").index
    tasks = next(iter(errors.values())).columns
    figure, axes = subplots(1, len(tasks), figsize=(9, 1.6 + 0.26 * len(tested)), sharex=True, sharey=True)
    for ax, task in zip(axes, tasks, strict=True):
        for (name, table), marker in zip(errors.items(), cycle("osD^v")):
            ax.plot(table.loc[tested, task], range(len(tested)), marker, label=name)
        ax.set(title=task, xlabel="Held-out RMSE (µs/ft)")
        ax.grid(axis="y")
    axes[0].set_yticks(range(len(tested)), [_format_label(name, 24) for name in tested], parse_math=False)
    axes[0].set(xlim=(0, None), ylim=(max(len(tested), 1) - 0.5, -0.5))
    figure.legend(*axes[0].get_legend_handles_labels(), title="Training wells", loc="outside right center")
    if tested.empty:
        figure.suptitle("No error could be measured in these wells")
    return figure


def plot_sensitivity(model: SonicSynthesizer | None, before: pd.DataFrame, after: pd.DataFrame) -> Figure:
    """Plot two versions of the same logs, and the DTC that `model` predicts from each."""
    size = (8, 4)
    if model:
        before, after = (logs.assign(DTC=model.predict(logs)["DTC"]) for logs in (before, after))
    if not model or np.isnan(change := (after["DTC"] - before["DTC"]).abs().mean()):
        message = "There is no synthetic DTC to compare: it needs a model, and logs to predict from"
        return _plot_message(message, size)
    title = f"The synthetic DTC moves by {change:.1f} µs/ft on average"
    tracks, versions = ["GR", "NPHI", "DTC"], {"as logged": before, "miscalibrated": after}
    return plot_tracks(before[[]], tracks, overlays=versions, scales="fit", title=title, figsize=size)


def plot_logs(
    result: Result,
    top: float | None = None,
    base: float | None = None,
    figsize: tuple[float, float] = (9, 5.2),
    tracks: Sequence[Track] = LOG_TRACKS,
    zones: Sequence[Zone] = (),
) -> Figure:
    """Plot the measured and synthetic logs from `top` to `base` in metres, tinting flagged and unfamiliar depths."""
    well, visible = result.well, result.well.logs.loc[top:base].dropna(axis=1, how="all")
    if not any(name in visible for track in tracks for name in np.atleast_1d(track)):
        tracks = list(visible.columns)
    if not tracks:
        return _plot_message(f"{_format_label(well.name)} has no readings at these depths", figsize)
    return plot_tracks(
        well.logs,
        tracks,
        top=top,
        base=base,
        shade=_get_shading(result, result.unfamiliar),
        overlays={"synthetic": result.synthetic},
        tops={_format_label(zone.name, 40): zone.top for zone in zones},
        depth_unit=_get_depth_unit([well]),
        title=_format_label(well.name),
        figsize=figsize,
    )


def plot_moduli(
    result: Result,
    top: float | None = None,
    base: float | None = None,
    figsize: tuple[float, float] = (9, 5.2),
    zones: Sequence[Zone] = (),
) -> Figure:
    """Plot the moduli: black where both sonic logs were measured, and elsewhere in colour with an interval."""
    known, title = result.depths_with_moduli, _format_label(result.well.name)
    if len(known := known[known.slice_indexer(top, base)]) < 2:
        message = f"{title} has no moduli here: they need both sonic logs, measured or synthetic"
        return _plot_message(message, figsize)
    top, base = known[0] if top is None else top, known[-1] if base is None else base
    moduli = result.moduli.loc[top:base]
    names = [name for name in MODULUS_TRACKS if moduli[name].notna().any()]
    synthetic = moduli[["DTC_source", "DTS_source"]].eq("synthetic").any(axis=1)
    unfamiliar = result.unfamiliar & synthetic.reindex(result.flags.index, fill_value=False)
    figure = plot_tracks(
        moduli[names].mask(synthetic, axis=0),
        names,
        top=top,
        base=base,
        shade=_get_shading(result, unfamiliar),
        overlays={"synthetic": moduli.where(synthetic, axis=0)} if synthetic.any() else {},
        scales={name: _compute_limits(moduli[name], 0.5 if name == "POISSON" else np.inf) for name in names},
        tops={_format_label(zone.name, 40): zone.top for zone in zones},
        depth_unit=_get_depth_unit([result.well]),
        title=title,
        figsize=figsize,
    )
    for name in names:
        unit, description = MODULI[name]
        track_axis(figure, name).set_xlabel(f"{description} ({unit})" if unit else description)
    return figure


def _compute_limits(curve: pd.Series, upper_bound: float) -> tuple[float, float]:
    """Return round axis limits that ignore the spikes of `curve`.

    >>> _compute_limits(pd.Series([1.6, 2.2] * 100 + [20.0]), upper_bound=np.inf)
    (1.4, 2.4)
    """
    low, high = curve.quantile(SCALE_QUANTILES)
    span = max(high - low, 0.1 * high, 0.01)
    step = 2 * 10 ** np.floor(np.log10(span / 2))  # even, so that the middle tick is round too
    ends = np.floor((low - SCALE_MARGIN * span) / step), np.ceil((high + SCALE_MARGIN * span) / step)
    left, right = np.clip(step * np.array(ends), 0, upper_bound).round(6).tolist()
    return left, right


def _get_shading(result: Result, unfamiliar: pd.Series) -> dict[str, pd.Series]:
    flagged = result.flags["flag"]
    return {"flagged": flagged} | ({"unfamiliar rock": unfamiliar & ~flagged} if unfamiliar.any() else {})


def _plot_message(message: str, figsize: tuple[float, float]) -> Figure:
    figure = Figure(figsize=(figsize[0], 0.6))
    figure.add_subplot().set_axis_off()  # a notebook does not show a figure that has no axes
    figure.text(0.5, 0.5, message, ha="center", va="center", parse_math=False)
    return figure


def _get_depth_unit(wells: Sequence[Well]) -> Literal["m", "ft"]:
    return "ft" if all(well.depth_unit == "ft" for well in wells) else "m"


def _format_depth_axis(ax: Axes, unit: str) -> None:
    ax.set_ylabel(f"Measured depth ({unit})")
    ax.yaxis.set_inverted(True)


def _format_label(name: str, max_length: int = 60) -> str:
    """Shorten `name`, and replace the characters that Matplotlib's font lacks."""
    name = name if len(name) <= max_length else f"{name[: max_length - 9]}...{name[-6:]}"
    return "".join(char if char.isprintable() and ord(char) < 0x460 else "?" for char in name)
