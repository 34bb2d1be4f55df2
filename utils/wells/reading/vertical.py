"""True vertical depth (TVD), which files store in any unit, with either sign, and from any datum."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from utils.wells.reading.source import Heading, Notes
from utils.wells.reading.units import FEET, METRES, Unit

SEA_LEVEL, UNSTATED, RIG_FLOOR = range(3)  # in order of preference
DATUM = re.compile(
    r"(?i)(?P<sea>(tvd|\b|_|\bm|\bft).?(ss|msl)(\b|_)|ss.?tvd|sub.?sea|sea.?level|z.?loc)"
    r"|(\b|_|tvd|m|ft)(b?r?kb|b?df)\b|(tvd.?|\bm ?|\bft ?|from |below )b?rt\b|kelly|rotary|(rig|drill|derrick).?floor"
)
STATION_COUNT = 30  # slopes are computed between this many depths, so that rounding does not matter
MAX_SLOPE = 1.2  # metres of TVD per metre of measured depth: 1, plus a margin
MIN_DESCENDING_SLOPE = 0.35  # a hole may climb, but not at 20 degrees
MAX_TVD_EXCESS_M = 500.0  # over measured depth, as for a datum on the sea bed
MAX_LATERAL_ELEVATION_M = 1000.0
DATUM_TOLERANCE_M = 1.0


def rank_datum(heading: Heading, titles: Sequence[str] = ()) -> int:
    """Return the datum that a TVD column's `heading`, or a title row about TVD, states.

    >>> rank_datum(Heading("TVDSS")), rank_datum(Heading("TVD")), rank_datum(Heading("TVD", "m", "from KB"))
    (0, 1, 2)
    """
    statements = [match[1] for title in titles if (match := re.search(r"(?i)\btvd\b(.*)", title))]
    for text in (heading.mnemonic, f"{heading.unit} {heading.description}", *statements):
        if match := DATUM.search(text):
            return SEA_LEVEL if match["sea"] else RIG_FLOOR
    return UNSTATED


def infer_tvd_units(values: NDArray, depth: NDArray, stated: Unit | None, assumed: Unit) -> list[Unit]:
    """Return the possible units of a TVD column, given that TVD cannot change faster than measured `depth`."""
    values, depth = _sample_stations(values, depth)
    slopes = np.sort(np.abs(np.diff(values) / np.diff(depth)))
    slope = slopes[4 * len(slopes) // 5] if slopes.size else np.nan  # the maximum may be a spike

    def is_possible(unit: Unit) -> bool:
        excess = np.median(values * unit.factor - depth)
        return not (slope * unit.factor > MAX_SLOPE or excess > MAX_TVD_EXCESS_M)

    unit = stated or assumed
    if values.size and not is_possible(unit):
        return [other for other in (METRES, FEET) if is_possible(other)][:1]
    # Metres read as feet make a vertical hole look like one inclined at 72 degrees from the surface down.
    if values.size and unit == FEET and is_possible(METRES) and np.median(abs(values) / depth.clip(1)) > 0.5:
        if abs(slope - 1) < 0.01:
            return [FEET, METRES] if stated else [METRES]
        return [unit] if stated else [FEET, METRES]
    return [unit]


def convert_to_subsea(
    tvd: NDArray, depth: NDArray, heading: Heading, datum: int, elevation: float
) -> tuple[NDArray, Notes, str]:
    """Return `tvd` in metres below sea level, notes on the conversion, and the reason if it is uncertain."""
    values, depth = _sample_stations(tvd, depth)
    slopes, median = np.diff(values) / np.diff(depth), np.median(values)
    sign = np.sign(np.sign(slopes[np.abs(slopes) > MIN_DESCENDING_SLOPE]).sum())
    if not sign:  # a horizontal hole
        is_elevation = re.search(r"(?i)z.?loc|elevation", f"{heading.mnemonic} {heading.description}")
        max_height = 0 if datum == RIG_FLOOR else np.nan_to_num(elevation, nan=MAX_LATERAL_ELEVATION_M)
        if median < 0 and not is_elevation and -median <= max_height:
            return tvd, [], "the hole is nearly horizontal, so its values could be above or below sea level"
        sign = -1 if is_elevation or median < 0 else 1
    notes: Notes = ["TVD was negative downward, so its sign was changed."] if sign < 0 else []
    # Below sea level, measured depth minus TVD is at least the elevation, and equals it in a vertical hole.
    excess = np.min(depth - sign * values) - elevation
    is_vertical = np.ptp(depth - sign * values) < DATUM_TOLERANCE_M
    if datum == SEA_LEVEL or (datum == UNSTATED and abs(excess) <= DATUM_TOLERANCE_M and is_vertical):
        return sign * tvd, notes, ""
    if np.isfinite(elevation) and (datum == RIG_FLOOR or excess < -DATUM_TOLERANCE_M):
        notes.append(f"TVD was from the rig floor, so its elevation, {elevation:.1f} m, was subtracted.")
        return sign * tvd - elevation, notes, ""
    if datum == RIG_FLOOR:
        doubt = "it is from the rig floor, whose elevation is not known. "
        doubt += "Add a header item or title row, as EKB 25 m, or as EREF 25 m for any other zero of depth"
    else:
        doubt = "it could be from sea level or from the rig floor. Choose it only if it is below sea level"
    return sign * tvd, [*notes, "TVD was read as depth below sea level, as requested."], doubt


def _sample_stations(values: NDArray, depth: NDArray) -> tuple[NDArray, NDArray]:
    rows = np.flatnonzero(np.isfinite(values))
    count = min(STATION_COUNT, 2 + len(rows) // 8, len(rows))
    rows = rows[np.linspace(0, len(rows) - 1, count).astype(int)]
    return values[rows], depth[rows]
