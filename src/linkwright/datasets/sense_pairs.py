"""The ELEXIS monolingual word sense alignment task, MWSA (Ahmadi et al., LREC 2020)."""

from pathlib import Path

from linkwright.core.system.files import PathLike

# The languages with a test split, and the stems of their files.
LANGUAGES = {"english": "english_nuig"} | {
    name: name
    for name in (
        *("german", "basque", "bulgarian", "estonian", "irish", "italian"),
        *("portuguese", "russian", "serbian", "slovene", "spanish"),
    )
}


def mwsa_file(folder: PathLike, split: str, stem: str) -> Path:
    """Return a pair file of `train` or `reference_data`, whether or not it is compressed."""
    plain = Path(folder, split, f"{stem}.tsv")
    return plain if plain.is_file() else plain.with_name(f"{plain.name}.xz")
