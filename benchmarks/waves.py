"""Time the wave solver against Devito: the same specimens, grid, stencil and steps, on one core each.

Run ``python -m benchmarks.waves``. It rewrites a table in docs/simulator.md.
"""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version

import devito
import numpy as np
import pandas as pd

from benchmarks.tables import write_table
from benchmarks.timing import measure_cpu_time
from utils import fractures
from utils.engines.cracks import stencil, waves

PAGE = "docs/simulator.md"
STEP, STEPS, NODES = 0.07, 800, 301
COURANT_SQUARED = round((fractures.ROCK_VELOCITY / 1000 * STEP / waves.SPACING) ** 2 * 2**24) / 2**24


def build_devito_solver() -> Callable[[np.ndarray], Callable[[], np.ndarray]]:
    """Compile the scheme. The result loads a specimen, which is not timed, and returns the run to time."""
    grid = devito.Grid((NODES, NODES), extent=(fractures.SIZE, fractures.SIZE))
    (x, y), t = grid.dimensions, grid.stepping_dim
    u = devito.TimeFunction(name="u", grid=grid, time_order=2, space_order=2)
    right, up = (devito.Function(name=name, grid=grid, space_order=1) for name in ("right", "up"))
    source, receivers = (
        devito.SparseTimeFunction(name=name, grid=grid, npoint=len(points), nt=STEPS, coordinates=points)
        for name, points in (("source", np.array([fractures.SOURCE])), ("receivers", fractures.RECEIVERS))
    )
    source.data[:, 0] = 2 * COURANT_SQUARED * waves.ricker(STEP * np.arange(STEPS))
    force = sum(
        weight * (u[t, x + i, y + j] - u[t, x, y])
        for weight, i, j in [(right, 1, 0), (right[x - 1, y], -1, 0), (up, 0, 1), (up[x, y - 1], 0, -1)]
    )
    mirrors = [(-1, 1), (NODES, NODES - 2)]  # a free wall reflects the row inside it
    operator = devito.Operator(
        [devito.Eq(u.forward, 2 * u - u.backward + force)]
        + source.inject(u.forward, source)
        + [devito.Eq(u[t + 1, outside, y], u[t + 1, inside, y]) for outside, inside in mirrors]
        + [devito.Eq(u[t + 1, x, outside], u[t + 1, x, inside]) for outside, inside in mirrors]
        + receivers.interpolate(u),
        opt="advanced",
        language="C",
    )

    def run() -> np.ndarray:
        u.data_with_halo[:] = 0
        operator.apply(time_m=0, time_M=STEPS - 1)
        return np.array(receivers.data[::2].T)

    def load(cracks: np.ndarray) -> Callable[[], np.ndarray]:
        i, j, link = waves.Experiment().find_cut_links(cracks)[0].T
        weights = np.full((2, NODES, NODES), COURANT_SQUARED)
        weights[(link == stencil.UP).astype(int), i, j] = 0
        right.data_with_halo[:-1] = np.pad(weights[0, :-1], 1, "edge")
        up.data_with_halo[:, :-1] = np.pad(weights[1, :, :-1], 1, "edge")
        return run

    return load


def compare_with_devito() -> pd.DataFrame:
    """Our time includes laying the cracks on the grid. Devito is given its grid ready made."""
    load, rows = build_devito_solver(), {}
    for count in (0, 100, 1000):
        cracks = np.vstack(
            [fractures.CrackNetwork(22.5 * k, 50, count).draw(1, seed=700 + k) for k in range(8)]
        )
        run = partial(fractures.waveforms, cracks, workers=1)
        gap = max(
            np.abs(load(specimen)() - u).max() / np.abs(u).max()
            for specimen, u in zip(cracks, run(), strict=True)
        )
        devito_seconds = sum(measure_cpu_time(load(specimen), repeats=3) for specimen in cracks)
        rows[f"{count:,}"] = [devito_seconds / measure_cpu_time(run, repeats=3), f"{gap:.0e}"]
    columns = [f"Speed, with Devito {version('devito')} as 1", "Largest gap ÷ largest amplitude"]
    return pd.DataFrame(rows, index=columns).T.rename_axis("Cracks")


if __name__ == "__main__":
    devito.configuration["log-level"] = "ERROR"
    write_table(PAGE, "devito", compare_with_devito())
