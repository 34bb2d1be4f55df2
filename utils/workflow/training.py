"""Fit one synthesizer for a batch of wells, and measure its held-out error in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from utils import wells
from utils.engines.sonic.cascade import TASKS
from utils.engines.sonic.synthesizer import SonicSynthesizer, compute_well_rmse
from utils.wells import sources
from utils.wells.checks import format_count
from utils.wells.curves import SONIC
from utils.workflow.cache import load_or_compute
from utils.workflow.screening import Screened, get_unique_names, screen

CHOICES = ("auto", "own", "open", "both")
OPEN_ROLES = {"training": "open wells", "rare_rock": "open wells in gas, salt, chalk and coal"}
MAX_ERROR_RATIO = 2.5  # wells of one field commonly differ twofold in their error
MAX_RELATIVE_BIAS = 0.08  # of the well's mean slowness
UNTESTED = "No well of yours has tested the synthetic "
METHODS = {"wells": "whole wells", "depth blocks": "blocks of depth, which understates it for other wells"}
type NamedLogs = tuple[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Training:
    """A fitted synthesizer and its held-out errors, as `train` returns them.

    Attributes
    ----------
    model : SonicSynthesizer or None
        None if there was no training data.
    account : str
        What the model was trained and tested on, or why there is none.
    errors : DataFrame
        Held-out RMSE in us/ft for each of the user's wells and each task; NaN without a measured log.
    held_out_samples : DataFrame or None
        The samples behind `errors`, as ``SonicSynthesizer.held_out_samples_``.
    """

    model: SonicSynthesizer | None
    account: str
    errors: pd.DataFrame
    held_out_samples: pd.DataFrame | None = None

    def errors_for(self, number: int | None) -> dict[str, tuple[float, str]]:
        """Return each task's held-out RMSE: the well's own, or else the median of the user's wells or the open ones.

        Parameters
        ----------
        number : int or None
            The well's index, or None for the whole batch.

        Returns
        -------
        dict
            For each task, the RMSE in us/ft and where it was measured.
        """
        if self.model is None:
            return {}
        estimates = {"the open wells": self.model.held_out_error_[TASKS].median()}
        estimates["your wells" if number is None else "your other wells"] = self.errors.median()
        if number is not None:
            estimates["this well"] = self.errors.iloc[number]
        best: dict[str, tuple[float, str]] = {}
        for source, errors in estimates.items():
            best |= {task: (float(error), source) for task, error in errors.dropna().items()}
        return {task: best[task] for task in TASKS if task in best}

    def concerns(self, number: int) -> list[str]:
        """List the warnings about one well: an outlying held-out error, or a large bias.

        Parameters
        ----------
        number : int
            The well's index.
        """
        own, others = self.errors.iloc[number], self.errors.drop(self.errors.index[number])
        ratio, messages = (own / others.median()).where(others.count() >= 2), []
        if ratio.max() > MAX_ERROR_RATIO:
            messages.append(
                f"Its held-out error in {ratio.idxmax()} is {ratio.max():.1f} times that of your other wells: "
                "compare its calibration and its rock with theirs."
            )
        if (samples := self.held_out_samples) is not None:
            means = samples[samples["well"] == number].groupby("task")[["residual", "measured"]].mean()
            biases = -means["residual"][means["residual"].abs() > MAX_RELATIVE_BIAS * means["measured"]]
            messages += [f"Its synthetic {task} is biased by {b:+.0f} us/ft." for task, b in biases.items()]
        return messages

    @property
    def caveat(self) -> str:
        """The first sentence of `account` if it says that a synthetic log is untested, or else ""."""
        return self.account.partition(". ")[0] + "." if self.account.startswith(UNTESTED) else ""


def train(own: Sequence[Screened], on: str = "auto") -> Training:
    """Fit a synthesizer for the user's wells. A model of the open wells alone is cached.

    Parameters
    ----------
    own : sequence of Screened
        The user's wells.
    on : {"auto", "own", "open", "both"}, default="auto"
        The training wells: the user's, the real open wells, or both pooled. "auto" weights the two for each log, by
        the held-out error in the user's wells. If the open wells are unavailable, only the user's are used.

    Returns
    -------
    Training

    Examples
    --------
    >>> from utils.wells.simulated import simulate_well
    >>> well = simulate_well("A-1", top=2000, caving=0.01, seed=0, rows=300)
    >>> train([screen(well)], on="own").model.validation_["DTC"]
    'depth blocks'
    """
    if on not in CHOICES:
        raise ValueError(f"Train on one of {', '.join(CHOICES)}, not {on!r}.")
    files, preface = ([], "") if on == "own" else _fetch_open_files()
    named_logs = [(screened.well.name, screened.trusted) for screened in own] + _load_open_wells(files)
    groups, is_own = group_related_wells(named_logs), np.arange(len(named_logs)) < len(own)
    usable = np.array([_has_sonic(logs) for _, logs in named_logs], dtype=bool)
    if on in ("auto", "open") and files:  # an open copy of a user's well would leak into its held-out error
        usable &= np.where(is_own, on == "auto", ~np.isin(groups, groups[is_own]))
    selected = np.flatnonzero(usable)
    is_local, labels = is_own[selected], pd.factorize(groups[selected])[0].tolist()
    errors = pd.DataFrame(np.nan, pd.Index(get_unique_names(item.well for item in own), name="well"), TASKS)
    if not selected.size:
        return Training(None, f"{preface}No sonic logs were synthesized: {_explain_no_sonic(own)}.", errors)

    def fit_model() -> SonicSynthesizer:
        tables, local = [named_logs[index][1] for index in selected], is_local & (on == "auto")
        return SonicSynthesizer().fit(tables, labels, local=list(local), screened=True)

    try:
        if is_local.any():  # a model of a user's well is never cached
            model = fit_model()
        else:
            model = load_or_compute(([files[index - len(own)] for index in selected], labels), fit_model)
    except ValueError as reason:
        return Training(None, f"{preface}No sonic logs were synthesized. {reason}", errors)
    samples = model.held_out_samples_.assign(well=lambda table: selected[table["well"]])
    samples = samples[samples["well"] < len(own)]
    if not is_local.any():
        model = model.widen_intervals()
        tested = [index for index, item in enumerate(own) if _has_sonic(item.trusted)]
        samples = pd.concat([samples, *(_score_well(model, own[i].trusted).assign(well=i) for i in tested)])
    errors.iloc[:] = compute_well_rmse(samples, len(own)).to_numpy()
    # Depth blocks of one well do not test the model in another.
    required = {task: 1 if method == "wells" else len(own) for task, method in model.validation_.items()}
    model = model.widen_intervals([task for task in required if errors[task].count() < required[task]])
    return Training(model, _describe_training(model, is_local, own, errors, preface), errors, samples)


def best_of(trainings: Mapping[str, Training]) -> str:
    """Return the key of the training with the lowest mean held-out error, among those that predict the most logs.

    Parameters
    ----------
    trainings : mapping of str to Training
        Results of `train` for the same wells.

    Examples
    --------
    >>> best_of({"own": Training(None, "No well has a sonic log.", pd.DataFrame({"DTC": []}))})
    'own'
    """

    def rank_training(name: str) -> tuple[int, float]:
        model, errors = trainings[name].model, trainings[name].errors
        return -len(model.validation_) if model else 0, np.nan_to_num(errors.mean().mean(), nan=np.inf)

    return min(trainings, key=rank_training)


def group_related_wells(named_logs: Sequence[NamedLogs]) -> NDArray:
    """Return a label for each well, shared with its sidetracks and with copies of it under other names.

    >>> first, other = (pd.DataFrame({"DTC": start + np.arange(20.0)}) for start in (70, 90))
    >>> group_related_wells([("A-1", first), ("B-1", other), ("copy", first), ("B-1 ST2", other + 5)]).tolist()
    [0, 1, 0, 1]
    """
    if not named_logs:
        return np.array([], dtype=int)
    readings = []  # each rounded sonic reading, keyed by its depth: different wells share almost none
    for _, logs in named_logs:
        sonic, depth = logs.reindex(columns=SONIC).to_numpy(), logs.index.to_numpy(float)[:, None]
        keys = np.round(10 * sonic) + 1e5 * np.round(2 * depth)
        readings.append(np.unique(keys[np.isfinite(keys)]))
    sizes, (columns, distinct) = np.array(list(map(len, readings))), pd.factorize(np.concatenate(readings))
    rows = np.repeat(np.arange(len(sizes)), sizes)
    incidence = csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(sizes), len(distinct) + 1))
    is_copy = (incidence @ incidence.T).toarray() > 0.4 * np.minimum.outer(sizes, sizes)
    family = np.array([wells.bore_family(name).casefold() for name, _ in named_logs])
    return connected_components(is_copy | (family[:, None] == family), directed=False)[1]


def _fetch_open_files() -> tuple[list[sources.Source], str]:
    files: list[sources.Source] = []
    for role, description in OPEN_ROLES.items():
        try:
            sources.fetch_role(role)
        except sources.WellsUnavailable as reason:
            return files, f"The {description} are unavailable. {reason} "
        files += sources.select_by_role(role)
    return files, ""


def _load_open_wells(files: Sequence[sources.Source]) -> list[NamedLogs]:
    def read_and_screen() -> list[NamedLogs]:
        return [(well.name, screen(well).trusted) for well in map(wells.read, sources.fetch(files))]

    return load_or_compute(files, read_and_screen) if files else []


def _has_sonic(logs: pd.DataFrame) -> bool:
    return bool(logs.reindex(columns=SONIC).notna().any(axis=None))


def _score_well(model: SonicSynthesizer, logs: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `Training.held_out_samples` for a well that `model` was not fitted to."""
    sonic, tables = logs.reindex(columns=SONIC), []
    no_dtc = model.predict(logs.drop(columns=SONIC, errors="ignore"), screened=True)
    with_dtc = model.predict(logs, screened=True)[sonic["DTC"].notna()].reindex(logs.index)
    for task, predicted in zip(TASKS, [no_dtc, no_dtc, with_dtc], strict=True):
        measured = sonic[task[:3]]
        low, value, high = (predicted[task[:3] + end] for end in ("_low", "", "_high"))
        columns = {"measured": measured, "residual": measured - value, "covered": measured.between(low, high)}
        tables.append(pd.DataFrame({"depth": logs.index, "task": task, **columns}))
    return pd.concat(tables, ignore_index=True).dropna()


