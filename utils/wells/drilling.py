"""Drilling records: water depth, mud weights, casing shoes, leak-off tests (LOT) and integrity tests (FIT)."""

import re
import warnings
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from utils.wells import sources
from utils.wells.simulated import AIR_GAP
from utils.wells.well import Well

NORWEGIAN_NAME = r"\d+/\d+-\d+( .+)?"
MUD_RANGE = (0.8, 2.6)  # g/cm3. The tables have 0 for "not recorded", and a few weights in ppg.
FIRST_TYPED_YEAR = 2012  # earlier wells have the type "LOT" on nearly every row, even those with no test
TABLES = {
    "exploration_all": {
        "Wellbore name": "WELL",
        "Water depth [m]": "water_depth",
        "Kelly bushing elevation [m]": "rig_floor",
        "Entry year": "year",
    },
    "mud": {"Wellbore": "WELL", "Depth MD [m]": "DEPTH", "Mud weight [g/cm3]": "MUD"},
    "casing_and_lot": {
        "Wellbore": "WELL",
        "Casing depth [m]": "DEPTH",
        "Casing type": "casing_type",
        "LOT mud eqv. [g/cm3]": "result",
        "Formation test type": "test_type",
    },
}


class Record(NamedTuple):
    """One well's drilling record. Depths are metres, and mud weights g/cm3, both from the rig floor.

    Parameters
    ----------
    water_depth, rig_floor : float
        Water depth, and the rig floor's height above sea level, in metres; NaN if unknown.
    mud : Series
        Mud weight by measured depth.
    shoes : DataFrame
        By casing shoe depth, the test there or NaN: ``LEAK_OFF`` (LOT), or ``INTEGRITY`` (FIT, a lower bound on
        leak-off). An optional ``MAY_BE_FIT`` is true for a ``LEAK_OFF`` whose source does not tell the two apart.
    origin : str
        The source of the record, or why it is empty.

    Examples
    --------
    >>> shoes = pd.DataFrame({"LEAK_OFF": [1.5, None], "INTEGRITY": None}, index=[1000, 2000], dtype=float)
    >>> history = Record(100, 25, pd.Series(), shoes, "end-of-well report")
    >>> window = pd.DataFrame({"FRACTURE": [1.6, 1.7, 1.8]}, index=[1010, 1900, 2100])
    >>> history.cap_window(window)["FRACTURE"].tolist()
    [1.5, 1.5, 1.8]
    """

    water_depth: float
    rig_floor: float
    mud: pd.Series
    shoes: pd.DataFrame
    origin: str

    def beside_tests(self, table: pd.DataFrame, metres: float = 30.0) -> pd.DataFrame:
        """Join each ``LEAK_OFF`` to the medians of the complete rows of `table` within `metres` below its shoe."""
        tests, complete = self.shoes[["LEAK_OFF"]].dropna(), table.dropna().sort_index()
        medians = [complete.loc[shoe : shoe + metres].median() for shoe in tests.index]
        return tests.join(pd.DataFrame(medians, tests.index, table.columns, dtype=float)).dropna()

    def get_shoe_test(self, depth: pd.Index) -> pd.Series:
        """Return the LOT or FIT, in g/cm3, of the last shoe above each measured `depth`; NaN if it has none."""
        tests = self.shoes[["LEAK_OFF", "INTEGRITY"]].max(axis=1).sort_index()
        return pd.Series(np.append(np.nan, tests)[tests.index.searchsorted(depth)], depth)

    def cap_window(self, window: pd.DataFrame) -> pd.DataFrame:
        """Cap the ``FRACTURE`` columns of `window` at the shoe test: the shoe is exposed until the next casing."""
        limit = self.get_shoe_test(window.index).fillna(np.inf).to_numpy()
        return window.assign(**window.filter(like="FRACTURE").clip(upper=limit, axis=0))


