"""The benchmarks and the methods, by name. Adding one is adding an entry."""

from linkwright.bench.completion import COMPLETION_BENCHMARKS, COMPLETION_METHODS
from linkwright.bench.deep import DEEP_METHODS
from linkwright.bench.entries import Benchmark, Method, through_link
from linkwright.bench.graphs import (
    LITERALS,
    NAMES,
    NAMES_AND_SEEDS,
    STRUCTURE,
    dbp15k_benchmarks,
    openea_benchmarks,
    papers_benchmark,
    region_benchmark,
    thinned_benchmark,
)
from linkwright.bench.language_models import LLM_METHODS
from linkwright.bench.mentions import MENTION_BENCHMARKS, MENTION_METHODS
from linkwright.bench.ontologies import ONTOLOGIES, ONTOLOGY_BENCHMARKS
from linkwright.bench.sense_alignment import DICTIONARIES, SENSE_ALIGNMENT_BENCHMARKS
from linkwright.bench.senses import SENSE_BENCHMARKS, SENSE_METHODS
from linkwright.bench.tables import TABLES, TABLES_WITH_KNOWN, table_benchmarks
from linkwright.datasets.catalogue import ABT_BUY, D_W, D_Y, DBLP_ACM, FR_EN, ZH_EN

BENCHMARKS: dict[str, Benchmark] = {
    **table_benchmarks(ABT_BUY),
    **table_benchmarks(DBLP_ACM),
    "dblp-acm-rdf": papers_benchmark(DBLP_ACM),
    **dbp15k_benchmarks(ZH_EN),
    "dbp15k-zh-en-small": region_benchmark(ZH_EN),
    **dbp15k_benchmarks(FR_EN),
    "dbp15k-fr-en-thinned": thinned_benchmark(FR_EN),
    **openea_benchmarks(D_W),
    **openea_benchmarks(D_Y),
    **ONTOLOGY_BENCHMARKS,
    **SENSE_BENCHMARKS,
    **SENSE_ALIGNMENT_BENCHMARKS,
    **MENTION_BENCHMARKS,
    **COMPLETION_BENCHMARKS,
}

METHODS: dict[str, Method] = {
    "exact": Method(
        "string",
        [TABLES, TABLES_WITH_KNOWN, NAMES, NAMES_AND_SEEDS, ONTOLOGIES],
        through_link(method="exact"),
        "Names only; links every pair of equal names.",
    ),
    "string": Method(
        "string",
        [TABLES, TABLES_WITH_KNOWN, NAMES, NAMES_AND_SEEDS, ONTOLOGIES],
        through_link(method="string"),
        "Names only; each source's best candidate, not one-to-one.",
    ),
    "table": Method(
        "classical",
        [TABLES, TABLES_WITH_KNOWN],
        through_link(method="table"),
        "All columns; links by probability, not one-to-one.",
    ),
    "classifier": Method(
        "classical",
        [TABLES_WITH_KNOWN],
        through_link(method="classifier"),
        "All columns, weighted by the known links alone; links by probability, not one-to-one.",
    ),
    "graph": Method(
        "classical",
        [STRUCTURE, NAMES, NAMES_AND_SEEDS, LITERALS],
        through_link(method="graph"),
        "Whatever names, attribute values and structure there are; links compete for their ends.",
    ),
    "ontology": Method(
        "classical",
        [ONTOLOGIES],
        through_link(method="ontology"),
        "Names, synonyms and the hierarchy; incoherent links are dropped; no outside ontology.",
    ),
    "ontology-names": Method(
        "classical",
        [ONTOLOGIES],
        through_link(method="ontology", evidence="names"),
        "As `ontology`, by names and synonyms alone.",
        on_request=True,
    ),
    "ontology-meaning": Method(
        "deep",
        [ONTOLOGIES],
        through_link(method="ontology", encoder="Xenova/all-MiniLM-L6-v2"),
        "As `ontology`, and the meaning of names by all-MiniLM-L6-v2.",
        on_request=True,
    ),
    "sense-wording": Method(
        "classical",
        [DICTIONARIES],
        through_link(method="sense-alignment", encoder="none"),
        "The wording of definitions, and each pair's standing within its headword.",
    ),
    "sense-alignment": Method(
        "deep",
        [DICTIONARIES],
        through_link(method="sense-alignment"),
        "Wording and meaning of definitions, and each pair's standing within its headword.",
        on_request=True,
    ),
    "kge": Method(
        "graph embedding",
        [STRUCTURE, NAMES_AND_SEEDS],
        through_link(method="kge"),
        "Structure only; one embedding model trained on both graphs with the seeds shared.",
        on_request=True,
    ),
    "gcn": Method(
        "graph embedding",
        [STRUCTURE, NAMES_AND_SEEDS],
        through_link(method="gcn"),
        "Structure only; a graph network trained on the seeds.",
        on_request=True,
    ),
    "rdgcn": Method(
        "graph embedding",
        [NAMES_AND_SEEDS],
        through_link(method="rdgcn"),
        "Vectors of the names, refined through the relations and trained on the seeds.",
        on_request=True,
    ),
    **DEEP_METHODS,
    **SENSE_METHODS,
    **MENTION_METHODS,
    **COMPLETION_METHODS,
    **LLM_METHODS,
}
