"""Chapter 2's figures."""

from utils.figures.synthesis.cluster_plots import (
    get_cluster_colors,
    plot_clusters,
    plot_error_calibration,
    plot_label_correlation,
    plot_pca,
    plot_separations,
)
from utils.figures.synthesis.model_plots import (
    label_partial_dependence,
    plot_activations,
    plot_bias_variance,
    plot_boosting_curves,
    plot_boosting_stages,
    plot_coefficients,
    plot_hinges,
    plot_loss_curves,
    plot_mars_response,
    plot_model_validation,
    plot_network,
    plot_validation_curve,
)
from utils.figures.synthesis.plots import (
    plot_elastic_tracks,
    plot_example_logs,
    plot_model_comparison,
    plot_model_tracks,
    plot_mud_windows,
    plot_property_errors,
    plot_relation,
    plot_split,
)

__all__ = [
    "get_cluster_colors", "label_partial_dependence", "plot_activations", "plot_bias_variance",
    "plot_boosting_curves", "plot_boosting_stages", "plot_clusters", "plot_coefficients",
    "plot_elastic_tracks", "plot_error_calibration", "plot_example_logs", "plot_hinges",
    "plot_label_correlation", "plot_loss_curves", "plot_mars_response", "plot_model_comparison",
    "plot_model_tracks", "plot_model_validation", "plot_mud_windows", "plot_network", "plot_pca",
    "plot_property_errors", "plot_relation", "plot_separations", "plot_split", "plot_validation_curve",
]  # fmt: skip
