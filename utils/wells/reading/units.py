"""Units and their spellings."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import constants

from utils.wells.checks import Override, ReadError
from utils.wells.curves import RESISTIVITIES

FOOT = 0.3048  # m; scipy's value differs in the last bit


class Unit(NamedTuple):
    """A unit. A value in the standard unit is `factor * value`, or `factor / value` if `inverse`."""

    name: str
    spellings: str = ""  # besides the name, as `normalize_unit` writes them
    factor: float = 1.0
    inverse: bool = False

    def to_standard(self, values: NDArray) -> NDArray:
        if self.inverse:
            return self.factor / np.where(values == 0, np.nan, values)
        return values if self.factor == 1 else values * self.factor


METRES = Unit("m", "meter meters metre metres mtr mtrs mt")
FEET = Unit("ft", "f feet foot ' usft ftus", FOOT)
LENGTH = (
    METRES,
    FEET,
    Unit("0.1in", "1in 01inch 1inch in10 tenthsofaninch", FOOT / 120),
    Unit("in", "inch inches", FOOT / 12),
    Unit("cm", "", 0.01),
    Unit("mm", "", 0.001),
    Unit("km", "", 1000),
)
DENSITY = (
    Unit("g/cm3", "gcc gc3 gmcc grcc gcm gmcm3 grcm3 gmc3 gramcc gramscc gml sg mgm3 kgl kgdm3 tm3"),
    Unit("kg/m3", "km3 km kgm", 1e-3),
    Unit("lb/ft3", "lbf3 lbmft3 lbsft3 lbcf lbcuft pcf", constants.pound / FOOT**3 / 1000),
    Unit("lb/gal", "lbmgal lbsgal lbg ppg", constants.pound / constants.gallon / 1000),
    Unit("psi/ft", "psif", constants.psi / FOOT / constants.g / 1000),
    Unit("kPa/m", "mpakm", 1 / constants.g),
)
POROSITY = (
    Unit("v/v", "dec decp decimal frac fract fraction m3m3 ft3ft3 cfcf volvol"),
    Unit("%", "pu percent perc pct lpu spu dpu %pu porosityunits", 0.01),
)
DIAMETER = (
    Unit("in", 'inch inches ins "'),
    Unit("mm", "", 1 / 25.4),
    Unit("cm", "", 1 / 2.54),
    Unit("m", "", 1 / 0.0254),
    Unit("ft", "f", 12),
)
SLOWNESS = (
    Unit("us/ft", "usf uspf usfoot usfeet"),
    Unit("us/m", "uspm usmeter usmetre", FOOT),
    Unit("us/40cm", "", FOOT / 0.4),
    Unit("s/m", "", 1e6 * FOOT),
    Unit("s/ft", "", 1e6),
    Unit("s/km", "", 1e3 * FOOT),
    Unit("ms/m", "", 1e3 * FOOT),
    Unit("ms/ft", "msf", 1e3),
)
VELOCITY = (
    Unit("m/s", "mps ms1", 1e6 * FOOT, inverse=True),
    Unit("ft/s", "fs fps fts1", 1e6, inverse=True),
    Unit("km/s", "kmps kms1 mms mmus", 1e3 * FOOT, inverse=True),
    Unit("kft/s", "kfs ftms", 1e3, inverse=True),
)
RESISTIVITY = (
    Unit("ohm.m", "ohm ohms ohmsm ωm ω ohmm2m ohmmeter ohmmeters ohmmetre ohmmetres omm 0hmm"),
    Unit("ohm.ft", "ohmf ohmfeet ωft", FOOT),
    Unit("ohm.cm", "ωcm", 0.01),
    Unit("kohm.m", "kωm", 1000),
    Unit("mS/m", "mmhom mmho mmhos mmhosm mmoh", 1000, inverse=True),
    Unit("S/m", "mhom mhosm", 1, inverse=True),
)
UNITS = {
    "GR": (Unit("gAPI", "api apiu apigr grapi apiunit apiunits aapi degapi"),),
    "PEF": (Unit("b/e", "barnse barne barn barns bel barnselec belec belectron barnselectron barnelectron"),),
    "NPHI": POROSITY,
    **dict.fromkeys(("DEPTH", "TVD"), LENGTH),
    **dict.fromkeys(("RHOB", "DRHO"), DENSITY),
    **dict.fromkeys(("CALI", "BS"), DIAMETER),
    **dict.fromkeys(("DTC", "DTS"), SLOWNESS + VELOCITY),
    **dict.fromkeys(RESISTIVITIES, RESISTIVITY),
}
# A depth datum or a neutron matrix may follow a unit, as in "mRKB" or "pu (limestone)".
REFERENCE = re.compile(
    r"(md|tvd|ss|subsea|a?msl|[ab]sl|sealevel|b?r?kb|b?rt|b?df|b?gl|bsf|below|from|ls|lime|sand|stone|decimal)+$"
)
BLANK = re.compile(r"(none|null|na|nan|unitless|nounits?|unkn?|unknown|undefined|units?|dimensionless|x+|0)?")
OTHER_UNITS = re.compile(
    r"pp[mb]|deg[cf]?|degrees?|m?s|min|hr?|hours?|d|days?|psi[ag]?|bar|[kmg]?pa|m?v|rpm|k?lbf?|[mf]t?hr?|c?ps|cpm|cs"
    r"|cmin|hz|([mu]r|ngy|[nu]sv)hr?|[mu]sc?m|(count|cnt|cts|api|log|ln|norm|scaled|zscore|std|core).*"
    r"|bcm3|mud|fluid|water|matrix|grain|shale|clean|max|model|calc.*"
)

LENGTH_WORD = re.compile(r"(?i)(?<![^\W\d])(?<![./°-])(m|met(?:er|re)s?|f$|ft|feet)(?![\w/-])")


@lru_cache(maxsize=4096)
def normalize_unit(text: str) -> str:
    """Remove case and punctuation from a unit, and abbreviate it.

    >>> normalize_unit("[µsec per ft]"), normalize_unit("G/CM³")
    ('usft', 'gcm3')
    """
    text = unicodedata.normalize("NFKC", text).casefold().replace("°", "deg")
    text = re.sub(r"\bper\b|[^\w%‰\"']|_", "", text)
    return re.sub("sec(onds?)?", "s", re.sub("μ|micro", "u", text))


@lru_cache(maxsize=4096)
def find_unit(curve: str, text: str) -> Unit | None:
    """Return the unit of `curve` that `text` spells, or None."""
    spellings = {normalize_unit(text), REFERENCE.sub("", normalize_unit(text))}
    known = {unit: {normalize_unit(unit.name), *unit.spellings.split()} for unit in UNITS.get(curve, ())}
    return next((unit for unit in known if spellings & known[unit]), None)


def is_unit(text: str) -> bool:
    """Return whether `text` spells a unit of any standard curve."""
    return any(find_unit(curve, text) for curve in UNITS)


def is_blank(text: str) -> bool:
    """Return whether `text` states no unit: it is empty, a placeholder such as "none", or only a datum."""
    return bool(BLANK.fullmatch(REFERENCE.sub("", normalize_unit(text))))


def is_incompatible(curve: str, text: str) -> bool:
    """Return whether `text` spells a unit of a quantity other than `curve`."""
    return not find_unit(curve, text) and (is_unit(text) or bool(OTHER_UNITS.fullmatch(normalize_unit(text))))


def require_unit(curve: str, text: str) -> Unit:
    """Return the unit of `curve` that an override names, or raise `ReadError`."""
    if unit := find_unit(curve, text):
        return unit
    names = ", ".join(unit.name for unit in UNITS[curve])
    raise ReadError(f"{text!r} is not a unit of {curve}. Use one of {names}.")


def find_length_units(texts: Iterable[str]) -> dict[Unit, str]:
    """Return metres and feet if `texts` name them, each with one such text."""
    return {require_unit("DEPTH", word): text for text in texts for word in LENGTH_WORD.findall(text)}


def build_unit_overrides(curve: str, *units: Unit) -> list[Override]:
    """Return the overrides that state each of `units` for `curve`."""
    return [Override("units", curve, unit.name) for unit in units]
