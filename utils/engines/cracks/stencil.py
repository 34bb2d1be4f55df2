"""The compiled time steps of the wave solver. Lengths are in grid spacings, and times in steps.

Nodes are masses and the links between them springs, which a crack weakens. The grid is cut into small tiles, and
four things make it quick:

- most tiles touch no crack, and take a short formula that reads no weights;
- a tile is inactive until the wave can reach it, round any open cracks, and again once it cannot affect a receiver;
- a row of tiles takes many steps while it is in the cache, each one a row behind the step before;
- the field is offset by `FIELD_OFFSET`, so that no value ahead of the wavefront is a slow denormal.

All compiled functions and their constants stay in this file, as Numba's cache does not notice edits to another.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

ROWS, LANES = 6, 8  # a tile's nodes along x and y
STEPS_PER_PASS = 10  # steps taken in one pass over the grid
FIELD_OFFSET = 2.0**-60  # a power of two, which the formulas keep exactly
RIGHT, UP = range(2)  # a node's links to the next nodes along x and y

jit = njit(cache=True, nogil=True, error_model="numpy")
jit_inline = njit(inline="always")
llvm_intrinsic: Any = intrinsic


# A strip is LANES neighbouring nodes in one register. Numba would not make vector code of so short a loop.
class Strip(types.Type):
    pass


strip, VECTOR = Strip("strip"), ir.VectorType(ir.FloatType(), LANES)
register_model(Strip)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _register_operator(operation: Callable, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: strip if a == b == strip else None)
    lower_builtin(operation, Strip, Strip)(
        lambda _, builder, __, pair: getattr(builder, instruction)(*pair, flags=["contract"])
    )


_register_operator(operator.add, "fadd")
_register_operator(operator.sub, "fsub")
_register_operator(operator.mul, "fmul")


def _get_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), VECTOR.as_pointer())


@llvm_intrinsic
def _load(_: Any, array: Any, offset: Any) -> tuple:
    return strip(array, types.intp), lambda *call: call[1].load(_get_pointer(*call), align=4, typ=VECTOR)


@llvm_intrinsic
def _store(_: Any, array: Any, offset: Any, values: Any) -> tuple:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _get_pointer(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, strip), write


@jit_inline
def _step_unweighted(
    field: np.ndarray, current: int, other: int, pitch: int, courant_squared: Any, centre_weight: Any
) -> None:
    """Step the tile of intact rock that starts at `current`. Its step before is at `other`, and the next goes there."""
    left, centre = _load(field, current - pitch), _load(field, current)
    for _ in range(ROWS):
        right = _load(field, current + pitch)
        neighbour_sum = (left + right) + (_load(field, current - 1) + _load(field, current + 1))
        _store(field, other, courant_squared * neighbour_sum + (centre_weight * centre - _load(field, other)))
        left, centre, current, other = centre, right, current + pitch, other + pitch


@jit_inline
def _step_weighted(
    field: np.ndarray,
    current: int,
    other: int,
    pitch: int,
    weights: np.ndarray,
    right_link: int,
    up_link: int,
) -> None:
    """Step a tile in which every link has a weight of its own. Nothing at all crosses a link of weight 0."""
    centre = _load(field, current)
    left_force = _load(weights, right_link - pitch) * (centre - _load(field, current - pitch))
    for row in range(ROWS):
        offset = row * pitch
        right = _load(field, current + offset + pitch)
        right_force = _load(weights, right_link + offset) * (right - centre)
        change = (centre - _load(field, other + offset)) + (right_force - left_force)
        change = change + _load(weights, up_link + offset - 1) * (_load(field, current + offset - 1) - centre)
        change = change + _load(weights, up_link + offset) * (_load(field, current + offset + 1) - centre)
        _store(field, other + offset, centre + change)
        left_force, centre = right_force, right


@jit_inline
def _mirror_walls(field: np.ndarray, start: int, pitch: int, nodes: int, row: int) -> None:
    """For one row of tiles, copy the nodes just inside a wall to the ghost nodes outside it, which makes it free."""
    for wall, outward in ((0, -pitch), (nodes - 1, pitch)):
        if wall // ROWS == row:
            first = start + (wall + 1) * pitch
            for j in range(first, first + pitch, LANES):
                _store(field, j + outward, _load(field, j - outward))
    for i in range(row * ROWS, row * ROWS + ROWS):
        first = start + (i + 1) * pitch
        field[np.uint64(first - 1)] = field[np.uint64(first + 1)]
        field[np.uint64(first + nodes)] = field[np.uint64(first + nodes - 2)]


def allocate_aligned(dtype: type, *shape: int) -> np.ndarray:
    """Return an empty array that starts on a cache line, so that a vector read from it does not straddle two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.empty(size + 64, np.uint8)
    return buffer[-buffer.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@jit
def find_cut_links(cracks: np.ndarray, nodes: int, links: np.ndarray, cosines: np.ndarray) -> int:
    """List and count the links that cracks cross, each as its first node (i, j) and RIGHT or UP.

    `cosines` gets the cosine of the angle between each link and its crack's normal.
    """
    count = 0
    for crack in cracks:
        length = np.hypot(crack[2] - crack[0], crack[3] - crack[1])
        for axis, link in ((0, RIGHT), (1, UP)):
            along, across = crack[axis], crack[1 - axis]
            run, rise = crack[2 + axis] - along, crack[3 - axis] - across
            low, high = min(across, crack[3 - axis]), max(across, crack[3 - axis])
            for line in range(max(int(np.ceil(low)), 0), min(int(np.ceil(high)), nodes)):
                crossing = along + (line - across) / rise * run
                if 0 <= crossing < nodes - 1:
                    links[count, axis], links[count, 1 - axis], links[count, 2] = int(crossing), line, link
                    cosines[count] = abs(rise) / length
                    count += 1
    return count


@jit
def weaken_links(
    links: np.ndarray, compliance: np.ndarray, weights: np.ndarray, is_weighted: np.ndarray
) -> None:
    """Put a spring of `compliance` in series with each of `links`, and mark the tiles at its two ends."""
    for k in range(len(links)):
        i, j, link = links[k, 0], links[k, 1], links[k, 2]
        weights[link, i + 1, j] = 1 / (1 / weights[link, i + 1, j] + compliance[k])
        is_weighted[i // ROWS, j // LANES] = True
        is_weighted[(i + (link == RIGHT)) // ROWS, (j + (link == UP)) // LANES] = True


@jit_inline
def _enqueue(queue: np.ndarray, tail: int, is_new: np.ndarray, node: Any, weight: float) -> int:
    """Queue `node` if it is new and its link has `weight`. Branchless, because cut links are unpredictable."""
    index = np.uint64(node)
    is_reached = is_new[index] & (weight > 0)
    queue[np.uint64(tail)], is_new[index] = node, is_new[index] & (not is_reached)
    return tail + is_reached


@jit
def count_links_to_tiles(
    weights: np.ndarray, nodes: int, sensors: np.ndarray, link_counts: np.ndarray
) -> None:
    """Lower `link_counts` to the fewest uncut links between each tile and any of `sensors`, by breadth-first search."""
    pitch, size, flat = weights.shape[2], weights[0].size, weights.reshape(-1)
    queue, is_new = np.empty(size + len(sensors), np.uint32), np.zeros(size, np.bool_)
    for i in range(1, nodes + 1):
        is_new[i * pitch : i * pitch + nodes] = True
    for k in range(len(sensors)):
        queue[k] = (sensors[k, 0] + 1) * pitch + sensors[k, 1]
    head, tail, count = 0, len(sensors), 0
    while head < tail:
        level, head = range(head, tail), tail
        for k in level:
            node = queue[np.uint64(k)]
            i, j = node // np.uint32(pitch) - 1, node % np.uint32(pitch)
            tile = np.uint64(i) // np.uint64(ROWS), np.uint64(j) // np.uint64(LANES)
            link_counts[tile] = min(link_counts[tile], count)
            tail = _enqueue(queue, tail, is_new, node - pitch, flat[np.uint64(node - pitch)])
            tail = _enqueue(queue, tail, is_new, node + pitch, flat[node])
            tail = _enqueue(queue, tail, is_new, node - 1, flat[np.uint64(size + node - 1)])
            tail = _enqueue(queue, tail, is_new, node + 1, flat[np.uint64(size + node)])
        count += 1


@jit_inline
def _list_active_tiles(
    is_weighted: np.ndarray, active_steps: np.ndarray, steps: tuple, tiles: np.ndarray, counts: np.ndarray
) -> None:
    """For each row, list the offsets of the tiles that have work in `steps`: the unweighted, and the weighted."""
    (rows, columns), (begin, end) = is_weighted.shape, steps
    for row in range(rows):
        unweighted = weighted = np.uint64(0)
        for column in range(columns):
            # Branchless, because the branch would often be mispredicted.
            is_active = (active_steps[0, row, column] < end) & (active_steps[1, row, column] >= begin)
            tiles[row, 0, unweighted] = tiles[row, 1, weighted] = (
                (row * ROWS + 1) * columns + column
            ) * LANES
            unweighted += np.uint64(is_active & (not is_weighted[row, column]))
            weighted += np.uint64(is_active & is_weighted[row, column])
        counts[row, 0], counts[row, 1] = unweighted, weighted


@jit
def advance(
    fields: np.ndarray,
    first: int,
    last: int,
    nodes: int,
    is_weighted: np.ndarray,
    weights: np.ndarray,
    courant_squared: float,
    active_steps: np.ndarray,
    sensors: np.ndarray,
    source_terms: np.ndarray,
    traces: np.ndarray,
) -> None:
    """Take the steps from `first` to `last`. Step n leaves its result in ``fields[(n + 1) % 2]``.

    `fields` and `weights`, RIGHT and UP, are shaped (2, x, y), with a ghost row at each end of x and two ghost columns
    after y. `active_steps` has each tile's first and last step.
    `sensors` are nodes (i, j): the source, which gains ``source_terms[n]`` at step n, and then the receivers in order
    of i, which fill `traces`, shaped (steps + 1, receivers).
    """
    rows, pitch = len(is_weighted), fields.shape[2]
    flat, size = fields.reshape(-1), fields.shape[1] * pitch
    factors = np.empty(2 * LANES, np.float32)
    factors[:LANES], factors[LANES:] = courant_squared, 2 - 4 * courant_squared
    neighbour_weights, centre_weights = _load(factors, 0), _load(factors, LANES)
    tiles, counts = np.empty((rows, 2, is_weighted.shape[1]), np.int32), np.empty((rows, 2), np.intp)
    receiver_starts = np.zeros(rows + 1, np.intp)  # where each row's receivers begin
    for receiver in range(1, len(sensors)):
        receiver_starts[sensors[receiver, 0] // ROWS + 1 :] = receiver
    source_row, source_offset = sensors[0, 0] // ROWS, (sensors[0, 0] + 1) * pitch + sensors[0, 1]

    for begin in range(first, last, STEPS_PER_PASS):
        end = min(begin + STEPS_PER_PASS, last)
        _list_active_tiles(is_weighted, active_steps, (begin, end), tiles, counts)
        for lead in range(rows + end - begin - 1):
            for lag in range(max(lead - rows + 1, 0), min(lead + 1, end - begin)):
                row, step = np.uint64(lead - lag), begin + lag  # an unsigned index needs no test of its sign
                current, other = step % 2 * size, (step + 1) % 2 * size
                for k in range(counts[row, 0]):
                    offset = tiles[row, 0, k]
                    _step_unweighted(
                        flat, current + offset, other + offset, pitch, neighbour_weights, centre_weights
                    )
                for k in range(counts[row, 1]):
                    offset = tiles[row, 1, k]
                    _step_weighted(
                        flat, current + offset, other + offset, pitch, weights, offset, size + offset
                    )
                if lead - lag == source_row:
                    flat[other + source_offset] += source_terms[step]
                if counts[row, 0] + counts[row, 1]:
                    _mirror_walls(flat, other, pitch, nodes, lead - lag)
                for receiver in range(receiver_starts[row], receiver_starts[lead - lag + 1]):
                    offset = (sensors[receiver + 1, 0] + 1) * pitch + sensors[receiver + 1, 1]
                    traces[step + 1, receiver] = flat[other + offset] - np.float32(FIELD_OFFSET)
