"""Training only some weights: an adapter of `peft`, by default LoRA (Hu et al. 2022)."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from linkwright.core.errors import LinkwrightError, import_extra
from linkwright.fitting.runtime import seeded

_LORA = {"r": 8, "lora_alpha": 16, "target_modules": "all-linear"}


@contextmanager
def adapted(network: Any, config: Any, seed: int) -> Iterator[None]:
    """Freeze a transformer's body and give it an adapter, which is merged in afterwards.

    A scoring head lies outside the body, and goes on learning in full.
    """
    peft = import_extra("peft", "torch")
    learning = {weight: weight.requires_grad for weight in network.parameters()}
    try:
        try:
            with seeded(seed):
                wrapper = peft.get_peft_model(network.base_model, _configuration(peft, config))
        except (TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise LinkwrightError(f"cannot use this peft_config: {cause}") from error
        try:
            yield
        except BaseException:
            wrapper.unload()
            raise
        wrapper.merge_and_unload()
    finally:
        for weight, learns in learning.items():
            weight.requires_grad_(learns)


@contextmanager
def fixed_embeddings(network: Any) -> Iterator[None]:
    """Keep a transformer's table of tokens from learning."""
    table = network.get_input_embeddings().weight
    learns = table.requires_grad
    try:
        table.requires_grad_(False)
        yield
    finally:
        table.requires_grad_(learns)


def describe(config: Any) -> str:
    """Name a configuration, the same in every process."""
    options = config.to_dict() if hasattr(config, "to_dict") else config or {}
    if not isinstance(options, Mapping):
        return repr(options)
    return repr(sorted((k, sorted(v) if isinstance(v, set) else v) for k, v in options.items()))


def _configuration(peft: Any, given: Any) -> Any:
    if given is None or isinstance(given, Mapping):
        given = peft.LoraConfig(**{**_LORA, **(given or {})})
    if not isinstance(given, peft.PeftConfig):
        raise TypeError(f"expected a peft configuration or a dict, not {given!r:.80}")
    if given.is_prompt_learning:
        raise ValueError("a learnt prompt cannot be merged into the weights; use LoRA or the like")
    config = copy.deepcopy(given)
    config.task_type = None  # the head is not in the backbone
    return config
