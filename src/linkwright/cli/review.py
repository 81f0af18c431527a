"""`linkwright review`."""

import logging
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from linkwright.cli.files import Address
from linkwright.cli.link import Linking, with_linking
from linkwright.core.errors import InputError, import_extra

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
    from linkwright.server.review import create_app
    from linkwright.server.running import run

    database = database or Path(f"{output.name if isinstance(output, Address) else output}.sqlite")
    if database.resolve() == output.resolve():
        raise InputError(output, "the output would replace the database; choose another name")
    for path in output, database:
        linking.refuse_overwriting(path)
    check_writable(output)

    with Review(database=database, **linking.arguments()) as session:

        def export() -> str:
            session.export(output, join=join, keep_unmatched=keep_unmatched)
            return str(output)

        app = create_app(session, export)
        port = port or _free_port()
        if not no_browser:
            # A browser that runs in the terminal does not return until it is closed.
            address = f"http://{_HOST}:{port}/"
            opening = threading.Thread(target=webbrowser.open, args=[address], daemon=True)
            app.router.on_startup.append(opening.start)
        _logger.info("decisions are kept in %s; Ctrl-C exports and stops", database)
        run(app, _HOST, port)
        _logger.info("wrote %s", export())


def _free_port() -> int:
    with socket.create_server((_HOST, 0)) as probe:
        return int(probe.getsockname()[1])
