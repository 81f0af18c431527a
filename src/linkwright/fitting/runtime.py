"""Where torch runs, and where its randomness comes from."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from linkwright.core.errors import LinkwrightError


def choose_device(name: str | None = None) -> torch.device:
    """Return the named device if it works; by default CUDA where present, or else the CPU."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise LinkwrightError(f"cannot use the device {name!r}: {cause}") from error


def has_bfloat16(device: torch.device) -> bool:
    """Say whether a device multiplies bfloat16 itself. Where it is emulated, it is slower."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def seeded(*keys: int, device: torch.device | None = None) -> Iterator[None]:
    """Make torch's random numbers depend on `keys` alone, and restore the caller's afterwards.

    Args:
        device: Where numbers are drawn, besides the CPU.
    """
    seed = int(np.random.SeedSequence(keys).generate_state(1)[0])
    cards = [device] if device is not None and device.type == "cuda" else []
    with torch.random.fork_rng(cards, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for card in cards:
            with torch.cuda.device(card):
                torch.cuda.manual_seed(seed)
        yield
