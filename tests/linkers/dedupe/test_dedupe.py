import json
from random import Random
from unittest.mock import patch

import polars as pl
import pytest

from linkwright import Entity, LinkwrightError, LinkwrightWarning, dedupe
from linkwright.eval.clusters.scores import score_clusters


def sets(*texts):
    return {frozenset(text.split()) for text in texts}


ALL = sets("1 3 8", "4 7", "5 10", "9 12")


def with_rows(table, *rows):
    return pl.concat([table, pl.DataFrame(list(rows), table.schema, orient="row")])


def together(clusters, *ids):
    return len({clusters.cluster[clusters.rows.positions[id_]] for id_ in ids}) == 1


@pytest.fixture(scope="module")
def found(contacts):
    return dedupe(contacts)


def test_one_line_for_each_row_in_its_order(contacts, found, duplicates):
    frame = found.to_frame()
    assert frame.columns == ["id", "cluster", "probability"]
    assert frame["id"].to_list() == contacts["id"].to_list()
    assert frame["cluster"].to_list()[:5] == ["1", "2", "1", "3", "4"]
    assert frame["probability"].is_between(0.5, 1).all()
    assert duplicates(found) == ALL
    assert found.to_pandas(join=True).columns.tolist() == [*frame.columns, *contacts.columns[1:]]


def test_neither_order_nor_ids_nor_division_into_tables_matters(people):
    table, gold = people(400)
    whole = dedupe(table).to_frame()
    assert score_clusters(whole.join(gold, "id")).metrics["f1"] > 0.93
    turned = table.reverse().with_columns(pl.col("id").str.reverse())
    other = dedupe(turned[:150], turned[150:]).to_frame().reverse()
    assert whole["probability"].to_list() == other["probability"].to_list()
    pairs = set(zip(whole["cluster"], other["cluster"], strict=True))
    assert len(pairs) == whole["cluster"].n_unique() == other["cluster"].n_unique()


def test_the_search_by_keys_does_as_well_as_the_exact_one(people):
    table, gold = people(3_000)
    with patch("linkwright.linkers.dedupe.pairs.LARGE_ROWS", 0):
        clusters = dedupe(table)
    by_keys, exact = (
        score_clusters(each.to_frame().join(gold, "id")).metrics["f1"]
        for each in (clusters, dedupe(table))
    )
    assert by_keys > max(exact - 0.02, 0.95)
    largest = gold.filter(pl.len().over("gold_cluster") == 5).sort("gold_cluster")
    assert clusters.explain(*largest["id"][:2]).status == "linked"


def test_a_vague_row_does_not_chain_two_people(contacts):
    clusters = dedupe(with_rows(contacts, ["15", "Daniel Pryce", None, None, None]))
    assert not together(clusters, "2", "5")
    assert clusters.probability[-1] < 0.9


def test_ten_thousand_identical_rows_are_one_cluster_of_few_pairs(contacts, duplicates):
    copies = contacts[[5] * 10_000].with_columns(id=pl.format("c{}", pl.int_range(10_000)))
    clusters = dedupe(pl.concat([contacts, copies]))
    assert duplicates(clusters) == ALL | {frozenset(["6", *copies["id"]])}
    assert len(clusters.pairs) < 21_000
    assert len(dedupe(copies)) == 1


def test_hundreds_of_rows_that_are_nearly_equal_are_one_cluster(contacts):
    near = contacts[[5] * 300].with_columns(
        id=pl.format("c{}", pl.int_range(300)), visit=pl.int_range(300) * 37 % 1_000
    )
    assert together(dedupe(pl.concat([contacts, near], how="diagonal")), "6", *near["id"])


@pytest.mark.parametrize(
    "cells", [[None] * 4, ["Unknown", "n/a", None, "n/a"], [None, "Eskerby", None, None]]
)
def test_equal_rows_that_say_nothing_are_not_one_thing(contacts, duplicates, cells):
    assert duplicates(dedupe(with_rows(contacts, *([id_, *cells] for id_ in "xyz")))) == ALL


@pytest.mark.parametrize("header", ["updated", "visit"])
def test_a_date_in_which_all_duplicates_differ_is_no_evidence(contacts, duplicates, header):
    days = pl.date(2024, 1, 1) + pl.duration(days=pl.int_range(14) * 41)
    assert duplicates(dedupe(contacts.with_columns(days.cast(str).alias(header)))) == ALL


def test_rows_that_name_things_again_beside_free_text_are_joined_by_name():
    random, words = Random(0), [f"{a}{b}ing" for a in ("pl", "gr", "st", "cr") for b in "aeiou"]
    names = ["Norvik Optics", "Halden Marine", "Quist Paper Mills", "Torvane Foods", "Elm Forge"]
    rows = [
        {"id": n, "name": names[n % 5], "subject": " ".join(random.sample(words, 6))}
        for n in range(150)
    ]
    assert dedupe(rows).cluster.tolist() == [1, 2, 3, 4, 5] * 30


