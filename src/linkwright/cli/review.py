"""`linkwright review`."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from linkwright.cli.dedupe import Deduping, with_deduping
from linkwright.cli.link import Linking, with_linking
from linkwright.core.errors import InputError, import_extra
from linkwright.core.system.addresses import Address

if TYPE_CHECKING:
    from linkwright.server.review.screen import AnyReview

_HOST, _PORT = "127.0.0.1", 8765
_logger = logging.getLogger(__name__)

_Output = Annotated[
    Path, Option("--output", "-o", help="Export here, in the format of the extension.")
]
_Database = Annotated[
    Path | None,
    Option(help="The SQLite file of the decisions; by default the output's name + .sqlite."),
]
_Port = Annotated[
    int, Option(min=0, max=65535, metavar="N", help="The page's port; 0 picks a free one.")
]
_NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the page's address.")]


@with_linking
def review(
    linking: Linking,
    output: _Output,
    database: _Database = None,
    rejected_output: Annotated[
        Path | None,
        Option(help="Export the rejections here; beside links.csv, links.rejected.csv by default."),
    ] = None,
    port: _Port = _PORT,
    no_browser: _NoBrowser = False,
    join: Annotated[bool, Option("--join", help="Export both tables' own columns too.")] = False,
    keep_unmatched: Annotated[
        bool, Option("--keep-unmatched", help="Export a row for each source without a link.")
    ] = False,
) -> None:
    """Link SOURCE to TARGET as `link` does, and check the links in a browser.

    Given one table, or --dedupe, it checks clusters: see review --dedupe --help.
    """
    from linkwright.formats import check_writable
    from linkwright.review import Review
    from linkwright.review.exports import path_beside

    rejected = rejected_output or path_beside(output, "rejected")
    database = _prepared(database, output, rejected)
    for path in output, database:
        linking.refuse_overwriting(path)
    try:
        linking.refuse_overwriting(rejected)
    except InputError as error:
        cause = "this is one of the inputs; name another file with --rejected-output"
        raise InputError(rejected, cause) from error
    check_writable(output)
    check_writable(rejected, table=True)

    with Review(database=database, **linking.arguments()) as session:

        def export() -> str:
            session.export(output, join=join, keep_unmatched=keep_unmatched, rejected=rejected)
            return f"the links to {output}, and the rejections to {rejected}"

        _serve(session, export, database, port, no_browser)


@with_deduping
def review_clusters(
    deduping: Deduping,
    output: _Output,
    database: _Database = None,
    port: _Port = _PORT,
    no_browser: _NoBrowser = False,
    join: Annotated[bool, Option("--join", help="Export the rows' own columns too.")] = False,
) -> None:
    """Cluster the rows as `dedupe` does, and check the clusters in a browser."""
    from linkwright.formats import check_writable
    from linkwright.review import ClusterReview
    from linkwright.review.exports import path_beside

    known, rejected = (path_beside(output, kind) for kind in ("known", "rejected"))
    database = _prepared(database, output, known, rejected)
    for path in output, known, rejected, database:
        deduping.refuse_overwriting(path)
    check_writable(output, table=True)

    with ClusterReview(deduping.run(saves=False), database) as session:

        def export() -> str:
            session.export(output, join=join)
            return f"the clusters to {output}, and the decisions to {known} and {rejected}"

        _serve(session, export, database, port, no_browser)


def _prepared(database: Path | None, output: Path, *others: Path) -> Path:
    """Return the database, having checked what can be before any work is done."""
    for module in "fastapi", "uvicorn":
        import_extra(module, "serve")
    database = database or Path(f"{output.name if isinstance(output, Address) else output}.sqlite")
    written = [path.resolve() for path in (output, *others)]
    if database.resolve() in written:
        raise InputError(database, "an output would replace the database; choose another name")
    if len(set(written)) < len(written):
        raise InputError(output, "the result and the decisions need a file each")
    return database


def _serve(
    session: "AnyReview", export: Callable[[], str], database: Path, port: int, no_browser: bool
) -> None:
    from linkwright.server.review.app import create_app
    from linkwright.server.running import run

    _logger.info("decisions are kept in %s; Ctrl-C exports and stops", database)
    app, opener = create_app(session, export), None if no_browser else Path(f"{database}.html")
    run(app, _HOST, port, path=f"/?token={session.token}", opener=opener)
    _logger.info("wrote %s", export())
