"""Gradients reach hooks and the autograd engine as eager's do."""

import pytest
import torch
from training import Around, Twins, batch, compiled, squared, stack, train

import remat


@pytest.mark.short
def test_a_hook_added_after_the_forward_pass():
    def hooked(forward, x):
        loss = squared(forward(x))
        hook = next(forward.parameters()).register_hook(lambda gradient: 3 * gradient)
        loss.backward()
        hook.remove()

    twins = Twins(stack(3), "80%")
    for script in (train, hooked):
        twins.run(script, batch())


def test_hooks_may_update_a_weight_as_soon_as_its_gradient_is_made():
    @torch.no_grad()
    def update(parameter):
        parameter -= parameter.grad.mul_(50)
        parameter.grad = None

    twins = Twins(stack(), "55%")
    for parameter in (*twins.eager.parameters(), *twins.model.parameters()):
        parameter.register_post_accumulate_grad_hook(update)
    twins.run(train, batch())
    assert twins.plan.recomputations > 0
    torch.testing.assert_close(twins.model.state_dict(), twins.eager.state_dict())


def test_some_gradients_or_only_returned_ones():
    def only_returned(forward, x):
        return torch.autograd.grad(squared(forward(x)), list(forward.parameters()))

    def only_one(forward, x):
        squared(forward(x)).backward(inputs=[list(forward.parameters())[2]])

    twins = Twins(stack(), "60%")
    for script in (only_returned, only_one, train, only_returned, only_one):
        twins.run(script, batch())


@pytest.mark.short
def test_backward_twice_through_a_retained_graph():
    def script(forward, x):
        loss = squared(forward(x))
        loss.backward(retain_graph=True)
        loss.backward()
        with pytest.raises(RuntimeError, match="second time"):
            loss.backward()

    Twins(stack(), "75%").run(script, batch())


def test_an_input_that_is_written_to_or_returned():
    def forward(layers, x, y):
        return layers(x.relu_()), y[:4]

    def script(forward, x):
        x = x.detach().requires_grad_()
        written = 2 * x
        out, part = forward(written, x)
        (squared(out) + part.sum() + written.sum()).backward()
        return x.grad

    # Its own two tensors and their gradients are outside the budget.
    twins, x = Twins(Around(forward), "80%"), batch(2048)
    twins.run(script, x, beside=3 * x.nbytes)


@pytest.mark.short
def test_an_unused_output_beside_an_operator_with_effects():
    def forward(layers, x):
        # Inverting checks for errors, which is an effect.
        scale = torch.linalg.inv(torch.eye(32) + layers[0][0].weight / 9)
        return layers[1](x @ scale), layers[2](x)

    twins = Twins(Around(forward, stack(3)), "2MiB")
    twins.run(lambda forward, x: train(lambda: forward(x)[0]), batch())


def test_a_weight_that_changes_before_the_backward_pass_is_an_error():
    model = stack(2)
    loss = squared(compiled(model, "1GiB")(batch(4)))
    with torch.no_grad():
        model[1][0].weight.mul_(2)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_gradients_of_gradients_are_refused():
    x = batch(4).requires_grad_()
    with pytest.raises(remat.UnplannableError, match="create_graph"):
        torch.autograd.grad(compiled(stack(1), "1GiB")(x).sum(), x, create_graph=True)


def test_two_calls_before_a_backward_pass_warn_and_a_dropped_call_does_not(recwarn):
    step = compiled(stack(1), "1GiB")
    step(batch(4))
    kept = step(batch(4))
    assert not [warning for warning in recwarn if warning.category is RuntimeWarning]
    with pytest.warns(RuntimeWarning, match="earlier call"):
        (kept + step(batch(4))).sum().backward()
