"""The kinds of evidence that an aligner may be limited to."""

from collections.abc import Collection

from linkwright.core.errors import LinkwrightError

KINDS = ("names", "attributes", "structure")


def check_evidence(evidence: str | Collection[str] | None) -> frozenset[str]:
    """Return the chosen kinds, given as a collection or joined by commas; `None` is all.

    >>> sorted(check_evidence("Structure, names"))
    ['names', 'structure']
    """
    if evidence is None:
        return frozenset(KINDS)
    given = evidence.split(",") if isinstance(evidence, str) else evidence
    chosen = frozenset(kind.strip().lower() for kind in given)
    if not chosen or not chosen <= set(KINDS):
        raise LinkwrightError(f"evidence must be some of {', '.join(KINDS)}, not {evidence!r}")
    return chosen
