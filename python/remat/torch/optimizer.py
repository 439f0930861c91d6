"""An optimizer's memory, found by letting a copy of it take steps on tensors without data."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.optim import Optimizer

from ..errors import InputError
from .device import Device
from .internals import FakeTensorMode, Watcher, plain_parts, step_without_hooks, storage_key, without_autocast
from .stepping import members, require_apart, step_alone, twin_of
from .tensors import Layout, tensors_in

Optimizers = Optimizer | Sequence[Optimizer] | Callable[[], Any]


def _listed(given: object) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [] if given is None else [given]


def listed_optimizers(given: object) -> list[Optimizer]:
    # Accelerate and Lightning wrap the optimizer that does the work.
    found: list[Any] = [getattr(optimizer, "optimizer", optimizer) for optimizer in _listed(given)]
    if not all(isinstance(optimizer, Optimizer) for optimizer in found):
        raise InputError(f"optimizer must be a torch.optim.Optimizer or a list of them, not {given!r}")
    return found


class Needs(NamedTuple):
    # The bytes of an optimizer's state once it has all of it, and the most that `step()` allocates besides.
    state: int = 0
    scratch: int = 0
    # If parameters are updated within the backward pass, what that allocates for each, by its id.
    updates: Mapping[int, int] = {}


class OptimizerMemory:
    def __init__(self, given: Optimizers, in_backward: bool) -> None:
        self._given, self.in_backward = given, in_backward
        self._known: tuple[object, Needs] | None = None

    @property
    def as_given(self) -> Sequence[Any]:
        return _listed(self._given() if callable(self._given) else self._given)

    @property
    def optimizers(self) -> list[Optimizer]:
        return listed_optimizers(self.as_given)

    @property
    def parameters(self) -> list[Tensor]:
        return [parameter for optimizer in self.optimizers for _, parameter in members(optimizer)]

    def present_bytes(self, device: Device) -> int:
        return sum(_state_bytes(optimizer, device) for optimizer in self.optimizers)

    def needs(self, device: Device) -> Needs:
        optimizers = self.optimizers
        key = (device, *map(id, optimizers), *((id(p), p.dtype, p.requires_grad) for p in self.parameters))
        if self._known is None or self._known[0] != key:
            for optimizer in optimizers if self.in_backward else ():
                require_apart(optimizer)
            needs = [_dry_run(optimizer, device, self.in_backward) for optimizer in optimizers]
            updates = {parameter: size for need in needs for parameter, size in need.updates.items()}
            self._known = key, Needs(sum(n.state for n in needs), max((n.scratch for n in needs), default=0), updates)
        return self._known[1]


def _state_bytes(optimizer: Optimizer, device: Device) -> int:
    values = (tensor for state in optimizer.state.values() for _, tensor in tensors_in(list(state.values())))
    return sum(device.counted(part.nbytes, part.device) for tensor in values for part in plain_parts(tensor))


def _dry_run(optimizer: Optimizer, device: Device, in_backward: bool) -> Needs:
    live: dict[int, tuple[int, object]] = {}
    held = peak = 0

    def freed(key: int) -> None:
        nonlocal held
        held -= live.pop(key)[0]

    def watch(target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        nonlocal held, peak
        if target is torch.ops.aten._local_scalar_dense.default:
            # A count of steps is then past any warm-up, and no correction of a bias divides by zero.
            return 100.0 if args[0].is_floating_point() else 100
        value = target(*args, **kwargs)
        old = {storage_key(tensor) for _, tensor in tensors_in([args, list(kwargs.values())])}
        for _, tensor in tensors_in(value):
            if (key := storage_key(tensor)) not in old and key not in live:
                size = device.counted(Layout.of(tensor).storage_bytes, tensor.device)
                live[key] = size, weakref.ref(tensor.untyped_storage(), lambda _, key=key: freed(key))  # type: ignore[misc]
                held += size
                peak = max(peak, held)
        return value

    def scratch_of(step: Callable[[], object]) -> int:
        nonlocal peak
        peak = held
        # The first step makes the state, and the second is like all later ones.
        for _ in range(2):
            step()
        return peak - held

    def without_data(parameter: Tensor) -> Tensor:
        layout = Layout.of(plain_parts(parameter)[0]) if hasattr(parameter, "to_local") else Layout.of(parameter)
        place = "cpu" if device.is_meta else layout.device
        return torch.empty_strided(layout.shape, layout.stride, dtype=layout.dtype, device=place)

    try:
        with FakeTensorMode(allow_non_fake_inputs=True), without_autocast():
            twin = twin_of(optimizer, without_data)
            with Watcher(watch):
                if in_backward:
                    pairs = zip(members(optimizer), members(twin), strict=True)
                    needs = Needs(
                        updates={id(p): scratch_of(partial(step_alone, twin, *fake)) for (_, p), fake in pairs}
                    )
                else:
                    needs = Needs(scratch=scratch_of(partial(step_without_hooks, twin)))
            return needs._replace(state=max(held, _state_bytes(twin, device)))
    except Exception as error:
        raise InputError(
            f"Remat cannot work out the memory of {type(optimizer).__name__}, whose step() fails on tensors without "
            f"data ({error}). In place of `optimizer`, give `reserve`: its state, and what its step() allocates."
        ) from error
