from .blocking import (
    BlockingStrategy,
    EmbeddingSimilarityBlocker,
    ExactMatch,
    LabelOverlap,
    UnionBlocker,
    sample_hard_negatives,
)
from .core.candidates import Candidates
from .core.entities import Entities
from .core.entity import AlignmentResult, Entity, label_texts
from .core.errors import InputError, LinkwrightError, LinkwrightWarning
from .core.explanations import Explanation
from .core.links import Links
from .core.mentions import documents_of
from .core.source import CachingEntitySource, EntitySource
from .core.system.retries import Retries
from .datasets.senses import RaganatoDataset, SemCorDataset, UfsacDataset
from .eval import EvaluationReport, Evaluator
from .eval.completion.paths import evaluate_paths
from .eval.completion.ranks import evaluate_completion
from .formats import read_entities, read_links, write_links
from .linkers import (
    BaseLinker,
    FeatureClassifierLinker,
    Linker,
    StringSimilarityLinker,
    TableLinker,
    link,
)
from .linkers.completion import reason
from .linkers.dedupe.api import dedupe
from .linkers.dedupe.result import Clusters
from .linkers.embedding import GcnAlignLinker, KGELinker, RDGCNLinker
from .linkers.graphs.linker import GraphLinker
from .linkers.llm import ChatEALinker, LlmBaseLinker, LlmRerankerLinker
from .linkers.mentions import MentionLinker
from .linkers.neural import (
    BiEncoderLinker,
    BlinkLinker,
    CrossEncoderLinker,
    GlossBertLinker,
    ReFinEDLinker,
)
from .linkers.ontologies.linker import OntologyLinker
from .linkers.sense_alignment.linker import SenseAlignmentLinker
from .linkers.senses import FirstSenseLinker, LeskLinker
from .linkers.senses.candidates import SenseCandidates
from .linkers.senses.default import SenseLinker
from .llm import CountingLlmClient, LlmClient, create_client
from .matching import (
    GreedyMatcher,
    Matcher,
    OptimalMatcher,
    RankedMatcher,
    ThresholdMatcher,
)
from .reasoning.reasoner import RuleReasoner
from .reasoning.rules import RuleSet
from .review import ClusterReview, Review
from .scoring import Scorer
from .sources.index import AliasIndex
from .sources.wikidata import WikidataEntitySource
from .sources.wordnet import (
    WnEntitySource,
    sensekey_to_synset_id,
    synset_id_to_sensekey,
)
from .train import CrossEncoderTrainer, Trainer, TrainingArguments

__version__: str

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
    "ClusterReview",
    "Clusters",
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
    "RDGCNLinker",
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
    "dedupe",
    "documents_of",
    "evaluate_completion",
    "evaluate_paths",
    "label_texts",
    "link",
    "read_entities",
    "read_links",
    "reason",
    "sample_hard_negatives",
    "sensekey_to_synset_id",
    "synset_id_to_sensekey",
    "write_links",
]
