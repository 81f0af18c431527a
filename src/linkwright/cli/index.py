"""`linkwright index`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from linkwright.cli.options import Encoder, Quiet, Under, say_only_warnings
from linkwright.core.errors import LinkwrightError

_logger = logging.getLogger(__name__)


def index(
    path: Annotated[
        Path,
        Argument(metavar="KB", help="A table, ontology or RDF file; or an index to change."),
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="INDEX", help="The folder to build it in.")
    ] = None,
    add: Annotated[
        Path | None, Option(metavar="FILE", help="Concepts to add, or to replace by id.")
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="ID", help="A concept to remove; repeatable.")
    ] = None,
    compact: Annotated[
        bool, Option("--compact", help="Free the space of removed concepts now.")
    ] = False,
    encoder: Encoder = None,
    under: Under = None,
    id_column: Annotated[
        str | None, Option("--id", metavar="COLUMN", help="A table's id column.")
    ] = None,
    label: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A table's name column; repeatable.")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Index a knowledge base, to use as the TARGET of link.

    Build with `index KB -o INDEX`. Change with `index INDEX --add FILE --remove ID`.
    """
    from linkwright.core.entities import Entities
    from linkwright.formats import read_entities
    from linkwright.linkers.mentions.languages import Languages
    from linkwright.sources import branches
    from linkwright.sources.index import AliasIndex
    from linkwright.sources.index.storage import is_index

    def read(file: Path) -> Entities:
        entities = read_entities(file, id_column=id_column, label_columns=label)
        return branches.under(entities, under or ())

    if quiet:
        say_only_warnings()
    changing = bool(add or remove or compact)
    if output is not None:
        if changing or is_index(path):
            raise LinkwrightError(
                "-o builds an index from a file; to change one, use index INDEX --add FILE"
            )
        concepts = read(path)
        chosen = encoder or Languages().encoder(Entities.of([]), concepts)
        result = AliasIndex.build(concepts, chosen, output)
    elif path.is_file() or not (changing or path.is_dir()):
        raise LinkwrightError(f"{path} is not an index; to build one, use index {path} -o INDEX")
    elif add is None and (under or id_column or label):
        raise LinkwrightError("--under, --id and --label apply to a file that is built or added")
    else:
        result = AliasIndex.open(path, ... if encoder is None else encoder)
        if add or remove:
            result.update(add=read(add) if add else (), remove=remove or ())
        if compact:
            result.compact()
    _logger.info("%s: %s concepts", result.name, f"{len(result):,}")
