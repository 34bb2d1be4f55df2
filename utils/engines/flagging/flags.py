"""Flag bad log data, with a reason, and leave rare rock alone."""

from functools import cache, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.engines.flagging.casing import score_casing_arrivals
from utils.engines.flagging.flat_runs import detect_dead_curve, score_straight_lines, score_stuck_values
from utils.engines.flagging.jumps import MIN_JUMP, score_jumps
from utils.engines.flagging.traces import Curves, Trace, extract_curves
from utils.engines.flagging.washout_features import score_washout
from utils.wells.curves import CURVES, SONIC, flag_impossible_values, select_standard_curves
from utils.wells.depth import average_windows
from utils.wells.hole import infer_bit_size
from utils.wells.rock_physics import impossible_shear

# If a reading has two of these, the first is reported.
FAULTS = (
    "impossible value", "casing arrival", "stuck value", "straight-line fill", "spike", "cycle skip", "bad hole",
)  # fmt: skip
IMPOSSIBLE_SEVERITY, DEAD_SEVERITY = 3.0, 2.0
SHALLOW_CURVES, DENSITY_CURVES = ("RHOB", "NPHI", "PEF", "RSHA"), ("RHOB", "PEF")
WASHOUT_IN, ROUGH_HOLE_IN = 2.5, 0.9  # over the bit size
RUGOSITY_IN, RUGOSITY_M = 0.15, 2.0  # the caliper's mean deviation from its moving average
MAX_CORRECTION = 0.15  # g/cm3
DEAD_ATOL = {name: jump / 50 for name, jump in MIN_JUMP.items()} | {"CALI": 1e-3, "DRHO": 1e-5}


def flag_bad_data(logs: pd.DataFrame) -> pd.DataFrame:
    """Flag the depths of one well that hold bad data, with a reason. It needs no labels and no parameters.

    Parameters
    ----------
    logs : DataFrame
        Any of the standard curves, in their standard units, indexed by depth in metres: ``well.logs``.
        Other columns are ignored, missing values are never flagged, and the table is not modified.

    Returns
    -------
    DataFrame
        On the same index: ``score``, from 0 to 1, higher for worse; ``flag``, true where the score is over
        0.5; and ``reason``, such as ``"DTC: cycle skip; RHOB, NPHI: bad hole"``, or ``""`` with no flag.

    Examples
    --------
    >>> logs = pd.DataFrame({"GR": [61.0, 63, 62, 64, 190, 65, 63, 62, 64, 63]}, index=0.25 * np.arange(10))
    >>> flag_bad_data(logs).query("flag")["reason"].to_dict()
    {1.0: 'GR: spike'}
    """
    return compute_flags(logs)[0]


def untrusted_curves(logs: pd.DataFrame) -> pd.DataFrame:
    """Mark each reading that `flag_bad_data` names in a reason.

    Parameters
    ----------
    logs : DataFrame
        As for `flag_bad_data`.

    Returns
    -------
    DataFrame
        Boolean, in the shape of `logs`. Masking with it keeps far more than dropping every flagged depth.

    Examples
    --------
    >>> logs = pd.DataFrame({"GR": [60.0, 64], "RHOB": [2.4, 1.9], "CALI": [8.6, 14], "BS": 8.5})
    >>> untrusted_curves(logs).iloc[1].to_dict()
    {'GR': False, 'RHOB': True, 'CALI': False, 'BS': False}
    """
    return compute_flags(logs)[1]


