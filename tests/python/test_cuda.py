"""What fake CUDA tensors can show, and the tests that need a GPU."""

import copy
from types import SimpleNamespace

import pytest
import torch
from models import Gpt, UNet, WithLoss
from profiling import real_peak
from torch._subclasses import FakeTensorMode
from training import TOLERANCE, Around, compiled, gradients, stack, train

import remat
from remat.torch import measure
from remat.torch.device import Device
from remat.torch.kernel import Kernel, Operand
from remat.torch.tensors import Layout
from remat.torch.trace import trace

aten = torch.ops.aten
GPU = torch.device("cuda", 1)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def captured(function, *shapes, **options):
    with FakeTensorMode(allow_non_fake_inputs=True):
        inputs = [torch.empty(size, device=device) for size, device in shapes]
    with torch.no_grad():
        return remat.torch.capture(function, *inputs, **options)


def operand(shape, dtype=torch.float32, storage=0):
    return Operand(Layout.dense(shape, dtype, GPU), storage)


def test_only_the_gpus_tensors_count_and_as_its_allocator_rounds_them(monkeypatch):
    def step(small, large, on_host):
        return small.sin(), large.sin(), on_host.sin()

    shapes = (3, "cuda:0"), (2**20, "cuda:0"), (2**20, "cpu")
    workspaces = Device(torch.device("cuda:0")).workspace_bytes()
    graph = captured(step, *shapes)
    assert [op.results[0] for op in graph.operators[:3]] == [512, 5 * 2**20, 0]
    assert graph.resident == 512 + 5 * 2**20 + workspaces
    monkeypatch.setenv("PYTORCH_CUDA_ALLOC_CONF", "expandable_segments:True")
    assert captured(step, *shapes).operators[1].results[0] == 4 * 2**20


def test_several_gpus_and_other_accelerators_are_refused():
    with pytest.raises(remat.UnplannableError, match="cuda:0 and cuda:1"):
        captured(lambda x, y: (x.sin(), y.sin()), (3, "cuda:0"), (3, "cuda:1"))
    with pytest.raises(remat.UnplannableError, match="cuda:0 and cuda:1"):
        Device(torch.device("cuda:0")).counted(4, GPU)
    for kind in ("mps", "xpu"):
        with pytest.raises(remat.UnplannableError, match=f"on {kind}"):
            Device.among([torch.device("cpu"), torch.device(kind, 0)])


def test_efficient_attention_gets_its_seed_on_the_host():
    target = aten._scaled_dot_product_efficient_attention_backward.default
    tensors = [operand((1, 1, 8, 8), storage=index) for index in range(7)]
    seeds = [operand((), torch.long, storage) for storage in (7, 8)]
    kernel = Kernel(target, [*tensors, *seeds, 0.1, [True] * 4], {}, [])
    with FakeTensorMode():
        args, _ = measure.stand_ins(kernel, {}, 0)
    assert [arg.device.type for arg in args[:9]] == ["cuda"] * 7 + ["cpu"] * 2


def test_indices_that_could_fail_an_assertion_are_never_invented():
    repeats = Kernel(aten.repeat_interleave.Tensor, [operand((4,), torch.long)], {"output_size": 9}, [])
    with pytest.raises(measure.Unmeasurable):
        measure.measure(Device(GPU), repeats, {}, True)
    lookup = Kernel(aten.embedding.default, [operand((4, 4)), operand((4,), torch.long, 1)], {}, [])
    assert measure.can_invent_operands(lookup, {})


def test_measuring_and_drawing_again_use_the_models_own_gpu(monkeypatch):
    calls = []
    own = torch.Generator()
    monkeypatch.setattr(torch.cuda, "default_generators", (None, own))
    monkeypatch.setattr(torch.cuda, "set_device", calls.append)
    monkeypatch.setattr(torch.cuda, "synchronize", lambda _: None)
    state = own.get_state()

    def draws():
        calls.append(torch.rand((), generator=own).shape)

    with measure.bench(Device(GPU)) as run:
        run(Kernel(draws, [], {}, []), {}, False)
    # The first run only warms up.
    assert calls == [GPU, (), ()]
    assert torch.equal(own.get_state(), state)


def test_a_draw_saves_the_generator_of_its_own_gpu(monkeypatch):
    saved = []
    generators = [SimpleNamespace(get_state=lambda index=index: saved.append(index)) for index in range(2)]
    monkeypatch.setattr(torch.cuda, "default_generators", generators)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    graph = torch.fx.symbolic_trace(lambda x: (torch.rand_like(x),))
    with FakeTensorMode():
        x = torch.empty(4, device=GPU)
        trace(graph, [x]).variants.unsplit.programs.lean.forward((), [x])
    assert saved == [1]


