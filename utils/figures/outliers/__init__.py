"""Chapter 1's plots."""
# ruff: noqa: F401

from utils.figures.outliers.defect_plots import (
    find_uniform_interval,
    plot_defects,
    plot_outlier_types,
    plot_stuck_run,
)
from utils.figures.outliers.demo_plots import (
    plot_dbscan,
    plot_forest,
    plot_isolation_splits,
    plot_lof,
    plot_predictions,
    plot_svm,
    plot_two_lithologies,
)
from utils.figures.outliers.log_plots import (
    plot_cutoff_failures,
    plot_fences,
    plot_flag_crossplots,
    plot_flags,
    plot_scaling,
    plot_validation_sets,
    plot_washouts,
)
from utils.figures.outliers.score_plots import (
    plot_auc_by_well,
    plot_confidence_intervals,
    plot_feature_separation,
    plot_score_table,
    plot_threshold,
)
