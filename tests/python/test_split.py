"""Splitting row-wise regions: each step here has a budget in which its widest tensor does not fit whole."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from training import Around, Twins, compiled, gradients, least_budget, train

import remat

WIDTH, CLASSES = 16, 2000


class Head(nn.Module):
    def __init__(self, bias=False, tied=False, frozen=False):
        super().__init__()
        self.embed, self.head = nn.Embedding(CLASSES, WIDTH), nn.Linear(WIDTH, CLASSES, bias)
        self.teacher = nn.Linear(WIDTH, CLASSES).requires_grad_(False)
        self.register_buffer("weights", torch.rand(CLASSES) + 0.5)
        self.head.requires_grad_(not frozen)
        if tied:
            self.head.weight = self.embed.weight

    def forward(self, tokens):
        return self.head(self.embed(tokens).tanh())


def tokens(rows=3, length=131):
    """The rows do not divide, and a fifth of the labels are to be ignored."""
    given, labels = torch.randint(CLASSES, (2, rows, length)).unbind()
    return given.clone(), labels.masked_fill(torch.rand(rows, length) < 0.2, -100)


def tight(model, given, share=0.9):
    """Weights, gradients, and less than the logits in single precision."""
    return int(2 * sum(p.nbytes for p in model.parameters()) + share * 4 * given.numel() * CLASSES)


def widened(logits):
    return logits.to(torch.promote_types(logits.dtype, torch.float32))


def entropy(logits, labels, **settings):
    return F.cross_entropy(widened(logits).flatten(0, 1), labels.flatten(), **settings)


def plain(model, given, labels):
    return entropy(model(given), labels)


def distillation(model, given, labels):
    student, teacher = (
        widened(logits).flatten(0, 1) for logits in (model(given), model.teacher(model.embed(given).detach()))
    )
    soft = F.kl_div((student / 2).log_softmax(-1), (teacher / 2).softmax(-1), reduction="batchmean")
    return 4 * soft + 0.3 * F.cross_entropy(student, labels.flatten())


def z_loss(model, given, labels):
    logits = model(given)
    return entropy(logits, labels) + 0.01 * logits.logsumexp(-1).square().mean()


def preference(model, given, labels):
    """Its gradient waits for sums over whole sequences."""
    chosen = model(given).log_softmax(-1).gather(-1, labels.clamp(0)[..., None]).squeeze(-1).sum(-1)
    return -F.logsigmoid(0.01 * (chosen[0] - chosen[1:])).mean()


def indexed(model, given, labels):
    scores = model(given).flatten(0, 1).log_softmax(-1)
    return -scores[torch.arange(len(scores)), labels.flatten()].mean()


class Clipped(torch.autograd.Function):
    """Its backward pass is not linear, and so cannot run before the loss's gradient is known."""

    @staticmethod
    def forward(context, values):
        return values * 1

    @staticmethod
    def backward(context, gradient):
        return gradient.clamp(-1e-3, 1e-3)


def scaled_backward(forward, *inputs):
    return train(lambda *given: 0.3 * forward(*given), *inputs)


LOSSES = {
    "bias": (plain, {"bias": True}),
    "tied": (plain, {"tied": True}),
    "frozen": (plain, {"frozen": True}),
    "soft cap": (lambda m, x, y: entropy(torch.tanh(m(x) / 3) * 3, y), {}),
    "shifted": (lambda m, x, y: entropy(m(x)[:, :-1].contiguous(), y[:, 1:]), {}),
    "after a prompt": (lambda m, x, y: entropy(m(x)[:, 70:-1], y[:, 71:]), {}),
    "classes second": (lambda m, x, y: F.cross_entropy(m(x).transpose(1, 2), y), {}),
    "time first": (lambda m, x, y: entropy(m(x.T.contiguous()), y.T), {}),
    "smoothed, weighted": (lambda m, x, y: entropy(m(x), y, label_smoothing=0.1, weight=m.weights), {}),
    "items in batch": (lambda m, x, y: entropy(m(x), y, reduction="sum") / (y >= 0).sum(), {}),
    "no reduction": (lambda m, x, y: entropy(m(x), y.clamp(0), reduction="none", ignore_index=0), {}),
    "distillation": (distillation, {}),
    "z-loss": (z_loss, {}),
    "preference": (preference, {}),
    "indexed": (indexed, {}),
    "squared error": (lambda m, x, y: F.mse_loss(m(x), m.teacher(m.embed(x).detach())), {}),
    "clipped": (lambda m, x, y: entropy(Clipped.apply(m(x)), y), {}),
}


