"""The regressor chain: DTC from the other logs, then DTS from the measured DTC or else the synthetic one."""

import numpy as np
from numpy.typing import NDArray

from utils.engines.sonic import features as ft
from utils.engines.sonic import lithology
from utils.engines.sonic.features import DTC, NPHI, POINT, RHOB, TVD, Augmenter, Samples, is_present
from utils.engines.sonic.intervals import Estimate, IntervalModel, Prediction
from utils.engines.sonic.preprocessing import MAX_SPACING_M
from utils.engines.sonic.slowness_model import MIN_ROWS, SlownessModel, has_enough_curves
from utils.engines.sonic.synthetic_samples import generate_samples

# Minimum half-widths in gas, carbonate and coal, which too few wells have for held-out errors to calibrate.
MIN_WIDTHS = {"DTC": (0.18, 0.13, 0.24), "DTS": (0.21, 0.16, 0.27), "DTS from DTC": (0.13, 0.1, 0.2)}
TASKS = list(MIN_WIDTHS)
MIN_NON_EVAPORITE_ROWS = 500
MAX_CALIBRATION_ROWS = 15_000
BLOCK_M = 50
TYPICAL_TVD_M = 2500.0
INSUFFICIENT_DATA = (
    f"Too little training data: the wells need at least {MIN_ROWS} depths with a valid DTC or DTS "
    "(in us/ft) and two of GR, RHOB, NPHI and a resistivity."
)