def test_workspaces_are_resident(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (9, 0))
    assert Device(GPU).workspace_bytes() > 3 * 32 * 2**20
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":16:8")
    assert Device(GPU).workspace_bytes() == 3 * (128 * 2**10 + 2**20)


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (torch.backends.cudnn, "deterministic", True),
        (torch.backends.cudnn, "enabled", False),
        (torch.backends.cudnn.conv, "fp32_precision", "ieee"),
        (torch.backends.cuda.matmul, "fp32_precision", "tf32"),
    ],
)
def test_costs_are_kept_apart_by_the_settings_that_choose_kernels(owner, name, value, monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "a GPU")
    before = Device(GPU).kernel_settings()
    monkeypatch.setattr(owner, name, value)
    assert Device(GPU).kernel_settings() != before


def test_the_roofline_follows_tf32(monkeypatch):
    def times():
        shapes = ((64, 256, 64, 64), "cuda:0"), ((256, 256, 3, 3), "cuda:0"), ((8192, 8192), "cuda:0")
        graph = captured(lambda x, w, m: (torch.conv2d(x, w), m @ m), *shapes, costs="a100")
        return [op.time_cost for op in graph.operators[:2]]

    convolution, product = times()
    monkeypatch.setattr(torch.backends.cudnn.conv, "fp32_precision", "ieee")
    monkeypatch.setattr(torch.backends.cuda.matmul, "fp32_precision", "tf32")
    assert times() == pytest.approx([8 * convolution, product / 8], rel=0.01)


def broken(layers, x):
    x = layers[:3](x)
    return layers[3:](x / x.abs().max().item()).square().mean()


def text():
    return torch.randint(512, (32, 512)), torch.randint(512, (32, 512))


GPU_CASES = {
    "attention with dropout": lambda: (WithLoss(Gpt(4, 256, 512, 512)), text()),
    "convolutions": lambda: (
        WithLoss(UNet([32, 64, 128])),
        (torch.randn(16, 3, 128, 128), torch.randint(2, (16, 128, 128))),
    ),
    "a graph break": lambda: (Around(broken, stack(8, 512)), (torch.randn(32768, 512),)),
}


@pytest.mark.cuda
@needs_gpu
@pytest.mark.parametrize("inductor", [False, True])
@pytest.mark.parametrize("name", GPU_CASES)
def test_on_the_last_gpu(name, inductor, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn.conv, "fp32_precision", "ieee")
    device = torch.device("cuda", torch.cuda.device_count() - 1)
    model, inputs = GPU_CASES[name]()
    model, inputs = model.to(device), [tensor.to(device) for tensor in inputs]
    eager = copy.deepcopy(model)
    torch.manual_seed(1)
    expected = train(eager, *inputs), gradients(eager), torch.cuda.get_rng_state(device)
    step, losses = compiled(model, "70%", inductor=inductor), []
    # Compiling runs kernels to choose among them, so with Inductor the first call is not held to the budget.
    for is_checked in (not inductor, True):
        model.zero_grad()
        torch.manual_seed(1)
        peak = real_peak(lambda: losses.append(train(step, *inputs)), model, inputs)
        plan = remat.torch.plan_of(step)
        assert not is_checked or peak <= TOLERANCE * plan.budget
    assert plan.recomputations > 0
    actual = losses[-1], gradients(model), torch.cuda.get_rng_state(device)
    torch.testing.assert_close(actual, expected, rtol=1e-2, atol=1e-4)


@pytest.mark.cuda
@needs_gpu
@pytest.mark.parametrize("inductor", [False, True])
def test_a_split_head_and_the_optimizer_in_the_backward_pass(inductor):
    eager = WithLoss(Gpt(2, 256, 32_000, 512)).cuda()
    model, inputs = copy.deepcopy(eager), [tensor.cuda() for tensor in text()]
    optimizers = [torch.optim.SGD(each.parameters(), 0.1, momentum=0.9) for each in (eager, model)]
    step = compiled(model, "1GiB", inductor=inductor, optimizer=optimizers[1], step_in_backward=True)

    def update(forward, optimizer):
        torch.manual_seed(1)
        forward(*inputs).backward()
        optimizer.step()
        optimizer.zero_grad()

    for _ in range(2):
        update(eager, optimizers[0])
        state = [values["momentum_buffer"] for values in optimizers[1].state.values()]
        peak = real_peak(lambda: update(step, optimizers[1]), model, [*inputs, *state])
    assert peak <= TOLERANCE * 2**30 and remat.torch.plan_of(step).splits
    torch.testing.assert_close(model.state_dict(), eager.state_dict(), rtol=1e-2, atol=1e-4)
