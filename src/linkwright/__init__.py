"""Link records, graphs, mentions and word senses, and measure the result."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linkwright.blocking import (
        BlockingStrategy,
        EmbeddingSimilarityBlocker,
        ExactMatch,
        LabelOverlap,
        UnionBlocker,
    )
    from linkwright.core.candidates import Candidates
    from linkwright.core.entities import Entities
    from linkwright.core.entity import AlignmentResult, Entity, label_texts
    from linkwright.core.errors import InputError, LinkwrightError, LinkwrightWarning
    from linkwright.core.explanations import Explanation
    from linkwright.core.links import Links
    from linkwright.core.mentions import documents_of
    from linkwright.core.source import CachingEntitySource, EntitySource
    from linkwright.core.system.retries import Retries
    from linkwright.datasets.senses import RaganatoDataset, SemCorDataset, UfsacDataset
    from linkwright.eval import EvaluationReport, Evaluator
    from linkwright.eval.completion.paths import evaluate_paths
    from linkwright.eval.completion.ranks import evaluate_completion
    from linkwright.formats import read_entities, read_links, write_links
    from linkwright.linkers import (
        BaseLinker,
        FeatureClassifierLinker,
        Linker,
        StringSimilarityLinker,
        TableLinker,
        link,
    )
    from linkwright.linkers.completion import reason
    from linkwright.linkers.embedding import GcnAlignLinker, KGELinker
    from linkwright.linkers.graphs.linker import GraphLinker
    from linkwright.linkers.llm import ChatEALinker, LlmBaseLinker, LlmRerankerLinker
    from linkwright.linkers.mentions import MentionLinker
    from linkwright.linkers.neural import (
        BiEncoderLinker,
        BlinkLinker,
        CrossEncoderLinker,
        GlossBertLinker,
        ReFinEDLinker,
    )
    from linkwright.linkers.ontologies.linker import OntologyLinker
    from linkwright.linkers.sense_alignment.linker import SenseAlignmentLinker
    from linkwright.linkers.senses import FirstSenseLinker, LeskLinker
    from linkwright.linkers.senses.candidates import SenseCandidates
    from linkwright.linkers.senses.default import SenseLinker
    from linkwright.llm import CountingLlmClient, LlmClient, create_client
    from linkwright.matching import (
        GreedyMatcher,
        Matcher,
        OptimalMatcher,
        RankedMatcher,
        ThresholdMatcher,
    )
    from linkwright.reasoning.reasoner import RuleReasoner
    from linkwright.reasoning.rules import RuleSet
    from linkwright.review import Review
    from linkwright.scoring import Scorer
    from linkwright.sources.index import AliasIndex
    from linkwright.sources.wikidata import WikidataEntitySource
    from linkwright.sources.wordnet import (
        WnEntitySource,
        sensekey_to_synset_id,
        synset_id_to_sensekey,
    )
    from linkwright.train import CrossEncoderTrainer, Trainer, TrainingArguments

__version__ = "0.1.0"

__all__ = [
    "AliasIndex",
    "AlignmentResult",
    "BaseLinker",
    "BiEncoderLinker",
    "BlinkLinker",
    "BlockingStrategy",
    "CachingEntitySource",
    "Candidates",
    "ChatEALinker",
    "CountingLlmClient",
    "CrossEncoderLinker",
    "CrossEncoderTrainer",
    "EmbeddingSimilarityBlocker",
    "Entities",
    "Entity",
    "EntitySource",
    "EvaluationReport",
    "Evaluator",
    "ExactMatch",
    "Explanation",
    "FeatureClassifierLinker",
    "FirstSenseLinker",
    "GcnAlignLinker",
    "GlossBertLinker",
    "GraphLinker",
    "GreedyMatcher",
    "InputError",
    "KGELinker",
    "LabelOverlap",
    "LeskLinker",
    "Linker",
    "Links",
    "LinkwrightError",
    "LinkwrightWarning",
    "LlmBaseLinker",
    "LlmClient",
    "LlmRerankerLinker",
    "Matcher",
    "MentionLinker",
    "OntologyLinker",
    "OptimalMatcher",
    "RaganatoDataset",
    "RankedMatcher",
    "ReFinEDLinker",
    "Retries",
    "Review",
    "RuleReasoner",
    "RuleSet",
    "Scorer",
    "SemCorDataset",
    "SenseAlignmentLinker",
    "SenseCandidates",
    "SenseLinker",
    "StringSimilarityLinker",
    "TableLinker",
    "ThresholdMatcher",
    "Trainer",
    "TrainingArguments",
    "UfsacDataset",
    "UnionBlocker",
    "WikidataEntitySource",
    "WnEntitySource",
    "create_client",
    "documents_of",
    "evaluate_completion",
    "evaluate_paths",
    "label_texts",
    "link",
    "read_entities",
    "read_links",
    "reason",
    "sensekey_to_synset_id",
    "synset_id_to_sensekey",
    "write_links",
]

# Names load on first use, so that `import linkwright` does no work.
_HOMES = {
    "blocking": [
        "BlockingStrategy",
        "EmbeddingSimilarityBlocker",
        "ExactMatch",
        "LabelOverlap",
        "UnionBlocker",
    ],
    "linkers.senses.candidates": ["SenseCandidates"],
    "core.candidates": ["Candidates"],
    "core.entities": ["Entities"],
    "core.entity": ["AlignmentResult", "Entity", "label_texts"],
    "core.errors": ["InputError", "LinkwrightError", "LinkwrightWarning"],
    "core.explanations": ["Explanation"],
    "core.links": ["Links"],
    "core.mentions": ["documents_of"],
    "core.system.retries": ["Retries"],
    "core.source": ["CachingEntitySource", "EntitySource"],
    "datasets.senses": ["RaganatoDataset", "SemCorDataset", "UfsacDataset"],
    "eval": ["EvaluationReport", "Evaluator"],
    "eval.completion.ranks": ["evaluate_completion"],
    "eval.completion.paths": ["evaluate_paths"],
    "formats": ["read_entities", "read_links", "write_links"],
    "linkers": [
        "BaseLinker",
        "FeatureClassifierLinker",
        "Linker",
        "StringSimilarityLinker",
        "TableLinker",
        "link",
    ],
    "linkers.completion": ["reason"],
    "linkers.embedding": ["GcnAlignLinker", "KGELinker"],
    "linkers.graphs.linker": ["GraphLinker"],
    "linkers.llm": ["ChatEALinker", "LlmBaseLinker", "LlmRerankerLinker"],
    "linkers.mentions": ["MentionLinker"],
    "linkers.neural": [
        "BiEncoderLinker",
        "BlinkLinker",
        "CrossEncoderLinker",
        "GlossBertLinker",
        "ReFinEDLinker",
    ],
    "linkers.ontologies.linker": ["OntologyLinker"],
    "linkers.sense_alignment.linker": ["SenseAlignmentLinker"],
    "linkers.senses": ["FirstSenseLinker", "LeskLinker"],
    "linkers.senses.default": ["SenseLinker"],
    "llm": ["CountingLlmClient", "LlmClient", "create_client"],
    "matching": ["GreedyMatcher", "Matcher", "OptimalMatcher", "RankedMatcher", "ThresholdMatcher"],
    "reasoning.reasoner": ["RuleReasoner"],
    "reasoning.rules": ["RuleSet"],
    "review": ["Review"],
    "scoring": ["Scorer"],
    "sources.index": ["AliasIndex"],
    "sources.wikidata": ["WikidataEntitySource"],
    "sources.wordnet": ["WnEntitySource", "sensekey_to_synset_id", "synset_id_to_sensekey"],
    "train": ["CrossEncoderTrainer", "Trainer", "TrainingArguments"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"linkwright.{module}"), name)
    raise AttributeError(f"module 'linkwright' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
