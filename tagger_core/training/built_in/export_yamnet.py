"""Save YAMNet's TensorFlow Lite file as arrays: `python export_yamnet.py yamnet_spectra_in.tflite OUT`.

Run it in an environment that has `ai-edge-litert`; it needs nothing of Earmark.
"""

import sys
from pathlib import Path

import numpy as np

_LAYERS = slice(4, 60)  # each layer's kernel and bias, in the order of the network

if __name__ == "__main__":
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(sys.argv[1])
    interpreter.allocate_tensors()
    arrays = []
    for tensor in interpreter.get_tensor_details()[_LAYERS]:
        integers, quantisation = interpreter.get_tensor(tensor["index"]), tensor["quantization_parameters"]
        shape = [-1 if axis == quantisation["quantized_dimension"] else 1 for axis in range(integers.ndim)]
        arrays.append((integers * quantisation["scales"].reshape(shape)).astype(np.float32))
    np.savez(Path(sys.argv[2]) / "yamnet.npz", *arrays)
