"""Trying a web service again, as politely as it asks."""

import logging
import math
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from linkwright.core.errors import LinkwrightError, require_positive

T = TypeVar("T")

_logger = logging.getLogger(__name__)


class TransientError(LinkwrightError):
    """A failure that may pass. `wait` is the pause, in seconds, that the service asked for."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


def is_transient(status: int) -> bool:
    """Tell whether an HTTP status is worth another try."""
    return status in (408, 409, 429) or 500 <= status < 600


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that `retry-after-ms`, or else `Retry-After`, asks for.

    >>> retry_after({"Retry-After": "2", "retry-after-ms": "1500"})
    1.5
    """
    named = {name.lower(): value for name, value in headers.items()}
    for name, per_second in ("retry-after-ms", 1000), ("retry-after", 1):
        try:
            seconds = float(named.get(name, "")) / per_second
        except ValueError:
            continue
        if 0 <= seconds < math.inf:
            return seconds
    if (until := _date(named.get("retry-after", ""))) is None:
        return None
    # The service's own clock, where it is given, cannot be out of step with its date.
    now = _date(named.get("date", "")) or datetime.now(UTC)
    return max(0.0, (until - now).total_seconds())


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Retries:
    """Bounded exponential backoff, with jitter so that clients do not come back together.

    Args:
        attempts: Tries in all, the first included.
        first_wait: The most seconds before the second try. It doubles each time.
        longest_wait: The bound on any pause. A service that asks for more is given up on at once,
            since to come back early would be to ignore it.
    """

    attempts: int = 6
    first_wait: float = 1.0
    longest_wait: float = 120.0
    sleep: Callable[[float], None] = field(default=time.sleep, repr=False)

    def __post_init__(self) -> None:
        require_positive("attempts", self.attempts)
        if not 0 <= self.first_wait <= self.longest_wait < math.inf:
            raise LinkwrightError("first_wait must be from 0 to longest_wait, which is finite")

    def call(self, request: Callable[[], T]) -> T:
        """Return what `request` returns, calling it again while it raises `TransientError`."""
        backoff, tries = self.first_wait, 0
        while True:
            tries += 1
            try:
                return request()
            except TransientError as error:
                asked = error.wait or 0.0
                if asked > self.longest_wait:
                    raise LinkwrightError(f"{error}; try again in {asked:,.0f} s") from error
                if tries == self.attempts:
                    raise LinkwrightError(f"{error}; gave up after try {tries}") from error
                pause = min(asked + backoff * random.uniform(0.5, 1), self.longest_wait)
                _logger.info("%s; trying again in %.1f s", error, pause)
            self.sleep(pause)
            backoff = min(2 * backoff, self.longest_wait)