def test_blocks_of_components_give_what_the_whole_does(people):
    table = people(300)[0]
    with patch("linkwright.linkers.dedupe.pairs.LARGE_ROWS", 0):
        whole = dedupe(table).to_frame()
        with patch("linkwright.linkers.dedupe.grouping._PAIRS_PER_BLOCK", 20):
            assert dedupe(table).to_frame().equals(whole)


def test_a_sprawling_component_is_cut_only_at_its_weak_ties(contacts, found, duplicates):
    with patch("linkwright.linkers.dedupe.grouping._MOST_PAIRS", 10):
        cut = dedupe(contacts)
        assert "did not bring near" in cut.explain("11", "14").note
    assert "a join needs" in found.explain("11", "14").note
    assert duplicates(cut) == ALL


def test_a_higher_precision_takes_a_higher_threshold(people):
    table = people(300)[0]
    low, high = (dedupe(table, min_precision=aim) for aim in (0.8, 0.99))
    assert low.threshold < high.threshold
    assert len(low) < len(high)


def test_a_table_without_duplicates_has_none(people):
    table, gold = people(500)
    distinct = table.filter(gold["gold_cluster"].is_first_distinct())
    assert len(dedupe(distinct)) >= len(distinct) - 2


@pytest.mark.parametrize("size", [0, 1, 2])
def test_tiny_tables(contacts, size):
    assert dedupe(contacts[:size]).cluster.tolist() == [1, 2][:size]


def test_entities_as_rows():
    names = ["Norvik Electric Kettle NK170", "Norvik electric kettle NK-170", "Garden hose, green"]
    clusters = dedupe([Entity(str(n), [name]) for n, name in enumerate(names)])
    assert clusters.cluster.tolist() == [1, 1, 2]


def test_verdicts_hold_across_a_cluster(contacts, found):
    clusters = found.again(known=[("13", "14")], rejected=[("3", "8"), ("7", None)])
    assert together(clusters, "13", "14")
    assert clusters.probability[-1] == 1
    assert not together(clusters, "3", "8")
    assert together(clusters, "1", "3") != together(clusters, "1", "8")
    assert not together(clusters, "4", "7")
    assert "'3' and '8' are a rejected pair" in clusters.explain("3", "8").note
    assert clusters.explain("13", "14").status == "known"


def test_a_rejected_pair_parts_identical_rows(contacts):
    table = with_rows(contacts, ["15", *contacts.row(5)[1:]])
    assert not together(dedupe(table, rejected=[("6", "15")]), "6", "15")


def test_pairs_marked_false_among_the_known_are_rejected(contacts, duplicates):
    labels = pl.DataFrame({"source_id": ["4", "13"], "target_id": ["7", "14"], "label": [0, 1]})
    assert duplicates(dedupe(contacts, known=labels)) == ALL - sets("4 7") | sets("13 14")


def test_must_agree_holds_through_a_blank_row(contacts):
    table = with_rows(contacts, ["15", "Zoe Brandvold", None, *contacts.row(0)[3:]])
    clusters = dedupe(table, must_agree="Town")
    assert not together(clusters, "1", "8")
    assert together(clusters, "15", "1") or together(clusters, "15", "8")
    assert "must agree" in clusters.explain("1", "8").note


