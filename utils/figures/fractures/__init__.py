"""Chapter 3's plots: specimens, delays, waveforms and classifier scores."""

# ruff: noqa: F401
from utils.figures.fractures.delays import (
    format_receiver_axis,
    plot_anisotropy,
    plot_class_means,
    plot_group_importance,
    plot_rays_and_delays,
)
from utils.figures.fractures.experiments import (
    plot_design,
    plot_detour,
    plot_direction_estimates,
    plot_histograms,
    plot_learning_curves,
    plot_mirrored_specimen,
    plot_velocity_shift,
)
from utils.figures.fractures.movie import render_wave_movie
from utils.figures.fractures.recordings import (
    plot_delay_by_wavelength,
    plot_energies,
    plot_picks,
    plot_ray_and_picked_delays,
    plot_snapshot,
    plot_snapshot_and_traces,
    plot_traces_and_accuracies,
)
from utils.figures.fractures.scores import (
    draw_confusion_matrix,
    plot_classifier_comparison,
    plot_decision_regions,
    plot_delays_and_accuracies,
    plot_grid_scores,
    plot_probabilities,
    plot_validation_curve,
    plot_voting,
)
from utils.figures.fractures.specimens import (
    draw_specimen,
    plot_marching_grid,
    plot_rays,
    plot_rose_diagrams,
    plot_specimen,
)
