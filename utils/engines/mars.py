"""Multivariate adaptive regression splines (Friedman, 1991): hinges, grown greedily and then pruned."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csc_array
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

TOLERANCE = 1e-9
MIN_SAMPLES_PER_HINGE = 8  # a hinge supported by fewer samples fits their noise


class Hinge(NamedTuple):
    """``max(0, x - knot)`` if ``sign`` is 1, and its mirror image ``max(0, knot - x)`` if it is -1."""

    column: int
    knot: float
    sign: int


Term = tuple[Hinge, ...]  # A product of hinges. The empty product is the constant.


def evaluate_term(term: Term, X: NDArray) -> NDArray:
    """Return the value of `term` for each sample of `X`.

    >>> evaluate_term((Hinge(column=0, knot=2.0, sign=1),), np.array([[1.0], [5.0]])).tolist()
    [0.0, 3.0]
    """
    values = np.ones(len(X))
    for column, knot, sign in term:
        values *= np.maximum(sign * (X[:, column] - knot), 0)
    return values


class MARS(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Multivariate adaptive regression splines: piecewise-linear regression. All targets share one set of terms.

    Parameters
    ----------
    max_terms : int
        The maximum number of terms, the intercept included. The book's model has 21.
    max_degree : int
        The maximum number of hinges in a term: 1 gives an additive model, 2 allows pairwise interactions.
    penalty : float
        The cost of each knot in generalised cross-validation (GCV), in effective parameters.
    prune : bool
        Whether to keep only the subset of terms with the lowest GCV.
    n_knots : int
        The number of evenly spaced quantiles of each feature that are candidate knots.

    Attributes
    ----------
    terms_, coef_
        The terms that were kept, and their coefficients (targets x terms).
    n_grown_
        The number of terms before pruning.

    Examples
    --------
    >>> X = np.arange(100.0).reshape(-1, 1)
    >>> MARS(n_knots=50).fit(X, 3 + 2 * np.maximum(X[:, 0] - 40, 0)).term_names(["GR"])
    ['1', 'max(0, GR - 40)']
    """

    def __init__(
        self,
        max_terms: int = 21,
        max_degree: int = 1,
        penalty: float = 3.0,
        prune: bool = True,
        n_knots: int = 64,
    ) -> None:
        self.max_terms = max_terms
        self.max_degree = max_degree
        self.penalty = penalty
        self.prune = prune
        self.n_knots = n_knots

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select terms for the features `X`, fit them to `y` by least squares, and return the estimator."""
        for name in ("max_terms", "max_degree", "n_knots"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.penalty, "penalty", Real, min_val=0)
        inputs, measured = validate_data(
            self, X, y, multi_output=True, y_numeric=True, dtype=float, order="F"
        )
        self._target_shape = measured.shape[1:]
        targets = np.ascontiguousarray(measured.reshape(len(inputs), -1).T, dtype=float)
        # Standardising weights the targets equally in the choice of knots.
        mean, scale = targets.mean(axis=1, keepdims=True), targets.std(axis=1, keepdims=True)
        scale[scale == 0] = 1
        targets = (targets - mean) / scale

        terms, triangle, explained = self._run_forward_pass(inputs, targets)
        unexplained = max(np.sum(targets**2) - np.sum(explained**2), TOLERANCE * targets.size)
        kept = self._prune_terms(triangle, explained, unexplained, len(inputs))
        self.n_grown_, self.terms_ = len(terms), [terms[index] for index in kept]
        self.coef_ = _solve_least_squares(triangle[:, kept], explained)[0].T * scale
        self.coef_[:, :1] += mean
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the predicted targets for the features `X`. Each hinge extrapolates linearly."""
        check_is_fitted(self)
        inputs = validate_data(self, X, dtype=float, order="F", reset=False)
        basis = np.array([evaluate_term(term, inputs) for term in self.terms_])
        return (self.coef_ @ basis).T.reshape(-1, *self._target_shape)

    def term_names(self, input_names: ArrayLike) -> list[str]:
        """Return each term as a formula in `input_names`, the names of the features."""
        names = np.asarray(input_names)

        def format_hinge(column: int, knot: float, sign: int) -> str:
            inside = f"{names[column]} - {knot:.3g}" if sign > 0 else f"{knot:.3g} - {names[column]}"
            return f"max(0, {inside.replace('- -', '+ ')})"

        return [" * ".join(format_hinge(*hinge) for hinge in term) or "1" for term in self.terms_]

    def _run_forward_pass(self, X: NDArray, targets: NDArray) -> tuple[list[Term], NDArray, NDArray]:
        """Greedily add the mirrored pair of hinges that most reduces the squared error.

        The terms' values are kept as ``basis.T @ triangle`` with ``basis`` orthonormal, to avoid refitting.
        """
        capacity = min(self.max_terms, len(X))
        search = KnotSearch(X, targets, self.n_knots)
        basis, triangle = np.empty((capacity, len(X))), np.zeros((capacity, capacity))
        terms: list[Term] = []
        parents: list[Term] = []
        candidates: list[Term] = [()]
        while candidates:
            before = len(terms)
            for term in candidates:
                count, values = len(terms), evaluate_term(term, X)
                projection = basis[:count] @ values
                orthogonal = values - projection @ basis[:count]
                if count == capacity or orthogonal @ orthogonal <= TOLERANCE * (values @ values):
                    continue
                triangle[:count, count], triangle[count, count] = projection, np.linalg.norm(orthogonal)
                basis[count] = orthogonal / triangle[count, count]
                terms.append(term)
                search.project_out(basis[count])
                if len(term) < self.max_degree:
                    parents.append(term)
                    search.add_parent(values, [hinge.column for hinge in term], basis[: count + 1])
            candidates = []
            if before < len(terms) < capacity and (best := search.find_best()):
                parent, column, knot = best
                candidates = [(*parents[parent], Hinge(column, knot, sign)) for sign in (1, -1)]
        count = len(terms)
        return terms, triangle[:count, :count], basis[:count] @ targets.T

    def _prune_terms(self, triangle: NDArray, explained: NDArray, unexplained: float, rows: int) -> list[int]:
        """Eliminate terms one at a time, and return the indices of the subset with the lowest GCV."""
        kept = list(range(len(triangle)))
        if not self.prune:
            return kept
        scored = []
        while kept:
            coefficients, variances = _solve_least_squares(triangle[:, kept], explained)
            squared_error = unexplained + np.sum((explained - triangle[:, kept] @ coefficients) ** 2)
            freedom = rows - len(kept) - self.penalty * (len(kept) - 1) / 2
            scored.append((squared_error / freedom**2 if freedom > 0 else np.inf, len(kept), kept.copy()))
            cost_of_dropping = np.sum(coefficients**2, axis=1) / variances
            cost_of_dropping[0] = np.inf  # the intercept is dropped last
            del kept[np.argmin(cost_of_dropping)]
        return min(scored)[2]


