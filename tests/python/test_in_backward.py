"""The optimizer inside the backward pass."""

import copy

import pytest
import torch
from profiling import real_peak
from torch import nn
from training import TOLERANCE, Around, compiled, squared, stack

import remat
from remat.torch.device import Device
from remat.torch.optimizer import OptimizerMemory

WIDTH = 128


def tied_model(function=lambda layers, x: squared(layers(x))):
    layers = stack(6, WIDTH)
    layers[4][0].weight = layers[1][0].weight
    layers[0][0].bias.requires_grad_(False)
    return Around(function, layers)


def batch():
    return torch.randn(48, WIDTH)


def grouped(kind, model, **settings):
    weights, biases = ([p for p in model.parameters() if p.dim() == rank] for rank in (2, 1))
    return kind([{"params": weights, "weight_decay": 0.1}, {"params": biases, "lr": 0.03}], lr=0.01, **settings)


def stepping(model, optimizer, budget="100%", **options):
    return compiled(model, budget, optimizer=optimizer, step_in_backward=True, **options)


def broken(layers, x):
    x = layers[:3](x)
    torch._dynamo.graph_break()
    return squared(layers[3:](x))


@pytest.mark.parametrize(
    ("kind", "settings", "function"),
    [
        pytest.param(torch.optim.AdamW, {}, None, marks=pytest.mark.short),
        (torch.optim.AdamW, {"fused": True}, None),
        (torch.optim.SGD, {"momentum": 0.9, "foreach": True}, broken),
        (torch.optim.Adafactor, {}, None),
    ],
)
def test_steps_give_eagers_weights_within_a_budget_that_has_no_room_for_the_gradients(kind, settings, function):
    eager = tied_model(function) if function else tied_model()
    model, x = copy.deepcopy(eager), batch()
    optimizers = [grouped(kind, each, **settings) for each in (eager, model)]
    schedules = [torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5) for optimizer in optimizers]
    least = {}
    for inside in (False, True):
        with pytest.raises(remat.NoPlanError) as raised:
            compiled(model, 1, optimizer=optimizers[1], step_in_backward=inside)(x)
        least[inside] = raised.value.least_budget
    assert least[True] < least[False] - sum(p.nbytes for p in model.parameters()) // 4
    forwards, ended = [eager, stepping(model, optimizers[1], least[True])], []
    optimizers[1].register_step_post_hook(lambda *_: ended.append(1))

    def step(which):
        torch.manual_seed(len(ended))
        forwards[which](x).backward()
        optimizers[which].step()
        optimizers[which].zero_grad()
        schedules[which].step()

    for _ in range(4):
        step(0)
        state = [t for values in optimizers[1].state.values() for t in values.values() if torch.is_tensor(t)]
        assert real_peak(lambda: step(1), model, [x, *state]) <= TOLERANCE * least[True]
        optimizers[1].load_state_dict(copy.deepcopy(optimizers[1].state_dict()))
    torch.testing.assert_close(model.state_dict(), eager.state_dict())
    torch.testing.assert_close(*(optimizer.state_dict()["state"] for optimizer in optimizers))
    assert len(ended) == 4


@pytest.mark.short
def test_every_optimizer_that_needs_neither_a_closure_nor_sparse_gradients_is_accepted():
    kinds = {
        kind
        for kind in vars(torch.optim).values()
        if isinstance(kind, type) and issubclass(kind, torch.optim.Optimizer)
    }
    for kind in kinds - {torch.optim.Optimizer, torch.optim.LBFGS, torch.optim.SparseAdam}:
        weights = [nn.Parameter(torch.ones(8, 8)) for _ in range(2)]
        assert len(OptimizerMemory(kind(weights), in_backward=True).needs(Device(weights[0].device)).updates) == 2


class Normalised(torch.optim.SGD):
    def step(self):
        nn.utils.clip_grad_norm_([p for group in self.param_groups for p in group["params"]], 1)
        super().step()


class Counting(torch.optim.SGD):
    def step(self):
        for group in self.param_groups:
            group["lr"] /= 2
        super().step()


def with_gradients(model, optimizer, step):
    model(batch()).backward()
    step(batch())


def with_a_hook(model, optimizer, step):
    optimizer.register_step_pre_hook(lambda *_: None)
    step(batch())


