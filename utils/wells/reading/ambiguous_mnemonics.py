"""Columns that share a log's mnemonic but hold another quantity, as the other columns or the values show."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from utils.wells.curves import RESISTIVITIES
from utils.wells.reading.descriptions import find_described_curves
from utils.wells.reading.mnemonics import classify_heading, normalize_mnemonic
from utils.wells.reading.source import Heading
from utils.wells.reading.units import find_unit

MUD_LOG = {"ROP", "ROPA", "WOB", "RPM", "SPP", "TORQUE", "TRQ", "HKLD", "ECD", "MW", "MWIN", "MUDWEIGHT"}
MUD_LOG |= {"TG", "TGAS", "GAS", "TOTALGAS", "C3", "IC4", "NC4"}
SURVEY = {"INC", "INCL", "INCLINATION", "DEVI", "AZI", "AZIM", "AZIMUTH", "DLS", "NS", "EW"}
# A dipmeter's two calipers come with these. Without them, C1 and C2 are as likely to be methane and ethane.
DIPMETER = {"BS", "P1AZ", "HAZI", "RB", "DEVI"}
MIN_READINGS = 10  # for a test on the values
MIN_REPEATED_SHARE = 0.8  # of rows on which a parameter, such as mud weight, repeats the row above
MAX_MUD_DENSITY = 1.75  # g/cm3
MAX_LOGARITHM = 12.5  # the natural logarithm of the highest resistivity
MIN_GR_PEAK, MAX_GR_MEDIAN = 6.0, 250.0  # gAPI: even salt reaches the first, and only hot shale the second


def find_ambiguity(curve: str, heading: Heading, values: NDArray, headings: Mapping[str, Heading]) -> str:
    """Return why the other `headings` or the `values` suggest that a column is not `curve`, or "".

    >>> find_ambiguity("CALI", Heading("C1"), np.array([10.2]), {"ROP": Heading("ROP")})
    'with no unit or description it may be a gas reading'
    """
    name, unit = normalize_mnemonic(heading.mnemonic), find_unit(curve, heading.unit)
    if (array := re.fullmatch(r"(.+\[)\d+]", heading.mnemonic)) and f"{array[1]}3]" in headings:
        return "it is one element of an array"
    has_log_suffix = re.search(r"(?i)[\W_]LOG\W*$", heading.mnemonic) and not (unit and curve == "PEF")
    if has_log_suffix and curve in ("GR", "PEF", *RESISTIVITIES) and np.nanmax(values) < MAX_LOGARITHM:
        return "its name and its values suggest a logarithm"
    if curve in find_described_curves(heading.description, whole=False):
        return ""
    names = {normalize_mnemonic(other.mnemonic) for other in headings.values()}
    if name in ("C1", "C2") and not unit and (names & MUD_LOG or not names & DIPMETER):
        return "with no unit or description it may be a gas reading"
    if name == "RM":
        resistivities = {classify_heading(other)[0] for other in headings.values()} & {"RDEP", "RSHA"}
        if names & {"RMF", "RMC", "MRES"} or not resistivities or is_parameter(values):
            return "it may be the resistivity of the mud"
    if name in ("DTSH", "GRMA") and is_parameter(values):
        return "it is constant, like a shale or matrix parameter"
    if name == "VS" and not unit and names & SURVEY and "VP" not in names:
        return "in a survey it may be the vertical section"
    if name == "BIT" and not unit and names & MUD_LOG and not np.nansum(values % 1):
        return "in a mud log it may be the bit number or bit depth"
    if name in ("DEN", "DENS", "DENSITY", "RHO", "RHOM"):
        is_light = np.nanmedian(unit.to_standard(values) if unit else values) < MAX_MUD_DENSITY
        if bool(names & MUD_LOG) + is_parameter(values) + bool(is_light or (unit and "gal" in unit.name)) > 1:
            return "it may be the density of the mud"
    return ""


def is_parameter(values: NDArray) -> bool:
    """Return whether `values` are piecewise constant, unlike a measurement."""
    readings = values[np.isfinite(values)]
    return len(readings) >= MIN_READINGS and bool(np.mean(np.diff(readings) == 0) > MIN_REPEATED_SHARE)


def find_transformation(curve: str, values: NDArray) -> str:
    """Return why a gamma ray, PEF or resistivity column with no unit is not in the standard unit, or ""."""
    readings = values[np.isfinite(values) & (values != 0)]
    if curve not in ("GR", "PEF", *RESISTIVITIES) or len(readings) < MIN_READINGS:
        return ""
    negative = readings[readings < 0]  # a single repeated negative value is a null
    if len(negative) > len(readings) / 10 and np.ptp(negative) and readings.max() < MAX_LOGARITHM:
        return "it has no unit and many negative values, so it must be a logarithm or scaled"
    if curve == "GR" and readings.max() < MIN_GR_PEAK and np.ptp(readings):
        return f"it has no unit and never reaches {MIN_GR_PEAK:g}, so it must be a logarithm or scaled"
    if curve == "GR" and np.median(readings) > MAX_GR_MEDIAN:
        return f"it has no unit and its median exceeds {MAX_GR_MEDIAN:g}, so it is probably a count rate"
    return "it holds only 0 and 1, like a flag" if (readings == 1).all() and (values == 0).any() else ""
