"""Link two synthetic tables of people with Splink on DuckDB. Runs in Splink's own environment.

Arguments: SOURCE TARGET OUTPUT. The settings follow Splink's tutorial for person records: its
comparison templates, term frequencies, several tight blocking rules, u from random pairs and m by
expectation-maximisation, without labels. It writes the pairs at probability 0.5 or more that are
the best of both their rows, since neither table holds duplicates.
"""

import sys

import duckdb
from splink_people import load, trained

source, target, output = sys.argv[1:]

connection = duckdb.connect()
load(connection, "a", source)
load(connection, "b", target)
linker = trained(connection, ["a", "b"])
pairs = linker.inference.predict(threshold_match_probability=0.5)
connection.sql(
    f"""
    select id_l as source_id, id_r as target_id, match_weight as score from {pairs.physical_name}
    qualify row_number() over (partition by id_l order by match_weight desc, id_r) = 1
        and row_number() over (partition by id_r order by match_weight desc, id_l) = 1
    """
).write_csv(output)
