"""Clients for OpenAI's Chat Completions API, which many servers speak, and Anthropic's Messages."""

import json
import os
import re
from abc import abstractmethod
from typing import Any

from linkwright.core.system.retries import Retries
from linkwright.llm.base import LlmClient, Messages, Reply, estimate_tokens
from linkwright.llm.endpoint import Endpoint, RequestRefused, parse_address
from linkwright.llm.errors import LlmFailure, LlmUnavailable
from linkwright.llm.schemas import Schema, without_max_length

_HOSTED_CONTEXT = 100_000
_HOSTED_CONCURRENCY = 4
# Reasoning counts against the limit on a reply. Only what is used is paid for.
_ROOM_TO_REASON = 4096
# Servers that do not set the reasoning apart leave it in the text.
_THOUGHTS = re.compile(r"\A\s*<think>.*?(</think>\s*|\Z)", re.DOTALL)


class _CutOffReasoning(LlmFailure):
    """The limit on the reply went on reasoning."""


class RemoteClient(LlmClient):
    """A model behind an HTTP API. A subclass says how its provider words things."""

    provider: str
    default_address: str
    address_variable: str
    key_variable: str
    path: str
    hosted_at: str  # the provider's own service, which needs a key and has a long context

    def __init__(
        self,
        model: str,
        base_url: str | None,
        timeout: float,
        retries: Retries,
        at_once: int | None,
    ) -> None:
        self.name, self.model = f"{self.provider}/{model}", model
        given = base_url or os.environ.get(self.address_variable, "").strip()
        origin = "base_url" if base_url else self.address_variable
        address = parse_address(self._spell_out(given or self.default_address), origin)
        self._hosted = address.host == self.hosted_at
        if self._hosted:
            self.concurrency, self.context_tokens = _HOSTED_CONCURRENCY, _HOSTED_CONTEXT
        self.concurrency = at_once or self.concurrency
        key = self._read_key()
        self._lacks_key = self._hosted and not key
        self._endpoint = Endpoint(
            self._url(str(address).rstrip("/"), address.path),
            self._headers(key),
            key=key,
            key_hint=f"{'check the key in' if key else 'set'} {self.key_variable}",
            timeout=timeout,
            retries=retries,
            concurrency=self.concurrency,
        )
        self._refused: frozenset[str] = frozenset()
        self._is_reasoning = False

    def generate(self, messages: Messages, schema: Schema | None, max_tokens: int) -> Reply:
        if self._lacks_key:  # not sooner, so that a dry run or a cached one needs no key
            raise LlmUnavailable(f"{self.name} needs a key: set {self.key_variable}")
        if self._is_reasoning:
            return self._ask(messages, schema, max_tokens + _ROOM_TO_REASON)
        try:
            return self._ask(messages, schema, max_tokens)
        except _CutOffReasoning as first:
            self._is_reasoning = True
            spent = first.prompt_tokens, first.completion_tokens
        try:
            reply = self._ask(messages, schema, max_tokens + _ROOM_TO_REASON)
        except LlmFailure as failure:
            failure.prompt_tokens += spent[0]
            failure.completion_tokens += spent[1]
            raise
        return Reply(
            reply.text, None, reply.prompt_tokens + spent[0], reply.completion_tokens + spent[1]
        )

    def _ask(self, messages: Messages, schema: Schema | None, max_tokens: int) -> Reply:
        body = self._post(messages, schema, max_tokens)
        try:
            text, stop, (asked, written) = self._read(body)
            text = text or ""
            if not isinstance(text, str):
                raise TypeError
        except (AttributeError, LookupError, TypeError):
            raise LlmFailure(f"{self.name} did not send a chat reply: {body!r:.120}") from None
        if not isinstance(asked, int) or not isinstance(written, int):
            asked = sum(estimate_tokens(message["content"]) for message in messages)
            written = estimate_tokens(text)
        if stop in ("length", "max_tokens", "model_context_window_exceeded"):
            failure = _CutOffReasoning if _has_reasoned(body, text, max_tokens) else LlmFailure
            raise failure(f"{self.name} was cut off at its limit of tokens", asked, written)
        if stop in ("refusal", "content_filter"):
            raise LlmFailure(f"{self.name} refused to answer", asked, written)
        return Reply(_THOUGHTS.sub("", text), None, asked, written)

    def _post(self, messages: Messages, schema: Schema | None, max_tokens: int) -> Any:
        """Ask, doing without each setting that this model turns out not to take."""
        while True:
            refused = self._refused
            body = self._body(messages, schema, max_tokens, refused)
            try:
                return self._endpoint.post({k: v for k, v in body.items() if k not in refused})
            except RequestRefused as error:
                if not (named := _settings_refused(str(error)) & body.keys() - refused):
                    raise
                self._refused |= named

    def _identity(self) -> list[str]:
        return [self.name, self._endpoint.url]

    def _read_key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise LlmUnavailable(f"{self.key_variable} holds a space or a character no key has")
        return key

    def _spell_out(self, address: str) -> str:
        return address

    def _url(self, address: str, path: str) -> str:
        # Addresses are given both with and without the version.
        return address + ("" if path.endswith("/v1") else "/v1") + self.path

    @abstractmethod
    def _headers(self, key: str) -> dict[str, str]: ...

    @abstractmethod
    def _body(
        self, messages: Messages, schema: Schema | None, max_tokens: int, refused: frozenset[str]
    ) -> dict[str, Any]: ...

    @abstractmethod
    def _read(self, body: Any) -> tuple[Any, Any, tuple[Any, Any]]:
        """Return the text, why it ended, and the tokens of the prompt and of the reply."""


