"""Linear layers for a CPU, with their weights in oneDNN's layout and their activation in the same pass.

These are the operators that `torch.compile` would choose. Called directly they need no C++ compiler, and
none of torch's quantised tensors, which are deprecated.
"""

from collections.abc import Callable
from typing import Literal

import torch
from timm.layers.mlp import Mlp
from torch import Tensor, nn

Activation = Literal["none", "gelu"]

# Seven bits: AVX2 adds two products of a byte and a weight in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 63
_WIDE = 192


class Bfloat16Linear(nn.Module):
    def __init__(self, linear: nn.Linear, activation: Activation) -> None:
        super().__init__()
        self._weights = torch.ops.mkldnn._reorder_linear_weight(linear.weight)
        self._bias, self._activation = linear.bias, activation

    def forward(self, values: Tensor) -> Tensor:
        operands = (values, self._weights, self._bias)
        result: Tensor = torch.ops.mkldnn._linear_pointwise(*operands, self._activation, [], "none")
        return result


class Int8Linear(nn.Module):
    """Weights are scaled row by row, and each input by its range. The output has the input's type."""

    def __init__(self, linear: nn.Linear, activation: Activation) -> None:
        super().__init__()
        weights = linear.weight.float()
        self._scales = weights.abs().amax(dim=1).clamp_min(1e-12) / _LARGEST_WEIGHT
        self._zeros = torch.zeros(linear.out_features, dtype=torch.long)
        levels = (weights / self._scales[:, None]).round().to(torch.int8)
        self._weights = torch.ops.onednn.qlinear_prepack(levels, None)
        self._bias, self._activation = None if linear.bias is None else linear.bias.float(), activation

    def forward(self, values: Tensor) -> Tensor:
        low, high = map(float, values.aminmax())
        scale = (max(high, 0) - min(low, 0)) / 254 or 1.0
        zero = -int(min(low, 0) // scale)
        # A vector, which unlike a scalar makes the sum float32: bfloat16 has too few digits for it.
        levels = torch.add(torch.tensor([zero + 0.5]), values, alpha=1 / scale)
        levels = levels.to(torch.int16).to(torch.uint8)  # twice as fast as in one step
        operands = (levels, scale, zero, self._weights, self._scales, self._zeros, self._bias)
        output = (1.0, 0, values.dtype)
        result: Tensor = torch.ops.onednn.qlinear_pointwise(*operands, *output, self._activation, [], "none")
        return result


def int8_where_wide(linear: nn.Linear, activation: Activation) -> nn.Module:
    """For a model in bfloat16. int8 is twice as fast, but a narrow layer loses that in rounding."""
    is_wide = min(linear.in_features, linear.out_features) >= _WIDE
    return (Int8Linear if is_wide else Bfloat16Linear)(linear, activation)


Packing = Callable[[nn.Linear, Activation], nn.Module]


def pack(stages: nn.Module, packing: Packing) -> None:
    """Replace every linear layer within the Swin stages."""
    for mlp in list(stages.modules()):
        if isinstance(mlp, Mlp) and isinstance(mlp.fc1, nn.Linear):
            mlp.set_submodule("fc1", packing(mlp.fc1, "gelu"))
            mlp.act = nn.Identity()
    for name, layer in list(stages.named_modules()):
        if isinstance(layer, nn.Linear):
            stages.set_submodule(name, packing(layer, "none"))
