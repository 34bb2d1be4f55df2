"""Score `flag_bad_data` and its peers on real wells that it was not tuned on.

python -m benchmarks.flagging [speed]

It needs the packages in benchmarks/peers.txt. It writes summaries into docs/flagging.md, and prints the
tables behind them.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from pyod.models.ecod import ECOD
from sklearn.metrics import roc_auc_score

from benchmarks.detectors import detect, prepare
from benchmarks.other_faults import inject_rough_hole, inject_shapes
from benchmarks.tables import format_markdown, print_table, write_table
from benchmarks.timing import measure_cpu_time
from utils import wells
from utils.outliers import (
    FEATURE_SUBSETS,
    IN_GAUGE,
    complete_rows,
    flag_bad_data,
    good_coal,
    lithology,
    untrusted_curves,
)
from utils.wells.curves import mask_impossible_values
from utils.wells.defects import inject
from utils.wells.hole import compute_enlargement, infer_bit_size
from utils.wells.simulated import simulate_well

# The constants in flag_bad_data were chosen on these wells, so they are scored apart.
TUNING = {
    *("16/10-3", "16/4-1", "25/5-3", "31/6-8", "35/11-7", "35/4-1", "16/2-11 A", "25/6-3"),
    *("31/3-4", "34/10-35", "34/5-1 A", "34/5-1 S", "35/11-12", "35/3-7 S", "35/9-5"),
}
FLAGGER, FLAGGER_NO_CALIPER = "flag_bad_data", "flag_bad_data, hole logs hidden"
PEERS = ["isolation forest", "LOF", "one-class SVM", "ECOD"]
FS4 = FEATURE_SUBSETS["FS4"]
FIVE_LOGS = [*FS4, "RDEP"]
WASHED_OUT, MIN_CLASS_COUNT = 3.0, 20


def drop_hole_logs(logs):
    return logs.drop(columns=["CALI", "BS", "DRHO"], errors="ignore")


def run_detector(name, logs, curves=FS4):
    """Return a score and a flag at each depth that the method can score. Peers need all of `curves`."""
    if name in (FLAGGER, FLAGGER_NO_CALIPER):
        return flag_bad_data(logs if name == FLAGGER else drop_hole_logs(logs))[["score", "flag"]]
    X = prepare(complete_rows(logs, curves))
    if name == "ECOD":
        model = ECOD().fit(X.to_numpy())
        return pd.DataFrame({"score": model.decision_scores_, "flag": model.labels_ == 1}, X.index)
    return pd.DataFrame(detect(name, X)._asdict(), X.index)


def compute_auc(washed, score):
    """ROC-AUC where both are known, if there are enough samples of each class."""
    both = pd.DataFrame({"washed": washed, "score": score}).dropna()
    enough = min(both["washed"].sum(), (1 - both["washed"]).sum()) >= MIN_CLASS_COUNT
    return roc_auc_score(both["washed"], both["score"]) if enough else np.nan


def score_washouts(held_out, peers=PEERS):
    results = {}
    for well in held_out:
        over = compute_enlargement(well.logs)
        washed = (over > WASHED_OUT).astype(float).where((over > WASHED_OUT) | (over.abs() <= IN_GAUGE))
        complete = washed[complete_rows(well.logs, FS4).index]
        if np.isnan(compute_auc(complete, complete)):
            continue
        scores = {FLAGGER_NO_CALIPER: run_detector(FLAGGER_NO_CALIPER, well.logs)["score"]}
        scores["flag_bad_data, given only GR, RHOB, NPHI, DTC"] = run_detector(FLAGGER, well.logs[FS4])[
            "score"
        ]
        scores |= {name: run_detector(name, well.logs)["score"] for name in peers}
        scores["NPHI alone"] = well.logs["NPHI"]
        for name, score in scores.items():
            results[name, well.name] = {
                "mean": compute_auc(complete, score),
                "within shale": compute_auc(complete[lithology(well) == "shale"], score),
                "every labelled depth": compute_auc(washed, score) if name == FLAGGER_NO_CALIPER else np.nan,
            }
    table = pd.DataFrame(results).T
    by_well = table["mean"].unstack().loc[list(scores)].dropna(axis="columns")
    return table.groupby(level=0, sort=False).mean().join(by_well)


def score_defects(held_out):
    """Defects go only into the five logs that the peers are given, at depths that have them all."""
    recall, others = [], []
    for seed, well in enumerate(held_out):
        complete_logs = complete_rows(well.logs, FIVE_LOGS)
        defective, truth = inject(complete_logs, seed)
        logs = well.logs.loc[complete_logs.index].assign(**defective)
        flags = pd.DataFrame(
            {
                name: run_detector(name, logs, FIVE_LOGS)["flag"]
                for name in [FLAGGER, FLAGGER_NO_CALIPER, *PEERS]
            }
        )
        recall.append(flags.groupby(truth["FAULT"]).mean().drop(""))
        others.append(flags[(truth["FAULT"] == "") & (compute_enlargement(logs).abs() <= IN_GAUGE)].mean())
    table = pd.concat(recall).groupby(level=0).mean().T
    others = pd.DataFrame(others)
    return table.assign(
        **{"mean recall": table.mean(axis=1), "others flagged, %": 100 * others.mean()},
        **{"in the worst well, %": 100 * others.max()},
    )


def score_other_shapes(by_field):
    """Recall of each shape of defect, leaving out depths that were flagged already."""
    columns = {}
    for label, held_out in by_field.items():
        found = []
        for seed, well in enumerate(held_out):
            defective, truth = inject_shapes(mask_impossible_values(well.logs), seed, repeats=8)
            fresh = (truth["FAULT"] != "") & ~flag_bad_data(well.logs)["flag"]
            found.append(truth.assign(flag=flag_bad_data(defective)["flag"])[fresh])
        recall = pd.concat(found).groupby(["FAULT", "SHAPE"])["flag"].mean()
        recall["mean of the four kinds", ""] = recall.groupby(level=0).mean().mean()
        columns[label] = recall
    return pd.DataFrame(columns).rename_axis(["fault", "shape"])


def resample_logs(logs, step):
    depth = np.arange(logs.index[0], logs.index[-1], step)
    return pd.DataFrame({name: np.interp(depth, logs.index, logs[name]) for name in logs}, depth)


def score_processing(held_out):
    """The same 600 m of each well, as other software might have left it."""
    decimals = {"GR": 0, "RHOB": 2, "NPHI": 2, "RDEP": 2, "DTC": 0}
    before_defects = {
        "as logged, 0.15 m": lambda logs: logs,
        **{f"resampled to {step} m": partial(resample_logs, step=step) for step in (0.05, 0.5, 1)},
        "three samples in ten dropped": lambda logs: logs.sample(frac=0.7, random_state=0).sort_index(),
    }
    cases = {name: (change, {}) for name, change in before_defects.items()}
    cases["rounded: GR and DTC to 1, others to 0.01"] = (lambda logs: logs, decimals)
    rows = {}
    for name, (change, rounding) in cases.items():
        found = []
        for well in held_out:
            logs = well.logs.loc[: complete_rows(well.logs, FIVE_LOGS).index[-1], FIVE_LOGS].iloc[-4000:]
            for seed in range(3):
                defective, truth = inject(change(logs), seed)
                found.append(truth.join(flag_bad_data(defective.round(rounding))))
        fraction = pd.concat(found).groupby("FAULT")["flag"].mean()
        rows[name] = {**fraction.drop(""), "others flagged, %": 100 * fraction[""]}
    return pd.DataFrame(rows).T


def score_coal(held_out):
    found = [
        pd.DataFrame(
            {name: run_detector(name, well.logs)["flag"] for name in [FLAGGER, FLAGGER_NO_CALIPER, *PEERS]}
        )[good_coal(well)].dropna()
        for well in held_out
        if good_coal(well).any()
    ]
    flags = pd.concat(found).astype(bool)
    table = {
        "coal flagged, %": 100 * flags.mean(),
        "against the forest": flags.mean() / flags[PEERS[0]].mean(),
    }
    return pd.DataFrame(table).rename_axis(f"{len(flags)} samples in {len(found)} wells")


def score_casing(held_out):
    """Return the fraction flagged of 150 m of steel, put at three depths in each well's DTC."""
    rng, found = np.random.default_rng(0), []
    for well in held_out:
        depth = well.logs["DTC"].dropna().index
        for top in np.linspace(depth[0], depth[-1] - 150, 3):
            logs, rows = well.logs.copy(), depth[(depth >= top) & (depth < top + 150)]
            logs.loc[rows, "DTC"] = rng.normal(57, 0.4, len(rows))
            found.append(flag_bad_data(logs)["reason"][rows].str.contains("casing"))
    return pd.concat(found).mean()