def record(well: Well) -> Record:
    """Look up a well's drilling record.

    Parameters
    ----------
    well : Well
        A Norwegian exploration well, found by name in the regulator's tables, or a simulated well.

    Returns
    -------
    Record
        Empty for any other well, with the reason in ``origin``.

    Examples
    --------
    >>> from utils.wells import simulated_field
    >>> record(simulated_field().training[0]).rig_floor
    30.0
    """
    if well.report.startswith("Simulated"):
        return _simulate_record(well)
    if not re.fullmatch(NORWEGIAN_NAME, well.name):
        return _make_empty_record(f"{well.name} is not a Norwegian exploration well, so it has no record.")
    if isinstance(tables := _load_tables(sources.get_data_directory()), str):
        return _make_empty_record(f"The drilling records could not be opened. {tables}")
    header, mud, casing = (table[table["WELL"] == well.name] for table in tables)
    if header.empty:
        return _make_empty_record(f"The regulator's tables have no exploration well named {well.name}.")
    water_depth, rig_floor, year = header.drop(columns="WELL").replace(0, np.nan).iloc[0].tolist()
    weights = mud[mud["MUD"].between(*MUD_RANGE) & (mud["DEPTH"] > 0)].groupby("DEPTH")["MUD"].median()
    shoes = _extract_shoes(casing, weights)
    shoes["MAY_BE_FIT"] = shoes["LEAK_OFF"].notna() & (not year >= FIRST_TYPED_YEAR)
    return Record(water_depth, rig_floor, weights, shoes, "Norwegian Offshore Directorate")


def _extract_shoes(casing: pd.DataFrame, mud: pd.Series) -> pd.DataFrame:
    # A row with a test and no casing type is a sidetrack's exit from its parent's casing.
    is_shoe = casing["casing_type"].str.contains(r"\w") | (casing["result"] > 0)
    is_shoe &= ~casing["casing_type"].isin(["OPEN HOLE", "PILOT HOLE"]) & (casing["DEPTH"] > 0)
    casing = casing[is_shoe].set_index("DEPTH")
    result = casing["result"].where(casing["result"] > 0)
    # Some wells have the mud weight entered as the test result, which is only a lower bound.
    equals_mud = np.isclose(result, mud.reindex(casing.index, method="nearest"))
    is_lot = (casing["test_type"] == "LOT") & ~equals_mud
    tests = pd.DataFrame({"LEAK_OFF": result.where(is_lot), "INTEGRITY": result.mask(is_lot)})
    return tests.groupby("DEPTH").min()


@cache
def _load_tables(data_directory: Path) -> list[pd.DataFrame] | str:
    """Return the tables or the error message. Both are cached, so a failed download costs one timeout."""
    try:
        paths = {path.stem: path for path in sources.fetch_role("drilling")}
    except sources.WellsUnavailable as error:
        return str(error)
    tables = []
    for name, columns in TABLES.items():
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # pandas calling calamine
            table = pd.read_excel(paths[f"wellbore_{name}"], engine="calamine")[list(columns)]
        tables.append(table.rename(columns=columns).replace(r"^\s+|\s+$", "", regex=True))  # text is padded
    return tables


def _make_empty_record(reason: str) -> Record:
    empty = pd.DataFrame(columns=["MUD", "LEAK_OFF", "INTEGRITY"], dtype=float)
    empty.index = pd.Index([], dtype=float, name="DEPTH")
    return Record(np.nan, np.nan, empty["MUD"], empty.drop(columns="MUD"), reason)


def _simulate_record(well: Well) -> Record:
    """Set shoes above the logs, at their top and at each change of bit size, with LOTs scattered about a trend."""
    rng = np.random.default_rng(zlib.crc32(well.name.encode()))
    water_depth, depth = float(rng.integers(70, 130)), well.logs.index.to_numpy()
    bit = well.logs.reindex(columns=["BS"])["BS"].dropna()
    shoes = pd.Index(np.floor([0.45 * depth[0], depth[0], *bit.index[bit.diff() < 0]]), name="DEPTH")
    burial = shoes.to_numpy() - AIR_GAP - water_depth
    rock, brine = 1.85 + 0.00012 * burial, 1.03  # mean densities above the shoe
    stress_ratio = 0.8 + rng.normal(0, 0.06) + rng.normal(0, 0.07, len(shoes))
    tests = (brine * water_depth + (brine + stress_ratio * (rock - brine)) * burial) / shoes.to_numpy()
    report_depths = pd.Index(np.arange(300.0, depth[-1], 100), name="DEPTH")
    section = np.searchsorted(shoes, report_depths)
    mud = 1.05 + np.cumsum(np.append(0, rng.uniform(0.06, 0.16, len(shoes))))[section]
    mud_weights = pd.Series(mud.round(2), report_depths, name="MUD")
    table = pd.DataFrame({"LEAK_OFF": tests.round(2), "INTEGRITY": np.nan}, shoes)
    return Record(water_depth, AIR_GAP, mud_weights, table, "simulated")
