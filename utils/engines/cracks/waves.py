"""Whole waves through cracked rock: the scalar wave equation, by finite differences, with free walls.

A crack is a slip surface. The stress is the same on its two faces, and they part by that stress over its stiffness.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from utils.engines.cracks import checks, specimen, stencil
from utils.engines.cracks.rays import run_jobs
from utils.engines.cracks.specimen import RECEIVERS, ROCK_VELOCITY, SIZE, SOURCE

ROCK_DENSITY = 2650.0  # kg/m³; with the velocity, it says how stiff the rock is beside a crack
FREQUENCY = 500.0  # kHz
SPACING = 0.5  # mm
INTERVAL = 0.14  # µs between samples
DURATION = 56.0  # µs
TIMES = INTERVAL * np.arange(round(DURATION / INTERVAL))
TIMES.flags.writeable = False

PULSE_DELAY = 1.2  # periods from time zero to the pulse's peak, so that it starts from 0.00002 of that
MIN_NODES_PER_WAVELENGTH = 8  # at the peak frequency; the pulse has much energy at twice that frequency
MIN_SAMPLES_PER_PERIOD = 5  # for the same reason
MAX_COURANT = 0.7  # spacings that the wave may cover in a step; from 1/√2 it grows without bound
BYTES_PER_NODE = 32  # two fields, two weights, the tables of tiles and temporary arrays
BYTES_PER_LINK = 80  # that a crack cuts
UPDATES_PER_CALL = 1e9  # nodes times steps: about a tenth of a second, so that an interrupt is prompt
# A grid carries a numerical precursor, whose lead in spacings grows as the cube root of the distance. These leads leave
# out less than rounding does. The second is larger as a tile stops abruptly, while the pulse starts gently.
LEAD_FROM_SOURCE, LEAD_TO_RECEIVER = 1.0, 2.5
MIN_CRACKED_FRACTION = 0.8  # of the tiles; from here, a search for those that open cracks shield saves time
# Cracks are magnified very slightly about this odd point, so that none passes through a node or ends short of a wall.
PERTURBATION_CENTRE, PERTURBATION = SIZE / 2 + np.array([0.0137, 0.0071] * 2), 1e-9


def ricker(times: ArrayLike, frequency: float = FREQUENCY) -> np.ndarray:
    """Return the source's Ricker wavelet, which peaks at 1 after 1.2 periods.

    Parameters
    ----------
    times, frequency
        In µs, and the peak frequency in kHz.

    Examples
    --------
    >>> ricker([0, 1.6, 2.4]).round(2).tolist()
    [-0.0, -0.44, 1.0]
    """
    phase = (np.pi * (np.asarray(times) * frequency / 1000 - PULSE_DELAY)) ** 2
    return (1 - 2 * phase) * np.exp(-phase)


class Experiment:
    """The checked settings of a run, and what all its specimens share. `waveforms` explains the arguments."""

    def __init__(
        self,
        source: ArrayLike = SOURCE,
        receivers: ArrayLike = RECEIVERS,
        *,
        stiffness: float = 0.0,
        frequency: float = FREQUENCY,
        spacing: float = SPACING,
        interval: float = INTERVAL,
        duration: float = DURATION,
        step: float | None = None,
    ) -> None:
        checks.require_range("stiffness", stiffness, 0, math.inf, " GPa/mm")
        checks.require_range("frequency", frequency, 1, 1e5, " kHz")
        checks.require_range("spacing", spacing, 1e-6, SIZE / 10, " mm")
        checks.require_range("interval", interval, 1e-6, 1e6, " µs")
        checks.require_range("duration", duration, interval, 1e9, " µs")
        if step is not None:
            checks.require_range("step", step, 1e-6, 1e6, " µs")
        self.nodes = (
            _require_integer(SIZE / spacing, f"spacing must divide the specimen's {SIZE:g} mm evenly") + 1
        )
        checks.require_memory(
            BYTES_PER_NODE * self.nodes**2, f"A {spacing:g} mm grid", "Use a wider spacing."
        )
        self.tile_counts = math.ceil(self.nodes / stencil.ROWS), math.ceil((self.nodes + 2) / stencil.LANES)
        self.stiffness, self.frequency, self.spacing, self.step = stiffness, frequency, spacing, step
        self.interval, self.samples = interval, round(duration / interval)

        points = specimen.validate_sensors(source, receivers) / spacing
        middle = (self.nodes - 1) / 2  # rounding about the middle keeps mirrored sensors mirrored
        nearest = np.where(points < middle, np.ceil(points - 0.5), np.floor(points + 0.5)).astype(np.intp)
        self.order = np.argsort(nearest[1:, 0])  # the solver meets the receivers from left to right
        self.sensors = np.vstack([nearest[0], nearest[1:][self.order]])
        self.from_source = self._compute_tile_distances(self.sensors[:1], LEAD_FROM_SOURCE)
        self.to_receiver = self._compute_tile_distances(self.sensors[1:], LEAD_TO_RECEIVER)

    def _compute_tile_distances(self, sensors: np.ndarray, lead: float) -> np.ndarray:
        """Return a lower bound on the distance, in spacings, from each tile to the nearest of `sensors`."""
        tile = np.array([stencil.ROWS, stencil.LANES])
        centres = np.moveaxis(np.indices(self.tile_counts), 0, -1) * tile + (tile - 1) / 2
        distance = KDTree(sensors).query(centres)[0]
        return distance - np.hypot(*tile) / 2 - lead * np.cbrt(distance)

    def count_steps_per_sample(self, velocity: float) -> int:
        """Return the number of time steps in one sample, or raise if the grid cannot resolve `velocity`."""
        checks.require_range("rock_velocity", velocity, 1, 1e6, " m/s")
        wavelength = velocity / self.frequency
        if wavelength < MIN_NODES_PER_WAVELENGTH * self.spacing:
            raise ValueError(
                f"At {self.frequency:g} kHz and {velocity:g} m/s a wavelength spans {wavelength / self.spacing:.2g} "
                f"nodes, and the grid needs {MIN_NODES_PER_WAVELENGTH}. "
                f"Use a spacing of at most {wavelength / MIN_NODES_PER_WAVELENGTH:.3g} "
                f"mm, or a frequency of at most {velocity / self.spacing // MIN_NODES_PER_WAVELENGTH:g} kHz."
            )
        max_step = MAX_COURANT * self.spacing * 1000 / velocity
        if self.step is None:
            return math.ceil(self.interval / max_step)
        if self.step > max_step:
            raise ValueError(
                f"A step of {self.step:g} µs is unstable at {velocity:g} m/s on a {self.spacing:g} mm grid. "
                f"Keep it under {max_step:.3g} µs, or leave step out to have it chosen."
            )
        return _require_integer(
            self.interval / self.step, f"step must divide the interval of {self.interval:g} µs evenly"
        )

    def prepare(self, specimens: int, rock_velocity: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Validate the run at every velocity, and return an empty array of traces and each specimen's velocity."""
        velocities = checks.validate_array(
            "rock_velocity", rock_velocity, (specimens,) if np.ndim(rock_velocity) else ()
        )
        for velocity in (velocities.min(), velocities.max()) if velocities.size else ():
            steps = self.samples * self.count_steps_per_sample(velocity)
            checks.require_memory(
                steps * (4 * len(self.sensors) + 40), f"{steps:,} steps", "Use a shorter duration."
            )
        if self.interval * self.frequency * MIN_SAMPLES_PER_PERIOD > 1000:
            raise ValueError(
                f"Samples {self.interval:g} µs apart would alias a {self.frequency:g} kHz pulse. "
                f"Use an interval of at most {1000 / self.frequency / MIN_SAMPLES_PER_PERIOD:.3g} µs."
            )
        traces = checks.allocate_result(specimens, len(self.order), self.samples, dtype=np.float32)
        return traces, np.broadcast_to(velocities, specimens).astype(float)

    def find_cut_links(self, cracks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The links that one specimen's cracks cross, and the cosine of each crossing: see `stencil.find_cut_links`."""
        cracks = (cracks + PERTURBATION * (cracks - PERTURBATION_CENTRE)) / self.spacing
        max_count = int(np.minimum(np.abs(cracks[:, 2:] - cracks[:, :2]) + 2, self.nodes).sum())
        checks.require_memory(
            BYTES_PER_LINK * max_count, f"{len(cracks):,} cracks", "Use fewer, or a wider spacing."
        )
        links, cosines = np.empty((max_count, 3), np.intp), np.empty(max_count)
        count = stencil.find_cut_links(cracks, self.nodes, links, cosines)
        return links[:count], cosines[:count]

    def _allocate_grids(self, value: float) -> np.ndarray:
        """Return two grids full of `value`, in the layout of `stencil.advance`."""
        rows, columns = self.tile_counts
        grids = stencil.allocate_aligned(np.float32, 2, rows * stencil.ROWS + 2, columns * stencil.LANES)
        grids[:] = value
        return grids

    def _compute_weights(
        self, cracks: np.ndarray, velocity: float, courant_squared: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return which tiles touch a crack, and each link's weight: `courant_squared` if it is intact."""
        links, cosines = self.find_cut_links(cracks)
        link_stiffness = ROCK_DENSITY * velocity**2 / 1e9 / self.spacing
        # A slanting crack cuts a staircase of links, longer than itself. The cosines share its stiffness among them.
        with np.errstate(divide="ignore", over="ignore"):
            compliance = link_stiffness / (self.stiffness * courant_squared * cosines)
        is_weighted, weights = np.zeros(self.tile_counts, bool), self._allocate_grids(courant_squared)
        stencil.weaken_links(links, compliance, weights, is_weighted)
        # The link to a ghost node mirrors the one inside the wall. Column -1 is the end of the row before.
        (right, up), last = weights, self.nodes - 1
        right[0], right[last + 1] = right[1], right[last]
        up[:-1, -1], up[:, last] = up[1:, 0], up[:, last - 1]
        return is_weighted, weights

    def run(self, cracks: np.ndarray, velocity: float, frames: np.ndarray | None = None) -> np.ndarray:
        """Return one specimen's traces. Given `frames`, fill those too with the whole field at each sample."""
        steps_per_sample = self.count_steps_per_sample(velocity)
        steps, step = steps_per_sample * (self.samples - 1), self.interval / steps_per_sample
        courant = velocity / 1000 * step / self.spacing
        courant_squared = round(courant**2 * 2**24) / 2**24  # so that the centre weight is exact in float32
        is_weighted, weights = self._compute_weights(cracks, velocity, courant_squared)
        walls = np.isin(self.sensors[0], (0, self.nodes - 1)).sum()  # each halves the source node's mass
        source_terms = (
            courant_squared * 2.0**walls * ricker(step * np.arange(steps), self.frequency)
        ).astype(np.float32)
        delays = np.stack([self.from_source, self.to_receiver]) / courant
        if self.stiffness == 0 and is_weighted.mean() > MIN_CRACKED_FRACTION:
            for delay, sensors in zip(delays, np.split(self.sensors, [1]), strict=True):
                link_counts = np.full(self.tile_counts, steps + 2)
                stencil.count_links_to_tiles(weights, self.nodes, sensors, link_counts)
                # A value moves at most one link in a step. A tile's ghost nodes are needed one step before it.
                np.maximum(delay, link_counts - 1, out=delay)
        active_steps = np.floor([delays[0], steps - (frames is None) * delays[1]]).astype(np.int32)
        fields = self._allocate_grids(stencil.FIELD_OFFSET)
        traces = np.zeros((steps + 1, len(self.order)), np.float32)

        stride = math.ceil(UPDATES_PER_CALL / self.nodes**2) if frames is None else steps_per_sample
        for first in range(0, steps, stride):
            last = min(first + stride, steps)
            stencil.advance(
                fields,
                first,
                last,
                self.nodes,
                is_weighted,
                weights,
                courant_squared,
                active_steps,
                self.sensors,
                source_terms,
                traces,
            )
            if frames is not None:
                frames[last // steps_per_sample] = (
                    fields[last % 2, 1 : self.nodes + 1, : self.nodes] - stencil.FIELD_OFFSET
                )
        return traces[::steps_per_sample, np.argsort(self.order)].T


def waveforms(
    cracks: ArrayLike,
    source: ArrayLike = SOURCE,
    receivers: ArrayLike = RECEIVERS,
    *,
    stiffness: float = 0.0,
    frequency: float = FREQUENCY,
    rock_velocity: ArrayLike = ROCK_VELOCITY,
    spacing: float = SPACING,
    interval: float = INTERVAL,
    duration: float = DURATION,
    step: float | None = None,
    workers: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> np.ndarray:
    """Simulate what each receiver records, as float32 shaped (specimens, receivers, samples).

    Parameters
    ----------
    cracks
        Shaped (specimens, cracks, 4), as for `first_arrivals`.
    source, receivers
        One point (x, y) and several, in mm. Each is moved to the nearest node of the grid.
    stiffness
        Of every crack, in GPa/mm: 0 is open, ``np.inf`` is welded, and 19 passes half the energy at 500 kHz.
    frequency
        The peak frequency of the source's `ricker` pulse, in kHz.
    rock_velocity
        In m/s: one for all the specimens, or one for each.
    spacing
        Between the grid's nodes, in mm. A wavelength must span at least 8.
    interval, duration
        The time between samples, and the length of the record, in µs. The first sample is at time 0.
    step
        The solver's time step in µs. By default, the longest stable one that divides the interval.
    workers
        Threads to use; by default one for each core. The result does not depend on it.
    progress
        Called periodically with the fraction done.

    Examples
    --------
    An open crack from wall to wall lets nothing through to the far wall, and a stiff one a good deal.

    >>> across = [[[75, 0, 75, 150]]]
    >>> waveforms(across).shape
    (1, 28, 400)
    >>> [round(float(waveforms(across, stiffness=k)[0, 13].max()), 2) for k in (0, 19, np.inf)]
    [0.0, 0.06, 0.07]
    """
    specimens = checks.validate_array("cracks", cracks, ("specimens", "cracks", 4))
    experiment = Experiment(
        source,
        receivers,
        stiffness=stiffness,
        frequency=frequency,
        spacing=spacing,
        interval=interval,
        duration=duration,
        step=step,
    )
    traces, velocities = experiment.prepare(len(specimens), rock_velocity)
    specimens = checks.validate_cracks(specimens)

    def solve(index: int) -> None:
        traces[index] = experiment.run(specimens[index], velocities[index])

    run_jobs(solve, range(len(specimens)), workers, progress)
    return traces


def wavefield(
    cracks: ArrayLike,
    source: ArrayLike = SOURCE,
    *,
    interval: float = 1.0,
    rock_velocity: float = ROCK_VELOCITY,
    **settings: float,
) -> np.ndarray:
    """Simulate snapshots of the wave in one specimen, shaped (snapshots, nodes along x, nodes along y).

    Parameters
    ----------
    cracks
        Shaped (cracks, 4), in mm.
    interval
        The time between snapshots, in µs. The first is at time 0.
    source, rock_velocity, **settings
        As for `waveforms`.

    Examples
    --------
    >>> wavefield([[75, 60, 75, 90]], interval=2, duration=20).shape
    (10, 301, 301)
    """
    cracks = checks.validate_cracks(checks.validate_array("cracks", cracks, ("cracks", 4)))
    experiment = Experiment(source, interval=interval, **settings)
    shape = (experiment.samples, experiment.nodes, experiment.nodes)
    checks.require_memory(4 * math.prod(shape), f"{shape[0]:,} snapshots", "Use a longer interval.")
    frames = np.zeros(shape, np.float32)
    experiment.run(cracks, rock_velocity, frames)
    return frames


def _require_integer(ratio: float, message: str) -> int:
    if not math.isclose(ratio, round(ratio), rel_tol=1e-6):
        raise ValueError(f"{message}, but it goes in {ratio:.6g} times")
    return round(ratio)
