import sys

import pytest

from utils.workflow import cache


@pytest.fixture
def get():
    """A cached function that returns a new number from each computation."""
    numbers = iter(range(100))
    return lambda key="a": cache.load_or_compute(key, lambda: next(numbers))


def list_items():
    return list(cache.get_cache_directory().rglob("output.pkl"))


def test_a_result_is_recomputed_only_for_another_key_or_environment(get, monkeypatch):
    assert [get(), get(), get("b"), get()] == [0, 0, 1, 0]
    monkeypatch.setattr(cache, "version", lambda name: "99")
    monkeypatch.setattr(cache, "ENVIRONMENT_HASH", cache.hash_environment())
    assert get() == 2


def test_a_change_to_an_engine_changes_the_hash(tmp_path):
    (tmp_path / "engines/sonic").mkdir(parents=True)
    before = cache.hash_environment(tmp_path)
    (tmp_path / "engines/sonic/cascade.py").write_text("a = 1")
    assert cache.hash_environment(tmp_path) != before


@pytest.mark.parametrize("length", [0, -2])
def test_a_truncated_file_is_replaced(get, length):
    get()
    (path,) = list_items()
    path.write_bytes(path.read_bytes()[:length])
    assert [get(), get()] == [1, 1]


def test_an_unwritable_cache_is_bypassed(get):
    cache.get_cache_directory().touch()
    assert [get(), get()] == [0, 1]


@pytest.mark.skipif(sys.platform == "win32", reason="a Windows profile is private to its user")
def test_nothing_is_loaded_from_a_directory_that_others_can_write_to(get):
    get()
    cache.get_cache_directory().chmod(0o777)
    assert get() == 1


def test_the_item_count_is_limited(get):
    for key in range(10):
        get(key)
    assert len(list_items()) == cache.MAX_ITEMS
