"""Which quantity a column is, and in which unit, going by all that the file says."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from utils import wells
from utils.wells.reading import read_with_sources
from utils.workflow.export import encode_las

WAVE = 1 + 0.1 * np.sin(np.arange(40) / 3)
TYPICAL = {
    "GR": 60,
    "RHOB": 2.4,
    "DRHO": 0.02,
    "NPHI": 0.2,
    "PEF": 3,
    "CALI": 9,
    "BS": 8.5,
    "DTC": 80,
    "DTS": 150,
}
TYPICAL |= {"RDEP": 5, "RMED": 4, "RSHA": 3, "": 9}


def format_csv(columns, step=0.5):
    """Each column wanders around its value, unless it is given in full."""
    columns = {name: value * WAVE if np.isscalar(value) else value for name, value in columns.items()}
    return pd.DataFrame({"Depth (m)": 2000 + step * np.arange(40)} | columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("line", "curve"),
    [
        ("SON1.USEC/F : Compressional Sonic", "DTC"),
        ("XDT.US/F : Sonic", "DTC"),
        ("DT1R.US/F : Delta-T Shear - Lower Dipole, Receiver Array", "DTS"),
        ("DT.US/F : Shear slowness", "DTS"),
        ("DTS.US/F : Delta-T Shear", "DTS"),
        ("ZDL.G/C3 : Compensated bulk density", "RHOB"),
        ("DENC.G/C3 : Corrected density", "RHOB"),
        ("DENC.G/C3 : Density correction", "DRHO"),
        ("RHOB.G/C3 : Gamma-gamma density, corrected for mud density", "RHOB"),
        ("NPRX.V/V : Neutron porosity, limestone matrix", "NPHI"),
        ("TNPH.V/V : Thermal Neutron Porosity (Ratio Method) in Selected Lithology", "NPHI"),
        ("ARC_GR_UNC_RT.GAPI : ARC Raw Gamma Ray, Real-Time", "GR"),
        ("GR_CAL.GAPI :", "GR"),
        ("GR.API-GR : Gamma ray from the density tool", "GR"),
        ("GR.GAPI : Bulk density", "GR"),
        ("XR1.OHMM : Deep laterolog", "RDEP"),
        ("RS.OHMM : Deep resistivity", "RDEP"),
        ("ILD.ohm m : Temperature corrected resistivity", "RDEP"),
        ("RM.OHMM : Medium resistivity", "RMED"),
        ("AT20.OHMM : Medium induction", "RSHA"),
        ("ADIA.IN : Density caliper", "CALI"),
        ("C1.IN :", "CALI"),
        ("C1. : Caliper 1", "CALI"),
        ("U8.B/E : Photoelectric factor", "PEF"),
        ("RHOB.G/C3 : Bulk density, fluid density 1.0", "RHOB"),
        ("NPHI.V/V : Neutron from count ratio", "NPHI"),
        ("DRHO.G/CC : Density", "DRHO"),
        ("BIT.IN : Hole diameter", "BS"),
        ("RS. : Caliper", "CALI"),
        ("DTCO.US/F : Delta-T Compressional - Monopole P and Shear", "DTC"),
        ("RT.OHMM : True resistivity (mud resistivity 0.1)", "RDEP"),
        ("DENC.G/C3 : Density, corrected for borehole", ""),
        ("RD.OHMM : Shallow laterolog of the array tool", ""),
        ("DT.US/F : Shear wave from dipole", ""),
        ("SDEN.G/C3 : Slurry density", ""),
        ("PHIX.V/V : Neutron density crossplot porosity", ""),
        ("C1. : Methane", ""),
        ("C1.% :", ""),
        ("CAL.IN : Differential caliper", ""),
        ("RM.OHMM : Mud resistivity", ""),
        ("RES.OHMM : Resistivity of the fluid", ""),
        ("RT. : Log10 of resistivity", ""),
        ("RT.log(ohm.m) :", ""),
        ("GR.c/s :", ""),
        ("GR.uR/h :", ""),
        ("GR. : Gamma ray count rate", ""),
        ("NEUT.API-N : Neutron", ""),
        ("SGR.% : Shale gouge ratio", ""),
        ("DTS.DEGC :", ""),
        ("PE.MPA : Pore pressure", ""),
        ("DPHI.V/V : Density porosity", ""),
        ("SPHI.V/V : Sonic porosity", ""),
        ("RWA.OHMM : Apparent formation water resistivity", ""),
    ],
)
def test_a_column_is_known_by_its_name_unit_and_description(read_text, line, curve):
    rows = "\n".join(f"{100 + row} {value}" for row, value in enumerate(TYPICAL[curve] * WAVE))
    well = read_text(f"~C\nDEPT.M :\n{line}\n~A\n{rows}", "a.las")
    assert list(well.logs) == [curve][: len(curve)]
    assert_allclose(well.logs.join(well.extras).iloc[:, 0], TYPICAL[curve] * WAVE)


@pytest.mark.parametrize(
    "line",
    [
        "DTST.US/F : Stoneley slowness",
        "DTS.US/F : Delta-T short spacing",
        "DTMA.US/F : Matrix transit time",
        "DTX.US/F : Predicted compressional sonic",
        "DTC_ML.US/F : Compressional sonic",
        "DT.US/F : Mud slowness",
    ],
)
def test_other_slownesses_are_not_the_sonic(read_text, line):
    assert list(read_text(f"~C\nDEPT.M :\nGR.GAPI :\n{line}\n~A\n100 50 150", "a.las").logs) == ["GR"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"P-wave velocity (km/s)": 3.81, "S-wave velocity (m/s)": 2032}, {"DTC": 80, "DTS": 150}),
        ({"p_wave_velocity_km_s": 3.81, "ShearVelocity": 2.032}, {"DTC": 80, "DTS": 150}),
        ({"Wet bulk density (g/cc)": 2.4, "Grain density (g/cc)": 2.7}, {"RHOB": 2.4}),
        ({"Natural gamma (API)": 60, "Deep induction [ohm.m]": 5}, {"GR": 60, "RDEP": 5}),
        ({"RT_SM": 5, "GR_LOG": 60}, {"GR": 60}),
        ({"RT_LOG": 50}, {"RDEP": 50}),
        ({"RD": 5, "RM": 4}, {"RDEP": 5, "RMED": 4}),
        ({"GR": 60, "RM": 0.1}, {"GR": 60}),
        ({"ROP": 20, "DEN": 2.4, "C1": 10}, {"RHOB": 2.4}),
        ({"ROP": 20, "DEN": np.full(40, 2.05), "GR": 60}, {"GR": 60}),
        ({"ROP": 20, "DENS (ppg)": 17, "BIT": np.full(40, 6), "GR": 60}, {"GR": 60}),
        ({"C1": 9, "C2": 9.5, "P1AZ": 100}, {"CALI": 9}),
        ({"INC": 88, "VS": 900, "GR": 60}, {"GR": 60}),
        ({"RHOB_CORR (g/cc)": 0.02, "GR": 60}, {"GR": 60}),
        ({"GR": 0.5, "RT": WAVE - 1, "RES": np.arange(40) % 2, "DT": 80}, {"DTC": 80}),
        ({"NEUT": 1500, "GR": 60}, {"GR": 60}),
        ({"GR[1]": 50, "GR[2]": 51, "GR[3]": 52, "DT[1]": 80}, {"DTC": 80}),
        ({"NPHI": 0.8, "RHOB": 2.77}, {"RHOB": 2.77, "NPHI": 0.008}),
        ({"NPHI": 0.8, "RHOB": np.full(40, 2.05), "DT": 67}, {"RHOB": 2.05, "NPHI": 0.008, "DTC": 67}),
        ({"NPHI": 1.1, "RHOB": 2.7}, {"RHOB": 2.7, "NPHI": 0.011}),
        ({"NPHI": 0.75, "RHOB": 1.4}, {"RHOB": 1.4, "NPHI": 0.75}),
        ({"NPHI": 0.3, "RHOB": 2.6, "GR": 110}, {"GR": 110, "RHOB": 2.6, "NPHI": 0.3}),
        ({"NPHI (%)": 0.25, "RHOB": 2.3}, {"RHOB": 2.3, "NPHI": 0.25}),
        ({"NPHI (%)": 0.3, "RHOB": 2.95}, {"RHOB": 2.95, "NPHI": 0.003}),
        ({"DT (us/ft)": 215, "RHOB": 1.7}, {"RHOB": 1.7, "DTC": 215}),
        ({"DT (us/m)": 200, "RHOB": 2.6}, {"RHOB": 2.6, "DTC": 60.96}),
        ({"RHOB (kg/m3)": 2.4, "DRHO (kg/m3)": 0.02}, {"RHOB": 2.4, "DRHO": 0.02}),
        ({"CALI": 22.86, "BS": np.full(40, 21.59)}, {"CALI": 9, "BS": 8.5}),
    ],
)
def test_other_columns_and_values_are_evidence(read_text, columns, expected):
    assert read_text(format_csv(columns)).logs.iloc[0].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("columns", "curve"),
    [
        ({"NPHI": 0.85}, "NPHI"),
        ({"NPHI": 0.35, "RHOB": 2.7, "GR": 12}, "NPHI"),
        ({"NPHI (%)": 0.25}, "NPHI"),
        ({"DT (us/m)": 170, "RHOB": 1.9}, "DTC"),
        ({"DT (us/ft)": 75, "DTS (us/ft)": 450}, "DTS"),
        ({"VP": 6500}, "DTC"),
    ],
)
def test_a_unit_that_is_ambiguous_is_refused_and_each_remedy_works(read_text, columns, curve):
    text = format_csv(columns, step=2)
    with pytest.raises(wells.ReadError, match="could be in") as caught:
        read_text(text)
    for option in ("units", "default_units"):
        results = {
            read_text(text, **{option: {override.name: override.value}}).logs[curve].iloc[0]
            for override in caught.value.remedies
        }
        assert len(results) == 2


@pytest.mark.parametrize(
    ("columns", "curve"),
    [
        ({"CALI": 23}, "CALI"),
        ({"RHOB": 150}, "RHOB"),
        ({"XYZ (us/ft)": 80}, "DTC"),
        ({"DT_V2_FINAL": 80}, "DTC"),
        ({"Deep conductivity": 20}, "RDEP"),
    ],
)
def test_a_column_left_out_has_a_check_whose_remedies_work(read_text, columns, curve):
    text = format_csv(columns | {"PEF": 3})
    well = read_text(text)
    assert list(well.logs) == ["PEF"] and well.checks[0].remedies
    for override in well.checks[0].remedies:
        assert read_text(text, **{override.option: {override.name: override.value}}).logs[curve].notna().all()


def test_neutron_spliced_from_two_units_loses_only_the_doubtful_part(read_text):
    well = read_text(format_csv({"NPHI (pu)": np.repeat([25, 0.25], 20) * WAVE, "RHOB": 2.3}))
    assert_allclose(well.logs["NPHI"], np.repeat([0.25, np.nan], 20) * WAVE)
    assert "Dropped 20 values of NPHI" in well.checks[0].text


def test_defaults_determine_only_what_a_file_leaves_open(read_text):
    defaults = {
        "default_units": {"DEPTH": "ft", "DTC": "us/m", "NPHI": "%", "RDEP": "mS/m"},
        "default_curves": {"GR": "X", "RHOB": "absent"},
    }
    plain = read_text("DEPTH (m),DT (us/ft),NPHI,RT (ohm.m),X (ppm),GR\n1000,170,0.25,4,7,50", **defaults)
    assert_allclose(plain.logs.reset_index(), [[1000, 50, 0.25, 4, 170]])
    bare = read_text("DEPTH,DT,NPHI,RT,X,GR\n1000,170,25,4,7,50", **defaults)
    assert_allclose(bare.logs.reset_index(), [[304.8, 7, 0.25, 250, 51.816]])
    assert read_text("DEPTH,GR\n1000,50\n1000.1524,51", **defaults).logs.index[0] == 1000


def test_the_other_wells_of_a_table_determine_a_unit(read_text):
    text = "WELL,DEPTH,DT\nA,1000,170\nA,1000.5,171\nB,1000,80\nB,1000.1524,81"
    assert_allclose(
        read_text(text, reader=wells.read_all)[0].logs.reset_index(), [[1000, 170], [1000.5, 171]]
    )
    with pytest.raises(wells.ReadError, match="well A: DT has no unit"):
        read_text(f"{text}\nC,1000,300\nC,1000.1524,301", reader=wells.read_all)


def test_an_export_reads_back_as_it_was_read_with_no_overrides(tmp_path):
    text = format_csv(
        {"Odd one": 60, "RHOB (g/cc)": 2400, "PEF": 3, "CALI": 23, "P-wave velocity (km/s)": 3.81}
    )
    (tmp_path / "a.csv").write_text(text)
    (first,) = read_with_sources(
        tmp_path / "a.csv", curves={"GR": "Odd one", "PEF": None}, units={"RHOB": "g/cc"}
    )
    (tmp_path / "b.las").write_bytes(encode_las(first))
    pd.testing.assert_frame_equal(wells.read(tmp_path / "b.las").logs, first.well.logs)


@pytest.mark.parametrize(
    "line",
    [
        "GRMIN.GAPI : Gamma ray",
        "LFP_GRMAX.API :",
        "GR_SH.GAPI : Gamma ray in shale",
        "GRCLEAN.GAPI :",
        "RW.OHMM : Formation resistivity",
        "RMF.OHMM :",
        "RSH.OHMM : Deep resistivity",
        "RHOMA.G/C3 : Bulk density",
        "RHO_FL.G/C3 :",
        "DTMA.US/F : Sonic",
        "DT_SYNT.US/F : Compressional slowness",
        "DPHI.V/V : Neutron porosity",
    ],
)
def test_a_mnemonic_of_another_quantity_is_neither_used_nor_suggested(read_text, line):
    value = (
        {"G": 60, "A": 60, "O": 5, "U": 80, "V": 0.2}[line.partition(".")[2][0]]
        if "G/C3" not in line
        else 2.6
    )
    well = read_text(f"~C\nDEPT.M :\nPEF. :\n{line}\n~A\n100 3 {value}", "a.las")
    assert (list(well.logs), well.checks) == (["PEF"], ())


@pytest.mark.parametrize(
    ("line", "curve"),
    [
        ("XG.GAPI : Gamma ray of the offset well", "GR"),
        ("XR.OHMM : Formation resistivity", "RDEP"),
        ("XD.G/C3 : Bulk density, upscaled", "RHOB"),
        ("XS.US/F : Shear slowness (Xu-White)", "DTS"),
    ],
)
def test_a_partial_match_is_only_a_suggestion(read_text, line, curve):
    well = read_text(f"~C\nDEPT.M :\nPEF. :\n{line}\n~A\n100 3 {TYPICAL[curve]}", "a.las")
    assert list(well.logs) == ["PEF"]
    assert [check.remedies for check in well.checks] == [(("curves", curve, line[:2]),)]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"DT (us/40cm)": 120}, {"DTC": 91.44}),
        ({"RHOB (psi/ft)": 1.0838188}, {"RHOB": 2.5}),
        ({"DT (usec per ft)": 80, "NPHI (pu, limestone)": 20}, {"NPHI": 0.2, "DTC": 80}),
        ({"Resistivity (shallow)": 3, "NPHI (limestone)": 0.2}, {"NPHI": 0.2, "RSHA": 3}),
        ({"GR": 900, "PEF": 3}, {"PEF": 3}),
        ({"DTSH": np.full(40, 100), "PEF": 3}, {"PEF": 3}),
    ],
)
def test_units_and_qualifiers_in_a_column_name(read_text, columns, expected):
    assert read_text(format_csv(columns)).logs.iloc[0].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(("unit", "expected"), [("us/ft", [62, np.nan]), ("us/m", [np.nan, 62])])
def test_a_sonic_log_spliced_from_two_units_loses_the_other_part(read_text, unit, expected):
    text = format_csv({f"DT ({unit})": np.repeat([62, 62 / 0.3048], 20) * WAVE, "RHOB": 2.6})
    well = read_text(text)
    assert_allclose(well.logs["DTC"], np.repeat(expected, 20) * WAVE)
    assert "Dropped 20 values of DT" in well.checks[0].text
