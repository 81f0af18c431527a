"""A client from its name."""

import math

from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.system.files import PathLike
from linkwright.core.system.replies import ReplyCache
from linkwright.core.system.retries import Retries
from linkwright.llm.base import LlmClient

_PROVIDERS = ("ollama", "openai", "anthropic", "hf")


def create_client(
    name: str,
    *,
    cache: bool | PathLike = True,
    timeout: float = 120,
    retries: int | Retries = 3,
    concurrency: int | None = None,
    context_tokens: int | None = None,
    base_url: str | None = None,
) -> LlmClient:
    """Make the client for `provider/model`. The model is not reached until the first call.

    Args:
        name: Such as `ollama/llama3.1`. The providers are ollama, openai, anthropic and hf.
        cache: Whether to keep good replies on disk, or the folder for them.
        timeout: Seconds to wait for one reply.
        retries: How many more tries a call gets when the server is busy, silent or breaks off.
        concurrency: The most calls at once. By default 4 for a provider's own service, else 1.
        context_tokens: The context that the server gives the model. By default 100,000 for a
            provider's own service, else 4,096.
        base_url: The server's address, in place of the one in the provider's variable.
    """
    provider, _, model = name.strip().partition("/")
    if provider not in _PROVIDERS or not model:
        raise LinkwrightError(
            f"expected provider/model, such as ollama/llama3.1, not {name!r}: "
            f"the providers are {', '.join(_PROVIDERS)}"
        )
    if not 0 < timeout < math.inf:
        raise LinkwrightError(f"timeout must be a positive number of seconds, not {timeout}")
    if isinstance(retries, int):
        if retries < 0:
            raise LinkwrightError(f"retries must be at least 0, not {retries}")
        retries = Retries(attempts=retries + 1)
    for option, count in ("concurrency", concurrency), ("context_tokens", context_tokens):
        if count is not None:
            require_positive(option, count)

    client: LlmClient
    if provider == "hf":
        from linkwright.llm.local import LocalClient

        if base_url:
            raise LinkwrightError(f"{name} runs in this process, so it takes no base_url")
        client = LocalClient(model, timeout)
    else:
        from linkwright.llm.remote import AnthropicClient, OllamaClient, OpenAiClient

        remote = {"ollama": OllamaClient, "openai": OpenAiClient, "anthropic": AnthropicClient}
        client = remote[provider](model, base_url, timeout, retries, concurrency)
    if context_tokens:
        client.context_tokens = context_tokens
    if cache:
        client.cache = ReplyCache("llm", None if isinstance(cache, bool) else cache)
    return client
