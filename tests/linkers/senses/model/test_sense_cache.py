import shutil

import numpy as np
import pytest

from linkwright.core.errors import LinkwrightWarning
from linkwright.linkers.senses.model.sense_cache import SenseStore

KEYS = list("abcde")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def open_store(identity):
    """Return a store, and the positions that it computes."""
    asked = []

    def compute(places):
        asked.extend(places.tolist())
        return {("", "one"): places[:, None] * 1.0, ("", "two"): places[:, None] * [2.0, 3.0]}

    return SenseStore(KEYS, compute, identity), asked


def assert_right(store):
    vectors = store.take(np.array([4, 2, 1]), np.array([True, False, True]))
    expected = [[[4], [0], [1]], [[8, 12], [0, 0], [2, 3]]]
    assert [each.tolist() for each in vectors.values()] == expected


@pytest.mark.parametrize(("identity", "again"), [("wordnet", []), (None, [4, 1])])
def test_each_wanted_sense_is_worked_out_once(identity, again):
    for expected in ([4, 1], again):
        store, asked = open_store(identity)
        assert_right(store)
        assert_right(store)
        assert asked == expected


@pytest.mark.parametrize("identity", ["wordnet", None])
def test_a_sense_that_is_kept_but_not_wanted_is_not_given(identity):
    store, _ = open_store(identity)
    store.take(np.arange(5), np.ones(5, bool))
    assert_right(store)


def test_vectors_stay_on_disk_and_are_made_again_if_deleted(cache):
    store, asked = open_store("wordnet")
    assert_right(store)
    shutil.rmtree(cache)
    assert_right(store)
    assert asked == [4, 1, 4, 1]


def test_a_cache_that_cannot_be_used_costs_no_second_pass(cache):
    cache.write_text("not a folder")
    store, asked = open_store("wordnet")
    with pytest.warns(LinkwrightWarning, match="not cached"):
        assert_right(store)
    assert_right(store)
    assert asked == [4, 1]
