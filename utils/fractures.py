"""Chapter 3: sound through cracked rock. Lengths are in mm, velocities in m/s and times in µs.

`CrackNetwork` samples cracks. `first_arrivals` computes ray travel times through them, `fast_march` does so on a
grid, and `waveforms` solves the wave equation. `simulate` and `simulate_waves` return data sets for scikit-learn.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import Pipeline, make_pipeline

from utils.engines.cracks import checks, rays, specimen, waves
from utils.engines.cracks.classifier import ArrivalClassifier, ReceiverClassifier
from utils.engines.cracks.energies import BandEnergies
from utils.engines.cracks.laboratory import add_errors
from utils.engines.cracks.marching import fast_march, rasterise
from utils.engines.cracks.rays import first_arrivals, ray_paths
from utils.engines.cracks.specimen import (
    APERTURE,
    CRACK_VELOCITY,
    LAYOUTS,
    RECEIVERS,
    ROCK_VELOCITY,
    SIZE,
    SOURCE,
    TASKS,
    WALLS,
    CrackNetwork,
)
from utils.engines.cracks.waves import TIMES, ricker, wavefield, waveforms

__all__ = [
    "APERTURE",
    "CRACK_VELOCITY",
    "LAYOUTS",
    "RECEIVERS",
    "ROCK_VELOCITY",
    "SIZE",
    "SOURCE",
    "TASKS",
    "TIMES",
    "WALLS",
    "CrackNetwork",
    "add_errors",
    "fast_march",
    "first_arrivals",
    "group_importance",
    "make_classifier",
    "make_wave_classifier",
    "rasterise",
    "ray_paths",
    "ricker",
    "simulate",
    "simulate_waves",
    "wavefield",
    "waveforms",
]


def simulate(
    task: str | Sequence[CrackNetwork],
    per_class: int = 1000,
    seed: int = 0,
    *,
    source: ArrayLike = SOURCE,
    receivers: ArrayLike = RECEIVERS,
    aperture: float = APERTURE,
    rock_velocity: float = ROCK_VELOCITY,
    workers: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Sample cracked specimens of each class, and compute their first-arrival times.

    Parameters
    ----------
    task
        A name in `TASKS`, or a list with one `CrackNetwork` per class.
    per_class
        Number of specimens per class. A larger run begins with the rows of a smaller one.
    seed
        Determines the specimens, whatever the sensors. Use different seeds for training and test sets.
    source, receivers
        Positions in mm, shaped (2,) and (receivers, 2).
    aperture, rock_velocity
        Crack width in mm, and velocity of the intact rock in m/s.
    workers, progress
        Number of threads (default: all cores), and a callback that receives the fraction completed.

    Returns
    -------
    X, y
        Times in µs, shaped (specimens, receivers), and labels that index ``list(TASKS[task])``. The labels
        cycle through 0, 1, 2..., so the first rows are a balanced sample.

    Examples
    --------
    >>> X, y = simulate("orientation4", per_class=2, seed=0)
    >>> X.shape, y.tolist()
    ((8, 28), [0, 1, 2, 3, 0, 1, 2, 3])
    """
    networks, blocks = _list_blocks(task, per_class, seed)
    sensors = specimen.validate_sensors(source, receivers)
    X = checks.allocate_result(int(per_class) * len(networks), len(sensors) - 1)

    def simulate_job(block: tuple[int, int]) -> None:
        rows, cracks = _draw_block(networks, per_class, seed, *block)
        X[rows] = first_arrivals(
            cracks, sensors[0], sensors[1:], aperture, rock_velocity=rock_velocity, workers=1
        )

    rays.run_jobs(simulate_job, list(blocks), workers, progress)
    return X, np.tile(np.arange(len(networks)), per_class)


