"""Chapter 2's project: its table, its baselines, and its worked solutions."""

import inspect
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from utils.exercises import project
from utils.exercises.exercise import Exercise, IncorrectAnswerError
from utils.exercises.project import Solution
from utils.synthesis import sample_table
from utils.wells import Well
from utils.wells.rock_physics import MIN_VP_VS, mudrock_dts

LOGS = ["DTC", "GR", "VSH", "NPHI", "RHOB", "PEF", "DCAL", "log_RDEP", "BURIAL"]
MAX_MUDROCK_DTC = 170  # us/ft; beyond it the published line diverges


def build_shear_table(wells: Sequence[Well]) -> pd.DataFrame:
    """Tabulate the depths with both sonic logs, with the formation and the well's position (km). Gaps are kept."""
    extras = {well.name: well.extras.reindex(columns=["FORMATION", "X_LOC", "Y_LOC"]) for well in wells}
    geology = pd.concat(extras, names=["WELL", "DEPTH"])
    position = geology[["X_LOC", "Y_LOC"]].groupby("WELL").transform("median").fillna(0) / 1000
    geology = geology[["FORMATION"]].assign(EAST=position["X_LOC"], NORTH=position["Y_LOC"])
    return sample_table(wells, []).reindex(columns=[*LOGS, "DTS"]).join(geology)


