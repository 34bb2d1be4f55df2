"""The figures of Start here: an annotated log plot, and neutron-density crossplots by lithology."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from utils.lesson import COLORS, subplots
from utils.wells import Well
from utils.wells.depth import find_runs
from utils.wells.plots import Track, crossplot, plot_tracks

INTERVAL_METRES = 200
ROCK_COLORS = {"coal": "black", "shale": "green", "sandstone": "orange", "limestone": "sky"}
CURVE_NAMES = ["GR", "CALI", "BS", "RDEP", "RHOB", "NPHI", "DTC", "DTS"]
TRACKS: list[Track] = ["GR", "CALI", "RDEP", ("RHOB", "NPHI"), "DTC", "LITHOLOGY"]
SCALES = {"GR": (0, 150), "CALI": (6, 16), "RHOB": (1.95, 2.95), "NPHI": (0.45, -0.15), "DTC": (140, 40)}


def find_varied_interval(wells: list[Well]) -> tuple[Well, int]:
    """Return the well and top of the fully logged interval with the most even mix of the four common rocks."""
    lithologies = {well: well.lithology for well in wells}

    def measure_variety(interval: tuple[Well, int]) -> float:
        well, top = interval
        depths = well.logs.loc[top : top + INTERVAL_METRES].reindex(columns=CURVE_NAMES).dropna().index
        counts = lithologies[well].loc[depths].value_counts().reindex(ROCK_COLORS, fill_value=0)
        return float(np.log1p(counts).sum())

    return max(((well, top) for well in wells for top in list_interval_tops(well)), key=measure_variety)


def list_interval_tops(well: Well) -> list[int]:
    """Return the multiples of 50 m that have `INTERVAL_METRES` of sonic log below them."""
    depths = well.logs.dropna(subset="DTC").index
    return [
        int(top) for top in np.unique(depths // 50 * 50) if depths[0] <= top <= depths[-1] - INTERVAL_METRES
    ]


def plot_annotated_logs(well: Well, top: float) -> Figure:
    """Plot the basic logs on their conventional scales, and label the thickest bed of each common rock."""
    base, marks = top + INTERVAL_METRES, {}
    lithology = well.lithology.loc[top:base]
    for name in ROCK_COLORS:
        starts, stops = find_runs(lithology == name, lithology.index)
        if len(starts):
            thickest = np.argmax(stops - starts)
            marks[name] = (lithology.index[starts[thickest]], lithology.index[stops[thickest] - 1])
    simplified = replace(well, extras=lithology.where(lithology.isin(ROCK_COLORS)).to_frame())
    return plot_tracks(simplified, TRACKS, top=top, base=base, marks=marks, scales=SCALES, figsize=(10, 6.2))


def plot_lithology_crossplots(fields: dict[str, list[Well]]) -> Figure:
    """Plot neutron against density for up to 500 samples of each rock, with a panel for each of `fields`."""
    figure, axes = subplots(1, len(fields), figsize=(9.5, 4.2), sharex=True, sharey=True, squeeze=False)
    for ax, (title, wells) in zip(axes[0], fields.items(), strict=True):
        table = pd.concat(
            well.logs.reindex(columns=["NPHI", "RHOB"]).assign(rock=well.lithology) for well in wells
        )
        for name, color in ROCK_COLORS.items():
            sample = table[table["rock"] == name].dropna().sample(frac=1, random_state=0).iloc[:500]
            crossplot(ax, sample, "NPHI", "RHOB", color=COLORS[color], label=name, alpha=0.7)
        ax.set(title=title, xlim=(-0.1, 0.8))
    figure.legend(axes[0, 0].collections[-4:], ROCK_COLORS, loc="outside right center", markerscale=2.5)
    return figure
