"""Proxy labels of data quality, made from the caliper and the lithology, and the selection of wells by them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from utils.wells.curves import mask_impossible_values
from utils.wells.depth import find_runs
from utils.wells.hole import compute_enlargement
from utils.wells.well import Field, Well

FIVE_LOGS = ["GR", "RHOB", "DTC", "NPHI", "RDEP"]
IN_GAUGE = 0.75  # inches either side of the bit size
WASHED_OUT = 4.0  # inches over the bit size, as in the book
MAX_COAL_DENSITY = 1.8  # g/cm3. A lithology label can be a metre off depth, so RHOB must confirm it
MAX_WASHOUT_GAP_M = 5.0  # a rugose hole drops below WASHED_OUT for a few metres at a time
MAX_BAD_FRACTION = 0.15  # above this fraction of the labels, washouts are no longer outliers


def complete_rows(logs: pd.DataFrame, curves: Sequence[str]) -> pd.DataFrame:
    """Select curves, at the depths where all of them have a physically possible value.

    Parameters
    ----------
    logs : DataFrame
        Curves in standard units, indexed by depth (m).
    curves : sequence of str
        The mnemonics to keep. One that `logs` lacks raises ValueError.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> len(complete_rows(pd.DataFrame({"GR": [50, 60, np.nan], "RHOB": [2.4, 0.2, 2.5]}), ["GR", "RHOB"]))
    1
    """
    if missing := [name for name in curves if name not in logs]:
        raise ValueError(f"The well has no {' or '.join(missing)} log.")
    return mask_impossible_values(logs[list(curves)]).dropna()


def caliper_labels(logs: pd.DataFrame) -> pd.Series:
    """Label each depth by its hole enlargement.

    Parameters
    ----------
    logs : DataFrame
        CALI and BS (in). If BS is absent, it is inferred from CALI.

    Returns
    -------
    Series
        True at more than 4 in over bit size, False within 0.75 in of it, and otherwise NA.

    Examples
    --------
    >>> caliper_labels(pd.DataFrame({"CALI": [8.6, 10.5, 14.0], "BS": 8.5})).tolist()
    [False, <NA>, True]
    """
    enlargement = compute_enlargement(logs, infer=logs.filter(["BS"]).isna().all(axis=None))
    is_washed_out = enlargement > WASHED_OUT
    return is_washed_out.astype("boolean").where(is_washed_out | (enlargement.abs() <= IN_GAUGE))


def scored_labels(well: Well) -> pd.Series:
    """Return `caliper_labels` at the depths that have a label and all of `FIVE_LOGS`.

    Parameters
    ----------
    well : Well

    Returns
    -------
    Series of bool

    Examples
    --------
    >>> from utils.wells import simulated_field
    >>> scored_labels(simulated_field().washout[0]).value_counts().index.tolist()
    [False, True]
    """
    is_complete = mask_impossible_values(well.logs.reindex(columns=FIVE_LOGS)).notna().all(axis=1)
    return caliper_labels(well.logs)[is_complete].dropna().astype(bool)


def lithology(well: Well) -> pd.Series:
    """Return the interpreted lithology at each depth, or "unknown".

    Parameters
    ----------
    well : Well

    Returns
    -------
    Series of str

    Examples
    --------
    >>> lithology(Well("A", pd.DataFrame({"GR": [60.0]}), pd.DataFrame())).tolist()
    ['unknown']
    """
    return well.lithology.fillna("unknown").astype(str)


def good_coal(well: Well) -> pd.Series:
    """Find well-measured coal: labelled as coal, with RHOB under 1.8 g/cm3, in gauge hole.

    Parameters
    ----------
    well : Well

    Returns
    -------
    Series of bool

    Examples
    --------
    >>> logs = pd.DataFrame({"RHOB": 1.4, "CALI": [8.5, 14.0], "BS": 8.5})
    >>> good_coal(Well("A", logs, pd.DataFrame({"LITHOLOGY": ["coal", "coal"]}))).tolist()
    [True, False]
    """
    is_in_gauge = compute_enlargement(well.logs).abs() <= IN_GAUGE
    return (well.lithology == "coal") & (well.logs["RHOB"] < MAX_COAL_DENSITY) & is_in_gauge


def sample_kinds(well: Well) -> pd.Series:
    """Classify each depth as "washed out", "coal, in gauge" or "other rock, in gauge".

    Parameters
    ----------
    well : Well

    Returns
    -------
    Series
        NaN where `caliper_labels` gives no label.

    Examples
    --------
    >>> sample_kinds(Well("A", pd.DataFrame({"RHOB": 1.6, "CALI": [14], "BS": 8.5}), pd.DataFrame())).tolist()
    ['washed out']
    """
    kinds = caliper_labels(well.logs).map({True: "washed out", False: "other rock, in gauge"})
    return kinds.mask(good_coal(well), "coal, in gauge")


def washouts(is_bad: pd.Series) -> pd.DataFrame:
    """Group bad samples that lie within 5 m of each other into washouts.

    Parameters
    ----------
    is_bad : Series of bool
        Labels, indexed by depth (m).

    Returns
    -------
    DataFrame
        Each washout's ``top`` and ``base`` (m), and its number of ``samples``.

    Examples
    --------
    >>> washouts(pd.Series([True, False, True, True], [10.0, 11, 12, 50])).to_numpy().tolist()
    [[10.0, 12.0, 2.0], [50.0, 50.0, 1.0]]
    """
    depth = pd.Series(is_bad.index[is_bad])
    washout_number = (depth.diff() > MAX_WASHOUT_GAP_M).cumsum()
    return depth.groupby(washout_number).agg(top="min", base="max", samples="size")


def scorable_wells(field: Field) -> list[Well]:
    """Select the washout wells whose `scored_labels` hold at least 10 bad and 500 good samples.

    Parameters
    ----------
    field : Field

    Returns
    -------
    list of Well
        Never empty: ValueError is raised instead.

    Examples
    --------
    >>> from utils.wells import simulated_field
    >>> len(scorable_wells(simulated_field()))
    4
    """
    wells = [well for well in field.washout if (y := scored_labels(well)).sum() >= 10 and (~y).sum() >= 500]
    if not wells:
        raise ValueError(
            f"No well has {', '.join(FIVE_LOGS)} and a caliper in both gauge and washed-out hole, so there are "
            "no labels to score a detector against. Follow this lesson on `wells.open_field()`; "
            "`outliers.flag_bad_data` needs no caliper and will check your own wells."
        )
    return wells


def lesson_well(wells: list[Well]) -> Well:
    """Select the well with the most washouts, preferring those with coal and under 15% bad samples.

    Parameters
    ----------
    wells : list of Well

    Returns
    -------
    Well

    Examples
    --------
    >>> from utils.wells import simulated_field
    >>> lesson_well(simulated_field().washout).name
    'Simulated 11'
    """

    def rank_well(well: Well) -> tuple[bool, bool, int]:
        is_bad = scored_labels(well)
        return bool(good_coal(well).any()), bool(is_bad.mean() < MAX_BAD_FRACTION), len(washouts(is_bad))

    return max(wells, key=rank_well)


def coal_and_washout(
    well: Well, metres: float = 100.0
) -> tuple[float, float, dict[str, tuple[float, float]]]:
    """Select an interval with a low-density washout and, if one is near, a coal seam.

    Parameters
    ----------
    well : Well
    metres : float
        The length of the interval (m).

    Returns
    -------
    top, base : float
        The depths of the interval (m).
    beds : dict
        The top and base (m) of the "washout" and of any "coal".

    Examples
    --------
    >>> from utils.wells import simulated_field
    >>> list(coal_and_washout(lesson_well(simulated_field().washout))[2])
    ['washout', 'coal']
    """
    density = well.logs["RHOB"]
    density_deficit = (density.median() - density).clip(lower=0)

    def sum_deficit_by_run(mask: pd.Series) -> dict[tuple[float, float], float]:
        starts, stops = find_runs(mask, mask.index)
        spans = zip(mask.index[starts], mask.index[stops - 1], strict=True)
        return {(top, base): density_deficit.loc[top:base].sum() for top, base in spans}

    # Prefer washouts outside coal, which would be both bad data and rare rock.
    is_bad = scored_labels(well).reindex(density.index, fill_value=False)
    bad_runs = sum_deficit_by_run(is_bad & (well.lithology != "coal")) or sum_deficit_by_run(is_bad)
    seams = sum_deficit_by_run(good_coal(well))
    beds = {"washout": max(bad_runs, key=bad_runs.__getitem__)}
    if pairs := [(run, seam) for run in bad_runs for seam in seams if np.ptp([*run, *seam]) < 0.9 * metres]:
        beds["washout"], beds["coal"] = max(pairs, key=lambda pair: bad_runs[pair[0]] * seams[pair[1]])
    centre = (np.min(list(beds.values())) + np.max(list(beds.values()))) / 2
    return round(centre - metres / 2), round(centre + metres / 2), beds
