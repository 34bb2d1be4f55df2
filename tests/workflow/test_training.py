from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from utils.synthesis import SonicSynthesizer
from utils.wells import Well
from utils.workflow import cache
from utils.workflow.screening import screen
from utils.workflow.training import Training, best_of, train


def copy_well(well, name=None, **curves):
    return Well(name or well.name, well.logs.assign(**curves), well.extras)


def read_cache():
    return [path.read_bytes() for path in cache.get_cache_directory().rglob("*.pkl")]


@pytest.fixture
def fits(monkeypatch):
    """The logs and groups of each fit."""
    calls, fit = [], SonicSynthesizer.fit
    monkeypatch.setattr(
        SonicSynthesizer,
        "fit",
        lambda self, *args, **options: calls.append(args) or fit(self, *args, **options),
    )
    return calls


def test_without_the_open_wells_nothing_simulated_takes_their_place(short_wells, fits):
    result = train([screen(copy_well(short_wells[0], DTC=np.nan, DTS=np.nan))])
    assert result.model is None and not fits
    assert "open wells are unavailable" in result.account and "none of your wells" in result.account


def test_too_little_sonic_is_a_reason_and_not_a_crash(short_wells):
    well = short_wells[0]
    assert (
        "Too little" in train([screen(Well("A", well.logs.iloc[:30], well.extras.iloc[:30]))], "own").account
    )


def test_a_copy_under_another_name_is_not_a_held_out_well(short_wells):
    result = train([screen(short_wells[0]), screen(copy_well(short_wells[0], "copy"))], "own")
    assert "blocks of depth" in result.account


def test_an_open_well_that_is_also_the_users_is_not_learned_from(short_wells, open_wells, fits):
    local = screen(copy_well(short_wells[1], "local"))
    result = train([local], "open")
    ((logs, _),) = fits
    assert len(logs) == 1 and logs[0].equals(screen(short_wells[2]).trusted)
    error = (
        result.model.predict(local.trusted.drop(columns=["DTC", "DTS"]), screened=True)["DTS"]
        - local.trusted["DTS"]
    )
    assert result.errors.loc["local", "DTS"] == pytest.approx((error**2).mean() ** 0.5)


def test_a_well_cannot_vouch_for_its_own_bias(short_wells, open_wells, fits):
    logs = short_wells[0].logs
    biased = copy_well(short_wells[0], DTC=logs["DTC"] + 40, DTS=logs["DTS"] + 80)
    result = train([screen(copy_well(short_wells[0], "dry", DTC=np.nan, DTS=np.nan)), screen(biased)], "both")
    assert len(fits) == 1 and "1 well of yours and 2 open wells" in result.account
    assert result.errors.loc["dry"].isna().all() and result.errors.loc["W-0", "DTC"] > 25
    assert not any(b"SonicSynthesizer" in content for content in read_cache())


def test_the_default_weights_the_wells_and_reports_the_weights(short_wells, open_wells):
    logs = short_wells[0].logs
    training = train([screen(copy_well(short_wells[0], DTC=0.7 * logs["DTC"], DTS=np.nan))])
    assert training.model.weights_.index.tolist() == ["DTC"] and training.errors.loc["W-0", "DTC"] < 10
    assert "your wells have a weight of 100% for DTC" in training.account
    assert training.caveat.startswith("No well of yours has tested the synthetic DTS")
    assert training.model.interval_scales_["DTS"] > training.model.interval_scales_["DTC"] == 1


def test_a_large_bias_is_a_concern(short_wells, open_wells):
    biased = copy_well(short_wells[0], DTS=short_wells[0].logs["DTS"] * 1.3)
    training = train([screen(short_wells[0]), screen(biased)], "open")
    assert ["DTS from DTC is biased by -" in str(training.concerns(index)) for index in (0, 1)] == [
        False,
        True,
    ]


def test_a_model_of_the_open_wells_alone_is_fitted_once(short_wells, open_wells, fits):
    dry = screen(copy_well(short_wells[0], DTC=np.nan, DTS=np.nan))
    first, second = train([dry], "both"), train([screen(short_wells[0])], "open")
    assert len(fits) == 1 and "2 open wells" in second.account
    assert first.model.predict(dry.trusted).equals(second.model.predict(dry.trusted))
    assert first.account.startswith(first.caveat) and "DTC or DTS" in first.caveat
    assert {source for _, source in first.errors_for(0).values()} == {"the open wells"}
    assert not any(b"W-0" in content for content in read_cache())

    (open_wells / "rare_rock.las").unlink()  # as in a data folder filled by release 0.1
    third = train([dry], "both")
    assert (
        len(fits) == 2
        and "1 open well " in third.account
        and "salt, chalk and coal are unavailable" in third.account
    )


def test_ctrl_c_while_a_network_learns_stops_the_run_and_stores_no_model(open_wells, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("utils.engines.sonic.regressors.compute_loss_and_gradient", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train([], "open")
    assert not any(b"SonicSynthesizer" in content for content in read_cache())


def test_the_best_training_is_one_that_gives_both_logs():
    def make_training(tasks, error):
        return Training(SimpleNamespace(validation_=tasks) if tasks else None, "", pd.DataFrame([error]))

    both = ["DTC", "DTS", "DTS from DTC"]
    assert best_of({"own": make_training(both, 5), "open": make_training(both, 15)}) == "own"
    assert best_of({"own": make_training(["DTC"], 5), "open": make_training(both, 15)}) == "open"
    assert best_of({"own": make_training([], np.nan), "open": make_training(both, np.nan)}) == "open"


def test_wells_that_have_a_sonic_log_are_never_said_to_lack_one(short_wells, open_wells):
    well = short_wells[0]
    sonic_alone = screen(Well("A", well.logs[["DTC", "DTS"]], well.extras))
    stuck = screen(copy_well(well, DTC=80.0, DTS=150.0))
    for screened, on in [(sonic_alone, "open"), (sonic_alone, "own"), (stuck, "open"), (stuck, "own")]:
        assert "none of your wells" not in train([screened], on).account.lower()


def test_a_well_far_worse_than_the_others_is_named():
    errors = pd.DataFrame({"DTC": [5.0, 6.0, 20.0, np.nan]}, index=["A", "B", "C", "D"])
    assert [len(Training(None, "", errors).concerns(number)) for number in range(4)] == [0, 0, 1, 0]
