import pandas as pd
import pytest

from linkwright import AlignmentResult, Candidates, InputError, Links, LinkwrightWarning
from linkwright.formats import read_entities, read_links, write_links

FORMATS = [".csv", ".tsv.gz", ".json", ".jsonl", ".parquet", ".xlsx"]


def make_links(chosen_above=0):
    source = read_entities([{"id": id_, "name": f"={id_}"} for id_ in ("007", "NA", "7")])
    target = read_entities([{"id": id_, "name": ["x", "y"]} for id_ in ("null", "NaN")])
    pairs = Candidates.from_pairs(source, target, [0, 1], [0, 1], [0.1 + 0.2, 12], [2 / 3, 1e-5])
    return Links(pairs, pairs.scores > chosen_above, None)


@pytest.mark.parametrize("suffix", FORMATS)
def test_round_trip(tmp_path, suffix):
    write_links(make_links(), tmp_path / f"a{suffix}", join=True, keep_unmatched=True)
    frame = read_links(tmp_path / f"a{suffix}")
    assert frame[:, :6].rows() == [
        ("007", "null", 1, 0.3, 0.666667, "=007"),
        ("NA", "NaN", 1, 12.0, 1e-5, "=NA"),
        ("7", None, None, None, None, "=7"),
    ]
    assert frame["target.name"].to_list()[0] == ["x", "y"]


@pytest.mark.filterwarnings("ignore:.*is empty")
@pytest.mark.parametrize("suffix", FORMATS)
def test_no_links_round_trip(tmp_path, suffix):
    write_links(make_links(99), tmp_path / f"a{suffix}")
    assert read_links(tmp_path / f"a{suffix}").select("source_id", "target_id").rows() == []


def test_standard_output(capsys):
    write_links(make_links())
    assert capsys.readouterr().out.splitlines()[:2] == [
        "source_id\ttarget_id\trank\tscore\tprobability\tsource_label\ttarget_label",
        "007\tnull\t1\t0.3\t0.666667\t'=007\tx",
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "header", ["", "idAbt,idBuy", '"idDBLP","idACM"', "source,target", "ID1,ID2", "IDABT,IDBUY"]
)
@pytest.mark.parametrize(
    "rows", [[("e1", "a"), ("e2", "b")], [("0", "1"), ("3", "4")], [("conf/x/Al", "7")]]
)
def test_header_or_first_link(save, header, rows):
    assert read_links(save("\n".join([header, *map(",".join, rows)]))).rows() == rows


@pytest.mark.parametrize(
    "text",
    [
        "id1,id2\nid3,id4",
        "cat,chat\ndog,chien",
        "s1,t1\ns2,t2",
        "e1,\ne2,b",
        "id_a,id_x\nid_b,id_y",
    ],
)
def test_first_links_that_resemble_headers_or_titles(save, text):
    assert len(read_links(save(text))) == 2


def test_known_ids_settle_it_and_doubt_is_said(save):
    path = save("abt,buy\n1,2\n")
    with pytest.warns(LinkwrightWarning, match="as a header"):
        assert len(read_links(path)) == 1
    assert len(read_links(path, source_ids=["abt", "1"], target_ids=["buy", "2"])) == 2


@pytest.mark.parametrize(
    "text",
    [
        "e1,a,0.5",
        "e1 a 0.5",
        "e1;a;0,5",
        "left,right,similarity\ne1,a,50%",
        "match_weight,unique_id_r,unique_id_l\n0.5,a,e1",
        ",id1,id2,score\n0,e1,a,0.5",
        "_id,ltable_id,rtable_id,label,score\n0,e1,a,1,0.5\n1,e1,b,0,0.1",
        "subject_id,subject_label,predicate_id,object_id,confidence\ne1,x,same,a,0.5",
        '[["e1", "a", 0.5]]',
    ],
)
def test_other_systems(save, text):
    frame = read_links(save(text, "links.txt"))
    assert frame.select("source_id", "target_id", "score").rows() == [("e1", "a", 0.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("e1,a,0.5\ne2,b,NaN", "line 2: the score is NaN"),
        ("source,target,score\ne1,a,high", "line 2: the score is 'high'"),
        ("source,target,probability\ne1,a,2", "line 2: the probability"),
        ("source,target,rank\ne1,a,1.5", "line 2: the rank"),
        (
            '{"source": 1, "target": 2, "score": 1}\n{"source": 1, "target": 3, "score": NaN}',
            "line 2.*NaN",
        ),
        ("e1,a\n,b", "line 2: the source id is blank"),
        ("e1\ne2,b\ne3,c", "expected 1 field"),
        ("e1\ne2", "expected two columns"),
        ("", "empty"),
    ],
)
def test_errors(save, text, message):
    with pytest.raises(InputError, match=message):
        read_links(save(text, "links.txt"))


def test_data_in_memory():
    links = make_links()
    for data in (links, list(links), links.pairs(), dict(links.pairs()), links.to_frame()):
        assert read_links(data)[:, :2].rows() == links.pairs()
    frame = pd.DataFrame({"a": [1, 2], "b": [7, None], "score": [0.5, None]})
    assert read_links(frame).rows() == [("1", "7", 0.5), ("2", None, None)]
    assert read_links([("e", ["a", "b"]), ("f", [])]).rows() == [
        ("e", "a"),
        ("e", "b"),
        ("f", None),
    ]
    assert read_links([]).shape == (0, 2)
    with pytest.raises(InputError, match="row 1: the score is NaN"):
        read_links([AlignmentResult("e", "a", float("nan"))])


def test_ids_that_pandas_saved_as_floats(save):
    with pytest.warns(LinkwrightWarning, match="whole numbers"):
        links = read_links(save("source,target\n1.0,7.0\n1.5,\n"))
    assert links.rows() == [("1.0", "7"), ("1.5", None)]
