"""Two stacked BiLSTMs against PyTorch's and ONNX Runtime's, with the same weights and outputs.

pip install torch onnx onnxruntime && python benchmarks/lstm.py
"""

from typing import Any

from timing import race, report  # isort: split

import jax
import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

from segjax import ops
from segjax._runtime.devices import Batch, Replicated

ROWS, LENGTH = 32, 192
SIZES = {"edu-fast's size": (128, 80), "the paper's size": (1324, 200)}
DIRECTIONS = ("forward", "backward")


def stacked(layers: list[Any], batch: Batch) -> jax.Array:
    states = batch["inputs"]
    for layer in layers:
        states = ops.bilstm(layer, states, batch["lengths"])
    return states


def torch_lstm(layers: list[Any]) -> torch.nn.LSTM:
    features, gates = layers[0]["forward"]["input_kernel"].shape
    lstm = torch.nn.LSTM(features, gates // 4, len(layers), batch_first=True, bidirectional=True)
    weights = {}
    for number, layer in enumerate(layers):
        for direction, suffix in zip(DIRECTIONS, ("", "_reverse"), strict=True):
            ours, name = layer[direction], f"l{number}{suffix}"
            weights[f"weight_ih_{name}"] = ours["input_kernel"].T
            weights[f"weight_hh_{name}"] = ours["recurrent_kernel"].T
            weights[f"bias_ih_{name}"], weights[f"bias_hh_{name}"] = ours["bias"], 0 * ours["bias"]
    lstm.load_state_dict({name: torch.tensor(np.array(value)) for name, value in weights.items()})
    return lstm


def onnx_lstm(layers: list[Any]) -> onnxruntime.InferenceSession:
    """Takes and gives time first, as ONNX Runtime prefers."""

    def packed(layer: Any, name: str) -> np.ndarray:
        i, f, g, o = np.split(np.stack([layer[side][name].T for side in DIRECTIONS]), 4, axis=1)
        return np.concatenate([i, o, f, g], axis=1)

    nodes, constants = [], {"joined": np.array([0, 0, -1])}
    for n, layer in enumerate(layers):
        bias = packed(layer, "bias")
        constants[f"w{n}"] = packed(layer, "input_kernel")
        constants[f"r{n}"] = packed(layer, "recurrent_kernel")
        constants[f"b{n}"] = np.concatenate([bias, 0 * bias], axis=1)
        options: Any = {"direction": "bidirectional", "hidden_size": bias.shape[1] // 4}
        nodes += [
            helper.make_node("LSTM", [f"{name}{n}" for name in "xwrb"], [f"y{n}"], **options),
            helper.make_node("Transpose", [f"y{n}"], [f"t{n}"], perm=[0, 2, 1, 3]),
            helper.make_node("Reshape", [f"t{n}", "joined"], [f"x{n + 1}"]),
        ]
    first, last = (
        helper.make_tensor_value_info(f"x{n}", TensorProto.FLOAT, [LENGTH, ROWS, None])
        for n in (0, len(layers))
    )
    tensors = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "bilstm", [first], [last], tensors)
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 17)])
    return onnxruntime.InferenceSession(model.SerializeToString())


def compare(title: str, features: int, hidden: int) -> None:
    keys = jax.random.split(jax.random.key(0))
    layers = [
        ops.init_bilstm(keys[0], features, hidden),
        ops.init_bilstm(keys[1], 2 * hidden, hidden),
    ]
    inputs = np.random.default_rng(0).standard_normal((ROWS, LENGTH, features), np.float32)
    batch = {"inputs": inputs, "lengths": np.full(ROWS, LENGTH, np.int32)}
    time_first = {"x0": np.ascontiguousarray(inputs.swapaxes(0, 1))}
    ours, lstm, session = (
        Replicated(stacked, variables=layers),
        torch_lstm(layers),
        onnx_lstm(layers),
    )
    rivals = {
        "segjax": lambda: ours(batch),
        "PyTorch": lambda: lstm(torch.from_numpy(inputs))[0],
        "ONNX Runtime": lambda: session.run(None, time_first)[0].swapaxes(0, 1),
    }
    with torch.inference_mode():
        for run in rivals.values():
            np.testing.assert_allclose(run(), ours(batch), atol=1e-4)
        report(f"{title}, {features} to {hidden}", race(rivals), ROWS * LENGTH)


if __name__ == "__main__":
    for name, size in SIZES.items():
        compare(name, *size)
