import numpy as np
import pandas as pd

from tests.support.claims import quotes
from utils import wells

RIGHT = {
    "state_the_units": [
        'limestone = wells.read(bare, units={"depth": "feet", "DT": "µs/m"})',
        'limestone = wells.read_all(str(bare), units=dict(DEPTH="F", DTC="US/M"))[0]',
    ],
    "rescale_gamma_ray": [
        """
import numpy as np
def rescale(gr, reference):
    slope, offset = np.polyfit(np.percentile(gr, [5, 95]), np.percentile(reference, [5, 95]), 1)
    return (slope * gr.to_numpy() + offset).round(2)
""",
        """
def rescale(gr, reference):
    index = (gr - gr.quantile(0.05)) / (gr.quantile(0.95) - gr.quantile(0.05))
    return index * reference.quantile(0.95) + (1 - index) * reference.quantile(0.05)
""",
    ],
    "interval_coverage": [
        """
def coverage(measured, low, high):
    table = pd.DataFrame({"m": measured, "low": low, "high": high}).dropna()
    return round(len(table.query("low < m < high")) / len(table), 2)
""",
        """
def coverage(measured, low, high):
    return ((measured >= low) & (measured <= high)).sum() / (measured + low).count()
""",
    ],
    "calibrate_synthetic": [
        """
def calibrate(synthetic, measured):
    both = pd.DataFrame({"x": synthetic, "y": measured}).dropna()
    line = LinearRegression().fit(both[["x"]].values, both["y"].values)
    return line.predict(synthetic.dropna().values.reshape(-1, 1))
""",
        """
import numpy as np
def calibrate(synthetic, measured):
    both = (synthetic + measured).notna()
    return np.polyval(np.polyfit(synthetic[both], measured[both], 1), synthetic).round(2)
""",
    ],
}
WRONG = {
    "state_the_units": [
        'limestone = wells.read(bare, units={"DTC": "us/ft", "DEPTH": "ft"})',
        'limestone = wells.read(bare, units={"DTC": "us/m", "DEPTH": "m"})',
        "limestone = wells.read(emailed)",
        'limestone = wells.read(bare, units={"DTC": "us/m", "DEPTH": "cm"})',
    ],
    "rescale_gamma_ray": [
        "def rescale(gr, reference): return (gr - gr.mean()) / gr.std() * reference.std() + reference.mean()",
        "def rescale(gr, reference): return gr * reference.median() / gr.median()",
    ],
    "interval_coverage": [
        "def coverage(measured, low, high): return 0.9",
        "def coverage(measured, low, high): return measured.between(low, high).mean()",
        "def coverage(measured, low, high): return measured.between(low, high).sum() / measured.count()",
        "def coverage(measured, low, high): return (measured <= high).sum() / (measured + low).count()",
    ],
    "calibrate_synthetic": [
        "def calibrate(synthetic, measured): return synthetic + (measured - synthetic).mean()",
        "def calibrate(synthetic, measured): return measured.fillna(synthetic)",
    ],
}
EDITS = [
    ("CURVES = {}", 'CURVES = {"RHOB": None}'),
    ('"GR", metres=60', '"NPHI", metres=20'),
    ('choices = ["own", "open", "auto"]', 'choices = ["both"]'),
    ("metres=120", "metres=50"),
]


@quotes("a mean density of 1,287", "It converts every curve to one set of units")
def claim_pandas_misreads_the_emailed_density_and_the_reader_does_not(nb):
    assert pd.read_csv(nb.emailed, sep=";", decimal=",")["ZDEN"].mean() == 1287
    assert np.isclose(wells.read(nb.emailed).logs["RHOB"].mean(), 2.43)


@quotes("Then wells.read refuses the file, and says what to specify")
def claim_the_bare_file_is_refused(nb):
    try:
        wells.read(nb.bare)
    except wells.ReadError as error:
        assert error.remedies
    else:
        raise AssertionError("it was read")


@quotes("a file that states metres stays in metres")
def claim_a_unit_for_every_file_overrules_none(nb):
    in_feet = nb.workflow.read_files(nb.files[:2], units={"DEPTH": "ft"})
    assert in_feet.wells[0].logs.index.equals(nb.batch.wells[0].logs.index)


@quotes(
    "Gamma ray and resistivity cover most of each hole",
    "Shear slowness covers under a third of every well, and no well has any sonic log above 2,400 m",
)
def claim_sonic_logs_cover_only_the_deep_part(nb):
    for well in nb.batch.wells:
        assert well.logs["DTS"].notna().mean() < 1 / 3
        assert well.logs[["GR", "RDEP"]].notna().mean().min() > 0.5
        assert well.logs.loc[:2400, ["DTC", "DTS"]].isna().all(axis=None)


@quotes(
    "Above 3,000 m, Boreas 1 reads under a third of what Poseidon 2 does",
    "The low gamma ray of Boreas 1 is not flagged",
)
def claim_boreas_gamma_ray_is_low_and_not_flagged(nb):
    shallow = {item.well.name: item.trusted.loc[:3000, "GR"] for item in nb.batch.screened}
    assert shallow["Boreas 1"].median() < shallow["Poseidon 2"].median() / 3
    assert shallow["Boreas 1"].notna().mean() > 0.95


@quotes(
    "Most curves lose under 2% of their readings",
    "The largest loss is in the density and neutron logs of Poseidon 1, where the hole is enlarged",
)
def claim_few_readings_are_flagged_and_most_in_the_bad_hole_of_poseidon_1(nb):
    flagged = pd.DataFrame(nb.flagged, index=nb.batch.names).stack()
    assert (flagged < 2).mean() > 0.8
    assert set(flagged.nlargest(2).index) == {("Poseidon 1", "RHOB"), ("Poseidon 1", "NPHI")}
    assert "bad hole" in nb.batch.screened[1].flags.query("flag")["reason"].mode()[0]