@pytest.mark.parametrize(
    ("kind", "script", "cause"),
    [
        (torch.optim.SGD, with_gradients, "accumulate gradients"),
        (torch.optim.SGD, with_a_hook, "hook before the step"),
        (torch.optim.SGD, lambda m, o, step: torch.amp.GradScaler("cpu").scale(step(batch())).backward(), "scaler"),
        (torch.optim.SGD, lambda m, o, step: step(batch()).backward(retain_graph=True), "retain_graph"),
        (Normalised, lambda m, o, step: step(batch()).backward(), "Normalised gives other weights"),
        (Counting, lambda m, o, step: step(batch()).backward(), "Counting fails .*a number that all"),
        (torch.optim.LBFGS, lambda m, o, step: step(batch()).backward(), "LBFGS fails"),
    ],
)
def test_what_it_cannot_do_is_refused_before_a_weight_changes(kind, script, cause):
    model = Around(lambda layers, x: squared(layers(x)), stack(1, WIDTH))
    before, optimizer = copy.deepcopy(model.state_dict()), kind(model.parameters(), lr=0.1)
    with pytest.raises(remat.RematError, match=cause):
        script(model, optimizer, stepping(model, optimizer))
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)


def test_clipping_and_a_second_batch_are_refused_once_they_show():
    model = Around(lambda layers, x: squared(layers(x)), stack(1, WIDTH))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    step = stepping(model, optimizer)
    step(batch()).backward()
    nn.utils.clip_grad_norm_(model.parameters(), float("inf"))
    with pytest.raises(remat.UnplannableError, match="global norm"):
        nn.utils.clip_grad_norm_(model.parameters(), 1)
    with pytest.raises(remat.UnplannableError, match=r"accumulate.*step\(\)"):
        step(batch())
    # Another model's scaler and clipping are its own affair.
    other = stack(1, WIDTH)
    torch.amp.GradScaler("cpu").scale(squared(other(batch()))).backward()
    assert nn.utils.clip_grad_norm_(other.parameters(), 1) > 0
    optimizer.step()
    # The model itself trains as it always did.
    model(batch()).backward()
    assert nn.utils.clip_grad_norm_(model.parameters(), 1) > 0


def test_a_parameter_that_an_earlier_graph_reads_detached_is_refused():
    def function(layers, x):
        x = layers[0](x) @ layers[2][0].weight.detach()
        torch._dynamo.graph_break()
        return squared(layers[2](x))

    model = tied_model(function)
    with pytest.raises(remat.UnplannableError, match=r"layers\.2\.0\.weight before"):
        stepping(model, torch.optim.SGD(model.parameters()))(batch())


def test_it_needs_the_optimizer():
    with pytest.raises(remat.InputError, match="needs the optimizer"):
        compiled(stack(1), step_in_backward=True)


def test_a_recomputation_after_an_update_reads_a_copy_of_the_old_weight(monkeypatch):
    def again_after_the_update(solver, budget):
        """The second layer runs again after its own update, for the first layer's gradient."""
        ops = solver.step.graph.operators
        product = next(op for op in ops if op.scope == "layers.1" and op.name.startswith("mm"))
        reader = max(op.id for op in ops if product.id in op.inputs and product.id not in op.ignores)
        update = next(op.id for op in ops if op.inplace in product.inputs)
        return [[*range(update + 1), product.id, reader, *range(update + 1, len(ops))], 0]

    monkeypatch.setattr("remat.torch.solving.Solver._solve", again_after_the_update)
    layers = nn.ModuleList(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(2))
    eager, x = Around(lambda layers, x: (layers[0](x).sin() * layers[1](x)).sum(), layers), batch()
    model = copy.deepcopy(eager)
    optimizers = [torch.optim.SGD(each.parameters(), 0.1) for each in (eager, model)]
    step = stepping(model, optimizers[1], "1GiB")
    eager(x).backward()
    optimizers[0].step()
    peak = real_peak(lambda: step(x).backward(), model, [x])
    plan = remat.torch.plan_of(step)
    assert plan.recomputations == 2 and peak == pytest.approx(plan.peak, rel=0.02)
    torch.testing.assert_close(model.state_dict(), eager.state_dict())
