"""Score synthetic logs against measured ones in held-out wells."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import root_mean_squared_error

from utils.engines.network import Network
from utils.engines.sonic.lithology import QUARTZ_DENSITY
from utils.engines.sonic.preprocessing import select_possible_sonic, standardize_logs
from utils.engines.sonic.synthesizer import SonicSynthesizer
from utils.wells import Well
from utils.wells.curves import SONIC
from utils.wells.rock_physics import density_porosity

BOOK_CURVES = ["GR", "RHOB", "NPHI", "log_RDEP", "log_RMED"]
MEASURED = ["DTC_measured", "DTS_measured"]
RARE_ROCKS = ["gas sand", "chalk", "coal", "halite", "anhydrite"]
# Gas has no label, so gas sand is sandstone above this crossover (v/v) and resistivity (ohm.m).
GAS_CROSSOVER, GAS_RESISTIVITY = 0.08, 5.0


def classify_rocks(well: Well) -> pd.Series:
    """Return one of `RARE_ROCKS` or "ordinary" at each depth, from the lithology labels and, for gas, the logs."""
    logs, label = standardize_logs(well.logs), well.lithology
    crossover = density_porosity(logs["RHOB"], matrix=QUARTZ_DENSITY) - logs["NPHI"]
    sand = label.eq("sandstone") | label.isna() & (logs["GR"] > 25)
    gas = sand & (crossover > GAS_CROSSOVER) & (logs["RDEP"] > GAS_RESISTIVITY)
    return label.where(label.isin(RARE_ROCKS), "ordinary").mask(gas, "gas sand").rename("ROCK")


def build_depth_table(wells: Sequence[Well]) -> pd.DataFrame:
    """Return the logs by WELL and DEPTH, with log_RDEP, log_RMED, ROCK, and the sonic logs named as `MEASURED`."""
    table = pd.concat({well.name: standardize_logs(well.logs) for well in wells}, names=["WELL", "DEPTH"])
    table[MEASURED] = select_possible_sonic(table)
    table[["log_RDEP", "log_RMED"]] = np.log10(table[["RDEP", "RMED"]])
    return table.drop(columns=SONIC).assign(ROCK=pd.concat(map(classify_rocks, wells)).to_numpy())


def predict_wells(
    model: SonicSynthesizer, wells: Sequence[Well], hide: Sequence[str] = SONIC
) -> pd.DataFrame:
    """Return the depth table with predictions made without the curves in `hide`, where DTC was measured."""
    table = build_depth_table(wells)
    predicted = pd.concat(
        model.predict(well.logs.drop(columns=list(hide), errors="ignore")) for well in wells
    )
    table[list(predicted)] = predicted.set_axis(table.index)
    return table[table["DTC_measured"].notna() & (table["DTC"].notna() | table["withheld"])]


def predict_gaps(predict: Callable, wells: Sequence[Well], metres: float) -> pd.DataFrame:
    """Remove both sonic logs from one in five blocks of `metres`, and return the depth table of those blocks."""
    table = build_depth_table(wells)
    inputs = (
        well.logs.mask(np.outer(well.logs.index // metres % 5 == 0, well.logs.columns.isin(SONIC)))
        for well in wells
    )
    table = table.assign(**pd.concat(map(predict, inputs)).set_axis(table.index))
    return table[table.index.get_level_values("DEPTH") // metres % 5 == 0].filter(regex="^DT")


def select_complete(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows in which both logs were predicted and measured."""
    return table.dropna(subset=[*SONIC, *MEASURED])


def compute_rmse(table: pd.DataFrame, names: Sequence[str] = SONIC) -> float:
    """Return the RMSE in us/ft, pooled over the logs in `names`."""
    measured = table[[f"{name}_measured" for name in names]]
    return root_mean_squared_error(np.ravel(measured), np.ravel(table[list(names)]))


def is_covered(table: pd.DataFrame, name: str) -> pd.Series:
    """Return whether the measurement of the log `name` lies within its interval."""
    return table[f"{name}_measured"].between(table[f"{name}_low"], table[f"{name}_high"])


