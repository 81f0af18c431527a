"""What a user says about which spans to find."""

from collections.abc import Iterable
from dataclasses import dataclass

from linkwright.core.errors import require_positive
from linkwright.text.normalise import exact_key


@dataclass(frozen=True)
class Controls:
    """The options of that name of `MentionLinker`."""

    min_length: int = 1
    skip_words: frozenset[str] = frozenset()
    longest_only: bool = False

    @classmethod
    def of(cls, min_length: int, skip_words: str | Iterable[str], longest_only: bool) -> "Controls":
        """Check what was given."""
        words = [skip_words] if isinstance(skip_words, str) else skip_words
        keys = frozenset(map(exact_key, words))
        return cls(require_positive("min_length", min_length), keys, longest_only)

    def allow(self, written: str, alias: str = "") -> bool:
        """Tell whether a span may be a mention. Skipping an alias skips its plural too."""
        keys = exact_key(written), exact_key(alias or written)
        return len(written) >= self.min_length and self.skip_words.isdisjoint(keys)
