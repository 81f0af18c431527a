import pytest

from linkwright import Entity, read_entities
from linkwright.core.source import EntitySource
from linkwright.linkers.senses.candidates import SenseCandidates

SENSES = [
    Entity("shore", ["bank", "shore"], properties={"pos": "noun"}),
    Entity("firm", ["Bank"], properties={"pos": "n"}),
    Entity("tilt", ["bank"], properties={"pos": "VERB"}),
    Entity("hill", ["mound", "bank"], properties={"pos": "n"}),
    Entity("show", ["point out"]),
]


class Fuzzy(EntitySource):
    def search(self, query, top_k=10):
        return [sense for sense in SENSES if sense.id != "hill"][:top_k]

    def get(self, id):
        return None


def proposed(label, pos, target=SENSES, **options):
    mention = Entity("m", [label], properties={"pos": pos})
    return [sense.id for _, sense in SenseCandidates(**options).candidate_pairs([mention], target)]


@pytest.mark.parametrize("target", [SENSES, Fuzzy()])
@pytest.mark.parametrize(
    ("label", "pos", "expected"),
    [
        ("bank", "NNS", ["shore", "firm"]),
        ("bank", "v", ["tilt"]),
        ("bank", None, ["shore", "firm", "tilt"]),
        ("bank", "ADV", ["shore", "firm", "tilt"]),
        ("Point_Out", "v", ["show"]),
        ("shore", "n", ["shore"]),
        ("zzz", "n", []),
    ],
)
def test_candidates_are_the_lemmas_senses_in_order(label, pos, expected, target):
    assert proposed(label, pos, target) == expected


def test_switches():
    assert proposed("bank", "v", by_pos=False) == ["shore", "firm", "tilt"]
    assert proposed("bank", "n", top_k=1) == ["shore"]


def test_sense_numbers_outrank_rows_and_give_the_scores():
    numbers = ["10", "2b", None, "2a", "1"]
    table = read_entities(
        [Entity(str(n), ["set"], properties={"sense_number": n}) for n in numbers]
    )
    found = SenseCandidates().candidates(read_entities([Entity("m", ["set"])]), table)
    assert [table.ids[j] for j in found.targets] == ["1", "2a", "2b", "10", "None"]
    assert found.scores.tolist() == [0, -1, -2, -3, -4]
