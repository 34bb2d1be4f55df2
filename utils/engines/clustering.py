"""What scikit-learn lacks for the book's clusterings: a self-organizing map, and labels for new samples."""

from typing import Self

import numpy as np
from minisom import MiniSom
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

NOISE = -1


class NearestMember(ClusterMixin, BaseEstimator):
    """Add ``predict`` to a clustering that has none: a new sample takes the label of its nearest training sample.

    Parameters
    ----------
    clustering : estimator
        An unfitted clustering. With DBSCAN, a sample that has no core point within ``eps`` is noise (-1).

    Examples
    --------
    >>> model = NearestMember(DBSCAN(eps=1, min_samples=2)).fit([[0.0], [0.5], [9.0], [9.5]])
    >>> model.predict([[0.2], [5.0], [10.0]]).tolist()
    [0, -1, 1]
    """

    def __init__(self, clustering: BaseEstimator) -> None:
        self.clustering = clustering

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Cluster the samples `X`, store them, and return the estimator. `y` is ignored."""
        points = validate_data(self, X, dtype=float)
        self.clustering_ = clone(self.clustering).fit(points)
        self.labels_ = self.clustering_.labels_
        members, self._max_distance = np.arange(len(points)), np.inf
        if isinstance(self.clustering_, DBSCAN):
            members, self._max_distance = self.clustering_.core_sample_indices_, self.clustering_.eps
        self._members, self._member_labels = points[members], self.labels_[members]
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the cluster label of each sample of `X`."""
        check_is_fitted(self)
        points = validate_data(self, X, dtype=float, reset=False)
        if len(self._members) == 0:
            return np.full(len(points), NOISE)
        metric = getattr(self.clustering_, "metric", "euclidean")
        nearest, distance = pairwise_distances_argmin_min(points, self._members, metric=metric)
        return np.where(distance <= self._max_distance, self._member_labels[nearest], NOISE)


class MapThenKMeans(ClusterMixin, BaseEstimator):
    """A self-organizing map whose neurons are clustered by K-means. A sample takes its nearest neuron's label.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    side : int
        The map has ``side`` × ``side`` neurons. The book's has 50 × 50.
    n_steps : int
        The number of training updates, each on one random sample.
    random_state : int, optional
        Seeds the map and K-means.

    Attributes
    ----------
    neurons_, neuron_labels_
        Each neuron's weight vector (side x side x features), and its label (side x side).

    Examples
    --------
    >>> model = MapThenKMeans(n_clusters=2, side=3, random_state=0).fit([[0.0], [0.5], [9.0], [9.5]])
    >>> bool(model.predict([[0.2]]) == model.labels_[0] != model.labels_[3])
    True
    """

    def __init__(
        self, n_clusters: int = 3, side: int = 20, n_steps: int = 3000, random_state: int | None = None
    ) -> None:
        self.n_clusters = n_clusters
        self.side = side
        self.n_steps = n_steps
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Train the map on `X`, cluster its neurons, and return the estimator. `y` is ignored."""
        points = validate_data(self, X, dtype=float)
        if self.side < 2 or self.side**2 < self.n_clusters:
            raise ValueError(f"A map of side {self.side} has too few neurons for {self.n_clusters} clusters.")
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        # The neighbourhood starts at a quarter of the map, to order it, and shrinks to a third of that.
        shape = self.side, self.side, points.shape[1]
        som = MiniSom(*shape, sigma=self.side / 4, activation_distance=_compute_distances, random_seed=seed)
        som.random_weights_init(points)
        som.train(points, self.n_steps, random_order=True)
        self.neurons_ = som.get_weights()
        kmeans = KMeans(self.n_clusters, n_init=3, random_state=seed).fit(np.vstack(self.neurons_))
        self.neuron_labels_ = kmeans.labels_.reshape(self.side, self.side)
        self.labels_ = self._assign_labels(points)
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the cluster label of each sample of `X`."""
        check_is_fitted(self)
        return self._assign_labels(validate_data(self, X, dtype=float, reset=False))

    def _assign_labels(self, points: NDArray) -> NDArray:
        return self.neuron_labels_.ravel()[KDTree(np.vstack(self.neurons_)).query(points)[1]]


def _compute_distances(point: NDArray, neurons: NDArray) -> NDArray:
    """Return squared distances up to a constant, which select the same best-matching unit faster."""
    return np.einsum("ijk,ijk->ij", neurons, neurons) - 2 * (neurons @ point)
