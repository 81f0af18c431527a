"""The options of a neural model's training. Nothing here needs torch."""

import math
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.system.files import PathLike
from linkwright.fitting.settings import Settings, require_above_zero

_LOSSES = ("bce", "softmax", "infonce", "margin")


@dataclass(frozen=True)
class TrainingArguments:
    """How `CrossEncoderTrainer` and `Trainer` train.

    Args:
        output_dir: Receives the model. Until then it holds the state that a killed run resumes.
        learning_rate: The peak, between a linear warm-up and a linear decay.
        negative_samples_ratio: The most negatives that a positive takes from the blocker in one
            epoch. Where there are more, they are drawn afresh each epoch.
        batch_size: Labelled pairs for a cross-encoder; positives for a bi-encoder.
        weight_decay: AdamW's. Biases and normalisation layers never decay.
        warmup_ratio: The share of the run over which the learning rate rises.
        device: A torch device. By default CUDA where present, or else the CPU.
        loss: `bce` (the default) or `softmax` for a cross-encoder; `infonce` (the default) or
            `margin` for a bi-encoder.
        temperature: What `infonce` divides cosines by.
        margin: How far `margin` wants a positive's cosine above a negative's.
        use_peft: Train an adapter and the head only. The adapter is merged in at the end.
        peft_config: A `peft` configuration, or the options of a `LoraConfig` as a dict.
        seed: For the order of the data, the draw of negatives and dropout.
        bf16: Multiply in bfloat16 while training, if the device can. The weights stay float32.
        freeze_embeddings: Leave the table of tokens as it is. In a small model it is half of the
            weights, and updating it takes a quarter of the time.
    """

    output_dir: PathLike
    learning_rate: float = 5e-5
    negative_samples_ratio: int = 5
    num_epochs: int = 3
    batch_size: int = 32
    weight_decay: float = 0.01
    warmup_ratio: float = 0.1
    device: str | None = None
    loss: str | None = None
    temperature: float = 0.05
    margin: float = 0.2
    use_peft: bool = False
    peft_config: Any = None
    _: KW_ONLY
    seed: int = 0
    bf16: bool = field(default=False, repr=False)
    freeze_embeddings: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        for name in "negative_samples_ratio", "num_epochs", "batch_size", "seed":
            if not isinstance(value := getattr(self, name), int):
                raise LinkwrightError(f"{name} must be a whole number, not {value!r}")
        require_positive("num_epochs", self.num_epochs)
        require_positive("batch_size", self.batch_size)
        require_above_zero("temperature", self.temperature)
        for name in "negative_samples_ratio", "margin":
            if not 0 <= (value := getattr(self, name)) < math.inf:
                raise LinkwrightError(f"{name} must be 0 or more, not {value}")
        if self.loss is not None and self.loss not in _LOSSES:
            raise LinkwrightError(f"unknown loss {self.loss!r}: use one of {', '.join(_LOSSES)}")
        if self.peft_config is not None and not self.use_peft:
            raise LinkwrightError("peft_config does nothing without use_peft=True")
        loop_settings(self)


def loop_settings(args: TrainingArguments) -> Settings:
    """Return the part that the gradient loop reads, which checks its own values."""
    return Settings(
        epochs=args.num_epochs,
        learning_rate=args.learning_rate,
        weight_decay=args.weight_decay,
        warmup_ratio=args.warmup_ratio,
        max_gradient_norm=1.0,
        seed=args.seed,
        device=None if args.device is None else str(args.device),
    )
