"""Inferring a curve's unit from its label, its values and the other curves."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.wells.curves import CURVES, SALT_DTC, SALT_RHOB, SONIC
from utils.wells.hole import BITS
from utils.wells.reading.units import DENSITY, DIAMETER, FOOT, POROSITY, SLOWNESS, UNITS, VELOCITY, Unit
from utils.wells.rock_physics import density_porosity, gardner_dtc

type Logs = Mapping[str, NDArray]

# The magnitude of most readings in any well, in the standard unit.
TYPICAL_RANGES = {
    "RHOB": (1.1, 3.3),
    "DRHO": (0.0005, 0.5),
    "NPHI": (0.01, 1.1),
    "CALI": (3.0, 38.0),
    "BS": (3.0, 38.0),
    "DTC": (42.0, 205.0),
    "DTS": (70.0, 800.0),
}
# The units that files omit or mislabel. A later group is tried only if no earlier one fits.
COMMON_UNITS = {
    **dict.fromkeys(("RHOB", "DRHO"), (DENSITY[:2],)),
    **dict.fromkeys(("CALI", "BS"), (DIAMETER[:2], DIAMETER[2:3])),
    **dict.fromkeys(("DTC", "DTS"), (SLOWNESS[:2], VELOCITY[:3])),
    "NPHI": (POROSITY,),
}
SAMPLE_SIZE = 1000
# The share of readings that must be typical to accept a unit, and to accept it against the label.
MIN_SHARE, MIN_SHARE_AGAINST_LABEL, SHARE_TOLERANCE = 0.5, 0.8, 0.1
# Ratios between a curve and its prediction from other curves. A wrong unit gives 2.5 or more.
MAX_MISFIT, MAX_MISFIT_AGAINST_LABEL, WRONG_UNIT_MISFIT, MAX_BIT_MISFIT = 1.6, 1.4, 2.2, 1.004
MIN_DIAMETER_CM = 19.0  # a 7.5 in hole
CLEAN_GR = 35.0  # gAPI
MAX_SEPARATION, MAX_CLEAN_SEPARATION = 0.45, 0.28  # neutron minus density porosity, v/v
MAX_POROSITY = 0.7  # v/v, except in coal and ooze
MIN_POROSITY, POROUS_SHARE = 0.1, 0.25  # a neutron log with this much porous rock exceeds 1%
MAX_TIGHT_INTERVAL_M = 30.0  # in a longer log even tight rock exceeds 1% somewhere
SPLICE_WINDOW, SPLICE_TOLERANCE = 10, 0.2  # readings on each side, and the error in the log of their ratio


def infer_units(
    curve: str, stated: Unit | None, values: NDArray, logs: Logs, default: Unit | None
) -> list[Unit]:
    """Return the units consistent with the evidence: one if it is conclusive, and none if no common unit fits.

    The `stated` unit is kept if the values are physically possible in it. `logs` has `DEPTH` and the curves so far.

    >>> [unit.name for unit in infer_units("RHOB", DENSITY[0], np.array([2350.0, 2410.0]), {}, None)]
    ['kg/m3']
    """
    rows = np.flatnonzero(np.isfinite(values) & (values != 0))
    if curve not in TYPICAL_RANGES or not rows.size:
        return [stated or default or UNITS[curve][0]]
    rows = rows[:: 1 + rows.size // SAMPLE_SIZE]
    values, logs = values[rows], {name: log[rows] for name, log in logs.items()}
    if curve == "NPHI" and np.mean(np.abs(values) > TYPICAL_RANGES["NPHI"][1]) < POROUS_SHARE:
        units = _infer_low_neutron_units(stated, values, logs)
    elif stated:
        units = _verify_label(curve, stated, values, logs)
    elif default and _compute_typical_share(curve, default, values) >= MIN_SHARE:
        units = _verify_label(curve, default, values, logs)[-1:]  # unlike a label, it yields to any doubt
    else:
        units = infer_unlabelled_units(curve, values, logs)
    return [default] if default and default in units else units


def infer_unlabelled_units(curve: str, values: NDArray, logs: Logs, is_velocity: bool = False) -> list[Unit]:
    """Return the common units that fit `values` and agree with `logs`."""
    if curve == "DTS" and "DTC" in logs:  # 1,500 fits m/s and us/m, but only a velocity falls as DTC rises
        is_velocity |= pd.DataFrame({0: values, 1: logs["DTC"]}).corr(min_periods=20).iloc[0, 1] < -0.6
    units = find_fitting_units(curve, values, COMMON_UNITS[curve][:: -1 if is_velocity else 1])
    if units == [DIAMETER[0]] and np.nanquantile(values, 0.1) > MIN_DIAMETER_CM:
        units.append(DIAMETER[2])
    limit = MAX_BIT_MISFIT if curve == "BS" else MAX_MISFIT
    return [unit for unit in units if _compute_misfit(curve, unit.to_standard(values), logs) < limit] or units


def find_fitting_units(
    curve: str, values: NDArray, groups: Sequence[Sequence[Unit]], min_share: float = MIN_SHARE
) -> list[Unit]:
    """Return the units in which `min_share` of `values` are typical, from the first of `groups` that has any."""
    for group in groups:
        shares = {unit: _compute_typical_share(curve, unit, values) for unit in group}
        threshold = max(min_share, max(shares.values()) - SHARE_TOLERANCE)
        if units := [unit for unit, share in shares.items() if share >= threshold]:
            return units
    return []


def _verify_label(curve: str, stated: Unit, values: NDArray, logs: Logs) -> list[Unit]:
    converted, share = stated.to_standard(values), _compute_typical_share(curve, stated, values)
    sonic_misfit = _compute_misfit(curve, converted, logs) if curve in SONIC else np.nan
    if share > MIN_SHARE and not sonic_misfit > WRONG_UNIT_MISFIT:
        return [stated]
    groups = COMMON_UNITS[curve][:: -1 if stated.inverse else 1]
    fitting = find_fitting_units(curve, values, groups, MIN_SHARE_AGAINST_LABEL)
    others = [unit for unit in fitting if unit != stated]
    misfit = {unit: _compute_misfit(curve, unit.to_standard(values), logs) for unit in [stated, *others]}
    is_contradicted = misfit[stated] > WRONG_UNIT_MISFIT
    if np.mean(is_between(converted, CURVES[curve][2:])) < MIN_SHARE:
        consistent = [unit for unit in others if not misfit[unit] > MAX_MISFIT]
        return consistent or (others if is_contradicted else []) or [stated]
    is_salt = is_between(converted, SALT_DTC) & is_between(logs.get("RHOB", converted), SALT_RHOB)
    if is_contradicted and not (curve == "DTC" and is_salt.mean() > MIN_SHARE):
        return [stated, *(unit for unit in others if misfit[unit] < MAX_MISFIT_AGAINST_LABEL)]
    # The values are barely possible in the stated unit, and typical in another.
    is_marginal = share < 1 - MIN_SHARE_AGAINST_LABEL and curve in SONIC
    return [stated, *(unit for unit in others if is_marginal and np.isnan(misfit[unit]))]


def _compute_typical_share(curve: str, unit: Unit, values: NDArray) -> float:
    typical_count = np.count_nonzero(is_between(np.abs(unit.to_standard(values)), TYPICAL_RANGES[curve]))
    return float(typical_count / (np.count_nonzero(np.abs(values) > 0) or 1))


def _compute_misfit(curve: str, values: NDArray, logs: Logs) -> float:
    """Return the ratio, at least 1, between `values` and their prediction from `logs`; NaN if there is none."""
    if curve == "BS":
        expected = BITS[np.abs(values[:, None] - BITS).argmin(axis=1)]
    elif curve == "CALI" and "BS" in logs:
        expected = logs["BS"]
    elif curve in SONIC and ((curve == "DTS" and "DTC" in logs) or "RHOB" in logs):
        has_dtc = curve == "DTS" and "DTC" in logs
        dtc = logs["DTC"] if has_dtc else np.asarray(gardner_dtc(np.clip(logs["RHOB"], 1.95, 2.8)))
        expected = dtc if curve == "DTC" else dtc * np.clip(dtc / 50, 1.8, 4)  # Vp/Vs rises in slow rock
    else:
        return np.nan
    valid = (expected > 0) & (np.abs(values) > 0)
    ratio = np.median(np.abs(values[valid] / expected[valid])) if valid.any() else np.nan
    return float(max(ratio, 1 / ratio))


def is_between(values: NDArray, limits: tuple[float, float]) -> NDArray[np.bool_]:
    """Return True where `values` lie within the closed interval `limits`."""
    return (values >= limits[0]) & (values <= limits[1])


def _estimate_porosity(logs: Logs) -> NDArray:
    """Estimate porosity from density, or else from sonic; NaN without either, or where light rock may be salt."""
    missing = np.full(len(logs["DEPTH"]), np.nan)
    density, dtc, gamma_ray = (logs.get(name, missing) for name in ("RHOB", "DTC", "GR"))
    porosity = np.where(np.isnan(density), (dtc - 60) / 150, density_porosity(density))
    is_light = is_between(density, SALT_RHOB)
    porosity[is_light & is_between(dtc, SALT_DTC)] = 0
    porosity[is_light & np.isnan(dtc) & ~(gamma_ray > CLEAN_GR)] = np.nan
    return porosity


def _infer_low_neutron_units(stated: Unit | None, values: NDArray, logs: Logs) -> list[Unit]:
    """Neutron values below about 1 are ordinary rock in v/v, or very tight rock in percent."""
    fraction, percent = POROSITY
    high_share = np.mean(np.abs(values) > TYPICAL_RANGES["NPHI"][1])
    if stated and (stated == fraction or high_share > 1 - MIN_SHARE_AGAINST_LABEL):
        return [stated]
    porosity = _estimate_porosity(logs)
    valid, median = np.isfinite(porosity), np.median(values)
    separation = np.median((values - porosity)[valid]) if valid.any() else np.nan
    if valid.any() and np.mean(porosity[valid] > MIN_POROSITY) > POROUS_SHARE:
        return [percent, fraction] if stated and separation > MAX_SEPARATION else [fraction]
    if separation > MAX_SEPARATION:
        return [percent]
    if stated:
        is_long = np.ptp(logs["DEPTH"]) > MAX_TIGHT_INTERVAL_M
        is_ambiguous = is_long and 0 < median < MAX_POROSITY and values.max() < 1
        return [percent, fraction] if is_ambiguous else [percent]
    is_clean = "GR" in logs and np.mean(logs["GR"] < CLEAN_GR) > MIN_SHARE
    is_high = separation > MAX_CLEAN_SEPARATION and is_clean if valid.any() else median > MAX_POROSITY
    return [fraction, percent] if is_high else [fraction]


def flag_spliced_units(curve: str, unit: Unit, values: NDArray, logs: Logs) -> NDArray[np.bool_]:
    """Return True where a log in `unit` has an interval in another unit whose values could pass as readings."""
    if unit == POROSITY[1]:
        is_small = (values > 0) & (values < MAX_POROSITY)
        if np.count_nonzero(is_small) < max(2, np.isfinite(values).sum() / 50):
            return np.zeros_like(is_small)
        porosity = _estimate_porosity(logs)[is_small]
        if np.isfinite(porosity).any():
            return is_small & (np.mean(porosity[np.isfinite(porosity)] > MIN_POROSITY) > POROUS_SHARE)
        # Tight rock grades into the rest, whereas a splice leaves no intermediate values.
        is_graded = is_between(values, (MAX_POROSITY, 3)).any() or (values < 0).any()
        return is_small & (not is_graded and bool((values > 3).any()))
    flags = np.zeros(len(values), dtype=bool)
    if unit not in SLOWNESS[:2]:
        return flags
    rows = np.flatnonzero(values > 0)
    # A splice of us/ft and us/m is a lasting step by their ratio between two adjacent readings.
    scaled = np.log(values[rows]) / -np.log(FOOT)
    tolerance, steps = SPLICE_TOLERANCE / -np.log(FOOT), np.zeros(len(rows))
    for index in 1 + np.flatnonzero(np.abs(np.abs(np.diff(scaled)) - 1) < tolerance):
        above, below = scaled[max(0, index - SPLICE_WINDOW) : index], scaled[index : index + SPLICE_WINDOW]
        step = np.median(below) - np.median(above)
        if len(above) == len(below) == SPLICE_WINDOW and abs(abs(step) - 1) < tolerance:
            steps[index] = np.sign(step)
    if steps.any():
        levels = np.cumsum(steps)
        flags[rows] = levels != (levels.min() if unit == SLOWNESS[0] else levels.max())
    return flags
