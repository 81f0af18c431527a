"""The language-model options of `linkwright.link`, as a linker."""

from typing import Any

from linkwright.core.errors import LinkwrightError
from linkwright.linkers.llm.linkers import WINDOWS, ChatEALinker
from linkwright.linkers.llm.reranker import LlmRerankerLinker
from linkwright.llm import LlmClient
from linkwright.pipeline.linker import BaseLinker


def ask_after(
    base: BaseLinker,
    client: LlmClient | str,
    task: str,
    method: str = "rerank",
    **limits: Any,
) -> LlmRerankerLinker:
    """Return a linker that puts `base`'s doubts to the model, in the way that `method` names.

    Args:
        limits: Any of `top_k`, `threshold` and `budget`.
    """
    if method == "rerank":
        return LlmRerankerLinker(base, client, task, **limits)
    if method == "all":
        if "top_k" in limits:
            raise LinkwrightError("the llm method 'all' shows every candidate: it takes no top k")
        return LlmRerankerLinker(base, client, task, None, **limits)
    if method != "chatea":
        raise LinkwrightError(f"unknown llm method {method!r}: use rerank, all or chatea")
    if task != "ea":
        raise LinkwrightError(f"chatea aligns entities (task ea), and this task is {task}")
    widest = limits.pop("top_k", WINDOWS[-1])
    windows = [*(width for width in WINDOWS if width < widest), widest]
    return ChatEALinker(client, base, windows=windows, **limits)
