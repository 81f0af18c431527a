"""The XML of Raganato, Camacho-Collados and Navigli's framework for WSD (EACL 2017)."""

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.formats.io.xml_stream import required, stream_elements
from linkwright.formats.lexical.parts_of_speech import coarse_pos
from linkwright.formats.lexical.tagged_text import Instance, TaggedText


def read_mentions(path: PathLike) -> Entities:
    """Read each `instance` of `corpus > text > sentence` as a mention."""
    corpus = TaggedText(path)
    for sentence in stream_elements(path, "sentence", "text"):
        words = list(sentence.iter("wf", "instance"))
        if sentence.tag == "text":
            if stray := [word for word in words if word.tag == "instance"]:
                raise InputError(path, "an <instance> outside any <sentence>", stray[0].sourceline)
            continue
        tokens = [" ".join((word.text or "").split()) for word in words]
        instances = [
            Instance(
                index,
                required(word, "id", path),
                word.get("lemma") or tokens[index] or required(word, "lemma", path),
                coarse_pos(word.get("pos")),
                line=word.sourceline,
            )
            for index, word in enumerate(words)
            if word.tag == "instance"
        ]
        text = next(sentence.iterancestors("text"), sentence)
        corpus.add(text.get("id", ""), tokens, instances)
    if not corpus:
        raise InputError(path, "no <instance> in any <sentence>, so no word to disambiguate")
    return corpus.mentions()
