import pandas as pd
import pytest

from linkwright.formats import read_table
from linkwright.formats.tables import parts

NAMES = "id,name,city,born\n"
ROWS = "P1,Ada King,Leeds,1815-12-10\nP2,Bo Berg,Oslo,1990-01-02\nP3,Cy Young,Gilmore,1867-03-29\n"
QUESTIONS = "Response ID,What is your name?,Where do you live?,Date of birth\n"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""Q{n}""}}"' for n in range(4)) + "\n"


@pytest.mark.parametrize(
    "top",
    [
        "Person,Person,Details,Details\n" + NAMES,
        "Person,,Details,\n" + NAMES,
        ",Details,Details,Details\n" + NAMES,
        "id,name,Details,\n,,city,born\n",
        "Members in May,,,\n\nPerson,Person,Details,Details\n" + NAMES,
        NAMES + QUESTIONS,
        NAMES + ",,,date\n",
        NAMES + QUESTIONS + IMPORT_IDS,
        NAMES + ",,,(year-month-day)\n",
    ],
)
def test_two_rows_read_as_one(save, top):
    assert read_table(save(top + ROWS)).equals(read_table(save(NAMES + ROWS, "plain.csv")))


def test_groups_tell_equal_names_apart(save):
    text = ",Billing,,Shipping,\nid,name,city,name,city\n1,Ada,Leeds,Bo,Oslo\n2,Cy,Rome,Di,Bern\n"
    names = ["id", "Billing name", "Billing city", "Shipping name", "Shipping city"]
    assert read_table(save(text)).columns == names


@pytest.mark.parametrize("index", [False, True])
def test_columns_of_two_levels_saved_by_pandas(tmp_path, index):
    levels = pd.MultiIndex.from_tuples([("who", "id"), ("who", "name"), ("where", "city")])
    frame = pd.DataFrame([["1", "Ada", "Leeds"], ["2", "Bo", "Oslo"]], columns=levels)
    frame.to_csv(path := tmp_path / "a.csv", index=index)
    assert read_table(path).select("id", "name", "city").row(0) == ("1", "Ada", "Leeds")


@pytest.mark.filterwarnings("ignore::linkwright.LinkwrightWarning")
@pytest.mark.parametrize(
    "top",
    [
        NAMES + "admin,No Name,Nowhere,unknown\n",
        NAMES + "P0,Name Cheap,City of London,\n",
        "ref,person,,when\nX,Al Fry,Bath,unknown\n",
        "id,name,name,born\nX,Al Fry,Bath,unknown\n",
    ],
)
def test_an_odd_first_record_is_kept(save, top):
    assert read_table(save(top + ROWS)).height == 4


@pytest.mark.parametrize("top", ["id,Person,Person,Person\n" + NAMES, NAMES + QUESTIONS])
def test_such_a_file_is_not_read_in_parts(save, top):
    with pytest.raises(parts.NotInParts):
        list(parts.table_parts(save(top + ROWS)))
