"""The compiled search for the cheapest paths through crack tips.

Cost is in mm of rock: a path's length, plus `crossing_cost` for each crack that it crosses. Such a path is straight
except where it bends round a tip, so Dijkstra's algorithm over the tips finds it. Exact tests prune most edges:

1. An edge must bend round the crack whose tip it leaves, and must lower a cost even if it crosses nothing.
2. It certainly crosses a crack whose line separates its ends, and which spans the narrow lanes that it runs in.
   Both sets are precomputed bitsets, so a few ANDs give a lower bound, and leave few cracks to test one by one.
3. With many cracks, a first pass over short edges gives the upper bounds that these tests need.

All compiled functions and their constants stay in this file, as Numba's cache does not notice edits to another.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, register_jitable
from numpy import int32, int64, uint64  # an unsigned index needs no test of its sign

# Each crack is lengthened by OVERLAP at both ends, so that where it touches a wall or another crack
# it passes through, and leaves no gap. Points closer than TOLERANCE to a line are on it.
OVERLAP = 1e-8
TOLERANCE = 1e-11
ZONE_MARGIN = 1.5e-9  # TOLERANCE times the longest edge, for a cross product
MARGIN = 1e-6  # in mm or lanes: keeps the pruning tests conservative under rounding

# Tables hold one quantity a row, so that loops over their columns vectorize.
X, Y, ALONG_X, ALONG_Y, HALF_LENGTH, OFFSET = range(6)  # a crack's centre, unit direction, size and line
COST, BOUND = 2, 3  # after an edge's end X and Y: the cost counted so far, and the cost that it must beat
TARGET, LOW, HIGH, KEPT = range(4)  # an edge's end and the lanes on each side; the list of unpruned edges
WORDS = 4  # of 64 cracks, in a block of a bitset: one vector register
GROUP_SIZE = 32  # nearby points that share a bounding circle, and a minimum in the queue
MAX_KEY = 2**63 - 1  # of a point that is not in the queue
FIRST_PASS_MIN_CRACKS = 200

OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}}
jit = njit(**OPTIONS, cache=True, nogil=True)
jit_inline: Any = register_jitable(**OPTIONS, forceinline=True)
llvm_intrinsic: Any = intrinsic


@llvm_intrinsic
def _find_lowest_bit(_: Any, word: Any) -> tuple:
    return types.int64(types.int64), lambda _, builder, __, words: builder.cttz(words[0], ir.IntType(1)(0))


@llvm_intrinsic
def _count_common_bits(_: Any, lanes: Any, low: Any, high: Any, sides: Any, start: Any, end: Any) -> tuple:
    """Count the bits of ``lanes[low] & ~lanes[high] & (sides[start] ^ sides[end])``, rows of WORDS words."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, rows = ir.VectorType(ir.IntType(64), WORDS), []
        for array, row in ((0, 1), (0, 2), (3, 4), (3, 5)):
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            pointer = builder.gep(builder.bitcast(data, vector.as_pointer()), [arguments[row]])
            rows.append(builder.load(pointer, align=8, typ=vector))
        bits = builder.and_(builder.and_(rows[0], builder.not_(rows[1])), builder.xor(*rows[2:]))
        for name, result in (("ctpop", vector), ("vector.reduce.add", vector.element)):
            function = ir.Function(
                builder.module, ir.FunctionType(result, [vector]), f"llvm.{name}.v{WORDS}i64"
            )
            bits = builder.call(function, [bits])
        return bits

    return types.int64(lanes, types.intp, types.intp, sides, types.intp, types.intp), emit


@jit_inline
def _rank(keys: np.ndarray, key_count: int) -> np.ndarray:
    """Return the index of each of `keys` in sorted order, by counting sort."""
    starts, ranks = np.zeros(key_count + 1, int64), np.empty(len(keys), int64)
    for key in keys:
        starts[key + 1] += 1
    for key in range(key_count):
        starts[key + 1] += starts[key]
    for k, key in enumerate(keys):
        ranks[k], starts[key] = starts[key], starts[key] + 1
    return ranks


