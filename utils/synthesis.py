"""Chapter 2: synthetic sonic logs, and their reliability.

This module holds the sample table, the metrics and the reliability flag. It also exports the chapter's engines:

- ``RULES``, ``Rule`` and ``compare_rules``, the empirical relations that serve as baselines;
- ``MARS`` and ``Network``, two of the book's regressors;
- ``NearestMember`` and ``MapThenKMeans``, clusterings that can label the samples of a new well;
- ``SonicSynthesizer``, the production model, with prediction intervals;
- ``mud_window``, which derives mud-weight limits from sonic logs.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics import r2_score, root_mean_squared_error

from utils.engines.clustering import MapThenKMeans, NearestMember
from utils.engines.empirical_relations import RULES, Rule, compare_rules
from utils.engines.flagging.casing import score_casing_arrivals
from utils.engines.flagging.flags import DEAD_ATOL
from utils.engines.flagging.flat_runs import detect_dead_curve, score_stuck_values
from utils.engines.flagging.jumps import MIN_JUMP
from utils.engines.flagging.traces import Trace, extract_curves
from utils.engines.geomechanics import mud_window
from utils.engines.mars import MARS
from utils.engines.network import Network
from utils.engines.sonic.evaluation import relative_error, separation
from utils.engines.sonic.synthesizer import SonicSynthesizer
from utils.wells import Well, drilling, rock_physics
from utils.wells.curves import CURVES, SONIC, mask_impossible_values
from utils.wells.hole import compute_enlargement

__all__ = [
    "BOOK_INPUTS", "INPUTS", "MARS", "RULES", "SONIC",
    "MapThenKMeans", "NearestMember", "Network", "Rule", "SonicSynthesizer",
    "available_inputs", "compare_rules", "elastic_logs", "expected_error", "most_varied", "mud_window",
    "relative_error", "sample_table", "score", "separation", "synthesize", "window_means",
]  # fmt: skip

LATEROLOGS = [f"RLA{number}" for number in range(6)]
INPUTS = ["GR", "DCAL", "NPHI", "PEF", "RHOB", "log_RDEP", "log_RMED", "SHALE"]
BOOK_INPUTS = ["GR", "DCAL", "DPHI", "NPHI", "PEF", "RHOB", "SHALE", *(f"log_{name}" for name in LATEROLOGS)]
WINDOW_METRES = 50 * rock_physics.METRES_PER_FOOT  # the book's averaging window


def sample_table(wells: Sequence[Well], inputs: Sequence[str] = INPUTS) -> pd.DataFrame:
    """Tabulate the depths that have all `inputs` and both sonic logs.

    A reading counts as missing if it is impossible, dead, stuck, padded or, except for GR, made through casing.

    Parameters
    ----------
    wells : sequence of Well
        The wells to concatenate.
    inputs : sequence of str
        The columns that must have no gaps.

    Returns
    -------
    DataFrame
        Indexed by ``WELL`` and ``DEPTH`` (m). Besides the standard curves it has ``DCAL``, caliper minus bit size
        (in); ``VSH``, the shale volume from gamma ray (v/v); ``SHALE``, 1 where ``VSH`` exceeds 0.5, else 0; and
        ``BURIAL``, the depth below the sea bed (m). Interpreted lithology is never used.

    Examples
    --------
    >>> logs = pd.DataFrame({"RDEP": [100.0, -1], "DTC": 80.0, "DTS": 150.0}, index=[2000.0, 2000.5])
    >>> sample_table([Well("A-1", logs, logs[[]])], ["log_RDEP"])["log_RDEP"].to_dict()
    {('A-1', 2000.0): 2.0}
    """
    table, required = _concatenate_wells(wells), [*inputs, *SONIC]
    complete = table.dropna(subset=required)
    if complete.empty:
        absent = [name for name in required if table[name].isna().all()]
        cause = f": no well has {', '.join(absent)}" if absent else ""
        raise ValueError(f"No depth has all of {', '.join(required)}{cause}.")
    return complete.dropna(axis="columns", how="all")


def available_inputs(wells: Sequence[Well]) -> list[str]:
    """List the features that over two thirds of the wells have at depths with both sonic logs.

    Parameters
    ----------
    wells : sequence of Well
        The training wells.

    Returns
    -------
    list of str
        A subset of ``INPUTS``.

    Examples
    --------
    >>> logs = pd.DataFrame({"RHOB": [2.4], "DTC": 80.0, "DTS": 150.0})
    >>> available_inputs([Well("A-1", logs, logs[[]])])
    ['RHOB']
    """
    coverage = _concatenate_wells(wells).dropna(subset=SONIC)[INPUTS].notna().groupby("WELL").any().mean()
    return [name for name in INPUTS if coverage[name] > 2 / 3]


def most_varied(rows: pd.DataFrame, values: pd.Series, metres: float) -> pd.DataFrame:
    """Select the depth interval of one well in which `values` vary most, skipping intervals with large gaps.

    Parameters
    ----------
    rows : DataFrame
        Indexed by well and depth.
    values : Series
        One value for each row.
    metres : float
        The length of the interval.

    Returns
    -------
    DataFrame
        The rows of that interval.

    Examples
    --------
    >>> rows = pd.DataFrame({"GR": [50, 51, 20, 90]}, pd.MultiIndex.from_product([["A"], [0, 1, 2, 3]]))
    >>> most_varied(rows, rows["GR"], metres=2)["GR"].tolist()
    [20, 90]
    """
    interval = rows.groupby(_get_window_keys(rows.index, metres)).ngroup().to_numpy()
    summary = values.groupby(interval).agg(["std", "size"])
    return rows[interval == summary["std"][summary["size"] >= 0.8 * summary["size"].max()].idxmax()]


def synthesize(model: BaseEstimator, rows: pd.DataFrame) -> pd.DataFrame:
    """Predict both sonic logs, as a table.

    Parameters
    ----------
    model : estimator
        Fitted to a DataFrame of features, with the targets DTC and DTS.
    rows : DataFrame
        Holds those features, and any other columns.

    Returns
    -------
    DataFrame
        ``DTC`` and ``DTS`` (µs/ft), on the index of `rows`.

    Examples
    --------
    >>> rows = pd.DataFrame({"NPHI": [0.1, 0.3], "DTC": [70, 100], "DTS": [120, 220]})
    >>> synthesize(MARS().fit(rows[["NPHI"]], rows[SONIC]), rows).columns.tolist()
    ['DTC', 'DTS']
    """
    return pd.DataFrame(model.predict(rows[model.feature_names_in_]), index=rows.index, columns=SONIC)


def score(rows: pd.DataFrame, predicted: ArrayLike) -> pd.Series:
    """Score predictions of both sonic logs.

    Parameters
    ----------
    rows : DataFrame
        Holds the measured ``DTC`` and ``DTS`` (µs/ft).
    predicted : array-like of shape (n_samples, 2)
        The predicted DTC and DTS, in that order.

    Returns
    -------
    Series
        The R² and the RMSE (µs/ft) of each log.

    Examples
    --------
    >>> score(pd.DataFrame({"DTC": [80, 100], "DTS": [150, 250]}), [[85, 150], [95, 250]]).to_dict()
    {'R² DTC': 0.75, 'R² DTS': 1.0, 'RMSE DTC': 5.0, 'RMSE DTS': 0.0}
    """
    r2 = r2_score(rows[SONIC], predicted, multioutput="raw_values")
    rmse = root_mean_squared_error(rows[SONIC], predicted, multioutput="raw_values")
    return pd.Series([*r2, *rmse], ["R² DTC", "R² DTS", "RMSE DTC", "RMSE DTS"])


def elastic_logs(sonic: pd.DataFrame, density: pd.Series) -> pd.DataFrame:
    """Compute the dynamic elastic properties, after raising any DTS below √2 × DTC to that limit.

    Parameters
    ----------
    sonic : DataFrame
        Holds ``DTC`` and ``DTS`` (µs/ft).
    density : Series
        Bulk density (g/cm³), on the same index.

    Returns
    -------
    DataFrame
        ``DTC`` and ``DTS``; the moduli ``YOUNG``, ``SHEAR`` and ``BULK`` (GPa); ``POISSON`` and ``VPVS``.

    Examples
    --------
    >>> elastic_logs(pd.DataFrame({"DTC": [100.0], "DTS": [101.0]}), pd.Series([2.4]))["VPVS"].round(1).tolist()
    [1.4]
    """
    dtc, dts = rock_physics.possible_pair(sonic["DTC"].to_numpy(), sonic["DTS"].to_numpy())
    clipped = pd.DataFrame({"DTC": dtc, "DTS": dts}, sonic.index)
    return clipped.join(rock_physics.dynamic_moduli(clipped["DTC"], clipped["DTS"], density))


def window_means(cluster: ArrayLike, error: pd.Series) -> pd.DataFrame:
    """Average the cluster label and the error over 50-ft windows, as the book does.

    Parameters
    ----------
    cluster : array-like of int
        The cluster label of each sample.
    error : Series
        The error of each sample, indexed by well and depth (m).

    Returns
    -------
    DataFrame
        The mean ``cluster`` and ``error`` of each window.

    Examples
    --------
    >>> error = pd.Series([2.0, 4.0], pd.MultiIndex.from_product([["A"], [1.0, 2.0]]))
    >>> window_means([0, 1], error).to_numpy().tolist()
    [[0.5, 3.0]]
    """
    samples = pd.DataFrame({"cluster": np.asarray(cluster), "error": error})
    return samples.groupby(_get_window_keys(error.index, WINDOW_METRES)).mean()


def expected_error(known_cluster: ArrayLike, known_error: pd.Series, new_cluster: ArrayLike) -> NDArray:
    """Estimate each new sample's error as the mean out-of-fold error of its cluster.

    Parameters
    ----------
    known_cluster, new_cluster : array-like of int
        The cluster labels of the training samples, and of the new samples.
    known_error : Series
        The out-of-fold error of each training sample.

    Returns
    -------
    ndarray
        In the unit of `known_error`. A cluster with no training samples gets the overall mean.

    Examples
    --------
    >>> expected_error([0, 0, 1], pd.Series([2.0, 4.0, 9.0]), [1, 0, -1]).tolist()
    [9.0, 3.0, 5.0]
    """
    cluster_error = known_error.groupby(np.asarray(known_cluster)).mean()
    return cluster_error.reindex(np.asarray(new_cluster), fill_value=known_error.mean()).to_numpy()


def _get_window_keys(index: pd.Index, metres: float) -> list[pd.Index]:
    return [index.get_level_values(0), index.get_level_values(1) // metres]


def _concatenate_wells(wells: Sequence[Well]) -> pd.DataFrame:
    if not wells:
        raise ValueError("Got no wells. Chapter 2 needs three with both sonic logs.")
    return pd.concat(map(_derive_columns, wells), keys=[well.name for well in wells], names=["WELL", "DEPTH"])


def _mask_invalid_readings(logs: pd.DataFrame) -> pd.DataFrame:
    """Unlike `untrusted_curves`, keep bad hole, which the feature DCAL describes."""
    logs = mask_impossible_values(logs)
    in_casing = score_casing_arrivals(extract_curves(logs)) > 1
    for name in logs.columns.intersection(list(DEAD_ATOL)):
        curve = logs[name].mask(in_casing & (name != "GR"))
        trace = Trace(extract_curves(curve.to_frame()), name)
        is_stuck = name in MIN_JUMP and score_stuck_values(trace) > 1
        logs[name] = curve.mask(is_stuck | detect_dead_curve(trace, DEAD_ATOL[name]))
    return logs


def _derive_columns(well: Well) -> pd.DataFrame:
    logs = _mask_invalid_readings(well.logs).reindex(columns=list(CURVES))
    logs = logs.join(well.extras.reindex(columns=["DPHI", *LATEROLOGS]).astype(float))
    for name in ["RDEP", "RMED", *LATEROLOGS]:
        logs[f"log_{name}"] = np.log10(logs[name].where(logs[name] > 0))
    shale_volume = rock_physics.shale_volume(logs["GR"])
    # A well with no TVD is taken as vertical, and one with no drilling record as onshore.
    record = drilling.record(well)
    water_depth, rig_floor = np.nan_to_num([record.water_depth, record.rig_floor])
    return logs.assign(
        DCAL=compute_enlargement(logs, infer=False),
        SHALE=(shale_volume > 0.5).astype(float).where(logs["GR"].notna()),
        VSH=shale_volume,
        BURIAL=logs["TVD"].fillna(logs.index.to_series() - rig_floor) - water_depth,
        DTS=logs["DTS"].mask(rock_physics.impossible_shear(logs)),
    )