def score(
    train: pd.DataFrame, mine: Solution | None = None, blind: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Return each well's RMSE of DTS (µs/ft) and their mean: cross-validated in `train`, or else in `blind`."""
    table = project.score_solutions(_evaluate, BASELINES, mine, train, blind).T
    return pd.concat([table.mean().to_frame("mean").T, table]).round(1)


def predict_held_out(solution: Solution, train: pd.DataFrame, blind: pd.DataFrame | None = None) -> pd.Series:
    """Return the DTS that `solution` predicts in `blind` or, by default, out of fold in `train`."""
    if blind is None:
        dts = project.predict_out_of_fold(solution, train, "DTS", train.index.get_level_values("WELL"))
    else:
        dts = pd.Series(project.predict_test_rows(solution, train, blind, "DTS"), blind.index)
    if gap_count := np.count_nonzero(~np.isfinite(dts.astype(float))):
        raise IncorrectAnswerError(f"{gap_count} predictions are NaN or infinite. Every depth needs a value.")
    return dts


def compute_residuals(solution: Solution, train: pd.DataFrame) -> pd.DataFrame:
    """Return the position and the mean out-of-fold log(measured / predicted) of each formation in each well."""
    rows = train.assign(RESIDUAL=np.log(train["DTS"] / predict_held_out(solution, train)))
    return rows.groupby(["WELL", "FORMATION"])[["EAST", "NORTH", "RESIDUAL"]].mean().reset_index()


def _evaluate(solution: Solution, train: pd.DataFrame, blind: pd.DataFrame | None) -> pd.Series:
    return _score_wells(train if blind is None else blind, predict_held_out(solution, train, blind))


def _score_wells(rows: pd.DataFrame, y_pred: pd.Series) -> pd.Series:
    wells = rows.assign(y_pred=y_pred).groupby("WELL")
    return wells.apply(lambda well: root_mean_squared_error(well["DTS"], well["y_pred"]))


# The worked solutions. A learner is shown the source of each function.


def predict_published_line(train: pd.DataFrame, test: pd.DataFrame) -> pd.Series:
    return mudrock_dts(test["DTC"].clip(upper=MAX_MUDROCK_DTC))


def predict_local_line(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    model = LinearRegression().fit(1 / train[["DTC"]], 1 / train["DTS"])
    return 1 / model.predict(1 / test[["DTC"]]).clip(min=1 / train["DTS"].max())


def predict_dts(train: pd.DataFrame, test: pd.DataFrame) -> pd.Series:
    # Trees cannot extrapolate, but the ratio of the two logs varies far less than DTS does.
    features = [name for name in ["DTC", "NPHI", "RHOB", "VSH", "log_RDEP"] if train[name].notna().any()]
    model = HistGradientBoostingRegressor(max_depth=3, early_stopping=False)
    model.fit(train[features], np.log(train["DTS"] / train["DTC"]))
    return test["DTC"] * np.exp(model.predict(test[features])).clip(min=np.sqrt(2))


def predict_correction(residuals: pd.DataFrame, test: pd.DataFrame) -> pd.Series:
    result, position = pd.Series(0.0, test.index), ["EAST", "NORTH"]
    for formation, rows in test.groupby("FORMATION"):
        offset_wells = residuals[residuals["FORMATION"] == formation]
        if len(offset_wells):
            model = GaussianProcessRegressor(RBF(length_scale=30), alpha=1, optimizer=None)
            model.fit(offset_wells[position], offset_wells["RESIDUAL"])
            result.loc[rows.index] = model.predict(rows[position])
    return result


BASELINES: dict[str, Solution] = {"naive": predict_published_line, "good": predict_dts}


def _verify_line(solution: Solution) -> None:
    for slope, intercept in [(1.05, 1.2), (1.4, 0.9)]:
        rows = pd.DataFrame({"DTC": np.linspace(60, 140, 50)})
        rows = rows.assign(DTS=mudrock_dts(rows["DTC"], slope, intercept)).rename_axis("DEPTH")
        train, test = rows.iloc[:-1:2], rows.iloc[1:-1:2]
        error = (predict_held_out(solution, train, test) / test["DTS"] - 1).abs().max()
        if error > 0.005:
            raise IncorrectAnswerError(
                f"On samples that lie exactly on a line of Vp against Vs, your DTS is up to {error:.1%} wrong. "
                "Fit to the function's first argument, in velocities, and return slowness."
            )


line = Exercise(
    hint="Any unit of velocity will do, so fit `1 / train['DTS']` to `1 / train[['DTC']]`, and take the reciprocal "
    "of the prediction.",
    answer=inspect.getsource(predict_local_line),
    explanation="Score it with `exercises.score(train, mine=predict_local_line)`. In very slow rock a straight line "
    "can reach zero velocity, so the worked solution clips at the slowest shear in the training set.",
    verify=_verify_line,
)


def _verify_delivery(solution: Solution, train: pd.DataFrame) -> None:
    dts = predict_held_out(solution, train)
    if count := int((dts < 0.999 * MIN_VP_VS * train["DTC"]).sum()):
        raise IncorrectAnswerError(f"At {count} depths DTS is under √2 × DTC: a negative Poisson's ratio.")
    actual = _score_wells(train, dts).mean()
    baseline = project.score_baseline(_evaluate, predict_dts, train, None).mean()
    if actual > 1.05 * baseline:
        raise IncorrectAnswerError(
            f"Expected within 5% of the baseline, {baseline:.1f} µs/ft, got {actual:.1f}."
        )
    project.require_fit_to_training_rows(solution, train, "DTS")


deliver = Exercise(
    hint="`HistGradientBoostingRegressor` accepts missing values. Try shallow trees, few features, and "
    "`np.log(DTS / DTC)` as the target.",
    answer=inspect.getsource(predict_dts),
    explanation="`exercises.score(train, mine=predict_dts)` shows the error well by well.",
    verify=_verify_delivery,
)


def _verify_correction(solution: Callable) -> None:
    residuals = pd.DataFrame({"WELL": [*"ABCDEF"] * 2, "FORMATION": np.repeat(["Upper", "Lower"], 6)})
    residuals["EAST"], residuals["NORTH"] = [400, 403, 406, 600, 603, 606] * 2, 6500.0
    residuals["RESIDUAL"] = np.repeat([0.1, -0.1, -0.2, 0.2], 3)
    cases = {
        "among three wells whose residual in that formation is +0.1": ("Upper", 402, 6501, 0.04, 0.11),
        "among three wells whose residual in that formation is −0.1": ("Upper", 604, 6499, -0.11, -0.04),
        "where that formation's residual is −0.2, and another's is +0.1": ("Lower", 402, 6501, -0.22, -0.08),
        "800 km from any well": ("Upper", 402, 7300, -0.01, 0.01),
        "in a formation that no well has": ("Other", 402, 6501, -0.01, 0.01),
        "at a depth with no formation": (np.nan, 402, 6501, -0.01, 0.01),
    }
    index = pd.MultiIndex.from_product([["New"], np.arange(len(cases), dtype=float)], names=["WELL", "DEPTH"])
    test = pd.DataFrame([case[:3] for case in cases.values()], index, ["FORMATION", "EAST", "NORTH"])
    actual = project.predict_test_rows(solution, residuals, test.assign(RESIDUAL=0), "RESIDUAL")
    for value, (location, (*_, low, high)) in zip(actual, cases.items(), strict=True):
        if not low <= value <= high:
            raise IncorrectAnswerError(f"Expected {low:+g} to {high:+g} {location}, got {value:+.2f}.")


neighbours = Exercise(
    hint="Start from `pd.Series(0.0, test.index)`, and loop over `test.groupby('FORMATION')`. Fit a new model to that "
    "formation's rows of `residuals`, if there are any.",
    answer=inspect.getsource(predict_correction),
    explanation="Now combine it with your model, as the text below shows, and see whether the score improves.",
    verify=_verify_correction,
)
