"""`linkwright train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from linkwright.cli.options import (
    Jobs,
    Quiet,
    SourceId,
    SourceLabel,
    TargetId,
    TargetLabel,
    say_only_warnings,
)
from linkwright.core.system.threads import limited_threads


def train(
    source: Annotated[Path, Argument(metavar="SOURCE", help="What the known links start from.")],
    target: Annotated[Path, Argument(metavar="TARGET", help="All that they could lead to.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The folder to save the model in.")
    ],
    known: Annotated[
        Path | None,
        Option(metavar="GOLD", help="The links to learn from. Two tables need none."),
    ] = None,
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="classifier (tables), mention (mentions), glossbert (words) or sense-alignment "
            "(dictionaries), as the inputs suggest; or cross-encoder, bi-encoder, blink or "
            "refined.",
        ),
    ] = None,
    task: Annotated[
        str | None, Option(metavar="NAME", help="ea, el, wsd or wsa, as for link.")
    ] = None,
    validation: Annotated[
        Path | None,
        Option(help="Links that choose the best epoch; by default a tenth of the known ones."),
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="The Hugging Face model or folder to start from.")
    ] = None,
    max_length: Annotated[
        int | None, Option(metavar="N", help="The most tokens to read at once.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Passes over the data; 3.")] = None,
    learning_rate: Annotated[
        float | None,
        Option(metavar="RATE", help="The peak; 5e-5, and more for glossbert and blink."),
    ] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Pairs in a step; 32.")] = None,
    negatives: Annotated[
        int | None,
        Option(metavar="N", help="The most negatives per positive; 5, or 2 for those two."),
    ] = None,
    loss: Annotated[
        str | None,
        Option(metavar="NAME", help="bce or softmax; for a bi-encoder, infonce or margin."),
    ] = None,
    peft: Annotated[bool, Option("--peft", help="Train a LoRA adapter, not all weights.")] = False,
    device: Annotated[
        str | None, Option(metavar="NAME", help="A torch device; CUDA where present.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For all that is random; 0.")] = None,
    source_id: SourceId = None,
    target_id: TargetId = None,
    source_label: SourceLabel = None,
    target_label: TargetLabel = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Learn a model from known links, for link --model.

    The options from --validation to --seed are for the neural methods, which need the torch extra;
    mention and sense-alignment take --encoder too. If a neural run is killed, the same command goes
    on from where it was.
    """
    if quiet:
        say_only_warnings()
    with limited_threads(jobs):  # before Polars is imported
        from linkwright.train import api

        api.train(
            source,
            target,
            known,
            output,
            method,
            task,
            validation=validation,
            encoder=encoder,
            max_length=max_length,
            num_epochs=epochs,
            learning_rate=learning_rate,
            batch_size=batch_size,
            negative_samples_ratio=negatives,
            loss=loss,
            use_peft=peft or None,
            device=device,
            seed=seed,
            source_id=source_id,
            target_id=target_id,
            source_label=source_label or None,
            target_label=target_label or None,
        )
