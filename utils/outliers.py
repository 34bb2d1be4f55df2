"""Chapter 1: telling bad log data from rare rock.

The lesson calls scikit-learn's detectors itself. This module holds the data sets that it gives them, and the block
bootstrap. It also exports the chapter's engines: the proxy labels, and `flag_bad_data`.
"""
# ruff: noqa: F401

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from utils.engines.flagging.flags import FAULTS, flag_bad_data, untrusted_curves
from utils.engines.proxy_labels import (
    FIVE_LOGS,
    IN_GAUGE,
    caliper_labels,
    coal_and_washout,
    complete_rows,
    good_coal,
    lesson_well,
    lithology,
    sample_kinds,
    scorable_wells,
    scored_labels,
    washouts,
)
from utils.wells.curves import RESISTIVITIES
from utils.wells.well import Well

FEATURE_SUBSETS = {
    "FS1": ["GR", "RHOB", "DTC"],
    "FS2": ["GR", "RHOB", "RDEP"],
    "FS2**": ["GR", "RHOB", "RSHA"],
    "FS3": ["GR", "RHOB", "DTC", "RDEP"],
    "FS4": ["GR", "RHOB", "DTC", "NPHI"],
}
CUTOFFS = {"DRHO": 0.12, "PEF": 8.0, "GR": 350.0}


