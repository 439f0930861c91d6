"""A change that tracing depends on is never missed."""

import re
from pathlib import Path

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from training import Around, Twins, batch, compiled, stack, train

import remat

pytestmark = pytest.mark.short


def test_a_layer_that_is_frozen_and_unfrozen():
    twins, x = Twins(stack(3), "80%"), batch()
    for trains in (False, True, False):
        for model in (twins.eager, twins.model):
            model[1].requires_grad_(trains)
        twins.zero_grad()
        twins.run(train, x)


def test_a_new_type_a_replaced_weight_and_a_new_hook():
    twins, x = Twins(Around(lambda layers, x: layers(x), stack(2, dropout=0)), "4MiB"), batch()
    weight = torch.randn(32, 32, dtype=torch.double) / 8
    changes = [
        lambda model: None,
        lambda model: model.double(),
        lambda model: setattr(model.layers[0][0], "weight", nn.Parameter(weight.clone().t())),
        lambda model: model.layers[0].register_forward_hook(lambda _, __, out: 2 * out),
        lambda model: model.register_forward_hook(lambda _, __, out: out + 1),
    ]
    for change in changes:
        for model in (twins.eager, twins.model):
            change(model)
        twins.zero_grad()
        twins.run(train, x.to(next(twins.eager.parameters()).dtype))


def test_another_kernel_for_attention():
    step = compiled(lambda x: functional.scaled_dot_product_attention(x, x, x).sum(), "8MiB")
    x = torch.randn(1, 2, 64, 16, requires_grad=True)
    for backend in (SDPBackend.FLASH_ATTENTION, SDPBackend.MATH):
        with sdpa_kernel(backend):
            step(x).backward()
        names = " ".join(op.name for op in remat.torch.plan_of(step).graph.operators)
        assert ("flash" in names) == (backend == SDPBackend.FLASH_ATTENTION)


def test_the_precision_switch_that_transformers_sets(monkeypatch):
    # Dynamo writes what it has read back to the narrower switch, which would then outlast the test.
    monkeypatch.setattr(torch.backends.cuda.matmul, "fp32_precision", "none")
    monkeypatch.setattr(torch.backends, "fp32_precision", "tf32")
    Twins(stack(3), "80%").run(train, batch())


def test_a_missing_private_name_is_reported_with_the_version(monkeypatch):
    monkeypatch.delattr("torch._functorch._aot_autograd.graph_compile.tensorify_python_scalars")
    with pytest.raises(remat.RematError, match=f"PyTorch {torch.__version__.partition('+')[0]}.*tensorify"):
        compiled(stack(1))(batch(2))


def test_only_one_module_reaches_into_pytorch():
    private = re.compile(r"\btorch(\.\w+)*\._[A-Za-z]|from torch\S* import [^\n]*\b_[A-Za-z]")
    modules = Path(remat.torch.__file__).parent.rglob("*.py")
    code = {module.name: re.sub(r"torch\.ops\.\w+\.\w+", "", module.read_text()) for module in modules}
    assert [name for name, text in code.items() if private.search(text)] == ["internals.py"]
