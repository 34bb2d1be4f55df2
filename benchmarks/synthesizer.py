"""The figures of docs/synthesizer.md, from wells that neither fitted nor calibrated the model scored on them.

uv run python -m benchmarks.synthesizer [held-out] [choice] [transfer] [blind] [rock-removed] [few-wells]
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GroupKFold

from benchmarks.tables import format_markdown, write_table
from utils import wells
from utils.engines.sonic import evaluation
from utils.engines.sonic.evaluation import predict_wells, score_by_rock, score_predictions, select_complete
from utils.engines.sonic.synthesizer import SonicSynthesizer
from utils.wells import Field, Well
from utils.wells.curves import RESISTIVITIES, SONIC
from utils.wells.depth import compute_moving_average
from utils.wells.rock_physics import greenberg_castagna_dts, shale_volume
from utils.workflow.screening import screen

PAGE = "docs/synthesizer.md"
BOOK_SEEDS = range(3)
BASELINE_CURVES = ["GR", "RHOB", "NPHI", "PEF", "RDEP", "RMED", "TVD"]


class Fold(NamedTuple):
    training: list[Well]
    test: list[Well]
    model: SonicSynthesizer


def print_table(title: str, table: pd.DataFrame) -> None:
    print(f"{title}\n\n{format_markdown(table)}\n", flush=True)


@cache
def get_trusted_logs(well: Well) -> pd.DataFrame:
    return screen(well).trusted


def fit_model(training: Sequence[Well], local: Sequence[Well] = ()) -> SonicSynthesizer:
    """Fit to `training`, adapted to `local` if it is given. The local wells come first."""
    every = [*local, *training]
    groups, is_local = [wells.bore_family(well.name) for well in every], [well in local for well in every]
    return SonicSynthesizer().fit(map(get_trusted_logs, every), groups, local=is_local, screened=True)


def select_washout_wells(field: Field) -> list[Well]:
    """Return the wells with DTC that the synthesizer is never trained on."""
    return [well for well in field.washout if well not in field.training]


def cross_validate(field: Field) -> list[Fold]:
    """Fit five folds, stratified by the wells' role."""
    tests: list[list[Well]] = [[] for _ in range(5)]
    for role in (field.training, field.rare_rock, select_washout_wells(field)):
        groups = [wells.bore_family(well.name) for well in role]
        splits = GroupKFold(5, shuffle=True, random_state=0).split(role, groups=groups)
        for test, (_, rows) in zip(tests, splits, strict=True):
            test += [role[row] for row in rows]
    trainings = [[well for well in field.training + field.rare_rock if well not in test] for test in tests]
    return [
        Fold(training, test, fit_model(training)) for training, test in zip(trainings, tests, strict=True)
    ]


def compare_with_book(folds: list[Fold], tables: list[pd.DataFrame]) -> pd.Series:
    """Score each fold's table at the depths that the book's network can predict."""
    tables = [select_complete(table).dropna(subset=evaluation.BOOK_CURVES) for table in tables]
    book = [
        [evaluation.score_book_network(fold.training, table, seed) for seed in BOOK_SEEDS]
        for fold, table in zip(folds, tables, strict=True)
    ]
    book_rmse = np.sqrt(np.average(np.square(book), axis=0, weights=list(map(len, tables)))).mean()
    scores = score_predictions(pd.concat(tables))
    return pd.concat([pd.Series({"Book RMSE": book_rmse}), scores])


def compare_shear(folds: list[Fold]) -> pd.Series:
    """Return the RMSE of DTS from a measured DTC up to 170 us/ft, beyond which the relation diverges."""
    table = select_complete(pd.concat(predict_wells(fold.model, fold.test, ["DTS"]) for fold in folds))
    table = table[table["GR"].notna() & (table["DTC_measured"] <= 170)]
    shale = table["GR"].groupby("WELL").transform(shale_volume)
    relation = table.assign(DTS=greenberg_castagna_dts(table["DTC_measured"], shale))
    tables = {"synthesizer": table, "Greenberg–Castagna": relation}
    return pd.Series({name: evaluation.compute_rmse(rows, ["DTS"]) for name, rows in tables.items()})


