import numpy as np
import pytest
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from utils.engines.clustering import NOISE, MapThenKMeans, NearestMember


@pytest.fixture
def blobs():
    return make_blobs(600, centers=[[0, 0], [5, 0], [0, 5]], cluster_std=0.3, random_state=0)


@pytest.mark.parametrize(
    "model",
    [NearestMember(AgglomerativeClustering(3)), NearestMember(DBSCAN(0.8)), MapThenKMeans(random_state=0)],
)
def test_each_clustering_assigns_new_points_to_the_right_group(model, blobs):
    X, truth = blobs
    assert adjusted_rand_score(truth[300:], model.fit(X[:300]).predict(X[300:])) == 1


def test_training_samples_keep_their_clusters():
    X = np.random.default_rng(0).normal(size=(300, 2))
    agglomerative = NearestMember(AgglomerativeClustering(4)).fit(X)
    assert (agglomerative.predict(X) == agglomerative.labels_).all()
    dbscan = NearestMember(DBSCAN(0.25)).fit(X)
    assert ((dbscan.predict(X) == NOISE) == (dbscan.labels_ == NOISE)).all()


def test_with_no_core_point_everything_is_noise(blobs):
    assert set(NearestMember(DBSCAN(1e-6)).fit(blobs[0]).predict(blobs[0])) == {NOISE}


def test_neighbours_on_the_map_are_alike_and_the_seed_fixes_them():
    X = np.random.default_rng(0).uniform(size=(500, 2))
    first, again = (MapThenKMeans(side=10, n_steps=1000, random_state=3).fit(X).neurons_ for _ in range(2))
    assert (first == again).all()
    assert np.linalg.norm(np.diff(first, axis=0), axis=2).mean() < 0.15  # random pairs are 0.52 apart


def test_too_small_a_map_is_refused(blobs):
    with pytest.raises(ValueError, match="too few neurons"):
        MapThenKMeans(n_clusters=5, side=2).fit(blobs[0])
