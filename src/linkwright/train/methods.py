"""The trainers that the registry names. Each leaves a model that the base install can run."""

import logging
from typing import Any

import numpy as np

from linkwright import neural
from linkwright.blocking.base import gather
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.linkers.neural.blink import DEFAULT_RERANKER, SHORT_INPUT, BlinkLinker
from linkwright.linkers.senses.candidates import SenseCandidates
from linkwright.pipeline.known import locate_known
from linkwright.train.arguments import TrainingArguments
from linkwright.train.blink import train_blink
from linkwright.train.examples import Pair, side_of
from linkwright.train.trainers import CrossEncoderTrainer, Trainer

_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 10, 2000

_QUICK = {"negative_samples_ratio": 2, "bf16": True, "freeze_embeddings": True}
# Where the defaults of `linkwright train` differ from those of `TrainingArguments`.
RECIPES: dict[str, dict[str, Any]] = {
    "glossbert": _QUICK | {"learning_rate": 1e-4, "loss": "softmax"},
    "blink": _QUICK | {"learning_rate": 2e-4},
}

_logger = logging.getLogger(__name__)


def fit(
    linker_class: Any,
    args: TrainingArguments,
    source: Entities,
    target: Entities | EntitySource,
    known: Any,
    **options: Any,
) -> None:
    """Train a linker that learns by its own `fit`."""
    linker_class(**options).fit(source, target, known).save(args.output_dir)


def fine_tune(
    linker_class: Any,
    args: TrainingArguments,
    source: Entities,
    target: Entities | EntitySource,
    known: Any,
    *,
    validation: Any = None,
    encoder: PathLike = _ENCODER,
    **model_options: Any,
) -> None:
    """Train a model of `linkwright.neural`, and leave it in `args.output_dir` with its export."""
    pairs, held_out = _split(source, target, known, validation, args.seed)
    model = getattr(neural, linker_class._CLASS)(encoder, **model_options)
    trainer = Trainer if isinstance(model, neural.BiEncoder) else CrossEncoderTrainer
    trainer(model, args, pairs, held_out, target, train_dataset2=target).train()
    model.export_onnx(args.output_dir)


def fine_tune_glossbert(
    linker_class: Any,
    args: TrainingArguments,
    source: Entities,
    target: Entities | EntitySource,
    known: Any,
    *,
    validation: Any = None,
    encoder: PathLike = _ENCODER,
    max_length: int = SHORT_INPUT,
) -> None:
    """Train a GlossBERT that starts from each sense's prior."""
    pairs, held_out = _split(source, target, known, validation, args.seed)
    model = neural.GlossBertEncoder(encoder, max_length, seed=args.seed, sense_prior=True)
    # The prior rules out the other parts of speech.
    CrossEncoderTrainer(
        model, args, pairs, held_out, target, SenseCandidates(), train_dataset2=target
    ).train()
    model.export_onnx(args.output_dir)


def fine_tune_blink(
    linker_class: type[BlinkLinker],
    args: TrainingArguments,
    source: Entities,
    target: Entities | EntitySource,
    known: Any,
    *,
    validation: Any = None,
    encoder: PathLike = _ENCODER,
    max_length: int = SHORT_INPUT,
) -> None:
    """Train a retriever, and then a reranker on what it retrieves. `args.loss` is the first's."""
    pairs, held_out = _split(source, target, known, validation, args.seed)
    # The pretrained reranker reads English. Whoever names another encoder may not have that.
    reranker = DEFAULT_RERANKER if encoder == _ENCODER else encoder
    linker = linker_class(
        neural.BiEncoder(encoder, max_length),
        neural.CrossEncoder(reranker, max_length, seed=args.seed),
        entity_encoder=neural.BiEncoder(encoder, max_length),
    )
    train_blink(linker, args, pairs, held_out, target)


def _split(
    source: Entities, target: Entities | EntitySource, known: Any, validation: Any, seed: int
) -> tuple[list[Pair], list[Pair] | None]:
    pairs = _pairs(known, source, target)
    if validation is None:
        pairs, held_out = _hold_out(pairs, seed)
    else:
        held_out = _pairs(validation, source, target)
    _logger.info(
        "learning from %s links, validating on %s", f"{len(pairs):,}", f"{len(held_out):,}"
    )
    return pairs, held_out or None


def _pairs(links: Any, source: Entities, target: Entities | EntitySource) -> list[Pair]:
    listed = target if isinstance(target, Entities) else gather([])
    found, rows, columns = locate_known(
        links, Candidates.from_pairs(source, listed, [], []), target
    )
    if not len(rows):
        raise LinkwrightError("there are no known links to learn from")
    return Candidates.from_pairs(source, found.target, rows, columns).entity_pairs()


def _hold_out(pairs: list[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Set a tenth of the sources aside: whole documents, or else passages, where there are many."""
    sources = side_of((source for source, _ in pairs), "source")
    wanted = min(len(sources) // 10, _MOST_HELD_OUT)
    if wanted < _FEWEST_HELD_OUT:
        return pairs, []
    rng = np.random.default_rng(seed)
    for units in sources.properties.get_column("document", default=None), sources.table["text"]:
        if units is not None and not units.has_nulls() and units.n_unique() >= _FEWEST_HELD_OUT:
            codes = units.cast(str).rank("dense").to_numpy()
            turn = rng.permutation(int(codes.max()) + 1)[codes]
            chosen = np.flatnonzero(turn <= np.sort(turn)[wanted - 1])
            if len(chosen) <= 3 * wanted:
                break
    else:
        chosen = rng.permutation(len(sources))[:wanted]
    held = {sources.ids[i] for i in chosen}
    return [p for p in pairs if p[0].id not in held], [p for p in pairs if p[0].id in held]
