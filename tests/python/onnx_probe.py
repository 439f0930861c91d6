"""Asks the reader, and ONNX Runtime, for the shapes of a model's tensors."""

import json
import subprocess
from pathlib import Path

import onnx
import onnxruntime
from onnx import helper

ROOT = Path(__file__).resolve().parents[2]
REMAT = ROOT / "build/bin/remat"
TYPE_NAMES = (
    "unknown f32 u8 i8 u16 i16 i32 i64 string bool f16 f64 u32 u64 c64 c128 bf16 "
    "f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz u4 i4 f4e2m1 f8e8m0 u2 i2"
).split()


def text_of(data_type, dims):
    return f"{TYPE_NAMES[data_type]}[{','.join(map(str, dims))}]"


def text_of_array(array):
    return text_of(helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)


def inferred(model, names, *flags):
    """The reader's shapes for these tensors, or its error. A random operator is never folded away."""
    probed = onnx.ModelProto.FromString(model.SerializeToString())
    del probed.graph.output[:], probed.graph.value_info[:]
    for name in names:
        probed.graph.node.append(helper.make_node("RandomNormalLike", [name], [f"{name}?"], name="probe"))
    command = [REMAT, "convert", "-", "--format", "json", *flags]
    done = subprocess.run(command, input=probed.SerializeToString(), capture_output=True, check=False)
    if done.returncode != 0:
        return done.stderr.decode()
    return [op["shapes"][0] for op in json.loads(done.stdout)["operators"] if op["name"] == "probe"]


def run_in_runtime(model, feed=None):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed or {})
