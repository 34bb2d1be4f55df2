"""Synthetic DTC and DTS with prediction intervals, spliced logs and dynamic moduli."""

import copy
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import partial
from numbers import Real
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from utils.engines.sonic.cascade import TASKS, Cascade
from utils.engines.sonic.features import POINT, TVD, Augmenter, Samples, compute_features
from utils.engines.sonic.postprocessing import postprocess
from utils.engines.sonic.preprocessing import build_training_samples, clean_logs, select_possible_sonic
from utils.engines.sonic.slowness_model import NO_FOLD
from utils.engines.sonic.splicing import compute_moduli, splice_logs
from utils.wells.curves import SONIC
from utils.wells.rock_physics import MIN_VP_VS

TVD_MARGIN_M = 1000.0  # a TVD this far outside the training range is ignored: its sign may be wrong
LOCAL_DRIFT_FACTOR = 0.6  # tools differ less within one field
OTHER_BASIN_SCALE = 1.3  # of the intervals, where no local well has tested the model
MEMBERS = ["other wells", "local wells", "local trees"]


class SonicSynthesizer(BaseEstimator):
    """Predict DTC and DTS from whichever of GR, RHOB, NPHI, resistivity and TVD a well has.

    Where DTC was measured, DTS is predicted from it too. Neither log is an input to its own prediction.
    Every method takes a well's logs, such as ``well.logs``: a DataFrame of standard curves in standard units, indexed
    by depth in metres. Readings that `flag_bad_data` flags are treated as missing.

    Parameters
    ----------
    drift : float, default=1.0
        The scale of the calibration differences between wells. 1 suits a basin, and less one field and contractor.
    random_state : int, default=0
        The seed. The same wells and seed give the same model.

    Attributes
    ----------
    held_out_error_ : DataFrame
        Cross-validated RMSE in us/ft, by training well index and task: DTC, DTS and DTS from DTC.
    held_out_samples_ : DataFrame
        For each ``well``, ``depth`` and ``task``: the ``measured`` value, ``residual`` (us/ft) and ``covered``.
    validation_ : dict
        What was held out for each task: ``"wells"`` or, with only one, ``"depth blocks"``.
    correlation_ : float
        The correlation between the held-out errors of DTC and DTS.
    weights_ : DataFrame
        For each log that was adapted to `local` wells, the weights of the three predictions that it averages.

    Examples
    --------
    >>> from utils.wells.simulated import simulate_well
    >>> first, second = (simulate_well("A", top=2000, caving=0, seed=seed, rows=300).logs for seed in (0, 1))
    >>> model = SonicSynthesizer().fit([first])
    >>> list(model.predict(second))
    ['DTC', 'DTS', 'DTC_low', 'DTC_high', 'DTS_low', 'DTS_high', 'expected_error', 'familiar', 'withheld']
    >>> model.moduli(second.drop(columns="DTS"))[["DTC_source", "DTS_source"]].iloc[150].tolist()
    ['measured', 'synthetic']
    """

    def __init__(self, drift: float = 1.0, random_state: int = 0) -> None:
        self.drift = drift
        self.random_state = random_state

    @threadpool_limits.wrap(limits=1)  # the models are too small to gain from threads
    def fit(
        self,
        wells: Iterable[pd.DataFrame],
        groups: Sequence[Hashable] | None = None,
        *,
        local: Sequence[bool] | None = None,
        screened: bool = False,
    ) -> Self:
        """Fit to the logs of one or more wells, and return the model. A log that none has is predicted as NaN.

        Parameters
        ----------
        wells : iterable of DataFrame
            Each well's logs.
        groups : sequence, optional
            A label for each well. Wells with the same label, such as sidetracks, are held out together.
        local : sequence of bool, optional
            Which wells are from the field to be predicted. Their held-out error sets how much the others count.
        screened : bool, default=False
            Whether flagged readings are already NaN, so that flagging can be skipped.
        """
        check_scalar(self.drift, "drift", Real, min_val=0, max_val=100)
        wells = [wells] if isinstance(wells, pd.DataFrame) else wells
        tables = [clean_logs(logs, screened)[0] for logs in wells]
        if not tables:
            raise ValueError("There are no wells to fit to.")
        for name, labels in [("group", groups), ("local", local)]:
            if labels is not None and len(labels) != len(tables):
                raise ValueError(f"There are {len(tables)} wells but {len(labels)} {name} labels.")
        domains = np.where(np.zeros(len(tables)) if local is None else local, 1, -1)
        samples, sonic = build_training_samples(tables, domains)
        group = samples.well if groups is None else pd.Series(list(groups)).factorize()[0][samples.well]
        drift = self.drift * (LOCAL_DRIFT_FACTOR if len(set(domains)) == 2 else 1)
        self.cascade_ = Cascade(samples, np.log(sonic), group, Augmenter(self.random_state, drift))
        tvd = samples.features[:, TVD, POINT]
        self._tvd_range = np.fmin.reduce(tvd) - TVD_MARGIN_M, np.fmax.reduce(tvd) + TVD_MARGIN_M
        self.interval_scales_ = dict.fromkeys(TASKS, 1.0)
        models = self.cascade_.models
        weights = {name: model.member_weights[NO_FOLD] for name, model in models.items() if model.is_adapted}
        self.weights_ = pd.DataFrame(weights, MEMBERS).T

        samples, sonic = samples.take(self.cascade_.calibration_rows), sonic[self.cascade_.calibration_rows]
        self.validation_, scores, parts = {}, pd.DataFrame(np.nan, range(len(sonic)), TASKS), []
        for task, intervals in self.cascade_.intervals.items():
            self.validation_[task] = "wells" if models[task[:3]].by_well else "depth blocks"
            scores[task], measured = intervals.scores.clip(-4, 4), sonic[:, SONIC.index(task[:3])]
            residual = -measured * np.expm1(-intervals.residuals)
            part = pd.DataFrame({"well": samples.well, "depth": samples.depth, "task": task})
            parts.append(part.assign(measured=measured, residual=residual, covered=intervals.covered))
        self.held_out_samples_ = pd.concat(parts).dropna()
        self.held_out_error_ = compute_well_rmse(self.held_out_samples_, len(tables))
        self.correlation_ = float(np.nan_to_num(scores.corr().iloc[0, 1]).clip(-0.99, 0.99))
        return self

    def widen_intervals(self, tasks: Collection[str] = TASKS) -> Self:
        """Return a copy for another basin, with the intervals of `tasks` as wide as the errors seen in one."""
        model = copy.copy(self)
        model.interval_scales_ = self.interval_scales_ | dict.fromkeys(tasks, OTHER_BASIN_SCALE)
        return model

    @threadpool_limits.wrap(limits=1)
    def predict(self, logs: pd.DataFrame, *, screened: bool = False) -> pd.DataFrame:
        """Predict both sonic logs, on the index of `logs`; NaN where there are too few inputs.

        Parameters
        ----------
        logs : DataFrame
            One well's logs. `screened` is as for `fit`.

        Returns
        -------
        DataFrame
            ``DTC`` and ``DTS`` in us/ft, with their 90% bounds ``DTC_low`` to ``DTS_high``; ``expected_error``, their
            mean relative error; ``familiar``, false where the inputs are unlike the training wells'; and
            ``withheld``, true where a log is NaN because the inputs are too unfamiliar, ambiguous or contradictory.
        """
        synthetic, _, order = self._synthesize(*clean_logs(logs, screened))
        return synthetic.iloc[np.argsort(order)]

    def splice(self, logs: pd.DataFrame) -> pd.DataFrame:
        """Return the measured sonic logs, with each gap filled by the synthetic log tied to the measurements nearby.

        The columns are ``DTC`` and ``DTS`` in us/ft, each with 90% bounds ``_low`` and ``_high``, and with
        ``_source``: "measured", "synthetic" or "".
        """
        return self.moduli(logs).filter(regex="^DT[CS](_low|_high|_source)?$")

    def moduli(self, logs: pd.DataFrame) -> pd.DataFrame:
        """Compute dynamic moduli from the spliced sonic logs.

        Parameters
        ----------
        logs : DataFrame
            One well's logs.

        Returns
        -------
        DataFrame
            The columns of `splice`; ``YOUNG``, ``SHEAR``, ``BULK`` (GPa), ``POISSON`` and ``VPVS``, each with 90%
            bounds ``_low`` and ``_high``, which take measurements as exact; and ``DTC_refuted``, true where a
            measured log shows the DTC of `predict` to be far too slow.
        """
        return self.predict_with_moduli(logs)[1]

    @threadpool_limits.wrap(limits=1)
    def predict_with_moduli(
        self, logs: pd.DataFrame, *, screened: bool = False, bad_hole: pd.DataFrame | None = None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Compute the results of `predict` and `moduli` in one pass.

        Parameters
        ----------
        logs : DataFrame
            One well's logs. `screened` is as for `fit`.
        bad_hole : DataFrame, optional
            With `screened`, the RHOB and NPHI that were masked for bad hole. They can only withhold a prediction.

        Returns
        -------
        synthetic, moduli : DataFrame
        """
        logs, masked = clean_logs(logs, screened)
        synthetic, samples, order = self._synthesize(logs, bad_hole if screened else masked)
        logs = logs.assign(**select_possible_sonic(logs)).iloc[order]
        covariances = dict.fromkeys(SONIC, np.empty(0))
        for task, intervals in self.cascade_.intervals.items():
            # The extra error in another basin is mostly an offset, so it adds to the longest-range component.
            covariances[task[:3]] = intervals.covariance.copy()
            covariances[task[:3]][-1] += self.interval_scales_[task] ** 2 - 1
        predict_shear = partial(self.cascade_.predict_shear, samples)
        table = splice_logs(logs, synthetic, covariances, self.correlation_, predict_shear)
        table = pd.concat([table, compute_moduli(table, logs["RHOB"].to_numpy(), self.correlation_)], axis=1)
        table["DTC_refuted"] = np.fmin(logs["DTS"], synthetic["DTS"]) < MIN_VP_VS * synthetic["DTC"]
        return synthetic.iloc[np.argsort(order)], table.iloc[np.argsort(order)]

    def _synthesize(
        self, logs: pd.DataFrame, bad_hole: pd.DataFrame | None
    ) -> tuple[pd.DataFrame, Samples, NDArray]:
        """Return the table of `predict` and its samples, both sorted by depth, and the order that sorts `logs`."""
        check_is_fitted(self)
        depth = logs.index.to_numpy(dtype=float)
        order = np.argsort(depth, kind="stable")
        logs = logs.assign(TVD=logs["TVD"].where(logs["TVD"].between(*self._tvd_range)))
        samples = Samples(compute_features(logs.iloc[order]), depth[order], np.zeros(len(logs)))
        dtc_ceiling = np.full(len(logs), np.nan)
        if bad_hole is not None and bad_hole.notna().any(axis=None) and "DTC" in self.cascade_.models:
            restored = logs.assign(**logs[bad_hole.columns].where(bad_hole.isna(), bad_hole), DTC=np.nan)
            inputs = samples._replace(features=compute_features(restored.iloc[order]))
            inputs = inputs.drop_rows(bad_hole.isna().all(axis=1).to_numpy()[order])
            dtc_ceiling = self.cascade_.models["DTC"].predict(inputs)[0]
        synthetic = postprocess(samples, *self.cascade_.estimate(samples, self.interval_scales_), dtc_ceiling)
        return synthetic.set_axis(logs.index[order]), samples, order


def compute_well_rmse(samples: pd.DataFrame, well_count: int) -> pd.DataFrame:
    """Return the RMSE by well and task, from a table like `SonicSynthesizer.held_out_samples_`."""
    mean_squares = samples.assign(square=samples["residual"] ** 2).pivot_table("square", "well", "task")
    return mean_squares.reindex(range(well_count), columns=TASKS).rename_axis(columns=None) ** 0.5
