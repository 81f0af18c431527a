"""What a reader refuses, so that a damaged file cannot take the machine's memory."""

MAX_CELL_CHARACTERS = 1_000_000
MAX_COLUMNS = 16_384
MAX_NESTING = 32
# Rows times columns, which a small but sparse file can make huge.
MAX_SPARSE_CELLS = 200_000_000
MAX_EXPANSION = 200
ALWAYS_UNPACKED_BYTES = 128 << 20

CELL_TOO_LONG = f"a cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters"
TOO_MANY_COLUMNS = f"more than the limit of {MAX_COLUMNS:,} columns"
TOO_MANY_CELLS = f"the table spans more than the limit of {MAX_SPARSE_CELLS:,} cells"
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
EXPANDS_TOO_FAR = (
    f"it unpacks past the limit of {ALWAYS_UNPACKED_BYTES >> 20} MiB and "
    f"{MAX_EXPANSION} times its size"
)


def max_unpacked(packed_bytes: int) -> int:
    """Return how many bytes a compressed file of this size may give."""
    return max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed_bytes)
