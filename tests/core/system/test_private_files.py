import os

import numpy as np
import pytest

import linkwright
from linkwright.core.system.files import atomic_file, owner_only
from linkwright.core.system.replies import ReplyCache
from linkwright.encoders.vector_cache import VectorCache
from linkwright.eval import LinkEvaluator, Model, TestCase, TestSuite
from linkwright.eval import test as run_suite


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return path.stat().st_mode & 0o777


def test_stores_and_caches_are_their_owners_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("LINKWRIGHT_CACHE", str(tmp_path / "cache"))
    ReplyCache("service").put(("question", "answer"))
    VectorCache("encoder").write(["text"], np.ones((1, 2), np.float32))
    concepts = [linkwright.Entity(id_, [f"{id_} fever"]) for id_ in ("hay", "dengue", "yellow")]
    linkwright.AliasIndex.build(concepts, folder=tmp_path / "index").remove(["hay"])
    suite = TestSuite("cities", [TestCase("all", [("Paris", "Q90")])])
    run_suite(Model("none", infer=lambda _: None), suite, LinkEvaluator(), folder=tmp_path / "run")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) >= 7
    assert {path.name: mode(path) for path in files} == {path.name: 0o600 for path in files}
    assert mode(tmp_path / "index") == mode(tmp_path / "run") == 0o700


def test_an_older_file_is_closed_and_kept(tmp_path):
    (path := tmp_path / "old").write_text("kept")
    assert (mode(owner_only(path)), path.read_text()) == (0o600, "kept")


def test_an_output_follows_the_umask_or_the_file_that_it_replaces(tmp_path):
    path = tmp_path / "links.tsv"
    with atomic_file(path):
        pass
    assert mode(path) == 0o644
    path.chmod(0o640)
    with atomic_file(path) as scratch:
        assert mode(scratch) == 0o600
    assert mode(path) == 0o640
