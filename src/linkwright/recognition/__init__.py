"""Finding mentions in plain text: by a knowledge base's aliases, or by a recogniser."""

from linkwright.linkers.mentions.finding.documents import find_mentions
from linkwright.linkers.mentions.finding.gliner import Gliner

__all__ = ["Gliner", "find_mentions"]
