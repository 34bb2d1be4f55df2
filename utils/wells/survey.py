"""Read a deviation survey, and compute true vertical depth below sea level by minimum curvature."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import wellpathpy
from numpy.typing import NDArray

from utils.wells.checks import ReadError
from utils.wells.reading.header import ELEVATION_RANGE_M, find_elevation, parse_titles
from utils.wells.reading.units import METRES, find_unit
from utils.wells.well_tables import MD_PATTERN, WellTable, find_header, get_length_factor, read_well_tables

PATTERNS = {
    "md": MD_PATTERN,
    "inc": r"incl?(ination)?|devi?(ation)?|(hole|drift)?angle|drift",
    "azi": r"(true|grid)?(h?azi?|azi?m(uth)?)([tg]n|true|grid)?",
    "tvd": r"(tvd|(true)?verticaldepth)(b?r?kb|b?rt|df)?",
    "tvdss": r"tvd(ss|msl)|sstvd|subsea(depth|tvd)?|z",
}
LENGTH_ROLES = ("md", "tvd", "tvdss")
# Petrel writes "# WELL DATUM (KB, Kelly bushing, from MSL): 26.4 (m)", which is rewritten as "Reference: 26.4 m".
DATUM_REWRITES = {
    r"^\W*(well )?": "",
    r"^datum( elevation)?( \(.{3,}\)(?= ?:))?": "Reference",
    r"\((m|ft)\)$": r"\1",
}
MAX_EXTRAPOLATION_METRES = 50.0  # the survey tool is behind the bit, so logs extend past the last station
MAX_TIE_IN_ERROR_METRES = 5.0  # if the hole is taken to build from vertical down to the first station


def read_surveys(path: Path) -> list[WellTable]:
    """Read the deviation surveys in a text or Excel file, as a table for each well. Raises `ReadError`."""
    locate = partial(find_header, patterns=PATTERNS, required={"md", "inc", "azi"})
    return read_well_tables(path, locate, "columns for measured depth, inclination and azimuth: MD, INC, AZI")


def compute_tvdss(
    survey: WellTable, depth: NDArray, depth_unit: str, log_elevation: float | None
) -> tuple[NDArray, float]:
    """Return TVD below sea level at each ascending `depth`, and the datum's elevation, all in metres.

    `depth_unit` and `log_elevation` are the log's, and apply if `survey` states none. TVD is NaN outside the survey.
    """
    stations = _get_stations(survey, depth_unit, depth.max())
    first, path = stations.iloc[0], stations[["md", "inc", "azi"]].to_numpy()
    elevation = _resolve_datum(survey, stations, depth_unit, log_elevation)
    tie_in = first.get("tvd", first.get("tvdss", np.nan) + elevation)
    tie_in_error = np.fmax(first["md"] * (1 - np.cos(np.radians(first["inc"]))), first["md"] - tie_in)
    if tie_in_error < MAX_TIE_IN_ERROR_METRES:
        path = np.vstack([[0, 0, 0], path]) if first["md"] > 0 else path
    elif np.isnan(tie_in):
        raise ReadError("its first station is already deviated. Add the stations above it, or a TVD column.")
    path = np.vstack([path, path[-1] + [MAX_EXTRAPOLATION_METRES, 0, 0]])
    positions = wellpathpy.deviation(*path.T).minimum_curvature()
    offset = path[0, 0] if np.isnan(tie_in) else tie_in - positions.depth[-len(stations) - 1]
    tvd, is_surveyed = np.full(len(depth), np.nan), (depth >= path[0, 0]) & (depth <= path[-1, 0])
    tvd[is_surveyed] = positions.resample(depth[is_surveyed]).depth
    return tvd + offset - elevation, elevation


def _get_stations(survey: WellTable, depth_unit: str, log_base: float) -> pd.DataFrame:
    """Return the validated stations in order, in metres and degrees, with TVD positive down."""
    if not re.match(r"(?i)deg|rad|°|d?$", unit := survey.units["inc"]):
        raise ReadError(f"its inclination has the unknown unit {unit!r}. Convert it to degrees.")
    columns = {role: survey.get_metres(role, depth_unit) for role in LENGTH_ROLES if role in survey.rows}
    for role in ("inc", "azi"):
        is_radians = survey.units[role].lower().startswith("rad")
        columns[role] = np.degrees(survey.rows[role]) if is_radians else survey.rows[role]
    # Rounded, because wellpathpy resamples inaccurately where two angles differ only by floating-point error.
    stations = pd.DataFrame(columns).round(6).dropna(subset="md").sort_values("md")
    stations["azi"] = stations["azi"].mask(stations["azi"].isna() & stations["inc"].eq(0), 0) % 360
    stations = stations.drop_duplicates(["md", "inc", "azi"])
    has_angles = stations["inc"].between(0, 180, "left") & stations["azi"].notna()
    for row in stations.index[~has_angles | stations["md"].duplicated()]:
        raise ReadError(f"row {row} needs a unique MD, an inclination of 0 to 180 degrees and an azimuth.")
    if len(stations) < 2:
        raise ReadError("it has fewer than two stations.")
    other_factor = get_length_factor("m" if depth_unit == "ft" else "ft")
    if not survey.units["md"] and 0.9 < survey.rows["md"].max() * other_factor / log_base < 1.15:
        cause = f"its MD has no unit, and seems not to be in the log's {depth_unit}."
        raise ReadError(f"{cause} Head it MD (m) or MD (ft).")
    for role in stations.columns.intersection(["tvd", "tvdss"]):
        stations[role] *= -1 if stations[role].diff().sum() < 0 else 1
    return stations


def _resolve_datum(
    survey: WellTable, stations: pd.DataFrame, depth_unit: str, log_elevation: float | None
) -> float:
    """Return the datum's elevation from the survey's titles, its columns, or the log. Software writes 0 for unknown."""
    titles, first = pd.Series(survey.titles, dtype=str), stations.iloc[0]
    for pattern, replacement in DATUM_REWRITES.items():
        titles = titles.str.replace(re.compile(pattern, re.IGNORECASE), replacement, regex=True)
    unit = find_unit("DEPTH", survey.units["md"] or depth_unit) or METRES
    derived = first.get("tvd", first["md"] if first["inc"] < 1 else np.nan) - first.get("tvdss", np.nan)
    stated = find_elevation(parse_titles(titles.tolist()), np.nan, unit)
    for elevation in (stated, derived, log_elevation or 0):
        if abs(elevation) > 0.05 and ELEVATION_RANGE_M[0] < elevation < ELEVATION_RANGE_M[1]:
            return float(elevation)
    if titles.str.fullmatch(r"KB elevation: 0 (m|ft)", case=False).any():
        return 0.0
    raise ReadError(
        "how far above sea level is the datum of its depths? Neither the survey nor the log's header says. "
        'Add a line such as "# KB elevation: 25 m" at the top of the survey.'
    )
