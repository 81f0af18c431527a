import pandas as pd
import pytest

import linkwright as lw

PEOPLE = pd.DataFrame(
    {"name": ["Ada King", "Bo Berg", "Cy Young"], "city": ["Oslo", "Oslo", "Rome"]}
)


@pytest.mark.parametrize(
    ("frame", "ids"),
    [
        (PEOPLE, ["0", "1", "2"]),
        (PEOPLE.iloc[[2, 0]], ["2", "0"]),
        (PEOPLE.set_axis(["x", "y", "z"]), ["x", "y", "z"]),
        (PEOPLE.set_index("name"), ["Ada King", "Bo Berg", "Cy Young"]),
        (PEOPLE.set_axis(pd.date_range("2020-01-01", periods=3)).head(1), ["2020-01-01"]),
        (pd.concat({7: PEOPLE[:2], 8: PEOPLE[:1]}), ["7|0", "7|1", "8|0"]),
        (pd.concat({"a": PEOPLE[:1], "b": PEOPLE[:1]}, names=["shop", "id"]), ["a|0", "b|0"]),
        (PEOPLE.assign(id=["p", "q", "r"]).set_axis([5, 5, 5]), ["p", "q", "r"]),
    ],
    ids=range(8),
)
def test_without_an_id_column_the_index_gives_the_ids(frame, ids):
    entities = lw.read_entities(frame)
    assert entities.ids == ids
    assert entities.origin.label_columns == ("name",)


def test_an_index_that_repeats_is_refused():
    with pytest.raises(lw.InputError, match=r"row 4: .*repeats '0'; call reset_index"):
        lw.read_entities(pd.concat([PEOPLE, PEOPLE]))


def test_links_lead_back_to_the_rows():
    shuffled = PEOPLE.iloc[[2, 0]]
    links = lw.link(PEOPLE, shuffled, method="exact")
    frame = links.to_pandas(labels=True, keep_unmatched=True)
    assert list(frame.columns) == links.to_frame(labels=True, keep_unmatched=True).columns
    assert frame["rank"].tolist() == [1, pd.NA, 1] and frame["score"].dtype == "float64"
    for row in frame.dropna(subset="target_id").itertuples():
        assert shuffled.loc[int(row.target_id), "name"] == row.source_label
