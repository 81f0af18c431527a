"""What every request passes first: limits, the token, and checks of its host name and origin."""

import ipaddress
import re
import secrets
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linkwright.core.errors import LinkwrightError

_CORS = {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "authorization, content-type",
}
_ORIGIN = re.compile(r"(?i)https?://(?P<host>[\w.-]+|\[[\da-f:.]+\])(:\d+)?/?")


@dataclass(frozen=True)
class Limits:
    """The most that one request may hold: bytes, items, and characters in any one text."""

    body: int = 2_000_000
    batch: int = 200
    text: int = 50_000

    def check_batch(self, size: int) -> None:
        """Answer 413 to too many items."""
        if size > self.batch:
            raise HTTPException(413, f"a batch holds at most {self.batch} items, not {size}")

    def check_text(self, length: int) -> None:
        """Answer 413 to too long a text."""
        if length > self.text:
            raise HTTPException(413, f"a text holds at most {self.text} characters, not {length}")

    def check_texts(self, data: object) -> None:
        """Check every text in JSON data, and refuse one that is not Unicode."""
        if isinstance(data, str):
            self.check_text(len(data))
            if _printable(data) != data:
                raise HTTPException(400, "a text holds half of a surrogate pair")
        elif isinstance(data, dict | list):
            for each in [*data, *data.values()] if isinstance(data, dict) else data:
                self.check_texts(each)