def compute_flags(logs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the results of `flag_bad_data` and `untrusted_curves` from one pass."""
    standard = select_standard_curves(logs)
    if not (names := list(standard.columns)):
        raise ValueError(
            f"No column is a standard curve ({', '.join(CURVES)}). wells.read standardises names and units."
        )
    order = np.argsort(standard.index.to_numpy(dtype=float), kind="stable")
    curves = extract_curves(standard := standard.iloc[order])
    worst, codes = np.zeros(len(logs)), np.full((len(names), len(logs)), len(FAULTS), dtype=np.int8)
    for defect, name, severity in _score_defects(dict(curves), flag_impossible_values(standard)):
        severity = np.where(np.isnan(curves[name]), 0, severity)
        worst, curve_codes = np.fmax(worst, severity), codes[names.index(name)]
        curve_codes[(severity > 1) & (curve_codes > FAULTS.index(defect))] = FAULTS.index(defect)
    inverse = np.argsort(order, kind="stable")
    worst, codes = worst[inverse], codes.T[inverse]
    flags = {"score": worst / (1 + worst), "flag": worst > 1, "reason": _format_reasons(codes, names)}
    untrusted = pd.DataFrame(codes < len(FAULTS), index=logs.index, columns=standard.columns)
    return pd.DataFrame(flags, index=logs.index), untrusted.reindex(columns=logs.columns, fill_value=False)


def _score_defects(curves: Curves, impossible: pd.DataFrame) -> list[tuple[str, str, NDArray]]:
    """Return each defect, curve and severity by row, over 1 at a defect. Each check masks `curves` for the next."""
    findings, names = [], list(impossible.columns)
    get_trace = {name: cache(partial(Trace, curves, name)) for name in names}

    def add_defect(defect: str, severities: dict[str, NDArray], should_mask: bool = True) -> None:
        for name, severity in severities.items():
            if name in names and severity.any():
                findings.append((defect, name, severity))
                if should_mask:
                    curves[name] = np.where(severity > 1, np.nan, curves[name])
                    get_trace[name].cache_clear()

    add_defect(
        "impossible value", dict(zip(names, IMPOSSIBLE_SEVERITY * impossible.to_numpy().T, strict=True))
    )
    checked = [name for name in names if name in MIN_JUMP]
    # Gamma rays pass through casing, only weakened.
    add_defect("casing arrival", dict.fromkeys(set(checked) - {"GR"}, score_casing_arrivals(curves)))
    dead = {name: detect_dead_curve(get_trace[name](), DEAD_ATOL[name]) for name in DEAD_ATOL.keys() & names}
    for name in checked:
        trace = get_trace[name]()
        add_defect("stuck value", {name: np.maximum(score_stuck_values(trace), DEAD_SEVERITY * dead[name])})
        add_defect("straight-line fill", {name: score_straight_lines(trace)})
    spikes, skips = score_jumps([get_trace[name]() for name in checked])
    add_defect("spike", spikes)
    add_defect("cycle skip", skips)
    is_impossible_shear = impossible_shear(pd.DataFrame({name: curves[name] for name in SONIC})).to_numpy()
    add_defect("impossible value", {"DTS": IMPOSSIBLE_SEVERITY * is_impossible_shear}, should_mask=False)
    # Curves need not share rows.
    filled = curves | {name: get_trace[name]().interpolate(curves["DEPTH"]) for name in names}
    bad_hole, dead_indicators = _score_bad_hole(filled, dead)
    add_defect("bad hole", bad_hole, should_mask=False)
    add_defect("stuck value", dead_indicators, should_mask=False)
    return findings


def _score_bad_hole(curves: Curves, dead: dict[str, NDArray]) -> tuple[dict, dict]:
    """Return the severity of bad hole by curve, and that of a dead CALI or DRHO, which is flagged instead."""
    depth, caliper, bit = curves["DEPTH"], curves["CALI"], curves["BS"]
    if (is_inferred := ~np.isnan(caliper) & np.isnan(bit)).any():
        bit = np.where(is_inferred, infer_bit_size(pd.Series(caliper, depth)), bit)
    indicators = {
        "CALI": (caliper - bit).clip(0) / WASHOUT_IN,
        "DRHO": np.abs(curves["DRHO"]) / MAX_CORRECTION,
    }
    hole, correction = (np.where(dead.get(name, False), np.nan, indicators[name]) for name in indicators)
    has_caliper, is_rough = np.isfinite(hole), hole > ROUGH_HOLE_IN / WASHOUT_IN
    if (
        is_inferred := is_inferred & has_caliper
    ).any():  # a long rough section can be mistaken for a larger bit
        deviation = np.abs(caliper - average_windows([caliper], depth, RUGOSITY_M))
        is_rough |= is_inferred & (average_windows(deviation, depth, RUGOSITY_M)[0] > RUGOSITY_IN)
    if (is_rough | ~has_caliper).any():
        evidence = score_washout(curves, is_rough, has_caliper)
        hole = np.where(~has_caliper | is_rough & (evidence > 1), np.fmax(hole, evidence), hole)
    severity = dict.fromkeys(CURVES, np.minimum(hole, 1)) | dict.fromkeys(SHALLOW_CURVES, hole)
    severity |= dict.fromkeys(DENSITY_CURVES, np.fmax(hole, correction))
    # Report a washout on the caliper where none of the curves that it affects was logged.
    is_unaffected = np.all([np.isnan(curves[name]) for name in SHALLOW_CURVES], axis=0)
    severity["CALI"] = np.where(is_unaffected, hole, severity["CALI"])
    return severity, {name: DEAD_SEVERITY * dead.get(name, 0) * (indicators[name] > 1) for name in indicators}


def _format_reasons(codes: NDArray, names: list[str]) -> NDArray:
    """Return the reason for each row of `codes`, formatting each distinct pattern once."""
    keys = np.ravel_multi_index(tuple(codes.T), [len(FAULTS) + 1] * len(names))
    _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
    reasons = [
        "; ".join(
            f"{', '.join(np.compress(pattern == code, names))}: {defect}"
            for code, defect in enumerate(FAULTS)
            if code in pattern
        )
        for pattern in codes[first_rows]
    ]
    return np.array(reasons, dtype=object)[inverse]
