"""Corpora tagged with word senses, each loaded as mentions, their wordnet and the gold pairs."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightError, require_positive, warn
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.datasets.catalogue import RAGANATO, SEMCOR
from linkwright.datasets.pairs import Pairs
from linkwright.datasets.storage import data_file, locate
from linkwright.formats.lexical import raganato, semcor, ufsac
from linkwright.formats.lexical.sense_keys import read_sense_keys
from linkwright.formats.lexical.tagged_text import TaggedText
from linkwright.sources.wordnet.source import WnEntitySource, WordnetLike, open_wordnet

Corpus: TypeAlias = tuple[Entities, WnEntitySource, Pairs]


class UfsacDataset:
    """A UFSAC file. Its words with a `wn30_key` are the mentions.

    Args:
        source: The file, which may be compressed.
        wordnet: The inventory or its path. Without one, WordNet is found or fetched.
    """

    def __init__(self, source: PathLike, *, wordnet: WordnetLike = None) -> None:
        self.source = source
        self.wordnet = wordnet

    def load(self) -> Corpus:
        """Return the mentions, the wordnet, and a pair for each gold key of each mention."""
        corpus = ufsac.read_ufsac(self.source)
        if not corpus:
            raise InputError(self.source, f"no <word> in a <sentence> has a {ufsac.KEY}")
        senses = open_wordnet(self.wordnet)
        return corpus.mentions(), senses, _resolved(corpus.gold, senses, self.source)


class RaganatoDataset:
    """A set in the format of Raganato et al.: `NAME.data.xml` beside `NAME.gold.key.txt`.

    Args:
        source: The XML file, its folder, or a standard set's name, such as `semeval2007` or `ALL`.
        gold: The key file, if it lies elsewhere.
        wordnet: The inventory or its path. Without one, WordNet is found or fetched.
    """

    def __init__(
        self, source: PathLike = "ALL", gold: PathLike | None = None, *, wordnet: WordnetLike = None
    ) -> None:
        self.source = source
        self.gold = gold
        self.wordnet = wordnet

    def load(self) -> Corpus:
        """Return the mentions, the wordnet, and a pair for each gold key of each mention."""
        path = self._data_file()
        mentions = raganato.read_mentions(path)
        stem = re.sub(r"(?i)(\.data)?\.xml(\.\w+)?$", "", path.name)
        keys = self.gold or path.with_name(f"{stem}.gold.key.txt")
        gold: Pairs = read_sense_keys(keys).rows()
        if strangers := [id_ for id_, _ in gold if id_ not in mentions.positions]:
            raise InputError(keys, f"{strangers[0]!r} is not an instance of {path.name}")
        answered = {id_ for id_, _ in gold}
        if bare := [id_ for id_ in mentions.ids if id_ not in answered]:
            warn(f"{keys}: no gold key for {bare[0]!r} (such instances: {len(bare):,})")
        senses = open_wordnet(self.wordnet)
        return mentions, senses, _resolved(gold, senses, keys)

    def _data_file(self) -> Path:
        path = Path(self.source)
        if not path.exists() and (standard := RAGANATO.get(os.fspath(self.source).lower())):
            path = locate(standard)
        if not path.is_dir():
            return path
        files = sorted(path.glob("*.data.xml*"))
        if len({file.name.partition(".data.xml")[0] for file in files}) != 1:
            raise InputError(path, f"expected one file named *.data.xml, found {len(files)}")
        return files[0]


class SemCorDataset:
    """SemCor 3.0: 226,036 words of the Brown corpus with their senses.

    Some of its tags are senses that WordNet has since given up. They are left out with a warning,
    as Raganato et al. leave them out.

    Args:
        source: Its folder, its archive, or one tag file. Without one, it is looked for in
            `$LINKWRIGHT_DATA` and the cache.
        documents: The names of those to read, such as `br-a01`, or how many from the start.
        wordnet: The inventory or its path. Without one, WordNet is found or fetched.

    Attributes:
        left_out: How many tagged words the last `load` found to have no sense in the wordnet.
    """

    def __init__(
        self,
        source: PathLike | None = None,
        *,
        documents: int | Sequence[str] | None = None,
        wordnet: WordnetLike = None,
    ) -> None:
        self.source = source
        self.documents = documents
        self.wordnet = wordnet
        self.left_out = 0

    def load(self) -> Corpus:
        """Return the mentions, the wordnet, and a pair for each gold key of each mention."""
        path = Path(self.source or data_file(locate(SEMCOR), *SEMCOR.files))
        files = semcor.tag_files(path)
        senses = open_wordnet(self.wordnet)
        corpus = TaggedText(path)
        self.left_out = obsolete = 0
        for name in track(self._chosen(list(files)), "Reading SemCor"):
            for tokens, tagged in semcor.read_sentences(name, *files[name]):
                instances = []
                for word in tagged:
                    keys = [own for key in word.keys if (own := senses.resolve(key))]
                    obsolete += len(word.keys) - len(keys)
                    if keys:
                        instances.append(word if keys == word.keys else word._replace(keys=keys))
                self.left_out += len(tagged) - len(instances)
                corpus.add(name, tokens, instances)
        if obsolete:
            warn(
                f"{path.name}: left out {obsolete:,} tags that are not senses of {senses.name}, "
                f"and the {self.left_out:,} words that have no other"
            )
        return corpus.mentions(), senses, list(dict.fromkeys(corpus.gold))

    def _chosen(self, names: list[str]) -> list[str]:
        if self.documents is None:
            return names
        if isinstance(self.documents, int):
            return names[: require_positive("documents", self.documents)]
        chosen = [self.documents] if isinstance(self.documents, str) else self.documents
        if missing := [name for name in chosen if name not in names]:
            raise LinkwrightError(f"SemCor has no document {missing[0]!r}; one is {names[0]!r}")
        return list(dict.fromkeys(chosen))


def _resolved(gold: Iterable[tuple[str, str]], senses: WnEntitySource, path: PathLike) -> Pairs:
    """Spell keys as the wordnet does. One that it lacks is kept, so that it counts as a miss."""
    pairs, lacking = [], []
    for id_, key in gold:
        if (own := senses.resolve(key)) is None:
            lacking.append(key)
        pairs.append((id_, own or key))
    if lacking:
        warn(f"{path}: {senses.name} lacks the gold key {lacking[0]} (such: {len(lacking):,})")
    return list(dict.fromkeys(pairs))
