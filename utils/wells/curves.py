"""The standard curves: their names, units and physical ranges."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Curve(NamedTuple):
    """A standard curve. No rock gives a reading outside `lowest` to `highest`."""

    description: str
    unit: str
    lowest: float
    highest: float


CURVES = {
    "GR": Curve("gamma ray", "gAPI", 0.0, 2000.0),
    "RHOB": Curve("bulk density", "g/cm3", 1.0, 3.6),
    "DRHO": Curve("density correction", "g/cm3", -1.0, 1.0),
    "NPHI": Curve("neutron porosity", "v/v", -0.15, 1.0),
    "RDEP": Curve("deep resistivity", "ohm.m", 0.01, 200_000.0),
    "RMED": Curve("medium resistivity", "ohm.m", 0.01, 200_000.0),
    "RSHA": Curve("shallow resistivity", "ohm.m", 0.01, 200_000.0),
    "PEF": Curve("photoelectric factor", "b/e", 0.1, 30.0),
    "CALI": Curve("caliper", "in", 2.0, 45.0),
    "BS": Curve("bit size", "in", 2.0, 45.0),
    "DTC": Curve("compressional slowness", "us/ft", 38.0, 240.0),
    "DTS": Curve("shear slowness", "us/ft", 65.0, 1000.0),
    "TVD": Curve("true vertical depth below sea level", "m", -5000.0, 15_000.0),
}
RESISTIVITIES = ("RDEP", "RMED", "RSHA")
SONIC = ["DTC", "DTS"]
SALT_RHOB, SALT_DTC = (1.9, 2.2), (62.0, 75.0)  # around halite's 2.04 and 67: light, and yet fast


def select_standard_curves(logs: pd.DataFrame) -> pd.DataFrame:
    """Return the standard curves in `logs` as floats, or raise an error that names what is wrong with the table."""
    if not isinstance(logs, pd.DataFrame):
        raise TypeError(f"Expected a DataFrame of logs, such as well.logs, but got a {type(logs).__name__}.")
    if len(logs) and not (pd.api.types.is_numeric_dtype(logs.index) and np.isfinite(logs.index).all()):
        raise ValueError("The index must be one well's measured depths in metres, with none missing.")
    curves = logs.loc[:, logs.columns.isin(list(CURVES))]
    if curves.columns.has_duplicates:
        raise ValueError(
            f"The logs have more than one {curves.columns[curves.columns.duplicated()][0]} column."
        )
    for name, curve in curves.select_dtypes(exclude="number").items():
        if curve.notna().any() and not pd.api.types.is_numeric_dtype(curve.infer_objects()):
            raise ValueError(f"{name} holds text, not numbers. wells.read() converts a file's curves.")
    return curves.astype(float)


def flag_impossible_values(logs: pd.DataFrame) -> pd.DataFrame:
    """Return True where a standard curve is outside its physical range. NaN gives False.

    >>> flag_impossible_values(pd.DataFrame({"RHOB": [2.4, 0.2, np.nan]}))["RHOB"].tolist()
    [False, True, False]
    """
    limits = [CURVES.get(name, Curve("", "", -np.inf, np.inf)) for name in logs.columns]
    values = logs.to_numpy(dtype=float)
    is_low, is_high = (
        values < [curve.lowest for curve in limits],
        values > [curve.highest for curve in limits],
    )
    return pd.DataFrame(is_low | is_high, logs.index, logs.columns)


def mask_impossible_values(logs: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of `logs` with NaN for each value outside its physical range."""
    return logs.mask(flag_impossible_values(logs))


def label(name: str) -> str:
    """Return the axis label of curve `name`, with its unit.

    >>> label("DTC")
    'DTC (µs/ft)'
    """
    if name not in CURVES:
        return name
    unit = CURVES[name].unit.replace("us/", "µs/").replace("cm3", "cm³").replace("ohm.m", "ohm·m")
    return f"{name} ({unit})"
