"""Updating each parameter as its gradient arrives, from a compiled call until the script's own `step()`.

A plan that recomputes from a parameter after it has handed the gradient over reads a copy of the old value.
"""

from __future__ import annotations

import functools
import inspect
import math
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from torch import Tensor
from torch.optim import Optimizer

from ..errors import UnplannableError
from .internals import acts_before_its_step, before_clipping_and_scaling, graph_is_retained
from .optimizer import OptimizerMemory
from .stepping import members, step_alone
from .tensors import tensors_in

_ACCUMULATION = "accumulate gradients"
_CLIPPING = "clip gradients by their global norm"
_SCALER = "use a gradient scaler"


def _refuse(what: str, cause: str) -> NoReturn:
    raise UnplannableError(
        f"step_in_backward updates each parameter as soon as its gradient is made, and so cannot {what}. {cause}"
    )


class _Armed:
    def __init__(self, optimizer: Optimizer) -> None:
        self._optimizer = weakref.ref(optimizer)
        self.updated: set[int] = set()
        self.hooks: dict[int, Any] = {}
        self._ending = optimizer.register_step_post_hook(self._disarm)

    def cover(self, group: int, parameter: Tensor) -> None:
        if parameter.requires_grad and id(parameter) not in self.hooks:
            hook = functools.partial(self._update, group)
            self.hooks[id(parameter)] = parameter.register_post_accumulate_grad_hook(hook)

    def _update(self, group: int, parameter: Tensor) -> None:
        optimizer = self._optimizer()
        if optimizer is None or parameter.grad is None:
            return
        if graph_is_retained():
            parameter.grad = None
            _refuse("keep the graph for another backward pass", "Leave out retain_graph=True.")
        if id(parameter) in self.updated:
            parameter.grad = None
            _refuse(_ACCUMULATION, "This is a second backward pass before the optimizer's step().")
        self.updated.add(id(parameter))
        step_alone(optimizer, group, parameter)
        parameter.grad = None

    def _disarm(self, optimizer: Optimizer, *_: object) -> None:
        for hook in self.hooks.values():
            hook.remove()
        self.hooks, self.updated = {}, set()


_armed: weakref.WeakKeyDictionary[Optimizer, _Armed] = weakref.WeakKeyDictionary()


def check(given: OptimizerMemory, has_ranks: bool) -> None:
    """Before a training step. Raises UnplannableError."""
    if has_ranks:
        _refuse("wait for other ranks' gradients", "The model uses DDP or FSDP.")
    for what, cause in _trainers_objections():
        _refuse(what, cause)
    for wrapper in given.as_given:
        if (steps := getattr(getattr(wrapper, "gradient_state", None), "num_steps", 1)) > 1:
            _refuse(_ACCUMULATION, f"The accelerator has gradient_accumulation_steps={steps}; set it to 1.")
    for optimizer in given.optimizers:
        if acts_before_its_step(optimizer):
            _refuse("run a hook before the step", "The optimizer has one from register_step_pre_hook.")
        if optimizer in _armed and _armed[optimizer].updated:
            _refuse(_ACCUMULATION, "Call the optimizer's step() after each backward pass.")
        if any(p.grad is not None and not p.is_meta and p.grad.any() for _, p in members(optimizer)):
            _refuse(_ACCUMULATION, "Some parameters have one already; call zero_grad() first.")


def arm(optimizers: Sequence[Optimizer]) -> None:
    for optimizer in optimizers:
        _watch_for_clipping_and_scaling()
        if optimizer not in _armed:
            _armed[optimizer] = _Armed(optimizer)
        for group, parameter in members(optimizer):
            _armed[optimizer].cover(group, parameter)


def _trainers_objections() -> Iterator[tuple[str, str]]:
    """The settings of a Hugging Face or Lightning trainer that makes the call."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if not frame.f_globals.get("__name__", "").startswith(
            ("transformers.trainer", "lightning.", "pytorch_lightning.")
        ):
            continue
        owner = frame.f_locals.get("self")
        if type(owner).__name__.endswith("Trainer") or hasattr(owner, "accelerator"):
            settings = getattr(owner, "args", owner)
            for what, name, harmless in (
                (_CLIPPING, "max_grad_norm", 0),
                (_CLIPPING, "gradient_clip_val", 0),
                (_ACCUMULATION, "gradient_accumulation_steps", 1),
                (_ACCUMULATION, "accumulate_grad_batches", 1),
            ):
                if (value := getattr(settings, name, None)) and value > harmless:
                    yield what, f"The trainer has {name}={value}; set it to {harmless}."


def _leaves_of(values: object) -> Iterator[Tensor]:
    nodes: list[Any] = [tensor.grad_fn for _, tensor in tensors_in(values) if tensor.grad_fn]
    seen = set(nodes)
    for node in nodes:
        if hasattr(node, "variable"):
            yield node.variable
        earlier = {other for other, _ in node.next_functions if other} - seen
        seen |= earlier
        nodes += earlier


@functools.cache
def _watch_for_clipping_and_scaling() -> None:
    def clips(parameters: Any, limit: float) -> None:
        updated = set[int]().union(*(armed.updated for armed in _armed.values()))
        # Scripts use an infinite limit only to log the norm.
        if updated and isinstance(parameters, list) and not math.isinf(limit) and updated & set(map(id, parameters)):
            _refuse(_CLIPPING, "This step's update has been made without it.")

    def scales(losses: object) -> None:
        hooked = set[int]().union(*(armed.hooks for armed in _armed.values()))
        if hooked and not hooked.isdisjoint(map(id, _leaves_of(losses))):
            _refuse(_SCALER, "Train in bf16, which needs none.")

    before_clipping_and_scaling(clips, scales)
