"""The wave solver as a program: its shortcuts, its threads, its refusals and its movie."""

import io

import numpy as np
import pytest
from PIL import Image

from utils import fractures
from utils.engines.cracks import stencil, waves
from utils.figures import fractures as figures

CRACKS = fractures.CrackNetwork().draw(3, seed=0)
QUICK = {"frequency": 200, "spacing": 1.5}


def solve_naively(cracks, source, receivers, velocity, spacing, step, steps, frequency):
    """The same scheme at every node and step, in float64."""
    nodes = round(150 / spacing) + 1
    i, j, link = waves.Experiment(spacing=spacing).find_cut_links(cracks)[0].T
    whole = np.ones((2, nodes, nodes))
    whole[(link == stencil.UP).astype(int), i, j] = 0
    share = np.r_[0.5, np.ones(nodes - 2), 0.5]
    before, now, traces = np.zeros((nodes, nodes)), np.zeros((nodes, nodes)), []
    for n in range(steps):
        traces.append(now[tuple(np.round(np.divide(receivers, spacing)).astype(int).T)])
        force = np.diff(whole[0, :-1] * share * np.diff(now, axis=0), axis=0, prepend=0, append=0)
        force += np.diff(whole[1, :, :-1] * share[:, None] * np.diff(now), prepend=0, append=0)
        force[round(source[0] / spacing), round(source[1] / spacing)] += fractures.ricker(n * step, frequency)
        change = (velocity / 1000 * step / spacing) ** 2 * force / np.outer(share, share)
        before, now = now, 2 * now - before + change
    return np.transpose(traces)


@pytest.mark.parametrize(
    ("source", "receivers", "velocity", "spacing", "step"),
    [
        (fractures.SOURCE, fractures.RECEIVERS, 4500, 1.5, 0.2),
        ((90, 60), [(150, 150), (30, 90), (90, 60), (30, 90)], 3000, 150 / 95, 0.1),
        ((150, 150), [(90, 120)], 4500, 150 / 80, 0.25),
        ((0, 0), [(150, 0), (0, 150)], 3000, 150 / 85, 0.2),
    ],
)
def test_the_shortcuts_change_nothing(source, receivers, velocity, spacing, step):
    settings = {"rock_velocity": velocity, "spacing": spacing, "interval": step, "duration": 300 * step}
    actual = fractures.waveforms(CRACKS[:1], source, receivers, frequency=200, **settings)[0]
    expected = solve_naively(CRACKS[0], source, receivers, velocity, spacing, step, 300, 200)
    assert np.abs(actual - expected).max() < 3e-5 * np.abs(expected).max()


def test_inactive_tiles_change_nothing_at_the_default_size(monkeypatch):
    cracks = [CRACKS[0], 0 * CRACKS[0]]
    actual = fractures.waveforms(cracks)
    monkeypatch.setattr(waves, "LEAD_FROM_SOURCE", 1000)
    monkeypatch.setattr(waves, "LEAD_TO_RECEIVER", 1000)
    assert np.abs(actual - fractures.waveforms(cracks)).max() < 5e-6 * np.abs(actual).max()


@pytest.mark.parametrize("source", [fractures.SOURCE, (75, 75), (150, 150)])
def test_skipping_tiles_that_open_cracks_shield_changes_nothing(monkeypatch, source):
    cracks = [fractures.CrackNetwork(direction, 50, 700).draw(seed=1)[0] for direction in (0, 45, 90)]
    monkeypatch.setattr(waves, "MIN_CRACKED_FRACTION", 0)
    actual = fractures.waveforms(cracks, source)
    monkeypatch.setattr(waves, "MIN_CRACKED_FRACTION", 1)
    assert np.abs(actual - fractures.waveforms(cracks, source)).max() < 1e-6 * np.abs(actual).max()


def test_snapshots_agree_with_traces():
    field = fractures.wavefield(CRACKS[0], interval=0.4, **QUICK)
    i, j = np.round(fractures.RECEIVERS / 1.5).astype(int).T
    traces = fractures.waveforms(CRACKS[:1], interval=0.4, **QUICK)[0]
    assert pytest.approx(traces, abs=1e-6) == field[:, i, j].T


def test_the_default_record():
    X = fractures.waveforms(CRACKS)
    assert (X.shape, X.dtype) == ((3, 28, 400), np.float32)
    assert fractures.TIMES[[0, 1, -1]] == pytest.approx([0, 0.14, 55.86])
    assert fractures.waveforms(CRACKS[:0]).shape == (0, 28, 400)


