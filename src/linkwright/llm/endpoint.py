"""Posting JSON to a model's server, and telling a call that failed from a server that is gone."""

import ipaddress
import json
import re
import threading
import time
import weakref
from collections.abc import Mapping
from typing import Any

import httpx

from linkwright.core.errors import LinkwrightError
from linkwright.core.system.retries import Retries, TransientError, is_transient, retry_after
from linkwright.llm.errors import LlmFailure, LlmUnavailable

_CONNECT_SECONDS = 10
_LONGEST_BODY = 4_000_000
_LOST_CALLS = 8  # in a row, each after all its retries: the server is as good as dead
_SHORTEST_SECRET = 8  # a placeholder such as "none" is also a word in good replies
_TOO_LONG = re.compile(
    r"exceed_context_size|context_length_exceeded|(maximum|exceeds the) context|prompt is too long"
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
# Gemini and xAI answer a wrong or missing key with 400.
_WRONG_KEY = re.compile(
    r"API_KEY_INVALID|API key (not valid|expired)|(pass a valid|invalid|incorrect)[ _]API[ _]key"
    r"|(Missing|invalid) Authorization header",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(r"model_not_found|invalid model|model \S+ (not found|does not exist)", re.I)


class RequestRefused(LlmFailure):
    """The server objects to something in this request."""


class _Unreachable(TransientError):
    """No connection could be made."""


def parse_address(address: str, origin: str) -> httpx.URL:
    """Check a server's address. Errors name its `origin` only, since it may hold a secret."""
    try:
        url = httpx.URL(address.strip().rstrip("/"))
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65_535:
        raise LinkwrightError(f"{origin} must be an address that starts with http:// or https://")
    if url.userinfo or url.query or url.fragment:
        raise LinkwrightError(f"{origin} must hold no password or query: keys have own variables")
    return url


class Endpoint:
    """One address, the key that only it gets, and the limits on asking it.

    Args:
        headers: Sent with each request. They hold the key.
        key: Blanked out of whatever the server sends back.
        key_hint: What to tell the user when the server refuses the key.
    """

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str],
        *,
        key: str,
        key_hint: str,
        timeout: float,
        retries: Retries,
        concurrency: int,
    ) -> None:
        self.url = url
        self._key, self._key_hint = key, key_hint
        self._timeout, self._retries = timeout, retries
        self._slots = threading.BoundedSemaphore(concurrency)
        self._lock = threading.Lock()
        self._answered = False
        self._lost_calls = 0
        self._client = httpx.Client(
            headers={"Content-Type": "application/json", **headers},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            limits=httpx.Limits(max_connections=None),
            follow_redirects=False,
            trust_env=not _is_loopback(httpx.URL(url).host),  # a proxy cannot reach this machine
        )
        weakref.finalize(self, self._client.close)

    def post(self, body: Mapping[str, Any]) -> Any:
        """Return the server's JSON, or raise `LlmFailure` or `LlmUnavailable`."""
        content = json.dumps(body).encode()
        try:
            # A call keeps its slot while it waits, so that a busy server gets fewer requests.
            with self._slots:
                reply = self._retries.call(lambda: self._try(content))
        except (LlmFailure, LlmUnavailable):
            raise
        except LinkwrightError as error:
            raise self._give_up(error) from None
        with self._lock:
            self._lost_calls = 0
        return reply

    def _give_up(self, error: LinkwrightError) -> LinkwrightError:
        last = error.__cause__
        told_to_stay_away = (getattr(last, "wait", None) or 0) > self._retries.longest_wait
        if told_to_stay_away or isinstance(last, _Unreachable):
            return LlmUnavailable(str(error))
        with self._lock:
            self._lost_calls += 1
            if self._lost_calls >= _LOST_CALLS:
                return LlmUnavailable(f"{self._lost_calls} calls in a row were lost: {error}")
        return LlmFailure(str(error))

    def _try(self, content: bytes) -> Any:
        # The library's errors hold the request, and so the key: none is kept as a cause.
        try:
            response, text = self._exchange(content)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = f"cannot reach {self.url} ({self._brief(str(error))}): is the server running?"
            # One that has answered before may be restarting.
            raise (_Unreachable if self._answered else LlmUnavailable)(cause) from None
        except httpx.TimeoutException:
            raise TransientError(f"{self.url} did not answer in {self._timeout:g} s") from None
        except httpx.HTTPError as error:
            raise TransientError(f"{self.url} broke off: {self._brief(str(error))}") from None
        if response.status_code != 200:
            raise self._refusal(response, text)
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise TransientError(f"{self.url} sent no JSON: {self._brief(text)}") from None

    def _exchange(self, content: bytes) -> tuple[httpx.Response, str]:
        deadline, body = time.monotonic() + self._timeout, bytearray()
        with self._client.stream("POST", self.url, content=content) as response:
            self._answered = True
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _LONGEST_BODY:
                    raise LlmFailure(f"{self.url} sent more than {_LONGEST_BODY:,} bytes")
                if time.monotonic() > deadline:  # the library's limit is on each read alone
                    raise httpx.ReadTimeout("too slow")
        return response, self._blanked(body.decode(errors="replace"))

    def _refusal(self, response: httpx.Response, text: str) -> LinkwrightError:
        status = response.status_code
        cause = f"{self.url} answered with status {status}"
        if response.is_redirect:
            return LlmUnavailable(f"{cause}, a redirect, which is not followed: give its address")
        # The body is left out, since it often quotes part of the key.
        if status in (401, 403) or (status == 400 and _WRONG_KEY.search(text)):
            return LlmUnavailable(f"{cause}: {self._key_hint}")
        if said := self._brief(_explanation(text)):
            cause += f" ({said})"
        if _TOO_LONG.search(text):
            return LlmFailure(f"{cause}: the prompt is too long")
        if status == 402 or _NO_CREDIT.search(text):
            return LlmUnavailable(f"{cause}: the account is out of credit")
        if status in (404, 405) or _NO_MODEL.search(said):
            return LlmUnavailable(f"{cause}: check the model's name and the address")
        if is_transient(status):
            return TransientError(cause, retry_after(response.headers))
        return RequestRefused(cause)

    def _blanked(self, text: str) -> str:
        if len(self._key) >= _SHORTEST_SECRET:
            for form in self._key, json.dumps(self._key)[1:-1], self._key.replace("/", r"\/"):
                text = text.replace(form, "[key]")
        return text

    def _brief(self, text: str) -> str:
        line = " ".join(self._blanked(text).split())
        return "".join(filter(str.isprintable, line[:240]))


def _explanation(text: str) -> str:
    """Find the message in an error's body, where each provider puts it."""
    try:
        body = json.loads(text)
        body = body[0] if isinstance(body, list) else body  # as Gemini wraps it
        error = body.get("error", body)
        return str(error if isinstance(error, str) else error["message"])
    except (ValueError, RecursionError, AttributeError, LookupError, TypeError):
        return text


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
