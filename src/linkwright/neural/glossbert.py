"""GlossBERT's Sent-CLS-WS.

Huang, Sun, Qiu and Huang 2019, "GlossBERT: BERT for Word Sense Disambiguation with Gloss
Knowledge".
"""

import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any, Self

import torch

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.neural.cross_encoder import CrossEncoder
from linkwright.neural.exported import has_sense_prior
from linkwright.neural.inference import GLOSSBERT
from linkwright.neural.pretrained import handling, reader_of, transformers

_CONFIG, _VOCABULARY, _WEIGHTS = _FILES = ("config.json", "vocab.txt", "pytorch_model.bin")
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}


class GlossBertEncoder(CrossEncoder):
    """Reads a sentence with the word between `"`, against `surface form : gloss`.

    The score is logit 1 minus logit 0. The other arguments are those of `CrossEncoder`.

    Args:
        sense_prior: Add the log of how common each sense is, by a wordnet's `count` and
            `sense_number`. The network then need not learn that from a whole corpus.
    """

    kind = GLOSSBERT
    _label_counts = (2,)

    def __init__(
        self,
        model_name_or_path: PathLike = "google-bert/bert-base-uncased",
        max_length: int = 512,
        *,
        seed: int = 0,
        sense_prior: bool = False,
    ) -> None:
        super().__init__(model_name_or_path, max_length, seed=seed)
        self.sense_prior = sense_prior

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Read what `save` wrote."""
        model = super().load(folder)
        model.sense_prior = has_sense_prior(folder, cls.kind)
        return model

    def _stored(self) -> dict[str, Any]:
        return {"sense_prior": self.sense_prior}

    @classmethod
    def from_checkpoint(cls, dir_or_zip: PathLike, max_length: int = 512) -> Self:
        """Load the authors' `config.json`, `vocab.txt` and `pytorch_model.bin`.

        They may lie in a folder within the one given. A missing weight is an error.
        """
        path = Path(dir_or_zip)
        if path.is_dir():
            names = [file.relative_to(path).as_posix() for file in path.rglob("*")]
            return cls._from_files(path / _checkpoint_in(path, names), path, max_length)
        with tempfile.TemporaryDirectory() as folder:
            _unpack(path, Path(folder))
            return cls._from_files(Path(folder), path, max_length)

    @staticmethod
    def _is_checkpoint(path: Path) -> bool:
        """Tell the authors' layout from transformers', whose configuration names a model type."""
        if not path.is_dir():
            return path.is_file() or path.suffix == ".zip"
        config = path / _CONFIG
        if config.is_file() and b'"model_type"' in config.read_bytes():
            return False
        return any(path.rglob(_WEIGHTS))

    @classmethod
    def _from_files(cls, folder: Path, given: Path, max_length: int) -> Self:
        with handling(given / _CONFIG, "configure"):
            config = transformers.BertConfig.from_json_file(folder / _CONFIG)
            config.num_labels = 2
            with torch.random.fork_rng(devices=[]):
                network = transformers.BertForSequenceClassification(config)
        weights = _read_weights(folder / _WEIGHTS, given / _WEIGHTS)
        wanted = network.state_dict()
        if lost := [name for name in wanted if name not in weights]:
            raise InputError(given / _WEIGHTS, f"lacks {len(lost)} weights: {', '.join(lost[:3])}")
        for name, tensor in wanted.items():
            if weights[name].shape != tensor.shape:
                shapes = f"{list(weights[name].shape)}, not {list(tensor.shape)}"
                raise InputError(given / _WEIGHTS, f"{name} has the shape {shapes}")
        if extra := [name for name in weights if ".layer." in name and name not in wanted]:
            raise InputError(given / _WEIGHTS, f"{_CONFIG} has no place for {extra[0]}")
        network.load_state_dict({name: weights[name] for name in wanted})

        with handling(given / _VOCABULARY, "load the tokenizer of"):
            tokenizer = _tokenizer(folder / _VOCABULARY)
        if len(tokenizer) > config.vocab_size:
            raise InputError(given / _VOCABULARY, f"has more than {config.vocab_size} tokens")
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise InputError(given / _VOCABULARY, "has no tokens")
        return cls._of(network, reader_of(tokenizer, config, max_length))


def _tokenizer(vocabulary: Path) -> Any:
    """Read the vocabulary alone, in lower case, as the authors do."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(vocabulary, Path(folder, _VOCABULARY))
        return transformers.BertTokenizerFast.from_pretrained(folder, do_lower_case=True)


def _read_weights(path: Path, shown: Path) -> dict[str, torch.Tensor]:
    try:
        stored = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged file fails in many ways
        raise InputError(shown, "damaged, or holds something other than weights") from error
    if not isinstance(stored, dict):
        raise InputError(shown, "holds no named weights")
    return {
        re.sub(r"(?<=\.)(gamma|beta)$", lambda old: _OLD_NAMES[old[0]], str(name)): tensor
        for name, tensor in stored.items()
        if isinstance(tensor, torch.Tensor)
    }


def _checkpoint_in(path: Path, names: list[str]) -> PurePosixPath:
    """Find the one folder, among these paths within `path`, that holds the three files."""
    files = {PurePosixPath(name) for name in names}
    folders = sorted(file.parent for file in files if file.name == _WEIGHTS)
    if not folders:
        raise InputError(path, f"not a GlossBERT checkpoint: it has no {_WEIGHTS}")
    if len(folders) > 1 and folders[0] != PurePosixPath():
        raise InputError(path, f"holds several checkpoints: {folders[0]}, {folders[1]}")
    for name in _FILES:
        if folders[0] / name not in files:
            raise InputError(path, f"not a GlossBERT checkpoint: it has no {name}")
    return folders[0]


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(name): name for name in archive.namelist()}
            inner = _checkpoint_in(path, archive.namelist())
            for name in _FILES:
                with archive.open(members[inner / name]) as read, (folder / name).open("wb") as out:
                    shutil.copyfileobj(read, out)
    except OSError as error:
        raise InputError(path, f"cannot read: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(path, f"neither a folder nor a readable zip file: {error}") from error
