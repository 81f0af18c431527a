import pytest

from linkwright.core.errors import LinkwrightWarning
from linkwright.core.system.replies import ReplyCache


def test_replies_outlive_the_object_until_they_are_too_old(tmp_path):
    ReplyCache("chat", tmp_path).put(({"a": 1, "b": "secret"}, ["é", "\ud800"]), ("none", []))
    cache = ReplyCache("chat", tmp_path, max_age=3600)
    assert cache.get({"b": "secret", "a": 1}) == ["é", "\ud800"]
    assert (cache.get("none"), cache.get("other")) == ([], None)
    assert b"secret" not in cache.path.read_bytes()
    assert ReplyCache("chat", tmp_path, max_age=0).get("none") is None


def test_a_damaged_file_warns_once(tmp_path):
    cache = ReplyCache("chat", tmp_path)
    cache.path.write_text("no database " * 100)
    with pytest.warns(LinkwrightWarning, match="not cached") as caught:
        cache.put(("a", 1))
        assert cache.get("a") is None
    assert len(caught) == 1
