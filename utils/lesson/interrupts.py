"""Let an interrupt stop the training of a scikit-learn network."""

import warnings


def install_interrupt_filter() -> None:
    """Raise the warning with which `MLPRegressor` replaces `KeyboardInterrupt`, or a half-trained model would pass."""
    warnings.filterwarnings("error", "Training interrupted by user")
