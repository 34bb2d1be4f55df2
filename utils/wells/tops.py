"""Read formation tops, and divide a well into zones."""

import re
from collections import Counter
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from utils.wells import well_tables
from utils.wells.checks import ReadError
from utils.wells.well_tables import ID_PATTERNS, MD_PATTERN, Cells, Header, WellTable

ZONE_WORDS = r"formation|fm|form|surface|zone|marker|horizon|pick|member|(litho)?strat\w*"
NAME_PATTERN = rf"({ZONE_WORDS})s?(tops?)?(name)?"
TOP_PATTERN = rf"(formation|zone|pick|marker)?(tops?)?{MD_PATTERN}(tops?)?|(depth)?from"
BASE_PATTERN = rf"({MD_PATTERN})?(base|bottom|bot|to)({MD_PATTERN})?"
# In order of preference: "Top" may head names or depths, and "Name" wells or formations.
LAYOUTS = [
    {"md": top, "base": BASE_PATTERN, **names}
    for top in (TOP_PATTERN, "tops?")
    for names in (
        {"name": NAME_PATTERN, "well": f"{ID_PATTERNS['well']}|name"},
        {"name": "(tops?|unit)?name|tops?|unit"},
    )
]
NUMBER = re.compile(r"[-+]?\d[\d., ]{0,7}([.,]\d+)?([eE][-+]?\d+)?")  # too short for a UWI


class Zone(NamedTuple):
    """A named interval, from `top` to `base` in metres of measured depth."""

    name: str
    top: float
    base: float


def read_tops(path: Path) -> list[WellTable]:
    """Read the formation tops in a text or Excel file, as a table for each well. Raises `ReadError`."""
    expected = "columns for the formation and its measured depth: Formation, MD"
    return well_tables.read_well_tables(path, _locate_columns, expected)


def build_zones(table: WellTable, depth_unit: str) -> list[Zone]:
    """Return the zones from the shallowest, with unique names. `depth_unit` applies if `table` states none.

    A zone ends at its stated base, or else at the next top. Tops at one depth share a zone.
    """
    base = table.get_metres("base", depth_unit) if "base" in table.rows else np.nan
    rows = table.rows.assign(top=table.get_metres("md", depth_unit), base=base).dropna(subset="top")
    picks = [*map(Zone, rows["name"], rows["top"], rows["base"], strict=True)]
    if 2 * sum(pick.top < 0 for pick in picks) > len(picks) or any(pick.base < pick.top for pick in picks):
        raise ReadError("its tops are negative or below their bases, and measured depth is needed.")
    distinct = dict.fromkeys(pick[:2] for pick in picks)
    has_repeats = len({name for name, _ in distinct}) < len(distinct)
    if has_repeats and np.ptp(np.sign(np.diff([top for _, top in distinct]))) == 2:
        cause = "its formations repeat while depth rises and falls, as for several wells."
        raise ReadError(f"{cause} Name the wells in a column headed Well or, for one well, sort it by depth.")
    picks.sort(key=attrgetter("top"))
    if "base" not in table.rows:  # as in a log, which repeats the zone at every depth
        picks = [next(group) for _, group in groupby(picks, attrgetter("name"))]
    next_top = dict(pairwise([*(pick.top for pick in picks), np.inf]))
    intervals: dict[tuple[float, float], list[str]] = {}
    for name, top, stated in picks:
        intervals.setdefault((top, next_top[top] if np.isnan(stated) else stated), []).append(name)
    zones, counts = [], Counter[str]()
    for interval, names in sorted(intervals.items()):
        counts[name := " / ".join(dict.fromkeys(names)) or "Unnamed"] += 1
        zones.append(Zone(f"{name} #{counts[name]}" if counts[name] > 1 else name, *interval))
    return zones


def _locate_columns(cells: Cells) -> Header | None:
    for patterns in LAYOUTS:
        if header := well_tables.find_header(cells, patterns, {"md", "name"}):
            return header
    # With no header row there must be one column of depths, and one of names after any for the well.
    rows = [row for row in cells if sum(map(bool, row)) > 1 and not row[0].startswith("#")]
    filled = {index: cell for row in rows[:1] for index, cell in enumerate(row) if cell}
    depths = [index for index, cell in filled.items() if NUMBER.fullmatch(cell)]
    names = [index for index in filled if index not in depths]
    if len(depths) != 1 or len(names) > 2:
        return None
    return -1, {"md": depths[0], **dict(zip(("name", "well"), reversed(names), strict=False))}
