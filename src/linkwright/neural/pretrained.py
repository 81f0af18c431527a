"""Networks and tokenizers from a folder or the Hugging Face Hub. Their own code is never run."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from linkwright.core.errors import InputError, import_extra
from linkwright.core.system.files import PathLike
from linkwright.encoders.model_files import HUB_NAME
from linkwright.encoders.networks import blaming, quietly
from linkwright.neural.inputs import TOKENIZER, Reader

transformers: Any = import_extra("transformers", "torch")


@contextmanager
def handling(name: PathLike, action: str) -> Iterator[None]:
    """Keep transformers quiet, and turn its errors into one line."""
    with blaming(Path(name), action), quietly(transformers.logging):
        yield


def read_config(name: PathLike) -> Any:
    """Read a model's configuration."""
    if Path(name).exists() and not Path(name, "config.json").is_file():
        raise InputError(name, "not a model's folder: it has no config.json")
    if not Path(name).exists() and not HUB_NAME.fullmatch(os.fspath(name)):
        raise InputError(name, "neither a folder nor a Hugging Face name")
    with handling(name, "find"):
        return transformers.AutoConfig.from_pretrained(os.fspath(name), trust_remote_code=False)


def read_network(name: PathLike, config: Any, *, head: bool, seed: int) -> tuple[Any, bool]:
    """Load a network, and say whether its head is new. Any other missing weight is an error."""
    maker = transformers.AutoModelForSequenceClassification if head else transformers.AutoModel
    with handling(name, "load"), torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        network, report = maker.from_pretrained(
            os.fspath(name),
            config=config,
            trust_remote_code=False,
            weights_only=True,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    misfits = [key if isinstance(key, str) else key[0] for key in report["mismatched_keys"]]
    new = sorted([*report["missing_keys"], *misfits])
    body = f"{network.base_model_prefix}." if head else ""
    if lost := [key for key in new if key.startswith(body) and "pooler." not in key]:
        raise InputError(name, f"lacks {len(lost)} weights, such as {lost[0]}")
    return network.float().eval(), head and bool(new)


def read_tokenizer(name: PathLike, config: Any, max_length: int) -> Reader:
    """Load a model's tokenizer. `max_length` is lowered to what the network has positions for."""
    with handling(name, "load the tokenizer of"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            os.fspath(name), trust_remote_code=False
        )
    # Without its files, a tokenizer loads with only its special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise InputError(name, "has no tokenizer.json or vocabulary")
    if config.pad_token_id is None:
        config.pad_token_id = tokenizer.pad_token_id or tokenizer.eos_token_id or 0
    return reader_of(tokenizer, config, max_length)


def reader_of(tokenizer: Any, config: Any, max_length: int) -> Reader:
    """Make a reader from one of transformers' tokenizers."""
    positions = getattr(config, "max_position_embeddings", None)
    # These families count positions from after the padding token's id.
    if positions and any(name in config.model_type for name in ("roberta", "camembert", "mpnet")):
        positions -= 2
    with tempfile.TemporaryDirectory() as folder:
        tokenizer.backend_tokenizer.save(str(Path(folder, TOKENIZER)))
        return Reader(Path(folder), max_length, positions)
