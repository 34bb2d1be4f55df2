import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.utils.estimator_checks import parametrize_with_checks

from utils.engines.mars import MARS, Hinge, evaluate_term


def compute_squared_error(terms, X, y):
    basis = np.column_stack([evaluate_term(term, X) for term in terms])
    return np.sum((y - basis @ np.linalg.lstsq(basis, y)[0]) ** 2)


@parametrize_with_checks([MARS(), MARS(max_terms=7, max_degree=2)])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("degree", [1, 2])
def test_forward_pass_matches_a_search_by_brute_force(degree):
    X, y = make_friedman1(600, n_features=5, noise=0.3, random_state=0)
    knots = np.sort(X, axis=0)[::150]
    model = MARS(max_terms=11, max_degree=degree, n_knots=4, prune=False).fit(X, y)
    terms = [()]
    for _ in range(5):
        pairs = [
            [(*parent, Hinge(column, knot, sign)) for sign in (1, -1)]
            for parent in terms
            for column in range(5)
            for knot in knots[:, column]
            if len(parent) < degree and column not in [hinge.column for hinge in parent]
        ]
        terms += min(pairs, key=lambda pair: compute_squared_error(terms + pair, X, y))
    rank = np.linalg.matrix_rank(np.column_stack([evaluate_term(term, X) for term in terms]))
    assert compute_squared_error(model.terms_[:rank], X, y) == pytest.approx(
        compute_squared_error(terms, X, y)
    )
    assert np.sum((y - model.predict(X)) ** 2) == pytest.approx(compute_squared_error(model.terms_, X, y))


def test_pruning_drops_terms_that_fit_only_noise():
    random = np.random.default_rng(0)
    X = random.uniform(size=(300, 5))
    truth = 10 * np.abs(X[:, 2] - 0.4)
    y = truth + random.normal(size=300)
    pruned, grown = MARS(penalty=6).fit(X, y), MARS(prune=False).fit(X, y)
    assert len(pruned.terms_) <= 6 and pruned.n_grown_ == len(grown.terms_) == 21
    assert pruned.terms_[1][0].column == 2 and pruned.terms_[1][0].knot == pytest.approx(0.4, abs=0.05)
    assert pruned.score(X, truth) > grown.score(X, truth)


def test_interactions_need_degree_two():
    X, y = make_friedman1(2000, noise=0.5, random_state=0)
    test_set = make_friedman1(1000, random_state=1)
    assert MARS().fit(X, y).score(*test_set) < 0.93 < 0.98 < MARS(max_degree=2).fit(X, y).score(*test_set)


def test_units_offsets_copies_and_constants_do_not_matter():
    X, y = make_friedman1(500, n_features=5, noise=0.5, random_state=0)
    transformed = np.column_stack([X * [1e-6, 1, 1e6, 1, 1] + [0, 1e5, 0, 0, 0], X[:, 3], np.full(500, 8.5)])
    np.testing.assert_allclose(
        MARS().fit(transformed, y).predict(transformed), MARS().fit(X, y).predict(X), atol=1e-5
    )


def test_a_small_target_counts_as_much_as_a_large_one():
    X = np.random.default_rng(0).uniform(size=(500, 2))
    y = np.abs(X - 0.5) * [1e-3, 1e3]
    assert MARS(max_terms=5).fit(X, y).score(X, y) > 0.99


@pytest.mark.parametrize("parameter", [{"max_terms": 0}, {"max_degree": 0}, {"penalty": -1}, {"n_knots": 0}])
def test_a_bad_parameter_is_named(parameter):
    with pytest.raises(ValueError, match=next(iter(parameter))):
        MARS(**parameter).fit([[0.0], [1.0]], [0.0, 1.0])
