"""Simulate the borehole, and the response of the logging tools in it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from utils.wells.simulated.geology import sample_smooth_noise

# Each tool's vertical resolution (m), and its noise as a fraction of the reading.
RESPONSE = {
    "GR": (0.17, 0.03),
    "RHOB": (0.16, 0.003),
    "NPHI": (0.22, 0.036),
    "PEF": (0.12, 0.028),
    "DTC": (0.33, 0.003),
    "DTS": (0.36, 0.006),
}
LATEROLOG_INVESTIGATION_DEPTHS = {
    "RLA0": 0.02,
    "RLA1": 0.12,
    "RLA2": 0.25,
    "RLA3": 0.45,
    "RLA4": 0.8,
    "RLA5": 1.6,
}  # m
BAD_HOLE_INCHES = 2.0
MUD = {"RHOB": 1.2, "NPHI": 0.9, "PEF": 9.0, "resistivity": 0.15}


def drill_hole(rock: pd.DataFrame, depth: NDArray, caving: float, rng: np.random.Generator) -> pd.DataFrame:
    """Return bit size and caliper, with a fraction `caving` of the hole washed out, mainly in shale and coal."""
    bit_size = np.where(depth < depth[0] + rng.uniform(0.45, 0.7) * np.ptp(depth), 12.25, 8.5)
    strength = (sample_smooth_noise(depth, 5.0, rng) + 0.5 * sample_smooth_noise(depth, 0.7, rng)) - 1.6 * (
        rock["shale"] + rock["organic"]
    )
    weakness = np.quantile(strength, caving) - strength
    washout = (
        6.5
        * np.tanh(np.logaddexp(0, 5 * weakness + 1) / 4)
        * (1 + 0.16 * sample_smooth_noise(depth, 0.25, rng))
    )
    rugosity = (
        0.2 + 0.07 * sample_smooth_noise(depth, 6.0, rng) + 0.035 * sample_smooth_noise(depth, 0.2, rng)
    )
    mudcake = 0.35 * rock["permeable"]
    return pd.DataFrame(
        {"BS": bit_size, "CALI": bit_size + _smooth(washout + rugosity - mudcake, depth, 0.1)}
    )


def measure_logs(
    truth: pd.DataFrame, rock: pd.DataFrame, hole: pd.DataFrame, depth: NDArray, rng: np.random.Generator
) -> pd.DataFrame:
    """Return `truth` with borehole effects, vertical resolution, noise and a calibration error for the well."""
    washout = np.tanh((hole["CALI"] - hole["BS"] - 0.75 * BAD_HOLE_INCHES).clip(lower=0) / 3)
    # The fraction of mud in the pad's response. In the worst washouts the density falls as low as coal's.
    standoff = washout * (0.58 + 0.2 * sample_smooth_noise(depth, 0.3, rng)).clip(0.05, 0.95)
    apparent = truth.copy()
    for name, sensitivity in {"RHOB": 1.0, "NPHI": 0.55, "PEF": 0.7}.items():
        apparent[name] += sensitivity * standoff * (MUD[name] - truth[name])
    apparent["GR"] *= rng.lognormal(0, 0.12) * (1 - 0.15 * washout)
    apparent["NPHI"] += rng.normal(0, 0.012)
    apparent["PEF"] += rng.uniform(0.1, 1.0)  # barite in the mud
    for name in ("DTC", "DTS"):
        apparent[name] *= 1 + washout * (0.07 + 0.05 * sample_smooth_noise(depth, 0.3, rng))

    logs = hole.copy()
    for name, (metres, noise) in RESPONSE.items():
        logs[name] = _smooth(apparent[name], depth, metres) * (
            1 + noise * sample_smooth_noise(depth, 0.11, rng)
        )
    logs["DRHO"] = (
        0.24 * standoff
        + 0.005 * sample_smooth_noise(depth, 0.17, rng)
        + 0.006 * sample_smooth_noise(depth, 4.0, rng)
    )

    invasion = 0.25 * rock["permeable"] * np.exp(0.3 * sample_smooth_noise(depth, 5.0, rng))
    for name, investigation_depth in LATEROLOG_INVESTIGATION_DEPTHS.items():
        flushed = 1 - np.exp(-invasion / investigation_depth)
        mud_fraction = np.exp(-investigation_depth / (0.025 + 0.06 * washout))
        formation = np.log(flushed * truth["RXO"] + (1 - flushed) * truth["RT"])
        reading = (1 - mud_fraction) * formation + mud_fraction * np.log(MUD["resistivity"])
        logs[name] = np.exp(
            _smooth(reading, depth, 0.14 + 0.14 * investigation_depth)
            + 0.012 * sample_smooth_noise(depth, 0.11, rng)
        )
    return logs.assign(RDEP=logs["RLA5"], RMED=logs["RLA3"], RSHA=logs["RLA1"])


def _smooth(values: pd.Series, depth: NDArray, metres: float) -> NDArray:
    return gaussian_filter1d(np.asarray(values), metres / (depth[1] - depth[0]))
