"""Repeat the book's outlier experiments on every washout well, and write the tables in chapter 1's README."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.detectors import DETECTORS, compute_metrics, detect, prepare
from benchmarks.tables import write_table
from utils.outliers import (
    FEATURE_SUBSETS,
    FIVE_LOGS,
    complete_rows,
    cutoff_labels,
    has_own_shallow_log,
    known_defects,
    scorable_wells,
    validation_sets,
)
from utils.wells import Well
from utils.wells.field import real_field, simulated_field

PAGE = "chapters/01_outlier_detection/README.md"
FS4 = FEATURE_SUBSETS["FS4"]
SEEDS = range(5)
NOISE, BAD_HOLE, MIXED = "1, noise", "2, bad hole", "3, mixed"
KNOWN_DEFECTS, CUTOFFS = "4, simulated defects", "4, real cut-offs"
CLUSTER_SIZES = {f"Recall on a cluster of {size}": size for size in (4, 400)}
REPORTED_METRICS = ["balanced accuracy", "F1", "ROC-AUC", "PR-AUC"]
# In the order of REPORTED_METRICS, from pages 30 to 32 of the book. None is a figure that we do not have.
BOOK_SCORES = {
    (BAD_HOLE, "isolation forest"): (0.93, 0.24, 0.99, None),
    (BAD_HOLE, "one-class SVM"): (0.84, 0.28, 0.95, None),
    (BAD_HOLE, "LOF"): (0.61, 0.09, 0.55, None),
    (BAD_HOLE, "DBSCAN"): (0.61, 0.18, None, None),
    (MIXED, "isolation forest"): (0.93, 0.83, 0.99, None),
    (MIXED, "one-class SVM"): (0.79, 0.60, 0.88, None),
    (MIXED, "LOF"): (0.71, 0.34, 0.73, None),
    (CUTOFFS, "isolation forest"): (None, None, 0.98, 0.89),
    (CUTOFFS, "one-class SVM"): (None, None, 0.99, 0.88),
    (CUTOFFS, "LOF"): (None, None, 0.73, 0.37),
}


def build_cluster_set(well: Well, size: int, seed: int) -> pd.DataFrame:
    """Set 2's good samples, and near copies of its median bad-hole sample: a dense collective outlier."""
    table = validation_sets(well, FS4, seed)[BAD_HOLE]
    good, bad = (table[table["KIND"] == kind].drop(columns="KIND") for kind in ("good", "bad hole"))
    copies = np.random.default_rng(seed).normal(bad.median(), 0.05 * good.std(), (size, good.shape[1]))
    cluster = pd.DataFrame(copies, columns=good.columns)
    return pd.concat([good.assign(KIND="good"), cluster.assign(KIND="cluster")], ignore_index=True)


def build_cutoff_set(well: Well, seed: int) -> pd.DataFrame:
    """Up to 5,000 samples from the whole of a real well, labelled by the book's cut-offs alone."""
    logs = complete_rows(well.logs, FS4)
    logs = logs.sample(min(5000, len(logs)), random_state=seed)
    return logs.assign(KIND=np.where(cutoff_labels(well.logs).loc[logs.index].any(axis=1), "cut off", "good"))


def generate_experiments(wells: list[Well], seed: int) -> Iterator[tuple[str, Well, pd.DataFrame]]:
    """The name, the well and the labelled samples of each experiment."""
    for well in wells:
        for name, table in validation_sets(well, FS4, seed).items():
            yield name, well, table
        for name, size in CLUSTER_SIZES.items():
            yield name, well, build_cluster_set(well, size, seed)
        if cutoff_labels(well.logs).any(axis=None):
            yield CUTOFFS, well, build_cutoff_set(well, seed)
        if has_own_shallow_log(well):
            table = validation_sets(well, [*FIVE_LOGS, "RSHA"], seed)[BAD_HOLE]
            for subset, curves in FEATURE_SUBSETS.items():
                yield subset, well, table[[*curves, "KIND"]]
    for well in simulated_field(seed).washout:
        yield KNOWN_DEFECTS, well, known_defects(well, FS4)


