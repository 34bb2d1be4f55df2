"""Stuck values and straight-line fills: stretches of a curve that are too regular to have been measured."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from utils.engines.flagging.traces import Trace, sort_windows
from utils.wells.curves import RESISTIVITIES
from utils.wells.depth import compute_median, find_runs

SINGLE_PRECISION = 4e-7  # relative error of values that have been through a 32-bit file
# Even on a noisy curve, this many samples can be equal, collinear or nearly collinear by chance.
CHANCE_REPEATS, CHANCE_COLLINEAR, CHANCE_NEAR_COLLINEAR = 3, 4, 8
# Beyond that, a defect is several times as long as the longest ordinary run around it.
NEIGHBOURING_RUNS, MAX_TRIMMED_RUNS, LENGTH_FACTOR = 301, 4, 3
RUNS_PER_DEFECT = 30  # in a short log, at most one run in this many is trimmed as a defect
MAX_PIECES = 3  # a run that falls into more straight pieces is just a smooth curve
CHORD_ROUNDING = 1.5  # times the tolerance, since the ends of a chord were rounded too
MIN_LEVELS = 20
DEAD_FRACTION, MIN_DEAD_M, MIN_SAMPLES = 0.9, 30.0, 20
OFF_SCALE_OHM_M = 1000.0  # in salt and anhydrite a healthy resistivity tool rests at the top of its range

type Graph = tuple[NDArray, NDArray, NDArray]  # position, values, and the tolerance for lying on a line


def detect_dead_curve(trace: Trace, tolerance: float) -> NDArray:
    """Mark the rows within `tolerance` (decades, for resistivity) of the median, if nearly all samples are."""
    is_dead, count = np.zeros(trace.row_count, dtype=bool), len(trace.rows)
    if count >= MIN_SAMPLES and abs(trace.depth[-1] - trace.depth[0]) >= MIN_DEAD_M:
        median = compute_median(trace.scaled[:: count // MIN_SAMPLES])
        is_constant = np.abs(trace.scaled - median) <= tolerance
        if np.count_nonzero(is_constant) > DEAD_FRACTION * count:
            is_dead[trace.rows] = is_constant
    return is_dead


def score_stuck_values(trace: Trace) -> NDArray:
    """Return the severity by row: over 1 where `trace` repeats one value for too long, and 0 elsewhere."""
    rows, depth, values, severity = trace.rows, trace.depth, _mask_off_scale(trace), np.zeros(trace.row_count)
    repeats = np.abs(np.diff(values)) <= SINGLE_PRECISION * np.abs(values[1:])
    for start, stop, longest in _find_long_runs(repeats, trace.segment, 2, CHANCE_REPEATS):
        severity[rows[start:stop]] = 2 - longest / (stop - start)
    # Gaps cut padding into many long runs, each of which would make the others look normal.
    starts, stops = find_runs(repeats)
    is_padding = (stops - starts >= MIN_SAMPLES) & (depth[stops] - depth[starts] >= MIN_DEAD_M)
    for start, stop in zip(starts[is_padding], stops[is_padding], strict=True):
        severity[rows[start : stop + 1]] = 2
    return severity


def score_straight_lines(trace: Trace) -> NDArray:
    """Return the severity by row: over 1 where `trace` follows a straight line for too long, and 0 elsewhere.

    The line may be straight in depth or in row number, for resistivity also in the logarithm, and may
    have been rounded afterwards. A stuck value is a straight line too.
    """
    values, severity = _mask_off_scale(trace), np.zeros(trace.row_count)
    exact = SINGLE_PRECISION * np.abs(values)
    tolerances = {CHANCE_COLLINEAR: exact, CHANCE_NEAR_COLLINEAR: exact + _estimate_resolution(values)}
    axes = list(product(_list_positions(trace), _list_scales(trace, values)))
    offsets = [_compute_offsets(position, scaled) for position, (scaled, _) in axes]
    for chance_length, tolerance in tolerances.items():
        graphs = [(position, scaled, tolerance / divisor) for position, (scaled, divisor) in axes]
        limits = [limit[1:-1] for *_, limit in graphs]
        is_collinear = np.any([*map(np.less_equal, offsets, limits, strict=True)], axis=0)
        runs = _find_long_runs(is_collinear, trace.segment, 3, chance_length)
        for (start, stop, longest), graph in product(runs, graphs):
            for top, base in _split_at_bends(graph, start, stop, longest):
                np.maximum.at(severity, trace.rows[top:base], 2 - longest / (base - top))
    return severity


def _estimate_resolution(values: NDArray) -> float:
    """Return the median gap between distinct values; 0 if there are so few that any would be near a line."""
    gaps = np.diff(np.sort(values))
    gaps = gaps[gaps > 0]
    return compute_median(gaps) if gaps.size >= MIN_LEVELS else 0.0


def _mask_off_scale(trace: Trace) -> NDArray:
    values = trace.values
    return np.where(values < OFF_SCALE_OHM_M, values, np.nan) if trace.name in RESISTIVITIES else values


def _list_positions(trace: Trace) -> list[NDArray]:
    """Return the row numbers, and the depths too if their step varies."""
    steps, rows = np.diff(trace.depth)[np.diff(trace.segment) == 0], np.arange(len(trace.depth), dtype=float)
    return [rows, trace.depth] if steps.size and np.ptp(steps) > 1e-9 else [rows]


def _list_scales(trace: Trace, values: NDArray) -> list[tuple[NDArray, NDArray | float]]:
    """Return `values` on each scale on which a fill could be straight, with the divisor of a tolerance on it."""
    return [(values, 1.0), (np.log(values), values)] if trace.name in RESISTIVITIES else [(values, 1.0)]


def _compute_offsets(position: NDArray, values: NDArray) -> NDArray:
    """Return how far the middle one of each three samples is from the line through the other two."""
    fraction = (position[1:-1] - position[:-2]) / np.maximum(position[2:] - position[:-2], 1e-12)
    return np.abs(values[1:-1] - values[:-2] - fraction * (values[2:] - values[:-2]))


def _find_long_runs(
    regular: NDArray, segment: NDArray, span: int, chance_length: int
) -> Iterator[tuple[int, int, float]]:
    """Yield the start and stop of each run that is too long for chance, and the length threshold.

    ``regular[i]`` says that the ``span`` samples from row ``i`` are equal, or collinear. Rounding and
    resampling make such runs in valid data, so each run is judged against the runs around it.
    """
    tested = segment[span - 1 :] == segment[: 1 - span]
    starts, stops = find_runs(regular & tested)
    is_candidate = stops - starts + span - 1 > chance_length
    if not is_candidate.any():
        return
    # Each failed test ends a run, most often one of length zero.
    is_end, length = np.append(tested & ~regular, False), np.zeros(len(regular) + 1, dtype=np.float32)
    is_end[stops], length[stops] = True, stops - starts
    starts, stops, ends = starts[is_candidate], stops[is_candidate], np.flatnonzero(is_end)
    neighbours, counts = sort_windows(length[ends], NEIGHBOURING_RUNS, np.searchsorted(ends, stops))
    # The longest few are trimmed, or a defect would raise its own threshold.
    trim_count = min(max(len(ends) // RUNS_PER_DEFECT, 1), MAX_TRIMMED_RUNS)
    ordinary = np.nan_to_num(neighbours[np.arange(len(stops)), counts - trim_count - 1].astype(float))
    longest = chance_length + LENGTH_FACTOR * ordinary
    stops = stops + span - 1
    too_long = stops - starts > longest
    yield from zip(starts[too_long], stops[too_long], longest[too_long], strict=True)


def _split_at_bends(graph: Graph, start: int, stop: int, longest: float) -> Iterator[tuple[int, int]]:
    """Split a run at its bends. A gentle arc is straight over any three samples, but not from end to end."""
    position, values, tolerance = graph
    longest = max(longest, (stop - start) / MAX_PIECES)
    pending = [(start, stop)]
    while pending:
        start, stop = pending.pop()
        if stop - start <= longest:
            continue
        rows, ends = slice(start, stop), [start, stop - 1]
        chord = np.interp(position[rows], position[ends], values[ends])
        excess = np.abs(values[rows] - chord) - CHORD_ROUNDING * tolerance[rows].max()
        if excess[1:-1].max() <= 0:
            yield start, stop
        else:
            bend = start + 1 + int(excess[1:-1].argmax())
            pending += [(start, bend + 1), (bend, stop)]
