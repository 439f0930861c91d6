"""With Inductor the plan's operators are fused groups, and the budget holds as it does without."""

import pytest
import torch
from torch import nn
from torch.nn import functional
from training import Around, Twins, compiled, least_budget, train

import remat


def model():
    def layer():
        return nn.Sequential(nn.LayerNorm(32), nn.Linear(32, 64), nn.GELU(), nn.Dropout(), nn.Linear(64, 32))

    def forward(layers, x, target):
        for block in layers[:-1]:
            x = x + block(x)
        # A loss in pieces is what Inductor would merge again, given a whole pass.
        pieces = zip(x.chunk(2), target.chunk(2), strict=True)
        return sum(functional.cross_entropy(layers[-1](rows), wanted) for rows, wanted in pieces)

    return Around(forward, nn.ModuleList([*(layer() for _ in range(3)), nn.Linear(32, 128)]))


def inputs(rows):
    return torch.randn(rows, 32), torch.randint(128, (rows,))


def test_the_least_budget_holds_with_no_headroom():
    subject = model()
    twins = Twins(subject, least_budget(subject, *inputs(1024), inductor=True), inductor=True)
    for _ in range(2):
        twins.zero_grad()
        twins.run(train, *inputs(1024), rtol=1e-4, atol=1e-5)
    assert twins.plan.recomputations > 0
    assert twins.peak == pytest.approx(twins.plan.peak, rel=0.02)
    assert any(op.name.startswith("fused") for op in twins.plan.graph.operators)


def test_a_percentage_is_of_eagers_memory():
    budgets = []
    for inductor in (False, True):
        step = compiled(model(), "70%", inductor=inductor)
        train(step, *inputs(1024))
        budgets.append(remat.torch.plan_of(step).budget)
    assert budgets[1] == pytest.approx(budgets[0], rel=0.1)


@pytest.mark.short
def test_groups_serve_many_shapes_and_both_sides_of_a_break():
    def forward(layers, x):
        x = (layers[0](x).sin() * 2).tanh()
        torch._dynamo.graph_break()
        return (layers[1](x).sin() * 2).tanh()

    twins = Twins(Around(forward, nn.ModuleList(nn.Linear(32, 32) for _ in range(2))))
    twins.step = torch.compile(twins.model, backend="remat", dynamic=True, options={"budget": "1MiB", "inductor": True})
    for rows in (900, 900, 300):
        twins.zero_grad()
        twins.run(train, torch.randn(rows, 32), rtol=1e-4, atol=1e-5)