def run_experiments() -> pd.DataFrame:
    """The seven metrics for each set, well, seed and detector."""
    wells, rows = scorable_wells(real_field()), {}
    for seed in SEEDS:
        for name, well, table in generate_experiments(wells, seed):
            X, y_true = prepare(table.drop(columns="KIND")), table["KIND"] != "good"
            for detector in DETECTORS:
                rows[name, detector, well.name, seed] = compute_metrics(y_true, *detect(detector, X, seed))
    return pd.DataFrame(rows).T.rename_axis(["Set", "Detector", "well", "seed"]).sort_index()


def compare_with_book(results: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name in (NOISE, BAD_HOLE, MIXED, CUTOFFS, KNOWN_DEFECTS):
        for detector in DETECTORS:
            by_well = results.loc[name, detector].groupby("well").mean()
            book = BOOK_SCORES.get((name, detector), [None] * len(REPORTED_METRICS))
            row = {
                "Set": f"{name} ({len(by_well)} wells)" if detector == DETECTORS[0] else "",
                "Detector": detector,
            }
            for metric, book_value in zip(REPORTED_METRICS, book, strict=True):
                row[metric] = _format_score(by_well[metric].mean()) + (
                    f" *({book_value:.2f})*" if book_value else ""
                )
            accuracy = by_well["balanced accuracy"]
            rows.append(row | {"BA, worst to best well": f"{accuracy.min():.2f}–{accuracy.max():.2f}"})
    return pd.DataFrame(rows).rename(columns={"balanced accuracy": "BA"})


def tabulate_subsets(results: pd.DataFrame) -> pd.DataFrame:
    rows = {}
    for subset, curves in FEATURE_SUBSETS.items():
        means = results.loc[subset].groupby("Detector").mean()
        name = subset.replace("*", r"\*") + ": " + ", ".join(curves)
        rows[name] = {
            detector: " / ".join(
                map(_format_score, means.loc[detector, ["balanced accuracy", "ROC-AUC"]].dropna())
            )
            for detector in DETECTORS
        }
    return pd.DataFrame(rows).T.rename_axis(f"Subset ({results.loc['FS4'].index.unique('well').size} wells)")


def tabulate_evidence(results: pd.DataFrame) -> pd.DataFrame:
    """For each detector, the counts and means that bear on the book's conclusions."""
    means = results.groupby(["Set", "well", "Detector"]).mean()
    accuracy, f1, roc_auc = (means[metric].unstack() for metric in ("balanced accuracy", "F1", "ROC-AUC"))
    four = accuracy.loc[[NOISE, BAD_HOLE, MIXED], list(DETECTORS[1:])]
    shallow_wins = accuracy.loc["FS2**"] > accuracy.loc["FS2"]
    by_seed = (
        results.loc[[NOISE, BAD_HOLE, MIXED], "balanced accuracy"].groupby(["Set", "Detector", "seed"]).mean()
    )
    rows = {
        f"Best BA of the four, in {len(four)} trials of sets 1–3": four.eq(four.max(axis=1), axis=0).sum(),
        f"Worst BA of the four, in the same {len(four)}": four.eq(four.min(axis=1), axis=0).sum(),
        f"Best F1 on set 1, in {len(f1.loc[NOISE])} wells": f1.loc[NOISE]
        .eq(f1.loc[NOISE].max(axis=1), axis=0)
        .sum(),
        f"Better BA with RSHA than RDEP, in {len(shallow_wins)} wells": shallow_wins.sum(),
        **{
            name: means.loc[name, "recall"].groupby("Detector").mean().map(_format_score)
            for name in CLUSTER_SIZES
        },
        "Wells of set 2 with ROC-AUC over 0.9": (roc_auc.loc[BAD_HOLE] > 0.9).sum().drop("DBSCAN"),
        "Largest change of a mean BA between seeds, sets 1–3": (
            by_seed.groupby(["Set", "Detector"]).agg(np.ptp).groupby("Detector").max().map(_format_score)
        ),
    }
    return pd.DataFrame({name: row.astype(str) for name, row in rows.items()}).T[list(DETECTORS)].fillna("")


def _format_score(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.2f}"


def write_tables(results: pd.DataFrame) -> None:
    write_table(PAGE, "book", compare_with_book(results))
    write_table(PAGE, "subsets", tabulate_subsets(results))
    write_table(PAGE, "evidence", tabulate_evidence(results))


if __name__ == "__main__":
    write_tables(run_experiments())
