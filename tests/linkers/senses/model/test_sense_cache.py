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
    """Return a store, and the positions that it computes after its look at the widths."""
    asked = []

    def compute(places):
        asked.extend(places.tolist())
        return {("", "one"): places[:, None] * 1.0, ("", "two"): places[:, None] * [2.0, 3.0]}

    store = SenseStore(KEYS, compute, identity)
    del asked[0]
    return store, asked


def assert_right(store):
    vectors = store.take(np.array([4, 1]))
    assert [each.tolist() for each in vectors.values()] == [[[4], [1]], [[8, 12], [2, 3]]]


@pytest.mark.parametrize(("identity", "again"), [("wordnet", []), (None, [0, 1, 2, 3, 4])])
def test_each_sense_is_worked_out_once(identity, again):
    for expected in ([0, 1, 2, 3, 4], again):
        store, asked = open_store(identity)
        assert_right(store)
        assert asked == expected


def test_vectors_stay_on_disk_and_are_made_again_if_deleted(cache):
    store, asked = open_store("wordnet")
    shutil.rmtree(cache)
    assert_right(store)
    assert asked[len(KEYS) :] == [4, 1]


def test_a_cache_that_cannot_be_used_costs_no_second_pass(cache):
    cache.write_text("not a folder")
    with pytest.warns(LinkwrightWarning, match="not cached"):
        store, asked = open_store("wordnet")
    assert_right(store)
    assert asked == [0, 1, 2, 3, 4]
