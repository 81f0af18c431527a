"""One record at a time, with the comparators and the judge of tables."""

import pytest

from linkwright import link, read_entities
from linkwright.linkers.tables.lookup.linker import LookupLinker

PEOPLE = [
    ("Edward Platt", "1971-03-04", "12 Elm Street"),
    ("Edward Platt", "1988-11-23", "7 Quay Road"),
    ("Miranda Otto", "1967-12-16", "40 Kiln Way"),
    ("Ruth Lindgren", "2001-06-09", "3 Fell Lane"),
    ("Oskar Brandt", "1950-02-27", "18 Weir Drive"),
    ("Unknown", "1900-01-01", "9 Moor Road"),
]
TARGET = read_entities(
    [{"id": f"t{n}", "name": p[0], "born": p[1], "address": p[2]} for n, p in enumerate(PEOPLE)]
)
ASKED = {
    "nickname": ({"name": "Platt, Ted", "born": "4 March 1971", "address": "12 Elm St"}, "t0"),
    "either order": ({"name": "Edward Platt", "born": "03/04/1971"}, "t0"),
    "day first": ({"name": "Edward Platt", "born": "23/11/1988"}, "t1"),
    "namesakes": ({"name": "Edward Platt"}, None),
    "bare name": ({"name": "oskar brandt"}, "t4"),
    "other script": ({"name": "미란다 오토"}, "t2"),
    "twin": ({"name": "Agnes Lindgren", "born": "2001-06-09", "address": "3 Fell Lane"}, None),
    "stranger": ({"name": "Oskar Brandt", "born": "1994-08-15", "address": "61 Ash Court"}, None),
    "stand-ins": ({"name": "Unknown", "born": "1900-01-01"}, None),
}
SOURCE = read_entities([{"id": id_, **cells} for id_, (cells, _) in ASKED.items()])


@pytest.fixture(scope="module")
def linker():
    return LookupLinker()


def test_values_are_compared_as_what_they_are(linker):
    found = {each.source_id: each.target_id for each in linker.link(SOURCE, TARGET)}
    assert found == {id_: partner for id_, (_, partner) in ASKED.items() if partner}


def test_an_answer_owes_nothing_to_its_batch(linker):
    def answers(source):
        return link(source, TARGET, method=linker, match="ranked").to_frame().rows()

    alone = [read_entities([{"id": id_, **cells}]) for id_, (cells, _) in ASKED.items()]
    assert [row for record in alone for row in answers(record)] == answers(SOURCE)
