"""Reads what ONNX Runtime's own tools make of exported models, and compares every tensor with a real run."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnx_probe import inferred, run_in_runtime, text_of_array
from onnxruntime import quantization
from onnxruntime.transformers import float16
from torch import nn

BATCH = 3


class Branches(nn.Module):
    def __init__(self):
        super().__init__()
        self.left, self.right, self.head = nn.Conv2d(3, 4, 3, padding=1), nn.Conv2d(3, 4, 1), nn.Linear(8, 5)

    def forward(self, x):
        both = torch.cat([self.left(x).relu(), self.right(x).sigmoid()], 1)
        pooled = nn.functional.adaptive_avg_pool2d(nn.functional.avg_pool2d(both + both * both, 2), 1)
        return self.head(pooled.flatten(1)).softmax(1)


class Sequences(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.mix, self.norm = nn.LSTM(8, 16, batch_first=True), nn.Linear(16, 16), nn.LayerNorm(16)

    def forward(self, x):
        states = self.lstm(x.flatten(1, 2))[0]
        mixed = (states @ states.transpose(1, 2) / 4).softmax(-1) @ states
        return self.norm(states + nn.functional.gelu(self.mix(mixed)))


def feed():
    return {"x": np.random.default_rng(0).random((BATCH, 3, 8, 8), np.float32)}


class OneBatch(quantization.CalibrationDataReader):
    def __init__(self):
        self.batches = iter([feed()])

    def get_next(self):
        return next(self.batches, None)


def optimised(source, target):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, options)


def halved(source, target):
    onnx.save(float16.convert_float_to_float16(onnx.load(source), keep_io_types=True), target)


def quantised(form):
    return lambda source, target: quantization.quantize_static(
        source, target, OneBatch(), quant_format=form, activation_type=quantization.QuantType.QUInt8
    )


TOOLS = {
    "optimiser": optimised,
    "fp16": halved,
    "dynamic": lambda source, target: quantization.quantize_dynamic(
        source, target, weight_type=quantization.QuantType.QUInt8
    ),
    "operators": quantised(quantization.QuantFormat.QOperator),
    "qdq": quantised(quantization.QuantFormat.QDQ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("network", [Branches, Sequences])
def test_every_tensor_has_the_shape_that_a_run_gives_it(network, tool, tmp_path):
    exported, changed = tmp_path / "exported.onnx", tmp_path / "changed.onnx"
    torch.onnx.export(
        network().eval(),
        (torch.zeros(1, 3, 8, 8),),
        exported,
        input_names=["x"],
        dynamic_axes={"x": {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )
    TOOLS[tool](exported, changed)
    model = onnx.load(changed)
    assert model.graph.node != onnx.load(exported).graph.node
    names = [name for node in model.graph.node for name in node.output if name]
    found = inferred(model, names, "--dim", f"batch={BATCH}")
    del model.graph.output[:]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    assert found == [text_of_array(array) for array in run_in_runtime(model, feed())]
