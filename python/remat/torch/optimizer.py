"""An optimizer's memory, found by letting a copy of it take steps on tensors without data."""

from __future__ import annotations

import copy
import weakref
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from ..errors import InputError
from .device import Device
from .internals import FakeTensorMode, Watcher, plain_parts, steps_in_batches, storage_key
from .tensors import Layout, tensors_in

Optimizers = Optimizer | Sequence[Optimizer] | Callable[[], Any]


def listed_optimizers(given: object) -> list[Optimizer]:
    listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
    # Accelerate and Lightning wrap the optimizer that does the work.
    found: list[Any] = [getattr(optimizer, "optimizer", optimizer) for optimizer in listed]
    if not all(isinstance(optimizer, Optimizer) for optimizer in found):
        raise InputError(f"optimizer must be a torch.optim.Optimizer or a list of them, not {given!r}")
    return found


class OptimizerMemory:
    def __init__(self, given: Optimizers) -> None:
        self._given = given
        self._known: tuple[object, tuple[int, int]] | None = None

    @property
    def _optimizers(self) -> list[Optimizer]:
        return listed_optimizers(self._given() if callable(self._given) else self._given)

    @property
    def parameters(self) -> list[Tensor]:
        return [p for optimizer in self._optimizers for group in optimizer.param_groups for p in group["params"]]

    def present_bytes(self, device: Device) -> int:
        return sum(_state_bytes(optimizer, device) for optimizer in self._optimizers)

    def needs(self, device: Device) -> tuple[int, int]:
        """The bytes of its state, once it has all of it, and the most that `step()` allocates besides."""
        optimizers = self._optimizers
        key = (device, *map(id, optimizers), *((id(p), p.dtype, p.requires_grad) for p in self.parameters))
        if self._known is None or self._known[0] != key:
            needs = [_dry_run(optimizer, device) for optimizer in optimizers]
            self._known = key, (sum(state for state, _ in needs), max((scratch for _, scratch in needs), default=0))
        return self._known[1]


def _state_bytes(optimizer: Optimizer, device: Device) -> int:
    values = (tensor for state in optimizer.state.values() for _, tensor in tensors_in(list(state.values())))
    return sum(device.counted(part.nbytes, part.device) for tensor in values for part in plain_parts(tensor))


def _dry_run(optimizer: Optimizer, device: Device) -> tuple[int, int]:
    live: dict[int, tuple[int, object]] = {}
    held = peak = 0

    def freed(key: int) -> None:
        nonlocal held
        held -= live.pop(key)[0]

    def watch(target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        nonlocal held, peak
        if target is torch.ops.aten._local_scalar_dense.default:
            return 1.0 if args[0].is_floating_point() else 1
        value = target(*args, **kwargs)
        old = {storage_key(tensor) for _, tensor in tensors_in([args, list(kwargs.values())])}
        for _, tensor in tensors_in(value):
            if (key := storage_key(tensor)) not in old and key not in live:
                size = device.counted(Layout.of(tensor).storage_bytes, tensor.device)
                live[key] = size, weakref.ref(tensor.untyped_storage(), lambda _, key=key: freed(key))  # type: ignore[misc]
                held += size
                peak = max(peak, held)
        return value

    try:
        with FakeTensorMode(allow_non_fake_inputs=True), torch.autocast(device.place.type, enabled=False):
            twin = _twin(optimizer)
            with Watcher(watch):
                # The first step makes the state, and the second is like all later ones.
                for _ in range(2):
                    twin.step()
            state = max(held, _state_bytes(twin, device))
            return state, peak - held
    except Exception as error:
        raise InputError(
            f"Remat cannot work out the memory of {type(optimizer).__name__}, whose step() fails on tensors without "
            f"data ({error}). In place of `optimizer`, give `reserve`: its state, and what its step() allocates."
        ) from error


def _twin(optimizer: Optimizer) -> Optimizer:
    """Without the state, the hooks and a scheduler's wrapper, all of which lead back to the real one."""
    fakes: dict[int, Any] = {}
    batched = []
    for group in optimizer.param_groups:
        for parameter in group["params"]:
            layout = Layout.of(plain_parts(parameter)[0]) if hasattr(parameter, "to_local") else Layout.of(parameter)
            data = torch.empty_strided(layout.shape, layout.stride, dtype=layout.dtype, device=layout.device)
            fake = fakes[id(parameter)] = nn.Parameter(data, parameter.requires_grad)
            fake.grad = torch.empty_like(data) if parameter.requires_grad else None
        batched.append(steps_in_batches(group["params"]))
    own = {name: OrderedDict() if name.endswith("_hooks") else value for name, value in vars(optimizer).items()}
    own.pop("step", None)
    twin = object.__new__(type(optimizer))
    vars(twin).update(copy.deepcopy(own | {"state": defaultdict(dict)}, fakes))
    for group, in_batches in zip(twin.param_groups, batched, strict=True):
        # PyTorch chooses by the parameters' class, which is another for fake ones.
        if group.get("foreach", False) is None and not group.get("fused"):
            group["foreach"] = in_batches
    return twin
