"""Header items of any format: the well's identity, and the elevation of its depth reference."""

import re
from collections.abc import Sequence

import numpy as np

from utils.wells.reading.cells import parse_number
from utils.wells.reading.source import HeaderItem, is_null
from utils.wells.reading.units import BLANK, FEET, METRES, Unit, find_length_units, find_unit, is_blank

TITLE = re.compile(r"\W*([^\d:=(\[]+?)\s*(?:[(\[](\w+)[)\]])?\s*(?:[:=]|\bin\b|(?=[-+]?\d))\s*(.*)")
NUMBER_AND_UNIT = re.compile(
    r"([-+]?[\d.,][\d., ]*(?:[eE][-+]?\d+)?)\s*(?:(?!(?i:above|agl\b|a?m?sl\b))([^\W\d]+|'))?"
)
RIG_FLOOR = "R?KB|KELLY(BUSHING)?|DF|(DRILL|DERRICK|RIG)FLOOR|RT|ROTARYTABLE"
GROUND = "GL|GROUND(LEVEL)?"
SEA_LEVEL = "M?SL|(MEAN)?SEALEVEL|LAT|AHD|NAP"
DEPTH_REFERENCE = "REF|(DEPTH)?REFERENCE|LZ|LOGZERO"
ELEVATION_ITEM = re.compile(r"(?i)E?(KB|DF|GL)|EREF|ELEV.*|[AE]PD")
UNSET = re.compile(r"-999|[0.,]*$")  # such an item has only the unit of the writing program's template
HEIGHT_BASE = re.compile(r"(?:ABOVE|WRT)[\W_]*(?:THE )?(.*)|\bA(GL)\b")
MAX_LAND_RIG_HEIGHT_M = 15.0
ELEVATION_RANGE_M = (-500, 6000)
ELEVATION_TOLERANCE_M = 1.5  # between the kelly bushing and the drill floor


def parse_titles(titles: Sequence[str]) -> list[HeaderItem]:
    """Parse the title rows that have a name and a value.

    >>> parse_titles(["KB elevation (m): 818", "Exported logs"])
    [HeaderItem(name='KB elevation', unit='m', value='818', description='')]
    """
    return [HeaderItem(*match.groups("")) for title in titles if (match := TITLE.fullmatch(title[:200]))]


def get_item_value(items: Sequence[HeaderItem], *names: str) -> str:
    """Return the first non-empty value of the items called `names`, in order of preference, or ""."""
    # With no space after the dot, the first word of a LAS value is parsed as its unit.
    matches = (item for name in names for item in items if item.name.upper() == name)
    return next((f"{item.unit} {item.value}".strip() for item in matches if item.unit or item.value), "")


def find_elevation(items: Sequence[HeaderItem], null: float, depth_unit: Unit) -> float:
    """Return the elevation of zero depth in metres above sea level, or NaN if `items` omit it or disagree.

    >>> find_elevation([HeaderItem("EPD", "M", "812,0"), HeaderItem("APD", "", "6 m")], np.nan, METRES)
    818.0
    """
    keyed_items = [(_get_key(item), item) for item in items if re.search(r"\d", item.unit + item.value)]
    # A height with no unit has that of the other elevations, or else that of depth.
    related = [item for item in items if ELEVATION_ITEM.fullmatch(item.name) and not UNSET.match(item.value)]
    default_units = {*find_length_units(f"{item.unit} {item.value}" for item in related)} or {depth_unit}

    def list_heights(level: str) -> list[tuple[float, str]]:
        pattern = f"(E|ELEV(ATION)?(OF)?|DATUM)?({level})(E|ELEV(ATION)?|HEIGHT)?(ABOVE.*)?"
        matches = [item for key, item in keyed_items if re.fullmatch(pattern, key)]
        heights = [(_parse_height(item, null, default_units), " ".join(item)) for item in matches]
        return [(height, text) for height, text in heights if np.isfinite(height)]

    ground, stated = ([height for height, _ in list_heights(level)] for level in (GROUND, "PD"))
    bases = {SEA_LEVEL: 0.0, GROUND: [*ground, np.nan][0]}
    permanent = next(filter(None, stated), _get_base_elevation(get_item_value(items, "PDAT"), bases))
    bases["PERM|E?PD|DATUM"] = permanent
    zero = _keep_letters(get_item_value(items, "LMF", "DREF"))
    zero = "KB" if BLANK.fullmatch(zero.lower()) else zero
    levels = [level for level in (RIG_FLOOR, GROUND) if re.match(level, zero)]
    for level in (DEPTH_REFERENCE, *levels, "APD"):
        elevations = []
        for height, text in list_heights(level):
            if base := HEIGHT_BASE.search(text.upper()):
                height += _get_base_elevation(base[1] or base[2] or "", bases)
            elif level == "APD":
                height += permanent
            elif height < min(bases[GROUND], MAX_LAND_RIG_HEIGHT_M):
                continue  # a height above the ground, not an elevation
            elevations += [height] if height and np.isfinite(height) else []  # templates leave zeros
        if elevations:
            return elevations[0] if np.ptp(elevations) <= ELEVATION_TOLERANCE_M else np.nan
    return np.nan


def _keep_letters(text: str) -> str:
    return re.sub("[^A-Z]", "", text.upper())


def _get_base_elevation(text: str, bases: dict[str, float]) -> float:
    """Return the elevation of the level that `text` starts with, or NaN for another, such as the sea bed."""
    return next((bases[level] for level in bases if re.match(level, _keep_letters(text))), np.nan)


def _get_key(item: HeaderItem) -> str:
    """Return the letters of the item's name, or of its description if the name is only "elevation"."""
    name = _keep_letters(item.name)
    return _keep_letters(item.description) if name in ("ELEV", "ELEVATION") else name


def _parse_height(item: HeaderItem, null: float, default_units: set[Unit]) -> float:
    label, value = ("", f"{item.unit} {item.value}") if item.unit[:1].isdigit() else (item.unit, item.value)
    if not (match := NUMBER_AND_UNIT.match(value)):
        return np.nan
    number = parse_number(match[1])
    stated = [text for text in (label, match[2] or "") if not is_blank(text)]
    units = {find_unit("DEPTH", text) for text in stated}
    units = units or {*find_length_units([value, item.description])} or {*default_units}
    if units not in ({METRES}, {FEET}) or is_null(np.array([number]), null)[0]:
        return np.nan
    height = number * (FEET if FEET in units else METRES).factor
    return height if ELEVATION_RANGE_M[0] < height < ELEVATION_RANGE_M[1] else np.nan
