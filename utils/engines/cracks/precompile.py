"""`python -m utils.engines.cracks.precompile`: fill Numba's disk cache, so that chapter 3 starts at once."""

import subprocess
import sys
from threading import Thread

lazy from utils.engines.cracks import marching, rays, specimen, waves


def compile_solvers() -> None:
    """Run every compiled function once. Each has one signature, as its caller converts the arguments."""
    cracks = specimen.CrackNetwork(count=2000).draw()  # enough for the search round open cracks
    rays.first_arrivals(cracks[:, :1])
    marching.fast_march(marching.rasterise(cracks[0, :1], spacing=3), 3, specimen.SOURCE)
    waves.waveforms(cracks, duration=1)


def start_in_background() -> None:
    """Run `compile_solvers` in a child process, and return at once. If it fails, solvers compile on first use."""
    command = [sys.executable, "-P", "-m", __name__]
    Thread(target=lambda: subprocess.run(command, capture_output=True), daemon=True).start()


if __name__ == "__main__":
    compile_solvers()
