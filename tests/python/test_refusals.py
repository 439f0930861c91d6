"""A budget is never passed silently."""

import pytest
import torch
from torch import nn
from training import Around, Twins, batch, compiled, stack, train

import remat


def test_nothing_fits_names_the_least_budget_and_its_module_before_any_step():
    wide = nn.Sequential(nn.Linear(32, 512), nn.Tanh(), nn.Linear(512, 32))
    model = nn.Sequential(nn.BatchNorm1d(32), stack(2), wide, stack(2))
    x = batch(256)
    generator = torch.get_rng_state()
    with pytest.raises(remat.NoPlanError) as raised:
        compiled(model, "200KiB")(x)
    error = raised.value
    assert error.module.startswith("2.")
    assert f"{error.least_budget:,} bytes" in str(error)
    assert error.module in str(error)
    assert model[0].num_batches_tracked == 0
    assert torch.equal(torch.get_rng_state(), generator)
    Twins(model, error.least_budget).run(train, x)


def test_the_models_own_errors_come_through():
    with pytest.raises(RuntimeError, match="dim"):
        compiled(nn.Linear(3, 3), "1GiB")(batch(8))


def test_a_backward_pass_within_the_call_is_refused():
    model = stack(1)
    with pytest.raises(remat.UnplannableError, match=r"starts within it, at .*test_refusals\.py:\d+"):
        compiled(lambda x: model(x).sum().backward(), "1GiB")(batch(8))
    assert all(parameter.grad is None for parameter in model.parameters())


def test_sizes_that_depend_on_data_are_refused():
    model = Around(lambda layers, x: layers(x[x[:, 0] > 0]), stack(1))
    step = torch.compile(model, backend="remat", fullgraph=True, options={"budget": "1GiB"})
    with pytest.raises(remat.UnplannableError, match=r"test_refusals\.py:\d+ makes a size that depends on the data"):
        step(batch(8))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (None, "needs a budget"),
        ({"budgte": 5}, "no option 'budgte'"),
        ({"budget": "six"}, "six"),
        ({"budget": 0.5}, '"50%"'),
        ({"budget": -1}, "negative"),
        ({"budget": "1GiB", "reserve": "lots"}, "reserve 'lots'"),
        ({"budget": "1GiB", "optimizer": "adam"}, "torch.optim.Optimizer"),
        ({"budget": "1GiB", "costs": "abacus"}, "a100"),
        ({"budget": "1GiB", "effort": "great"}, "thorough"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(remat.InputError, match=message):
        torch.compile(nn.Linear(32, 2), backend="remat", options=options)(batch(2))


def test_there_is_no_plan_before_a_call():
    for subject in (compiled(stack(1)), stack(1), 5):
        with pytest.raises(remat.RematError, match="no plan yet"):
            remat.torch.plan_of(subject)