@pytest.mark.parametrize("name", [pytest.param(n, marks=[pytest.mark.short] * (n == "shifted")) for n in LOSSES])
def test_a_head_and_its_loss_fit_in_less_than_the_logits(name):
    loss, settings = LOSSES[name]
    model, (given, labels) = Around(loss, Head(**settings)), tokens()
    twins = Twins(model, tight(model, given))
    twins.run(scaled_backward, given, labels)
    assert list(twins.plan.splits) == ["layers.head"] or name in ("distillation", "squared error")


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("share", [0.5, 0.13])
def test_the_error_is_at_most_twice_eagers(dtype, share):
    model, (given, labels) = Around(plain, Head(bias=True)).to(dtype), tokens(4, 256)
    exact, split = copy.deepcopy(model).double(), copy.deepcopy(model)
    step = compiled(split, tight(model, given, share), costs="a100")
    results = [
        {"loss": train(f, given, labels)} | gradients(m) for f, m in ((exact, exact), (model, model), (step, split))
    ]
    assert remat.torch.plan_of(step).splits["layers.head"] >= (8 if share == 0.5 else 32)
    for name, wanted in results[0].items():
        if wanted is not None:
            eagers, ours = ((result[name] - wanted).norm() for result in results[1:])
            assert ours <= 2 * eagers, name


def masked(model, given, labels):
    return (entropy(model(given), labels, reduction="none") * (given.flatten() % 3)).sum() / (given % 3).sum()


@pytest.mark.parametrize("loss", [plain, masked, distillation])
def test_the_head_is_derived_in_the_forward_pass_and_not_made_twice(loss):
    model, (given, labels) = Around(loss, Head()), tokens()
    plan = remat.torch.plan(model, given, labels, budget=tight(model, given))
    products = [run.op for run in plan.steps if plan.graph.operators[run.op].name.startswith(("mm", "addmm"))]
    assert plan.splits and len(products) == len(set(products))


def test_half_precision_is_derived_after_the_scaler_has_scaled():
    model, (given, labels) = Around(lambda m, x, y: 1e-4 * plain(m, x, y), Head()).half(), tokens()
    twins = Twins(model, tight(model, given))
    twins.run(lambda forward, *inputs: (2**14 * forward(*inputs)).backward(), given, labels, rtol=0.02, atol=1e-4)
    assert twins.model.layers.head.weight.grad.abs().max() > 1e-3


@pytest.mark.parametrize(
    "mixing",
    [
        lambda logits: logits.scatter(2, torch.zeros(1, 1, 1, dtype=torch.long), 9),
        lambda logits: logits - logits.mean(1, keepdim=True),
        lambda logits: logits.softmax(1) + logits.flip(1),
        lambda logits: logits / logits.square().sum().sqrt(),
    ],
)
def test_operators_that_mix_rows_see_all_of_them(mixing, monkeypatch):
    monkeypatch.setattr("remat.torch.planning.worth_searching", lambda forms, _: [forms.deepest])
    twins = Twins(Around(lambda m, x, y: entropy(mixing(m(x)), y), Head()), "1GiB")
    twins.run(train, *tokens(2, 17))
    assert twins.plan.splits


def test_nothing_is_split_without_need_or_leave():
    model, (given, labels) = Around(plain, Head()), tokens()
    unsplit = remat.torch.plan(model, given, labels, budget="100%")
    assert (unsplit.splits, unsplit.recomputations) == ({}, 0)
    whole, least = (least_budget(model, given, labels, split=split) for split in (False, True))
    assert least < tight(model, given, 0.3) and whole > tight(model, given, 2)
    twins = Twins(model, least)
    for _ in range(2):
        twins.run(train, given, labels)


