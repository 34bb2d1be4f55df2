"""Chapter 3 at the book's size: six tasks, nine classifiers, 10,000 specimens of each class.

Run with ``uv run python -m benchmarks.chapter3_book``. It rewrites the tables in the chapter's README.
With another ``--per-class`` or ``--seed`` it only prints them.
"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import binomtest, mode
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from tqdm import tqdm

from benchmarks.tables import format_markdown, write_table
from utils import fractures

PAGE = "chapters/03_sonic_wave_classification/README.md"
BOOK_PER_CLASS = 10_000
TUNING_SPECIMENS = 2_400  # of the training set; the best candidate is then refitted to all of it
VOTING_NAME = "Hard voting"


def make_candidates(seed: int) -> dict[str, tuple[BaseEstimator, dict[str, list]]]:
    """Return eight classifiers, each with its hyperparameter grid. The ninth is their hard-voting ensemble."""
    weak_learner = DecisionTreeClassifier(max_features="sqrt")
    network = MLPClassifier(learning_rate_init=0.003, early_stopping=True, random_state=seed)
    return {
        "Nearest neighbours": (KNeighborsClassifier(), {"n_neighbors": [5, 15, 45]}),
        # One boundary for each pair of classes, as SVC draws them, but in seconds.
        "Linear SVM": (OneVsOneClassifier(LinearSVC(dual=False)), {"estimator__C": [0.01, 0.1, 1, 10]}),
        "RBF SVM": (SVC(cache_size=400), {"C": [1, 10, 100, 1000], "gamma": [0.001, 0.01, 0.1]}),
        "Decision tree": (DecisionTreeClassifier(random_state=seed), {"min_samples_leaf": [3, 10, 30]}),
        "Random forest": (RandomForestClassifier(random_state=seed), {"min_samples_leaf": [1, 5]}),
        "AdaBoost": (
            AdaBoostClassifier(weak_learner, n_estimators=100, random_state=seed),
            {"estimator__max_depth": [3, 8], "learning_rate": [0.2, 1]},
        ),
        "Naive Bayes": (GaussianNB(), {}),
        "Neural network": (network, {"hidden_layer_sizes": [(32,), (64, 64)]}),
    }


def run_task(task: str, per_class: int, seed: int, report: Callable[[str], object]) -> pd.DataFrame:
    """Return whether each classifier (column) is correct on each test specimen (row)."""
    X, y = fractures.simulate(task, per_class, seed)
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
    scaler = StandardScaler().fit(X_train)
    X_train, X_test = scaler.transform(X_train), scaler.transform(X_test)
    predictions = pd.DataFrame()
    for name, (model, grid) in make_candidates(seed).items():
        search = GridSearchCV(model, grid, cv=5, refit=False)
        parameters = search.fit(X_train[:TUNING_SPECIMENS], y_train[:TUNING_SPECIMENS]).best_params_
        predictions[name] = model.set_params(**parameters).fit(X_train, y_train).predict(X_test)
        report(f"{task}, {name} {parameters or ''}: {np.mean(predictions[name] == y_test):.4f}")
    predictions[VOTING_NAME] = mode(
        predictions, axis=1
    ).mode  # a tie goes to the lowest label, as in scikit-learn
    report(f"{task}, {VOTING_NAME}: {np.mean(predictions[VOTING_NAME] == y_test):.4f}")
    return predictions.eq(y_test, axis=0)


def find_ties_with_best(is_correct: pd.DataFrame) -> pd.Series:
    """Flag the classifiers that do not differ from the best by McNemar's exact test at 5%."""
    best = is_correct[is_correct.mean().idxmax()]

    def is_tied(other: pd.Series) -> bool:
        wins, disagreements = (other & ~best).sum(), (other != best).sum()
        return disagreements == 0 or binomtest(wins, disagreements).pvalue > 0.05

    return is_correct.apply(is_tied)


def build_accuracy_table(results: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Tabulate accuracy with its 95% confidence interval, in bold where tied with the best, and mean rank."""
    table = pd.DataFrame()
    for task, is_correct in results.items():
        cells = is_correct.mean().map("{:.3f}".format) + (1.96 * is_correct.sem()).map(" ± {:.3f}".format)
        table[f"`{task}`"] = cells.mask(find_ties_with_best(is_correct), "**" + cells + "**")
    ranks = pd.DataFrame(
        {task: is_correct.mean().rank(ascending=False) for task, is_correct in results.items()}
    )
    table["Mean rank"] = ranks.mean(axis=1).map("{:.1f}".format)
    return table.rename_axis("Classifier")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-class", type=int, default=BOOK_PER_CLASS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.per_class < 100 or options.seed < 0:
        parser.error("--per-class must be at least 100, and --seed at least 0")
    with tqdm(total=len(fractures.TASKS) * (len(make_candidates(0)) + 1), unit="classifier") as bar:

        def report(line: str) -> None:
            bar.write(line)
            bar.update()

        results = {task: run_task(task, options.per_class, options.seed, report) for task in fractures.TASKS}
    if (options.per_class, options.seed) == (BOOK_PER_CLASS, 0):
        write_table(PAGE, "book", build_accuracy_table(results))
    else:
        print(format_markdown(build_accuracy_table(results)))


if __name__ == "__main__":
    main()
