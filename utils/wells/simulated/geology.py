"""What the rock is made of at each depth: formations, beds within them, and the fluid in the pores."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

# Fractions of the solid (shale, calcite, organic matter; the rest is sand), and a bed's median thickness in m.
BEDS = {
    "shale": (0.88, 0.03, 0.00, 7.0),
    "hot shale": (0.84, 0.02, 0.11, 8.0),
    "sandstone/shale": (0.48, 0.03, 0.00, 3.5),
    "sandstone": (0.10, 0.02, 0.00, 5.0),
    "marl": (0.45, 0.48, 0.00, 4.0),
    "chalk": (0.06, 0.93, 0.00, 7.0),
    "limestone": (0.12, 0.80, 0.00, 0.7),
    "coal": (0.12, 0.00, 0.88, 1.1),
    "halite": (0.0, 0.0, 0.0, 25.0),
    "anhydrite": (0.0, 0.0, 0.0, 4.0),
}
# These beds are their own mineral, with a trace of whatever else was laid down.
EVAPORITES = ["halite", "anhydrite"]
# The share of hydrocarbons that mud filtrate sweeps from the rock beside the hole. A tall gas column soon flows back.
FLUSHED, FLUSHED_OF_GAS = 0.55, 0.1


class Formation(NamedTuple):
    """A formation's fraction of the logged interval, and the sampling weight of each kind of bed in it."""

    name: str
    fraction: float
    weights: dict[str, int]


COLUMN = [
    Formation("upper mudstone", 0.20, {"shale": 12, "sandstone/shale": 3, "limestone": 3}),
    Formation("turbidites", 0.13, {"sandstone": 5, "sandstone/shale": 4, "shale": 4}),
    Formation("chalk", 0.11, {"chalk": 6, "marl": 4, "limestone": 2}),
    Formation("middle mudstone", 0.17, {"shale": 9, "marl": 2, "limestone": 3}),
    Formation("source rock", 0.04, {"hot shale": 6, "shale": 1}),
    Formation("reservoir", 0.13, {"sandstone": 10, "sandstone/shale": 3, "limestone": 2}),
    Formation("coal measures", 0.12, {"sandstone": 3, "sandstone/shale": 4, "shale": 2, "coal": 4}),
    Formation("lower mudstone", 0.10, {"shale": 6, "sandstone/shale": 4, "limestone": 1}),
]
GAS_FIELD = [
    COLUMN[0]._replace(fraction=0.3),
    COLUMN[3],
    Formation("reservoir", 0.25, {"sandstone": 10, "sandstone/shale": 2, "limestone": 1}),
    COLUMN[6]._replace(fraction=0.28),
]
SALT_BASIN = [
    COLUMN[0],
    Formation("chalk", 0.3, {"chalk": 8, "marl": 1, "limestone": 1}),
    COLUMN[3],
    Formation("evaporites", 0.3, {"halite": 5, "anhydrite": 5, "marl": 1}),
]


def sample_smooth_noise(depth: NDArray, metres: float, rng: np.random.Generator) -> NDArray:
    """Return Gaussian-filtered noise of unit variance, with a correlation length of about `metres`."""
    samples = metres / (depth[1] - depth[0])
    noise = gaussian_filter1d(rng.standard_normal(depth.size), samples, mode="wrap")
    return noise / np.sqrt(np.mean(noise**2))


def sample_multiscale_noise(depth: NDArray, rng: np.random.Generator) -> NDArray:
    """Return noise of about unit variance at every scale from laminae to tens of metres."""
    return np.sum([sample_smooth_noise(depth, metres, rng) for metres in (0.2, 0.8, 3.0, 15.0)], axis=0) / 2


