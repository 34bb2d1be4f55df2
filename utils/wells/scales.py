"""Axis limits for each log: the conventional ones, widened in round steps where readings exceed them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from utils.wells.curves import CURVES, RESISTIVITIES

Limits = tuple[float, float]


class Scale(NamedTuple):
    """A conventional scale, which widens by `step` at a time up to `maximum`."""

    low: float
    high: float
    step: float
    maximum: float = np.inf


REVERSED = {"NPHI", "DPHI", "DTC", "DTS"}
LOGARITHMIC = {*RESISTIVITIES, *(f"RLA{n}" for n in range(6))}
CONVENTIONAL = {
    "GR": Scale(0, 150, 50, maximum=300),  # to follow a hot shale further would flatten every sand
    "RHOB": Scale(1.95, 2.95, 0.3),
    "DRHO": Scale(-0.25, 0.25, 0.25),
    "PEF": Scale(0, 10, 10),
    "DTC": Scale(40, 140, 50),
    "DTS": Scale(90, 290, 50),
    **dict.fromkeys(["NPHI", "DPHI"], Scale(-0.15, 0.45, 0.18)),
    **dict.fromkeys(["CALI", "BS"], Scale(6, 16, 2)),
    **dict.fromkeys(LOGARITHMIC, Scale(np.log10(0.2), np.log10(2000), 1)),  # in decades
}
# One sample in this many may lie off either end of a conventional scale, where it is marked at the track's edge.
SAMPLES_PER_SPIKE = 1000
# Of the curves' own range: a wider interval runs off the track, and does not flatten them.
MAX_BAND_MARGIN = 0.3


def get_conventional_limits(curves: Mapping[str, Sequence[NDArray]]) -> Limits:
    """Return the left and right limits shared by `curves`, each of which has one or more versions.

    >>> get_conventional_limits({"DTC": [np.array([60.0, 120])]}), get_conventional_limits({"DTC": [np.array([160.0])]})
    ((140.0, 40.0), (190.0, 40.0))
    """
    ends = []
    for name, versions in curves.items():
        low, high, step, maximum = CONVENTIONAL[name]
        lowest, highest = _find_extent(name, versions, include_spikes=False)
        ends.append(low - step * np.ceil(np.fmax(low - lowest, 0) / step - 1e-9))
        ends.append(min(high + step * np.ceil(np.fmax(highest - high, 0) / step - 1e-9), maximum))
    return _orient_limits(next(iter(curves)), min(ends), max(ends))


def get_density_neutron_limits(density: Sequence[NDArray], neutron: Sequence[NDArray]) -> dict[str, Limits]:
    """Return limestone-compatible limits, on which the two curves overlie in water-filled limestone.

    >>> get_density_neutron_limits([np.array([1.4, 2.4])], [np.array([0.3])])
    {'RHOB': (1.35, 2.95), 'NPHI': (0.81, -0.15)}
    """
    conventional = np.array([CONVENTIONAL["RHOB"][:2], CONVENTIONAL["NPHI"][1::-1]])
    widened = np.array(
        [get_conventional_limits({"RHOB": density}), get_conventional_limits({"NPHI": neutron})]
    )
    span = conventional[:, 1:] - conventional[:, :1]
    fractions = (widened - conventional[:, :1]) / span
    limits = (conventional[:, :1] + span * [fractions[:, 0].min(), fractions[:, 1].max()]).round(6).tolist()
    return {"RHOB": tuple(limits[0]), "NPHI": tuple(limits[1])}


def fit_limits(curves: Mapping[str, Sequence[NDArray]], bands: Sequence[NDArray] = ()) -> Limits:
    """Return left and right limits fitted to `curves`, with a margin for their interval `bands`."""
    first = next(iter(curves))
    ends = np.array([_find_extent(name, versions) for name, versions in curves.items()])
    low, high = np.fmin.reduce(ends[:, 0]), np.fmax.reduce(ends[:, 1])
    if np.isnan(low):
        return get_conventional_limits({first: []}) if first in CONVENTIONAL else (0.0, 1.0)
    max_margin, (lowest, highest) = MAX_BAND_MARGIN * (high - low) or np.inf, _find_extent(first, bands)
    low, high = (
        np.fmin(low, np.maximum(lowest, low - max_margin)),
        np.fmax(high, np.minimum(highest, high + max_margin)),
    )
    if first in LOGARITHMIC:
        return _orient_limits(first, np.floor(low) - 0.1, np.ceil(high) + 0.1)
    margin = 0.06 * (high - low) or 0.5
    return _orient_limits(first, low - margin, high + margin)


def _find_extent(name: str, versions: Sequence[NDArray], include_spikes: bool = True) -> Limits:
    """Return the minimum and maximum of the physically possible values, in decades for resistivity, or NaN."""
    low = high = np.nan
    for values in versions:
        values = values[np.isfinite(values)]
        if name in CURVES:
            values = values[(values >= CURVES[name].lowest) & (values <= CURVES[name].highest)]
        if name in LOGARITHMIC:
            values = np.log10(values[values > 0])
        if values.size:
            excluded_count = 0 if include_spikes else values.size // SAMPLES_PER_SPIKE
            ordered = np.partition(values, [excluded_count, -1 - excluded_count])
            low, high = np.fmin(low, ordered[excluded_count]), np.fmax(high, ordered[-1 - excluded_count])
    return low, high


def _orient_limits(name: str, low: float, high: float) -> Limits:
    low, high = (float(f"{10**end if name in LOGARITHMIC else end:.12g}") for end in (low, high))
    return (high, low) if name in REVERSED else (low, high)