def _explain_no_sonic(own: Sequence[Screened]) -> str:
    if any(_has_sonic(screened.trusted) for screened in own):
        return "your wells have too few such readings beside other logs"
    if any(_has_sonic(screened.well.logs) for screened in own):
        return "every sonic reading in your wells was flagged as bad"
    return "none of your wells has a sonic log"


def _describe_training(
    model: SonicSynthesizer, is_local: NDArray, own: Sequence[Screened], errors: pd.DataFrame, preface: str
) -> str:
    parts = [f"{format_count(is_local.sum(), 'well')} of yours"] if is_local.any() else []
    parts += (
        [] if is_local.all() else [f"{format_count((~is_local).sum(), 'open well')} from offshore Norway"]
    )
    text = f"{preface}Trained on {' and '.join(parts)}."
    for name in set(SONIC) - set(model.validation_):
        text += f" They have too little {name} to train on, so none was synthesized."
    if untested := " or ".join(
        name for name in SONIC if name in model.validation_ and not errors[name].count()
    ):
        caveat = "so its error in your field is unknown, and its intervals are widened to suit another basin"
        text = f"{UNTESTED}{untested} ({_explain_no_sonic(own)}), {caveat}. {text}"
    if weights := [f"{1 - weight:.0%} for {name}" for name, weight in model.weights_["other wells"].items()]:
        text += f" By their held-out error, your wells have a weight of {' and '.join(weights)}."
    methods = [METHODS[key] for key in METHODS if key in model.validation_.values() and errors.count().any()]
    if methods:
        text += f" The held-out error comes from {' or, for a log that only one well has, '.join(methods)}."
    return text