def _solve_least_squares(columns: NDArray, targets: NDArray) -> tuple[NDArray, NDArray]:
    """Return the coefficients, and their variances for unit noise variance."""
    orthonormal, triangle = np.linalg.qr(columns)
    inverse = np.linalg.inv(triangle)
    return inverse @ orthonormal.T @ targets, np.sum(inverse**2, axis=1)


@dataclass
class Candidates:
    """Every hinge (inputs x knots) times one parent term, orthogonalised against the model's terms.

    An input's first knot is its minimum, so its first hinge is the straight line.
    """

    parent: NDArray
    allowed: NDArray
    rounding: NDArray  # a squared length below this is only rounding error
    dot_self: NDArray
    dot_line: NDArray
    dot_residual: NDArray

    def compute_gain(self) -> NDArray:
        """Return the reduction in squared error from each mirrored pair, which spans the line and one hinge."""
        line = np.where(self.dot_self > self.rounding, self.dot_self, np.inf)[:, :1]
        slope = self.dot_line / line
        hinge_norm = self.dot_self - slope * self.dot_line
        line_dot_residual = self.dot_residual[..., :1]
        from_line = np.sum(line_dot_residual**2, axis=0) / line
        from_hinge = np.sum((self.dot_residual - slope * line_dot_residual) ** 2, axis=0)
        return self.allowed * (
            from_line + from_hinge / np.where(hinge_norm > self.rounding, hinge_norm, np.inf)
        )


