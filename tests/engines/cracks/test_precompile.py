"""Precompiling leaves nothing for a lesson to compile."""

import subprocess
import sys
import threading

import numpy as np
from numba.extending import is_jitted

from utils import fractures
from utils.engines.cracks import marching, precompile, stencil, tip_search


def test_each_kernel_has_one_signature_whatever_the_argument_types():
    kernels = [
        value
        for module in (marching, stencil, tip_search)
        for value in vars(module).values()
        if is_jitted(value) and value.targetoptions.get("nogil")
    ]
    precompile.compile_solvers()
    assert {len(kernel.signatures) for kernel in kernels} == {1}

    cracks = np.asfortranarray(fractures.CrackNetwork(count=600).draw(2), np.float32)
    cracks.flags.writeable = False
    fractures.first_arrivals(cracks, (0, 0), np.array([[9, 150], [150, 9]]).T, 1, rock_velocity=3000)
    fractures.ray_paths([[75, 70, 75, 90]])
    fractures.fast_march(np.full((9, 9), 4500)[::2].T, 1, (0, 0))
    fractures.waveforms(cracks, receivers=[(150, 75)], spacing=3, frequency=100, rock_velocity=[4000, 5000])
    fractures.waveforms(cracks[:, :0], stiffness=19, duration=1)
    fractures.wavefield(cracks[0], duration=2)
    assert {len(kernel.signatures) for kernel in kernels} == {1}


def test_start_in_background_returns_before_the_child_process_ends(monkeypatch):
    returned, finished, calls = threading.Event(), threading.Event(), []

    def run(command, **_):
        calls.append((command, returned.wait(10)))
        finished.set()

    monkeypatch.setattr(subprocess, "run", run)
    precompile.start_in_background()
    returned.set()
    assert finished.wait(20)
    assert calls == [([sys.executable, "-P", "-m", "utils.engines.cracks.precompile"], True)]


def test_importing_precompile_does_not_load_numba():
    code = "import sys, utils.engines.cracks.precompile; assert 'numba' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
