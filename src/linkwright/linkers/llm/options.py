"""The language-model options of `linkwright.link`, as a linker."""

from linkwright.core.errors import LinkwrightError
from linkwright.linkers.llm.linkers import WINDOWS, ChatEALinker
from linkwright.linkers.llm.reranker import LlmRerankerLinker
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.options import Options, given


def ask_after(base: BaseLinker, task: str, options: Options) -> LlmRerankerLinker:
    """Return a linker that puts `base`'s doubts to the model, in the way that the options name."""
    client, method = options.llm, options.llm_method or "rerank"
    assert client is not None
    limits = given(
        top_k=options.llm_top_k, threshold=options.llm_threshold, budget=options.llm_budget
    )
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
