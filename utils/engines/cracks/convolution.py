"""A small convolutional network along a row of receivers, in NumPy, as scikit-learn has none.

A crack produces the same local pattern at any few neighbouring receivers, so the first two layers share their weights
across receivers. Dense layers then combine the patterns by position.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

WINDOW = 3  # a receiver and its two neighbours
SHARED_LAYERS = (32, 16)
DENSE_LAYERS = (64, 64)
LEARNING_RATE = 0.004


class ReceiverNetwork:
    """Maps float32 features, shaped (specimens, receivers, channels), to the probability of each class."""

    def __init__(self, receivers: int, channels: int, classes: int, rng: np.random.Generator) -> None:
        shared = list(pairwise([WINDOW * channels, *SHARED_LAYERS]))
        dense = list(pairwise([receivers * SHARED_LAYERS[-1], *DENSE_LAYERS, classes]))
        self.weights = [rng.normal(0, shape[0] ** -0.5, shape).astype(np.float32) for shape in shared + dense]
        # Each receiver has biases of its own, which tell the shared layers where they are.
        widths = [receivers * width for width in SHARED_LAYERS] + [*DENSE_LAYERS, classes]
        self.biases = [np.zeros(width, np.float32) for width in widths]

    def propagate(self, features: np.ndarray) -> list[np.ndarray]:
        """The input of each layer and, last, the probabilities. Each has a row for each specimen."""
        specimens, _, channels = features.shape
        padded = np.pad(features, [(0, 0), (WINDOW // 2, WINDOW // 2), (0, 0)]).reshape(specimens, -1)
        values = [
            sliding_window_view(padded, WINDOW * channels, axis=1)[:, ::channels].reshape(specimens, -1)
        ]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            # For a shared layer, this reshaping gives each receiver a row of its own.
            preactivations = (values[-1].reshape(-1, len(weights)) @ weights).reshape(specimens, -1)
            preactivations += biases
            values.append(
                softmax(preactivations, axis=1)
                if weights is self.weights[-1]
                else np.maximum(preactivations, 0, out=preactivations)
            )
        return values

    def compute_gradients(self, features: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
        """By back-propagation, return the gradient of the summed cross-entropy with respect to ``weights + biases``."""
        *inputs, probabilities = self.propagate(features)
        output_gradient = probabilities.clip(1e-12)  # denormal numbers are very slow
        output_gradient[np.arange(len(labels)), labels] -= 1
        weight_gradients, bias_gradients = [], []
        for weights, values in zip(self.weights[::-1], inputs[::-1], strict=True):
            bias_gradients.append(output_gradient.sum(axis=0))
            output_gradient = output_gradient.reshape(-1, weights.shape[1])
            weight_gradients.append(values.reshape(-1, len(weights)).T @ output_gradient)
            if values is not inputs[0]:
                output_gradient = (output_gradient @ weights.T).reshape(values.shape)
                output_gradient *= values > 0
        return weight_gradients[::-1] + bias_gradients[::-1]

    def train(self, batches: Iterable[tuple[np.ndarray, np.ndarray]], steps: int, decay: float) -> None:
        """Adam with weight decay, on ``steps`` batches. The learning rate rises briefly, then falls to zero."""
        parameters = self.weights + self.biases
        means = [np.zeros_like(parameter) for parameter in parameters]
        squares = [np.zeros_like(parameter) for parameter in parameters]
        for step, (features, labels) in enumerate(batches, start=1):
            rate = LEARNING_RATE * min(20 * step / steps, 1 - step / (steps + 1))
            gradients = self.compute_gradients(features, labels)
            for parameter, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
                gradient += 1e-12  # likewise: a dead unit's averages must not become denormal
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                parameter -= rate * mean / (np.sqrt(square) + 1e-5)
            for weights in self.weights:
                weights *= 1 - rate * decay
