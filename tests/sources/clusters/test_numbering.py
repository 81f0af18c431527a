import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.sources.clusters.numbering import NEW, renumber


def renumbered(groups, earlier, gone=(), next_id=10):
    found = renumber(
        np.array(groups), np.array(earlier), np.array([*filter(None, earlier), *gone]), next_id
    )
    return found.cluster.tolist(), found.next_id, found.changes.rows()


def test_the_oldest_id_survives_a_merge_even_if_its_cluster_is_smaller():
    assert renumbered([0, 0, 0], [7, 7, 3]) == ([3, 3, 3], 10, [("merged", 7, 3)])


def test_the_largest_part_keeps_the_id():
    assert renumbered([5, 1, 1], [4, 4, 4]) == ([10, 4, 4], 11, [("split", 4, 10)])


def test_the_id_of_a_removed_cluster_is_not_given_again():
    assert renumbered([0, 1], [2, NEW], gone=[9]) == ([2, 10], 11, [("removed", 9, None)])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 5)), min_size=1, max_size=12))
def test_ids_name_the_groups_and_every_move_is_reported(rows):
    groups, earlier = zip(*rows, strict=True)
    ids, next_id, changes = renumbered(groups, earlier)
    assert len(set(ids)) == len(set(groups)) == len(set(zip(ids, groups, strict=True)))
    assert {i for i in ids if i >= 10} == set(range(10, next_id))
    moves = {(old, new) for old, new in zip(earlier, ids, strict=True) if old not in (NEW, new)}
    assert moves == {(old, new) for _, old, new in changes}
    assert all((i, i) in zip(earlier, ids, strict=True) for i in ids if i < 10)
