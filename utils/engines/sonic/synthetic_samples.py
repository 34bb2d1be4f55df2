"""Training samples of gas sand, chalk and coal from rock physics, since few wells have a shear log in them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from utils.engines.sonic import lithology
from utils.engines.sonic.features import BED, DTC, GR_OFFSET, NPHI, PEF, POINT, RDEP, RHOB, RMED, TVD, WINDOWS
from utils.wells import rock_physics as physics
from utils.wells.rock_physics import BRINE, CALCITE, COAL, GAS

# The counts also set each lithology's sampling weight. About half of the gas sands are then discarded.
GAS_ROWS, CHALK_ROWS, COAL_ROWS = 4500, 1500, 500
# In us/ft. Slower sand has almost no frame stiffness, and Gassmann's equation diverges.
MAX_WET_SAND_DTC, MAX_GAS_SAND_DTC = 140.0, 175.0
DRY_SAND_VP_VS = 1.5  # no fluid takes a sand below this
NEUTRON_LOSS = 0.85  # the neutron porosity lost for each unit of rock volume that gas takes from brine


class SyntheticSamples(NamedTuple):
    """Features that include DTC, ln(DTS) as the target, and the index of each sample's parent training row."""

    features: NDArray
    target: NDArray
    parent: NDArray


def generate_samples(features: NDArray, rng: np.random.Generator) -> SyntheticSamples:
    """Generate all three lithologies from the training `features`, which include the measured DTC."""
    parts = [simulate(features, rng) for simulate in (simulate_gas_sand, simulate_chalk, simulate_coal)]
    result, dts, parent = map(np.concatenate, zip(*parts, strict=True))
    known = np.isfinite(result[:, DTC, POINT] + dts)
    return SyntheticSamples(result[known].astype(np.float32), dts[known], parent[known])


def simulate_gas_sand(features: NDArray, rng: np.random.Generator) -> SyntheticSamples:
    """Substitute gas into the training wells' brine sands, by Gassmann's equation."""
    porosity = physics.density_porosity(features[:, RHOB], lithology.QUARTZ_DENSITY, float(BRINE.density))
    porosity, crossover = porosity.clip(0, 0.4), lithology.compute_crossover(features)
    shale = lithology.rescale(crossover, -0.03, -physics.SHALE_NEUTRON)
    wet_sand = (shale[:, BED] < 0.25) & (porosity[:, BED] > 0.1) & (porosity[:, BED] < 0.38)
    wet_sand &= (crossover[:, BED] < 0.06) & ~(features[:, RDEP, BED] > np.log10(4))
    wet_sand &= ~(lithology.score_carbonate(features) > 0.5) & (
        features[:, DTC, BED] < np.log(MAX_WET_SAND_DTC)
    )
    parent = _sample_rows(wet_sand, GAS_ROWS, rng)
    result, porosity, shale = features[parent], porosity[parent], shale[parent]

    # The saturation in the flushed zone, which the porosity tools measure.
    saturation = rng.uniform(0.2, 0.85, (len(parent), 1))
    wet = np.exp(result[:, DTC, BED])
    wet_dts = physics.greenberg_castagna_dts(wet, shale[:, BED])
    dtc, dts, _ = physics.substitute_fluid(
        wet, wet_dts, result[:, RHOB, BED], porosity[:, BED], after=physics.mix_fluids(saturation[:, 0])
    )
    dtc[dtc > MAX_GAS_SAND_DTC] = np.nan
    sand = (1 - 2 * shale).clip(0)
    volume = porosity * sand * saturation
    result[:, RHOB] -= volume * (BRINE.density - GAS.density)
    result[:, NPHI] = (result[:, NPHI] - NEUTRON_LOSS * volume).clip(0.03)
    # By Archie's law, water saturations of 50% down to 3% raise the resistivity by 0.6 to 3 decades.
    decades = sand * (
        rng.uniform(0.6, 1.5, saturation.shape) + saturation * rng.uniform(0, 1.8, saturation.shape)
    )
    result[:, RDEP] += decades
    result[:, RMED] += decades * rng.uniform(0.5, 1, saturation.shape)
    dtc[~(lithology.score_gas(result) > 0.1)] = np.nan  # undetectable gas would be label noise
    result[:, DTC] += np.log(dtc / wet)[:, None] * (volume / volume[:, [BED]]).clip(max=1)
    return SyntheticSamples(
        result, result[:, DTC, POINT] + np.log(np.maximum(dts / dtc, DRY_SAND_VP_VS)), parent
    )


def simulate_chalk(features: NDArray, rng: np.random.Generator) -> SyntheticSamples:
    """Simulate wet carbonate from tight limestone to soft chalk, by Wyllie's time average and Archie's law."""
    parent = _sample_rows(np.ones(len(features)), CHALK_ROWS, rng)  # the parent only sets the fold and domain
    brines = np.log10(lithology.CHALK_BRINE_RESISTIVITIES)
    low, high = np.transpose([(0.01, lithology.MAX_CHALK_POROSITY), (0, 0.12), (5, 20), brines, (-900, 900)])
    porosity, shale, clean_gamma, log_brine, uplift = rng.uniform(low, high, (len(parent), 5)).T
    neutron = porosity + physics.SHALE_NEUTRON * shale
    dtc = np.log(physics.wyllie_dtc(neutron, shale, matrix=CALCITE.dtc, clay=130.0))
    resistivity = log_brine - 2 * np.log10(porosity + 0.1 * shale)
    gamma = np.log(GR_OFFSET + clean_gamma + 120 * shale)
    density = CALCITE.density - porosity * (CALCITE.density - BRINE.density)
    burial = 3200 - 6000 * porosity + uplift
    readings = np.column_stack([gamma, density, neutron, resistivity, resistivity, burial, dtc])
    result = features[parent]
    result[:, :PEF] = readings[:, :, None]
    return SyntheticSamples(result, dtc + np.log(CALCITE.dts / CALCITE.dtc), parent)


def simulate_coal(features: NDArray, rng: np.random.Generator) -> SyntheticSamples:
    """Insert coal seams of random purity and thickness into the training wells' consolidated rock."""
    parent = _sample_rows(
        (features[:, RHOB, BED] > 2.2) & np.isfinite(features[:, DTC, POINT]), COAL_ROWS, rng
    )
    result = features[parent]
    purity, metres, resistivity = rng.uniform([0.6, 0.7, 0.7], [1, 4, 2.5], (len(parent), 3)).T
    fraction = purity[:, None] * metres[:, None] / np.maximum(WINDOWS, metres[:, None])
    pure = np.tile([np.log(GR_OFFSET + 30), COAL.density, 0.58, 0, 0, 0, np.log(COAL.dtc)], (len(parent), 1))
    pure[:, RDEP], pure[:, RMED], pure[:, TVD] = resistivity, resistivity, result[:, TVD, POINT]
    result[:, :PEF] += fraction[:, None] * (pure[:, :, None] - result[:, :PEF])
    return SyntheticSamples(result, result[:, DTC, POINT] + np.log(COAL.dts / COAL.dtc), parent)


def _sample_rows(suitable: NDArray, count: int, rng: np.random.Generator) -> NDArray:
    """Sample `count` of the `suitable` rows, but at most 20 for each, so that a few outliers cannot dominate."""
    rows = np.flatnonzero(suitable)
    return rng.choice(rows, min(count, 20 * len(rows)))
