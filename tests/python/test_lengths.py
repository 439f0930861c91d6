"""New shapes and numbers need no tracing and no search."""

import pytest
import torch
from torch.nn import functional
from training import TOLERANCE, Around, Twins, batch, stack, train

from remat.torch import solving


@pytest.mark.short
def test_one_search_serves_shorter_and_longer_batches(monkeypatch):
    twins = Twins(stack(), "1.5MiB")
    for rows in (600, 700):
        twins.zero_grad()
        twins.run(train, batch(rows))
    for name in ("attempt", "sweep", "min_memory"):
        monkeypatch.setattr(solving, name, lambda *_, **__: pytest.fail("searched again"))
    recomputations = {}
    with torch.compiler.set_stance("fail_on_recompile"):
        for rows in (650, 1000, 990, 100, 1100):
            twins.zero_grad()
            twins.run(train, batch(rows))
            recomputations[rows] = twins.plan.recomputations
    assert 0 == recomputations[100] < recomputations[1000] <= recomputations[1100]


def test_a_shape_that_keeps_coming_gets_its_own_plan(monkeypatch):
    monkeypatch.setattr("remat.torch.routes._PATIENCE_NANOSECONDS", 1)
    twins = Twins(stack(), "1.5MiB")
    shapes = []
    for rows in (600, 1100, 1000, 1000):
        twins.zero_grad()
        twins.run(train, batch(rows))
        shapes.append(twins.plan.graph.operators[0].shapes[0])
    assert shapes[2:] == ["f32[1100,32]", "f32[1000,32]"]


@pytest.mark.short
def test_floats_that_follow_a_schedule(monkeypatch):
    def forward(layers, x, temperature):
        return functional.leaky_relu(layers(x) / temperature, layers.slope).clamp(max=1 - temperature / 9)

    twins = Twins(Around(forward, stack(3)), "80%")

    def step(number):
        twins.eager.layers.slope = twins.model.layers.slope = 0.1 + number / 100
        twins.zero_grad()
        twins.run(train, batch(), 0.5 + number / 10)

    for number in range(2):
        step(number)
    monkeypatch.setattr(solving, "check", lambda *_, **__: pytest.fail("planned again"))
    with torch.compiler.set_stance("fail_on_recompile"):
        for number in range(2, 5):
            step(number)


def test_a_convolution_is_measured_again_at_each_shape():
    twins = Twins(torch.nn.Sequential(torch.nn.Conv2d(4, 4, 3, padding=1), torch.nn.Tanh()), "16MiB", loss_memory=0)
    # For small images PyTorch unfolds the input, which takes nine times its memory.
    peaks = []
    for side in (90, 80, 70):
        twins.zero_grad()
        twins.run(lambda forward, x: train(lambda: forward(x).sum()), torch.randn(1, 4, side, side))
        assert twins.peak <= TOLERANCE * twins.plan.peak
        peaks.append(twins.peak)
    assert peaks[2] > peaks[1]
