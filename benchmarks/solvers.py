"""Time both solvers against four grid packages, on the same specimens and one core each.

Run ``python -m benchmarks.solvers``. It rewrites tables in docs/simulator.md.
"""

import tracemalloc
from dataclasses import replace
from functools import partial
from importlib.metadata import version

import eikonalfm
import fteikpy
import numba
import numpy as np
import pandas as pd
import pykonal
import skfmm

from benchmarks.tables import print_table, write_table
from benchmarks.timing import measure_cpu_time
from utils import fractures

PAGE = "docs/simulator.md"
SPACING = 0.3
SOURCE_NODE = tuple(round(mm / SPACING) for mm in fractures.SOURCE)
RECEIVER_NODES = tuple(np.round(fractures.RECEIVERS / SPACING).astype(int).T)
STEP = 1000 * SPACING  # with velocities in m/s, lengths in µm give times in µs
NETWORKS = {
    "aligned at 45°": fractures.CrackNetwork(45, kappa=50),
    "two clusters": fractures.CrackNetwork(layout="two clusters"),
    "random": fractures.CrackNetwork(),
}


def solve_with_eikonalfm(velocity: np.ndarray) -> np.ndarray:
    return eikonalfm.fast_marching(velocity, SOURCE_NODE, (STEP, STEP), 1)


def solve_with_scikit_fmm(velocity: np.ndarray) -> np.ndarray:
    front = np.ones_like(velocity)
    front[SOURCE_NODE] = 0
    return skfmm.travel_time(front, velocity, STEP, order=1)


def solve_with_fteikpy(velocity: np.ndarray) -> np.ndarray:
    cells = velocity[:-1, :-1]  # it takes a velocity for each cell, and gives a time for each node
    return fteikpy.Eikonal2D(cells, gridsize=(STEP, STEP)).solve(STEP * np.array(SOURCE_NODE)).grid


def solve_with_pykonal(velocity: np.ndarray) -> np.ndarray:
    solver = pykonal.EikonalSolver(coord_sys="cartesian")
    solver.velocity.min_coords = 0, 0, 0
    solver.velocity.node_intervals = STEP, STEP, STEP
    solver.velocity.npts = *velocity.shape, 1
    solver.velocity.values = velocity[..., None]
    solver.traveltime.values[*SOURCE_NODE, 0] = 0
    solver.unknown[*SOURCE_NODE, 0] = False
    solver.trial.push(*SOURCE_NODE, 0)
    solver.solve()
    return solver.traveltime.values[..., 0]


PEERS = {
    "eikonalfm": solve_with_eikonalfm,
    "scikit-fmm": solve_with_scikit_fmm,
    "fteikpy": solve_with_fteikpy,
    "pykonal": solve_with_pykonal,
}


def compare_with_peers() -> pd.DataFrame:
    """One specimen from each class of ``orientation8``. Painting the grid is not charged to the grid solvers."""
    cracks = np.vstack(
        [network.draw(1, seed) for seed, network in enumerate(fractures.TASKS["orientation8"].values())]
    )
    grids = [fractures.rasterise(specimen, SPACING) for specimen in cracks]
    exact = fractures.first_arrivals(cracks)
    solvers = {f"{name} {version(name)}": solve for name, solve in PEERS.items()}
    solvers["`fast_march`"] = partial(fractures.fast_march, spacing=SPACING, source=fractures.SOURCE)
    rows = {}
    for name, solve in solvers.items():
        times = np.array([solve(grid)[RECEIVER_NODES] for grid in grids])
        seconds = np.mean([measure_cpu_time(partial(solve, grid), repeats=3) for grid in grids])
        rows[name] = [1000 * seconds, np.abs(times - exact).mean()]
    # Fresh specimens, as a processor learns the branches of a few that are solved again and again.
    batch = np.vstack(
        [network.draw(250, seed) for seed, network in enumerate(fractures.TASKS["orientation8"].values())]
    )
    seconds = measure_cpu_time(partial(fractures.first_arrivals, batch, workers=1), repeats=3) / len(batch)
    rows["`first_arrivals`"] = [1000 * seconds, np.nan]

    table = pd.DataFrame(rows, index=["ms per specimen", "Mean gap to `first_arrivals` (µs)"]).T
    fastest_peer = table["ms per specimen"].iloc[: len(PEERS)].min()
    table.insert(0, "Speed, with the fastest package as 1", fastest_peer / table.pop("ms per specimen"))
    return table.rename_axis("Solver")


def compare_by_crack_count() -> pd.DataFrame:
    """Return each solver's speed, with eikonalfm's on the same specimen as 1, by number of cracks."""
    speeds = {}
    for count, specimen_count in {10: 3000, 100: 500, 300: 50, 1000: 8, 3000: 2}.items():
        column = speeds[f"{count:,}"] = {}
        for name, network in NETWORKS.items():
            cracks = replace(network, count=count).draw(specimen_count, seed=count)
            grid = fractures.rasterise(cracks[0], SPACING)
            peer_seconds = measure_cpu_time(partial(solve_with_eikonalfm, grid), 3)
            seconds = measure_cpu_time(partial(fractures.first_arrivals, cracks, workers=1), 3)
            column[f"`first_arrivals`, {name}"] = peer_seconds * specimen_count / seconds
        seconds = measure_cpu_time(partial(fractures.fast_march, grid, SPACING, fractures.SOURCE), 3)
        column[f"`fast_march`, {name}"] = peer_seconds / seconds
    return pd.DataFrame(speeds).rename_axis("Speed, with eikonalfm as 1, by number of cracks")


def time_full_data_set() -> str:
    run = partial(fractures.simulate, "orientation8", per_class=10_000, workers=1)
    seconds = measure_cpu_time(run, repeats=1)
    tracemalloc.start()
    X, _ = run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (
        f"The book's largest set, {len(X):,} specimens, takes **{seconds:.1f} s** of one core, drawing the cracks "
        f"included. Its arrays peak at {peak / 1e6:.0f} MB, of which {X.nbytes / 1e6:.0f} MB are the result."
    )


if __name__ == "__main__":
    numba.set_num_threads(1)  # for fteikpy
    write_table(PAGE, "solvers", compare_with_peers())
    write_table(PAGE, "crack-counts", compare_by_crack_count())
    print_table(time_full_data_set())
