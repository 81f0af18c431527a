"""`linkwright review`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from linkwright.cli.link import Linking, with_linking
from linkwright.core.errors import InputError, import_extra
from linkwright.core.system.addresses import Address

_HOST = "127.0.0.1"
_logger = logging.getLogger(__name__)


@with_linking
def review(
    linking: Linking,
    output: Annotated[
        Path, Option("--output", "-o", help="Export here, in the format of the extension.")
    ],
    database: Annotated[
        Path | None,
        Option(help="The SQLite file of the decisions; by default the output's name + .sqlite."),
    ] = None,
    rejected_output: Annotated[
        Path | None,
        Option(help="Export the rejections here; beside links.csv, links.rejected.csv by default."),
    ] = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The page's port; 0 picks a free one.")
    ] = 8765,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the page's address.")
    ] = False,
    join: Annotated[bool, Option("--join", help="Export both tables' own columns too.")] = False,
    keep_unmatched: Annotated[
        bool, Option("--keep-unmatched", help="Export a row for each source without a link.")
    ] = False,
) -> None:
    """Link SOURCE to TARGET as `link` does, and check the links in a browser."""
    for module in "fastapi", "uvicorn":
        import_extra(module, "serve")
    from linkwright.formats import check_writable
    from linkwright.review import Review
    from linkwright.review.exports import path_beside
    from linkwright.server.review.app import create_app
    from linkwright.server.running import run

    database = database or Path(f"{output.name if isinstance(output, Address) else output}.sqlite")
    rejected = rejected_output or path_beside(output, "rejected")
    if database.resolve() in (output.resolve(), rejected.resolve()):
        raise InputError(database, "an output would replace the database; choose another name")
    if rejected.resolve() == output.resolve():
        raise InputError(output, "the links and the rejections need a file each")
    for path in output, database:
        linking.refuse_overwriting(path)
    try:
        linking.refuse_overwriting(rejected)
    except InputError as error:
        cause = "this is one of the inputs; name another file with --rejected-output"
        raise InputError(rejected, cause) from error
    for path in output, rejected:
        check_writable(path)

    with Review(database=database, **linking.arguments()) as session:

        def export() -> str:
            session.export(output, join=join, keep_unmatched=keep_unmatched, rejected=rejected)
            return f"the links to {output}, and the rejections to {rejected}"

        _logger.info("decisions are kept in %s; Ctrl-C exports and stops", database)
        opener = None if no_browser else Path(f"{database}.html")
        app = create_app(session, export)
        run(app, _HOST, port, path=f"/?token={session.token}", opener=opener)
        _logger.info("wrote %s", export())
