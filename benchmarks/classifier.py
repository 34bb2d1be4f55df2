"""Score ``make_classifier`` on fresh specimens: its learning curve, and every task beside the book's best method.

Run ``uv run python -m benchmarks.classifier``, which takes about seven minutes. It rewrites docs/simulator.md.
"""

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tqdm import tqdm

from benchmarks.tables import write_table
from utils import fractures

PAGE = "docs/simulator.md"
SIZES = (30, 100, 300, 1000, 3000, 7000, 10_000, 50_000)
# No choice in the classifier's design was made on specimens from these seeds.
TRAINING_SEEDS, TEST_SEED = (11, 12, 13), 14


def format_accuracy(accuracy: float, specimens: int, digits: int) -> str:
    """An accuracy, with the 95% interval that a test set of this size allows."""
    return f"{accuracy:.{digits}f} ± {1.96 * np.sqrt(accuracy * (1 - accuracy) / specimens):.{digits}f}"


def measure_learning_curve() -> pd.DataFrame:
    X_test, y_test = fractures.simulate("orientation8", 10_000, TEST_SEED)
    runs = []
    for seed in TRAINING_SEEDS:
        X, y = fractures.simulate("orientation8", max(SIZES), seed)
        for size in tqdm(SIZES, desc=f"Training set {seed}"):
            model = (
                fractures.make_classifier().set_params(random_state=seed).fit(X[: 8 * size], y[: 8 * size])
            )
            runs.append({"size": size, "score": model.score(X_test, y_test)})
    return pd.DataFrame(
        {
            "Specimens per class": f"{size:,}",
            "Accuracy": format_accuracy(run.score.mean(), len(y_test), digits=4),
            "Worst and best training set": f"{run.score.min():.4f}, {run.score.max():.4f}",
        }
        for size, run in pd.DataFrame(runs).groupby("size")
    )


def score_every_task() -> pd.DataFrame:
    models = {
        "Scaled RBF SVM, C = 3": make_pipeline(StandardScaler(), SVC(C=3)),
        "`make_classifier`": fractures.make_classifier(),
    }
    rows = {}
    for task in tqdm(fractures.TASKS, desc="Tasks"):
        training = fractures.simulate(task, 1000, TRAINING_SEEDS[0])
        X_test, y_test = fractures.simulate(task, 1000, TEST_SEED)
        scores = [model.fit(*training).score(X_test, y_test) for model in models.values()]
        rows[f"`{task}`"] = [format_accuracy(score, len(y_test), digits=3) for score in scores]
    return pd.DataFrame(rows, index=list(models)).T.rename_axis("Task")


if __name__ == "__main__":
    write_table(PAGE, "every-task", score_every_task())
    write_table(PAGE, "learning-curve", measure_learning_curve())
