"""Chapter 3's project: the cost matrix, the baselines and two checks."""

import inspect
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from utils.exercises import project
from utils.exercises.exercise import Exercise, IncorrectAnswerError, format_value

LOGS = ["GR", "RHOB", "NPHI", "DTC", "LOG_RDEP"]
FACIES = ["sandstone", "sandstone/shale", "shale", "marl", "carbonate", "coal"]
# Illustrative costs, for a client who must tell reservoir from seal, and be warned of coal.
COSTS = pd.DataFrame(
    [
        [0, 2, 4, 4, 3, 4],
        [2, 0, 1, 2, 3, 4],
        [4, 1, 0, 1, 3, 4],
        [4, 2, 1, 0, 1, 4],
        [4, 3, 3, 1, 0, 4],
        [10, 10, 10, 10, 10, 0],
    ],
    index=pd.Index(FACIES, name="True facies"),
    columns=pd.Index(FACIES, name="Predicted facies"),
)
MAX_COST_RATIO = 0.95  # to the random forest's cost, which varies by up to 2% with the seed


def compute_mean_cost(y_true: object, y_pred: object) -> float:
    """Return the mean of `COSTS` over the samples.

    >>> compute_mean_cost(["shale", "sandstone"], ["shale", "shale"])
    2.0
    """
    rows, columns = (COSTS.index.get_indexer(_validate_facies(labels)) for labels in (y_true, y_pred))
    return float(COSTS.to_numpy()[rows, columns].mean())


def _validate_facies(labels: object) -> np.ndarray:
    names = np.ravel(np.asarray(labels, dtype=object))
    if unknown := [name for name in pd.unique(names) if name not in FACIES]:
        raise IncorrectAnswerError(f"{format_value(unknown[0])} is not a facies. Give names from {FACIES}.")
    return names


def _predict_majority(labelled: pd.DataFrame, unlabelled: pd.DataFrame) -> object:
    return np.full(len(unlabelled), labelled["FACIES"].mode()[0])


def _predict_forest(labelled: pd.DataFrame, unlabelled: pd.DataFrame) -> object:
    forest = RandomForestClassifier(30, min_samples_leaf=2, max_samples=0.3, random_state=0)
    return forest.fit(labelled[LOGS], labelled["FACIES"]).predict(unlabelled[LOGS])


def interpret(labelled: pd.DataFrame, unlabelled: pd.DataFrame) -> object:
    def build_features(rows: pd.DataFrame) -> np.ndarray:
        by_well = rows.groupby("WELL")[LOGS]
        bed = by_well.transform(lambda log: log.rolling(5, center=True, min_periods=1).mean())
        trend = by_well.transform(lambda log: log.rolling(101, center=True, min_periods=1).median())
        separation = rows["NPHI"] - (2.65 - rows["RHOB"]) / 1.65  # neutron minus density porosity
        gamma_rank = by_well.rank(pct=True)["GR"]
        return np.column_stack([rows[LOGS], bed, rows[LOGS] - trend, separation, gamma_rank, rows["DEPTH"]])

    trees = ExtraTreesClassifier(30, min_samples_leaf=3, bootstrap=True, max_samples=0.4, random_state=0)
    linear = make_pipeline(StandardScaler(), LogisticRegression(tol=0.001, max_iter=300))
    voting = VotingClassifier([("trees", trees), ("linear", linear)], voting="soft")
    voting.fit(build_features(labelled), labelled["FACIES"])
    probabilities = pd.DataFrame(voting.predict_proba(build_features(unlabelled)), columns=voting.classes_)
    return (probabilities @ COSTS.loc[voting.classes_]).idxmin(axis=1)


BASELINES = {
    "majority class": _predict_majority,
    "random forest": _predict_forest,
    "worked solution": interpret,
}


def score(
    table: pd.DataFrame, held_out: pd.DataFrame | None = None, mine: project.Solution | None = None
) -> pd.DataFrame:
    """Score the baselines and `mine` on `held_out` or, without it, by cross-validation over the wells of `table`."""
    if mine:
        project.require_fit_to_training_rows(mine, table, "FACIES")
    return project.score_solutions(_evaluate, BASELINES, mine, table, held_out).round(3)


def _evaluate(solution: project.Solution, table: pd.DataFrame, held_out: pd.DataFrame | None) -> pd.Series:
    if held_out is None:
        rows = table.assign(PREDICTED=project.predict_out_of_fold(solution, table, "FACIES", table["WELL"]))
    else:
        rows = held_out.assign(PREDICTED=project.predict_test_rows(solution, table, held_out, "FACIES"))
    well_costs = [compute_mean_cost(well["FACIES"], well["PREDICTED"]) for _, well in rows.groupby("WELL")]
    cost = compute_mean_cost(rows["FACIES"], rows["PREDICTED"])
    accuracy = rows["FACIES"].eq(rows["PREDICTED"]).mean()
    return pd.Series({"cost": cost, "cost in the worst well": max(well_costs), "accuracy": accuracy})


def _verify_decision(decide: Callable) -> None:
    names = sorted(FACIES)  # scikit-learn's class order, which differs from that of COSTS
    probabilities = pd.DataFrame(np.random.default_rng(0).dirichlet([2, 0.4, 2, 2, 2, 2], 200), columns=names)
    y_pred = _validate_facies(decide(probabilities.copy()))
    if len(y_pred) != len(probabilities):
        raise IncorrectAnswerError(f"Expected one name for each of 200 rows, got {len(y_pred)} names.")
    known_errors = {
        "That is the most probable facies, which ignores the costs.": probabilities.idxmax(axis=1),
        "That is the highest expected cost. Take the lowest.": (probabilities @ COSTS).idxmax(axis=1),
        "`COSTS` is transposed: its rows are the true facies.": (probabilities @ COSTS.T).idxmin(axis=1),
        "Match the two tables by name: their facies are in different orders.": y_pred,
    }
    if error_count := np.sum(y_pred != (probabilities @ COSTS).idxmin(axis=1)):
        advice = next(text for text, labels in known_errors.items() if (y_pred == labels).all())
        raise IncorrectAnswerError(f"{error_count} of 200 predictions are wrong. {advice}")


cheapest_call = Exercise(
    hint="`probabilities @ COSTS` matches the facies by name, and gives the expected cost of each prediction.",
    answer="""
    def minimise_expected_cost(probabilities):
        return (probabilities @ COSTS).idxmin(axis=1)
    """,
    explanation="Try `exercises.compute_mean_cost(y, minimise_expected_cost(probabilities))`. Only the "
    "decision has changed. Another client's costs would need no new training.",
    verify=_verify_decision,
)


def _verify_delivery(solution: project.Solution, table: pd.DataFrame) -> None:
    cost = _evaluate(solution, table, None)["cost"]
    max_cost = MAX_COST_RATIO * project.score_baseline(_evaluate, _predict_forest, table, None)["cost"]
    if cost > max_cost:
        raise IncorrectAnswerError(f"Expected a cost of {max_cost:.3f} or less, got {cost:.3f}.")
    project.require_fit_to_training_rows(solution, table, "FACIES")


deliver = Exercise(
    hint="Start from a random forest, and minimise the expected cost. Then write one function that adds features "
    "to a table, and use it on both. Depth is a simple one to try first.",
    answer="from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier\n"
    "from sklearn.linear_model import LogisticRegression\n\n\n" + inspect.getsource(interpret),
    explanation="Compare by `exercises.score(table, mine=interpret)`. The worked solution adds depth and each "
    "sample's surroundings, uses soft voting over two models, and minimises the expected cost.",
    verify=_verify_delivery,
)
