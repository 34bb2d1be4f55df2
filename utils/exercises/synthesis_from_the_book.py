"""The exercises of chapter 2's *From the book*."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from utils.engines.network import compute_output
from utils.exercises.exercise import Exercise, compare


def _verify_forward_pass(forward_pass: Callable) -> None:
    rng = np.random.default_rng(0)
    for sizes in ([13, 9, 5, 2], [3, 4, 2]):
        layers = [(rng.normal(size=(m, n)), rng.normal(size=m)) for n, m in pairwise(sizes)]
        x = rng.uniform(-1, 1, sizes[0])
        expected, linear = (compute_output(layers, x[None], activation)[0] for activation in ("tanh", "none"))
        known_errors = {
            "The last layer is linear. With tanh there, no output could leave −1 to 1.": np.tanh(expected),
            "Without tanh after each hidden layer, this is only a linear model.": linear,
            "The biases are missing.": compute_output([(w, 0 * b) for w, b in layers], x[None], "tanh")[0],
        }
        advice = "Each hidden layer applies tanh to its sums, and its result is the next layer's `x`."
        compare(forward_pass(x.copy(), layers), expected, known_errors, advice)


forward_pass = Exercise(
    hint="Loop over `layers[:-1]`, replacing `x` each time. Then treat `layers[-1]` on its own, with no tanh.",
    answer="""
        def forward_pass(x, layers):
            for weights, biases in layers[:-1]:
                x = np.tanh(weights @ x + biases)
            weights, biases = layers[-1]
            return weights @ x + biases
    """,
    explanation="Apart from scaling, that is all of `predict`. The rest of a network's code is training.",
    verify=_verify_forward_pass,
)


def _verify_gradient_step(take_gradient_step: Callable) -> None:
    for w1, w2, x, y, rate in [(0.4, -1.5, 2.0, 1.0, 0.3), (-0.7, 0.8, 0.5, 2.0, 0.1)]:
        h, weights = np.tanh(w1 * x), np.array([w1, w2])
        step = rate * (w2 * h - y) * np.array([w2 * (1 - h**2) * x, h])
        known_errors = {
            "That step increases the loss. Subtract the gradient.": weights + step,
            "Multiply the gradient by the learning rate.": weights - step / rate,
            "That is the gradient. Return the updated weights.": step / rate,
            "The gradient for `w1` needs the derivative of tanh.": weights - step / [1 - h**2, 1],
            "The error passes back through `w2` to reach `w1`.": weights - step / [w2, 1],
            "The gradient for `w1` needs its input, `x`.": weights - step / [x, 1],
            "Compute both gradients before you update `w2`.": weights - step * [1 - step[1] / w2, 1],
        }
        advice = "Return `w1` and `w2`, each less the learning rate times its derivative of the loss."
        compare(take_gradient_step(w1, w2, x, y, rate), weights - step, known_errors, advice)


gradient_step = Exercise(
    hint="`w1` changes the sum `w1 * x`, which changes `h`, then the prediction, then the loss. Multiply those four "
    "derivatives.",
    answer="""
        def take_gradient_step(w1, w2, x, y, learning_rate):
            h = np.tanh(w1 * x)
            error = w2 * h - y
            gradient_w1 = error * w2 * (1 - h**2) * x
            return w1 - learning_rate * gradient_w1, w2 - learning_rate * error * h
    """,
    explanation="Both derivatives reuse `error`. Back-propagation passes such factors back through every layer, "
    "so the whole gradient costs little more than a forward pass.",
    verify=_verify_gradient_step,
)


def _verify_kmeans_step(kmeans_step: Callable) -> None:
    points = np.random.default_rng(0).normal(size=(60, 2))
    centres = points[:3] * 2
    distances = cdist(points, centres)
    nearest, manhattan = distances.argmin(axis=1), cdist(points, centres, "cityblock").argmin(axis=1)

    def aggregate(labels: NDArray, statistic: str = "mean") -> NDArray:
        return pd.DataFrame(points).groupby(labels).agg(statistic).to_numpy()

    known_errors = {
        "The centres have not moved. Return the mean of each one's points.": centres,
        "Those are the labels: half the step. Now average each cluster's points.": nearest,
        "Each point went to its farthest centre: use `argmin`.": aggregate(distances.argmax(axis=1)),
        "K-means moves a centre to the mean, not the median.": aggregate(nearest, "median"),
        "You have summed each cluster's points. Take their mean.": aggregate(nearest, "sum"),
        "Use the Euclidean distance: square the differences before adding them.": aggregate(manhattan),
        "Each centre needs a mean for every column: use `.mean(axis=0)`.": aggregate(nearest).mean(axis=1),
    }
    advice = "Assign each point to its nearest centre, then return each cluster's mean, in the same order."
    compare(kmeans_step(points.copy(), centres.copy()), aggregate(nearest), known_errors, advice)


kmeans_step = Exercise(
    hint="`np.linalg.norm(points - centre, axis=1)` is each point's distance from one centre. Make a list of "
    "those, one for each centre. `np.argmin(distances, axis=0)` then gives each point's label.",
    answer="""
        def kmeans_step(points, centres):
            distances = [np.linalg.norm(points - centre, axis=1) for centre in centres]
            nearest = np.argmin(distances, axis=0)
            return np.array([points[nearest == k].mean(axis=0) for k in range(len(centres))])
    """,
    explanation="Neither half of the step can raise the inertia, so the iteration converges. It reaches a local "
    "minimum that depends on the initial centres, which is why `n_init` tries several.",
    verify=_verify_kmeans_step,
)