def deposit_rock(
    depth: NDArray, burial: NDArray, column: list[Formation], rng: np.random.Generator
) -> pd.DataFrame:
    """Return the solid fractions, porosity and saturations at each depth, compacted as at `burial` metres."""
    beds = _sample_beds(depth, column, rng)
    shale, calcite, organic = (beds[name].to_numpy() for name in ("shale", "calcite", "organic"))
    calcite = (calcite + 0.03 * sample_multiscale_noise(depth, rng)).clip(0, 1)
    shale = (shale + (0.03 + 0.3 * shale * (1 - shale)) * sample_multiscale_noise(depth, rng)).clip(0.01, 1)
    organic = organic * (1 + 0.35 * (1 - organic) * sample_multiscale_noise(depth, rng)).clip(0.1, None)
    solids = np.array([shale, calcite, organic, (1 - shale - calcite - organic).clip(0, 1)])
    shale, calcite, organic, sand = solids / solids.sum(axis=0)

    # Each rock loses its porosity exponentially with burial: mud fastest, sand slowest.
    cemented = np.where(beds["kind"] == "limestone", 0.35, 1.0)
    porosity = cemented * (
        shale * 0.74 * np.exp(-burial / 1700)
        + calcite * 0.55 * np.exp(-burial / 1800)
        + organic * 0.06
        + sand * 0.54 * np.exp(-burial / 3000)
    )
    porosity *= 1 - 0.7 * sand * shale  # clay fills the space between sand grains
    porosity *= np.exp(0.11 * sample_multiscale_noise(depth, rng) + 0.15 * beds["sorting"].to_numpy())

    rock = pd.DataFrame({"shale": shale, "calcite": calcite, "organic": organic, "sand": sand})
    rock["porosity"] = porosity.clip(0.01, 0.45)
    rock.loc[beds["kind"].isin(EVAPORITES)] *= 0.02
    for mineral in EVAPORITES:
        rock[mineral] = 0.98 * (beds["kind"] == mineral)
    porosity, shale = rock["porosity"], rock["shale"]
    rock["permeable"] = ((0.6 - shale) / 0.5).clip(0, 1) * ((porosity - 0.05) / 0.1).clip(0, 1)
    rock["gas"], rock["oil"] = _sample_saturations(
        depth, beds["formation"], rock["permeable"].to_numpy(), rng
    )
    rock["flushed"] = FLUSHED
    if column == GAS_FIELD:
        rock["gas"], rock["oil"], rock["flushed"] = rock["gas"] + rock["oil"], 0.0, FLUSHED_OF_GAS
    return rock.assign(FORMATION=beds["formation"], LITHOLOGY=beds["kind"].replace("hot shale", "shale"))


def _sample_beds(depth: NDArray, column: list[Formation], rng: np.random.Generator) -> pd.DataFrame:
    """Return the bed at each depth, with random formation and bed thicknesses."""
    thickness_fractions = np.array([formation.fraction for formation in column]) * rng.lognormal(
        0, 0.3, len(column)
    )
    bases = depth[0] + np.ptp(depth) * np.cumsum(thickness_fractions) / thickness_fractions.sum()
    rows, top = [], depth[0]
    for formation, base in zip(column, bases, strict=True):
        kinds = np.repeat(list(formation.weights), list(formation.weights.values()))
        while top < base:
            kind = str(rng.choice(kinds))
            *fractions, median_thickness = BEDS[kind]
            thickness = median_thickness * rng.lognormal(0, 0.6)
            rows.append(
                (top, thickness, formation.name, kind, *fractions, rng.normal(), rng.normal(0.08, 0.2))
            )
            top += thickness
    columns = ["top", "thickness", "formation", "kind", "shale", "calcite", "organic", "sorting", "grading"]
    table = pd.DataFrame(rows, columns=columns)
    # No two beds of a kind are alike: some are siltier, some part cemented, and a coal holds more or less mud.
    mud = table["organic"] * rng.uniform(-0.1, 0.5, len(table))
    table["organic"] -= mud
    table["shale"] += mud + rng.normal(0, 0.08, len(table))
    table["calcite"] += 0.3 * rng.random(len(table)) ** 6
    beds = table.iloc[np.searchsorted(table["top"], depth, side="right") - 1].reset_index(drop=True)
    height = 0.5 - (depth - beds["top"]) / beds["thickness"]
    beds["shale"] = (beds["shale"] + beds["grading"] * height).clip(0, 1)  # beds fine or coarsen upward
    return beds


def _sample_saturations(
    depth: NDArray, formation: pd.Series, permeable: NDArray, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """Return gas and oil saturations, which decline from the top of the reservoir to the water contact."""
    is_reservoir = (formation == "reservoir").to_numpy()
    if not is_reservoir.any():  # a thick bed above can pinch the reservoir out
        return np.zeros_like(depth), np.zeros_like(depth)
    top, base = depth[is_reservoir][[0, -1]]
    contact = top + rng.uniform(0.1, 0.8) * (base - top)
    gas_contact = top + rng.uniform(-0.6, 0.8) * (contact - top)
    saturation = is_reservoir * 0.85 * np.sqrt(permeable) * (1 - np.exp(-(contact - depth).clip(0) / 4))
    return saturation * (depth < gas_contact), saturation * (depth >= gas_contact)