def compare_ties(folds: list[Fold], metres: float) -> pd.DataFrame:
    """Score the untied and tied logs in gaps, and count the wells whose DTC the tie makes worse."""
    tables = {
        name: pd.concat(
            evaluation.predict_gaps(getattr(fold.model, method), fold.test, metres) for fold in folds
        )
        for name, method in [("untied", "predict"), ("tied", "splice")]
    }
    untied, tied = (
        select_complete(table).groupby("WELL").apply(evaluation.compute_rmse, ["DTC"])
        for table in tables.values()
    )
    print(f"{metres} m gaps: the tie raises the RMSE of DTC in {(tied > untied).sum()} of {len(tied)} wells.")
    return pd.DataFrame({f"{metres} m, {name}": score_predictions(table) for name, table in tables.items()}).T


def compare_warnings(table: pd.DataFrame) -> pd.Series:
    """Return the rank correlation, over wells, of each warning with the relative error of DTC."""
    signals = table.assign(
        error=(table["DTC"] / table["DTC_measured"] - 1).abs(), unfamiliar=~table["familiar"]
    )
    return signals.groupby("WELL")[["error", "expected_error", "unfamiliar"]].mean().corr("spearman")["error"]


def run_held_out(field: Field) -> None:
    folds = cross_validate(field)
    tables = [predict_wells(fold.model, fold.test) for fold in folds]
    write_table(PAGE, "by-rock", score_by_rock(pd.concat(tables)))
    print_table("Warnings", compare_warnings(pd.concat(tables)).to_frame("Rank correlation"))
    print_table("Both logs removed", compare_with_book(folds, tables).to_frame("Held-out wells").T)
    folds = [fold._replace(test=[well for well in fold.test if well in field.training]) for fold in folds]
    print_table("DTS from measured DTC", compare_shear(folds).to_frame("RMSE"))
    ties = pd.concat(compare_ties(folds, metres) for metres in (30, 150))
    write_table(PAGE, "ties", ties.drop(columns="RMSE").rename_axis("Gaps"))


def score_wells(model: SonicSynthesizer, test: Sequence[Well]) -> pd.DataFrame:
    """Return the RMSE of each log in each well, with both sonic logs removed."""
    rows = []
    for logs in map(get_trusted_logs, test):
        predicted = model.predict(logs.drop(columns=SONIC, errors="ignore"), screened=True)
        rows.append(((predicted[SONIC] - logs.reindex(columns=SONIC)) ** 2).mean() ** 0.5)
    return pd.DataFrame(rows)


def score_baseline(local: Sequence[Well]) -> pd.Series:
    """Return the mean leave-one-well-out RMSE of default gradient boosting, at depths with two rock curves."""
    table = pd.concat({well.name: get_trusted_logs(well) for well in local}).reindex(
        columns=BASELINE_CURVES + SONIC
    )
    table = table.dropna(subset=["GR", "RHOB", "NPHI", "RDEP"], thresh=2)
    scores: dict[str, list[float]] = {name: [] for name in SONIC}
    for name, errors in scores.items():
        for well, test in table.dropna(subset=name).groupby(level=0):
            train = table.drop(well, level=0).dropna(subset=name).dropna(axis="columns", how="all")
            curves = train.columns.intersection(BASELINE_CURVES)
            model = HistGradientBoostingRegressor(early_stopping=False).fit(train[curves], train[name])
            errors.append(root_mean_squared_error(test[name], model.predict(test[curves])))
    return pd.Series({name: np.mean(errors) for name, errors in scores.items()})


def list_local_fields(field: Field) -> dict[str, tuple[list[Well], list[Well]]]:
    """Return the local wells of three test fields, each with the open wells that remain."""
    open_wells = field.training + field.rare_rock
    north, south = (
        [well for well in field.training if well.name.startswith(name)] for name in ("35/", "25/")
    )
    north = north[:5]
    # A stand-in for an uplifted onshore field: much faster rock at the same readings, and no TVD.
    faster = [
        replace(well, logs=well.logs.assign(**(3 * well.logs[SONIC] ** 0.7)).drop(columns="TVD"))
        for well in north
    ]
    return {
        "Poseidon": (field.other_basin, open_wells),
        "Quadrant 25": (south, [well for well in open_wells if well not in south]),
        "Quadrant 35, made faster": (faster, [well for well in open_wells if well not in north]),
    }


