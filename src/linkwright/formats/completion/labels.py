"""Names to show for the ids of a graph's entities and relations."""

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.formats.graphs.triple_rows import file_fields
from linkwright.formats.io.streams import decode, format_suffix, read_bytes
from linkwright.formats.tables.json_rows import read_values


def read_labels(path: PathLike) -> dict[str, str]:
    """Read `id<TAB>label` lines, or JSON: `{id: label}` or, as in CoDEx, `{id: {"label": ...}}`."""
    if format_suffix(path) != ".json":
        rows = file_fields(path, ["id", "label"]).frame
        return dict(rows.reverse().iter_rows())  # an id's first label stands
    match read_values(decode(read_bytes(path), str(path)), str(path)):
        case [(dict() as entries, _)]:
            named = {k: v.get("label") if isinstance(v, dict) else v for k, v in entries.items()}
            if all(isinstance(label, str) for label in named.values()):
                return {id_: label for id_, label in named.items() if label}
    raise InputError(path, 'expected one object of {id: label} or {id: {"label": label}}')
