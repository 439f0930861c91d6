"""One budget for a step that Dynamo cuts into several graphs."""

from collections import Counter

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from training import Around, Twins, batch, compiled, least_budget, squared, stack, train

import remat


def blocks(count=4):
    return nn.ModuleList(stack(2) for _ in range(count))


def whole(layers, x):
    for layer in layers:
        x = layer(x)
    return x


def prints(layers, x):
    x = whole(layers[:2], x)
    print("halfway")
    return squared(whole(layers[2:], x))


def reads_a_number(layers, x):
    x = whole(layers[:2], x)
    return squared(whole(layers[2:], x / x.abs().max().item()))


def checks_for_nan(layers, x):
    loss = squared(whole(layers, x))
    if loss.isnan():
        raise ValueError("diverged")
    return loss


def breaks_in_a_loop(layers, x):
    for layer in layers:
        x = x + layer(x)
        if not x.isfinite().all():
            break
    # This runs eagerly, and its backward pass sets the peak.
    return functional.cross_entropy(x.repeat(1, 2), x.argmax(1))


def starts_and_ends_eagerly(layers, x):
    x = torch.compiler.disable(layers[0][0].forward)(x)
    return torch.compiler.disable(layers[0][1].forward)(whole(layers[1:], x))


def shares_weights_across_a_break(layers, x):
    x = whole(layers[:3], x)
    torch._dynamo.graph_break()
    return squared(whole(layers[1:], x))


def selects_rows(layers, x):
    x = whole(layers[:2], x)
    return squared(whole(layers[2:], x[x[:, 0] > x[:, 0].median()]))


def writes_to_what_a_piece_read(layers, x):
    x = layers[0][0][0](x)
    y = whole(layers[1:], x + 1)
    torch.compiler.disable(x.mul_)(2)
    return squared(x * y)


@torch.library.custom_op("remat_tests::scaled", mutates_args=())
def scaled(x: torch.Tensor, scale: torch.Tensor) -> torch.Tensor:
    return x * scale.item()


scaled.register_fake(lambda x, scale: torch.empty_like(x))
scaled.register_autograd(
    lambda context, gradient: (gradient * context.scale.tolist()[0], None),
    setup_context=lambda ctx, inputs, output: setattr(ctx, "scale", inputs[1]),
)


def has_a_backward_pass_that_reads_data(layers, x):
    return squared(whole(layers[2:], scaled(whole(layers[:2], x), (x[0, :1] > 9).long() + 2)))


BREAKS = [
    pytest.param(prints, marks=pytest.mark.short),
    reads_a_number,
    checks_for_nan,
    pytest.param(breaks_in_a_loop, marks=pytest.mark.short),
    starts_and_ends_eagerly,
    shares_weights_across_a_break,
    selects_rows,
    has_a_backward_pass_that_reads_data,
    writes_to_what_a_piece_read,
]


@pytest.mark.parametrize("forward", BREAKS)
def test_the_least_budget_holds_from_the_first_step_and_while_accumulating(forward):
    model, x = Around(forward, blocks()), batch()
    budget = least_budget(model, x)
    twins = Twins(model, budget)
    for clears in (True, True, False, False):
        if clears:
            twins.zero_grad()
        twins.run(train, x)
    assert budget < 0.8 * twins.eager_peak(train, x)


def test_pieces_are_planned_together_and_use_the_budget():
    twins, x = Twins(Around(breaks_in_a_loop, blocks()), "75%"), batch()
    for _ in range(2):
        twins.zero_grad()
        twins.run(train, x)
    assert twins.peak == pytest.approx(twins.plan.peak, rel=0.03)
    assert twins.peak > 0.9 * twins.plan.budget
    scopes = Counter(twins.plan.graph.operators[step.op].scope for step in twins.plan.steps)
    # One graph serves all blocks, yet they do not all recompute alike.
    runs = {tuple(n for scope, n in sorted(scopes.items()) if scope.startswith(f"layers.{i}.")) for i in range(4)}
    assert len(runs) > 1 and all(runs)


def test_a_longer_path_than_any_before_gives_back_what_was_saved():
    def forward(layers, x, skipped):
        for index, layer in enumerate(layers):
            torch._dynamo.graph_break()
            if index not in skipped:
                x = layer(x)
        return squared(x)

    model, x = Around(forward, blocks(6)), batch()
    twins = Twins(model, int(1.3 * least_budget(model, x, ())))
    for skipped in ((3, 4, 5), (3, 4, 5), (), (), (1,), (0, 5)):
        twins.zero_grad()
        twins.run(train, x, skipped)


def test_batches_of_many_sizes():
    model = Around(prints, blocks())
    twins = Twins(model, int(1.1 * least_budget(model, batch(1000))))
    for rows in (300, 500, 400, 1000, 900):
        twins.zero_grad()
        twins.run(train, batch(rows))
    twins.run(torch.no_grad()(lambda forward, x: forward(x)), batch(900))


def test_a_loss_that_the_model_keeps_for_the_caller():
    def forward(layers, x):
        x = layers[0](x)
        layers.penalty = squared(layers[1](x))
        torch._dynamo.graph_break()
        return squared(whole(layers[2:], x))

    def script(forward, x):
        return train(lambda: forward(x) + forward.layers.penalty)

    twins = Twins(Around(forward, blocks()), "60%")
    for _ in range(2):
        twins.zero_grad()
        twins.run(script, batch())


def test_a_refusal_names_the_first_break():
    with pytest.raises(remat.NoPlanError, match=r"graph break; the first is at .*test_pieces\.py:\d+"):
        compiled(Around(prints, blocks()), "300KiB")(batch())


@pytest.mark.parametrize("reentrant", [False, True])
def test_a_checkpoint_that_runs_eagerly_is_refused(reentrant):
    def noisy(x):
        print("inside")
        return x.sin()

    model = Around(lambda layers, x: checkpoint(noisy, layers(x), use_reentrant=reentrant), stack(1))
    with pytest.raises(remat.UnplannableError, match=r"test_pieces\.py:\d+ runs eagerly under a checkpoint"):
        compiled(model, "1GiB")(batch(8))


def test_a_call_that_runs_wholly_eagerly_is_counted_too():
    model, x = Around(torch.compiler.disable(whole), blocks(1)), batch()
    with pytest.raises(remat.NoPlanError, match=r"test_pieces\.py:\d+ \(it runs eagerly\)") as raised:
        compiled(model, "50%")(x)
    twins = Twins(model, raised.value.least_budget)
    twins.run(train, x)
    assert twins.peak > 0.9 * twins.plan.peak


def test_the_budget_holds_past_dynamos_limit_on_compiling():
    twins = Twins(Around(lambda layers, x, name: layers(x) if name else x.sin(), stack(2)), "1.5MiB")
    with torch._dynamo.config.patch(accumulated_recompile_limit=1):
        for name in "abc":
            twins.run(train, batch(), name)
        with pytest.raises(remat.NoPlanError, match="runs eagerly"):
            twins.step(batch(2048), "d")


def test_a_retained_graph_gives_the_right_gradients_and_says_that_the_budget_is_off():
    def script(forward, x):
        loss = forward(x)
        loss.backward(retain_graph=True)
        loss.backward()

    twins, x = Twins(Around(prints, blocks()), "60%"), batch()
    with pytest.warns(RuntimeWarning, match="retain_graph"):
        twins.run(script, x, budget=twins.eager_peak(script, x))