@jit_inline
def _build_tables(cracks: np.ndarray, sensors: np.ndarray, size: float) -> tuple:
    """Return the cracks; the sensors and the tips inside the specimen; and each point's column, sensors first.

    A tip has the unit vector into its crack. Long cracks, which prune most, come first, and points go in a zigzag.
    """
    table = np.zeros((6, max(-(-len(cracks) // 64), 1) * 64))
    table[OFFSET] = np.inf  # an unused column has every point on its right
    count, listed = len(sensors), np.zeros((len(sensors) + 2 * len(cracks), 4))
    lengths, keys = np.empty(len(cracks)), np.empty(len(listed), int64)
    for k in range(count):
        listed[k, X], listed[k, Y] = sensors[k, X], sensors[k, Y]
    for k in range(len(cracks)):
        lengths[k] = np.sqrt((cracks[k, 2] - cracks[k, 0]) ** 2 + (cracks[k, 3] - cracks[k, 1]) ** 2)
        keys[k] = int(255 / (1 + 10 * lengths[k] / size))
    for k, c in enumerate(_rank(keys[: len(cracks)], 256)):
        if lengths[k] < TOLERANCE:
            continue
        x0, y0, x1, y1 = cracks[k, 0], cracks[k, 1], cracks[k, 2], cracks[k, 3]
        along_x, along_y, half = (x1 - x0) / lengths[k], (y1 - y0) / lengths[k], lengths[k] / 2 + OVERLAP
        table[X, c], table[Y, c] = (x0 + x1) / 2, (y0 + y1) / 2
        table[ALONG_X, c], table[ALONG_Y, c], table[HALF_LENGTH, c] = along_x, along_y, half
        table[OFFSET, c] = along_x * table[Y, c] - along_y * table[X, c]
        for end in (-1.0, 1.0):
            x, y = table[X, c] + end * half * along_x, table[Y, c] + end * half * along_y
            if 0 < x < size and 0 < y < size:
                listed[count, X], listed[count, Y] = x, y
                listed[count, ALONG_X], listed[count, ALONG_Y] = -end * along_x, -end * along_y
                count += 1
    strip_count = int(np.sqrt(count / GROUP_SIZE)) + 1
    for k in range(count):
        strip, height = int(listed[k, X] / size * (strip_count - MARGIN)), int(listed[k, Y] / size * 63)
        keys[k] = 64 * strip + (63 - height if strip % 2 else height)
    points = np.zeros((4, -(-count // GROUP_SIZE) * GROUP_SIZE))
    columns = _rank(keys[:count], 64 * strip_count)
    for k in range(count):
        for row in range(4):
            points[row, columns[k]] = listed[k, row]
    return table, points, columns


@jit_inline
def _allocate_bitsets(table: np.ndarray, row_count: int) -> np.ndarray:
    """Return empty sets of cracks, shaped (blocks, `row_count`, WORDS) and aligned to a cache line."""
    buffer = np.zeros(-(-table.shape[1] // (64 * WORDS)) * row_count * WORDS + 8, int64)
    return buffer[-int64(buffer.ctypes.data) % 64 // 8 :][: len(buffer) - 8].reshape(-1, row_count, WORDS)


@jit_inline
def _index_sides(table: np.ndarray, points: np.ndarray) -> tuple:
    """Return each point's sets of cracks with it on their left and on their line, and the number that enclose it."""
    sides, lines = _allocate_bitsets(table, points.shape[1]), _allocate_bitsets(table, points.shape[1])
    enclosing_counts = np.zeros(points.shape[1], int64)
    for word in range(table.shape[1] // 64):
        for k in range(points.shape[1]):
            x, y, left, on_line = points[X, k], points[Y, k], 0, 0
            for bit in range(min(64, table.shape[1])):  # a constant count would be unrolled, not vectorized
                c = uint64(64 * word + bit)
                side = table[ALONG_X, c] * y - table[OFFSET, c] - table[ALONG_Y, c] * x
                left |= int(side > 0) << bit
                on_line |= int(abs(side) <= TOLERANCE) << bit
            sides[word // WORDS, k, word % WORDS], lines[word // WORDS, k, word % WORDS] = left, on_line
            while on_line:
                c, on_line = uint64(64 * word + _find_lowest_bit(on_line)), on_line & (on_line - 1)
                along = table[ALONG_X, c] * (table[X, c] - x) + table[ALONG_Y, c] * (table[Y, c] - y)
                enclosing_counts[k] += abs(along) < table[HALF_LENGTH, c] - TOLERANCE
    return sides, lines, enclosing_counts


@jit_inline
def _compute_lane(direction: int, x: float, y: float, grid: tuple) -> float:
    """Return the lane of (x, y), from 1 to `lane_count` + 1 in the specimen. Lanes run along (slope, 1 - |slope|)."""
    direction_count, lane_count, size = grid
    slope = (direction + 0.5) * (2 / direction_count) - 1
    return ((1 - abs(slope)) * x - slope * y + size * max(slope, 0.0)) * (lane_count / size) + 1


@jit_inline
def _index_lanes(table: np.ndarray, grid: tuple) -> np.ndarray:
    """Return two sets for each direction and lane: the cracks that begin before it, and those that end before it."""
    row_count = 2 * (grid[1] + 4)
    lanes, rows = _allocate_bitsets(table, grid[0] * row_count), np.empty((2, 64 * WORDS), np.uint32)
    for block in range(len(lanes)):
        for direction in range(grid[0]):
            words = lanes[block, direction * row_count : (direction + 1) * row_count].reshape(-1)
            crack_count = min(64 * WORDS, table.shape[1] - 64 * WORDS * block)
            for k in range(crack_count):
                c = uint64(64 * WORDS * block + k)
                dx, dy = table[HALF_LENGTH, c] * table[ALONG_X, c], table[HALF_LENGTH, c] * table[ALONG_Y, c]
                first = _compute_lane(direction, table[X, c] - dx, table[Y, c] - dy, grid)
                second = _compute_lane(direction, table[X, c] + dx, table[Y, c] + dy, grid)
                rows[0, k] = 2 * int32(min(max(min(first, second) + 1, 0.0), grid[1] + 3.0))
                rows[1, k] = 2 * int32(min(max(max(first, second) + 1, 0.0), grid[1] + 3.0)) + 1
            for k in range(crack_count):
                for end in range(2):
                    words[uint64(rows[end, k] * WORDS + k // 64)] |= 1 << k % 64
            for k in range(len(words) - 2 * WORDS):
                words[k + 2 * WORDS] |= words[k]
    return lanes


@jit_inline
def _compute_bounding_circles(points: np.ndarray) -> np.ndarray:
    """Return x, y and the radius of a circle round each group of points."""
    circles = np.zeros((points.shape[1] // GROUP_SIZE, 3))
    for group in range(len(circles)):
        x, y, radius_squared = 0.0, 0.0, 0.0
        for k in range(group * GROUP_SIZE, (group + 1) * GROUP_SIZE):
            x, y = x + points[X, k] / GROUP_SIZE, y + points[Y, k] / GROUP_SIZE
        for k in range(group * GROUP_SIZE, (group + 1) * GROUP_SIZE):
            radius_squared = max(radius_squared, (points[X, k] - x) ** 2 + (points[Y, k] - y) ** 2)
        circles[group, X], circles[group, Y], circles[group, 2] = x, y, np.sqrt(radius_squared) + MARGIN
    return circles


@jit_inline
def _compute_shadow_zone(points: np.ndarray, current: int, last: int) -> tuple:
    """Return the two sides of the wedge between the ray from `last` through `current` and the tip's crack."""
    ray_x, ray_y = points[X, current] - points[X, last], points[Y, current] - points[Y, last]
    crack_x, crack_y = points[ALONG_X, current], points[ALONG_Y, current]
    turn = ray_x * crack_y - ray_y * crack_x
    turn = np.copysign(abs(turn) > TOLERANCE, turn)  # end-on, the ray may turn either way
    scale = turn / max(np.sqrt(ray_x * ray_x + ray_y * ray_y), 1.0)
    return scale * ray_x, scale * ray_y, turn * crack_x, turn * crack_y


@jit_inline
def _is_in_zone(zone: tuple, dx: float, dy: float, radius: float, margin: float) -> bool:
    """Whether the step (dx, dy) is shorter than `radius`, and ends within `margin` of the shadow zone."""
    ray_x, ray_y, crack_x, crack_y = zone
    is_near = dx * dx + dy * dy < radius * abs(radius)
    return is_near & (ray_x * dy - ray_y * dx >= -margin) & (dx * crack_y - dy * crack_x >= -margin)


@jit_inline
def _list_edges(targets: tuple, tip: tuple, zone: tuple, radius: float, work: tuple) -> int64:
    """List the points in the tip's shadow zone whose cost would fall if the edge crossed no crack."""
    (points, circles, costs), (_, x, y, cost), (edges, ends, _) = targets, tip, work
    edge_count = uint64(0)
    for group in range(len(circles)):
        extent, first, bits = circles[group, 2], uint64(group * GROUP_SIZE), 0
        if not _is_in_zone(zone, circles[group, X] - x, circles[group, Y] - y, radius + extent, extent):
            continue
        for bit in range(min(GROUP_SIZE, len(costs))):
            k = first + uint64(bit)
            headroom = min(costs[k] - cost, radius)
            bits |= int(_is_in_zone(zone, points[X, k] - x, points[Y, k] - y, headroom, ZONE_MARGIN)) << bit
        while bits:
            k, bits = first + uint64(_find_lowest_bit(bits)), bits & (bits - 1)
            edges[TARGET, edge_count], ends[BOUND, edge_count] = k, costs[k]
            ends[X, edge_count], ends[Y, edge_count] = points[X, k], points[Y, k]
            edge_count += uint64(1)
    return int64(edge_count)


@jit_inline
def _assign_lanes(grid: tuple, tip: tuple, edge_count: int, work: tuple) -> None:
    """Find the lanes on each side of the listed edges, and their costs if they cross no crack."""
    (_, x, y, cost), (edges, ends, _) = tip, work
    for i in range(-(-edge_count // 8) * 8):  # a few unused columns cost less than a remainder loop
        dx, dy = ends[X, i] - x, ends[Y, i] - y
        slope = (dx if dy > 0 else -dx) / (abs(dx) + abs(dy) + MARGIN)  # quicker than an angle
        direction = int32((slope + 1) * (grid[0] / 2))
        start = _compute_lane(direction, x, y, grid)
        stop = _compute_lane(direction, ends[X, i], ends[Y, i], grid)
        edges[LOW, i] = 2 * int32(direction * (grid[1] + 4.0) + min(start, stop) - MARGIN)
        edges[HIGH, i] = 2 * int32(direction * (grid[1] + 4.0) + max(start, stop) + MARGIN + 1)
        edges[KEPT, i], ends[COST, i] = i, cost + np.sqrt(dx * dx + dy * dy)


@jit_inline
def _prune_edges(edge_count: int, edges: np.ndarray, ends: np.ndarray) -> int64:
    """Keep the edges that are still under their bound. Branchless, as the branch would often be mispredicted."""
    kept_count = uint64(0)
    for n in range(edge_count):
        edges[KEPT, kept_count] = i = edges[KEPT, n]
        kept_count += uint64(ends[COST, i] < ends[BOUND, i])
    return int64(kept_count)


@jit_inline
def _add_certain_crossings(index: tuple, tip: tuple, edge_count: int, work: tuple) -> int:
    """Add the crossings that the bitsets prove, a block at a time, and return the number of edges kept."""
    (_, lanes, sides, _, enclosing_counts, crossing_cost), start, (edges, ends, _) = index, tip[0], work
    for block in range(len(lanes)):
        lane, side = block * lanes.shape[1], block * sides.shape[1]
        for n in range(edge_count):
            i = edges[KEPT, n]
            end, low, high = edges[TARGET, i], lane + edges[LOW, i], lane + edges[HIGH, i]
            count = _count_common_bits(lanes, low, high + 1, sides, side + int64(start), side + end)
            # A point within a crack is on neither side of it, so none of its crossings is certain.
            ends[COST, i] += crossing_cost * (count * (enclosing_counts[start] + enclosing_counts[end] == 0))
        edge_count = _prune_edges(edge_count, edges, ends)
    return edge_count


@jit_inline
def _add_uncertain_crossings(index: tuple, tip: tuple, edge_count: int, work: tuple) -> int:
    """Test the other cracks that touch each edge's lanes, and return the number of edges that lower a cost."""
    table, lanes, sides, lines, enclosing_counts, crossing_cost = index
    (start, x, y, _), (edges, ends, pending) = tip, work
    for block in range(len(lanes)):
        pending_count = uint64(0)
        for word in range(min(WORDS, table.shape[1] // 64 - WORDS * block)):
            for n in range(edge_count):
                i = edges[KEPT, n]
                end, low, high = edges[TARGET, i], edges[LOW, i], edges[HIGH, i]
                spanning = lanes[block, low, word] & ~lanes[block, high + uint64(1), word]
                bits = lanes[block, high, word] & ~lanes[block, low + uint64(1), word]
                bits &= ~(spanning * (enclosing_counts[start] + enclosing_counts[end] == 0))
                bits &= sides[block, start, word] ^ sides[block, end, word]
                bits &= ~(lines[block, start, word] | lines[block, end, word])
                pending[0, pending_count], pending[1, pending_count] = bits, 64 * word + 64 * WORDS * int64(i)
                pending_count += uint64(bits != 0)
        while pending_count:  # each round tests the lowest bit of every pending word
            word_count, pending_count = int64(pending_count), uint64(0)
            for n in range(word_count):
                bits, code = pending[0, n], pending[1, n]
                k, first = uint64(code // (64 * WORDS)), 64 * WORDS * block + code % (64 * WORDS)
                c, dx, dy = uint64(first + _find_lowest_bit(bits)), ends[X, k] - x, ends[Y, k] - y
                reach = table[HALF_LENGTH, c] * abs(table[ALONG_X, c] * dy - table[ALONG_Y, c] * dx)
                is_between_tips = abs((table[X, c] - x) * dy - (table[Y, c] - y) * dx) < reach
                ends[COST, k] += crossing_cost * is_between_tips
                pending[0, pending_count], pending[1, pending_count] = bits & (bits - 1), code
                pending_count += uint64(bits & (bits - 1) != 0)
        edge_count = _prune_edges(edge_count, edges, ends)
    return edge_count


@jit_inline
def _push(queue: np.ndarray, group_minima: np.ndarray, point: int, key: int) -> None:
    group = point // uint64(GROUP_SIZE)
    queue[group, point % uint64(GROUP_SIZE)], group_minima[group] = key, min(group_minima[group], key)


@jit_inline
def _pop_min(queue: np.ndarray, group_minima: np.ndarray) -> tuple:
    """Remove the queued point with the minimum key, and return both. Vectorized scans are faster than a heap."""
    minimum, next_minimum, group, offset = MAX_KEY, MAX_KEY, 0, 0
    for k in range(len(group_minima)):
        minimum = min(minimum, group_minima[k])
    for k in range(len(group_minima)):
        group = max(group, k if group_minima[k] == minimum else 0)
    for k in range(queue.shape[1]):
        offset = max(offset, k if queue[group, k] == minimum else 0)
    queue[group, offset] = MAX_KEY
    for k in range(queue.shape[1]):
        next_minimum = min(next_minimum, queue[group, k])
    group_minima[group] = next_minimum
    return uint64(group * GROUP_SIZE + offset), minimum


@jit_inline
def _search(cracks: np.ndarray, sensors: np.ndarray, crossing_cost: float, size: float) -> tuple:
    """Return a specimen's points, their costs, the point before each, and the columns of `sensors`, source first."""
    table, points, columns = _build_tables(cracks, sensors, size)
    count, source, scale = points.shape[1], uint64(columns[0]), np.sqrt(len(cracks) + 1)
    grid = (
        int(7.5 * np.sqrt(scale)),
        int(6.5 * scale),
        size,
    )  # any counts are exact, and these are the fastest
    sides, lines, enclosing_counts = _index_sides(table, points)
    index = table, _index_lanes(table, grid), sides, lines, enclosing_counts, crossing_cost
    circles, costs, previous = (
        _compute_bounding_circles(points),
        np.full(count, np.inf),
        np.full(count, source),
    )
    costs[source] = costs[len(columns) :] = 0
    keys = costs.view(int64)  # positive floats sort as integers, whose minimum is quicker to find
    queue, group_minima = np.full((len(circles), GROUP_SIZE), MAX_KEY), np.full(len(circles), MAX_KEY)
    edges, ends = np.zeros((4, count), np.uint32), np.zeros((4, count))
    work = edges, ends, np.empty((2, count * WORDS + 1), int64)

    for radius in (size * max(0.7 / np.sqrt(scale), 0.12), np.inf):
        if radius < np.inf and len(cracks) < FIRST_PASS_MIN_CRACKS:
            continue
        for k in range(len(columns)):
            _push(queue, group_minima, uint64(k), keys[k] if costs[k] < np.inf else MAX_KEY)
        current, key = _pop_min(queue, group_minima)
        while key < MAX_KEY:
            if points[ALONG_X, current] or points[ALONG_Y, current] or current == source:  # not a receiver
                # A tip within another crack still crosses that one.
                cost = costs[current] + crossing_cost * enclosing_counts[current] * (current != source)
                tip = current, points[X, current], points[Y, current], cost
                zone = _compute_shadow_zone(points, current, previous[current])
                edge_count = _list_edges((points, circles, costs), tip, zone, radius, work)
                _assign_lanes(grid, tip, edge_count, work)
                edge_count = _add_certain_crossings(index, tip, edge_count, work)
                for n in range(_add_uncertain_crossings(index, tip, edge_count, work)):
                    target = uint64(edges[TARGET, edges[KEPT, n]])
                    costs[target], previous[target] = ends[COST, edges[KEPT, n]], current
                    _push(queue, group_minima, target, keys[target])
            current, key = _pop_min(queue, group_minima)
    return points, costs, previous, columns[: len(sensors)]


@jit
def search_batch(
    specimens: np.ndarray, sensors: np.ndarray, crossing_cost: float, size: float, costs: np.ndarray
) -> tuple:
    """Fill `costs`, shaped (specimens, receivers), and return the last specimen's result from `_search`."""
    for s in range(len(specimens)):
        points, point_costs, previous, columns = _search(specimens[s], sensors, crossing_cost, size)
        for r in range(1, len(sensors)):
            costs[s, r - 1] = point_costs[columns[r]]
    return points, point_costs, previous, columns
