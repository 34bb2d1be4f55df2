"""Chapter 1's project: the wells to audit, the metric, the baselines, and two checks."""

import inspect
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest, RandomForestClassifier

from utils import outliers
from utils.exercises.exercise import Exercise, IncorrectAnswerError, format_value
from utils.exercises.project import score_baseline, score_solutions
from utils.wells import Well, simulated_field
from utils.wells.defects import inject

type Tables = dict[str, pd.DataFrame]
type Audit = Callable[[pd.DataFrame, Tables], Any]

DEFECTS = ["washout", "spike", "cycle skip", "stuck value", "straight-line fill"]
FALSE_POSITIVE_RATE = 0.05
MIN_GAIN = 0.05  # over the "good" baseline, whose score varies by less with the seed of `inject`
CHECK_FIELD_SEED = 7  # no notebook opens this simulated field


def split_wells(wells: list[Well]) -> tuple[Tables, Tables]:
    """Return practice wells and held-out wells: tables of five logs with injected defects, and ``KIND``."""
    if len(wells) < 3:
        raise ValueError(f"The project needs three wells with washouts and a caliper, and has {len(wells)}.")
    lesson_well = outliers.lesson_well(wells)
    others = [well for well in wells if well is not lesson_well]
    tables = {well.name: _build_table(well, seed) for seed, well in enumerate([lesson_well, *others])}
    held_out = {well.name: tables.pop(well.name) for well in others[1::2]}
    return tables, held_out


def _build_table(well: Well, seed: int) -> pd.DataFrame:
    logs, truth = inject(outliers.complete_rows(well.logs, outliers.FIVE_LOGS), seed)
    names = {"washed out": "washout", "coal, in gauge": "coal", "other rock, in gauge": "sound"}
    kind = outliers.sample_kinds(well).map(names)
    is_caved_coal = (kind == "washout") & (well.lithology == "coal")
    has_own_defect = well.extras.reindex(columns=["FAULT"])["FAULT"].isin(DEFECTS)
    kind = kind.mask(is_caved_coal | has_own_defect)[logs.index]
    return logs.assign(KIND=kind.mask(truth["FAULT"] != "", truth["FAULT"]))


def flag_top_scores(scores: Any, table: pd.DataFrame) -> pd.Series:
    """Threshold `scores` so that the false positive rate on `table` is at most `FALSE_POSITIVE_RATE`."""
    if np.shape(np.squeeze(scores)) != (len(table),):
        raise IncorrectAnswerError(
            f"Expected a number for each of {len(table)} depths, got {format_value(scores)}."
        )
    if isinstance(scores, pd.Series) and scores.index.sort_values().equals(table.index):
        scores = scores.sort_index()
    rank = pd.Series(np.ravel(scores), table.index, dtype=float).rank().fillna(0)
    return rank > rank[table["KIND"] == "sound"].quantile(1 - FALSE_POSITIVE_RATE)


def _score_with_forest(logs: pd.DataFrame, examples: Tables) -> Any:
    X = outliers.log_resistivity(logs)
    return -IsolationForest(random_state=0).fit(X).score_samples(X)


def compute_flatness(logs: pd.DataFrame) -> pd.Series:
    curvature = logs.diff().diff().abs()  # zero along any straight line, level or sloping
    local = curvature.rolling(5, center=True, min_periods=1).median()
    typical = curvature.rolling(201, center=True, min_periods=1).mean()
    return -(local / typical).min(axis=1)


def _score_with_features(logs: pd.DataFrame, examples: Tables) -> Any:
    X = outliers.log_resistivity(logs)
    typical_change = X.diff().abs().rolling(201, center=True, min_periods=1).mean()
    jump = ((X - X.rolling(21, center=True, min_periods=1).median()).abs() / typical_change).max(axis=1)
    return pd.concat([jump, compute_flatness(logs), -logs["RHOB"]], axis=1).rank(pct=True).max(axis=1)


def audit(logs: pd.DataFrame, examples: dict[str, pd.DataFrame]) -> pd.Series:
    def make_window(values: pd.DataFrame | pd.Series, size: int) -> pd.api.typing.Rolling:
        return values.rolling(size, center=True, min_periods=1)

    def compute_features(table: pd.DataFrame) -> pd.DataFrame:
        X = outliers.log_resistivity(table[outliers.FIVE_LOGS])
        change = X.diff()
        typical_change = make_window(change.abs(), 201).mean()
        curvature = change.diff().abs() / typical_change
        detrended = X - make_window(X, 601).median()
        return detrended.assign(
            spike=((X - make_window(X, 5).median()).abs() / typical_change).max(axis=1),
            skip=X["DTC"] - make_window(X["DTC"], 25).median(),
            sharp_edge=make_window(curvature["DTC"], 11).max(),
            flat=make_window(curvature, 5).median().min(axis=1),
            roughness=make_window(change["RHOB"].abs(), 21).mean(),
            density=X["RHOB"],
        ).fillna(0)

    # At most 600 samples of each class from each well, so that no single washout or well dominates.
    tables = [compute_features(table).assign(KIND=table["KIND"]).dropna() for table in examples.values()]
    train = pd.concat(table.sample(frac=1, random_state=0).groupby("KIND").head(600) for table in tables)
    model = RandomForestClassifier(30, min_samples_leaf=5, class_weight="balanced", random_state=0)
    model.fit(train.drop(columns="KIND"), train["KIND"])
    probabilities = pd.DataFrame(model.predict_proba(compute_features(logs)), logs.index, model.classes_)
    return probabilities.drop(columns=["sound", "coal"], errors="ignore").sum(axis=1)