def is_loopback(host: str) -> bool:
    """Return whether this name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    """Where a server listens, and who may use it.

    Args:
        no_token: Go without a token on an address that other machines can reach.
        origins: Web pages that may use the shared routes, besides those of this machine.
    """

    host: str = "127.0.0.1"
    token: str | None = None
    no_token: bool = False
    origins: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for origin in self.origins:
            if origin != "*" and not _ORIGIN.fullmatch(origin):
                raise LinkwrightError(
                    f"{origin!r} is not an origin; give a scheme and a host, "
                    "as in https://refine.example.org:3333"
                )
        if self.token is not None and not self.token.strip():
            raise LinkwrightError("the token is empty")
        if self.token and self.no_token:
            raise LinkwrightError("give a token or --no-token, not both")
        if not (is_loopback(self.host) or self.token or self.no_token):
            raise LinkwrightError(
                f"other machines can reach {self.host}: give a --token, or --no-token to go without"
            )

    def welcomes(self, origin: str) -> bool:
        """Return whether a page from this origin may use the shared routes."""
        if "*" in self.origins:
            return True
        if not (found := _ORIGIN.fullmatch(origin)):
            return False
        listed = _as_sent(origin) in map(_as_sent, self.origins)
        return listed or is_loopback(found["host"].strip("[]"))

    def knows(self, name: str) -> bool:
        """Return whether requests may call the server by this name.

        A stranger's page can point its own name at us, but it has no token, and no bare address.
        """
        if self.token or is_loopback(name) or name == self.host.lower():
            return True
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return False
        return not is_loopback(self.host)


def protect(
    app: FastAPI,
    access: Access | None = None,
    limits: Limits | None = None,
    *,
    cors: str | None = None,
    assets: str | None = None,
) -> None:
    """Guard every route, and answer bad requests with `{"error": cause}`.

    The token is a bearer header or `?token=`. The latter sets a cookie, for a page's own requests.

    Args:
        cors: The path of the routes that are shared with other origins. The token may also follow
            it, as `token_path` writes it.
        assets: The path of a page's own files, which need no token. That page is for this machine
            only, and sends the token itself: a browser would show a cookie to other ports too.
    """
    app.add_middleware(_Guard, access or Access(), limits or Limits(), cors, assets)
    for kind in (HTTPException, RequestValidationError, LinkwrightError):
        app.add_exception_handler(kind, _explain)


def token_path(token: str) -> str:
    """Return the token as part of a path, for clients that add a query of their own."""
    return f"/token/{quote(token, safe='')}"


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        return JSONResponse({"error": _printable(f"{place}: {first['msg']}")}, 422)
    return JSONResponse({"error": _printable(str(error))}, 400)


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


@dataclass
class _Guard:
    app: ASGIApp
    access: Access
    limits: Limits
    cors: str | None
    assets: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        shared = self.cors is not None and f"{scope['path']}/".startswith(f"{self.cors}/")
        added = {"x-content-type-options": "nosniff", "referrer-policy": "same-origin"}
        if shared:
            added["vary"] = "origin"
            if self.access.welcomes(origin := request.headers.get("origin", "")):
                added |= {**_CORS, "access-control-allow-origin": origin or "*"}
        request.state.token = self._token_in_address(request)

        async def reply(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(added)
            await send(message)

        try:
            self._check_names(request, shared)
            if shared and request.method == "OPTIONS":
                return await Response(status_code=204)(scope, receive, reply)
            added |= self._check_token(request)
            unread = [await self._body(request)]
        except HTTPException as error:
            return await (await _explain(request, error))(scope, receive, reply)

        async def replay() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        return await self.app(scope, replay, reply)

    def _check_names(self, request: Request, shared: bool) -> None:
        host = request.headers.get("host", "")
        origin = request.headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            same = origin is None or urlsplit(origin).netloc.lower() == host.lower()
        except ValueError as error:
            raise HTTPException(400, "the Host or Origin header is malformed") from error
        if not (is_loopback(name) if self.assets else self.access.knows(name)):
            raise HTTPException(403, f"this server does not answer to the host name {name!r}")
        if not (same or (shared and self.access.welcomes(origin or ""))):
            remedy = "; --allow-origin lets it in" if shared else ""
            raise HTTPException(403, f"this route does not answer the origin {origin!r}{remedy}")

    def _token_in_address(self, request: Request) -> str | None:
        """Return the token in the path, which is routed without it, or else that in the query."""
        scope, before = request.scope, f"{self.cors}{token_path('')}"
        # Only the raw path tells a slash in the token from the one after it.
        path = scope["raw_path"].decode("latin-1")
        if self.cors is None or not path.startswith(before):
            return request.query_params.get("token")
        token, slash, rest = path.removeprefix(before).partition("/")
        scope["path"] = self.cors + slash + unquote(rest)
        return unquote(token)

    def _check_token(self, request: Request) -> dict[str, str]:
        """Return the headers that remember a token given in the address."""
        token, path = self.access.token, request.scope["path"]
        if token is None or path == "/health" or (self.assets and path.startswith(self.assets)):
            return {}
        # Browsers share cookies between a host's ports.
        cookie, kept = f"linkwright-{request.url.port}", quote(token, safe="")
        if _same(request.state.token or "", token):
            remembered = {"set-cookie": f"{cookie}={kept}; HttpOnly; SameSite=Strict; Path=/"}
            return {} if self.assets else remembered
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if _same(bearer, token) or _same(request.cookies.get(cookie, ""), kept):
            return {}
        cause = "the token is missing or wrong: send 'Authorization: Bearer TOKEN' or ?token=TOKEN"
        if self.assets:
            cause = "the token is missing or wrong: open the whole address that the command printed"
        raise HTTPException(401, cause, {"www-authenticate": "Bearer"})

    async def _body(self, request: Request) -> bytes:
        too_large = HTTPException(413, f"a body holds at most {self.limits.body} bytes")
        declared = request.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > self.limits.body:
            raise too_large
        body = bytearray()
        while True:
            message = await request.receive()
            if message["type"] == "http.disconnect":
                raise HTTPException(400, "the body ended early")
            body += message.get("body", b"")
            if len(body) > self.limits.body:
                raise too_large
            if not message.get("more_body"):
                return bytes(body)


def _as_sent(origin: str) -> str:
    """Spell an origin as browsers do."""
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin.lower().rstrip("/"))


def _same(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))
