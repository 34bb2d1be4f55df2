"""Timing that other work on the machine disturbs as little as possible."""

import time
from collections.abc import Callable


def measure_cpu_time(work: Callable[[], object], repeats: int = 5) -> float:
    """The least processor time, in seconds summed over threads, that ``work`` takes in several runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
