"""The specimen: its sensors, its random cracks, and the six tasks made from them. Units are mm, m/s and µs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from utils.engines.cracks import checks

SIZE = 150.0  # the side of the square, whose lower left corner is the origin
ROCK_VELOCITY = 4500.0
CRACK_VELOCITY = 340.0  # air
APERTURE = 0.3

SOURCE = (0.0, SIZE / 2)

# Anticlockwise from the source, so that reversing the order mirrors the specimen top to bottom.
RECEIVERS = np.array(
    [(x, 0.0) for x in np.linspace(15, 135, 9)]
    + [(SIZE, y) for y in np.linspace(7.5, 142.5, 10)]
    + [(x, SIZE) for x in np.linspace(135, 15, 9)]
)
RECEIVERS.flags.writeable = False
WALLS = {"bottom": slice(0, 9), "right": slice(9, 19), "top": slice(19, 28)}

LAYOUTS = ("uniform", "one cluster", "two clusters", "trend")
CLUSTER_SPREAD = 20.0  # mm, one standard deviation
BYTES_PER_CRACK = 100  # at the peak of sampling
MAX_RECEIVERS = 10_000


@dataclass(frozen=True)
class CrackNetwork:
    """The statistics of a family of cracked specimens.

    Parameters
    ----------
    direction
        Main direction in degrees, anticlockwise from the x axis.
    kappa
        Von Mises concentration about that direction: 0 is no preference, 1000 nearly parallel.
    count
        Cracks in each specimen.
    length
        Scale of the exponential lengths in mm. They run from a third of it to ten thirds: 3 to 30 mm.
    layout
        Where the centres fall: "uniform"; "one cluster" or "two clusters", Gaussian, at random positions;
        or "trend", with a density that rises linearly from the left wall to the right.
    clustering
        The fraction of cracks that follow the layout, from 0 to 1. The rest are uniform.

    Examples
    --------
    >>> CrackNetwork(direction=45, kappa=50).draw(specimens=3, seed=0).shape
    (3, 100, 4)
    """

    direction: float = 90.0
    kappa: float = 0.0
    count: int = 100
    length: float = 9.0
    layout: str = "uniform"
    clustering: float = 1.0

    def __post_init__(self) -> None:
        checks.require_count("count", self.count, minimum=0)
        checks.require_range("direction", self.direction, -1e9, 1e9, " degrees")
        checks.require_range("kappa", self.kappa, 0, 1e300)
        checks.require_range("length", self.length, 1e-9, SIZE, " mm")
        checks.require_range("clustering", self.clustering, 0, 1)
        if self.layout not in LAYOUTS:
            raise ValueError(f"layout must be one of {LAYOUTS}, not {self.layout!r}")

    def draw(self, specimens: int = 1, seed: int | np.random.Generator = 0) -> np.ndarray:
        """Sample random cracks.

        Parameters
        ----------
        specimens : int
            The number of specimens.
        seed : int or numpy.random.Generator
            The source of randomness.

        Returns
        -------
        ndarray of shape (specimens, count, 4)
            x0, y0, x1, y1 in mm. Every centre is inside the specimen; a crack whose tip is outside reaches the wall.
        """
        checks.require_count("specimens", specimens, minimum=0)
        size = BYTES_PER_CRACK * int(specimens) * int(self.count)
        checks.require_memory(size, "These cracks", "simulate() draws them a few at a time.")
        rng = np.random.default_rng(seed)
        shape = (specimens, self.count)
        # Inverting the distribution function cuts off the exponential's tail, 3 scales above the shortest.
        lengths = self.length * (1 / 3 - np.log1p(rng.random(shape) * np.expm1(-3)))
        x, y = self._sample_centres(rng, shape)
        angles = np.radians(self.direction) + rng.vonmises(0, self.kappa, shape)
        dx, dy = lengths / 2 * np.cos(angles), lengths / 2 * np.sin(angles)
        return np.stack([x - dx, y - dy, x + dx, y + dy], axis=-1)

    def _sample_centres(self, rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        uniform = rng.uniform(0, SIZE, (2, *shape))
        if self.layout == "uniform":
            return uniform
        if self.layout == "trend":
            patterned = np.stack([np.sqrt(SIZE * uniform[0]), uniform[1]])
        else:
            clusters = 1 if self.layout == "one cluster" else 2
            cluster_centres = rng.uniform(0.2 * SIZE, 0.8 * SIZE, (2, shape[0], clusters))
            scattered = rng.normal(cluster_centres[:, :, np.arange(self.count) % clusters], CLUSTER_SPREAD)
            patterned = SIZE - np.abs(SIZE - np.abs(scattered))  # reflect at the walls
        return np.where(rng.random(shape) < self.clustering, patterned, uniform)


def _make_orientation_task(classes: int, kappa: float) -> dict[str, CrackNetwork]:
    directions = [180 * label / classes for label in range(classes)]
    return {f"{direction:g}°": CrackNetwork(direction, kappa) for direction in directions}


# Task -> class name -> network. A class's label is its position.
TASKS: dict[str, dict[str, CrackNetwork]] = {
    "dispersion": {f"κ = {kappa}": CrackNetwork(kappa=kappa) for kappa in (0, 5, 1000)},
    "orientation4": _make_orientation_task(4, kappa=50),
    "orientation8": _make_orientation_task(8, kappa=50),
    "orientation4_wide": _make_orientation_task(4, kappa=10),
    "orientation8_wide": _make_orientation_task(8, kappa=10),
    "distribution": {layout: CrackNetwork(layout=layout) for layout in LAYOUTS},
}


def get_task_networks(task: str | Sequence[CrackNetwork]) -> list[CrackNetwork]:
    if isinstance(task, str) and task in TASKS:
        return list(TASKS[task].values())
    if isinstance(task, Sequence) and task and all(isinstance(item, CrackNetwork) for item in task):
        return list(task)  # type: ignore[arg-type]
    raise ValueError(f"task must be one of {', '.join(TASKS)}, or a list of CrackNetwork, not {task!r}")


def validate_sensors(source: ArrayLike, receivers: ArrayLike) -> np.ndarray:
    """Return the source and then the receivers as the rows of a new array, all inside the specimen."""
    source_point = checks.validate_array("source", source, (2,))
    receiver_points = checks.validate_array("receivers", receivers, ("receivers", 2))
    checks.require_range("The number of receivers", len(receiver_points), 1, MAX_RECEIVERS)
    for name, points in (("The source", source_point[None]), ("A receiver", receiver_points)):
        inside = (np.abs(points - SIZE / 2) <= SIZE / 2 + 1e-9).all(axis=1)  # allow for rounding
        if not inside.all():
            x, y = points[~inside][0]
            raise ValueError(f"{name} at ({x:g}, {y:g}) is outside the specimen's 0 to {SIZE:g} mm")
    return np.array(np.vstack([source_point, receiver_points]), float, order="C").clip(0, SIZE)
