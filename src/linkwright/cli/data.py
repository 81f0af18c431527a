"""`linkwright data`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

DataFolder = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="FOLDER",
        help="A folder of datasets, or one dataset's own folder or tar.xz archive.  "
        "[default: $LINKWRIGHT_DATA, then the cache]",
    ),
]


class Action(StrEnum):
    LIST = "list"
    FETCH = "fetch"


def data(
    action: Annotated[
        Action,
        typer.Argument(help="list: say where each is. fetch: download or copy into the cache."),
    ] = Action.LIST,
    names: Annotated[list[str] | None, typer.Argument(help="The datasets.")] = None,
    folder: DataFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """List the public datasets, or put some in the cache."""
    from linkwright.core.system.cache import cache_folder
    from linkwright.datasets.catalogue import DATASETS, dataset_named
    from linkwright.datasets.storage import fetch, find
    from linkwright.eval.text import printable, text_table

    if action is Action.FETCH and not names:
        raise typer.BadParameter(f"name the datasets to fetch, of {', '.join(DATASETS)}")
    datasets = [dataset_named(name) for name in names or DATASETS]
    records = [
        {
            "name": dataset.name,
            "about": dataset.about,
            "credit": dataset.credit,
            "address": dataset.address,
            "source": dataset.source,
            "files": dict(dataset.files),
            "path": (fetch if action is Action.FETCH else find)(dataset, folder),
        }
        for dataset in datasets
    ]
    if as_json:
        print(json.dumps({"cache": cache_folder(), "datasets": records}, indent=2, default=str))
    elif action is Action.FETCH:
        print("\n".join(printable(str(record["path"])) for record in records))
    else:
        rows = [(r["name"], r["about"], r["path"], r["address"] or r["source"]) for r in records]
        print(text_table([("dataset", "about", "found in", "address, or where to get it"), *rows]))
        print(f"\nThe cache is {printable(str(cache_folder()))}")
