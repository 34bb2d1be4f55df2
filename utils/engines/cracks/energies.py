"""Features of whole waves: the energy at each receiver, by time window and frequency band."""

from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from utils.engines.cracks import checks

# A crack scatters short wavelengths more than long ones, so each band carries different information.
BAND_EDGES = (0.1, 0.45, 0.75, 1.1, 1.55, 2.5)  # as multiples of the waves' mean frequency
EDGE_WIDTH = 0.05  # in the same unit; a sharp edge would smear energy along the trace
# The windows' edges go as this power, as most changes just after the first arrival.
WINDOWS, WIDENING = 5, 1.5
ONSET = 0.05  # of the greatest mean energy at a receiver
FLOOR = 5e-4  # of the mean energy; keeps near-zero energies from dominating the logarithms
BATCH_SIZE, MAX_FIT_SPECIMENS = 64, 512


class BandEnergies(TransformerMixin, BaseEstimator):
    """Turn waves (specimens, receivers, samples) into log energies (specimens, receivers, bands × windows).

    The bands and windows follow the training set, so any pulse and sampling will do. After fitting, ``frequency_``
    is the waves' mean frequency in cycles per sample, and ``edges_`` bounds each receiver's windows, in samples.
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the waves' frequency, and when they first reach each receiver."""
        waves = checks.validate_traces(X)
        checks.require_range("The number of samples in a trace", waves.shape[2], 4 * WINDOWS, np.inf)
        self.shape_ = waves.shape[1:]
        sample = waves[np.random.default_rng(0).permutation(len(waves))[:MAX_FIT_SPECIMENS]].astype(float)
        sample -= sample.mean(axis=2, keepdims=True)
        power = (np.abs(fft.rfft(sample)) ** 2).sum(axis=(0, 1))
        power = (power - np.median(power)).clip(0)  # white noise is level across the spectrum
        if not power.any():
            raise ValueError("X holds no waves: every trace is constant")
        self.frequency_ = np.average(fft.rfftfreq(waves.shape[2]), weights=power)

        energy = (sample**2).mean(axis=0)
        self.unit_ = np.sqrt(energy.mean())
        rise = energy - energy.min(axis=1, keepdims=True)
        onsets = (rise > ONSET * rise.max(axis=1, keepdims=True)).argmax(axis=1) - 0.5 / self.frequency_
        onsets = np.minimum(onsets, onsets[::-1])  # so that a mirrored specimen has mirrored features
        starts = onsets.clip(0, waves.shape[2] - 2 * WINDOWS)[:, None]
        self.edges_ = starts + (waves.shape[2] - starts) * np.linspace(0, 1, WINDOWS + 1) ** WIDENING
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The logarithm of the mean energy in each band and window of each trace."""
        check_is_fitted(self)
        waves = checks.validate_traces(X)
        if waves.shape[1:] != self.shape_:
            raise ValueError(
                f"X has (receivers, samples) of {waves.shape[1:]}, but the training set had {self.shape_}"
            )
        # So that the end does not wrap to the start.
        padded = fft.next_fast_len(waves.shape[2] * 5 // 4, real=True)
        frequencies = fft.rfftfreq(padded) / self.frequency_
        frequencies = frequencies[frequencies < BAND_EDGES[-1] + 8 * EDGE_WIDTH]
        above = [(1 + np.tanh((frequencies - edge) / (2 * EDGE_WIDTH))) / 2 for edge in BAND_EDGES]
        bands = np.array([low - high for low, high in pairwise(above)], np.float32)

        # Positive frequencies alone transform back to the envelope, and few samples describe that.
        length = fft.next_fast_len(len(frequencies))
        bounds = (np.arange(length + 1) - 0.5) * padded / length
        overlaps = np.diff(self.edges_[:, None].clip(bounds[:-1, None], bounds[1:, None]))
        # (receivers, length, windows).
        weights = (overlaps / overlaps.sum(axis=1, keepdims=True)).astype(np.float32)

        energies = np.empty((*waves.shape[:2], len(bands), WINDOWS), np.float32)
        for first in range(0, len(waves), BATCH_SIZE):
            block = (waves[first : first + BATCH_SIZE] / self.unit_).astype(np.float32)
            spectra = fft.rfft(block - block.mean(axis=2, keepdims=True), padded)[
                ..., None, : len(frequencies)
            ]
            envelopes = np.abs(fft.ifft(spectra * bands, length)) * (length / padded)
            energies[first : first + BATCH_SIZE] = 2 * envelopes**2 @ weights
        return np.log(energies + FLOOR).reshape(*waves.shape[:2], -1)
