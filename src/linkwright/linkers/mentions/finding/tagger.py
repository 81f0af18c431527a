"""A Hugging Face token classifier as a recogniser. The model's own code is never run."""

import re

import polars as pl
import torch

from linkwright.core.errors import InputError
from linkwright.core.tags import decode_tags
from linkwright.neural.pretrained import handling, read_config, transformers
from linkwright.text.tokens import windows

_LONGEST_WINDOW = 512
_RESERVED_POSITIONS = 2  # RoBERTa's family counts positions from after the padding token
_PREFIXED = re.compile(r"[BIELSU]-.+|[BIO]")


class Tagger:
    """Tags a text of any length. A word takes the tag of its first piece."""

    def __init__(self, name: str) -> None:
        config = read_config(name)
        with handling(name, "load"):
            network, report = transformers.AutoModelForTokenClassification.from_pretrained(
                name,
                config=config,
                trust_remote_code=False,
                weights_only=True,
                output_loading_info=True,
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        labels = [config.id2label[number] for number in range(config.num_labels)]
        if report["missing_keys"] or "O" not in labels:
            raise InputError(
                name, "not a tagger: it needs a trained token classifier, with a tag O"
            )
        self._network = network.float().eval()
        self._tags = [label if _PREFIXED.fullmatch(label) else f"I-{label}" for label in labels]
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW)
        self._length = min(positions - _RESERVED_POSITIONS, _LONGEST_WINDOW)

    def __call__(self, text: str) -> list[tuple[int, int, str]]:
        encoding = self._tokenizer.encode(text)
        ids, owners, offsets = encoding.ids, encoding.word_ids, encoding.offsets
        own = [place for place, word in enumerate(owners) if word is not None]
        if not own:
            return []
        first, end = own[0], own[-1] + 1
        predicted = self._predict(ids[:first], ids[first:end], ids[end:])
        starts, tags = [], []
        ends: list[int] = []
        for place in own:
            start, stop = offsets[place]
            # Some tokenizers leave punctuation in the word that it touches.
            joined = text[start - 1 : start + 1].isalnum() or not text[start:stop].isascii()
            if ends and owners[place] == owners[place - 1] and joined:
                ends[-1] = stop
            elif text[start:stop].strip():
                starts.append(start)
                ends.append(stop)
                tags.append(self._tags[predicted[place - first]])
        spans = decode_tags(pl.Series(tags, dtype=pl.String), [len(tags)])
        return [(starts[start], ends[stop - 1], label) for _, start, stop, label in spans.rows()]

    def _predict(self, opening: list[int], ids: list[int], closing: list[int]) -> list[int]:
        """Run one window at a time: with no padding, no other text can change a tag."""
        predicted: list[int] = []
        for seen, owned in windows(len(ids), self._length - len(opening) - len(closing)):
            window = torch.tensor([[*opening, *ids[seen.start : seen.stop], *closing]])
            with torch.inference_mode():
                best = self._network(input_ids=window).logits[0].argmax(-1).tolist()
            skipped = len(opening) + owned.start - seen.start
            predicted += best[skipped : skipped + len(owned)]
        return predicted