BASELINES: dict[str, Audit] = {"naive": _score_with_forest, "good": _score_with_features, "reference": audit}


def score_audits(practice: Tables, held_out: Tables | None = None, mine: Audit | None = None) -> pd.DataFrame:
    """Score the baselines and `mine` on `held_out`, or else by leave-one-well-out on `practice`."""
    return score_solutions(_evaluate_audit, BASELINES, mine, practice, held_out).round(2)


def _evaluate_audit(function: Audit, practice: Tables, held_out: Tables | None = None) -> pd.Series:
    fractions = []
    for name, table in (held_out or practice).items():
        examples = {other: practice[other].copy() for other in practice if other != name}
        flag = flag_top_scores(function(table.drop(columns="KIND"), examples), table)
        fractions.append(flag.groupby(table["KIND"]).mean())
    mean = pd.DataFrame(fractions).reindex(columns=[*DEFECTS, "coal"]).mean()
    parts = pd.Series({**mean[DEFECTS], "coal not flagged": 1 - mean["coal"]})
    return pd.Series({"score": parts.mean(), **parts})


def _verify_flatness(function: Callable, practice: Tables) -> None:
    stuck, fills = _evaluate_audit(lambda logs, _: function(logs), practice)[DEFECTS[-2:]]
    if min(stuck, fills) < 0.6:
        advice = "Give *higher* scores to flatter intervals. Only one log is flat at a time."
        if stuck >= 0.6:
            advice = "A fill slopes. What stays constant along it, if not the value?"
        raise IncorrectAnswerError(f"Recall: stuck values {stuck:.0%}, fills {fills:.0%}. {advice}")


flat_clue = Exercise(
    hint="`logs.diff()` is zero where a tool sticks, and `logs.diff().diff()` along any straight line. Good logs "
    "also touch zero by chance, so smooth its absolute value over a few samples. Then take the flattest log.",
    answer=inspect.getsource(compute_flatness),
    explanation="The five values at one depth do not reveal these defects, so the feature matters more than the "
    "choice of detector.",
    verify=_verify_flatness,
)


def _find_global_values(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    """Yield the values that `code` and the functions it uses name, popping each from `namespace`."""
    values = [namespace.pop(name, None) for name in code.co_names]
    yield from values
    functions = [value for value in values if inspect.isfunction(value)]
    for inner in [*filter(inspect.iscode, code.co_consts), *(function.__code__ for function in functions)]:
        yield from _find_global_values(inner, namespace)


def _verify_audit(function: Audit, practice: Tables) -> None:
    leak_advice = "Fit inside the function, and to `examples` alone: `practice` holds the test well's labels."
    inner = inspect.unwrap(function)
    values = _find_global_values(inner.__code__, dict(inner.__globals__)) if inspect.isfunction(inner) else ()
    if any(value is practice for value in values):
        raise IncorrectAnswerError(f"Your function reads `practice`, which is data leakage. {leak_advice}")
    result, baseline = _evaluate_audit(function, practice), BASELINES["good"]
    gain = result["score"] - score_baseline(_evaluate_audit, baseline, practice, None)["score"]
    if gain < MIN_GAIN:
        raise IncorrectAnswerError(
            f"Your score is {result['score']:.2f}, a gain of {gain:+.2f} over the good baseline. Your weakest "
            f"part is {result.drop('score').idxmin()}, at {result.drop('score').min():.2f}."
        )
    # A model that was fitted to `practice` in another cell loses its gain on wells that it has not seen.
    unseen = split_wells(simulated_field(CHECK_FIELD_SEED).washout)
    if _evaluate_audit(function, *unseen)["score"] <= _evaluate_audit(baseline, *unseen)["score"]:
        raise IncorrectAnswerError(f"The gain holds on `practice`, but not on a new well. {leak_advice}")


deliver = Exercise(
    hint="Add your flatness feature to `run_first_audit`, then work on the weakest part. Coal is far more resistive "
    "than the rock around it, and a washout is not. With many features, fit a classifier to `examples`.",
    answer=f"from sklearn.ensemble import RandomForestClassifier\n\n\n{inspect.getsource(audit)}",
    explanation="See its parts with `exercises.score_audits(practice, mine=audit)`. The reference solution detrends "
    "each log, so that wells of different rock can be compared, and fits a random forest to the classes.",
    verify=_verify_audit,
)
