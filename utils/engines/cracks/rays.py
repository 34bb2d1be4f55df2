"""First arrivals and their ray paths in uniform rock with thin cracks, with no grid."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import ArrayLike

from utils.engines.cracks import checks, specimen, tip_search
from utils.engines.cracks.specimen import APERTURE, CRACK_VELOCITY, RECEIVERS, ROCK_VELOCITY, SIZE, SOURCE

MAX_CRACKS = 5_000  # in one specimen


def first_arrivals(
    cracks: ArrayLike,
    source: ArrayLike = SOURCE,
    receivers: ArrayLike = RECEIVERS,
    aperture: float = APERTURE,
    *,
    rock_velocity: float = ROCK_VELOCITY,
    crack_velocity: float = CRACK_VELOCITY,
    workers: int | None = None,
) -> np.ndarray:
    """Compute the time of each first arrival in µs, shaped (specimens, receivers).

    The wave takes the quickest path, round crack tips or across cracks. Each crossing adds
    ``aperture * (1 / crack_velocity - 1 / rock_velocity)``.

    Parameters
    ----------
    cracks
        Shaped (specimens, cracks, 4), as x0, y0, x1, y1 in mm. Whatever lies outside the specimen is
        ignored, and so is a crack of no length: pad with those if specimens differ in count.
    source, receivers
        One point (x, y) and several, in mm, inside the specimen or on its walls.
    aperture
        The width of every crack in mm.
    rock_velocity, crack_velocity
        In m/s.
    workers
        Threads to use; by default one for each core. The result does not depend on it.

    Examples
    --------
    The wave goes round a short crack, and one from wall to wall must be crossed. Intact rock takes 33.33 µs.

    >>> first_arrivals([[[75, 70, 75, 80]], [[75, 0, 75, 150]]], receivers=[(150, 75)]).round(2)
    array([[33.41],
           [34.15]])
    """
    specimens = checks.validate_array("cracks", cracks, ("specimens", "cracks", 4))
    sensors = specimen.validate_sensors(source, receivers)
    crossing_cost = _compute_crossing_cost(aperture, rock_velocity, crack_velocity)
    times = checks.allocate_result(len(specimens), len(sensors) - 1)

    def solve(block: slice) -> None:
        tip_search.search_batch(
            checks.validate_cracks(specimens[block]), sensors, crossing_cost, SIZE, times[block]
        )

    step = get_batch_size(specimens.shape[1])
    run_jobs(solve, [slice(first, first + step) for first in range(0, len(specimens), step)], workers)
    times *= 1000 / rock_velocity
    return times


def ray_paths(
    cracks: ArrayLike,
    source: ArrayLike = SOURCE,
    receivers: ArrayLike = RECEIVERS,
    aperture: float = APERTURE,
    *,
    rock_velocity: float = ROCK_VELOCITY,
    crack_velocity: float = CRACK_VELOCITY,
) -> list[np.ndarray]:
    """Trace the paths that `first_arrivals` times, in one specimen.

    Parameters
    ----------
    cracks
        Shaped (cracks, 4), in mm.
    source, receivers, aperture, rock_velocity, crack_velocity
        As for `first_arrivals`.

    Returns
    -------
    list of ndarray
        For each receiver, the vertices of its path from the source, shaped (vertices, 2), in mm.

    Examples
    --------
    >>> ray_paths([[75, 70, 75, 90]], receivers=[(150, 75)])[0].round(2).tolist()
    [[0.0, 75.0], [75.0, 70.0], [150.0, 75.0]]
    """
    cracks = checks.validate_cracks(checks.validate_array("cracks", cracks, ("cracks", 4)))
    get_batch_size(len(cracks))
    sensors = specimen.validate_sensors(source, receivers)
    crossing_cost = _compute_crossing_cost(aperture, rock_velocity, crack_velocity)
    costs = np.empty((1, len(sensors) - 1))
    points, _, previous, columns = tip_search.search_batch(cracks[None], sensors, crossing_cost, SIZE, costs)
    paths = []
    for receiver in columns[1:]:
        path = [receiver]
        while path[-1] != columns[0]:
            path.append(int(previous[path[-1]]))
        paths.append(points[:2, path[::-1]].T.copy())
    return paths


def get_batch_size(cracks: int) -> int:
    """Return the number of specimens in one job: a few hundredths of a second, so that an interrupt is prompt."""
    if cracks > MAX_CRACKS:
        raise ValueError(f"A specimen can hold at most {MAX_CRACKS:,} cracks, not {cracks:,}")
    return max(1, 2_500_000 // max(cracks, 100) ** 2)


def run_jobs(
    function: Callable, jobs: Sequence, workers: int | None, progress: Callable[[float], object] | None = None
) -> None:
    """Call `function` on each of `jobs` in a thread pool. The compiled code releases the GIL."""
    workers = numba.config.NUMBA_NUM_THREADS if workers is None else workers  # type: ignore[attr-defined]
    checks.require_count("workers", workers, minimum=1)
    pool = ThreadPoolExecutor(workers)
    try:
        results = map(function, jobs) if min(workers, len(jobs)) == 1 else pool.map(function, jobs)
        for done_count, _ in enumerate(results, start=1):
            if progress:
                progress(done_count / len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)


def _compute_crossing_cost(aperture: float, rock_velocity: float, crack_velocity: float) -> float:
    """Return the delay of one crossing, as the equivalent length of rock in mm."""
    checks.require_range("aperture", aperture, 0, SIZE, " mm")
    checks.require_range("rock_velocity", rock_velocity, 1e-6, 1e9, " m/s")
    checks.require_range("crack_velocity", crack_velocity, 1e-6, 1e9, " m/s")
    if crack_velocity > rock_velocity:
        raise ValueError(
            "A crack faster than the rock guides the wave along itself: use fast_march for that."
        )
    return float(aperture) * (float(rock_velocity) / float(crack_velocity) - 1)