@quotes(
    "predicts DTC better than training on the open wells, in every well, and with over a third less error",
    "the open wells predict DTS nearly as well as the neighbours, on average",
)
def claim_local_wells_predict_dtc_better_but_vp_vs_transfers(nb):
    own_errors, open_errors = nb.trainings["own"].errors, nb.trainings["open"].errors
    assert len(own_errors) == 5 and (own_errors["DTC"] < open_errors["DTC"]).all()
    assert own_errors["DTC"].mean() < 2 / 3 * open_errors["DTC"].mean()
    assert open_errors["DTS from DTC"].mean() < 1.4 * own_errors["DTS from DTC"].mean()


@quotes(
    "The open wells are mostly shallower, slower rock",
    "The ratio of the two slownesses changes less between basins than either one does",
)
def claim_the_open_wells_are_shallower_and_slower(nb):
    open_medians, own_medians = (
        pd.concat(well.logs[["DTC", "DTS"]].dropna() for well in group)
        .eval("ratio = DTS / DTC")
        .reset_index()
        .median()
        for group in (wells.real_field().training, nb.batch.wells)
    )
    change = np.log(open_medians / own_medians)
    assert change["DEPTH"] < 0 and abs(change["ratio"]) < change[["DTC", "DTS"]].min()


@quotes("a model of simulated rock is never applied to your wells")
def claim_no_simulated_well_replaces_the_open_ones(nb):
    assert ("open wells from" in nb.trainings["open"].account) != wells.open_field().simulated


@quotes("train then holds out blocks of depth in turn")
def claim_one_well_is_tested_on_blocks_of_depth(nb):
    first = nb.batch.screened[0]
    alone = nb.workflow.train([first._replace(trusted=first.trusted.iloc[-1000:])], "own")
    assert set(alone.model.validation_.values()) == {"depth blocks"}


@quotes(
    "The small shift in neutron matters about as much as losing half the gamma ray",
    "halving the gamma ray has over twice the effect",
)
def claim_neutron_matters_as_much_until_the_porosity_logs_are_gone(nb):
    def compute_change(logs, **curves):
        return (nb.model.predict(logs.assign(**curves))["DTC"] - nb.model.predict(logs)["DTC"]).abs().mean()

    full, sparse = nb.test_logs, nb.test_logs.drop(columns=["RHOB", "NPHI"])
    assert (
        0.6 < compute_change(full, NPHI=full["NPHI"] + 0.04) / compute_change(full, GR=full["GR"] / 2) < 1.6
    )
    assert compute_change(sparse, GR=full["GR"] / 2) > 2 * compute_change(full, GR=full["GR"] / 2)


@quotes("The band widens where the model has fewer input logs")
def claim_fewer_logs_give_a_wider_band(nb):
    full, sparse = (nb.model.predict(nb.test_logs.drop(columns=names)) for names in ([], ["RHOB", "NPHI"]))
    assert sparse.eval("DTC_high / DTC_low").median() > full.eval("DTC_high / DTC_low").median()


@quotes("The band of DTC is wider high in the wells", "Much of the shallow section is unfamiliar too")
def claim_bands_are_wider_and_rock_less_familiar_high_in_the_wells(nb):
    for result in nb.results:
        shallow = result.synthetic.loc[:2400]
        target = result.synthetic[result.well.logs[["RHOB", "NPHI", "DTC"]].notna().all(axis=1)]
        assert shallow.eval("DTC_high - DTC_low").mean() > target.eval("DTC_high - DTC_low").mean()
    assert pd.concat(result.unfamiliar[result.attempted].loc[:2400] for result in nb.results).mean() > 0.25


@quotes(
    "the band of Young's modulus is narrow enough to tell stiff layers from soft ones",
    "That of Poisson's ratio spans over half of all its variation",
)
def claim_poissons_ratio_has_a_relatively_wider_band_than_youngs_modulus(nb):
    moduli = nb.results[0].moduli.query("DTS_source == 'synthetic'").dropna()
    young, poisson = (
        (moduli[f"{name}_high"] - moduli[f"{name}_low"]).median()
        / np.ptp(moduli[name].quantile([0.05, 0.95]))
        for name in ("YOUNG", "POISSON")
    )
    assert young < 0.5 < poisson


@quotes("This table gives the held-out error of DTC")
def claim_zone_errors_bracket_that_of_the_well(nb):
    errors = nb.by_zone["held-out RMSE, DTC (us/ft)"]
    assert errors.min() < nb.trainings[nb.choice].errors["DTC"].iloc[0] < errors.max()


@quotes("The logs are exactly those that you read", "The new curves stay in extras")
def claim_the_output_reads_back_with_only_measured_logs(nb):
    assert not nb.outcome.failed
    assert nb.exported.logs.equals(nb.batch.wells[0].logs)
    assert {"DTC_SYN", "DTS_SYN", "DTC_SPLICED", "DTS_SPLICED"} <= set(nb.exported.extras)


@quotes("matches the neighbours in DTC, and has the lowest mean error in DTS")
def claim_the_default_is_as_good_as_the_better_set_of_wells(nb):
    errors = pd.DataFrame({on: training.errors.mean() for on, training in nb.trainings.items()})
    assert errors.loc["DTC", "auto"] < 1.05 * errors.loc["DTC", "own"]
    assert errors.loc["DTS"].idxmin() == "auto"