def test_a_looser_budget_takes_fewer_pieces():
    model, (given, labels) = Around(plain, Head()), tokens()
    plans = (
        remat.torch.plan(model, given, labels, budget=tight(model, given, s), costs="a100") for s in (1.6, 0.8, 0.4)
    )
    assert [plan.splits["layers.head"] for plan in plans] == [2, 4, 8]


class Cube(torch.autograd.Function):
    """Part of its backward pass needs no gradient, and AOTAutograd takes that for the forward pass."""

    @staticmethod
    def forward(context, values):
        context.save_for_backward(values)
        return values**3

    @staticmethod
    def backward(context, gradient):
        return 3 * context.saved_tensors[0] ** 2 * gradient


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 24 * WIDTH), nn.GLU(), nn.Dropout(0.2), nn.Linear(12 * WIDTH, WIDTH))

    def forward(self, x):
        return x + self.mlp[-1](Cube.apply(self.mlp[:-1](self.norm(x.cumsum(1)))))


def test_mlps_are_split_with_eagers_random_numbers():
    model, x = nn.Sequential(Block(), Block()), torch.randn(2, 301, WIDTH)
    twins = Twins(model, int(0.7 * least_budget(model, x, split=False)))
    twins.run(train, x)
    assert set(twins.plan.splits) == {"0.mlp", "1.mlp"}
    assert f"Split:    *.mlp (2 modules) in {twins.plan.splits['0.mlp']} pieces" in str(twins.plan)


@pytest.mark.parametrize("inductor", [False, True])
def test_lengths_may_vary(inductor):
    model = Around(LOSSES["shifted"][0], Head())
    twins = Twins(model, tight(model, tokens()[0], 0.6), inductor=inductor)
    if inductor:
        twins.step = torch.compile(
            twins.model,
            backend="remat",
            dynamic=True,
            options={"budget": tight(model, tokens()[0], 0.6), "inductor": True},
        )
    for length in (131, 128, 127, 150, 5, 100):
        twins.zero_grad()
        twins.run(train, *tokens(3, length))
        assert bool(twins.plan.splits) == (length > 5)


def test_a_step_with_graph_breaks_is_split_from_its_first_call():
    def broken(model, given, labels):
        hidden = model.embed(given).tanh()
        torch._dynamo.graph_break()
        return entropy(model.head(hidden), labels)

    model, (given, labels) = Around(broken, Head(tied=True)), tokens()
    twins = Twins(model, tight(model, given))
    for _ in range(2):
        twins.zero_grad()
        twins.run(train, given, labels)
    assert list(twins.plan.splits.values()) == [4]


def test_a_second_backward_pass_does_not_meet_overwritten_sums():
    def twice(forward, *inputs):
        loss = forward(*inputs)
        loss.backward(retain_graph=True)
        (3 * loss).backward()

    model, (given, labels) = Around(plain, Head()), tokens()
    Twins(model, tight(model, given, 1.1)).run(twice, given, labels)


def test_evaluation_and_returned_logits_are_split_too():
    def both(model, given, labels):
        logits = model(given)
        return entropy(logits, labels), logits.detach()

    def script(forward, *inputs):
        loss, logits = forward(*inputs)
        if loss.requires_grad:
            loss.backward()
        return logits

    model, (given, labels) = Around(both, Head()), tokens()
    twins = Twins(model, tight(model, given, 1.7))
    twins.run(script, given, labels)
    assert twins.plan.splits
    with torch.no_grad():
        twins.run(script, given, labels)


def test_a_step_whose_pieces_pytorch_refuses_is_planned_whole(monkeypatch):
    def refuse(*_):
        raise RuntimeError("no such shape")

    monkeypatch.setattr("remat.torch.split.families.Splitter.split", refuse)
    model, (given, labels) = Around(plain, Head()), tokens()
    with pytest.warns(RuntimeWarning, match="could not split.*no such shape"):
        least = least_budget(model, given, labels)
        twins = Twins(model, least)
        twins.run(train, given, labels)
    assert least == least_budget(model, given, labels, split=False) and not twins.plan.splits
