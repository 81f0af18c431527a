"""Deduplicate a table of people with Splink on DuckDB. Runs in Splink's own environment.

Arguments: `synthetic` or `historical`, TABLE, OUTPUT, THRESHOLD. Each has its own settings, fitted
without labels; those for the historical persons follow Splink's example for that set. It writes the
connected components of the pairs that reach the threshold.
"""

import sys

import duckdb
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink_people import load, trained


def historical(connection, tables):
    def start(column, length):
        return f"substr({column}, 1, {length})"

    settings = SettingsCreator(
        link_type="dedupe_only",
        unique_id_column_name="id",
        comparisons=[
            cl.ForenameSurnameComparison(
                "first_name", "surname", forename_surname_concat_col_name="first_and_surname"
            ),
            cl.DateOfBirthComparison("dob", input_is_string=True),
            cl.PostcodeComparison("postcode_fake"),
            cl.ExactMatch("birth_place").configure(term_frequency_adjustments=True),
            cl.ExactMatch("occupation").configure(term_frequency_adjustments=True),
        ],
        blocking_rules_to_generate_predictions=[
            block_on(start("first_name", 3), start("surname", 4)),
            block_on("surname", "dob"),
            block_on("first_name", "dob"),
            block_on("postcode_fake", "first_name"),
            block_on("postcode_fake", "surname"),
            block_on("dob", "birth_place"),
            block_on(start("postcode_fake", 3), "dob"),
            block_on(start("postcode_fake", 3), "first_name"),
            block_on(start("postcode_fake", 3), "surname"),
            block_on(start("first_name", 2), start("surname", 2), start("dob", 4)),
        ],
        retain_matching_columns=False,
    )
    linker = Linker(tables, settings, DuckDBAPI(connection), input_table_aliases=tables)
    sure = [
        block_on("first_name", "surname", "dob"),
        block_on(start("first_name", 2), "surname", start("postcode_fake", 2)),
        block_on("dob", "postcode_fake"),
    ]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.6)
    linker.training.estimate_u_using_random_sampling(max_pairs=5e6, seed=0)
    for rule in block_on("first_name", "surname"), block_on("dob"):
        linker.training.estimate_parameters_using_expectation_maximisation(
            rule, estimate_without_term_frequencies=True
        )
    return linker


kind, table, output, threshold = sys.argv[1:]
connection = duckdb.connect()
load(connection, "people", table)
linker = {"synthetic": trained, "historical": historical}[kind](connection, ["people"])
pairs = linker.inference.predict(threshold_match_probability=float(threshold))
clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, float(threshold))
connection.sql(f"select id, cluster_id as cluster from {clusters.physical_name}").write_csv(output)
