"""Process a user's own wells, from files to flagged logs, synthetic sonic logs and moduli.

`process_files` runs every step: `read_files`, `train` and `write_results`, which calls `synthesize` for each well.
"""

# The imports are lazy so that the `workbook` command starts quickly.
# ruff: noqa: F401
lazy from utils.workflow.batch import process_files, write_results
lazy from utils.workflow.intake import read_files
lazy from utils.workflow.notebook import get_example_files, resolve_paths, select_complete_interval
lazy from utils.workflow.plots import (
    plot_coverage,
    plot_errors,
    plot_levels,
    plot_logs,
    plot_moduli,
    plot_sensitivity,
)
lazy from utils.workflow.results import concerns, synthesize
lazy from utils.workflow.training import best_of, train
lazy from utils.workflow.zones import summarize_zones
