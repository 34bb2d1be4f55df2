"""Rule-based detection of lithologies that are rare in training wells: gas sand, carbonate, coal, evaporites."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from utils.engines.sonic.features import BED, GR, GR_OFFSET, LAYER, NPHI, RDEP, RHOB, Samples
from utils.wells.rock_physics import ANHYDRITE, CALCITE, HALITE, density_porosity, wyllie_dtc

QUARTZ_DENSITY = 2.65
# Ranges of log density in g/cm3, allowing for calibration and impurities.
SALT_DENSITIES, ANHYDRITE_DENSITIES = (1.97, 2.2), (2.82, 3.05)
# Salt reads lighter where the mud has dissolved it, and heavier where it is streaked with anhydrite.
IMPURE_SALT_DENSITIES = (1.5, 2.3)
# In ohm.m. Evaporites have no pores, but a tool in a large hole full of salty mud can read as low as this.
MIN_RESISTIVITY = 20.0
MAX_CHALK_POROSITY, MAX_CHALK_GR, CHALK_BRINE_RESISTIVITIES = 0.34, 35.0, (0.02, 0.15)


def rescale(values: NDArray, start: float, end: float) -> NDArray:
    """Map `start` to 0 and `end` to 1 linearly, and clip to that range.

    >>> rescale(np.array([0.0, 1.5, 9.0]), start=2, end=1).tolist()
    [1.0, 0.5, 0.0]
    """
    return np.clip((values - start) / (end - start), 0, 1)


def compute_crossover(features: NDArray) -> NDArray:
    """Return density minus neutron porosity: positive in gas, about -0.03 in limestone, and lower in shale."""
    return density_porosity(features[:, RHOB], matrix=QUARTZ_DENSITY) - features[:, NPHI]


def score_gas(features: NDArray) -> NDArray:
    """Score from 0 to 1 by crossover and resistivity. The neutron term excludes coal and washouts."""
    bed = features[:, :, BED]
    resistive = np.nan_to_num(rescale(bed[:, RDEP], np.log10(1.5), np.log10(6)), nan=0.7)
    return rescale(compute_crossover(bed), 0.02, 0.22) * resistive * rescale(bed[:, NPHI], 0.42, 0.3)


def score_carbonate(features: NDArray) -> NDArray:
    """Score from 0 to 1 by a low gamma ray and a slightly negative crossover."""
    bed = features[:, :, BED]
    clean = rescale(np.exp(bed[:, GR]) - GR_OFFSET, 60, 25)
    return (
        clean * rescale(compute_crossover(bed), 0.01, -0.025) * rescale(compute_crossover(bed), -0.17, -0.09)
    )


def score_coal(features: NDArray) -> NDArray:
    """Score from 0 to 1 by low density, high neutron porosity, and a resistivity above soft shale's."""
    bed = features[:, :, BED]
    resistive = rescale(bed[:, RDEP], np.log10(1.5), np.log10(4))
    return rescale(bed[:, RHOB], 2.35, 1.95) * rescale(bed[:, NPHI], 0.25, 0.35) * resistive


def score_rare_rocks(features: NDArray) -> NDArray:
    """Return the gas, carbonate and coal scores, with shape (depths, 3); NaN where their curves are missing."""
    return np.column_stack([score_gas(features), score_carbonate(features), score_coal(features)])


def estimate_chalk_dtc(features: NDArray) -> NDArray:
    """Return ln(DTC) of the softest wet chalk with each resistivity, where no porosity log rules chalk out; or NaN."""
    layer = features[:, :, LAYER]
    porosity = np.sqrt(CHALK_BRINE_RESISTIVITIES[1] / 10 ** layer[:, RDEP])  # Archie's law
    is_possible = np.isnan(layer[:, [RHOB, NPHI]]).all(axis=1) & (porosity < MAX_CHALK_POROSITY)
    is_possible &= layer[:, GR] < np.log(MAX_CHALK_GR + GR_OFFSET)
    return np.where(is_possible, np.log(wyllie_dtc(porosity, 0, matrix=CALCITE.dtc)), np.nan)


class Evaporites(NamedTuple):
    """Where salt or anhydrite is detected or possible, and the mineral's ln(DTC) and ln(DTS) as (2, depths)."""

    detected: NDArray
    possible: NDArray
    sonic: NDArray


def detect_evaporites(samples: Samples) -> Evaporites:
    """Detect evaporites without DTC. Salt has a porous sand's density, so the neutron log is decisive."""
    bed, layer = samples.features[:, :, BED], samples.features[:, :, LAYER]
    density, gamma, neutron = bed[:, RHOB], np.exp(layer[:, GR]) - GR_OFFSET, layer[:, NPHI].clip(-0.02)
    tight = ~(bed[:, RDEP] < np.log10(MIN_RESISTIVITY))

    def has_density(lowest: float, highest: float) -> NDArray:
        return (density > lowest) & (density < highest)

    def is_near(rows: NDArray, metres: float) -> NDArray:
        return samples.smooth(np.where(np.isnan(density), np.nan, rows), metres) > 0.05

    # Gas sand can read nearly as low as salt on either gamma ray or neutron, but seldom on both.
    salt = tight & has_density(*SALT_DENSITIES) & (gamma / 40 + neutron / 0.1 < 1)
    anhydrite = tight & has_density(*ANHYDRITE_DENSITIES) & ~(gamma > 40) & ~(neutron > 0.06)
    anhydrite &= np.isfinite(gamma) | np.isfinite(neutron)
    maybe_salt = np.nan_to_num(gamma, nan=25) / 60 + np.nan_to_num(neutron, nan=0.04) / 0.12 < 1
    maybe_salt |= (gamma < 20) & (bed[:, RDEP] > np.log10(300))  # a cave in salt raises the neutron
    maybe_salt &= has_density(*IMPURE_SALT_DENSITIES) | np.isnan(density)
    # Beds within salt may be potash, which reads like gas sand, and without a neutron log salt has no clear edge.
    inner_bed = is_near(salt, 60) & (~(gamma > 40) | (bed[:, RDEP] > np.log10(100)))
    edge = is_near(maybe_salt & tight, 3) & np.isnan(neutron) & ~(gamma > 40)
    minerals = np.log([HALITE, ANHYDRITE]).T
    sonic = [
        np.interp(np.log(np.nan_to_num(density, nan=HALITE.density)), minerals[0], log)
        for log in minerals[1:]
    ]
    detected = salt | anhydrite
    return Evaporites(detected, detected | tight & (maybe_salt | inner_bed | edge), np.array(sonic))
