"""`linkwright serve`."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from linkwright.cli.options import (
    Encoder,
    Jobs,
    Preset,
    Recogniser,
    TargetId,
    TargetLabel,
    TrustRemoteCode,
    Under,
    say_only_warnings,
)
from linkwright.core.errors import import_extra
from linkwright.core.system.threads import limited_threads

_logger = logging.getLogger(__name__)


def serve(
    target: Annotated[
        Path, Argument(metavar="TARGET", help="A table, an ontology, a wordnet or an index.")
    ],
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    token: Annotated[
        str | None, Option(envvar="LINKWRIGHT_TOKEN", help="A secret that requests must carry.")
    ] = None,
    no_token: Annotated[
        bool, Option("--no-token", help="Let other machines in without a token.")
    ] = False,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="Let this site's pages use /reconcile; repeatable."),
    ] = None,
    match_above: Annotated[
        float,
        Option(metavar="P", min=0.5, max=1, help="Reconciliation matches above this probability."),
    ] = 0.9,
    max_body: Annotated[int, Option(min=1, help="The most bytes in a request.")] = 2_000_000,
    max_batch: Annotated[int, Option(min=1, help="The most items in a request.")] = 200,
    max_text: Annotated[int, Option(min=1, help="The most characters in a text.")] = 50_000,
    model: Annotated[Path | None, Option(help="A saved model of mentions or words.")] = None,
    encoder: Encoder = None,
    preset: Preset = None,
    recogniser: Recogniser = None,
    trust_remote_code: TrustRemoteCode = False,
    under: Under = None,
    target_id: TargetId = None,
    target_label: TargetLabel = None,
    jobs: Jobs = None,
    *,
    context: Context,
) -> None:
    """Answer OpenRefine and other programs with links to TARGET, over HTTP."""
    context.with_resource(limited_threads(jobs))  # before Polars is imported
    if "polars" not in sys.modules:
        # Requests are small, and it takes longer to share such work among threads than to do it.
        os.environ.setdefault("POLARS_MAX_THREADS", "1")
    for module in ("fastapi", "fastapi_offline", "python_multipart", "uvicorn"):
        import_extra(module, "serve")
    from linkwright.server.guards import Access, Limits
    from linkwright.server.running import run
    from linkwright.server.serve_app import create_app
    from linkwright.server.service import Service

    access = Access(host, token, no_token, tuple(allow_origin or ()))
    limits = Limits(max_body, max_batch, max_text)
    # `link` would report on every request.
    say_only_warnings()
    _logger.setLevel(logging.INFO)
    service = Service(
        target,
        target_id=target_id,
        target_label=target_label or None,
        under=under,
        model=model,
        encoder=encoder,
        preset=preset,
        recogniser=recogniser,
        trust_remote_code=trust_remote_code,
    )
    app = create_app(service, access, limits, match_above)
    size = f"{len(service.listing.entities):,}"
    _logger.info("serving %s (%s entities); give OpenRefine the path /reconcile", target, size)
    run(app, host, port)