def _has_reasoned(body: Any, text: str, limit: int) -> bool:
    """Tell whether a reply shows reasoning, or spent far more tokens than its text has."""
    shown = r'"(reasoning|reasoning_content|thinking)": "[^"]|"reasoning_tokens": [1-9]'
    if _THOUGHTS.match(text) or re.search(shown, json.dumps(body)):
        return True
    counts = {name: n for name, n in (body.get("usage") or {}).items() if isinstance(n, int)}
    # Gemini counts its thoughts only in the total.
    unseen = counts.get("total_tokens", 0) - counts.get("prompt_tokens", 0)
    spent = max(unseen, counts.get("completion_tokens", 0), counts.get("output_tokens", 0))
    return spent - estimate_tokens(text) > limit / 2 if spent else not text.strip()


def _settings_refused(cause: str) -> set[str]:
    named = {name for name in ("temperature", "response_format", "output_config") if name in cause}
    if "max_completion_tokens" in cause:
        named.add("max_tokens")
    if "output format" in cause:
        named.add("output_config")
    return named


class OpenAiClient(RemoteClient):
    """OpenAI, or any server that speaks its API."""

    provider = "openai"
    default_address = "https://api.openai.com/v1"
    address_variable = "OPENAI_BASE_URL"
    key_variable = "OPENAI_API_KEY"
    path = "/chat/completions"
    hosted_at = "api.openai.com"

    def _url(self, address: str, path: str) -> str:
        # Compatible services have paths of their own, such as /v1beta/openai.
        return address + ("" if path.strip("/") else "/v1") + self.path

    def _headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def _body(
        self, messages: Messages, schema: Schema | None, max_tokens: int, refused: frozenset[str]
    ) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self.model, "messages": list(messages), "temperature": 0}
        if "max_tokens" in refused:  # as OpenAI's reasoning models do
            body["max_completion_tokens"] = max_tokens + _ROOM_TO_REASON
        else:
            body["max_tokens"] = max_tokens
        if schema is not None:
            shape = without_max_length(schema) if self._hosted else schema
            described = {"name": "reply", "schema": shape, "strict": _is_closed(schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        return body

    def _read(self, body: Any) -> tuple[Any, Any, tuple[Any, Any]]:
        choice, usage = body["choices"][0], body.get("usage") or {}
        message = choice["message"]
        stop = "refusal" if message.get("refusal") else choice.get("finish_reason")
        tokens = usage.get("prompt_tokens"), usage.get("completion_tokens")
        return message.get("content"), stop, tokens


class OllamaClient(OpenAiClient):
    """Ollama, through its OpenAI-compatible API."""

    provider = "ollama"
    default_address = "127.0.0.1"
    address_variable = "OLLAMA_HOST"
    key_variable = "OLLAMA_API_KEY"
    hosted_at = "ollama.com"

    def _spell_out(self, address: str) -> str:
        """Read `host`, `host:port` and `:port` as Ollama does."""
        if "://" in address:
            return address
        place, slash, path = address.partition("/")
        port = "" if re.search(r":[0-9]+$", place) else ":11434"
        return f"http://{'127.0.0.1' if place.startswith(':') else ''}{place}{port}{slash}{path}"

    def _url(self, address: str, path: str) -> str:
        return RemoteClient._url(self, address, path)


class AnthropicClient(RemoteClient):
    """Anthropic's Claude models."""

    provider = "anthropic"
    default_address = "https://api.anthropic.com"
    address_variable = "ANTHROPIC_BASE_URL"
    key_variable = "ANTHROPIC_API_KEY"
    path = "/messages"
    hosted_at = "api.anthropic.com"

    def _headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def _body(
        self, messages: Messages, schema: Schema | None, max_tokens: int, refused: frozenset[str]
    ) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [message for message in messages if message["role"] != "system"],
            "max_tokens": max_tokens + (_ROOM_TO_REASON if "temperature" in refused else 0),
            "temperature": 0,
        }
        if system := [message["content"] for message in messages if message["role"] == "system"]:
            body["system"] = "\n\n".join(system)
        if schema is not None:
            shape = {"additionalProperties": False} if schema.get("type") == "object" else {}
            wanted = {"type": "json_schema", "schema": shape | without_max_length(schema)}
            body["output_config"] = {"format": wanted}
        return body

    def _read(self, body: Any) -> tuple[Any, Any, tuple[Any, Any]]:
        text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
        usage = body.get("usage") or {}
        tokens = usage.get("input_tokens"), usage.get("output_tokens")
        return text, body.get("stop_reason"), tokens


def _is_closed(schema: Schema) -> bool:
    """Tell whether every object requires all its properties and allows no others."""
    if schema.get("type") != "object":
        return not isinstance(items := schema.get("items"), dict) or _is_closed(items)
    properties = schema.get("properties", {})
    return (
        schema.get("additionalProperties") is False
        and set(schema.get("required", ())) == set(properties)
        and all(map(_is_closed, properties.values()))
    )