class KnotSearch:
    """Scores every possible hinge at once, by keeping its dot products up to date as the model grows.

    A hinge is zero below its knot and straight above it, so its dot product with any vector follows from two
    sums over the rows above the knot. Rows are binned between knots once, and the sums run over the bins.
    """

    def __init__(self, X: NDArray, targets: NDArray, n_knots: int) -> None:
        rows, columns = X.shape
        self.knots = np.sort(X.T)[:, np.arange(n_knots) * rows // n_knots]
        self.targets = targets
        self.candidate_sets: list[Candidates] = []
        bins = np.column_stack(
            [np.searchsorted(self.knots[j, 1:], X[:, j]) + j * n_knots for j in range(columns)]
        ).ravel()
        # Centring avoids cancellation error when a feature has a large offset.
        centred = (X - X.mean(axis=0)).ravel()
        self._centred_knots = self.knots - X.mean(axis=0)[:, None]
        layout = bins.astype(np.int32), np.arange(0, X.size + 1, columns, dtype=np.int32)
        self._bin_sums = [
            csc_array((values, *layout), shape=(self.knots.size, rows))
            for values in (np.ones(X.size), centred, centred**2)
        ]

    def add_parent(self, parent: NDArray, used_columns: list[int], basis: NDArray) -> None:
        """Add the candidate hinges that multiply the term `parent`. ``basis`` spans the model so far."""
        s0, s1, s2 = (self._sum_above(parent**2, power) for power in range(3))
        knot, lowest = self._centred_knots, self._centred_knots[:, :1]
        above = self._sum_above(parent > 0, 0)
        allowed = np.minimum(above, above[:, :1] - above) >= MIN_SAMPLES_PER_HINGE
        allowed[:, 0], allowed[used_columns] = True, False
        dot_self = s2 - 2 * knot * s1 + knot**2 * s0
        candidates = Candidates(
            parent=parent,
            allowed=allowed,
            rounding=10 * TOLERANCE * (s2 + knot**2 * s0),
            dot_self=dot_self,
            dot_line=s2 - (knot + lowest) * s1 + knot * lowest * s0,
            dot_residual=np.array([self._multiply_hinges(parent * target) for target in self.targets]),
        )
        for direction in basis:
            self._project_out(candidates, direction)
        self.candidate_sets.append(candidates)

    def project_out(self, direction: NDArray) -> None:
        """Orthogonalise every candidate against `direction`, a new vector of the orthonormal basis."""
        for candidates in self.candidate_sets:
            self._project_out(candidates, direction)

    def find_best(self) -> tuple[int, int, float] | None:
        """Return the parent, column and knot with the largest gain, or None if all gains are negligible."""
        gains = np.array([candidates.compute_gain() for candidates in self.candidate_sets])
        if gains.max() <= TOLERANCE * self.targets.size:
            return None
        parent, column, knot = np.unravel_index(gains.argmax(), gains.shape)
        return int(parent), int(column), float(self.knots[column, knot])

    def _project_out(self, candidates: Candidates, direction: NDArray) -> None:
        projection = self._multiply_hinges(candidates.parent * direction)
        candidates.dot_self -= projection**2
        candidates.dot_line -= projection * projection[:, :1]
        candidates.dot_residual -= np.multiply.outer(self.targets @ direction, projection)

    def _multiply_hinges(self, vector: NDArray) -> NDArray:
        return self._sum_above(vector, 1) - self._centred_knots * self._sum_above(vector, 0)

    def _sum_above(self, weights: NDArray, power: int) -> NDArray:
        """Return the sum of ``weights * x**power`` over the rows above each knot of each input."""
        per_bin = (self._bin_sums[power] @ weights).reshape(self.knots.shape)
        return np.cumsum(per_bin[:, ::-1], axis=1)[:, ::-1]
