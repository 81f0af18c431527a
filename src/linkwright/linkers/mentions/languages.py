"""The languages of a job, and the encoder that can read them."""

from collections.abc import Sequence

from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.source import EntitySource
from linkwright.encoders import Encoder, TextEncoder
from linkwright.encoders.multilingual import multilingual_encoder
from linkwright.sources.index import AliasIndex
from linkwright.text.languages import language_of_texts

# One foreign name does not make a job foreign, nor do the Latin terms of English science.
_FEWEST_BYTES = 25
_AS_ENGLISH = ("en", "la")
_MOST_NAMES = 20_000


def foreign_language(texts: Sequence[str]) -> str | None:
    """Return the code of the texts' language, unless that is English or cannot be told."""
    sample = "".join(text[:_FEWEST_BYTES] for text in texts[:_FEWEST_BYTES])
    if len(sample.encode(errors="replace")) < _FEWEST_BYTES:
        return None
    language = language_of_texts(texts)
    return None if language in _AS_ENGLISH else language


def language_of_names(target: Entities | EntitySource) -> str | None:
    """Return the foreign language of a knowledge base's main names, if it can list them."""
    if isinstance(target, AliasIndex):
        names = target.all_aliases().filter("preferred")["text"]
    elif isinstance(target, Entities):
        names = target.names.drop_nulls()
    else:
        return None
    return foreign_language(names.sort().gather_every(len(names) // _MOST_NAMES + 1).to_list())


def foreign_encoder(what: str, language: str) -> Encoder | None:
    """Return the multilingual encoder, or warn that it cannot be loaded.

    Args:
        what: That which is in the language, such as "the text".
    """
    try:
        return multilingual_encoder(f"{what} is not in English but in {language!r}")
    except LinkwrightError as error:
        warn(f"going on with the English encoder, though {error}")
        return None


class Languages:
    """Remembers the latest source's and target's language, and loads each encoder once."""

    def __init__(self) -> None:
        self.english: Encoder = TextEncoder()
        self._foreign: Encoder | None = None
        self._source: tuple[object, str | None] = None, None
        self._target: tuple[object, str | None] = None, None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_source": (None, None)}

    def of_source(self, source: Entities) -> str | None:
        """Return the foreign language of documents, mentions or a list of terms."""
        latest, own = self._source, source.texts or source
        if latest[0] is not own:
            texts = list(source.texts) or source.names.drop_nulls().to_list()
            self._source = latest = own, foreign_language(texts)
        return latest[1]

    def of_target(self, target: Entities | EntitySource) -> str | None:
        """Return the foreign language of a knowledge base."""
        latest = self._target
        if latest[0] is not target:
            self._target = latest = target, language_of_names(target)
        return latest[1]

    def encoder(self, source: Entities, target: Entities | EntitySource) -> Encoder:
        """Return the English encoder, or the multilingual one if either side needs it."""
        if language := self.of_target(target):
            what = "the knowledge base"
        elif language := self.of_source(source):
            what = "the text"
        else:
            return self.english
        if self._foreign is None:
            self._foreign = foreign_encoder(what, language) or self.english
        return self._foreign