def score_rough_hole(all_wells):
    """Return the percentage of RHOB flagged in 40 m of simulated rough hole, put in each well's fast, dense rock."""
    absent = {"no bit size": [], "no bit size or sonic": ["DTC", "DTS"], "no caliper": ["CALI"]}
    recall = []
    for seed, well in enumerate(all_wells):
        usable = well.logs.dropna(subset=["RHOB", "CALI"])
        counts = (usable.query("DTC < 85 and RHOB > 2.35").index // 40 * 40).value_counts()
        if counts.max() >= 60:
            top = counts.idxmax()
            rows = usable.loc[top : top + 40].index
            logs = inject_rough_hole(well.logs, rows, seed).loc[top - 500 : top + 500]
            flagged = {
                case: untrusted_curves(logs.drop(columns=names, errors="ignore"))["RHOB"][rows].mean()
                for case, names in absent.items()
            }
            recall.append(flagged)
    table = 100 * pd.DataFrame(recall).agg(["mean", "min"]).set_axis(["Mean", "Worst well"])
    return table.rename_axis(f"Rough hole flagged in {len(recall)} wells, %")


def score_bit_sizes(held_out):
    right = [
        (infer_bit_size(mask_impossible_values(well.logs)["CALI"]) - well.logs["BS"])
        .dropna()
        .abs()
        .lt(0.3)
        .mean()
        for well in held_out
    ]
    return (
        f"The inferred bit size is within 0.3 in of the recorded one at {np.mean(right):.0%} of depths, "
        f"averaged over {len(right)} held-out wells (median {np.median(right):.0%}, worst {min(right):.0%})."
    )


def measure_speed(field):
    """Return each peer's time as a multiple of ours, with the hole logs hidden. We check nine curves, and they five."""
    real = max(field.training, key=lambda well: len(complete_rows(well.logs, FIVE_LOGS)))
    cases = {"simulated": simulate_well("", 1000, 0.05, seed=1, rows=20_000).logs, real.name: real.logs}
    columns = {}
    for label, logs in cases.items():
        tasks = {
            name: partial(run_detector, name, drop_hole_logs(logs), FIVE_LOGS) for name in [FLAGGER, *PEERS]
        }
        seconds = pd.Series({name: measure_cpu_time(task) for name, task in tasks.items()})
        columns[f"{label}, {len(logs):,} rows, {seconds[FLAGGER]:.3f} s"] = seconds[PEERS] / seconds[FLAGGER]
    return pd.DataFrame(columns)


def main():
    field = wells.real_field()
    print_table(measure_speed(field))
    if sys.argv[1:] == ["speed"]:
        return
    by_name = {well.name: well for well in field.training + field.washout if well.name not in TUNING}
    held_out = [well for well in by_name.values() if {"CALI", "BS", *FIVE_LOGS} <= set(well.logs)]
    poseidon = [well for well in field.other_basin if not well.name.startswith(("Boreas", "Poseidon 2"))]
    print(len(held_out), "held out:", *(well.name for well in held_out + poseidon), sep="  ")
    tables = {
        "washout wells": score_washouts([well for well in field.washout if well.name not in TUNING]),
        "other wells": score_washouts([well for well in by_name.values() if well not in field.washout]),
        "rare-rock wells": score_washouts(field.rare_rock),
        "tuning wells": score_washouts([well for well in field.washout if well.name in TUNING], PEERS[:1]),
        "injected faults": score_defects(held_out),
        "coal": score_coal(held_out),
        "other shapes": score_other_shapes({"North Sea, 0.15 m": held_out, "Poseidon, 0.5 m": poseidon}),
        "after processing": score_processing(held_out),
    }
    for title, table in tables.items():
        print(title, format_markdown(table), sep="\n\n", end="\n\n")
    print(
        score_bit_sizes(held_out),
        f"Casing arrivals flagged: {score_casing(held_out):.1%}.",
        sep="\n",
        end="\n\n",
    )
    summary = {
        "Washouts, ROC-AUC in the washout wells": tables["washout wells"]["mean"].rename(
            {FLAGGER_NO_CALIPER: FLAGGER}
        ),
        "Washouts, ROC-AUC in the other wells": tables["other wells"]["mean"].rename(
            {FLAGGER_NO_CALIPER: FLAGGER}
        ),
        "Washouts, ROC-AUC in the rare-rock wells": tables["rare-rock wells"]["mean"].rename(
            {FLAGGER_NO_CALIPER: FLAGGER}
        ),
        "Injected defects flagged, %": 100 * tables["injected faults"]["mean recall"],
        "Other in-gauge samples flagged, %": tables["injected faults"]["others flagged, %"],
        "Good coal flagged, %": tables["coal"]["coal flagged, %"],
    }
    write_table("docs/flagging.md", "summary", pd.DataFrame(summary).loc[[FLAGGER, *PEERS]].T)
    all_wells = dict.fromkeys(field.training + field.washout + field.rare_rock)
    write_table("docs/flagging.md", "rough-hole", score_rough_hole(all_wells))


if __name__ == "__main__":
    main()
