"""Where the model runs, and in what precision."""

from dataclasses import dataclass, replace

import torch

from tagger_core.errors import EarmarkError


@dataclass(frozen=True)
class Device:
    device: torch.device
    name: str
    precision: torch.dtype
    tracks_a_batch: int
    int8: bool = False
    """Analysis runs the Swin stages' linear layers in integers. Training doesn't."""

    def __str__(self) -> str:
        return f"{self.name}, {'int8' if self.int8 else str(self.precision).removeprefix('torch.')}"


PLAIN_CPU = Device(torch.device("cpu"), "CPU", torch.float32, 2)
BFLOAT16_CPU = replace(PLAIN_CPU, precision=torch.bfloat16)
# A batch shares one scale, so a second track in it would nudge the first one's scores.
INT8_CPU = replace(PLAIN_CPU, tracks_a_batch=1, int8=True)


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
    if vectors == "AVX512" and torch.cpu._is_avx512_bf16_supported():  # emulated, it is slower than float32
        return BFLOAT16_CPU
    has_int8 = vectors in ("AVX2", "AVX512") and hasattr(torch.ops.onednn, "qlinear_pointwise")
    return INT8_CPU if has_int8 else PLAIN_CPU
