"""What every chat client does: ask, check the reply, and keep it if it is good."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from linkwright.core.errors import require_positive
from linkwright.core.system.replies import ReplyCache
from linkwright.llm.errors import LlmFailure
from linkwright.llm.schemas import Schema, read_reply

Messages: TypeAlias = Sequence[dict[str, str]]
Check: TypeAlias = Callable[[Any], None]

_PIECE = re.compile(r"[A-Za-z]{1,5}|[!-/:-@\[-`{-~]{1,2}|[0-9\n]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def estimate_tokens(text: str) -> int:
    """Guess a text's tokens without a tokenizer. It can be a tenth or so too low.

    >>> estimate_tokens("The bank of the river.")
    6
    """
    other_bytes = len("".join(_NOT_ASCII.findall(text)).encode(errors="replace"))
    return len(_PIECE.findall(text)) + math.ceil(other_bytes * 2 / 3)


@dataclass(frozen=True)
class Reply:
    """A model's answer. `data` is its JSON, where a schema was given."""

    text: str
    data: Any = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached: bool = False


class LlmClient(ABC):
    """A language model. Callers use `complete`; a subclass implements `generate`.

    Attributes:
        name: How messages and the cache name the model. By default, the class's name.
        concurrency: How many threads may call it at once.
        context_tokens: The most tokens in a prompt and its reply together.
        cache: Where good replies are kept, if anywhere.
    """

    name: str
    concurrency: int = 1
    context_tokens: int = 4096
    cache: ReplyCache | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not hasattr(cls, "name"):
            cls.name = cls.__name__

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    @abstractmethod
    def generate(self, messages: Messages, schema: Schema | None, max_tokens: int) -> str | Reply:
        """Ask the model once. Return its text, or a `Reply` if the token counts are known."""

    def complete(
        self,
        messages: Messages,
        *,
        schema: Schema | None = None,
        max_tokens: int = 256,
        check: Check | None = None,
    ) -> Reply:
        """Return a whole, valid reply, from the cache if it is there.

        Args:
            messages: Each has a `role` and a `content`. They should describe the schema too.
            schema: The JSON Schema that the reply must fit.
            check: Gets the reply's JSON (its text, with no schema). A `ValueError` rejects it.

        Raises:
            LlmFailure: This call failed. Nothing is cached.
            LlmUnavailable: Further calls are pointless.
        """
        require_positive("max_tokens", max_tokens)
        # The order of a schema's properties is the order in which the model writes them.
        key = [self._identity(), list(messages), json.dumps(schema), max_tokens]
        if self.cache and (stored := self.cache.get(key)):
            with suppress(LlmFailure):  # a stricter check than the one that let it in
                return self._accept(Reply(**stored, cached=True), schema, check)
        reply = self.generate(messages, schema, max_tokens)
        if not isinstance(reply, Reply):
            text, asked = reply or "", sum(estimate_tokens(m["content"]) for m in messages)
            reply = Reply(text, None, asked, estimate_tokens(text))
        reply = self._accept(reply, schema, check)
        if self.cache:
            kept = ("text", "prompt_tokens", "completion_tokens")
            self.cache.put((key, {field: getattr(reply, field) for field in kept}))
        return reply

    def _identity(self) -> list[str]:
        """Everything besides the request that decides a reply."""
        return [self.name]

    def _accept(self, reply: Reply, schema: Schema | None, check: Check | None) -> Reply:
        try:
            if not reply.text.strip():
                raise ValueError("it is empty")
            data = None if schema is None else read_reply(reply.text, schema)
            if check:
                check(reply.text if schema is None else data)
        except ValueError as error:
            cause = f"{self.name} gave a bad reply: {error}"
            raise LlmFailure(cause, reply.prompt_tokens, reply.completion_tokens) from error
        return replace(reply, data=data)
