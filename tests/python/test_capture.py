import pytest
import torch
from models import Gpt, WithLoss
from torch import nn
from training import stack

import remat


def by_name(graph):
    return {op.name: op for op in graph.operators}


def test_a_model_too_large_for_memory_on_the_meta_device(tmp_path):
    with torch.device("meta"):
        model = WithLoss(Gpt(2, 16384, 50000, 4096)).to(torch.bfloat16)
        tokens = torch.zeros(8, 4096, dtype=torch.long)
    graph = remat.torch.capture(model, tokens, tokens)
    weights = sum(parameter.nbytes for parameter in model.parameters())
    assert weights > 14e9
    assert graph.resident == pytest.approx(weights + tokens.nbytes, abs=100_000)
    kept = [(ref, 0) if isinstance(ref, int) else ref for ref in graph.outputs]
    assert sum(graph.operators[op].results[k] for op, k in kept) == pytest.approx(weights, abs=100)

    # Attention is fused, as on a GPU, and both passes are in their module's scope.
    assert not any("4096,4096]" in shape for op in graph.operators for shape in op.shapes)
    products = [op for op in graph.operators if op.scope == "model.blocks.1.mlp.1" and "mm" in op.name]
    assert products[0].shapes == ("bf16[32768,65536]",)
    assert [op.time_cost for op in products] == [round(2000 + 2 * 32768 * 16384 * 65536 / 312e3)] * 3

    graph.save(tmp_path / "gpt.json.gz")
    plan = remat.solve(remat.read(tmp_path / "gpt.json.gz"), "80%", effort="quick")
    assert plan.recomputations > 0


def test_the_loss_and_the_sums_of_gradients_have_modules():
    with torch.device("meta"):
        model, tokens = WithLoss(Gpt(2, 128, 500, 16)), torch.zeros(2, 16, dtype=torch.long)
    graph = remat.torch.capture(model, tokens, tokens)
    in_loss = {op.name for op in graph.operators if op.scope == "loss"}
    assert in_loss == {
        "_log_softmax",
        "nll_loss_forward",
        "outer_loss",
        "nll_loss_backward",
        "_log_softmax_backward_data",
    }
    assert [op.name for op in graph.operators if not op.scope and sum(op.results) > 0] == []
    backward = graph.operators[by_name(graph)["outer_loss"].id :]
    assert sum(op.name.startswith("add") and op.scope.startswith("model.blocks.") for op in backward) >= 4


def test_a_stage_holds_only_the_weights_that_it_reads():
    with torch.device("meta"):
        model = nn.Sequential(*(nn.Linear(1000, 1000, bias=False) for _ in range(8)))
        model[7].weight = model[6].weight
        batch = torch.zeros(1, 1000)
    with torch.no_grad():
        graph = remat.torch.capture(model, batch)
    assert sorted(graph.weights) == [4000, *[4_000_000] * 7]
    assert graph.resident == sum(graph.weights)
    assert len(remat.partition(graph, 4, stage_budget=8_100_000).stages) == 4
    with pytest.raises(remat.NoPlanError):
        remat.partition(graph, 3, stage_budget=8_100_000)


def test_gradients_that_exist_on_the_meta_device_are_resident():
    with torch.device("meta"):
        model, x = nn.Linear(1000, 1000, bias=False), torch.zeros(1, 1000)
    before = remat.torch.capture(model, x)
    model.weight.grad = torch.empty_like(model.weight)
    after = remat.torch.capture(model, x)
    assert after.resident - before.resident == model.weight.nbytes
    assert remat.solve(after, "unlimited").peak > 3 * model.weight.nbytes


def test_grouped_convolutions_cost_as_much_in_each_direction():
    model = nn.Conv2d(64, 64, 3, padding=1, groups=16, bias=False)
    arithmetic = remat.torch.Roofline(1e9, 1e9, bandwidth=1e18, launch=0)
    ops = by_name(remat.torch.capture(model, torch.randn(2, 64, 8, 8, requires_grad=True), costs=arithmetic))
    assert ops["convolution"].time_cost == 2 * (2 * 64 * 8 * 8) * (4 * 3 * 3)
    assert ops["convolution_backward"].time_cost == 2 * ops["convolution"].time_cost


def test_measuring_finds_scratch_memory_and_leaves_no_trace():
    model = nn.Sequential(nn.Conv2d(16, 16, 3), nn.BatchNorm2d(16), nn.Dropout())
    x = torch.randn(4, 16, 32, 32)
    generator = torch.get_rng_state()
    ops = by_name(remat.torch.capture(model, x, reserve="1MiB"))
    assert ops["convolution_backward"].run_mem > 0
    assert ops["convolution"].time_cost > ops["add"].time_cost
    assert model[1].num_batches_tracked == 0
    assert model[0].weight.grad is None
    assert torch.equal(torch.get_rng_state(), generator)


def test_any_number_of_captures_with_or_without_gradients():
    model = stack(1)
    for rows in range(1, 11):
        with torch.set_grad_enabled(rows == 10):
            graph = remat.torch.capture(model, torch.randn(rows, 32), costs="H100")
        assert ("tanh_backward" in by_name(graph)) == (rows == 10)


def test_refusals():
    with pytest.raises(remat.UnplannableError, match="one graph"):
        remat.torch.capture(lambda x: x.sin() if x.sum() > 0 else x, torch.randn(2))
    with pytest.raises(remat.InputError, match="meta"):
        remat.torch.capture(torch.sin, torch.empty(2, device="meta"), costs="measured")


def test_a_constant_made_on_the_meta_device():
    def masked(x):
        return torch.where(x > 0, torch.tensor(0.0, device=x.device), x).sum()

    graph = remat.torch.capture(masked, torch.empty(8, device="meta", requires_grad=True))
    assert any(op.name.startswith("where") for op in graph.operators)
