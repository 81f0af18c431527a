"""The address of a database server, whose password is for the server alone."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote, unquote

if TYPE_CHECKING:
    _Path = Path
else:
    _Path = type(Path())  # before Python 3.12, only the platform's own class has subclasses

T = TypeVar("T")

ADDRESS = re.compile(r"postgres(ql)?://", re.IGNORECASE)
# To the last @, since people leave the @, / and # of a password unescaped.
_IN_FRONT = re.compile(r"(?<=://)([^:/]*):(?!\d+/[^@]*[?#])(.*)@", re.DOTALL)
_IN_QUERY = re.compile(r"(?<=[?&])(\w*password=)([^&#]*)")


class Address(_Path):
    """A server's table, which passes for a path. It shows its slashes, and never its password."""

    with_password: str | None = None

    def __str__(self) -> str:
        return without_password(self.with_password) if self.with_password else super().__str__()


def hidden(given: T) -> T | Address:
    """Return an address as an `Address`, and anything else as it is."""
    if not isinstance(given, str) or not ADDRESS.match(given):
        return given
    address = Address(without_password(given))
    address.with_password = given
    return address


def without_password(address: str) -> str:
    """Return an address as it may be shown or stored.

    >>> without_password("postgresql://ann:s3cr@t@db/shop?sslpassword=k#clients")
    'postgresql://ann@db/shop?sslpassword=***#clients'
    """
    return _IN_QUERY.sub(r"\1***", _IN_FRONT.sub(r"\1@", address))


def without_passwords(message: str) -> str:
    """Do the same for each address in a message."""
    return re.sub(rf"(?i){ADDRESS.pattern}\S+", lambda found: without_password(found[0]), message)


def escaped(address: str) -> str:
    """Return an address whose passwords are percent-encoded, as libpq demands.

    It quotes any part that it cannot parse, so this also keeps passwords out of its errors.
    """

    def tidy(text: str) -> str:
        return quote(unquote(text), safe="")

    address = _IN_FRONT.sub(lambda found: f"{tidy(found[1])}:{tidy(found[2])}@", address)
    return _IN_QUERY.sub(lambda found: found[1] + tidy(found[2]), address)
