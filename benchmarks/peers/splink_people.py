"""Splink's settings for the synthetic people, after its tutorial for person records."""

import splink.comparison_level_library as cll
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on


def load(connection, name, path):
    """Read a CSV file into a table, in lower case."""
    table = connection.read_csv(path, all_varchar=True)
    cells = ", ".join(f"lower({column}) as {column}" for column in table.columns)
    table.project(cells).create(name)


def trained(connection, tables):
    """Return a linker of these tables, fitted without labels."""
    # One comparison for the columns of a home: as independent evidence, they make housemates match.
    same_street = cll.JaroWinklerLevel("address", 0.9)
    same_postcode, same_city = cll.ExactMatchLevel("postcode"), cll.ExactMatchLevel("city")
    home = cl.CustomComparison(
        output_column_name="home",
        comparison_levels=[
            cll.And(cll.NullLevel("address"), cll.NullLevel("postcode"), cll.NullLevel("city")),
            cll.And(cll.Or(same_postcode, same_city), same_street),
            cll.ExactMatchLevel("postcode", term_frequency_adjustments=True),
            same_street,
            cll.ExactMatchLevel("city", term_frequency_adjustments=True),
            cll.ElseLevel(),
        ],
    )
    link_type = "link_only" if len(tables) > 1 else "dedupe_only"
    settings = SettingsCreator(
        link_type=link_type,
        unique_id_column_name="id",
        comparisons=[
            cl.ForenameSurnameComparison("first_name", "last_name"),
            cl.LevenshteinAtThresholds("birth_date", [1, 2]),
            home,
            cl.LevenshteinAtThresholds("email", [2]),
        ],
        blocking_rules_to_generate_predictions=[
            block_on("first_name", "last_name"),
            block_on("birth_date", "last_name"),
            block_on("birth_date", "first_name"),
            block_on("birth_date", "postcode"),
            block_on("postcode", "last_name"),
            block_on("postcode", "first_name"),
            block_on("address"),
            block_on("email"),
        ],
        retain_matching_columns=False,
    )
    linker = Linker(tables, settings, DuckDBAPI(connection), input_table_aliases=tables)
    linker.training.estimate_probability_two_random_records_match(
        [block_on("first_name", "last_name", "birth_date"), block_on("email", "birth_date")],
        recall=0.6,
    )
    linker.training.estimate_u_using_random_sampling(max_pairs=5e6, seed=0)
    for rule in block_on("first_name", "last_name"), block_on("birth_date", "postcode"):
        linker.training.estimate_parameters_using_expectation_maximisation(
            rule, estimate_without_term_frequencies=True
        )
    return linker
