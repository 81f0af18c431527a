"""The encoder that is used, unasked, for text that the English one cannot read."""

import logging
from collections.abc import Iterable

from linkwright.core.arrays import Floats
from linkwright.core.errors import LinkwrightError
from linkwright.encoders.text import TextEncoder

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_DOWNLOAD_MB = 480


class _Unasked(TextEncoder):
    def encode(self, texts: Iterable[str], /) -> Floats:
        try:
            return super().encode(texts)
        except LinkwrightError as error:
            raise LinkwrightError(
                f"these languages need the multilingual encoder, which cannot be loaded: {error}. "
                "A copy without ONNX weights needs the torch extra (linkwright[torch]); "
                "--encoder none compares spellings alone"
            ) from error


def multilingual_encoder(reason: str) -> TextEncoder:
    """Load the encoder, and say why. One that cannot be loaded is an error, never a fallback.

    Args:
        reason: A clause, such as "the names are in de and en".
    """
    logging.getLogger(__name__).info(
        "%s, so the multilingual encoder %s is used (a download of %d MB, once; --encoder none "
        "goes without)",
        *(reason, MULTILINGUAL_ENCODER, _DOWNLOAD_MB),
    )
    encoder = _Unasked(MULTILINGUAL_ENCODER)
    encoder.encode(["a"])  # so that it fails before any other work
    return encoder
