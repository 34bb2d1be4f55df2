"""The book's neural network: a few small layers, trained by back-propagation with conjugate gradients."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import OptimizeResult, minimize
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

BLOCK_SIZE = 8192  # samples whose working arrays fit in the processor's cache


@np.errstate(over="ignore")
def compute_sigmoid(total: NDArray, out: NDArray | None = None, scale: float = 1) -> NDArray:
    """Return ``scale / (1 + exp(-scale * total))``, which is faster than `np.tanh` and SciPy's `expit`."""
    out = np.multiply(total, -scale, out=out)
    np.exp(out, out=out)
    out += 1
    return np.divide(scale, out, out=out)


# Each activation, and its derivative as a function of its output, which the forward pass has stored.
ACTIVATIONS: dict[str, tuple[Callable, Callable]] = {
    "tanh": (lambda z, out=None: np.subtract(compute_sigmoid(z, out, 2), 1, out=out), lambda a: 1 - a * a),
    "logistic": (compute_sigmoid, lambda a: a * (1 - a)),
    "relu": (lambda z, out=None: np.maximum(z, np.zeros_like(z), out=out), lambda a: a > 0),
    "none": (np.positive, lambda a: 1),
}


def initialize_parameters(sizes: Sequence[int], rng: np.random.Generator | np.random.RandomState) -> NDArray:
    """Return Glorot's random weights, which break the symmetry between neurons without saturating them."""
    blocks = [rng.uniform(-1, 1, (n + 1) * m) * np.sqrt(6 / (n + m)) for n, m in pairwise(sizes)]
    return np.concatenate(blocks)


def unpack_layers(parameters: NDArray, sizes: Sequence[int]) -> list[NDArray]:
    """Split the flat `parameters` into a view for each layer, with a row per neuron: its weights, then its bias.

    >>> [layer.shape for layer in unpack_layers(np.zeros(188), [13, 9, 5, 2])]
    [(9, 14), (5, 10), (2, 6)]
    """
    layers, start = [], 0
    for inputs, outputs in pairwise(sizes):
        layers.append(parameters[start : start + outputs * (inputs + 1)].reshape(outputs, inputs + 1))
        start += layers[-1].size
    return layers


def run_forward_pass(layers: list[NDArray], inputs: NDArray, activation: str) -> list[NDArray]:
    """Return `inputs`, then each layer's output, with one column per sample. The last layer is linear.

    `inputs` and each hidden layer's output end in a row of ones, so that the matrix product adds the biases.
    """
    outputs = [inputs]
    for layer in layers[:-1]:
        output = np.empty((len(layer) + 1, inputs.shape[1]), inputs.dtype)
        output[-1] = 1
        total = np.matmul(layer, outputs[-1], out=output[:-1])
        ACTIVATIONS[activation][0](total, out=total)
        outputs.append(output)
    return [*outputs, layers[-1] @ outputs[-1]]


def compute_output(layers: Sequence[tuple[NDArray, NDArray]], X: NDArray, activation: str) -> NDArray:
    """Return the output of a network, given each layer's weights and biases, with a row for each row of `X`."""
    return run_forward_pass([*map(np.column_stack, layers)], _stack_inputs(X), activation)[-1].T


def compute_loss_and_gradient(
    parameters: NDArray, sizes: Sequence[int], activation: str, inputs: NDArray, targets: NDArray
) -> tuple[float, NDArray]:
    """Return the mean squared error and, by back-propagation, its gradient with respect to `parameters`."""
    layers = unpack_layers(parameters.astype(inputs.dtype), sizes)
    loss, gradient = 0.0, np.zeros(len(parameters))
    layer_gradients = unpack_layers(gradient, sizes)  # views, so adding to them fills in the gradient
    for start in range(0, inputs.shape[1], BLOCK_SIZE):
        outputs = run_forward_pass(layers, inputs[:, start : start + BLOCK_SIZE], activation)
        delta = outputs.pop() - targets[:, start : start + BLOCK_SIZE]
        loss += float((delta * delta).sum(dtype=float))
        for layer, layer_gradient in zip(layers[::-1], layer_gradients[::-1], strict=True):
            layer_input = outputs.pop()
            layer_gradient += delta @ layer_input.T
            if outputs:
                delta = layer[:, :-1].T @ delta
                delta *= ACTIVATIONS[activation][1](layer_input[:-1])
    return loss / targets.size, gradient * (2 / targets.size)