class Cascade:
    """The two slowness models, and an interval model for each of `TASKS` that has enough data.

    `sonic` holds ln(DTC) and ln(DTS) with shape (depths, 2), and NaN where they are excluded from training.
    """

    def __init__(self, samples: Samples, sonic: NDArray, groups: NDArray, augmenter: Augmenter) -> None:
        self.models: dict[str, SlownessModel] = {}
        synthetic, inputs = generate_samples(samples.features, augmenter.rng), samples.drop_curve(DTC)
        # Wells with a shear log had newer tools, so the others have less weight.
        weight = np.where(np.isin(samples.well, samples.well[np.isfinite(sonic[:, 1])]), 1, 1 / 3)
        extras = {"DTC": synthetic._replace(target=synthetic.features[:, DTC, POINT]), "DTS": synthetic}
        for (name, extra), target in zip(extras.items(), sonic.T, strict=True):
            if "DTC" in self.models:
                inputs = inputs.drop_rows(np.isfinite(sonic[:, 0]))
                inputs = samples.fill_dtc(self.models["DTC"].predict(inputs, np.arange(len(sonic)))[0])
                target = np.where(is_present(inputs.features)[:, DTC], target, np.nan)
            target = np.where(has_enough_curves(inputs.features), target, np.nan)
            if np.isfinite(target).sum() >= MIN_ROWS:
                self.models[name] = SlownessModel(inputs, target, weight, groups, extra, augmenter)
        if not self.models:
            raise ValueError(INSUFFICIENT_DATA)

        block = np.cumsum(np.diff(samples.depth // BLOCK_M, prepend=0) != 0)
        is_local = samples.features[:, ft.DOMAIN, POINT] > 0
        self.has_tvd = is_present(samples.features)[is_local | ~is_local.any(), TVD].mean() > 0.5
        # Beside local wells, the others only shape the intervals, so a sample of their blocks is enough.
        stride = 1 + is_local.any() * (~is_local).sum() // MAX_CALIBRATION_ROWS
        self.calibration_rows = rows = np.flatnonzero(is_local | (block // 3 % stride == 0))
        samples, sonic = samples.take(rows), sonic[rows]
        # Residuals are also collected with curve dropout, by block, so that missing curves widen the intervals.
        dropout = augmenter.sample_dropout(block.max() + 1, fraction=1)[block[rows]]
        complete = self.predict(samples, rows)
        partial = self.predict(samples._replace(features=ft.mask_curves(samples.features, dropout)), rows)
        # Post-processing overrides evaporites, so their residuals must not calibrate other rock.
        is_evaporite = lithology.detect_evaporites(samples).possible
        if (~is_evaporite).sum() >= MIN_NON_EVAPORITE_ROWS:
            sonic = np.where(is_evaporite[:, None], np.nan, sonic)
        self.intervals: dict[str, IntervalModel] = {}
        for task, target in zip(TASKS, sonic.T[[0, 1, 1]], strict=True):
            if task in complete and np.isfinite(target - complete[task].value).sum() >= MIN_ROWS:
                predictions, model = [complete[task], partial[task]], self.models[task[:3]]
                self.intervals[task] = IntervalModel(
                    predictions, target, model.folds[rows], model.is_local[rows], MIN_WIDTHS[task]
                )
        if not self.intervals:
            raise ValueError(INSUFFICIENT_DATA)

    def predict(self, samples: Samples, held_out: NDArray | None = None) -> dict[str, Prediction]:
        """Return a prediction for each task. `held_out` is as for `SlownessModel.predict`."""
        (name, first), no_dtc = next(iter(self.models.items())), samples.drop_curve(DTC)
        value, networks = first.predict(no_dtc, held_out)
        # A prediction that depends strongly on one curve indicates unusual rock or a bad reading.
        disagreements = [2 * (value - networks)]
        for curve in (NPHI, RHOB, TVD):
            inputs = no_dtc.drop_curve(curve).drop_rows(~is_present(samples.features)[:, curve])
            disagreements.append(first.predict(inputs, held_out, use_trees=False)[0] - networks)
        novelty = first.score_novelty(no_dtc, held_out)
        predictions = {name: Prediction(no_dtc, value, novelty, disagreements)}
        if len(self.models) == 2:
            shear = self.models["DTS"]
            novelty = shear.score_novelty(samples, held_out)
            from_synthetic = shear.predict(samples.with_dtc(value), held_out)[0]
            predictions["DTS"] = Prediction(no_dtc, from_synthetic, novelty, disagreements)
            from_measured, networks = shear.predict(samples, held_out)
            disagreements = [2 * (from_measured - networks), from_synthetic - from_measured]
            predictions["DTS from DTC"] = Prediction(samples, from_measured, novelty, disagreements)
        return predictions

    def predict_shear(self, samples: Samples, log_dtc: NDArray) -> NDArray:
        """Return ln(DTS) from `log_dtc` where `samples` lack DTC, and NaN elsewhere and in evaporites."""
        if "DTS from DTC" not in self.intervals:
            return np.full(len(log_dtc), np.nan)
        skipped = is_present(samples.features)[:, DTC] | lithology.detect_evaporites(samples).detected
        return self.models["DTS"].predict(self._impute_tvd(samples.with_dtc(log_dtc)).drop_rows(skipped))[0]

    def _impute_tvd(self, samples: Samples) -> Samples:
        # Without porosity logs, compaction is the main predictor. Measured depth stands in for a missing TVD, shrunk
        # halfway to a typical one because the hole may be deviated. The interval stays that of a missing TVD.
        features, rows = (
            samples.features.copy(),
            ~is_present(samples.features)[:, [RHOB, NPHI, TVD]].any(axis=1),
        )
        features[rows & self.has_tvd, TVD] = (samples.depth[rows & self.has_tvd, None] + TYPICAL_TVD_M) / 2
        return samples._replace(features=features)

    def estimate(self, samples: Samples, scales: dict[str, float]) -> tuple[Estimate, Estimate]:
        """Return the estimates of DTC and DTS for one well, with each task's errors multiplied by its scale."""
        # The error features are averages over metres, so the training samples' spacing is enough for them.
        keys = np.column_stack([samples.depth // MAX_SPACING_M, is_present(samples.features)[:, : DTC + 1]])
        starts = np.count_nonzero(np.diff(keys, axis=0, prepend=np.nan), axis=1) > 0
        predictions = self.predict(samples.take(starts))
        dtc, dts, from_dtc = fields = np.full((len(TASKS), len(Estimate._fields), len(starts)), np.nan)
        for task, model in self.intervals.items():
            if np.isfinite(predictions[task].value).any():
                fields[TASKS.index(task)] = model.estimate(predictions[task])[:, np.cumsum(starts) - 1]
                fields[TASKS.index(task), 1:3] *= scales[task]
        dts[:] = np.where(np.isnan(from_dtc), dts, from_dtc)
        samples = self._impute_tvd(samples)
        inputs = samples.drop_curve(DTC)
        if "DTC" in self.intervals:
            dtc[0] = self.models["DTC"].predict(inputs)[0]
            inputs = (samples if "DTS from DTC" in self.intervals else inputs).fill_dtc(dtc[0])
        if "DTS" in self.models:
            dts[0] = np.where(np.isnan(dts[0]), np.nan, self.models["DTS"].predict(inputs)[0])
        return Estimate(*dtc), Estimate(*dts)