def score_by_rock(table: pd.DataFrame) -> pd.DataFrame:
    """Score DTC in each rock type, at depths with density and neutron logs."""
    table = table.dropna(subset=["RHOB", "NPHI"])
    rows = table.dropna(subset="DTC")
    rock = rows["ROCK"]
    columns = {
        "Wells": table.reset_index().groupby("ROCK")["WELL"].nunique(),
        "Depths": table["ROCK"].value_counts(),
        "Withheld (%)": 100 * table["withheld"].groupby(table["ROCK"]).mean(),
        "Bias": (rows["DTC"] - rows["DTC_measured"]).groupby(rock).mean(),
        "RMSE": rows.groupby(rock).apply(compute_rmse, ["DTC"]),
        "Coverage (%)": 100 * is_covered(rows, "DTC").groupby(rock).mean(),
        "Half-width (%)": (50 * (rows["DTC_high"] - rows["DTC_low"]) / rows["DTC"]).groupby(rock).median(),
        "Vp/Vs": (rows["DTS"] / rows["DTC"]).groupby(rock).median(),
    }
    return pd.DataFrame(columns).filter(["ordinary", *RARE_ROCKS], axis=0).rename_axis("Rock")


def score_predictions(table: pd.DataFrame) -> pd.Series:
    """Return the accuracy and coverage of a table from `predict_gaps`, and for `predict_wells` the separation too."""
    table = select_complete(table)
    scores = {"RMSE": compute_rmse(table)} | {f"{name} RMSE": compute_rmse(table, [name]) for name in SONIC}
    scores |= {f"{name} coverage (%)": 100 * is_covered(table, name).mean() for name in SONIC}
    if "expected_error" in table:
        scores["Separation"] = separation(table["expected_error"], compute_percent_error(table))
        scores["Familiar (%)"] = 100 * table["familiar"].mean()
    return pd.Series(scores)


def score_book_network(training: Sequence[Well], table: pd.DataFrame, seed: int = 0) -> float:
    """Fit the book's network to `training`, and return its RMSE on `table`, which must have all `BOOK_CURVES`."""
    rows = build_depth_table(training).dropna(subset=[*BOOK_CURVES, *MEASURED])
    rows = rows.iloc[:: max(1, len(rows) // 30_000)]
    network = Network(random_state=seed).fit(rows[BOOK_CURVES], rows[MEASURED])
    return root_mean_squared_error(np.ravel(table[MEASURED]), np.ravel(network.predict(table[BOOK_CURVES])))


def relative_error(rows: pd.DataFrame, predicted: ArrayLike) -> pd.Series:
    """Compute the book's metric at each depth: ``|predicted - measured| / measured``, averaged over both logs.

    Parameters
    ----------
    rows : DataFrame
        Holds the measured ``DTC`` and ``DTS`` (µs/ft).
    predicted : array-like of shape (n_samples, 2)
        The predicted DTC and DTS, in that order.

    Returns
    -------
    Series
        In percent, on the index of `rows`.

    Examples
    --------
    >>> relative_error(pd.DataFrame({"DTC": [100], "DTS": [200]}), [[110, 160]]).tolist()
    [15.0]
    """
    return (100 * (rows[SONIC] - np.asarray(predicted)).abs() / rows[SONIC]).mean(axis=1)


def compute_percent_error(table: pd.DataFrame) -> pd.Series:
    """Return `relative_error` for a table from `predict_wells`."""
    return relative_error(table[MEASURED].set_axis(SONIC, axis=1), table[SONIC])


def separation(expected: ArrayLike, error: ArrayLike) -> float:
    """Divide the mean `error` in the highest quintile of `expected` by that in the lowest.

    Parameters
    ----------
    expected, error : array-like of shape (n_samples,)
        The expected and the observed error. Rows tied in `expected` share their mean `error`.

    Returns
    -------
    float
        1 for an uninformative ranking, and higher for a better one.

    Examples
    --------
    >>> separation([1, 1, 1, 2, 2], [2.0, 3.0, 4.0, 5.0, 7.0])
    2.0
    """
    errors = pd.Series(np.asarray(error), np.asarray(expected)).sort_index()
    means, count = errors.groupby(level=0).transform("mean").to_numpy(), max(len(errors) // 5, 1)
    return float(means[-count:].mean() / means[:count].mean())