def test_an_ignored_column_is_no_evidence_but_is_merged(contacts, found):
    clusters = dedupe(contacts.with_columns(batch=pl.int_range(14) // 2), ignore="batch")
    assert clusters.to_frame().equals(found.to_frame())
    assert "batch" in clusters.merged().columns


def test_tables_whose_headers_differ_and_whose_ids_clash(contacts, duplicates):
    theirs = contacts[[0, 3, 5, 8, 12, 13]].rename(
        {"name": "client", "town": "city", "email": "contact"}
    )
    theirs = theirs.with_columns(id=pl.int_range(1, 7)).select(
        "contact", "id", "city", "client", "born"
    )
    options = {"names": ["crm", "shop"], "duplicate_free": "crm"}
    clusters = dedupe(
        contacts, theirs, known=[(("crm", 11), "crm:11"), ("shop:5", "13")], **options
    )
    assert clusters.to_frame().row(-1)[::3] == ("6", "shop")
    assert clusters.merged().columns == ["cluster", "rows", *contacts.columns[1:]]
    assert duplicates(clusters) >= sets("crm:6 shop:3", "crm:13 shop:5", "crm:14 shop:6")
    assert all(sum(id_.startswith("crm") for id_ in ids) == 1 for ids in duplicates(clusters))

    named = pl.DataFrame(
        {"source_table": ["shop"], "source_id": [3], "target_table": ["crm"], "target_id": [6]}
    )
    assert not together(clusters.again(rejected=named), "crm:6", "shop:3")
    with pytest.raises(
        LinkwrightError, match="several tables have the id '1'; write it as 'crm:1'"
    ):
        clusters.again(known=[("1", "13")])


def test_a_pandas_index_gives_the_ids(contacts):
    frame = contacts.drop("id").to_pandas()
    assert dedupe(frame).to_frame().filter(cluster="1")["id"].to_list() == ["0", "2", "7"]


@pytest.mark.parametrize("pair", [("1", "3"), ("8", "3"), ("2", "5"), ("11", "14"), ("10", None)])
def test_explanations_add_up_and_agree_with_the_clusters(found, pair):
    why = found.explain(*pair)
    assert why.base + sum(piece.amount for piece in why.evidence) == pytest.approx(why.score)
    assert (why.status == "linked") == together(found, why.source_id, why.target_id)
    assert (why.status == "linked") == (why.probability >= found.threshold)
    assert {"name", "born"} <= {piece.name for piece in why.evidence}


def test_the_threshold_moves_the_clusters(contacts):
    assert len(dedupe(contacts, min_probability=1)) == 14
    assert len(dedupe(contacts, min_probability=0)) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            {"known": [("1", "2"), ("2", "6")], "rejected": [("6", "1")]},
            "'6' and '1' are a rejected",
        ),
        ({"known": [("1", "2")], "must_agree": "born"}, "'1' and '2' differ in 'born'"),
        ({"known": [("1", "2")], "duplicate_free": "table"}, "free of duplicates"),
        ({"known": [("1", "99")]}, "none of its 1 pairs fits"),
        ({"rejected": [("1", "99")]}, "no row has the id '99'"),
        ({"must_agree": "vat"}, "no column 'vat'"),
        ({"compare": "town=email"}, "cannot be one column"),
        ({"ignore": ["name", "town", "born", "email"]}, "every column is ignored"),
        ({"duplicate_free": "shop"}, "no table 'shop'"),
        ({"min_probability": 90}, "from 0 to 1"),
        ({"min_precision": 0}, "above 0"),
        ({"min_precision": 0.9, "min_probability": 0.5}, "not both"),
        ({"names": ["a", "b"]}, "a name of its own"),
        ({"remove": ["1"]}, "needs a store"),
    ],
)
def test_bad_options(contacts, options, cause):
    with pytest.raises(LinkwrightError, match=cause):
        dedupe(contacts, **options)


def test_known_pairs_that_fit_in_part_are_used_with_a_warning(found):
    with pytest.warns(LinkwrightWarning, match="left out 1 of 2 pairs"):
        assert together(found.again(known=[("1", "99"), ("13", "14")]), "13", "14")


class TestCommand:
    @pytest.fixture
    def table(self, contacts, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        contacts.write_csv("a.csv")
        return "a.csv"

    def test_it_writes_what_the_function_returns(self, cli, table, found):
        ran = cli("dedupe", table, "-o", "c.csv", "--merged", "m.parquet", "--keep", "longest")
        assert "9 clusters of 14 rows" in ran.err
        written = pl.read_csv("c.csv", infer_schema=False)
        assert written.drop("probability").equals(found.to_frame().drop("probability"))
        assert pl.read_parquet("m.parquet").equals(found.merged("longest"))

    def test_repeated_ids_have_a_way_out_and_formulas_stay_text(self, cli, table, contacts):
        contacts[[0, 0, 1]].with_columns(town=pl.lit("=1+1")).write_csv(table)
        assert "--number-rows" in cli("dedupe", table).err
        lines = cli("dedupe", table, "--number-rows", "--join").out.splitlines()
        assert lines[0].split("\t")[:4] == ["id", "cluster", "probability", "row.id"]
        assert [line.split("\t")[:2] for line in lines[1:]] == [["1", "1"], ["2", "1"], ["3", "2"]]
        assert "\t'=1+1\t" in lines[1]

    def test_explain(self, cli, table):
        for flags in [], ["--dedupe"]:
            why = json.loads(cli("explain", table, *flags, "--source", "4", "--json").out)
            assert (why["target_id"], why["status"]) == ("7", "linked")
        assert cli("explain", table).out.count("\nlinked: ") == 9

    def test_linking_a_file_to_itself_points_here(self, cli, table, contacts):
        contacts.write_csv("b.csv")
        assert "linkwright dedupe" in cli("link", table, f"./{table}").err
        assert "dedupe" not in cli("link", table, "b.csv").err

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ("", "at least one table"),
            ("a.csv a.csv", "given twice"),
            ("a.csv -o a.csv", "one of the inputs"),
            ("a.csv --merged a.csv", "one of the inputs"),
            ("a.csv -o c.csv --merged c.csv", "a file each"),
            ("a.csv -o c.ttl", "cannot tell the format"),
            ("a.csv --keep longest", "--merged"),
            ("a.csv --store s --merged m.csv --keep newest", "unknown rule"),
            ("a.csv --store s -o s/c.csv", "inside the store"),
            ("--store nowhere", "there is no store here"),
        ],
    )
    def test_bad_arguments_write_nothing(self, cli, table, tmp_path, arguments, cause):
        ran = cli("dedupe", *arguments.split(), "-q")
        assert (ran.code, ran.err.count("\n")) == (1, 1)
        assert cause in ran.err
        assert [path.name for path in tmp_path.rglob("[!.]*.*")] == [table]
