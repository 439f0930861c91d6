"""The ways to run a training step that the benchmark compares."""

from __future__ import annotations

import copy
import itertools
import re
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from models import PIECES_BY_HAND
from profiling import real_peak
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from workloads import Workload

Forward = Callable[..., Tensor]

# Peaks within this factor count as equal, as in the tests.
PEAK_TOLERANCE = 1.02
_ACTIVATION_SHARES = (0.5, 0.25, 0.1)
_serial_numbers = itertools.count()


class Contender:
    """A copy of a workload's model, run in one way."""

    def __init__(self, workload: Workload, wrap: Callable[[nn.Module], Forward]) -> None:
        self.model, self.inputs = copy.deepcopy(workload.model), workload.inputs
        self.forward = wrap(self.model)
        # The process's own time leaves out other programs on the CPU, but says nothing of a GPU.
        self.clock = time.perf_counter if self.inputs[0].is_cuda else time.process_time
        self.first_seconds = self.seconds()
        with torch.compiler.set_stance("fail_on_recompile"):
            self.peak = real_peak(lambda: self.forward(*self.inputs).backward(), self.model, self.inputs)
        self.model.zero_grad()
        self.times: list[float] = []

    def seconds(self) -> float:
        return step_seconds(self.model, self.forward, self.inputs, self.clock)

    def extra(self, baseline: Contender) -> float:
        """The median over the rounds, each of which compares two steps made moments apart."""
        return statistics.median(ours / theirs - 1 for ours, theirs in zip(self.times, baseline.times, strict=True))


def step_seconds(model: nn.Module, forward: Forward, inputs: Sequence[Tensor], clock: Callable[[], float]) -> float:
    def now() -> float:
        if inputs[0].is_cuda:
            torch.cuda.synchronize(inputs[0].device)
        return clock()

    start = now()
    forward(*inputs).backward()
    seconds = now() - start
    model.zero_grad()
    return seconds


def time_in_rounds(contenders: Sequence[Contender], rounds: int) -> None:
    with torch.compiler.set_stance("fail_on_recompile"):
        for _ in range(rounds):
            for contender in contenders:
                contender.times.append(contender.seconds())


def _with_own_code(model: nn.Module) -> Forward:
    """Dynamo keeps compiled code with the code object, and would give one contender another's."""

    def forward(x: Tensor, target: Tensor) -> Tensor:
        loss: Tensor = model(x, target)
        return loss

    # Dynamo remembers by the function's name which sizes have varied.
    forward.__code__ = forward.__code__.replace(co_name=f"forward_{next(_serial_numbers)}")
    return forward


def eager(model: nn.Module) -> Forward:
    return model


def checkpointed(model: nn.Module) -> nn.Module:
    """A block is a module whose path ends at its first number, as in the page's Trade-off."""
    for name, module in model.named_modules():
        if re.fullmatch(r"(\D[^.]*\.)*\d+", name):
            module.forward = partial(checkpoint, module.forward, use_reentrant=False)
    return model


def compiled(model: nn.Module) -> Forward:
    return torch.compile(_with_own_code(model), fullgraph=True, options={"fallback_random": True})


def compiled_with_checkpoints(model: nn.Module) -> Forward:
    return compiled(checkpointed(model))


def with_a_split_loss(model: Any, then: Callable[[nn.Module], Forward]) -> Forward:
    model.pieces = PIECES_BY_HAND
    return then(model)


def compiled_with_share(model: nn.Module, share: float) -> Forward:
    inner = compiled(model)

    def forward(*inputs: Tensor) -> Tensor:
        # The setting is part of the key of AOTAutograd's cache on disk, so shares are not confused there.
        with torch._functorch.config.patch(activation_memory_budget=share):
            return inner(*inputs)

    return forward


def share_within(peak: int, workload: Workload) -> tuple[float, Contender]:
    """The largest activation share that fits the peak, or else the largest that is as lean as any."""
    tried = {}
    for share in _ACTIVATION_SHARES:
        tried[share] = Contender(workload, partial(compiled_with_share, share=share))
        if tried[share].peak <= PEAK_TOLERANCE * peak:
            return share, tried[share]
    least = min(contender.peak for contender in tried.values())
    share = max(share for share, contender in tried.items() if contender.peak <= PEAK_TOLERANCE * least)
    return share, tried[share]


def planned(model: nn.Module, budget: int | str, inductor: bool = False) -> Forward:
    return torch.compile(_with_own_code(model), backend="remat", options={"budget": budget, "inductor": inductor})
