"""Linear layers in eight-bit integers, for processors that have no bfloat16."""

import torch
from torch import Tensor, nn

# Seven bits: AVX2 adds two products of a byte and a weight in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 63


class Int8Linear(nn.Module):
    """Weights are scaled row by row, and each input by its own range.

    These are the oneDNN operators that torchao's x86 backend compiles to. Called directly they need no C++
    compiler, and none of torch's quantised tensors, which are deprecated.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._scales = linear.weight.abs().amax(dim=1).clamp_min(1e-12) / _LARGEST_WEIGHT
        self._zeros = torch.zeros(linear.out_features, dtype=torch.long)
        weights = (linear.weight / self._scales[:, None]).round().to(torch.int8)
        self._weights = torch.ops.onednn.qlinear_prepack(weights, None)
        self._bias = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        low, high = map(float, values.aminmax())
        scale = (max(high, 0) - min(low, 0)) / 254 or 1.0
        zero = -int(min(low, 0) // scale)
        levels = torch.add(torch.tensor(zero + 0.5), values, alpha=1 / scale).to(torch.uint8)
        operands = (levels, scale, zero, self._weights, self._scales, self._zeros, self._bias)
        result: Tensor = torch.ops.onednn.qlinear_pointwise(*operands, 1.0, 0, torch.float32, "none", [], "")
        return result


def quantise(module: nn.Module) -> None:
    """Replace every linear layer within `module`."""
    for name, layer in list(module.named_modules()):
        if isinstance(layer, nn.Linear):
            module.set_submodule(name, Int8Linear(layer))
