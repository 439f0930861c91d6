"""Runs a training script's step on a model and on its compiled twin, and holds the twin to the promise."""

import copy

import pytest
import torch
from profiling import real_peak
from torch import nn
from torch.utils._pytree import tree_leaves

import remat

TOLERANCE = 1.02


def compiled(model, budget="50%", **options):
    return torch.compile(model, backend="remat", options={"budget": budget, "effort": "quick", **options})


def stack(layers=6, width=32, dropout=0.1):
    def layer():
        return nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Dropout(dropout))

    return nn.Sequential(*(layer() for _ in range(layers)))


def batch(rows=1024):
    return torch.randn(rows, 32)


class Around(nn.Module):
    """Layers, with any function of them as the forward pass."""

    def __init__(self, function, layers=None):
        super().__init__()
        self.function = function
        self.layers = layers or stack()

    def forward(self, *args, **kwargs):
        return self.function(self.layers, *args, **kwargs)


def least_budget(model, *inputs, **options):
    with pytest.raises(remat.NoPlanError) as raised:
        compiled(copy.deepcopy(model), 1, **options)(*inputs)
    return raised.value.least_budget


def squared(output):
    return output.pow(2).mean()


def train(forward, *inputs):
    loss = forward(*inputs)
    loss = squared(loss) if loss.dim() else loss
    loss.backward()
    return loss.detach()


class Twins:
    def __init__(self, model, budget="50%", **options):
        self.eager = model
        self.model = copy.deepcopy(model)
        self.step = compiled(self.model, budget, **options)

    @property
    def plan(self):
        return remat.torch.plan_of(self.step)

    def zero_grad(self):
        self.eager.zero_grad()
        self.model.zero_grad()

    def eager_peak(self, script, *inputs):
        model = copy.deepcopy(self.eager)
        model.zero_grad()
        return real_peak(lambda: script(model, *inputs), model, tensors_among(inputs))

    def run(self, script, *inputs, budget=None, beside=0, **closeness):
        """Checks the result, gradients, buffers, generator and real peak of `script(forward, *inputs)`.

        `beside` is what the script itself allocates.
        """
        start = torch.get_rng_state()
        expected = script(self.eager, *inputs)
        end = torch.get_rng_state()
        torch.set_rng_state(start)
        results = []
        self.peak = real_peak(lambda: results.append(script(self.step, *inputs)), self.model, tensors_among(inputs))

        assert torch.equal(torch.get_rng_state(), end)
        torch.testing.assert_close(results[0], expected, **closeness)
        torch.testing.assert_close(gradients(self.model), gradients(self.eager), **closeness)
        torch.testing.assert_close(dict(self.model.named_buffers()), dict(self.eager.named_buffers()), **closeness)
        assert self.peak <= TOLERANCE * (budget or self.plan.budget) + beside


def tensors_among(inputs):
    return [leaf for leaf in tree_leaves(inputs) if torch.is_tensor(leaf)]


def gradients(model):
    return {name: parameter.grad for name, parameter in model.named_parameters()}
