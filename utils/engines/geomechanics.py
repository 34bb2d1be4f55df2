"""A one-dimensional mechanical earth model: from logs to the mud window of a vertical offshore well.

Stresses and strengths are in MPa, with compression positive. docs/mud-window.md gives the source of each default.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid

from utils.engines.flagging.flags import compute_flags
from utils.engines.sonic.preprocessing import select_bad_hole_readings, select_possible_sonic
from utils.engines.sonic.synthesizer import SonicSynthesizer
from utils.wells.curves import CURVES, SONIC, mask_impossible_values, select_standard_curves
from utils.wells.depth import label_segments
from utils.wells.hole import compute_enlargement
from utils.wells.rock_physics import Values, compaction_dtc, dynamic_moduli, velocity

GRAVITY = 0.00980665  # MPa under one metre of 1 g/cm3
PPG = 8.3454  # pounds per US gallon in 1 g/cm3
MAX_LAYER_CHANGE_RATE = 0.02  # if no curve changes at more of the rows, they are a layered model, not a log
ARGUMENT_RANGES = {  # these catch feet given for metres, and ppg for g/cm3
    "water_depth": (0, 4000),
    "rig_floor": (0, 100),
    **dict.fromkeys(["brine", "pore"], (0.3, 3)),
    **dict.fromkeys(["poisson_weight", "pore_error", "leak_off_error", "anisotropy_error"], (0, 1)),
    "density_trend": (1, 3.6),
    "shale_trend": (0, 400),
    "stress_ratio": (0, 1.5),
    "anisotropy": (1, 2),
    "strength_error": (1, 10),
    **dict.fromkeys(["eaton_exponent", "leak_off_margin"], (0, 20)),
    **dict.fromkeys(["washout", "shale_gr", "smoothing"], (0, np.inf)),
}


def estimate_ucs(dtc: Values) -> Values:
    """Unconfined compressive strength in MPa from `dtc` in us/ft, by Horsrud's correlation for North Sea shale."""
    return 0.77 * velocity(dtc) ** 2.93


def estimate_friction_angle(dtc: Values) -> Values:
    """Angle of internal friction in degrees from `dtc` in us/ft, by Lal's correlation for shale."""
    return np.degrees(np.arcsin((velocity(dtc) - 1) / (velocity(dtc) + 1)))


def compute_collapse_pressure(
    sv: Values, shmax: Values, shmin: Values, pore: Values, ucs: Values, friction: Values, poisson: Values
) -> Values:
    """Mud pressure at which a vertical, impermeable wall starts to fail in shear; never below `pore`.

    Applies the Mohr-Coulomb criterion to each ordering of Kirsch's stresses at the azimuth of `shmin`.
    """
    slope = np.tan(np.radians(45 + friction / 2)) ** 2
    hoop = 3 * shmax - shmin - 2 * pore  # effective; overbalance lowers it, and is the radial stress
    axial = sv + 2 * poisson * (shmax - shmin) - pore
    overbalance = np.maximum((hoop - ucs) / (1 + slope), (axial - ucs) / slope)
    return pore + np.maximum(np.maximum(overbalance, hoop - ucs - slope * axial), 0)