def log_resistivity(logs: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of `logs` with each resistivity replaced by its base-10 logarithm.

    Parameters
    ----------
    logs : DataFrame
        Curves, with resistivities in ohm.m.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> log_resistivity(pd.DataFrame({"GR": [50.0], "RDEP": [100.0]})).iloc[0].tolist()
    [50.0, 2.0]
    """
    return logs.assign(**{name: np.log10(logs[name]) for name in RESISTIVITIES if name in logs})


def demo_points() -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return a cluster of 20 inliers, followed by 5 outliers that lie 0.5 to 1 from it.

    Returns
    -------
    points : ndarray of shape (25, 2)
    is_outlier : ndarray of bool

    Examples
    --------
    >>> np.flatnonzero(demo_points()[1]).tolist()
    [20, 21, 22, 23, 24]
    """
    inliers = [
        (1.99, 2.11), (2.23, 2.13), (2.15, 2.11), (1.85, 1.95), (1.74, 1.99), (1.97, 1.82), (2.08, 2.31),
        (1.80, 2.19), (2.26, 1.90), (1.85, 1.84), (1.68, 2.03), (1.62, 1.94), (2.03, 2.24), (2.24, 1.80),
        (1.87, 2.08), (1.93, 1.89), (2.10, 1.99), (2.01, 2.01), (2.05, 1.89), (1.88, 2.21),
    ]  # fmt: skip
    points = np.array([*inliers, (3.15, 1.89), (2.33, 3.15), (1.15, 2.63), (1.05, 1.31), (2.67, 1.15)])
    return points, np.arange(len(points)) >= len(inliers)


def with_mud_readings(logs: pd.DataFrame, share: float, seed: int = 0) -> pd.DataFrame:
    """Return a copy of `logs` in which random samples read as in a large washout.

    Parameters
    ----------
    logs : DataFrame
        Curves, including RHOB (g/cm3) and NPHI (v/v), which are set to about 1.5 and 0.6.
    share : float
        The fraction of the samples to corrupt.
    seed : int

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> int((with_mud_readings(pd.DataFrame({"RHOB": [2.4] * 10, "NPHI": 0.2}), 0.3)["RHOB"] < 2).sum())
    3
    """
    rng = np.random.default_rng(seed)
    depths = rng.permutation(logs.index)[: round(share * len(logs))]
    corrupted = logs.copy()
    corrupted.loc[depths, ["RHOB", "NPHI"]] = rng.normal([1.5, 0.6], [0.07, 0.04], (len(depths), 2))
    return corrupted


def resample_stretches(is_bad: pd.Series, metres: float, times: int, seed: int = 0) -> list[NDArray[np.intp]]:
    """Draw block-bootstrap resamples: cut the well into blocks, and draw as many with replacement.

    Parameters
    ----------
    is_bad : Series of bool
        Labels, indexed by depth (m).
    metres : float
        The block length (m).
    times : int
        The number of resamples. Those that hold only one class cannot be scored, and are dropped.
    seed : int

    Returns
    -------
    list of ndarray
        Each resample's row positions in `is_bad`.

    Examples
    --------
    >>> resample_stretches(pd.Series([True, False] * 3, [0.0, 1, 10, 11, 20, 21]), metres=10, times=1)
    [array([4, 5, 2, 3, 2, 3])]
    """
    blocks = list(is_bad.groupby(is_bad.index // metres).indices.values())
    block_indices = np.random.default_rng(seed).integers(len(blocks), size=(times, len(blocks)))
    resamples = [np.concatenate([blocks[index] for index in indices]) for indices in block_indices]
    return [rows for rows in resamples if is_bad.iloc[rows].nunique() == 2]


def validation_sets(well: Well, curves: Sequence[str], seed: int = 0) -> dict[str, pd.DataFrame]:
    """Build the book's first three validation sets. The amounts of noise, and of bad hole in set 3, are ours.

    Parameters
    ----------
    well : Well
        A well with a caliper. Set 3 is omitted if it has no lithology labels.
    curves : sequence of str
        The mnemonics of the features.
    seed : int

    Returns
    -------
    dict of DataFrame
        `curves`, and a column ``KIND``: "good", "noise" or "bad hole".

    Examples
    --------
    >>> from utils.wells import simulated_field
    >>> list(validation_sets(simulated_field().washout[0], ["GR", "RHOB"]))
    ['1, noise', '2, bad hole', '3, mixed']
    """
    rng, logs = np.random.default_rng(seed), complete_rows(well.logs, curves)
    is_bad = caliper_labels(well.logs)[logs.index]
    in_gauge, washed_out = logs[~is_bad.fillna(True)], logs[is_bad.fillna(False)]
    if in_gauge.empty or washed_out.empty:
        raise ValueError(f"{well.name} lacks in-gauge or washed-out samples with all of {', '.join(curves)}.")

    def sample_rows(table: pd.DataFrame, count: int, kind: str = "good") -> pd.DataFrame:
        return table.sample(min(count, len(table)), random_state=rng).assign(KIND=kind)

    def generate_noise(good: pd.DataFrame, count: int) -> pd.DataFrame:
        """Draw each curve independently and uniformly over its range; resistivity is log-uniform."""
        X = log_resistivity(good[logs.columns])
        noise = pd.DataFrame(rng.uniform(X.min(), X.max(), (count, len(curves))), columns=X.columns)
        return noise.assign(**10 ** noise.filter(RESISTIVITIES), KIND="noise")

    good = sample_rows(in_gauge, 4037)
    sets = {"1, noise": [good, generate_noise(good, 200)]}
    sets["2, bad hole"] = [good, sample_rows(washed_out, 91, "bad hole")]
    rock = lithology(well)[in_gauge.index]
    if other_rocks := list(rock[~rock.isin(["shale", "unknown"])].value_counts().index[:3]):
        counts = {"shale": 101} | dict.fromkeys(other_rocks, 201)
        mixed = pd.concat([sample_rows(in_gauge[rock == name], count) for name, count in counts.items()])
        sets["3, mixed"] = [mixed, generate_noise(mixed, 40), sample_rows(washed_out, 30, "bad hole")]
    return {name: pd.concat(tables, ignore_index=True) for name, tables in sets.items()}


def known_defects(well: Well, curves: Sequence[str]) -> pd.DataFrame:
    """Build the fourth validation set: a whole simulated well, labelled with its known defects.

    Parameters
    ----------
    well : Well
        A simulated well.
    curves : sequence of str
        The mnemonics of the features.

    Returns
    -------
    DataFrame
        `curves`, and a column ``KIND``: the defect that affects them, or "good".

    Examples
    --------
    >>> from utils.wells import simulated_field
    >>> known_defects(simulated_field().washout[0], ["RHOB"])["KIND"].value_counts().index[:2].tolist()
    ['good', 'bad hole']
    """
    if "FAULT" not in well.extras:
        raise ValueError(f"The defects of {well.name} are not known. Use a simulated well.")
    logs = complete_rows(well.logs, curves)
    truth = well.extras.loc[logs.index]
    is_affected = (truth["FAULT"] == "bad hole") | truth["FAULT_CURVE"].isin(curves)
    return logs.assign(KIND=truth["FAULT"].astype(str).where(is_affected, "good"))


def cutoff_labels(logs: pd.DataFrame) -> pd.DataFrame:
    """Apply the cut-offs that label the book's own fourth set.

    Parameters
    ----------
    logs : DataFrame
        Any of DRHO, PEF and GR, whose cut-offs are 0.12 g/cm3, 8 b/e and 350 gAPI.

    Returns
    -------
    DataFrame of bool
        True where each curve exceeds its cut-off, and False for an absent curve.

    Examples
    --------
    >>> cutoff_labels(pd.DataFrame({"GR": [80.0, 400.0]}))["GR"].tolist()
    [False, True]
    """
    return logs.reindex(columns=list(CUTOFFS)) > pd.Series(CUTOFFS)


def has_own_shallow_log(well: Well) -> bool:
    """Test whether RSHA covers at least 10 washed-out samples, and is not a copy of RMED there.

    Parameters
    ----------
    well : Well

    Returns
    -------
    bool

    Examples
    --------
    >>> has_own_shallow_log(Well("A", pd.DataFrame({"CALI": [14] * 10, "BS": 8.5, "RSHA": 1}), pd.DataFrame()))
    True
    """
    washed_out = well.logs[caliper_labels(well.logs).fillna(False)]
    logs = washed_out.reindex(columns=["RSHA", "RMED"]).dropna(subset="RSHA")
    return len(logs) >= 10 and bool((logs["RSHA"] != logs["RMED"]).mean() > 0.9)
