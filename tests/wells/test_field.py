import shutil

import numpy as np
import pandas as pd
import pytest

from utils import wells
from utils.wells import sources
from utils.wells.curves import flag_impossible_values
from utils.wells.rock_physics import density_porosity


def pool_wells(some_wells):
    return pd.concat([well.logs.join(well.extras["LITHOLOGY"]) for well in some_wells], ignore_index=True)


def test_real_wells_have_their_roles(real_field):
    roles = real_field.training, real_field.blind, real_field.washout, real_field.other_basin
    roles += (real_field.rare_rock,)
    assert [len(role) for role in roles] == [22, 4, 11, 5, 10]
    assert all(well.logs.index.is_monotonic_increasing for role in roles for well in role)
    seen = {
        wells.bore_family(w.name) for w in real_field.training + real_field.washout + real_field.rare_rock
    }
    assert seen.isdisjoint(wells.bore_family(well.name) for well in real_field.blind)


def test_a_data_folder_from_the_first_release_opens_the_wells_it_has(
    real_data, tmp_path, monkeypatch, capsys
):
    for source in sources.select_by_role(*sources.CORE_ROLES, "example", "contest"):
        (tmp_path / source.file).parent.mkdir(exist_ok=True)
        shutil.copyfile(real_data / source.file, tmp_path / source.file)
    monkeypatch.setenv("WORKBOOK_DATA", str(tmp_path))
    field = wells.open_field()
    assert (field.simulated, len(field.blind), capsys.readouterr().err) == (False, 4, "")
    assert field.rare_rock == []
    assert "workbook fetch" in capsys.readouterr().err
    with pytest.raises(wells.WellsUnavailable, match="rare_rock"):
        _ = wells.real_field().rare_rock
    with pytest.raises(wells.WellsUnavailable, match="run on the real wells that are there"):
        sources.describe_inventory()


@pytest.mark.parametrize(
    ("family", "bores"),
    [
        ("15/9-19", ["", " A", " BT2", " SR", " bt2", " ST2", " B T2"]),
        ("34/10-C-4", ["", " AT2", " AY1H", " A R2"]),
        ("L06-07", ["", "-S1"]),
        ("15/9-F-11", ["", " T2", " B"]),
    ],
)
def test_sidetracks_stay_with_their_well(family, bores):
    assert {wells.bore_family(family + bore) for bore in bores} == {family}


def test_simulated_washouts_read_as_light_as_real_ones(simulated_field, real_field):
    real, simulated = (
        pool_wells(field.washout).query("CALI - BS > 3")["RHOB"].quantile([0.01, 0.1, 0.5])
        for field in (real_field, simulated_field)
    )
    assert (simulated - real).between(-0.25, 0.05).all()


def test_simulated_rare_rock_has_gas_and_salt_but_no_shear_log(simulated_field):
    logs = pool_wells(simulated_field.rare_rock)
    assert "DTS" not in logs
    salt = logs[logs["LITHOLOGY"] == "halite"]
    assert salt[["RHOB", "DTC"]].median().tolist() == pytest.approx([2.05, 67], rel=0.03)
    well = simulated_field.rare_rock[0]
    gas = density_porosity(well.logs["RHOB"], matrix=2.65) - well.logs["NPHI"] > 0.1
    gas &= well.extras["LITHOLOGY"] == "sandstone"
    assert gas.sum() > 100
    assert 1.45 < (well.extras["DTS_UNLOGGED"] / well.logs["DTC"])[gas].median() < 1.75


def test_the_simulated_field_follows_its_seed(simulated_field):
    first = simulated_field.training[0].logs
    pd.testing.assert_frame_equal(wells.simulated_field(0).training[0].logs, first)
    assert not np.allclose(wells.simulated_field(1).training[0].logs["GR"], first["GR"])


def test_simulated_wells_have_the_books_inputs_and_every_fault(simulated_field):
    kinds = {"", "bad hole", "spike", "cycle skip", "stuck value", "straight-line fill"}
    for well in simulated_field.training + simulated_field.blind + simulated_field.washout:
        assert list(well.logs) == list(wells.CURVES)
        assert {"DCAL", "DPHI", "LITHOLOGY", *(f"RLA{n}" for n in range(6))} <= set(well.extras)
        assert set(well.extras["FAULT"]) == kinds
        assert not flag_impossible_values(well.logs).any(axis=None)
        sound = well.logs[well.extras["FAULT"] == ""]
        assert (sound["DTS"] / sound["DTC"]).min() > np.sqrt(2)


def test_simulated_logs_obey_the_physics(simulated_field):
    logs = pool_wells(simulated_field.training)
    shale = logs[logs["LITHOLOGY"] == "shale"]
    assert shale["DTC"].corr(shale["TVD"]) < -0.4  # compaction
    washed = simulated_field.washout[-1]
    by_hole = washed.logs.groupby(washed.extras["DCAL"] > 3).median()
    assert by_hole.loc[True, "RHOB"] < by_hole.loc[False, "RHOB"] - 0.1
    assert by_hole.loc[True, "DRHO"] > 0.05
    sand = washed.extras[
        (washed.extras["LITHOLOGY"] == "sandstone") & (washed.extras["FORMATION"] == "turbidites")
    ]
    assert (sand["RLA1"] / sand["RLA5"]).median() > 1.2  # fresh filtrate invades salty sand


@pytest.mark.parametrize("rock", ["shale", "sandstone", "marl"])
def test_simulated_rock_reads_like_real_rock_at_the_same_depth(simulated_field, real_field, rock):
    curves = ["GR", "RHOB", "NPHI", "RDEP", "DTC", "DTS"]
    real, simulated = (
        pool_wells(field.training).query(
            "LITHOLOGY == @rock and 2000 < TVD < 3000", local_dict={"rock": rock}
        )[curves]
        for field in (real_field, simulated_field)
    )
    assert simulated.median().between(real.quantile(0.1), real.quantile(0.9)).all()


def test_simulated_logs_are_about_as_rough_as_real_ones(simulated_field, real_field):
    real, simulated = (
        pool_wells(field.training)[["GR", "RHOB", "NPHI", "RDEP", "PEF", "DTC", "DTS"]].diff().abs().median()
        for field in (real_field, simulated_field)
    )
    assert (simulated / real).between(0.6, 1.7).all()


def test_a_directory_becomes_a_field(simulated_field, tmp_path):
    for name, well in zip(["A-1", "A-2", "A-3", "A-3 S", "A-4"], simulated_field.training, strict=False):
        logs = well.logs.drop(columns="DTS") if name == "A-4" else well.logs
        logs.iloc[400:700].to_csv(tmp_path / f"{name}.csv")
    (tmp_path / "photo.jpg").write_bytes(b"not a well")
    (tmp_path / "._A-1.csv").write_bytes(b"\x00\x05\x16\x07Mac OS X")
    field = wells.field_from_folder(tmp_path)
    assert [well.name for well in field.rare_rock] == ["A-4"]
    names = [sorted(well.name for well in role) for role in (field.training, field.blind, field.washout)]
    assert names == [["A-1", "A-2"], ["A-3", "A-3 S"], ["A-1", "A-2", "A-4"]]
    assert not field.simulated


def test_a_directory_without_wells_is_refused(tmp_path):
    with pytest.raises(ValueError, match="holds no well files"):
        wells.field_from_folder(tmp_path)
    with pytest.raises(FileNotFoundError, match="There is no directory"):
        wells.field_from_folder(tmp_path / "mistyped")
