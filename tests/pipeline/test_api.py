import logging

import pandas as pd
import polars as pl
import pytest

import linkwright
from linkwright import (
    AlignmentResult,
    BaseLinker,
    Entity,
    GreedyMatcher,
    LinkwrightError,
    LinkwrightWarning,
    StringSimilarityLinker,
)

SOURCE = [
    Entity("a", ["red apple"]),
    Entity("b", ["big red apple"]),
    Entity("c", ["apple tree bark"]),
]
TARGET = [Entity("x", ["red apple"]), Entity("y", ["big apple pie"])]


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        ("auto", "ax bx"),
        ("best", "ax bx"),
        ("one-to-one", "ax by"),
        ("many", "ax bx by"),
        ("ranked", "ax ay bx by cx cy"),
    ],
)
def test_rules_keep_the_linkers_threshold_except_ranked(match, expected):
    matcher = GreedyMatcher(min_score=0.4)
    linker = StringSimilarityLinker(matcher=matcher)
    links = linkwright.link(SOURCE, TARGET, method=linker, match=match)
    assert links.pairs() == [tuple(pair) for pair in expected.split()]
    assert linker.matcher is matcher


@pytest.mark.parametrize("match", ["auto", "best", "one-to-one", "many"])
def test_tables_have_a_threshold_that_can_be_replaced(match):
    assert linkwright.link(SOURCE, TARGET, match=match).matcher.min_probability > 0.4
    loose = linkwright.link(SOURCE, TARGET, match=match, min_probability=0)
    assert loose.matcher.min_probability == 0 and ("a", "x") in loose.pairs()


def test_frames_and_what_is_said_of_them(caplog):
    source = pd.DataFrame({"title": ["red apple", "zzz"]})
    target = pl.DataFrame({"code": ["007"], "name": ["no"], "alias": ["Red_Apple"]})
    with caplog.at_level(logging.INFO, "linkwright.pipeline.driver"):
        links = linkwright.link(
            source, target, method="exact", target_id="code", target_label="alias"
        )
    assert [link.target_id for link in links] == ["007"]
    assert caplog.messages[-2:] == [
        "linking source (2 rows, row numbers as ids, name: title) to "
        "target (1 row, id: code, name: alias), method exact",
        "1 link for 1 of 2 sources; 1 with no candidates",
    ]


def test_a_subclass_may_override_link_and_return_a_list():
    class First(BaseLinker):
        def link(self, dataset1, dataset2, graph=None, blocking=None):
            return [AlignmentResult(e.id, dataset2[0].id, -len(e.labels[0])) for e in dataset1]

    assert len(linkwright.link(SOURCE, TARGET, method=First())) == 3
    assert linkwright.link(SOURCE, TARGET, method=First(), match="one-to-one").pairs() == [
        ("a", "x")
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "unknown method 'magic'"),
        ({"method": StringSimilarityLinker}, "a name or a linker"),
        ({"match": "all"}, "unknown match 'all'"),
        ({"method": "classifier"}, "--known"),
        ({"method": "string", "model": "folder"}, "takes no model"),
        ({"method": "string", "min_probability": 0.5}, "known links"),
        ({"min_probability": 2}, "from 0 to 1"),
        ({"top_k": 0}, "at least 1"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(LinkwrightError, match=message):
        linkwright.link(SOURCE, TARGET, **options)


def test_options_that_cannot_do_their_job_warn():
    with pytest.warns(LinkwrightWarning, match="every candidate"):
        linkwright.link(SOURCE, TARGET, method="string", match="many")
    with pytest.warns(LinkwrightWarning, match="top_k changes nothing"):
        linkwright.link(SOURCE, TARGET, method=StringSimilarityLinker(), top_k=1)


def test_every_public_name_loads():
    for name in linkwright.__all__:
        assert getattr(linkwright, name).__name__ == name
    assert not hasattr(linkwright, "nothing")
