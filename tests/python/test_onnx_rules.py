"""Holds each shape rule of the ONNX reader to the onnx package's conformance cases and to ONNX Runtime."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx_cases import CHANNELS_FIRST, CHANNELS_LAST, OWN_CASES, WITHOUT_A_KERNEL, case, whole
from onnx_probe import ROOT, inferred, run_in_runtime, text_of, text_of_array
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

CONFORMANCE = Path(onnx.__file__).parent / "backend/test/data/node"
SOURCES = {path.stem: path.read_text() for path in (ROOT / "core/text/onnx/rules").glob("*.cpp")}

# The shapes of these depend on values that the reader does not compute.
AT_THEIR_LARGEST = {"NonMaxSuppression", "Unique"}
CONTROL_FLOW = {"If", "Loop", "Scan"}
FOLDED = set(
    "Abs Add And Cast Ceil Clip Concat Constant ConstantOfShape Div Equal Expand Flatten Floor Gather "
    "GatherElements Greater GreaterOrEqual Identity Less LessOrEqual Max Min Mod Mul Neg NonZero Not Or Pow "
    "Range Reciprocal ReduceMax ReduceMin ReduceProd ReduceSum Relu Reshape Round Shape Sign Size Slice Split "
    "Sqrt Squeeze Sub Tile Transpose Unsqueeze Where Xor".split()
)


def types_with_rules(*files):
    tables = "".join(SOURCES[name].split("Rules[] = {")[1] for name in files)
    entries = re.findall(r'\{((?:"[\w ]+"\s*)+),\s*(?:Kind::|kEach)', tables)
    return {name for entry in entries for name in re.findall(r"\w+", entry)}


STANDARD = types_with_rules(*(name for name in SOURCES if not name.startswith("runtime")))
RUNTIME = types_with_rules(*(name for name in SOURCES if name.startswith("runtime")))


def load_case(folder):
    """The model with its inputs as initializers, and its outputs; None if it is beyond the rules."""
    model = onnx.load(folder / "model.onnx")
    graph = model.graph
    kinds = {value.type.tensor_type.elem_type for value in [*graph.input, *graph.output]}
    types = {node.op_type for node in graph.node}
    if kinds & {TensorProto.UNDEFINED, TensorProto.STRING} or not types <= STANDARD | CONTROL_FLOW:
        return None
    if max((entry.version for entry in model.opset_import if not entry.domain), default=0) < 7:
        return None
    data = folder / "test_data_set_0"
    for i, value in enumerate(graph.input):
        graph.initializer.append(onnx.load_tensor(data / f"input_{i}.pb"))
        graph.initializer[-1].name = value.name
    del graph.input[:]
    model.ir_version = max(model.ir_version, 4)
    return model, [onnx.load_tensor(data / f"output_{i}.pb") for i in range(len(graph.output))]


@pytest.fixture(scope="module")
def cases():
    loaded = {folder.name: load_case(folder) for folder in sorted(CONFORMANCE.iterdir())}
    return {name: case for name, case in loaded.items() if case}


def covers(found, wanted):
    """Whether each shape has the type and rank of the one wanted, and no shorter axis."""
    for texts in zip(found, wanted, strict=True):
        (kind, *dims), (wanted_kind, *least) = (re.findall(r"\w+", text) for text in texts)
        if kind != wanted_kind or any(int(a) < int(b) for a, b in zip(dims, least, strict=True)):
            return False
    return True


def test_shapes_are_those_of_the_conformance_cases(cases):
    wrong = {}
    for name, (model, outputs) in cases.items():
        found = inferred(model, [output.name for output in model.graph.output])
        wanted = [text_of(output.data_type, output.dims) for output in outputs]
        is_bound = model.graph.node[0].op_type in AT_THEIR_LARGEST
        if not (covers(found, wanted) if is_bound else found == wanted):
            wrong[name] = found
    assert len(cases) > 1000
    # The reader does not compute with 16-bit numbers, and so asks for the length of a range of them.
    for name in ("float16", "bfloat16"):
        for form in ("", "_expanded"):
            assert "--dim" in wrong.pop(f"test_range_{name}_type_positive_delta{form}")
    assert wrong == {}


def test_shapes_are_those_that_the_runtime_computes(cases):
    wrong, compared = {}, 0
    for name, (model, outputs) in cases.items():
        if "expanded" in name:
            continue
        try:
            arrays = run_in_runtime(model)
        except Exception:  # It lacks the newest opsets, and kernels for many types.
            continue
        compared += 1
        # The test above holds the reader to these.
        if [array.shape for array in arrays] != [tuple(output.dims) for output in outputs]:
            wrong[name] = [array.shape for array in arrays]
    assert compared > 600
    # The runtime does not yet follow the standard's inverse of a one-sided transform.
    assert set(wrong) == {"test_dft_irfft", "test_dft_irfft_opset19"}


def with_values_as_a_shape(model, name, count, modulus):
    """Adds the tensor `spelt`, whose dimensions are the last values of another."""
    spelling = onnx.ModelProto.FromString(model.SerializeToString())
    for constant, values in {"flat": [-1], "from": [-count], "to": [2**62], "modulus": [modulus]}.items():
        spelling.graph.initializer.append(numpy_helper.from_array(np.array(values), f"_{constant}"))
    spelling.graph.node.extend(
        [
            helper.make_node("Cast", [name], ["_whole"], to=TensorProto.INT64),
            helper.make_node("Reshape", ["_whole", "_flat"], ["_row"]),
            helper.make_node("Slice", ["_row", "_from", "_to"], ["_last"]),
            helper.make_node("Mod", ["_last", "_modulus"], ["_dims"]),
            helper.make_node("ConstantOfShape", ["_dims"], ["spelt"]),
        ]
    )
    return spelling


@pytest.mark.parametrize("model", OWN_CASES, ids=lambda model: model.graph.name)
def test_other_forms_agree_with_the_runtime(model):
    names = [output.name for output in model.graph.output]
    assert inferred(model, names) == [text_of_array(array) for array in run_in_runtime(model)]


@pytest.mark.parametrize("model", WITHOUT_A_KERNEL, ids=lambda model: model.graph.name)
def test_operators_for_gpus_agree_with_the_runtimes_own_inference(model):
    outputs = SymbolicShapeInference.infer_shapes(model).graph.output
    for found, output in zip(inferred(model, [output.name for output in outputs]), outputs, strict=True):
        kind = output.type.tensor_type
        # It leaves open the lengths that are given as values.
        wanted = text_of(kind.elem_type, [dim.dim_value or "N" for dim in kind.shape.dim])
        assert re.fullmatch(re.escape(wanted).replace("N", r"\d+"), found)


def test_a_convolution_with_its_channels_last_is_the_usual_one_transposed():
    (usual,) = run_in_runtime(CHANNELS_FIRST)
    assert inferred(CHANNELS_LAST, ["y0"]) == [text_of_array(usual.transpose(0, 2, 3, 1))]


ROWS = np.arange(24).reshape(2, 3, 4)
# The conformance cases of these are too large to fold, too old, or hold NaN.
OWN_FOLDING_CASES = [
    case("Cast", [np.float32([-2.7, 0.5, 3.9])], to=TensorProto.INT32),
    case("Flatten", [ROWS], axis=2),
    case("Not", [ROWS % 3 == 0]),
    case("Slice", [ROWS, whole(1, -1), whole(9, 0), whole(1, 2), whole(1, -2)]),
]


def test_folded_values_are_those_of_the_conformance_cases_and_the_runtime(cases):
    count, modulus = 12, 13
    known = {
        name: (model, numpy_helper.to_array(outputs[-1]))
        for name, (model, outputs) in cases.items()
        if len(model.graph.node) == 1 and model.graph.node[0].op_type in FOLDED
    }
    known |= {model.graph.name: (model, run_in_runtime(model)[-1]) for model in OWN_FOLDING_CASES}
    wrong, folded = {}, set()
    for name, (model, array) in known.items():
        values = array.reshape(-1)[-count:]
        if values.dtype.kind not in "biuf" or not np.all(np.abs(values.astype(float)) < 2**53):
            continue
        found = inferred(with_values_as_a_shape(model, model.graph.output[-1].name, count, modulus), ["spelt"])
        if "depends on the values" in found:
            continue
        folded.add(model.graph.node[0].op_type)
        if found != [text_of(TensorProto.FLOAT, values.astype(np.int64) % modulus)]:
            wrong[name] = found
    assert wrong == {}
    assert FOLDED - folded == set()


def test_every_rule_is_tested(cases):
    models = [*(model for model, _ in cases.values()), *OWN_CASES, *WITHOUT_A_KERNEL, CHANNELS_LAST]
    tested = {(node.domain, node.op_type) for model in models for node in model.graph.node}
    rules = {("", name) for name in STANDARD | CONTROL_FLOW} | {("com.microsoft", n) for n in RUNTIME}
    assert len(rules) > 150
    assert rules - tested == set()