def simulate_waves(
    task: str | Sequence[CrackNetwork],
    per_class: int = 200,
    seed: int = 0,
    *,
    rock_velocity: ArrayLike = ROCK_VELOCITY,
    workers: int | None = None,
    progress: Callable[[float], object] | None = None,
    **settings: Any,
) -> tuple[np.ndarray, np.ndarray]:
    """Sample cracked specimens of each class, and simulate their waveforms.

    Parameters
    ----------
    task, per_class, seed, workers, progress
        As for `simulate`. The same seed gives the same specimens in both, row for row.
    rock_velocity
        Velocity of the intact rock in m/s: one value, or one per specimen.
    **settings
        Arguments of `waveforms`, such as ``stiffness`` in GPa/mm and ``frequency`` in kHz.

    Returns
    -------
    X, y
        Displacements at `TIMES`, shaped (specimens, receivers, samples), and labels as for `simulate`.

    Examples
    --------
    >>> X, y = simulate_waves("orientation4", per_class=1, seed=0)
    >>> X.shape, y.tolist()
    ((4, 28, 400), [0, 1, 2, 3])
    """
    networks, blocks = _list_blocks(task, per_class, seed)
    experiment = waves.Experiment(**settings)
    X, velocities = experiment.prepare(int(per_class) * len(networks), rock_velocity)
    cracks_by_row: dict[int, np.ndarray] = {}
    for block in blocks:
        rows, cracks = _draw_block(networks, per_class, seed, *block)
        cracks_by_row.update(zip(rows, cracks, strict=True))

    def simulate_job(row: int) -> None:
        X[row] = experiment.run(cracks_by_row[row], velocities[row])

    rays.run_jobs(simulate_job, range(len(X)), workers, progress)
    return X, np.tile(np.arange(len(networks)), per_class)


def make_classifier() -> ArrivalClassifier:
    """Create a convolutional network for first-arrival times.

    Returns
    -------
    ArrivalClassifier
        An unfitted estimator for the ``X`` of `simulate`, for any task and training set size.

    Examples
    --------
    >>> model = make_classifier().fit(*simulate("orientation4", per_class=50, seed=0))
    >>> model.score(*simulate("orientation4", per_class=50, seed=1)) > 0.95
    True
    """
    return ArrivalClassifier()


def make_wave_classifier() -> Pipeline:
    """Create a soft-voting ensemble of networks on the band energies of waveforms.

    Returns
    -------
    Pipeline
        An unfitted estimator for the ``X`` of `simulate_waves`. It is robust only to the measurement errors in
        its training set: see `add_errors`.

    Examples
    --------
    >>> X, y = simulate_waves("orientation4", per_class=12, seed=0)
    >>> make_wave_classifier().fit(X[:32], y[:32]).score(X[32:], y[32:]) > 0.8
    True
    """
    networks = [(f"network{seed}", ReceiverClassifier(random_state=seed)) for seed in range(3)]
    return make_pipeline(BandEnergies(), VotingClassifier(networks, voting="soft"))


def group_importance(
    model: Any, X: ArrayLike, y: ArrayLike, groups: Sequence, repeats: int = 3, seed: int = 0
) -> np.ndarray:
    """Compute permutation importance with each group of columns permuted as one block.

    Parameters
    ----------
    model, X, y
        A fitted estimator, and data that it was not fitted to.
    groups
        A list or slice of column indices for each group.
    repeats, seed
        Number of permutations to average, and their random seed.

    Returns
    -------
    numpy.ndarray
        The mean decrease in ``model.score`` for each group.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> y = np.arange(1000) % 2
    >>> X = np.column_stack([y, y, np.zeros(1000)])
    >>> group_importance(DecisionTreeClassifier().fit(X, y), X, y, [[0, 1], [2]]).round(1).tolist()
    [0.5, 0.0]
    """
    X = np.asarray(X)
    rng = np.random.default_rng(seed)
    scores = np.empty((repeats, len(groups)))
    for repeat in range(repeats):
        permuted_rows = rng.permutation(X)  # whole rows, to keep the correlations within a group
        for index, columns in enumerate(groups):
            X_permuted = X.copy()
            X_permuted[:, columns] = permuted_rows[:, columns]
            scores[repeat, index] = model.score(X_permuted, y)
    return model.score(X, y) - scores.mean(axis=0)


def _list_blocks(
    task: str | Sequence[CrackNetwork], per_class: int, seed: int
) -> tuple[list[CrackNetwork], Iterator[tuple[int, int]]]:
    """Return the task's networks, and the (label, start index) of each block of specimens."""
    networks = specimen.get_task_networks(task)
    checks.require_count("per_class", per_class, minimum=1)
    checks.require_count("seed", seed, minimum=0)
    sizes = [rays.get_batch_size(network.count) for network in networks]
    return networks, (
        (label, start_index) for label, size in enumerate(sizes) for start_index in range(0, per_class, size)
    )


def _draw_block(
    networks: list[CrackNetwork], per_class: int, seed: int, label: int, start_index: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return a block's row indices and cracks. Each block has its own random stream, for thread safety."""
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(label, start_index)))
    cracks = networks[label].draw(rays.get_batch_size(networks[label].count), rng)[: per_class - start_index]
    return label + len(networks) * np.arange(start_index, start_index + len(cracks)), cracks