def mud_window(
    logs: pd.DataFrame,
    model: SonicSynthesizer | None,
    water_depth: float | None = None,
    rig_floor: float | None = None,
    *,
    brine: float = 1.03,
    density_trend: tuple[float, float, float] = (1.9, 2.9, 3500.0),
    washout: float = 2.0,
    pore: float | pd.Series | None = None,
    shale_trend: tuple[float, float, float] = (220.0, 40.0, 2200.0),
    shale_gr: float = 60.0,
    smoothing: float = 200.0,
    eaton_exponent: float = 3.0,
    stress_ratio: float = 0.75,
    poisson_weight: float = 0.25,
    anisotropy: float = 1.05,
    leak_off_margin: float = 1.5,
    strength: Callable[[pd.Series], pd.Series | float] = estimate_ucs,
    friction: Callable[[pd.Series], pd.Series | float] = estimate_friction_angle,
    pore_error: float = 0.25,
    strength_error: float = 1.5,
    anisotropy_error: float = 0.05,
    leak_off_error: float = 0.25,
) -> pd.DataFrame:
    """Compute the collapse and fracture gradients of a vertical well. The defaults suit the North Sea.

    Parameters
    ----------
    logs : DataFrame
        One well's logs, with ``TVD`` below sea level and ``RHOB``. Readings in `untrusted_curves` are not used.
    model : SonicSynthesizer or None
        A fitted model to fill in missing sonic logs, or None to use only measured ones.
    water_depth, rig_floor : float
        Water depth, and the rig floor's height above sea level, in metres. Both are required.
    brine : float
        Density of sea water and pore water, in g/cm3.
    density_trend, washout : tuple, float
        The trend replaces a density that is missing, untrusted or in hole `washout` inches over gauge. It is the
        sea-bed density and the limit at depth, in g/cm3, and the e-folding depth in metres.
    pore : float or Series, optional
        Known pore pressure in g/cm3. A Series is interpolated in measured depth. The default is Eaton's method.
    shale_trend, shale_gr, smoothing, eaton_exponent : tuple, float, float, float
        For Eaton's method: the normal compaction trend of DTC in us/ft, in the form of `density_trend`; the GR in
        gAPI above which rock is shale; the averaging length in metres; and the exponent.
    stress_ratio, poisson_weight : float
        Effective Shmin over effective Sv is `stress_ratio`, moved by `poisson_weight` toward ν / (1 − ν).
        A weight of 1 gives the uniaxial-strain equation.
    anisotropy, leak_off_margin : float
        SHmax / Shmin; and leak-off pressure minus Shmin, in MPa.
    strength, friction : callable
        UCS in MPa and friction angle in degrees, as functions of DTC in us/ft.
    pore_error, strength_error, anisotropy_error, leak_off_error : float
        Half-widths of 90% intervals. The first and last are in g/cm3, and `strength_error` is a factor.

    Returns
    -------
    DataFrame
        On the index of `logs`, as equivalent mud weights in g/cm3 from the rig floor: ``OVERBURDEN``, ``PORE``,
        ``COLLAPSE`` (at least ``PORE``) and ``FRACTURE`` (predicted leak-off), the last two with 90% intervals,
        ``_low`` and ``_high``. NaN where data is missing. ``Record.cap_window`` applies the measured shoe tests.

    Examples
    --------
    >>> rock = {"TVD": [1975.0], "GR": 90.0, "RHOB": 2.35, "DTC": 110.0, "DTS": 240.0}
    >>> window = mud_window(pd.DataFrame(rock, index=[2000.0]), None, water_depth=120, rig_floor=25)
    >>> window.iloc[0, :4].round(2).to_dict()
    {'OVERBURDEN': 2.03, 'PORE': 1.02, 'COLLAPSE': 1.26, 'FRACTURE': 1.81}
    """
    _validate_arguments(locals())
    assert water_depth is not None and rig_floor is not None
    logs = select_standard_curves(logs).reindex(columns=list(CURVES))
    index, order = logs.index, np.argsort(logs.index, kind="stable")
    has_density = mask_impossible_values(logs[["RHOB"]].iloc[order])["RHOB"].notna()
    logs, bad_hole = _mask_untrusted(logs.iloc[order])
    _validate_curves(logs, water_depth, needs_sonic=model is None)
    is_shale = logs["GR"] > shale_gr
    if pore is None and not is_shale.any():
        raise ValueError(
            f"The logs have no GR that is usable and over {shale_gr:g} gAPI, and Eaton's method needs shale. "
            "Lower shale_gr, or give the pore pressure as pore=."
        )

    burial = (logs["TVD"] - water_depth).where(logs["TVD"] > water_depth)
    unit_pressure = GRAVITY * (burial + water_depth + rig_floor)  # MPa at each depth for 1 g/cm3 of mud
    density = logs["RHOB"].mask(compute_enlargement(logs) > washout)
    sv = GRAVITY * (brine * water_depth + _integrate_density(density, burial, density_trend))
    sv = sv.where(has_density)
    hydrostatic = GRAVITY * brine * logs["TVD"].where(sv.notna())

    def compute_pore_pressure(dtc: pd.Series) -> pd.Series:
        if pore is None:
            ratio = (compaction_dtc(burial, *shale_trend) / dtc).where(is_shale)
            ratio = _smooth_over_shale(ratio, smoothing).clip(upper=1)  # fast shale is cemented, not depleted
            return sv - (sv - hydrostatic) * ratio**eaton_exponent
        gradient = pore
        if isinstance(pore, pd.Series):
            points = pore.dropna().sort_index()
            gradient = np.interp(logs.index, points.index, points, left=np.nan, right=np.nan)
        return (gradient * unit_pressure).where(gradient * unit_pressure <= sv)

    (dtc, poisson), *sonic_bounds = _get_sonic_inputs(logs, model, bad_hole)
    pressure = compute_pore_pressure(dtc)

    def compute_limits(
        dtc: pd.Series = dtc,
        poisson: pd.Series = poisson,
        pressure: pd.Series = pressure,
        ucs_factor: float = 1,
        shmin_shift: float = 0,
        anisotropy_shift: float = 0,
    ) -> pd.DataFrame:
        ratio = stress_ratio + poisson_weight * (poisson / (1 - poisson) - stress_ratio)
        shmin = pressure + ratio * (sv - pressure) + shmin_shift * unit_pressure
        shmax, ucs = max(anisotropy + anisotropy_shift, 1) * shmin, ucs_factor * strength(dtc)
        collapse = compute_collapse_pressure(sv, shmax, shmin, pressure, ucs, friction(dtc), poisson)
        return pd.DataFrame({"COLLAPSE": collapse, "FRACTURE": shmin + leak_off_margin})

    central, min_pressure = compute_limits(), np.minimum(hydrostatic, pressure)
    window = pd.DataFrame({"OVERBURDEN": sv, "PORE": pressure, **central})
    for sign, suffix, sonic in zip((-1, 1), ("_low", "_high"), sonic_bounds, strict=True):
        shifted_pressure = (pressure + sign * pore_error * unit_pressure).clip(min_pressure, sv)
        scenarios = [
            compute_limits(*sonic, compute_pore_pressure(sonic[0])),
            # leak_off_error, the scatter of the tests, already includes the pore pressure's error.
            compute_limits(pressure=shifted_pressure).assign(FRACTURE=central["FRACTURE"]),
            compute_limits(ucs_factor=strength_error**-sign),
            compute_limits(shmin_shift=sign * leak_off_error),
            compute_limits(anisotropy_shift=sign * anisotropy_error),
        ]
        half_width = sum((scenario - central) ** 2 for scenario in scenarios) ** 0.5
        window[central.columns + suffix] = central + sign * half_width
    window["COLLAPSE_low"] = np.maximum(window["COLLAPSE_low"], min_pressure)
    columns = [*window.columns[:4], *(name + suffix for name in central for suffix in ("_low", "_high"))]
    return window[columns].div(unit_pressure, axis=0).iloc[np.argsort(order)].set_axis(index)


