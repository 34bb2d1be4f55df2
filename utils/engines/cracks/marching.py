"""Fast marching: first-arrival times on a grid, through any velocity model, and cracks rasterised as one.

The method fixes the time of one node after another, earliest first, and each fixed node updates its four
neighbours. Textbooks keep the trial nodes in a heap. Here they are in a bucket queue, in narrow buckets of time, which
costs the same however long the front is. Inside one bucket the order may be slightly wrong, so a node whose
time later improves joins the queue again, and the result is the one that a heap gives.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from utils.engines.cracks import checks
from utils.engines.cracks.specimen import APERTURE, CRACK_VELOCITY, ROCK_VELOCITY, SIZE

NODE_BYTES = 80  # at most, which allows 5,000 × 5,000 nodes
CROSSING_LIMITS = (1e-100, 1e100)  # µs from node to node; these are squared, and must stay finite


def fast_march(velocity: ArrayLike, spacing: float, source: ArrayLike) -> np.ndarray:
    """Compute the time, in µs, at which a wave from ``source`` first reaches each node of a grid.

    This is first-order fast marching. It is exact along the grid's axes in uniform rock and slightly late
    elsewhere; the error shrinks with the spacing.

    Parameters
    ----------
    velocity
        In m/s. ``velocity[i, j]`` lies at x = ``i * spacing``, y = ``j * spacing``.
    spacing
        The distance between nodes, in mm.
    source
        (x, y) in mm, anywhere on the grid: on a node or between nodes.

    Examples
    --------
    >>> times = fast_march(np.full((151, 151), 4500.0), spacing=1.0, source=(0, 75))
    >>> print(f"{times[150, 75]:.2f} µs")
    33.33 µs
    """
    crossing = _compute_crossing_times(velocity, spacing)
    times = np.full(crossing.shape, np.inf)
    x, y = _locate_source(source, spacing, (crossing.shape[0] - 2, crossing.shape[1] - 2)) + 1
    # A source between nodes starts the corners of its cell, each by a straight path.
    corners = {(i, j) for i in (math.floor(x), math.ceil(x)) for j in (math.floor(y), math.ceil(y))}
    for i, j in corners:
        times[i, j] = math.hypot(i - x, j - y) * crossing[i, j]
    starts = np.array(sorted(i * crossing.shape[1] + j for i, j in corners))

    inside = crossing[1:-1, 1:-1]
    first, shift, buckets = _choose_buckets(inside.min(), inside.max() * sum(inside.shape), inside.size)
    previous = np.arange(times.size + buckets, dtype=np.uint32)
    _march(
        times.ravel(), crossing.ravel(), crossing.shape[1], starts, previous, previous.copy(), first, shift
    )
    return times[1:-1, 1:-1]


def _check_grid(rows: float, columns: float) -> None:
    grid = f"A grid of {rows:,.0f} × {columns:,.0f} nodes"
    checks.require_memory(NODE_BYTES * rows * columns, grid, "Use a larger spacing.")


def _compute_crossing_times(velocity: ArrayLike, spacing: float) -> np.ndarray:
    """Return the time in µs to cross each node, padded with infinity."""
    checks.require_positive("spacing", spacing, "distance in mm")
    if np.ma.is_masked(velocity):
        raise ValueError("velocity has masked nodes. Give every node a velocity; a low one makes a barrier.")
    velocity = checks.validate_array("velocity", velocity, ("x", "y"), "a 2-D array of numbers")
    checks.require_count("The size of the 2-D array", velocity.size, minimum=1)
    _check_grid(*velocity.shape)
    slowest, fastest = float(velocity.min()), float(velocity.max())
    if not 0 < slowest <= fastest < math.inf:
        i, j = np.argwhere(~(np.isfinite(velocity) & (velocity > 0)))[0]
        raise ValueError(f"velocity must be positive and finite, but velocity[{i}, {j}] is {velocity[i, j]}.")
    step = 1000 * float(spacing)  # mm over m/s gives ms
    if step / fastest < CROSSING_LIMITS[0] or step / slowest > CROSSING_LIMITS[1]:
        raise ValueError(f"{slowest:g} to {fastest:g} m/s, {spacing:g} mm apart, is too extreme to compute.")
    crossing = np.full((velocity.shape[0] + 2, velocity.shape[1] + 2), np.inf)
    np.divide(step, velocity, out=crossing[1:-1, 1:-1], dtype=float)
    return crossing


def _locate_source(source: ArrayLike, spacing: float, shape: tuple[int, int]) -> np.ndarray:
    source = checks.validate_array("source", source, (2,), "one point (x, y)")
    position = np.round(source / spacing, 9)  # so that 75 / 0.3 is node 250, exactly
    last = np.array(shape) - 1
    if not np.all((position >= 0) & (position <= last)):
        raise ValueError(f"The source at {source} is outside the grid, from (0, 0) to {last * spacing} mm.")
    return position


def _choose_buckets(earliest: float, latest: float, nodes: int) -> tuple[int, int, int]:
    """Cut a range of times into at most a bucket per node: (first bucket, bits dropped, buckets).

    Positive floats sort like their bit patterns, so the leading bits of a time number its bucket. Buckets
    are then evenly spaced in the logarithm of time, which suits any contrast in velocity.
    """
    low, high = np.array([earliest, latest]).view(np.int64).tolist()
    shift = ((high - low) // nodes).bit_length()
    return low >> shift, shift, (high >> shift) - (low >> shift) + 1


@njit(cache=True, nogil=True)
def _march(
    times: np.ndarray,
    crossing: np.ndarray,
    row: int,
    starts: np.ndarray,
    previous: np.ndarray,
    following: np.ndarray,
    first: int,
    shift: int,
) -> None:
    """Fill in ``times``, a flattened grid whose rows are ``row`` long, outward from ``starts``.

    Each bucket is a ring of nodes linked by ``previous`` and ``following``, closed by an entry of its own that is
    numbered past the last node. A node that is in no bucket is linked to itself.
    """
    bits = times.view(np.int64)
    index = np.uint64  # unsigned, which spares a test for a negative index at every look-up

    def unlink(node: np.uint64) -> None:
        following[previous[node]] = following[node]
        previous[following[node]] = previous[node]

    def append(node: np.uint64, bucket: np.uint64) -> None:
        last = previous[bucket]
        previous[node], following[node] = last, bucket
        following[last] = previous[bucket] = node

    for start in starts:
        append(index(start), index(times.size))
    for bucket in range(times.size, following.size):
        while following[index(bucket)] != bucket:
            fixed = following[index(bucket)]
            unlink(fixed)
            previous[fixed] = following[fixed] = fixed
            fixed_time = times[fixed]
            for neighbour in (fixed - row, fixed - 1, fixed + 1, fixed + row):
                node = index(neighbour)
                step = crossing[node]
                if times[node] <= fixed_time or step == np.inf:
                    continue
                along_x = min(times[index(neighbour - row)], times[index(neighbour + row)])
                along_y = min(times[index(neighbour - 1)], times[index(neighbour + 1)])
                gap = abs(along_x - along_y)
                if gap >= step:
                    time = min(along_x, along_y) + step
                else:  # a plane wave that has passed both neighbours
                    time = (along_x + along_y + math.sqrt(2 * step * step - gap * gap)) / 2
                if time < times[node]:
                    times[node] = time
                    target_bucket = times.size + (bits[node] >> shift) - first
                    unlink(node)
                    append(node, index(min(max(target_bucket, bucket), following.size - 1)))


def rasterise(cracks: ArrayLike, spacing: float = 0.3, aperture: float = APERTURE) -> np.ndarray:
    """Return the velocity at each node of a grid over one cracked specimen, for ``fast_march``.

    Marking only the nodes inside a crack leaves holes that the wave slips through. Here each node is slowed
    in proportion to its overlap with the crack instead, so that the delay hardly depends on angle or spacing.
    Where cracks overlap, each adds its delay, as in ``first_arrivals``.

    Parameters
    ----------
    cracks
        Shaped (cracks, 4), as x0, y0, x1, y1 in mm.
    spacing, aperture
        The distance between nodes, which must divide the specimen's side, and the cracks' width, both in mm.

    Returns
    -------
    ndarray
        In m/s. Element ``[i, j]`` lies at x = ``i * spacing``, y = ``j * spacing``.

    Examples
    --------
    >>> velocity = rasterise([[75, 30, 75, 120]])
    >>> velocity.shape
    (501, 501)
    >>> velocity[249:252, 250].round().tolist()
    [4500.0, 340.0, 4500.0]
    """
    steps = count_grid_steps(spacing)
    checks.require_range("aperture", aperture, 0, SIZE, " mm")
    cracks = checks.validate_cracks(
        checks.validate_array("cracks", cracks, ("cracks", 4), "those of one specimen")
    )
    crack_fraction = np.zeros((steps + 1, steps + 1))
    for ends in cracks.reshape(-1, 2, 2):
        if math.dist(*ends) < 1e-9:
            continue
        ends = _extend_through_walls(ends, length=aperture + spacing) / spacing
        run, rise = np.abs(ends[1] - ends[0])
        grid, ends = (crack_fraction, ends) if run >= rise else (crack_fraction.T, ends[:, ::-1])
        _rasterise_crack(grid, ends, aperture / spacing)
    return 1 / (1 / ROCK_VELOCITY + crack_fraction * (1 / CRACK_VELOCITY - 1 / ROCK_VELOCITY))


def count_grid_steps(spacing: float) -> int:
    """Return the number of cells of size `spacing` that span the specimen."""
    checks.require_positive("spacing", spacing, "distance in mm")
    _check_grid(SIZE / spacing, SIZE / spacing)
    if not math.isclose(round(SIZE / spacing) * spacing, SIZE):
        raise ValueError(f"A spacing of {spacing:g} mm does not divide the specimen's side of {SIZE:g} mm.")
    return round(SIZE / spacing)


def _extend_through_walls(ends: np.ndarray, length: float) -> np.ndarray:
    """Lengthen a crack where it meets a wall, or the wave could cut the corner of its end."""
    outward = (ends - ends[::-1]) / math.dist(*ends)
    leaving = ((ends < 1e-9) & (outward < 0)) | ((ends > SIZE - 1e-9) & (outward > 0))
    return ends + length * outward * leaving.any(axis=1, keepdims=True)


def _rasterise_crack(crack_fraction: np.ndarray, ends: np.ndarray, aperture: float) -> None:
    """Add a crack no steeper than 45° to the grid, column by column. Lengths are in nodes."""
    (x0, y0), (x1, y1) = sorted(ends.tolist())
    slope = (y1 - y0) / (x1 - x0)
    height = aperture * math.hypot(1, slope)
    band = max(height, 1.0)  # a thinner crack is smeared over one node, keeping its delay
    columns = np.arange(max(round(x0), 0), min(round(x1) + 1, len(crack_fraction)))[:, None]
    bottom = y0 + slope * (columns - x0) - band / 2
    rows = np.floor(bottom + 0.5).astype(int) + np.arange(math.ceil(band) + 1)
    overlap = np.minimum(rows + 0.5, bottom + band) - np.maximum(rows - 0.5, bottom)
    is_covered = (overlap > 0) & (rows >= 0) & (rows < crack_fraction.shape[1])
    np.add.at(
        crack_fraction, (columns, rows.clip(0, len(crack_fraction) - 1)), is_covered * overlap * height / band
    )
