"""The wave solver against closed forms, conservation laws and theory."""

import numpy as np
import pytest

from utils import fractures
from utils.engines.cracks import stencil, waves

INTACT = np.empty((1, 0, 4))
SPEED = fractures.ROCK_VELOCITY / 1000  # mm/µs
IMPEDANCE = waves.ROCK_DENSITY * fractures.ROCK_VELOCITY


def compute_misfit(found, expected):
    return np.abs(found - expected).max() / np.abs(expected).max()


def compute_greens_trace(distance, times, frequency):
    """The pulse convolved with 1 / (2π √(t² − r²/v²)). Putting t = (r/v) cosh θ removes the pole."""
    theta = np.linspace(0, 4, 4001)
    pulses = fractures.ricker(times[:, None] - distance / SPEED * np.cosh(theta), frequency)
    return np.trapezoid(pulses, theta) / (2 * np.pi)


def simulate_plane_wave(cracks, x, spacing=0.5, **settings):
    """The mean over a line across the specimen. Between free walls, that obeys the one-dimensional equation."""
    y = np.arange(0, 150.001, spacing)
    traces = fractures.waveforms(cracks, receivers=[(x, item) for item in y], spacing=spacing, **settings)
    return np.trapezoid(traces.astype(float), y, axis=1) / 150


@pytest.mark.parametrize(
    ("source", "receiver", "images"),
    [((75, 75), (105, 75), 1), ((75, 75), (93, 99), 1), ((0, 75), (24, 93), 2), ((0, 0), (18, 24), 4)],
)
def test_intact_rock_gives_the_greens_function_doubled_at_each_wall(source, receiver, images):
    trace = fractures.waveforms(INTACT, source, [receiver], frequency=250, duration=21)[0, 0]
    assert compute_misfit(trace, images * compute_greens_trace(30, fractures.TIMES[:150], 250)) < 0.03


def test_in_intact_rock_halving_the_spacing_quarters_the_error():
    expected = compute_greens_trace(30, fractures.TIMES[:100], 500)
    errors = [
        compute_misfit(
            fractures.waveforms(INTACT, (75, 75), [(105, 75)], spacing=h, step=0.14 * h, duration=14),
            expected,
        )
        for h in (0.5, 0.25, 0.125)
    ]
    assert np.divide(errors[:-1], errors[1:]) == pytest.approx([4, 4], rel=0.1)


@pytest.mark.parametrize("stiffness", [0, 19])
def test_cracked_rock_converges_with_the_grid(stiffness):
    cracks = fractures.CrackNetwork(count=30).draw(1, seed=2)
    *coarser, finest = (
        fractures.waveforms(cracks, spacing=h, frequency=200, stiffness=stiffness, duration=42)
        for h in (1.5, 0.75, 0.375, 0.1875)
    )
    errors = np.array([np.linalg.norm(traces - finest) / np.linalg.norm(finest) for traces in coarser])
    assert (errors[1:] < 0.6 * errors[:-1]).all()
    assert errors[-1] < 0.1


def test_energy_is_conserved_once_the_pulse_is_over():
    cracks = fractures.CrackNetwork().draw(1, seed=0)[0]
    u = fractures.wavefield(cracks, frequency=200, spacing=1.5, interval=0.2, duration=120).astype(float)
    i, j, link = waves.Experiment(spacing=1.5).find_cut_links(cracks)[0].T
    whole = np.ones((2, 101, 101))
    whole[(link == stencil.UP).astype(int), i, j] = 0
    share = np.r_[0.5, np.ones(99), 0.5]  # of a full node's mass, or a full link's width
    kinetic = (np.outer(share, share) * np.diff(u, axis=0) ** 2).sum(axis=(1, 2)) / (SPEED * 0.2 / 1.5) ** 2
    along_x, along_y = np.diff(u, axis=1), np.diff(u, axis=2)
    strain = (whole[0, :-1] * share * along_x[1:] * along_x[:-1]).sum(axis=(1, 2))
    strain += (whole[1, :, :-1] * share[:, None] * along_y[1:] * along_y[:-1]).sum(axis=(1, 2))
    energy = (kinetic + strain)[65:]
    assert energy.min() > 0.01
    assert np.ptp(energy) < 1e-5 * energy.mean()


@pytest.mark.parametrize("stiffness", [0, 5])
@pytest.mark.parametrize(("here", "there"), [((0, 75), (105, 150)), ((40.2, 61.3), (150, 0))])
def test_source_and_receiver_can_change_places(here, there, stiffness):
    cracks = fractures.CrackNetwork(count=60).draw(1, seed=1)
    forth = fractures.waveforms(cracks, here, [there], stiffness=stiffness)
    assert compute_misfit(fractures.waveforms(cracks, there, [here], stiffness=stiffness), forth) < 2e-4


