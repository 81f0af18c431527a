"""The Anatomy and Conference tracks of the Ontology Alignment Evaluation Initiative."""

from functools import cache
from itertools import combinations
from pathlib import Path

from linkwright.core.entities import Entities
from linkwright.core.system.files import PathLike
from linkwright.datasets.pairs import LinkedPair
from linkwright.formats import read_entities, read_links

_CONFERENCES = ("cmt", "conference", "confof", "edas", "ekaw", "iasted", "sigkdd")


def load_anatomy(folder: PathLike) -> LinkedPair:
    """Read the mouse and the human anatomy, and their reference alignment."""
    mouse, human = (read_entities(Path(folder, name)) for name in ("mouse.owl", "human.owl"))
    return _aligned(mouse, human, Path(folder, "reference.rdf"))


def load_conference(folder: PathLike) -> dict[str, LinkedPair]:
    """Read the 21 pairs, under names such as `cmt-ekaw`, with the reference alignments ra1."""

    @cache
    def ontology(name: str) -> Entities:
        return read_entities(Path(folder, "ontologies", f"{name}.owl"))

    return {
        f"{a}-{b}": _aligned(ontology(a), ontology(b), Path(folder, "ra1", f"{a}-{b}.rdf"))
        for a, b in combinations(_CONFERENCES, 2)
    }


def _aligned(source: Entities, target: Entities, reference: Path) -> LinkedPair:
    gold = read_links(reference).select("source_id", "target_id").rows()
    return LinkedPair.of(source, target, gold)
