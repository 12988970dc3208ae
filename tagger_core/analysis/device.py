"""Where the model runs, and in what precision."""

from dataclasses import dataclass, replace

import torch

from tagger_core.errors import EarmarkError
from tagger_core.models.packed import Int8Linear, Packing, int8_where_wide


@dataclass(frozen=True)
class Device:
    device: torch.device
    name: str
    precision: torch.dtype
    tracks_a_batch: int
    packing: Packing | None = None
    """What analysis puts in place of the Swin stages' linear layers. Training doesn't."""

    def __str__(self) -> str:
        return f"{self.name}, {str(self.precision).removeprefix('torch.')}{' and int8' * bool(self.packing)}"


# A second track in a CPU's batch gains no time, and in int8, where they share a scale, nudges the first.
PLAIN_CPU = Device(torch.device("cpu"), "CPU", torch.float32, 1)
BFLOAT16_CPU = replace(PLAIN_CPU, precision=torch.bfloat16, packing=int8_where_wide)
INT8_CPU = replace(PLAIN_CPU, packing=Int8Linear)


def choose_device(name: str = "auto") -> Device:
    """`name` is auto, cpu, cuda or mps."""
    if name in ("auto", "cuda") and torch.cuda.is_available():
        # Cards before Volta compute in half precision more slowly than in single.
        precision = torch.float32 if torch.cuda.get_device_capability() < (7, 0) else torch.float16
        return Device(torch.device("cuda"), torch.cuda.get_device_name(), precision, 16)
    if name in ("auto", "mps") and torch.backends.mps.is_available():
        return Device(torch.device("mps"), "MPS", torch.float16, 4)
    if name not in ("auto", "cpu"):
        raise EarmarkError(f"there is no {name} device here; choose auto or cpu")
    vectors = torch.backends.cpu.get_cpu_capability()
    if vectors not in ("AVX2", "AVX512") or not hasattr(torch.ops.onednn, "qlinear_pointwise"):
        return PLAIN_CPU
    # Emulated, bfloat16 is slower than float32.
    return BFLOAT16_CPU if vectors == "AVX512" and torch.cpu._is_avx512_bf16_supported() else INT8_CPU
