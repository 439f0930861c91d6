"""Models of one operator each, for the forms that the onnx package's conformance cases lack."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper


def real(*dims):
    return np.ones(dims, np.float32)


def whole(*values):
    return np.array(values, np.int64)


def ones(dtype, *dims):
    return np.ones(dims, dtype)


def case(op_type, inputs, outputs=1, version=17, domain="", before=(), **attributes):
    """An input is an array, None if it is left out, or the name of an output of a node `before`."""
    names = [x if isinstance(x, str) else "" if x is None else f"x{i}" for i, x in enumerate(inputs)]
    arrays = {name: x for name, x in zip(names, inputs, strict=True) if not isinstance(x, str | None)}
    results = [f"y{i}" for i in range(outputs)] if isinstance(outputs, int) else outputs
    node = helper.make_node(op_type, names, results, domain=domain, **attributes)
    graph = helper.make_graph(
        [*before, node],
        op_type,
        [],
        [helper.make_empty_tensor_value_info(name) for name in results if name],
        [numpy_helper.from_array(np.asarray(x), name) for name, x in arrays.items()],
    )
    opsets = [helper.make_opsetid("", version), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)


def fused(op_type, inputs, outputs=1, **attributes):
    return case(op_type, inputs, outputs, domain="com.microsoft", **attributes)


def constant(name, array):
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(array))


def quantized(*dims):
    return ones(np.uint8, *dims), SCALE, ZERO


IMAGE, TOKENS, SCALE, ZERO = real(2, 4, 9, 7), real(2, 3, 8), np.float32(1), np.uint8(0)
PARTS = [
    constant("whole", real(2, 7)),
    constant("size", np.array(3)),
    helper.make_node("SplitToSequence", ["whole", "size"], ["parts"], axis=1),
]
BUILT = [
    constant("one", real(2, 3)),
    helper.make_node("SequenceEmpty", [], ["none"]),
    helper.make_node("SequenceInsert", ["none", "one"], ["single"]),
    helper.make_node("SequenceConstruct", ["one", "one"], ["pair"]),
]
OWN_CASES = [
    case("Upsample", [IMAGE], version=7, scales=[1.0, 1.0, 2.0, 1.5]),
    case("Upsample", [IMAGE, np.float32([1, 1, 2, 3])], version=9),
    case("Resize", [IMAGE, np.float32([1, 1, 0.6, 1.7])], version=10),
    case("Resize", [IMAGE, real(0), real(0), whole(2, 4, 5, 5)], version=11),
    case("Slice", [IMAGE], version=9, starts=[1, -3], ends=[2**63 - 1, -1], axes=[1, 3]),
    case("Slice", [IMAGE, whole(-1), whole(-(2**63) + 1), whole(2), whole(-2)]),
    case("Pad", [IMAGE], version=10, pads=[0, 0, 1, 2, 0, 0, 3, -1]),
    case("Split", [IMAGE], 2, version=11, axis=2, split=[4, 5]),
    case("Squeeze", [real(1, 3, 1)], version=11, axes=[-1]),
    case("Squeeze", [real(1, 3, 1)], version=7),
    case("Unsqueeze", [real(3)], version=9, axes=[0, 2]),
    case("ReduceSum", [IMAGE], version=11, axes=[1, -1], keepdims=0),
    case("ReduceMean", [IMAGE], version=13, axes=[2]),
    case("TopK", [IMAGE], 2, version=9, k=3),
    case("Dropout", [IMAGE], 2, version=10),
    case("MaxPool", [IMAGE], kernel_shape=[2, 2], strides=[2, 2], pads=[1, 1, 1, 1], ceil_mode=1),
    case("Conv", [IMAGE, real(6, 2, 3, 2)], group=2, dilations=[2, 3], strides=[2, 1], auto_pad="VALID"),
    case("ConvTranspose", [IMAGE, real(4, 3, 3, 3)], group=2, strides=[2, 2], output_padding=[1, 0]),
    case("LSTM", [real(5, 2, 3), real(2, 16, 3), real(2, 16, 4)], 3, hidden_size=4, direction="bidirectional"),
    case("GlobalLpPool", [IMAGE]),
    case("Einsum", [real(2, 3, 4), real(4, 5)], equation="...ij,jk"),
    case("RandomNormal", [], shape=[2, 3]),
    case("RandomUniform", [], shape=[4], dtype=TensorProto.DOUBLE),
    case("RandomNormalLike", [IMAGE]),
    case("RandomUniformLike", [IMAGE]),
    case("Multinomial", [real(2, 5)], sample_size=3),
    case("SequenceAt", ["parts", np.array(-1)], before=PARTS),
    case("SequenceLength", ["parts"], before=PARTS),
    case("ConcatFromSequence", ["pair"], before=BUILT, axis=-1, new_axis=1),
    case("ConcatFromSequence", ["single"], before=BUILT, axis=0),
    case("SimplifiedLayerNormalization", [real(2, 3, 8), real(8)]),
    fused("FusedConv", [IMAGE, real(6, 4, 3, 3)], activation="Relu"),
    fused("FusedGemm", [real(3, 2), real(3, 5)], transA=1, activation="Relu"),
    fused("FusedMatMul", [real(3, 2, 4), real(2, 5, 4)], transB=1, transBatchA=1),
    fused("DynamicQuantizeMatMul", [real(2, 3, 4), ones(np.uint8, 4, 5), SCALE]),
    fused("MatMulIntegerToFloat", [ones(np.uint8, 3, 4), ones(np.uint8, 4, 5), SCALE, SCALE]),
    fused("MatMulNBits", [real(2, 32), ones(np.uint8, 6, 1, 16), real(6)], K=32, N=6, bits=4, block_size=32),
    *(fused(name, [IMAGE]) for name in ["FastGelu", "Gelu", "QuickGelu"]),
    fused("BiasGelu", [IMAGE, real(7)]),
    *(
        fused(name, [ones(np.uint8, 3, 1), SCALE, ZERO, ones(np.uint8, 4), SCALE, ZERO, SCALE, ZERO])
        for name in ["QLinearAdd", "QLinearMul"]
    ),
    *(fused(name, [ones(np.uint8, 3, 2), SCALE, ZERO, SCALE, ZERO]) for name in ["QLinearLeakyRelu", "QLinearSigmoid"]),
    *(
        fused(name, [real(2, 3, 8), real(2, 3, 8), real(8)], ["y", "", "", "sum"])
        for name in ["SkipLayerNormalization", "SkipSimplifiedLayerNormalization"]
    ),
    fused("EmbedLayerNormalization", [ones(np.int32, 2, 3), None, real(9, 8), real(5, 8), None, real(8), real(8)], 2),
    fused("Attention", [real(2, 3, 8), real(8, 20), real(20)], num_heads=2, qkv_hidden_sizes=[8, 8, 4]),
    fused("RotaryEmbedding", [real(1, 2, 3, 4), whole(0), real(8, 2), real(8, 2)]),
    fused("DequantizeLinear", [ones(np.uint8, 3), SCALE, ZERO]),
    case("LayerNormalization", [real(2, 8), ones(np.float16, 8), ones(np.float16, 8)], version=14),
    case("ConvTranspose", [IMAGE, real(4, 3, 1, 2)], strides=[3, 3], auto_pad="SAME_UPPER"),
    case("Affine", [IMAGE], version=9, alpha=2.0, beta=1.0),
    case("ImageScaler", [IMAGE], version=9, scale=2.0, bias=[0.0] * 4),
    case("Scale", [IMAGE], version=9, scale=2.0),
    *(case(name, [IMAGE], version=9, alpha=2.0, beta=1.0) for name in ["ParametricSoftplus", "ScaledTanh"]),
    case("DynamicSlice", [IMAGE, whole(1), whole(5), whole(2)], version=9),
    case("MaxRoiPool", [IMAGE, np.zeros((3, 5), np.float32)], pooled_shape=[2, 3]),
    case("OptionalGetElement", ["maybe"], before=[*BUILT, helper.make_node("Optional", ["one"], ["maybe"])]),
    case(
        "ConcatFromSequence", ["rest"], before=[*PARTS, helper.make_node("SequenceErase", ["parts"], ["rest"])], axis=1
    ),
    fused("Attention", [TOKENS, real(8, 24), real(24), None, real(2, 2, 2, 5, 4)], 2, num_heads=2),
    fused(
        "QAttention",
        [ones(np.uint8, 2, 3, 8), ones(np.uint8, 8, 24), real(24), SCALE, SCALE, None, ZERO, ZERO, real(2, 2, 2, 5, 4)],
        2,
        num_heads=2,
    ),
    fused("MultiHeadAttention", [TOKENS, real(2, 5, 8), real(2, 5, 12)], num_heads=2),
    fused("MultiHeadAttention", [TOKENS, real(2, 2, 5, 4), real(2, 2, 5, 4)], num_heads=2),
    fused(
        "MultiHeadAttention",
        [TOKENS, TOKENS, TOKENS, None, None, None, real(2, 2, 5, 4), real(2, 2, 5, 4)],
        3,
        num_heads=2,
    ),
    fused(
        "DecoderMaskedMultiHeadAttention",
        [*[real(1, 1, 64)] * 3, None, None, *[real(1, 2, 9, 32)] * 2, np.int32([4])],
        3,
        num_heads=2,
        past_present_share_buffer=1,
    ),
    fused(
        "GroupQueryAttention",
        [real(1, 1, 32), *[real(1, 1, 16)] * 2, *[real(1, 2, 5, 8)] * 2, np.int32([5]), np.int32(6)],
        3,
        num_heads=4,
        kv_num_heads=2,
    ),
    fused(
        "GroupQueryAttention",
        [real(1, 3, 64), None, None, None, None, np.int32([2]), np.int32(3)],
        3,
        num_heads=4,
        kv_num_heads=2,
    ),
    fused("MatMulInteger16", [ones(np.int16, 3, 4), ones(np.int16, 4, 5)]),
    fused("MatMulBnb4", [real(2, 32), ones(np.uint8, 96), real(12)], K=32, N=6, block_size=16, quant_type=1),
    fused("QGemm", [*quantized(3, 4), *quantized(5, 4), None, SCALE, ZERO], transB=1),
    fused("QGemm", [*quantized(3, 4), *quantized(4, 5)]),
    fused("QLinearSoftmax", [*quantized(3, 4), SCALE, ZERO], opset=13),
    fused("QLinearWhere", [ones(bool, 3, 1), *quantized(4), *quantized(2, 1, 1), SCALE, ZERO]),
    fused("QLinearConcat", [SCALE, ZERO, *quantized(3, 4), *quantized(3, 2)], axis=-1),
    *(
        fused(name, [*quantized(2, 4, 9, 7), SCALE, ZERO], channels_last=last, **more)
        for name, more in [("QLinearAveragePool", {"kernel_shape": [2, 3]}), ("QLinearGlobalAveragePool", {})]
        for last in [0, 1]
    ),
    fused("QLinearConv", [*quantized(2, 9, 7, 4), *quantized(6, 4, 3, 3), SCALE, ZERO], channels_last=1),
    fused("NhwcMaxPool", [ones(np.uint8, 2, 9, 7, 4)], kernel_shape=[2, 3]),
    fused(
        "DynamicQuantizeLSTM",
        [
            real(5, 2, 3),
            ones(np.uint8, 1, 3, 16),
            ones(np.uint8, 1, 4, 16),
            *[None] * 5,
            *[real(1), ones(np.uint8, 1)] * 2,
        ],
        3,
        hidden_size=4,
    ),
    fused("GatherBlockQuantized", [ones(np.uint8, 9, 16), whole(1, 2, 3), real(9, 2)], block_size=16),
    fused(
        "QEmbedLayerNormalization",
        [
            ones(np.int32, 2, 3),
            None,
            ones(np.uint8, 9, 8),
            ones(np.uint8, 5, 8),
            None,
            *[ones(np.uint8, 8)] * 2,
            None,
            SCALE,
            SCALE,
            None,
            SCALE,
            SCALE,
            ZERO,
            ZERO,
            None,
            ZERO,
            ZERO,
        ],
        2,
    ),
    fused("TransposeMatMul", [real(4, 3), real(4, 5)], transA=1),
    fused("MoE", [real(3, 8), real(3, 2), real(2, 16, 8), None, real(2, 8, 16)], k=1),
    fused(
        "QMoE",
        [real(3, 8), real(3, 2), ones(np.uint8, 2, 32, 4), real(2, 32), None, ones(np.uint8, 2, 8, 8), real(2, 8)],
        k=1,
        activation_type="swiglu",
        swiglu_fusion=1,
    ),
    fused("CDist", [real(3, 4), real(5, 4)]),
    fused("CropAndResize", [IMAGE, real(3, 4), ones(np.int32, 3), np.int32([5, 6])]),
    # The runtime crashes on an axis that is stored as raw bytes.
    fused(
        "ExpandDims",
        [IMAGE, "axis"],
        before=[helper.make_node("Constant", [], ["axis"], value=helper.make_tensor("", TensorProto.INT32, [], [-2]))],
    ),
    fused("Inverse", [np.eye(3, dtype=np.float32)]),
]
CONVOLUTION = {"strides": [2, 1], "pads": [0, 1, 0, 1]}
CHANNELS_FIRST = case("Conv", [IMAGE, real(6, 4, 3, 2)], **CONVOLUTION)
CHANNELS_LAST = fused("NhwcConv", [real(2, 9, 7, 4), real(6, 3, 2, 4)], **CONVOLUTION)
WITHOUT_A_KERNEL = [
    fused("GemmFastGelu", [TOKENS, real(8, 5)]),
    fused("BiasAdd", [TOKENS, real(8), TOKENS]),
    fused("BiasSplitGelu", [TOKENS, real(8)]),
    fused("GroupNorm", [IMAGE, real(7), real(7)], activation=0, groups=7),
    fused("SkipGroupNorm", [IMAGE, real(7), real(7), IMAGE], 2, activation=0, groups=7),
    fused("RelativePositionBias", [real(32, 2), np.array(3), np.array(5)], max_distance=128),
]
