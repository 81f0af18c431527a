"""Opening a saved model of any kind as a linker."""

from pkgutil import resolve_name

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import stored_kind
from linkwright.pipeline.linker import BaseLinker

# The manifest's kind, and the `module:Class` whose `load` opens it.
_LOADERS = {
    "mention model": "mentions:MentionLinker",
    "sense alignment model": "sense_alignment.linker:SenseAlignmentLinker",
    "table model": "tables.classifier:FeatureClassifierLinker",
    "bi-encoder": "neural:BiEncoderLinker",
    "cross-encoder": "neural:CrossEncoderLinker",
    "blink": "neural:BlinkLinker",
    "refined": "neural:ReFinEDLinker",
    "glossbert": "neural:GlossBertLinker",
}


def load_linker(folder: PathLike, **options: object) -> BaseLinker:
    """Open the folder that `linkwright train` or a `save` method wrote."""
    kind = stored_kind(folder)
    if kind not in _LOADERS:
        raise InputError(folder, f"expected a stored model, found {kind or 'something else'}")
    linker: BaseLinker = resolve_name(f"linkwright.linkers.{_LOADERS[kind]}").load(
        folder, **options
    )
    return linker
