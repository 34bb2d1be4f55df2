"""Spikes and cycle skips: one curve jumps away and back more sharply than its tool can, and jumps alone."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from utils.engines.flagging.traces import Trace, sort_windows
from utils.wells.curves import RESISTIVITIES, SONIC
from utils.wells.depth import estimate_local_step

# Smaller jumps do no harm, however quiet the curve. Resistivity is in decades.
MIN_JUMP = {"GR": 15.0, "RHOB": 0.07, "NPHI": 0.04, "PEF": 1.5, "DTC": 6.0, "DTS": 14.0}
MIN_JUMP |= dict.fromkeys(RESISTIVITIES, 0.2)
# The sign of each porosity log's response to a softer bed. The other curves can have either sign.
SOFT_BED_SIGN = {"RHOB": -1, "NPHI": 1, "DTC": 1, "DTS": 1}

# Noise is a quantile of the nearby sample-to-sample changes: high enough to stay above 0 in a rounded log.
NOISE_QUANTILE, NOISE_WINDOW, STRIDE = 0.7, 61, 7
MIN_NOISE, MIN_CURVATURE_NOISE = 0.05, 0.01  # noise floors, as fractions of MIN_JUMP
EDGE_THRESHOLD = 2.0  # an edge changes by this many times the noise
EDGE_TAIL = 0.2  # a change under this fraction of its neighbour's is the tail of an edge, and no part of it
EDGES_AHEAD = 8  # how far to look for the edge that comes back; a ragged skip has edges inside it
MAX_MISMATCH = 1.5  # times the smaller edge: past this the second edge does not undo the first
MIN_PLATEAU = 0.5  # of its height, on average, between the edges; or else they are two events
MAX_SHARPNESS_RATIO = 4.0  # between two edges, so that a defect's edge cannot pair with a bed's
SHARPNESS_THRESHOLD = 3.5  # balanced false negatives against false positives in the tuning wells
SKIP_ALLOWANCE = 1.5  # a sonic that jumps slow, as a skipped cycle does, need only be this much less sharp
MIN_STEP_M, TYPICAL_STEP_M = 0.025, 0.15
# A spike is a few samples: up to 1 m of them, or three at a coarse step, but never as thick as an ordinary bed.
MAX_SPIKE_M, SPIKE_STEPS, ORDINARY_BED_M = 1.0, 3.1, 1.6
MIN_SKIP_M, TYPICAL_SKIP_M, MAX_SKIP_M = 0.35, 1.5, 8.0
MIN_BED_M = 0.25  # no common tool resolves less
DEPTH_MISMATCH_M = 0.3  # between curves from different tools
SHOULDER_M = 0.45  # the rock on each side that a bed is compared with: about what a tool averages over
# A bed is confirmed by another curve's response: this many times its noise, and this fraction of the jump.
MIN_RESPONSE, MIN_RELATIVE_RESPONSE = 8.0, 0.25

type Table = dict[str, NDArray]  # columns, which are many times faster than a DataFrame at this size
type Span = tuple[NDArray, NDArray]  # first samples, and the samples after the last


def score_jumps(traces: list[Trace]) -> tuple[dict[str, NDArray], dict[str, NDArray]]:
    """Return the severity of spikes, and of cycle skips, by curve name: over 1 at a defect, and 0 elsewhere."""
    spikes, skips = ({trace.name: np.zeros(trace.row_count) for trace in traces} for _ in range(2))
    signals = [Signal(trace) for trace in traces if trace.depth.size and trace.depth[-1] > trace.depth[0]]
    for signal in signals:
        for jump in _drop_gaps_between_defects(_select_defects(_pair_edges(signal), signal, signals)):
            rows = signal.rows[jump["start"] : jump["stop"]]
            is_skip = signal.name in SONIC and len(rows) > 1 and jump["metres"] >= MIN_SKIP_M
            np.maximum.at((skips if is_skip else spikes)[signal.name], rows, 2 - 1 / jump["severity"])
    return spikes, skips


class Signal:
    """A trace on its usual scale, with its differences, local noise and cumulative sum."""

    def __init__(self, trace: Trace) -> None:
        self.name, self.rows, self.depth, self.segment = trace.name, trace.rows, trace.depth, trace.segment
        self.values, self.min_jump = trace.scaled, MIN_JUMP[trace.name]
        self.change = np.append(np.nan, np.diff(self.values))
        self.change[1:][self.segment[1:] != self.segment[:-1]] = np.nan
        blocks = np.arange(len(self.change) // STRIDE + 1)
        self.noise = _estimate_noise(self.change, MIN_NOISE * self.min_jump, blocks).repeat(STRIDE)
        self.total = np.append(0, np.cumsum(self.values))

    def compute_mean(self, start: NDArray, stop: NDArray) -> NDArray:
        """Return the mean of samples ``start:stop``; NaN where there are none."""
        return (self.total[stop] - self.total[start]) / np.where(stop > start, stop - start, np.nan)

    def compute_contrast(self, inside: Span, above: Span, below: Span) -> NDArray:
        """Return how far `inside` departs from both shoulders; 0 on a slope, or where there are none."""
        level = self.compute_mean(*inside)
        up, down = level - self.compute_mean(*above), level - self.compute_mean(*below)
        return np.where(up * down > 0, np.sign(up) * np.minimum(np.abs(up), np.abs(down)), 0.0)


def _estimate_noise(changes: NDArray, floor: float, blocks: NDArray) -> NDArray:
    """Return a running quantile of the absolute `changes`, at the centre of each of the `blocks` of `STRIDE` rows."""
    windows, counts = sort_windows(
        np.abs(changes, dtype=np.float32), NOISE_WINDOW, STRIDE * blocks + STRIDE // 2
    )
    return np.fmax(windows[np.arange(len(windows)), (NOISE_QUANTILE * counts - 0.5).astype(int)], floor)


def _find_edges(signal: Signal) -> Table:
    """Find each run of steep changes of one sign: the rows that it leads ``into`` and ``ends`` on, and its shape."""
    values, min_jump, change = signal.values, signal.min_jump, signal.change
    padded = np.concatenate([[0], np.where(np.isnan(change), 0, change), [0]])
    rows = np.flatnonzero(np.abs(change) > EDGE_THRESHOLD * signal.noise[: len(change)])
    direction = np.sign(change[rows])
    neighbour = np.maximum(direction * padded[rows], direction * padded[rows + 2])
    is_steep = np.abs(change[rows]) > EDGE_TAIL * neighbour
    rows, direction = rows[is_steep], direction[is_steep]
    is_first = np.ones(len(rows) + 1, dtype=bool)
    is_first[1:-1] = (np.diff(rows) > 1) | (np.diff(direction) != 0)
    first, last = rows[is_first[:-1]], rows[is_first[1:]]
    # A tool averages over half a metre or so, so a real boundary changes several samples in a row alike.
    curvature = change - (padded[:-2] + padded[2:]) / 2
    peak = np.maximum.reduceat(np.fmax(direction * curvature[rows], 0), np.flatnonzero(is_first[:-1]))
    edges = {"into": first, "ends": last, "size": values[last] - values[first - 1], "curvature": peak}
    edges = _select_rows(edges, np.abs(edges["size"]) > min_jump)
    noise = _estimate_noise(curvature, MIN_CURVATURE_NOISE * min_jump, edges["into"] // STRIDE)
    step = estimate_local_step(signal.depth, edges["into"])
    return edges | {"sharpness": edges["curvature"] / noise, "step": step}


def _pair_edges(signal: Signal) -> Table:
    """Pair each edge with each later one that roughly cancels it, if the curve stays offset in between.

    Samples ``start:stop``, ``step`` apart and ``metres`` thick, are offset by ``height`` until row ``back``.
    The ``sharpness`` of their edges is a multiple of the local noise.
    """
    edges = _find_edges(signal)
    first, ahead = np.divmod(np.arange(len(edges["size"]) * EDGES_AHEAD), EDGES_AHEAD)
    pairs = np.array([first, first + ahead + 1])
    pairs = pairs[:, pairs[1] < len(edges["size"])]
    out, back = (_select_rows(edges, indices) for indices in pairs)
    start, stop = out["into"], back["ends"]
    step = np.minimum(out["step"], back["step"])
    metres = (stop - start) * step
    size = np.minimum(np.abs(out["size"]), np.abs(back["size"]))
    height = np.sign(out["size"]) * size

    # Sharp against the rest of the curve; and all the more so if it is tall, and got there in one step.
    blunter, sharper = (extreme(out["sharpness"], back["sharpness"]) for extreme in (np.minimum, np.maximum))
    curvatures = np.sqrt(blunter * np.minimum(sharper, MAX_SHARPNESS_RATIO * blunter))
    in_one_step = np.minimum(size, np.minimum(out["curvature"], back["curvature"]))
    sharpness = curvatures * np.sqrt(in_one_step / signal.min_jump)

    max_spike = np.clip(SPIKE_STEPS * step, MAX_SPIKE_M, ORDINARY_BED_M)
    max_width = MAX_SKIP_M if signal.name in SONIC else max_spike
    plateau = signal.compute_contrast((out["ends"], back["into"]), (start - 1, start), (stop, stop + 1))
    keep = (metres <= max_width) & (signal.segment[start] == signal.segment[stop])
    keep &= (plateau / height > MIN_PLATEAU) & (np.abs(out["size"] + back["size"]) < MAX_MISMATCH * size)
    jumps = {"start": start, "stop": stop, "back": back["into"], "step": step, "metres": metres}
    return _select_rows(jumps | {"height": height, "sharpness": sharpness}, keep)


def _select_defects(jumps: Table, signal: Signal, signals: list[Signal]) -> Table:
    """Return the jumps that no other curve explains as a bed, with their ``severity``, which is over 1."""
    # Coarse sampling makes any thin bed seem sharp.
    threshold = SHARPNESS_THRESHOLD * np.sqrt(np.maximum(1, jumps["step"] / TYPICAL_STEP_M))
    threshold[(signal.name in SONIC) & (jumps["height"] > 0)] /= SKIP_ALLOWANCE
    # The farther apart two edges are, the likelier it is that they are unrelated.
    threshold *= np.sqrt(np.maximum(1, jumps["metres"] / TYPICAL_SKIP_M))
    jumps = jumps | {"threshold": threshold, "severity": jumps["sharpness"] / threshold}
    jumps = _select_rows(jumps, jumps["severity"] > 1)
    for other in signals:
        if other is not signal and len(jumps["severity"]):
            response, is_bed = _measure_response(jumps, signal, other)
            severity = jumps["sharpness"] / (1 + response) / jumps["threshold"]
            jumps["severity"] = np.minimum(jumps["severity"], severity)
            jumps = _select_rows(jumps, (jumps["severity"] > 1) & ~is_bed)
    return jumps


def _measure_response(jumps: Table, signal: Signal, other: Signal) -> tuple[NDArray, NDArray]:
    """Return the strongest matching response of `other` at each of the `jumps`, and whether it confirms a bed."""
    height, step = jumps["height"], np.maximum(jumps["step"], MIN_STEP_M)
    slack = np.round(DEPTH_MISMATCH_M / step)
    shifts = step * np.arange(-slack.max(), slack.max() + 1)[:, None].clip(-slack, slack)
    top = signal.depth[jumps["start"]] - step / 2 + shifts
    base = signal.depth[jumps["stop"] - 1] + step / 2 + shifts
    first, stop = other.depth.searchsorted([top, base])
    near = np.minimum(first[len(first) // 2], len(other.depth) - 1)
    other_step = np.maximum(estimate_local_step(other.depth, near), MIN_STEP_M)
    shoulder = other_step * np.maximum(1, np.round(SHOULDER_M / other_step))
    above, below = other.depth.searchsorted([top - shoulder, base + shoulder])
    contrasts = other.compute_contrast((first, stop), (above, first), (stop, below))
    sign = SOFT_BED_SIGN.get(signal.name, 0) * SOFT_BED_SIGN.get(other.name, 0)
    contrast = (sign * np.sign(height) * contrasts if sign else np.abs(contrasts)).max(axis=0, initial=0)
    response = contrast / other.noise[near]
    is_comparable = contrast / other.min_jump > MIN_RELATIVE_RESPONSE * np.abs(height) / signal.min_jump
    return response, is_comparable & (response > MIN_RESPONSE) & (jumps["metres"] > MIN_BED_M)


def _drop_gaps_between_defects(jumps: Table) -> Iterator[dict]:
    """Yield each jump, except a valid interval between two defects, which looks like a jump of the opposite sign."""
    opening, closing = set(jumps["start"]), set()
    for values in zip(*jumps.values(), strict=True):
        jump = dict(zip(jumps, values, strict=True))
        if not (jump["start"] in closing and jump["back"] in opening):
            closing.add(jump["back"])
            yield jump


def _select_rows(table: Table, rows: NDArray) -> Table:
    return {name: column[rows] for name, column in table.items()}
