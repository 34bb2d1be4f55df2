import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from utils.figures.fractures import plot_rose_diagrams
from utils.fractures import group_importance


def test_duplicate_columns_are_important_only_as_a_group():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=600)
    X = np.column_stack([y] * 5 + [rng.random(600)])
    X_original = X.copy()
    forest = RandomForestClassifier(30, random_state=0).fit(X, y)
    one, all_five, noise = group_importance(forest, X, y, [[0], slice(0, 5), [5]])
    assert (one, noise) == (0, 0)
    assert all_five == pytest.approx(0.5, abs=0.05)
    np.testing.assert_array_equal(X, X_original)


def test_rose_sector_area_is_proportional_to_count():
    cracks = [[0, 0, 10, 0]] * 4 + [[0, 0, 0, 10]]
    sectors = plot_rose_diagrams({"four at 0°, one at 90°": cracks}).axes[1].patches
    assert [sectors[index].get_height() ** 2 for index in (0, 9, 18, 27)] == [4, 1, 4, 1]
