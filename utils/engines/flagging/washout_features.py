"""Evidence of bad hole in logs other than the caliper."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.engines.flagging.traces import Curves, extract_curves, sort_windows
from utils.wells.curves import RESISTIVITIES, SALT_DTC, SALT_RHOB
from utils.wells.depth import average_windows, compute_median, estimate_depth_step

SMOOTHING_M, ROUGHNESS_M, BACKGROUND_M, TREND_M, TREND_SAMPLES = 3.0, 5.0, 60.0, 400.0, 101
# Feature scales are fixed, at one or two standard deviations of a typical well.
NPHI_SCALE, LOG_PEF_SCALE, RHOB_SCALE, DTC_SCALE, MAX_FEATURE = 0.07, 0.3, 0.2, 50.0, 2.0
RMED_SCALE, RSHA_SCALE = 0.2, 0.5  # decades below RDEP: the shallower reading sees more mud in any hole
DTC_PER_POROSITY = 200.0  # us/ft, in shaly rock
MIN_MEAN, MIN_VOTE, MIN_VOTE_COUNT = 0.9, 0.5, 3  # a flag needs the mean, and enough features over MIN_VOTE
RUN_TOP_WEIGHT, RUN_TOP_M, RUN_GAP_M = 0.6, 40.0, 5.0  # hole is often enlarged just below a casing shoe
ROUGHNESS_WEIGHT = 0.1
LIGHT_RHOB, MAX_RHOB_DEFICIT = 1.95, 0.3  # g/cm3
COAL_DECADES, BED_DECADES, GAS_DECADES = 0.15, 0.3, 0.8  # resistivity above its trend
COAL_PEF, BARITE_PEF, MIN_COAL_DTC, MIN_COAL_NPHI = 2.5, 5.0, 85.0, 0.3
MAX_SALT_NPHI, SALT_OHM_M, MIN_EVAPORITE_RHOB, SHOULDER_M = 0.1, 100.0, 1.8, 0.7
HOT_SHALE_GR = 150.0  # gAPI. Organic shale is light, slow and rich in hydrogen even in gauge hole


def score_washout(curves: Curves, is_rough: NDArray, has_caliper: NDArray) -> NDArray:
    """Return the severity of bad hole: over 1 where the features agree, or the density pad reads mud."""
    depth, density, deep = curves["DEPTH"], curves["RHOB"], curves["RDEP"]
    features, roughness = _compute_features(curves)
    table = np.array(list(features.values()))
    mean = np.nansum(table, axis=0) / (np.isfinite(table).sum(axis=0) + 0.5)  # shrunk where features are few
    has_votes = (mean > MIN_MEAN) & ((table > MIN_VOTE).sum(axis=0) >= MIN_VOTE_COUNT)
    resistivity = np.log10(_fill_nan(deep, _fill_nan(curves["RMED"], curves["RSHA"])))
    # Only resistivity or PEF can tell coal from mud.
    may_be_coal = (density < LIGHT_RHOB) & np.isnan(resistivity) & np.isnan(curves["PEF"])
    has_votes &= ~_dilate_mask(may_be_coal, depth, SMOOTHING_M)

    # Rock that is really this light is slow, or else salt. Coal and gas sand are resistive too.
    is_fast, is_slow = curves["DTC"] < MIN_COAL_DTC, curves["DTC"] >= MIN_COAL_DTC
    contrast = resistivity - _compute_trend(resistivity, depth)
    is_coal_or_gas = (contrast > BED_DECADES) & ~(curves["NPHI"] < MIN_COAL_NPHI) | (contrast > GAS_DECADES)
    is_evaporite = (deep > SALT_OHM_M) & (density > MIN_EVAPORITE_RHOB) & ~is_slow | _detect_salt(curves)
    is_rock = is_coal_or_gas & ~is_fast | (contrast > COAL_DECADES) & is_slow | is_evaporite
    is_implausible = (
        is_fast & ~_dilate_mask(is_slow, depth) & (density < LIGHT_RHOB) & (contrast < BED_DECADES)
    )
    background = _compute_trend(np.where(is_rough, np.nan, density), depth) if is_rough.any() else np.nan
    deficit = _fill_nan(_apply_gardner(curves["DTC"]), background) - density
    reads_mud = (deficit > MAX_RHOB_DEFICIT) & (is_rough | is_implausible & ~has_caliper)
    is_flagged = (has_votes | reads_mud) & ~_dilate_mask(is_rock, depth) & ~(curves["GR"] > HOT_SHALE_GR)

    # These terms rank but never flag.
    logged = depth[np.isfinite(density)]
    run_tops = np.append(-np.inf, logged[np.diff(logged, prepend=-np.inf) > RUN_GAP_M])
    near_top = np.exp((run_tops[np.searchsorted(run_tops, depth, side="right") - 1] - depth) / RUN_TOP_M)
    severity = np.exp(mean + RUN_TOP_WEIGHT * near_top + ROUGHNESS_WEIGHT * roughness - MIN_MEAN)
    return np.where(is_flagged & np.isfinite(density), 1 + severity, np.tanh(severity))


def compute_washout_features(logs: pd.DataFrame) -> pd.DataFrame:
    """Return seven washout features by depth: 0 is typical of this well, 1 is strong, and NaN is unknown."""
    return pd.DataFrame(_compute_features(extract_curves(logs))[0], logs.index)


def _compute_features(curves: Curves) -> tuple[Curves, NDArray]:
    """Return the features, NaN in coal and salt, and the roughness of DTS less that of GR."""
    depth = curves["DEPTH"]
    is_light_rock = _dilate_mask(_detect_coal(curves) | _detect_salt(curves), depth)
    curves = {name: np.where(is_light_rock, np.nan, values) for name, values in curves.items()}
    neutron, sonic, deficit = curves["NPHI"], curves["DTC"], _apply_gardner(curves["DTC"]) - curves["RHOB"]
    medium = _subtract_median(np.log10(curves["RDEP"] / curves["RMED"])) / RMED_SCALE
    shallow = _subtract_median(np.log10(curves["RDEP"] / curves["RSHA"])) / RSHA_SCALE
    residuals = [deficit, neutron - sonic / DTC_PER_POROSITY, curves["GR"], curves["DTS"]]
    density_roughness, neutron_roughness, *others = _compute_roughness(residuals, depth)
    bedding, shear_roughness = np.nan_to_num(others)  # thin beds roughen GR, and a rough wall does not
    features = {
        "NPHI high": (neutron - _compute_trend(neutron, depth)) / NPHI_SCALE,
        "PEF high": _subtract_median(np.log(curves["PEF"])) / LOG_PEF_SCALE,  # barite in the mud
        "RHOB low for DTC": _subtract_median(deficit) / RHOB_SCALE,
        "DTC slow": (_subtract_median(sonic) + 2 * (sonic - _compute_trend(sonic, depth))) / DTC_SCALE,
        "shallow resistivity low": (_fill_nan(medium, shallow) + _fill_nan(shallow, medium)) / 2,
        "RHOB and DTC disagree": density_roughness - bedding / 2,
        "NPHI and DTC disagree": neutron_roughness - bedding / 2,
    }
    smoothed = _smooth(list(features.values()), depth, SMOOTHING_M).clip(-MAX_FEATURE, MAX_FEATURE)
    roughness = shear_roughness.clip(-MAX_FEATURE, MAX_FEATURE) - bedding.clip(0, MAX_FEATURE)
    return dict(zip(features, smoothed, strict=True)), roughness


def _detect_coal(curves: Curves) -> NDArray:
    # The negated comparisons are true for NaN: a missing curve cannot rule a rock out.
    is_candidate = (
        (curves["RHOB"] < LIGHT_RHOB) & ~(curves["DTC"] < MIN_COAL_DTC) & ~(curves["PEF"] > BARITE_PEF)
    )
    has_signature = curves["PEF"] < COAL_PEF
    for name in RESISTIVITIES:
        rows = np.flatnonzero(is_candidate & ~has_signature & ~np.isnan(curves[name]))
        if rows.size:
            decades = np.log10(curves[name])
            trend = _compute_trend(decades, curves["DEPTH"], BACKGROUND_M, rows)
            has_signature[rows] = decades[rows] - trend > COAL_DECADES
    return is_candidate & has_signature


def _detect_salt(curves: Curves) -> NDArray:
    density, sonic, neutron = curves["RHOB"], curves["DTC"], curves["NPHI"]
    is_fast = (sonic.clip(*SALT_DTC) == sonic) | np.isnan(sonic) & (neutron < MAX_SALT_NPHI / 2)
    is_excluded = (neutron > MAX_SALT_NPHI) | (curves["RDEP"] < SALT_OHM_M / 4)
    return (density.clip(*SALT_RHOB) == density) & is_fast & ~is_excluded


def _apply_gardner(dtc: NDArray) -> NDArray:
    return 0.23 * np.sqrt(np.sqrt(1e6 / dtc))


def _fill_nan(values: NDArray, fallback: NDArray | float) -> NDArray:
    return np.where(np.isnan(values), fallback, values)


def _subtract_median(values: NDArray) -> NDArray:
    return values - _compute_median(values)


def _compute_median(values: NDArray) -> float:
    """Return the median of at most about 4,000 evenly spaced samples, ignoring NaN."""
    samples = values[np.isfinite(values)]
    return compute_median(samples[:: 1 + len(samples) // 4000])


def _smooth(curves: list[NDArray], depth: NDArray, length: float) -> NDArray:
    means = average_windows(curves, depth, length)
    means[np.isnan(curves)] = np.nan
    return means


def _dilate_mask(mask: NDArray, depth: NDArray, length: float = SHOULDER_M) -> NDArray:
    """Extend `mask` by half of `length` up and down."""
    if not mask.any():
        return mask
    marked = np.append(depth[mask], np.inf)
    return marked[np.searchsorted(marked, depth - length / 2)] <= depth + length / 2


def _compute_trend(
    values: NDArray, depth: NDArray, length: float = TREND_M, rows: NDArray | slice = slice(None)
) -> NDArray:
    """Return the running median over `length` metres at `rows`, decimated for speed and interpolated across gaps."""
    step = estimate_depth_step(depth)
    count = round(np.clip(length / step, 1, 2 * len(depth))) if step > 0 else 1
    stride = count // TREND_SAMPLES | 1  # odd, for a curve on every second row
    width, samples = count // stride, values[::stride]
    is_needed, above = np.zeros(len(samples) + 1, dtype=bool), np.arange(len(depth))[rows] // stride
    is_needed[above] = is_needed[above + 1] = True
    windows, counts = sort_windows(samples, width, centres := np.flatnonzero(is_needed[:-1]))
    known = np.flatnonzero(counts)
    medians = (windows[known, (counts[known] - 1) // 2] + windows[known, counts[known] // 2]) / 2
    return np.interp(depth[rows], depth[stride * centres[known]], medians) if known.size else values[rows]


def _compute_roughness(curves: list[NDArray], depth: NDArray) -> list[NDArray]:
    """Return log2 of each curve's local sample-to-sample change, relative to its median in the well."""
    changes = list(np.abs(np.diff(curves, prepend=np.nan)))
    # The floor keeps a constant stretch finitely smooth.
    floors = np.array([[0.1 * _compute_median(change) + 1e-6] for change in changes])
    return [_subtract_median(row) for row in np.log2(_smooth(changes, depth, ROUGHNESS_M) + floors)]