class Network(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A small fully connected network with a linear output layer.

    It scales each input and target to [-1, 1] itself, by the range of the training data.

    Parameters
    ----------
    hidden_layers : sequence of int
        The number of neurons in each hidden layer. The default is the book's.
    activation : str
        ``"tanh"``, ``"logistic"``, ``"relu"`` or ``"none"``.
    max_iter : int
        The maximum number of conjugate-gradient iterations, each over all the samples.
    random_state : int, optional
        Seeds the initial weights.

    Attributes
    ----------
    layers_
        Each layer's weights and biases.
    n_parameters_, n_rows_
        The number of weights and biases, and of training samples.
    training_loss_, validation_loss_
        The mean squared error of the scaled targets after each step. The second needs ``validation``.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, size=(300, 13))
    >>> y = np.column_stack([X[:, 0] ** 2, X[:, 1] * X[:, 2]])
    >>> network = Network(random_state=0).fit(X, y)
    >>> network.n_parameters_, network.score(X, y) > 0.9
    (188, True)
    """

    def __init__(
        self,
        hidden_layers: Sequence[int] = (9, 5),
        activation: str = "tanh",
        max_iter: int = 300,
        random_state: int | None = None,
    ) -> None:
        self.hidden_layers = hidden_layers
        self.activation = activation
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        validation: tuple[ArrayLike, ArrayLike] | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> Self:
        """Fit the weights to the features `X` and targets `y`, and return the estimator.

        Parameters
        ----------
        validation : (X, y), optional
            Samples on which to record ``validation_loss_``. They do not affect the fit.
        progress : callable, optional
            Called after each iteration with the completed fraction.
        """
        self._check_parameters()
        X, y = validate_data(self, X, y, multi_output=True, y_numeric=True, dtype=float)
        self.n_rows_, self._target_shape = np.shape(y)[0], np.shape(y)[1:]
        self._input_scaler = MinMaxScaler((-1, 1)).fit(X)
        self._target_scaler = MinMaxScaler((-1, 1)).fit(_to_columns(y))
        inputs, targets = self._scale_samples(X, y)
        if validation is not None:
            validation = validate_data(self, *validation, multi_output=True, dtype=float, reset=False)
            valid_inputs, valid_targets = self._scale_samples(*validation)
        sizes = [self.n_features_in_, *self.hidden_layers, len(targets)]
        self.training_loss_: list[float] = []
        self.validation_loss_: list[float] = []

        def record_loss(intermediate_result: OptimizeResult) -> None:
            self.training_loss_.append(float(intermediate_result.fun))
            if validation is not None:
                layers = unpack_layers(intermediate_result.x.astype(np.float32), sizes)
                error = run_forward_pass(layers, valid_inputs, self.activation)[-1] - valid_targets
                self.validation_loss_.append(float(np.mean(error * error)))
            if progress:
                progress(len(self.training_loss_) / self.max_iter)

        result = minimize(
            compute_loss_and_gradient,
            initialize_parameters(sizes, check_random_state(self.random_state)),
            args=(sizes, self.activation, inputs, targets),
            method="CG",
            jac=True,
            callback=record_loss,
            options={"maxiter": self.max_iter, "gtol": 1e-7},
        )
        self.layers_ = [(layer[:, :-1], layer[:, -1:]) for layer in unpack_layers(result.x, sizes)]
        self.n_parameters_, self.n_iter_ = result.x.size, result.nit
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the predicted targets for the features `X`, in the units of `y`."""
        check_is_fitted(self)
        inputs = self._input_scaler.transform(validate_data(self, X, dtype=float, reset=False))
        scaled = compute_output(self.layers_, inputs, self.activation)
        return self._target_scaler.inverse_transform(scaled).reshape(-1, *self._target_shape)

    def _check_parameters(self) -> None:
        if self.activation not in ACTIVATIONS:
            raise ValueError(f"activation must be one of {list(ACTIVATIONS)}, not {self.activation!r}.")
        if np.ndim(self.hidden_layers) != 1:
            raise ValueError(f"hidden_layers must be a sequence such as (9, 5), got {self.hidden_layers!r}.")
        for size in self.hidden_layers:
            check_scalar(size, "hidden_layers", Integral, min_val=1)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)

    def _scale_samples(self, X: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
        # Single precision, with each neuron's samples side by side in memory, trains several times faster.
        inputs, targets = self._input_scaler.transform(X), self._target_scaler.transform(_to_columns(y))
        return _stack_inputs(inputs).astype(np.float32, order="C"), targets.T.astype(np.float32, order="C")


def _stack_inputs(X: NDArray) -> NDArray:
    return np.vstack([X.T, np.ones(len(X))])


def _to_columns(y: ArrayLike) -> NDArray:
    values = np.asarray(y, dtype=float)
    return values.reshape(len(values), -1)
