"""Trying a web service again, as politely as it asks."""

import logging
import math
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, NoReturn, TypeVar

from linkwright.core.errors import LinkwrightError, require_positive

if TYPE_CHECKING:
    from tenacity import RetryCallState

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
        import tenacity

        backoff = tenacity.wait_exponential(self.first_wait, self.longest_wait)

        def pause(state: tenacity.RetryCallState) -> float:
            jittered = backoff(state) * random.uniform(0.5, 1)
            return min(_asked(state) + jittered, self.longest_wait)

        def give_up(state: tenacity.RetryCallState) -> NoReturn:
            advice = f"gave up after try {state.attempt_number}"
            if _asked(state) > self.longest_wait:
                advice = f"try again in {_asked(state):,.0f} s"
            raise LinkwrightError(f"{_failure(state)}; {advice}") from _failure(state)

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=lambda s: s.attempt_number >= self.attempts or _asked(s) > self.longest_wait,
            wait=pause,
            sleep=self.sleep,
            before_sleep=lambda s: _logger.info(
                "%s; trying again in %.1f s", _failure(s), s.upcoming_sleep
            ),
            retry_error_callback=give_up,
        )(request)


def _failure(state: "RetryCallState") -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _asked(state: "RetryCallState") -> float:
    return getattr(_failure(state), "wait", None) or 0.0