@pytest.mark.parametrize("stiffness", [0, 3, 19, 100])
def test_a_wall_to_wall_crack_reflects_and_transmits_as_a_slip_surface_should(stiffness):
    crack, settings = [[[60.25, 0, 60.25, 150]]], {"stiffness": stiffness, "frequency": 300, "duration": 30}
    incident = np.fft.rfft(simulate_plane_wave(INTACT, 80.5, **settings)[0], 1024)
    transmitted = simulate_plane_wave(crack, 80.5, **settings)[0]
    reflected = (simulate_plane_wave(crack, 40, **settings) - simulate_plane_wave(INTACT, 40, **settings))[
        0
    ]  # as long a path
    hertz = np.fft.rfftfreq(1024, 0.14e-6)
    band = (hertz > 100e3) & (hertz < 450e3)
    expected = 2e12 * stiffness / (2e12 * stiffness + 2j * np.pi * hertz[band] * IMPEDANCE)
    T, R = (np.fft.rfft(trace, 1024)[band] / incident[band] for trace in (transmitted, reflected))
    assert np.abs(T - expected).max() < 0.02
    assert np.abs(R - (1 - expected)).max() < 0.02
    assert np.abs(T) ** 2 + np.abs(R) ** 2 == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("normal", [(20, 0), (16, 12), (12, -16), (14, 14), (19.5, 4.5)])
def test_a_crack_is_as_stiff_at_any_angle(normal):
    def measure_transmission(normal):
        centre, along = np.array([75, 75]), 10 * np.array([-normal[1], normal[0]])
        crack, sensors = [[[*(centre - along), *(centre + along)]]], (centre - normal, [centre + normal])
        cracked, whole = (
            fractures.waveforms(crack, *sensors, stiffness=k, frequency=250, duration=20) for k in (5, np.inf)
        )
        return np.linalg.norm(cracked) / np.linalg.norm(whole)

    assert measure_transmission(normal) == pytest.approx(measure_transmission((0, 20)), rel=0.03)
    assert 0.4 < measure_transmission(normal) < 0.6


def test_a_welded_crack_is_no_crack():
    cracks = fractures.CrackNetwork().draw(1, seed=0)
    assert compute_misfit(fractures.waveforms(cracks, stiffness=np.inf), fractures.waveforms(INTACT)) < 1e-5


@pytest.mark.parametrize("degrees", [*range(0, 180, 15), 0.01, 26.565051177, 89.99, 133.7])
def test_an_open_crack_leaks_nothing_at_any_angle(degrees):
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    across = 20 * along[::-1] * [1, -1]
    crack = [[[*(75 - 120 * along), *(75 + 120 * along)]]]  # through a node, and at some angles through many
    near, far = fractures.waveforms(crack, 75 - across, [75 - across / 2, 75 + across])[0]
    assert near.any()
    assert not far.any()


@pytest.mark.parametrize(
    "corners",
    [
        [(75, 0), (75, 150)],
        [(0, 0), (150, 150), (150, 150)],
        [(60, 0), (90, 50), (60, 100), (90, 150)],
        [(100, 20), (140, 20), (140, 60), (100, 60), (100, 20)],
    ],
)
def test_cracks_that_end_on_a_wall_or_on_each_other_leave_no_gap(corners):
    cracks = np.hstack([corners[:-1], corners[1:]])[None]
    assert not fractures.waveforms(cracks, receivers=[(120, 40)]).any()


def test_a_crack_along_a_wall_or_outside_or_of_no_length_does_nothing():
    idle = [[[0, 0, 0, 150], [0, 150, 150, 150], [150, 0, 150, 150], [-20, 5, -1, 90], [30, 75, 30, 75]]]
    assert np.array_equal(fractures.waveforms(idle), fractures.waveforms(INTACT))


def test_turning_the_specimen_over_reverses_the_receivers():
    cracks = fractures.CrackNetwork(direction=30, kappa=5).draw(1, seed=3)
    mirrored = cracks * [1, -1, 1, -1] + [0, 150, 0, 150]
    assert compute_misfit(fractures.waveforms(mirrored)[:, ::-1], fractures.waveforms(cracks)) < 1e-4


def compute_compliance_gain(cracks, spacing):
    """The share by which cracks raise the compliance that a 180 mm wave feels, from its delay at the far wall."""
    traces = [
        simulate_plane_wave(item, 150, spacing, frequency=25, duration=105)[0] for item in (INTACT, cracks)
    ]
    crests = [(trace - 0.8 * trace.max()).clip(0) for trace in traces]
    intact, cracked = (0.14 * np.average(np.arange(len(u)), weights=u) for u in crests)
    return (1 + (cracked - intact) * SPEED / 150) ** 2 - 1


def test_long_waves_follow_the_theory_of_dilute_cracks():
    x, y = 12.6 + 25 * np.mgrid[0:6, 0:6].reshape(2, -1)  # evenly spread, and far apart
    half_length = 3
    across = np.column_stack([x, y - half_length, x, y + half_length])[None]
    theory = np.pi * len(x) * half_length**2 / 150**2
    coarse, fine = (compute_compliance_gain(across, spacing) for spacing in (0.5, 0.25))
    # A grid lengthens each crack by a fraction of a spacing, so the gain is extrapolated to no spacing.
    assert 2 * fine - coarse == pytest.approx(theory, rel=0.05)
    assert coarse == pytest.approx(1.15 * theory, rel=0.05)
    assert (
        abs(compute_compliance_gain(across[..., [1, 0, 3, 2]], 0.5)) < 0.02 * theory
    )  # cracks along the path
