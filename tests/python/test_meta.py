import threading
import warnings

import pytest
import torch
from torch import nn
from torch._subclasses import FakeTensorMode
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

import remat
from remat.torch.meta import as_on_a_gpu

without_cuda = pytest.mark.skipif(torch.cuda.is_available(), reason="with CUDA, autocast does not disable itself")
pytestmark = pytest.mark.filterwarnings("ignore:.*Disabling autocast")


def meta(*shape, dtype=torch.float32):
    return torch.empty(shape, dtype=dtype, device="meta", requires_grad=True)


def shapes(graph, name=""):
    return [shape for op in graph.operators if op.name.startswith(name) for shape in op.shapes]


def types(graph, name):
    return {shape.partition("[")[0] for shape in shapes(graph, name)}


def spells_attention_out(graph):
    return any(shape.endswith("96,96]") for shape in shapes(graph))


@pytest.mark.parametrize("call", [lambda f, x: f(x), lambda f, x: checkpoint(f, x, use_reentrant=False)])
def test_attention_in_a_transformer_layer_is_fused(call):
    layer = nn.TransformerEncoderLayer(32, 2, 64, dropout=0.1, batch_first=True, device="meta")
    with torch.autocast("cpu"):
        graph = remat.torch.capture(lambda x: call(layer, x).sum(), meta(2, 96, 32))
    assert not spells_attention_out(graph)
    assert shapes(graph, "_scaled_dot_product")[0] == "bf16[2,2,96,16]"


@pytest.mark.parametrize("need_weights", [False, True])
def test_attention_is_spelt_out_only_for_its_weights(need_weights):
    attention = nn.MultiheadAttention(32, 2, dropout=0.1, device="meta")
    padding = torch.zeros(2, 96, dtype=torch.bool, device="meta")
    graph = remat.torch.capture(lambda x: attention(x, x, x, padding, need_weights)[0].sum(), meta(96, 2, 32))
    assert spells_attention_out(graph) == need_weights


def head(x, weight):
    return (x @ weight).softmax(-1).sum()


def test_the_cpus_autocast_stands_for_cudas():
    x, weight = meta(3, 5), meta(5, 7)
    with torch.autocast("cpu"):
        graph = remat.torch.capture(lambda: head(x, weight))
    assert shapes(graph, "mm") == ["bf16[3,7]", "bf16[5,7]", "bf16[3,5]"]
    assert types(graph, "_softmax") == {"f32"}
    assert next(op.results for op in graph.operators if op.name == "mm") == (3 * 7 * 2,)


@without_cuda
@pytest.mark.parametrize(("dtype", "name"), [(torch.bfloat16, "bf16"), (None, "f16")])
def test_cudas_autocast_around_a_capture_is_assumed_to_be_enabled(dtype, name):
    with torch.autocast("cuda", dtype), pytest.warns(remat.InputWarning, match="assumes"):
        graph = remat.torch.capture(head, meta(3, 5), meta(5, 7))
    assert types(graph, "mm") == {name}
    assert types(graph, "_softmax") == {"f32"}


def test_a_disabled_autocast_for_the_cpu_is_not_taken_for_cudas():
    with torch.autocast("cpu", enabled=False):
        assert types(remat.torch.capture(head, meta(3, 5), meta(5, 7)), "mm") == {"f32"}


@pytest.mark.parametrize("device", ["cuda", "meta"])
def test_autocast_inside_the_model(device):
    def step(x, weight):
        with torch.autocast(device, torch.bfloat16):
            hidden = x @ weight
            with torch.autocast(device, enabled=False):
                exact = torch.bmm(x[None], weight[None])
            return exact.cos().to(hidden.dtype).tanh().sum() + hidden.sum()

    graph = remat.torch.capture(step, meta(3, 5), meta(5, 7))
    assert [types(graph, name) for name in ("mm", "bmm", "tanh")] == [{"bf16"}, {"f32"}, {"bf16"}]


@without_cuda
def test_a_decorator_that_disabled_itself_is_reported():
    decorated = torch.autocast("cuda", torch.bfloat16)(head)
    with pytest.warns(remat.InputWarning, match="decorator"):
        remat.torch.capture(decorated, meta(3, 5), meta(5, 7))


@pytest.mark.parametrize(
    "function",
    [
        lambda half, full: functional.linear(half, full),
        lambda half, full: functional.layer_norm(half, (4,)),
        lambda half, full: half.log_softmax(0),
        lambda half, full: half.softmax(0, dtype=torch.bfloat16),
        lambda half, full: half.sum(0),
        lambda half, full: half**2,
        lambda half, full: half.exp(),
        lambda half, full: half.tanh(),
        lambda half, full: torch.ops.aten.norm.Scalar(half),
        lambda half, full: torch.addcmul(half, half, full),
        lambda half, full: torch.linalg.multi_dot([full, half, full]),
        lambda half, full: full.double() @ full.double(),
        lambda half, full: torch.trace(half),
    ],
)
def test_types_are_those_of_cudas_autocast(function):
    def result(device):
        with FakeTensorMode():
            return function(*(torch.empty(4, 4, dtype=dtype, device=device) for dtype in (torch.bfloat16, torch.float)))

    with torch.autocast("cuda", torch.bfloat16, enabled=False):
        torch.set_autocast_enabled("cuda", True)
        expected = result("cuda").dtype
        with as_on_a_gpu():
            assert result("cpu").dtype == expected


def test_other_threads_and_later_calls_keep_their_kernels():
    x = torch.randn(1, 2, 8, 4)
    results = []

    def attend():
        results.append(functional.scaled_dot_product_attention(x, x, x))

    attend()
    with warnings.catch_warnings(action="error"), as_on_a_gpu():
        thread = threading.Thread(target=attend)
        thread.start()
        thread.join()
    attend()
    assert [torch.equal(result, results[0]) for result in results] == [True] * 3
    assert not torch.is_autocast_enabled("cuda")


def test_a_histogram_of_integers():
    graph = remat.torch.capture(lambda x: (x * torch.histc(x.int(), 8, 0, 7)).sum(), meta(8))
    assert "i32[8]" in shapes(graph)


@pytest.mark.parametrize(
    ("family", "dtype", "length"),
    [("Mixtral", torch.bfloat16, 16), ("Mixtral", torch.float32, 16), ("Qwen3Moe", torch.float32, 15)],
)
def test_a_mixture_of_experts(family, dtype, length):
    transformers = pytest.importorskip("transformers")
    sizes = {"vocab_size": 64, "hidden_size": 32, "intermediate_size": 48, "moe_intermediate_size": 48}
    counts = {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2, "num_experts_per_tok": 2}
    config = getattr(transformers, f"{family}Config")(**sizes, **counts, num_local_experts=4, use_cache=False)
    with torch.device("meta"):
        model = getattr(transformers, f"{family}ForCausalLM")(config).to(dtype)
        tokens = torch.zeros(1, length, dtype=torch.long)
    graph = remat.torch.capture(lambda t: model(t, labels=t).loss, tokens)
    kept = [(ref, 0) if isinstance(ref, int) else ref for ref in graph.outputs]
    weights = sum(parameter.nbytes for parameter in model.parameters())
    assert sum(graph.operators[op].results[k] for op, k in kept) == pytest.approx(weights, abs=100)