def _mask_untrusted(logs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Set flagged readings to NaN, except in a layered model, whose constant values are not stuck readings.

    The second result is that of `select_bad_hole_readings`.
    """
    curves = logs[["GR", "RHOB", *SONIC]]
    if (curves.ffill().diff().abs().gt(0).sum() / curves.count()).max() > MAX_LAYER_CHANGE_RATE:
        flags, untrusted = compute_flags(logs)
        return logs.mask(untrusted), select_bad_hole_readings(logs, flags)
    logs = mask_impossible_values(logs)
    return logs.assign(**select_possible_sonic(logs)), None


def _integrate_density(density: pd.Series, burial: pd.Series, trend: tuple[float, float, float]) -> pd.Series:
    """Integrate `density` down from the sea bed, in g/cm3 x m, using `trend` wherever it is NaN."""
    surface, deep, scale = trend
    integral = deep * burial - (deep - surface) * scale * (1 - np.exp(-burial / scale))
    residual = (density - (deep - (deep - surface) * np.exp(-burial / scale))).to_numpy()
    if (is_logged := np.isfinite(residual)).any():
        # A gap gets zero length, so that no sample is extended over unlogged rock.
        steps = np.diff(burial[is_logged]) * (np.diff(label_segments(burial.index[is_logged])) == 0)
        correction = cumulative_trapezoid(residual[is_logged], np.append(0, np.cumsum(steps)), initial=0)
        integral += np.append(0, correction)[np.cumsum(is_logged)]
    return integral


def _get_sonic_inputs(
    logs: pd.DataFrame, model: SonicSynthesizer | None, bad_hole: pd.DataFrame | None
) -> list[tuple[Values, Values]]:
    """Return (DTC, Poisson's ratio) three times: central, low and high. Both gradients rise with either."""
    poisson = dynamic_moduli(logs["DTC"], logs["DTS"], logs["RHOB"])["POISSON"]
    if model is None or poisson.notna().all():
        return 3 * [(logs["DTC"], poisson)]
    moduli = model.predict_with_moduli(logs, screened=True, bad_hole=bad_hole)[1]
    return [(moduli[f"DTC{suffix}"], moduli[f"POISSON{suffix}"]) for suffix in ("", "_low", "_high")]


def _smooth_over_shale(ratio: pd.Series, length: float) -> pd.Series:
    """Average over `length` metres, interpolate between shales, and extend by `length` past the outermost."""
    if (shale := ratio.dropna()).empty:
        return ratio
    # Unlike compute_moving_average, this spans gaps, at which the pressure would otherwise jump.
    start = shale.index.searchsorted(shale.index - length / 2)
    stop = shale.index.searchsorted(shale.index + length / 2, side="right")
    cumulative = np.append(0, np.cumsum(shale))
    mean = np.interp(ratio.index, shale.index, (cumulative[stop] - cumulative[start]) / (stop - start))
    is_near = (ratio.index >= shale.index[0] - length) & (ratio.index <= shale.index[-1] + length)
    return pd.Series(mean, ratio.index).where(is_near)


def _validate_arguments(arguments: dict) -> None:
    for name, (low, high) in ARGUMENT_RANGES.items():
        value = arguments[name][:2] if name.endswith("trend") else arguments[name]
        if name == "pore" and value is None:
            continue
        values = np.atleast_1d(value.dropna() if isinstance(value, pd.Series) else value)
        if not values.size or pd.isna(values).any():
            raise ValueError(f"{name} is required, and cannot be derived from the logs.")
        if values.dtype.kind not in "iuf" or ((values < low) | (values > high)).any():
            raise ValueError(f"{name} takes numbers from {low:g} to {high:g}. Use metres and g/cm3.")


def _validate_curves(logs: pd.DataFrame, water_depth: float, needs_sonic: bool) -> None:
    advice = {
        "TVD": "For a vertical well, pass logs.assign(TVD=logs.index - rig_floor).",
        "RHOB": "The overburden is the integral of the density log.",
    } | dict.fromkeys(SONIC * needs_sonic, "Pass a fitted SonicSynthesizer as model, to fill it in.")
    for name, text in advice.items():
        if logs[name].isna().all():
            raise ValueError(f"The logs have no {name}, or flag_bad_data rejects all of it. {text}")
    in_feet = logs["TVD"].max() > 2 * logs.index.max()
    if in_feet or not (logs["TVD"] > water_depth).any():
        cause = "far exceeds measured depth" if in_feet else f"never passes the sea bed at {water_depth:g} m"
        raise ValueError(f"TVD {cause}. It must be metres down from sea level, and the index metres of hole.")
