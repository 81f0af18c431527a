import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from linkwright import Entity, documents_of
from linkwright.core.entities import Entities
from linkwright.core.system.turns import give_way
from linkwright.formats import read_entities
from linkwright.server import service as serving
from linkwright.server.lanes import Lanes

CONCEPTS = Entities.of(
    [
        Entity("flu", ["influenza", "Grippe"]),
        Entity("fever", ["fever", "Fieber"]),
        Entity("angelman", ["Angelman syndrome"]),
        Entity("spine", ["ankylosing spondylitis", "AS"]),
    ]
)
DEFINING = "Angelman syndrome (AS) is rare, but fever is not."
GERMAN = "Der Patient hat seit gestern kein Fieber mehr und fühlt sich wieder gesund."
LARGE = 10**6


def mentions(text, *words):
    places = [(text.index(word), len(word)) for word in words]
    rows = [{"id": f"m{at}", "text": text, "start": at, "end": at + size} for at, size in places]
    return read_entities(rows)


def names(*queries):
    return read_entities([{"id": str(n), "name": query} for n, query in enumerate(queries)])


SOURCES = [
    mentions(DEFINING, "Angelman syndrome", "AS"),
    mentions(DEFINING, "AS"),
    mentions("AS stiffens the back.", "AS", "back"),
    mentions(GERMAN, "Fieber"),
    mentions(GERMAN, "Fieber", "Patient"),
    documents_of({"a": DEFINING, "1 b": "No fever."}),
    documents_of({"a": "Nothing here."}),
    documents_of({"a": "Influenza and fever."}),
    names("fevers", "zzz"),
    names("Influenza"),
]


def held_up(lanes, asks):
    """Run the calls at once, and let none be answered until all are waiting."""
    with ThreadPoolExecutor(len(asks)) as pool:
        go = threading.Event()
        lanes._workers[0].submit(go.wait, 60)
        replies = [pool.submit(ask) for ask in asks]
        while len(lanes._waiting[0]) < len(asks) and not any(each.done() for each in replies):
            go.wait(0.01)
        go.set()
    return replies


@pytest.mark.parametrize("match", ["auto", "ranked", "one-to-one"])
def test_an_answer_does_not_depend_on_its_batch(match, monkeypatch):
    service = serving.Service(CONCEPTS, encoder="none")
    alone = [service.link(source, match=match) for source in SOURCES]
    calls, link = [], serving.link
    monkeypatch.setattr(serving, "link", lambda *a, **k: calls.append(a) or link(*a, **k))
    asks = [lambda source=source: service.link(source, match=match) for source in SOURCES]
    for reply, expected in zip(held_up(service._lanes, asks), alone, strict=True):
        links = reply.result()
        assert links.to_frame(labels=True).rows() == expected.to_frame(labels=True).rows()
        assert links.unmatched == expected.unmatched
    assert len(calls) == (len(SOURCES) if match == "one-to-one" else 4)
    assert alone[3].to_frame()["negated"][0]


def test_a_faulty_request_fails_alone():
    lanes = Lanes(lambda numbers: [6 // number for number in numbers])
    good, bad = held_up(lanes, [lambda n=n: lanes.ask(n, 1, "kind") for n in (2, 0)])
    assert good.result() == 3
    assert isinstance(bad.exception(), ZeroDivisionError)


def test_a_large_request_pauses_for_a_small_one(monkeypatch):
    monkeypatch.setattr("linkwright.core.system.turns._LONGEST_WAIT", 60)
    started, entered, passed = threading.Event(), threading.Event(), threading.Event()

    def answer(sizes):
        if sizes == [LARGE]:
            started.set()
            entered.wait(60)
            give_way()
            passed.set()
            return ["large"]
        entered.set()
        return ["overtaken" if passed.wait(0.2) else "small"]

    lanes = Lanes(answer)
    with ThreadPoolExecutor(1) as pool:
        large = pool.submit(lanes.ask, LARGE, LARGE, None)
        assert started.wait(60)
        assert lanes.ask(1, 1, None) == "small"
    assert large.result() == "large"


def test_a_large_request_is_not_held_for_ever(monkeypatch):
    monkeypatch.setattr("linkwright.core.system.turns._LONGEST_WAIT", 0.01)
    lanes = Lanes(lambda _: [give_way() or "done"])
    with ThreadPoolExecutor(1) as pool, lanes.turns.at(0):
        assert pool.submit(lanes.ask, None, LARGE, None).result(60) == "done"


def test_callers_who_were_answered_together_are_awaited(monkeypatch):
    monkeypatch.setattr("linkwright.server.lanes._GATHERING", 10)
    monkeypatch.setattr("linkwright.server.lanes._NEXT_CALLER", 10)
    lanes = Lanes(lambda questions: [len(questions)] * len(questions))

    def ask():
        return lanes.ask(None, 1, "kind")

    assert ask() == ask() == 1
    assert [reply.result() for reply in held_up(lanes, [ask] * 3)] == [3, 3, 3]
    with ThreadPoolExecutor(3) as pool:
        assert [reply.result() for reply in [pool.submit(ask) for _ in range(3)]] == [3, 3, 3]
