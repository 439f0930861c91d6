"""What training scripts really do."""

import pytest
import torch
from profiling import real_peak
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from training import Around, Twins, batch, compiled, gradients, squared, stack, train

import remat


@pytest.mark.short
def test_losses_outside_the_model():
    twins = Twins(stack(), "55%")
    for loss in (squared, torch.sum, lambda out: functional.cross_entropy(out, out.argmax(1))):
        twins.zero_grad()
        twins.run(lambda forward, x, loss=loss: train(lambda: loss(forward(x))), batch())
    assert twins.plan.recomputations > 0


def test_nested_outputs_of_which_some_are_unused():
    def forward(layers, x, *, scale):
        hidden = layers[:3](x)
        out = layers[3:](hidden)[:, :4] * scale
        return {"out": out, "more": [hidden.mean(), (out.argmax(1), hidden[:, :2].exp(), None, 3)]}

    def script(forward, x):
        result = forward(x, scale=2)
        (squared(result["out"]) + result["more"][0]).backward()
        return result

    Twins(Around(forward), "75%").run(script, batch())


def test_tied_frozen_and_unused_weights_and_an_input_with_a_gradient():
    model = Around(lambda layers, x: layers(x))
    model.layers[4][0].weight = model.layers[2][0].weight
    model.layers[1].requires_grad_(False)
    model.unused = nn.Linear(256, 256)

    def script(forward, x):
        x = x.detach().requires_grad_()
        return train(forward, x), x.grad

    Twins(model, "55%").run(script, batch())


@pytest.mark.short
def test_autocast():
    def script(forward, x):
        with torch.autocast("cpu", dtype=torch.bfloat16):
            loss = functional.cross_entropy(forward(x), x.argmax(1))
        loss.backward()
        return loss.detach()

    twins = Twins(stack(10, dropout=0.5), "70%")
    twins.run(script, batch())
    assert twins.plan.recomputations > 0


def test_accumulating_needs_no_second_set_of_gradients():
    model = stack(8, 128)
    weights = sum(parameter.nbytes for parameter in model.parameters())
    budget = int(2.6 * weights)
    twins = Twins(model, budget)
    for _ in range(3):
        twins.run(train, torch.randn(32, 128), budget=budget)


def test_eval_and_no_grad_between_training_steps():
    twins = Twins(nn.Sequential(nn.BatchNorm1d(32), stack()), "60%")
    twins.run(train, batch())
    twins.zero_grad()
    twins.run(torch.no_grad()(lambda forward, x: forward(x)), batch())
    twins.eager.eval()
    twins.step.eval()
    twins.run(torch.inference_mode()(lambda forward, x: forward(x)), batch())
    twins.run(train, batch())


def test_other_batch_sizes_get_their_own_plans_within_the_first_budget():
    twins = Twins(stack(), "70%")
    twins.run(train, batch())
    budget = twins.plan.budget
    for rows, recomputes in ((7, False), (1, False), (1200, True)):
        twins.zero_grad()
        twins.run(train, batch(rows), budget=budget)
        assert (twins.plan.recomputations > 0) == recomputes
    with pytest.raises(remat.NoPlanError):
        compiled(twins.model, budget)(batch(8000))


def test_dynamic_shapes_and_floats():
    twins = Twins(Around(lambda layers, x, scale: layers(x.view(x.shape[0] // 2, 2, 32)) * scale))
    twins.step = torch.compile(twins.model, backend="remat", dynamic=True, options={"budget": "60%"})
    for rows, scale in ((1024, 0.5), (1000, 0.25)):
        twins.zero_grad()
        twins.run(train, batch(rows), scale)


def test_existing_checkpoints():
    def forward(layers, x):
        for index, layer in enumerate(layers):
            x = checkpoint(layer, x, use_reentrant=index == 1)
        return x

    Twins(Around(forward), "55%").run(train, batch())


class Drifting(nn.Module):
    """Its result depends on a buffer that it then changes."""

    def __init__(self):
        super().__init__()
        self.register_buffer("shift", torch.ones(32))

    def forward(self, x):
        out = torch.sin(x + self.shift)
        self.shift.add_(x.detach().mean(0) + 1)
        return out


@pytest.mark.short
def test_recomputing_reads_buffers_as_they_were():
    model = nn.Sequential(*(nn.Sequential(nn.Linear(32, 32), Drifting()) for _ in range(8)))
    twins = Twins(model, "65%", loss_memory=0)
    for _ in range(2):
        twins.zero_grad()
        twins.run(lambda forward, x: train(lambda: forward(x).sum()), batch(), rtol=1e-4, atol=1e-4)
    assert twins.plan.recomputations > 0


def test_reserve_is_left_free():
    twins = Twins(stack(), "2MiB", reserve="0.5MiB")
    twins.run(train, batch(), budget=1.5 * 2**20)


def test_a_compiled_function_and_a_module_compiled_in_place():
    model, x = Around(lambda layers, x: layers(x)), batch()
    function = compiled(lambda x: squared(model(x)), "60%")
    peak = real_peak(lambda: function(x).backward(), model, [x])
    assert peak <= 1.02 * remat.torch.plan_of(function).budget
    model.compile(backend="remat", options={"budget": "8MiB"})
    train(model, x)
    assert remat.torch.plan_of(model).budget == 8 * 2**20
    assert all(gradient is not None for gradient in gradients(model).values())
