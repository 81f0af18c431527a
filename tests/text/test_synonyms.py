from collections import Counter
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.text.synonyms import SynonymMiner

NAMES = [
    (0, "renal failure"),
    (0, "kidney failure"),
    (1, "renal cyst"),
    (2, "kidney cyst"),
    (3, "kidney stone"),
    (3, "renal kidney stone"),
]


def mined(names):
    return SynonymMiner.of([concept for concept, _ in names], [name.split() for _, name in names])


def test_swaps_with_the_evidence_against_them():
    miner = mined(NAMES)
    swaps = miner.swaps()
    assert swaps.rows() == [("", "renal", 1), ("kidney", "renal", 1)]
    assert miner.contrasts(swaps).tolist() == [0, 1]
    assert miner.together(swaps).tolist() == [0, 1]


def test_swaps_between_linked_concepts():
    theirs = mined([(7, "renal stone"), (8, "renal cyst")])
    found = mined(NAMES).swaps_across(theirs, [(2, 8), (3, 7)])
    assert found.rows() == [("kidney", "renal", 2), ("", "kidney", 1)]


@settings(max_examples=20)
@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.frozensets(st.sampled_from("abcd"), min_size=1)), min_size=1
    )
)
def test_support_equals_a_comparison_of_all_names(names):
    witnessed = {
        (concept, *sorted(("".join(a - b), "".join(b - a))))
        for (concept, a), (other, b) in combinations(names, 2)
        if concept == other and max(len(a - b), len(b - a)) == 1
    }
    found = mined([(concept, " ".join(name)) for concept, name in names]).swaps()
    assert {row[:2]: row[2] for row in found.rows()} == Counter(row[1:] for row in witnessed)
