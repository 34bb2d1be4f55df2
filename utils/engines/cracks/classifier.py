"""A small convolutional network with mirror augmentation, and its features of travel times."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from utils.engines.cracks.convolution import ReceiverNetwork
from utils.engines.cracks.specimen import APERTURE, CRACK_VELOCITY, ROCK_VELOCITY

CROSSING_DELAY = 1000 * APERTURE * (1 / CRACK_VELOCITY - 1 / ROCK_VELOCITY)  # µs
BATCH_SIZE = 1024
MIN_CLASS_SIZE = 10  # to look for a symmetry
SIGNIFICANCE_LEVEL = 0.01  # the probability of rejecting a true symmetry


class ReceiverClassifier(ClassifierMixin, BaseEstimator):
    """Classify specimens from a few features of each receiver, shaped (specimens, receivers, features).

    Neighbouring receivers must be adjacent along the second axis. The number of epochs and the weight decay
    follow from the number of specimens.

    With ``mirror`` it trains on mirrored copies as well, if the training set shows that this is valid. After
    fitting, ``partners_`` has the position of each class's mirror image in ``classes_``, or is None if no copies
    were used.
    """

    _validation_options: ClassVar[dict[str, Any]] = {"dtype": np.float32, "allow_nd": True}

    def __init__(self, mirror: bool = True, random_state: int | None = 0) -> None:
        self.mirror = mirror
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the specimens' measurements and their labels."""
        values, names = validate_data(self, X, y, **self._validation_options)
        check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        summary = values.reshape(*values.shape[:2], -1).mean(axis=2, dtype=float)
        self.partners_ = find_mirror_classes(summary, labels) if self.mirror else None
        if self.partners_ is not None:
            values = np.vstack([values, values[:, ::-1]])
            labels = np.append(labels, self.partners_[labels])
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self._calibrate(values)
        sample = self._extract_features(values[rng.permutation(len(values))[:20_000]])
        self.mean_, self.scale_ = sample.mean(axis=0), sample.std(axis=(0, 1)) + 1e-3

        # More specimens need fewer epochs, larger batches and less weight decay.
        rows = len(values)
        epoch_count, batches_per_epoch = (
            math.ceil(150 / rows**0.25),
            math.ceil(rows / min(2 * rows**0.5, 256)),
        )

        def generate_batches() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for _ in range(epoch_count):
                for batch in np.array_split(rng.permutation(rows), batches_per_epoch):
                    yield self._standardize_features(values[batch]), labels[batch]

        self.network_ = ReceiverNetwork(sample.shape[1], sample.shape[2], len(self.classes_), rng)
        self.network_.train(generate_batches(), epoch_count * batches_per_epoch, decay=50 / rows**0.5)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each class in ``classes_``, averaged with the mirror image's where that is valid."""
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, **self._validation_options)
        probabilities = self._predict_batches(values)
        if self.partners_ is not None:
            probabilities += self._predict_batches(values[:, ::-1])[:, self.partners_]
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each specimen."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _predict_batches(self, values: np.ndarray) -> np.ndarray:
        blocks = np.split(values, range(BATCH_SIZE, len(values), BATCH_SIZE))
        return np.vstack(
            [self.network_.propagate(self._standardize_features(block))[-1] for block in blocks], dtype=float
        )

    def _standardize_features(self, values: np.ndarray) -> np.ndarray:
        return (self._extract_features(values) - self.mean_) / self.scale_

    def _calibrate(self, values: np.ndarray) -> None:
        """Learn whatever `_extract_features` needs."""

    def _extract_features(self, values: np.ndarray) -> np.ndarray:
        return values


class ArrivalClassifier(ReceiverClassifier):
    """A `ReceiverClassifier` of first-arrival times in µs, shaped (specimens, receivers).

    After fitting, ``intact_`` is the earliest time seen at each receiver, which stands for intact rock.
    """

    _validation_options: ClassVar[dict[str, Any]] = {"dtype": np.float64}

    def _calibrate(self, values: np.ndarray) -> None:
        self.intact_ = values.min(axis=0)

    def _extract_features(self, values: np.ndarray) -> np.ndarray:
        return _extract_features(values - self.intact_)


def _extract_features(delays: np.ndarray) -> np.ndarray:
    """Return five features of each delay, shaped (specimens, receivers, 5). All of them magnify small values."""
    delays = delays.astype(np.float32)
    steps = np.diff(delays, prepend=delays[:, :1], append=delays[:, -1:])
    # So that rounding does not leave a whole number just short.
    crossings = delays.clip(0) / CROSSING_DELAY + 1e-5
    channels = [
        _take_signed_root(delays),  # a detour's delay grows as the square of its width
        np.arcsinh(delays / 0.006),  # like a logarithm, but safe at and below zero
        _take_signed_root(steps[:, :-1]),
        np.arcsinh(np.diff(steps) / 0.02),  # a kink, where neighbours receive the wave from different tips
        np.log(crossings - np.floor(crossings) + 0.004),  # the detour that is left after whole crossings
    ]
    return np.stack(channels, axis=-1)


def _take_signed_root(values: np.ndarray) -> np.ndarray:
    return np.copysign(np.sqrt(np.abs(values)), values)


def find_mirror_classes(X: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """For each label 0, 1, 2..., the class that it looks like with its receivers in reverse order.

    Two classes look alike if no t-test tells their patterns of delay apart. Unless every class looks like exactly
    one, the answer is None: the sensors or the classes are not symmetric, or the specimens are too few to be sure.
    """
    counts = np.bincount(y)
    if counts.min() < MIN_CLASS_SIZE:
        return None
    earliest = X.min(axis=0)
    delays = np.sqrt(X - np.minimum(earliest, earliest[::-1]))
    # Cosine modes gather a difference that is spread thinly over many receivers. Their sizes measure scatter.
    modes = fft.dct(delays, norm="ortho")
    patterns = np.hstack([modes, np.abs(modes)])
    flip = np.append((-1) ** np.arange(X.shape[1]), np.ones(X.shape[1]))  # reversal negates the odd modes
    classes = range(len(counts))
    means = np.array([patterns[y == label].mean(axis=0) for label in classes])
    variances = np.array([patterns[y == label].var(axis=0, ddof=1) for label in classes]) / counts[:, None]
    limit = stats.t.isf(SIGNIFICANCE_LEVEL / 2 / means.size, counts.min() - 1)
    partners = []
    for label in classes:
        errors = np.sqrt(variances[label] + variances)
        errors[label] *= np.sqrt(2)  # a class and its own image are the same specimens, not two samples
        is_match = (np.abs(flip * means[label] - means) <= limit * errors + 1e-9).all(axis=1)
        if is_match.sum() != 1:
            return None
        partners.append(is_match.argmax())
    return np.array(partners)