def test_a_seed_fixes_the_waves_whatever_the_threads_or_the_size_of_the_run():
    X, y = fractures.simulate_waves("dispersion", 3, seed=5, workers=1, **QUICK)
    assert y.tolist() == [0, 1, 2] * 3
    assert np.array_equal(fractures.simulate_waves("dispersion", 3, seed=5, workers=4, **QUICK)[0], X)
    assert np.array_equal(fractures.simulate_waves("dispersion", 2, seed=5, **QUICK)[0], X[:6])
    assert not np.array_equal(fractures.simulate_waves("dispersion", 3, seed=6, **QUICK)[0], X)


def test_a_seed_gives_the_same_specimens_as_for_rays(monkeypatch):
    monkeypatch.setattr(waves.Experiment, "run", lambda _, cracks, __: fractures.first_arrivals([cracks]).T)
    X = fractures.simulate_waves("dispersion", 260, seed=2, duration=0.14)[0]  # more than one block
    assert X[..., 0] == pytest.approx(fractures.simulate("dispersion", 260, seed=2)[0])


def test_each_specimen_may_have_its_own_velocity():
    velocities = [3000, 4500, 9000]
    together = fractures.waveforms(CRACKS, rock_velocity=velocities, **QUICK)
    for traces, cracks, velocity in zip(together, CRACKS, velocities, strict=True):
        assert np.array_equal(traces, fractures.waveforms([cracks], rock_velocity=velocity, **QUICK)[0])


def test_progress_rises_to_one():
    reports = []
    fractures.simulate_waves("orientation4", 1, progress=reports.append, **QUICK)
    assert reports == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"step": 0.14}, "unstable.*under 0.0778 µs"),
        ({"step": 0.07, "rock_velocity": [4500, 4500, 6000]}, "unstable at 6000 m/s"),
        ({"step": 0.06}, "step must divide the interval"),
        ({"frequency": 2000}, "spans 4.5 nodes.*at most 0.281 mm.*at most 1125 kHz"),
        ({"frequency": 0.5}, "frequency must be from .* kHz"),
        ({"frequency": 500_000}, "frequency must be from .* kHz"),
        ({"rock_velocity": 4.5}, "4.5 m/s"),
        ({"rock_velocity": [4500, np.nan, 4500]}, "rock_velocity"),
        ({"rock_velocity": [4500, 4400]}, r"rock_velocity must be numbers shaped \(3\)"),
        ({"spacing": 0.7}, "spacing must divide"),
        ({"spacing": 0.005}, "too much memory.*wider spacing"),
        ({"duration": 1e8}, "too much memory.*shorter duration"),
        ({"interval": 1}, "alias.*at most 0.4 µs"),
        ({"stiffness": -1}, "stiffness"),
        ({"stiffness": np.nan}, "stiffness"),
        ({"source": (-5, 75)}, "outside the specimen"),
        ({"workers": 0}, "workers"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, words):
    with pytest.raises(ValueError, match=words):
        fractures.waveforms(CRACKS, **settings)


def test_bad_cracks_and_huge_runs_are_refused():
    with pytest.raises(ValueError, match=r"shaped \(specimens, cracks, 4\)"):
        fractures.waveforms(CRACKS[0])
    with pytest.raises(ValueError, match="finite"):
        fractures.waveforms([[[0, 0, np.nan, 1]]])
    with pytest.raises(ValueError, match="too much memory"):
        fractures.simulate_waves("orientation8", per_class=10**9)
    with pytest.raises(ValueError, match="too much memory"):
        fractures.wavefield(CRACKS[0], interval=0.001)


def test_the_movie_is_small_and_its_wavefront_rides_on_the_crest():
    assert len(figures.render_wave_movie(CRACKS[0]).data) < 1e6
    movie = Image.open(io.BytesIO(figures.render_wave_movie(np.empty((0, 4)), frequency=300).data))
    assert movie.n_frames > 60
    movie.seek(30)
    red, green, blue = np.asarray(movie.convert("RGB"), int)[195, 80:380].T  # along the middle of the rock
    front = np.flatnonzero((red == 0) & (green > blue))
    assert len(front) == 2
    assert red[front[0] - 1] > blue[front[0] - 1] + 50