def run_choice(field: Field) -> None:
    """Score each choice of training wells in each local well, with models fitted without that well."""
    tables = []
    for name, (local, others) in list_local_fields(field).items():
        errors = defaultdict(list, {"`open`": [score_wells(fit_model(others), local)]})
        for test in local:
            rest = [well for well in local if well is not test]
            for choice, arguments in {"own": [rest], "both": [rest + others], "auto": [others, rest]}.items():
                errors[f"`{choice}`"].append(score_wells(fit_model(*arguments), [test]))
        scores = {"Gradient boosting": score_baseline(local)}
        scores |= {choice: pd.concat(rows).mean() for choice, rows in errors.items()}
        scores["Quoted by `auto`"] = fit_model(others, local).held_out_error_[SONIC][: len(local)].mean()
        tables.append(pd.DataFrame(scores).add_prefix(f"{name}: ", axis="index"))
    write_table(PAGE, "choice", pd.concat(tables))


def run_transfer(field: Field) -> None:
    model = fit_model(field.training + field.rare_rock)
    tables = {
        name: predict_wells(variant, field.other_basin)
        for name, variant in [("as fitted", model), ("widened", model.widen_intervals())]
    }
    scores = pd.DataFrame({name: score_predictions(table) for name, table in tables.items()}).T
    write_table(PAGE, "transfer", scores.filter(regex="^DT").rename_axis("Intervals"))
    for name, table in tables.items():
        print_table(f"By well, {name}", select_complete(table).groupby("WELL").apply(score_predictions))


def run_blind(field: Field) -> None:
    training = field.training + field.rare_rock
    fold = Fold(training, field.blind, fit_model(training))
    scores = compare_with_book([fold], [predict_wells(fold.model, fold.test)])
    print_table("Both logs removed", scores.to_frame("Blind wells").T)
    print_table("Gaps", compare_ties([fold], 30))


def run_rock_removed(field: Field) -> None:
    """Fit without any rare rock, or the 2 m on each side of it, and score in other wells."""

    def remove_rare_rock(well: Well) -> Well:
        rare = (evaluation.classify_rocks(well) != "ordinary") | well.lithology.eq("limestone")
        return replace(
            well, logs=well.logs[compute_moving_average(rare.to_frame(), metres=4).iloc[:, 0] == 0]
        )

    model = fit_model(list(map(remove_rare_rock, field.training)))
    test = field.rare_rock + select_washout_wells(field)
    print_table("Rare rock and limestone removed from training", score_by_rock(predict_wells(model, test)))
    table = predict_wells(model, test, [*SONIC, *RESISTIVITIES, "NPHI", "TVD"])
    print_table("The same, from GR and RHOB alone", score_by_rock(table))


def run_few_wells(field: Field) -> None:
    rng, rows = np.random.default_rng(0), {}
    for count in (1, 2, 5):
        tables = []
        for _ in range(3):
            shuffled = [field.training[index] for index in rng.permutation(len(field.training))]
            groups = {wells.bore_family(well.name) for well in shuffled[:count]}
            test = [well for well in shuffled if wells.bore_family(well.name) not in groups]
            tables.append(predict_wells(fit_model(shuffled[:count]), test[:6]))
        rows[count] = score_predictions(pd.concat(tables))
    print_table("Few wells", pd.DataFrame(rows).T.rename_axis("Training wells"))


if __name__ == "__main__":
    runs = (run_held_out, run_choice, run_transfer, run_blind, run_rock_removed, run_few_wells)
    parts = {run.__name__.removeprefix("run_").replace("_", "-"): run for run in runs}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part called {unknown.pop()}. Choose from {', '.join(parts)}.")
    real_field = wells.real_field()
    for part in sys.argv[1:] or parts:
        parts[part](real_field)
