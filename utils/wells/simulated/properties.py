"""Compute noise-free logs from the composition of the rock."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.wells.rock_physics import BRINE, GAS, OIL, gassmann, slowness
from utils.wells.simulated.geology import EVAPORITES, sample_multiscale_noise, sample_smooth_noise

# Sand and shale are the usual mixtures (quartz with feldspar, clay with silt), not pure minerals.
SOLIDS = pd.DataFrame(
    {
        "sand": (2.65, -0.035, 5.6, 38.0, 37.0, 38.0),
        "shale": (2.71, 0.255, 10.2, 112.0, 25.0, 9.5),
        "calcite": (2.71, 0.0, 13.8, 14.0, 68.0, 30.0),
        "organic": (1.28, 0.55, 0.3, 25.0, 6.0, 2.0),
        "halite": (2.04, -0.02, 9.5, 5.0, 24.0, 14.5),
        "anhydrite": (2.97, -0.01, 15.0, 8.0, 62.0, 33.0),
    },
    index=["density", "neutron", "absorption", "gamma", "bulk", "shear"],
)
FLUIDS = pd.DataFrame(
    {"brine": (*BRINE, 1.0), "oil": (*OIL, 0.95), "gas": (*GAS, 0.35)}, index=["density", "bulk", "neutron"]
)


def compute_true_logs(rock: pd.DataFrame, depth: NDArray, rng: np.random.Generator) -> pd.DataFrame:
    """Return GR, RHOB, NPHI, PEF, DTC and DTS, with the resistivity of the undisturbed (RT) and flushed (RXO) rock."""
    solids, porosity = rock[SOLIDS.columns], rock["porosity"]
    hydrocarbons = rock[["oil", "gas"]].mul(1 - rock["flushed"], axis=0)
    fluids = hydrocarbons.assign(brine=1 - hydrocarbons.sum(axis=1))
    solid, fluid = solids @ SOLIDS.T, fluids @ FLUIDS.T

    logs = pd.DataFrame({"RHOB": (1 - porosity) * solid["density"] + porosity * fluid["density"]})
    logs["RHOB"] += 0.015 * sample_multiscale_noise(depth, rng)  # heavy minerals and clay types vary
    logs["NPHI"] = (1 - porosity) * solid["neutron"] * (
        1 + 0.14 * sample_multiscale_noise(depth, rng)
    ) + porosity * fluid["neutron"]
    logs["PEF"] = ((1 - porosity) * solid["absorption"] + 0.5 * porosity) / logs["RHOB"]
    uranium = 1000 * rock["organic"] * (rock["FORMATION"] == "source rock")
    logs["GR"] = (solid["gamma"] + uranium) * np.exp(0.08 * sample_multiscale_noise(depth, rng))

    # No other log sees how stiff the grain contacts are, which limits how well sonic can be predicted.
    krief_exponent = 4.0 * np.exp(rng.normal(0, 0.05) + 0.08 * sample_multiscale_noise(depth, rng))
    bulk, shear = _compute_saturated_moduli(solids, fluids, porosity, krief_exponent)
    granular = 1 - rock[EVAPORITES].sum(axis=1)
    shear *= np.exp(granular * (rng.normal(0, 0.04) + 0.1 * sample_multiscale_noise(depth, rng)))
    logs["DTC"] = slowness(np.sqrt((bulk + 4 / 3 * shear) / logs["RHOB"]))
    logs["DTS"] = slowness(np.sqrt(shear / logs["RHOB"]))

    brine = 0.058 * np.exp(rng.normal(0, 0.3) + 0.2 * sample_smooth_noise(depth, 40.0, rng))  # ohm.m
    water = 1 - rock["oil"] - rock["gas"]
    cementation = 2 + 0.07 * sample_multiscale_noise(depth, rng)
    logs["RT"] = _compute_resistivity(rock, water, brine, cementation)
    logs["RXO"] = _compute_resistivity(
        rock, fluids["brine"], brine * (1 + 1.2 * rock["permeable"]), cementation
    )
    return logs


def _compute_saturated_moduli(
    solids: pd.DataFrame, fluids: pd.DataFrame, porosity: pd.Series, krief_exponent: NDArray
) -> tuple[pd.Series, pd.Series]:
    """Bulk and shear moduli: Hill's average of the solids, Krief's dry frame, then Gassmann's fluid."""
    moduli = SOLIDS.loc[["bulk", "shear"]].T
    mineral = (solids @ moduli + 1 / (solids @ (1 / moduli))) / 2
    frame = ((1 - porosity) ** (krief_exponent / (1 - porosity))).clip(lower=0.06)
    # The fluids lie partly in patches, which is stiffer than a fine mixture.
    fluid_bulk = 0.4 * (fluids @ FLUIDS.loc["bulk"]) + 0.6 / (fluids @ (1 / FLUIDS.loc["bulk"]))
    return gassmann(frame * mineral["bulk"], porosity, fluid_bulk, mineral["bulk"]), frame * mineral["shear"]


def _compute_resistivity(
    rock: pd.DataFrame, water: pd.Series, brine: NDArray, cementation: NDArray
) -> pd.Series:
    """Archie's law for the pores, in parallel with conduction along clay. Organic matter insulates."""
    conductivity = rock["porosity"] ** cementation * water**2 / brine + 0.12 * rock["shale"] * water
    return np.exp(1.5 * np.sqrt(rock["organic"])) / conductivity
