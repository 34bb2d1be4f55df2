"""Measurement errors of a laboratory: velocity variation, trigger jitter, coupling gain and noise."""

import numpy as np
from numpy.typing import ArrayLike

from utils.engines.cracks import checks
from utils.engines.cracks.waves import INTERVAL

INTACT_PEAK = 0.1196  # the largest amplitude at any receiver in intact rock, with the default settings


def add_errors(
    X: ArrayLike,
    seed: int | np.random.Generator = 0,
    *,
    velocity: float = 0.05,
    clock: float = 0.5,
    gain: float = 0.3,
    noise: float = 0.01,
    interval: float = INTERVAL,
) -> np.ndarray:
    """Return a copy of the waveforms `X` with random measurement errors. Set an error to 0 to omit it.

    Parameters
    ----------
    X
        Waveforms, shaped (specimens, receivers, samples).
    seed
        Fixes the errors. Give a training set and a test set different seeds.
    velocity
        Each specimen's rock is faster or slower, uniformly within this fraction. The record is stretched in time,
        which changes the pulse's frequency by as much. For the rock alone, give `waveforms` its velocities.
    clock
        The standard deviation, in µs, of a shift common to each specimen's traces.
    gain
        The standard deviation of the logarithm of each trace's gain.
    noise
        The standard deviation of white noise, as a fraction of the largest amplitude in intact rock, 0.12.
    interval
        The time between the samples of ``X``, in µs.

    Examples
    --------
    >>> round(float(add_errors(np.zeros((5, 28, 400)), noise=0.5).std()), 2)
    0.06
    """
    clean = checks.validate_traces(X)
    checks.require_range("velocity", velocity, 0, 0.5, ", as a fraction")
    checks.require_range("clock", clock, 0, 1000, " µs")
    checks.require_range("gain", gain, 0, 3, ", as a fraction")
    checks.require_range("noise", noise, 0, 10, ", as a fraction")
    checks.require_positive("interval", interval, "time in µs")
    rng, (_, receivers, samples) = np.random.default_rng(seed), clean.shape
    recorded = np.empty(clean.shape, np.float32)
    for traces, result in zip(clean, recorded, strict=True):
        positions = np.arange(samples) * (1 + velocity * rng.uniform(-1, 1)) - clock / interval * rng.normal()
        before = np.floor(positions).astype(int)
        weight = (positions - before).astype(np.float32)
        # Nothing is known of the wave beyond the ends of the record, so that is set to zero.
        first, second = (
            traces.take(k, axis=1, mode="clip") * ((k >= 0) & (k < samples)) for k in (before, before + 1)
        )
        result[:] = first + weight * (second - first)
        result *= np.exp(gain * rng.standard_normal((receivers, 1), np.float32))
        result += noise * INTACT_PEAK * rng.standard_normal(result.shape, np.float32)
    return recorded
