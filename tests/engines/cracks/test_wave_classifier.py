"""A laboratory's errors, the features of whole waves, and the classifier that reads them."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone

from utils import fractures
from utils.engines.cracks import energies, laboratory

NONE = {"velocity": 0, "clock": 0, "gain": 0, "noise": 0}
PULSES = np.tile(fractures.ricker(fractures.TIMES - 37.6), (400, 3, 1))  # they peak at 40 µs


def compute_centres(traces):
    return np.average(np.broadcast_to(fractures.TIMES, traces.shape), axis=-1, weights=traces**2)


def test_no_errors_change_nothing_and_a_seed_fixes_them():
    assert fractures.add_errors(PULSES, **NONE) == pytest.approx(PULSES, abs=1e-6)
    assert np.array_equal(fractures.add_errors(PULSES, seed=1)[:9], fractures.add_errors(PULSES[:9], seed=1))
    assert not np.array_equal(fractures.add_errors(PULSES, seed=1), fractures.add_errors(PULSES, seed=2))


def test_each_error_has_its_stated_size_and_reach():
    speeds = 40 / compute_centres(fractures.add_errors(PULSES, **NONE | {"velocity": 0.05}))
    assert (speeds.min(), speeds.max()) == pytest.approx((0.95, 1.05), abs=0.002)
    shifts = compute_centres(fractures.add_errors(PULSES, **NONE | {"clock": 0.5})) - 40
    assert (shifts.mean(), shifts.std()) == pytest.approx((0, 0.5), abs=0.06)
    assert np.ptp(speeds, axis=1).max() == np.ptp(shifts, axis=1).max() == 0
    gains = np.log(fractures.add_errors(PULSES, **NONE | {"gain": 0.3}).max(axis=-1))
    assert gains.std(axis=1, ddof=1).mean() == pytest.approx(
        0.3 * 0.886, rel=0.1
    )  # the bias of three samples
    intact_peak = np.abs(fractures.waveforms(np.empty((1, 0, 4)))).max()
    assert intact_peak == pytest.approx(laboratory.INTACT_PEAK, rel=0.001)
    noise = fractures.add_errors(PULSES, **NONE | {"noise": 0.01}) - PULSES
    assert noise.std() == pytest.approx(0.01 * intact_peak, rel=0.01)


@pytest.mark.parametrize("settings", [{"velocity": 5}, {"gain": 30}, {"noise": -1}, {"clock": np.nan}])
def test_percentages_and_nonsense_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        fractures.add_errors(PULSES, **settings)


def test_a_tone_burst_shows_in_its_own_band_and_window():
    features = energies.BandEnergies().fit(np.roll(PULSES[:2], -200, axis=2))
    samples = np.arange(400)
    for band, window in ((1, 3), (4, 4), (2, 2)):
        pitch = np.mean(energies.BAND_EDGES[band : band + 2]) * features.frequency_
        middle = features.edges_[0, window : window + 2].mean()
        burst = np.sin(2 * np.pi * pitch * samples) * np.exp(-(((samples - middle) / 25) ** 2))
        assert features.transform([[burst] * 3])[0, 0].argmax() == band * energies.WINDOWS + window


@pytest.fixture(scope="module")
def small():
    X, y = fractures.simulate_waves("orientation4", 50, seed=0, frequency=200, spacing=1.5, interval=0.28)
    X = fractures.add_errors(X, interval=0.28)
    names = np.array(list(fractures.TASKS["orientation4"]))[y]
    return fractures.make_wave_classifier().fit(X[:120], names[:120]), X, names


def test_it_learns_other_pulses_and_named_classes(small):
    model, X, names = small
    assert model.score(X[120:], names[120:]) > 0.9
    assert model.predict_proba(X[:5]).sum(axis=1) == pytest.approx(1)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X[120:121]), model.predict(X[120:])[:1])


def test_units_and_a_constant_offset_do_not_matter(small):
    model, X, names = small
    counts = np.round(20_000 * X + 300).astype(np.int16)
    refitted = clone(model).fit(counts[:120], names[:120])
    assert np.mean(refitted.predict(counts[120:]) == model.predict(X[120:])) > 0.97


def test_what_is_not_such_waves_is_refused(small):
    model, X, names = small
    for wrong, words in [
        (X[:, :, 0], r"shaped \(specimens, receivers, samples\)"),
        (X[:, :20], r"the training set had \(28, 200\)"),
        (np.where(X > 0.1, np.nan, X), "NaN"),
    ]:
        with pytest.raises(ValueError, match=words):
            model.predict(wrong)
    with pytest.raises(ValueError, match="no waves"):
        clone(model).fit(0 * X, names)
