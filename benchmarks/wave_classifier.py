"""Score ``make_wave_classifier`` on fresh specimens, with a laboratory's errors in training and test alike.

Run ``uv run python -m benchmarks.wave_classifier``, which takes two minutes. It rewrites docs/simulator.md.
"""

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from benchmarks.classifier import PAGE, format_accuracy
from benchmarks.tables import write_table
from utils import fractures

# No choice in the classifier's design was made on specimens from these seeds.
TRAINING_SEED, TEST_SEED = 21, 22
PER_CLASS, CLASSES = 500, 8


def simulate_recordings(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each specimen is simulated at a velocity of its own, so its pulse's frequency gives no clue to that."""
    rng = np.random.default_rng(seed)
    velocities = fractures.ROCK_VELOCITY * rng.uniform(0.95, 1.05, CLASSES * PER_CLASS)
    X, y = fractures.simulate_waves("orientation8", PER_CLASS, seed, rock_velocity=velocities)
    return fractures.add_errors(X, rng, velocity=0), y


def compute_window_energies(X: np.ndarray) -> np.ndarray:
    return np.log((X.reshape(len(X), -1, 50) ** 2).mean(axis=2))


def measure_learning_curve() -> pd.DataFrame:
    (X, y), (X_test, y_test) = simulate_recordings(TRAINING_SEED), simulate_recordings(TEST_SEED)
    models = {
        "Scaled RBF SVM on log energy in eight windows": make_pipeline(
            FunctionTransformer(compute_window_energies), StandardScaler(), SVC(C=3)
        ),
        "`make_wave_classifier`": fractures.make_wave_classifier(),
    }
    rows = {}
    for size in (30, 150, PER_CLASS):
        fitted = [model.fit(X[: CLASSES * size], y[: CLASSES * size]) for model in models.values()]
        rows[size] = [format_accuracy(model.score(X_test, y_test), len(y_test), digits=3) for model in fitted]
    return pd.DataFrame(rows, index=list(models)).T.rename_axis("Specimens per class")


if __name__ == "__main__":
    write_table(PAGE, "wave-classifier", measure_learning_curve())
