"""A field of wells simulated from a seed, with ground truth for every reading."""

from functools import partial

import numpy as np
import pandas as pd

from utils.wells import defects
from utils.wells.curves import CURVES
from utils.wells.rock_physics import density_porosity
from utils.wells.simulated import geology, properties, tools
from utils.wells.well import Field, LazyWells, Well

ROW_COUNT, STEP_METRES = 5200, 0.1524
AIR_GAP = 30.0  # m from the drill floor down to sea level
RARE_ROCK = [(top, geology.GAS_FIELD) for top in (1050, 1300, 1150, 2100)] + [
    (top, geology.SALT_BASIN) for top in (1500, 2000)
]


def simulated_field(seed: int = 0) -> Field:
    """Simulate 22 wells, in the same roles as the real ones.

    Each well's `extras` hold `LITHOLOGY`, `FORMATION`, the labels of bad data (`FAULT` and `FAULT_CURVE`, "" for good
    data), and the book's other inputs: `DCAL`, `DPHI` and `RLA0` to `RLA5`. The `rare_rock` wells have no shear log,
    and keep its true value as `DTS_UNLOGGED`.

    Parameters
    ----------
    seed : int
        The same seed gives the same wells.

    Returns
    -------
    Field

    Examples
    --------
    >>> simulated_field()
    <Field of simulated wells: 8 training, 2 blind, 4 washout, 2 other_basin, 6 rare_rock>
    """
    training = [(top, 0.012) for top in (2100, 1450, 2650, 1800, 2950, 2350, 1600, 2500)]
    blind = [(1950, 0.012), (2550, 0.012)]
    washout = [(2200, 0.1), (1700, 0.09), (2700, 0.04), (2400, 0.13)]
    other_basin = [(4200, 0.012), (4500, 0.012)]
    wells = [
        simulate_well(f"Simulated {number}", top, caving, seed=(seed, number))
        for number, (top, caving) in enumerate(training + blind + washout + other_basin, start=1)
    ]
    thinned = [_thin_logs(well) for well in wells[14:]]
    rare_rock = LazyWells(len(RARE_ROCK), partial(_simulate_rare_rock, seed, len(wells) + 1))
    return Field(wells[:8], wells[8:10], wells[10:14], thinned, simulated=True, rare_rock=rare_rock)


def simulate_well(
    name: str,
    top: float,
    caving: float,
    seed: int | tuple[int, int],
    rows: int = ROW_COUNT,
    column: list[geology.Formation] = geology.COLUMN,
) -> Well:
    """Simulate a well logged from `top` metres down, with about a fraction `caving` of its length washed out."""
    rng = np.random.default_rng(seed)
    depth = np.round(top + STEP_METRES * np.arange(rows), 4)
    vertical = depth[0] - AIR_GAP + (depth - depth[0]) * np.cos(np.radians(rng.uniform(0, 20)))
    # Uplift and overpressure leave rock more or less compacted than its present depth suggests.
    burial = vertical + rng.normal(0, 140) + 70 * geology.sample_smooth_noise(depth, 60.0, rng)

    rock = geology.deposit_rock(depth, burial, column, rng)
    hole = tools.drill_hole(rock, depth, caving, rng)
    recorded = tools.measure_logs(properties.compute_true_logs(rock, depth, rng), rock, hole, depth, rng)
    recorded = recorded.assign(TVD=vertical).join(rock[["LITHOLOGY", "FORMATION"]])
    recorded.index = pd.Index(depth, name="DEPTH")
    recorded.loc[: top + rng.uniform(5, 25), "DTS"] = np.nan  # the shear tool starts lower

    logs, truth = defects.inject(recorded[list(CURVES)], seed=int(rng.integers(2**31)))
    extras = recorded.drop(columns=list(CURVES)).join(truth)
    extras["DCAL"], extras["DPHI"] = logs["CALI"] - logs["BS"], density_porosity(logs["RHOB"])
    is_washed_out = (extras["DCAL"] > tools.BAD_HOLE_INCHES) & (extras["FAULT"] == "")
    extras.loc[is_washed_out, ["FAULT", "FAULT_CURVE"]] = "bad hole", "CALI"
    return Well(name, logs, extras, report="Simulated from a seed: nothing was read or converted.")


def _simulate_rare_rock(seed: int, first_number: int) -> list[Well]:
    wells = [
        simulate_well(f"Simulated {number}", top, caving=0.012, seed=(seed, number), column=column)
        for number, (top, column) in enumerate(RARE_ROCK, start=first_number)
    ]
    return [
        Well(
            well.name,
            well.logs.drop(columns="DTS"),
            well.extras.assign(DTS_UNLOGGED=well.logs["DTS"]),
            well.report,
        )
        for well in wells
    ]


def _thin_logs(well: Well) -> Well:
    """Keep every third sample of fewer curves, like the real wells from another basin."""
    logs = well.logs.drop(columns=["PEF", "BS", "DRHO", "RMED", "TVD"])
    return Well(well.name, logs.iloc[::3], well.extras.iloc[::3], well.report)
