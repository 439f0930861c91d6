"""remat.torch.plan."""

import re

import pytest
import torch
import transformers
from training import Around, batch, compiled, squared, stack

import remat


@pytest.fixture(scope="module")
def llama():
    config = transformers.LlamaConfig(
        vocab_size=128_256, hidden_size=1024, intermediate_size=4096, num_hidden_layers=2, num_attention_heads=16
    )
    with torch.device("meta"):
        return transformers.LlamaForCausalLM(config).bfloat16(), torch.zeros(2, 4096, dtype=torch.long)


def test_it_is_the_back_ends_plan_and_runs_nothing():
    model, x = Around(lambda layers, x: squared(layers(x)), stack()), batch()
    optimizer = torch.optim.AdamW(model.parameters())
    state = torch.get_rng_state()
    plan = remat.torch.plan(model, x, budget="60%", optimizer=optimizer, effort="quick")
    assert torch.equal(torch.get_rng_state(), state)
    assert not optimizer.state and all(p.grad is None for p in model.parameters())
    step = compiled(model, "60%", optimizer=optimizer)
    step(x)
    ran = remat.torch.plan_of(step)
    assert (plan.steps, plan.peak, plan.time) == (ran.steps, ran.peak, ran.time)
    assert plan.recomputations > 0


def test_the_report_opens_with_the_answer(llama):
    model, tokens = llama
    optimizer = torch.optim.AdamW(model.parameters())
    options = {"budget": "5GiB", "loss_only": True, "optimizer": optimizer, "effort": "quick"}
    plan = remat.torch.plan(model, tokens, labels=tokens, use_cache=False, **options)
    assert re.match(
        r"It fits in 5\.00 GiB, with a peak of [\d.]+ GiB\. Recomputing adds [\d.]+% to the time", str(plan)
    )
    whole = remat.torch.plan(model, tokens, labels=tokens, use_cache=False, **options | {"budget": "unlimited"})
    assert f"Splitting adds {plan.base_time / whole.base_time - 1:.1%}.\n" in str(plan)
    weights = sum(p.nbytes for p in model.parameters())
    assert sum(plan.memory.values()) == plan.peak
    assert plan.memory["weights"] == pytest.approx(weights, rel=1e-4)
    assert plan.memory["optimizer"] == pytest.approx(2 * weights, rel=1e-4)
    most = re.search(r"Gradients .* ([\d.]+) MiB\n", str(plan))
    assert float(most[1]) * 2**20 == pytest.approx(weights, rel=1e-3)
    assert f"Split:    lm_head in {plan.splits['lm_head']} pieces" in plan.text()
    assert remat.check(plan.graph, plan.text(), plan.budget).steps == plan.steps


def test_a_step_that_does_not_fit_names_the_options_that_help(llama):
    model, tokens = llama
    optimizer = torch.optim.AdamW(model.parameters())
    options = {"budget": "2.7GiB", "optimizer": optimizer, "effort": "quick", "labels": tokens, "use_cache": False}
    plan = remat.torch.plan(model, tokens, split=False, **options)
    assert not plan and plan.status == "infeasible"
    assert str(plan).splitlines()[1:4] == [
        "It would fit with:",
        "  split=True and loss_only=True and step_in_backward=True",
        f"  budget={plan.least_budget}",
    ]
    assert sum(plan.memory.values()) == plan.least_budget
    assert remat.torch.plan(model, tokens, loss_only=True, step_in_backward=True, **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "needs a budget"),
        ({"budget": "1GiB", "optimiser": None}, "did you mean 'optimizer'"),
        ({"budget": "1GiB", "split": "no"}, "split must be True or False"),
        ({"budget": "auto"}, "no free memory"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(remat.InputError, match=cause):
        remat.torch.plan(stack(1).to("meta"), batch().to("meta"), **options)


def test_an_order_that_pytorch_cannot_run_proves_nothing(monkeypatch):
    """Here PyTorch can run only eager's order, while the core has plans that recompute."""
    monkeypatch.setattr("remat.torch.step.Step.runnable", lambda step, order: list(range(len(step.graph))))
    model = Around(lambda layers, x: squared(layers(x)), stack())
    plan = remat.torch.plan(model, batch(), budget="60%", split=False, effort="quick")
    assert remat.solve(plan.graph, plan.budget, effort="quick")
    assert not plan and plan.status == "unknown"
    assert str(plan).startswith("No plan was found that fits")
    assert plan.least_budget > plan.budget and plan.bottleneck
